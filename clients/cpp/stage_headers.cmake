# Writes DESTINATION/jobglot/jobglot.h, and copies beside it each header of SOURCE that it leads to. The
# copies include "jobglot/translators/...", so that no name as plain as "translators" is on a user's path.

cmake_minimum_required(VERSION 3.25)

function(stage name text)
  string(REPLACE "#include \"translators/" "#include \"jobglot/translators/" text "${text}")
  file(WRITE ${DESTINATION}/jobglot/${name} "${text}")
  string(REGEX MATCHALL "#include \"jobglot/translators/[^\"]+" headers "${text}")
  list(TRANSFORM headers REPLACE "#include \"jobglot/" "")
  foreach(header IN LISTS headers)
    if(NOT EXISTS ${DESTINATION}/jobglot/${header})
      file(READ ${SOURCE}/${header} content)
      stage(${header} "${content}")
    endif()
  endforeach()
endfunction()

file(REMOVE_RECURSE ${DESTINATION}/jobglot)
stage(jobglot.h [[
// The one header of a program that embeds Jobglot's engine.
#pragma once

#include "translators/config/load.h"
#include "translators/engine/engine.h"
]])
