// A batch job's script as the shell scanner takes it, with what its manager gives it at its start.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_SURVEY_JOB_SCRIPT_H_
#define JOBGLOT_TRANSLATORS_EMULATION_SURVEY_JOB_SCRIPT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/profile.h"
#include "translators/emulation/survey/source_manager.h"
#include "translators/shell/scanner.h"

namespace jobglot::emulation {

// The name of the unknown part that stands for the submit folder, if the job does not state it.
inline constexpr absl::string_view kUnstatedFolder = ".";

class JobScript {
 public:
  // `site` is the target's section of the profile, or null. All must outlive this.
  JobScript(const v1::Job& job, const SourceManager& manager, const Settings* site);
  JobScript(const JobScript&) = delete;
  JobScript& operator=(const JobScript&) = delete;

  // The first container's script, or its command as a line of shell.
  absl::string_view text() const { return script_.text; }
  // The field that holds it.
  const std::string& field() const { return field_; }
  bool is_shell() const { return is_shell_; }

  const SourceManager& manager() const { return manager_; }

  // Resolved paths.
  const std::string& submit_folder() const { return submit_folder_; }
  const std::string& start_folder() const { return script_.folder; }
  const std::map<std::string, absl::string_view>& files() const { return script_.files; }

  // Of a script in another language, only the shell scripts that travel with it are scanned.
  shell::ScanResult Scan(absl::FunctionRef<void(const shell::Command&)> visit) const;

 private:
  std::optional<std::string> ValueOf(absl::string_view name) const;

  const SourceManager& manager_;
  const Settings* site_;
  bool has_variable_sets_;
  absl::flat_hash_map<absl::string_view, const v1::EnvVar*> variables_;
  std::string command_;
  std::string field_;
  bool is_shell_ = true;
  std::string submit_folder_;
  shell::Script script_;
};

// The modules that the command loads, if it is `module` or `ml`.
std::vector<const shell::Word*> ModulesLoadedBy(const shell::Command& command);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_SURVEY_JOB_SCRIPT_H_
