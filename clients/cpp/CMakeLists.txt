# jobglot::engine: all of translators/ in one archive, with headers that clash with nobody's.

set(public_include ${JOBGLOT_GENERATED}/public)
file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/translators/*.h)
file(GLOB protos ${PROJECT_SOURCE_DIR}/proto/jobglot/v1/*.proto)
add_custom_command(OUTPUT ${public_include}/jobglot/jobglot.h
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DDESTINATION=${public_include}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/stage_headers.cmake
  COMMAND protobuf::protoc --cpp_out=${public_include} -I${PROJECT_SOURCE_DIR}/proto ${protos}
  DEPENDS stage_headers.cmake ${headers} ${protos})
add_custom_target(jobglot_public_headers DEPENDS ${public_include}/jobglot/jobglot.h)

add_library(jobglot_embedded STATIC)
add_dependencies(jobglot_embedded jobglot_public_headers)
add_library(jobglot::engine ALIAS jobglot_embedded)
set_target_properties(jobglot_embedded PROPERTIES
  OUTPUT_NAME jobglot EXPORT_NAME engine LINKER_LANGUAGE CXX)
target_compile_features(jobglot_embedded PUBLIC cxx_std_20)
target_include_directories(jobglot_embedded SYSTEM INTERFACE
  $<BUILD_INTERFACE:${public_include}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(jobglot_embedded PRIVATE PkgConfig::libyaml simdjson::simdjson)

# Takes the objects of each library of ours that `library` needs, and links to those of others.
function(jobglot_absorb library)
  get_property(seen TARGET jobglot_embedded PROPERTY JOBGLOT_SEEN)
  if(library IN_LIST seen)
    return()
  endif()
  set_property(TARGET jobglot_embedded APPEND PROPERTY JOBGLOT_SEEN ${library})
  if(library MATCHES "^(absl|protobuf)::")
    target_link_libraries(jobglot_embedded PUBLIC ${library})
  elseif(library MATCHES "^jobglot_")
    target_sources(jobglot_embedded PRIVATE $<TARGET_OBJECTS:${library}>)
    add_dependencies(jobglot_embedded ${library})
    get_property(needs TARGET ${library} PROPERTY LINK_LIBRARIES)
    foreach(need IN LISTS needs)
      jobglot_absorb(${need})
    endforeach()
  endif()
endfunction()
jobglot_absorb(jobglot_config)

# Code for link-time optimisation would tie the archive to one version of one compiler. Objects that
# are built with -flto need -ffat-lto-objects too, or nothing is left of them.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND PROJECT_IS_TOP_LEVEL)
  add_custom_command(TARGET jobglot_embedded POST_BUILD VERBATIM
    COMMAND ${CMAKE_OBJCOPY} --remove-section=.gnu.lto_* --remove-section=.gnu.debuglto_*
            $<TARGET_FILE:jobglot_embedded>)
endif()
