// The state of the configuration, for people. Names and reasons come from teams' files, so control
// characters are escaped even in a pipe.
#ifndef JOBGLOT_CLIENTS_CLI_CONFIG_TEXT_H_
#define JOBGLOT_CLIENTS_CLI_CONFIG_TEXT_H_

#include <string>

#include "jobglot/v1/translation_service.pb.h"

namespace jobglot::cli {

// Its name and state, and the names that it serves.
std::string SourceLine(const v1::ConfigSource& source);

std::string StatusText(const v1::GetConfigStatusResponse& status);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_CONFIG_TEXT_H_
