// What the survey of a batch script must know about the manager that the script was written for.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SOURCE_MANAGER_H_
#define JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SOURCE_MANAGER_H_

#include <functional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/emulation/survey/sightings.h"
#include "translators/shell/scanner.h"
#include "translators/shell/word_list.h"

namespace jobglot::emulation {

// It describes the manager as one job meets it.
struct SourceManager {
  // For messages: "Slurm".
  absl::string_view title;
  // The commands that start tasks or ask about the job, and so need the runtime. Hints name the
  // first. MPI's launchers need not be listed.
  absl::Span<const absl::string_view> launchers;
  // The commands that work only on the manager's own cluster, with spaces between them.
  shell::WordList cluster_commands;
  // What the names of its variables start with, with spaces between them.
  absl::string_view variable_prefixes;
  // Words that show that a script expects to be restarted, with spaces between them.
  absl::string_view restart_words;
  // For hints: the submit command, its option up to NAME=VALUE, and its option for GPUs.
  absl::string_view submit_command;
  absl::string_view export_option;
  absl::string_view gpu_option;

  // The variable that holds the submit folder.
  absl::string_view submit_folder_variable;
  // Whether the job gets this variable from the manager, on any target.
  std::function<bool(absl::string_view name)> sets_variable;
  // The file that is the script's standard input, or empty.
  std::string input_file;
  // The script starts in the home folder, and not in the submit folder.
  bool starts_at_home = false;
  // The whole script ran in an image on this manager too.
  bool had_image = false;
  // The spelling that marks a container whose image stands in for the script's modules.
  absl::string_view modules_in_image;
  // May be null. It sees each command, and adds those that need the cluster only in some forms.
  std::function<void(const shell::Command&, Sightings& cluster_commands)> visit;
};

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SOURCE_MANAGER_H_
