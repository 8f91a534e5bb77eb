// Finds the results that a script would lose, and the files that it would miss, on another manager.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_SURVEY_FILE_SURVEY_H_
#define JOBGLOT_TRANSLATORS_EMULATION_SURVEY_FILE_SURVEY_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/emulation/survey/job_script.h"
#include "translators/emulation/survey/sightings.h"
#include "translators/emulation/survey/written_files.h"
#include "translators/shell/file_uses.h"

namespace jobglot::emulation {

// All paths are resolved.
class FileSurvey {
 public:
  // The job and the script must outlive it.
  FileSurvey(const v1::Job& job, const JobScript& script, bool in_image);

  // For each command, in order.
  void Visit(const shell::Command& command);

  void Tell(const shell::ScanResult& scan, Report& report) const;

  // Whether the job will find the file: a volume holds it, it travels, or the script has made it.
  bool IsPresent(absl::string_view path) const;

  bool IsInSubmitFolder(absl::string_view path) const;

 private:
  // A folder below / that the script names, or the home folder.
  struct SiteFolder {
    std::string path;
    std::string shown;
    int line;
  };

  void TellLost(const shell::ScanResult& scan, absl::flat_hash_set<absl::string_view>& folders,
                Report& report) const;
  void VisitUse(const shell::Command& command, const shell::FileUse& use);
  void VisitCopy(const shell::Command& command, const shell::FileUse& use, std::string target);
  void Need(const shell::Command& command, const shell::Word& word, absl::string_view written,
            absl::string_view path);
  void Write(const shell::Command& command, const shell::FileUse& use, std::string path);
  void NoteSiteFolder(const shell::Command& command, const shell::Word& word,
                      absl::string_view written);
  bool IsTemporary(absl::string_view path) const;
  bool Lasts(absl::string_view path);
  bool IsLost(const WrittenFile& file, const shell::ScanResult& scan) const;
  std::string FlagsToKeep(absl::string_view path) const;

  const v1::Job& job_;
  const JobScript& script_;
  bool in_image_;
  bool starts_containers_ = false;
  // The last command was srun with --multi-prog, so the next word names its file.
  bool next_is_task_list_ = false;
  // Where volumes are mounted.
  absl::flat_hash_set<std::string> mounted_;
  bool has_lasting_mount_ = false;
  // For the mounts that the script writes to: whether their files outlive the job.
  absl::flat_hash_map<std::string, bool> lasting_;
  // What the script makes or fetches, and the files that travel.
  absl::flat_hash_set<std::string> made_;
  // The folders that files which travel are in.
  absl::flat_hash_set<std::string> made_folders_;
  int commands_ = 0;
  WrittenFiles written_;
  Sightings missing_;
  std::vector<SiteFolder> site_folders_;
};

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_SURVEY_FILE_SURVEY_H_
