if(JOBGLOT_PROGRAMS AND NOT JOBGLOT_SANITIZE)
  pkg_check_modules(nghttp2 REQUIRED IMPORTED_TARGET libnghttp2)
  jobglot_program(load_bench jobglot_support PkgConfig::nghttp2)
endif()
