if(JOBGLOT_PROGRAMS AND NOT JOBGLOT_SANITIZE)
  find_package(benchmark CONFIG REQUIRED)
  jobglot_program(engine_bench jobglot_allocator jobglot_support benchmark::benchmark)
endif()
