// Shell completion from a program's own command definitions. The scripts in clients/completion run
//   PROGRAM __complete WORD... UNFINISHED_WORD
// and read the answer. Its first line is "files", "folders" or "words". After "words", each line
// has a candidate, a tab and the candidate's meaning.
#ifndef JOBGLOT_SUPPORT_COMPLETION_H_
#define JOBGLOT_SUPPORT_COMPLETION_H_

#include <map>
#include <string>

#include "CLI/App.hpp"

namespace jobglot::support {

// The candidates' lines for the options that have each type name, such as FORMAT.
using CandidatesByType = std::map<std::string, std::string>;

// If the command line is such a request, prints the answer and returns true.
bool AnswerCompletion(const CLI::App& app, int argc, const char* const* argv,
                      const CandidatesByType& candidates = {});

}  // namespace jobglot::support

#endif  // JOBGLOT_SUPPORT_COMPLETION_H_
