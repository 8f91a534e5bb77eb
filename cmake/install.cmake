# What `cmake --install` and CPack take. The component "programs" is the package jobglot, and
# "engine" the package libjobglot-dev.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/jobglot)
set(clients ${PROJECT_SOURCE_DIR}/clients)
set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS jobglot_embedded EXPORT jobglot-targets ARCHIVE COMPONENT engine)
install(EXPORT jobglot-targets NAMESPACE jobglot:: DESTINATION ${package_dir} COMPONENT engine)
install(DIRECTORY ${JOBGLOT_GENERATED}/public/jobglot TYPE INCLUDE COMPONENT engine
  FILES_MATCHING PATTERN *.h)
write_basic_package_version_file(jobglot-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${clients}/cpp/jobglot-config.cmake ${PROJECT_BINARY_DIR}/jobglot-config-version.cmake
  DESTINATION ${package_dir} COMPONENT engine)

# The engine and the programs embed the runtime, and with it parts of musl.
if(EXISTS ${JOBGLOT_MUSL_x86_64}/share/doc/musl-dev/copyright)
  foreach(component engine programs)
    install(FILES ${JOBGLOT_MUSL_x86_64}/share/doc/musl-dev/copyright RENAME musl-${component}.copyright
      DESTINATION ${data}/doc/jobglot COMPONENT ${component})
  endforeach()
endif()

if(JOBGLOT_PROGRAMS)
  install(TARGETS jobglot jobglotd RUNTIME COMPONENT programs)
  install(DIRECTORY proto/jobglot DESTINATION ${data}/jobglot/proto COMPONENT programs)

  foreach(program jobglot jobglotd)
    install(FILES ${clients}/completion/jobglot.bash RENAME ${program}
      DESTINATION ${data}/bash-completion/completions COMPONENT programs)
    install(FILES ${clients}/completion/jobglot.fish RENAME ${program}.fish
      DESTINATION ${data}/fish/vendor_completions.d COMPONENT programs)
  endforeach()
  # Debian's zsh reads site-functions only below /usr/local.
  install(CODE "
    set(folder site-functions)
    if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
      set(folder vendor-completions)
    endif()
    set(data \"${data}\")
    cmake_path(ABSOLUTE_PATH data BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
    file(INSTALL \"${clients}/completion/_jobglot\" DESTINATION \"\${data}/zsh/\${folder}\")"
    COMPONENT programs)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The Jobglot project" CACHE STRING "The packages' maintainer")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Translates jobs between Kubernetes, Slurm and Ray")
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Whatever the builder's umask is.
  set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

  set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME jobglot)
  set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION admin)
  set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "The command line and the daemon, with shell completion.")

  set(CPACK_DEBIAN_ENGINE_PACKAGE_NAME libjobglot-dev)
  set(CPACK_DEBIAN_ENGINE_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_ENGINE_DESCRIPTION "The engine as a static library, with its CMake package.")
  set(CPACK_DEBIAN_ENGINE_PACKAGE_DEPENDS
    "libabsl-dev, libprotobuf-dev, libsimdjson-dev, libyaml-dev, pkgconf")
  include(CPack)
endif()
