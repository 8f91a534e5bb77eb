# A job's work as Ray's entrypoint, and the driver that starts replicas. The formats ray and kuberay
# share it. It may use launch/ and all that launch/ may.
jobglot_library(ray_job jobglot_core jobglot_document jobglot_emulation jobglot_launch)

# The driver and its keeper, compressed, for jobs in whose variables the runtime takes most room.
foreach(name driver keeper)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/embedded/${name}.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  execute_process(COMMAND gzip --best --no-name --stdout ${source} COMMAND base64 --wrap=100
    OUTPUT_VARIABLE ${name} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
configure_file(compressed.h.in ${JOBGLOT_GENERATED}/translators/ray_job/compressed.h @ONLY)
