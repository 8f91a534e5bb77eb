if(JOBGLOT_PROGRAMS)
  jobglot_test(workers jobglot_workers)
endif()
