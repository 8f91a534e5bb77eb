if(JOBGLOT_PROGRAMS)
  jobglot_test(reload jobglot_reload jobglot_testing)
endif()
