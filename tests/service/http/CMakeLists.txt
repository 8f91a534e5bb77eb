if(JOBGLOT_PROGRAMS)
  jobglot_test(http jobglot_http)
endif()
