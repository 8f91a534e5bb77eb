if(JOBGLOT_PROGRAMS)
  jobglot_test(rpc jobglot_rpc)
endif()
