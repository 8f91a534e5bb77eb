// What sets one batch manager apart from the others. backend.h makes a Backend of it.
#ifndef JOBGLOT_TRANSLATORS_BATCH_DIALECT_H_
#define JOBGLOT_TRANSLATORS_BATCH_DIALECT_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/lifter.h"
#include "translators/batch/header/option_parser.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/script.h"
#include "translators/batch/header/spellings.h"
#include "translators/batch/header/values.h"
#include "translators/batch/job_rules.h"
#include "translators/batch/log_names.h"
#include "translators/batch/node_request.h"
#include "translators/batch/site/section.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {

// A key of the manager's section of a profile, for something that only the site knows.
struct SiteKey {
  absl::string_view key;
  // With spaces between. Empty: the value is a name.
  absl::string_view choices;
};

struct DialectSite : Site {
  // The value of one of the dialect's keys.
  absl::string_view Fact(absl::string_view key, absl::string_view otherwise = "") const {
    const auto found = facts.find(key);
    return found == facts.end() ? otherwise : found->second;
  }

  std::map<std::string, std::string, std::less<>> facts;
  bool asks_for_memory = true;
};

// A file that is being read. The job has its first group and container, with the script.
struct Reading : Lifter {
  v1::TaskGroup& group() const { return *job.mutable_groups(0); }
  v1::Container& container() const { return *group().mutable_containers(0); }
  v1::Resources& resources() const { return *container().mutable_resources(); }
  // Notes which of the manager's equivalent forms the file uses.
  void Spell(absl::string_view form) const {
    AddSpelling(job, absl::StrCat(job.written_for(), ":", form));
  }
  // Takes an option whose rule allows only whole numbers.
  int32_t TakeCount(absl::string_view name, std::string field) const {
    return ParseCount(Take(name, std::move(field))).value_or(0);
  }
  // Leaves of an option only `rest`, or nothing if that is empty.
  void Leave(absl::string_view name, std::string rest) const;
  // Gives the job the array that the option states, unless it is too large.
  void SetArray(absl::string_view name, v1::Array array) const;
  // Counts a resource under the name that the profile's `gres` has for it. False if it has none.
  bool AddOtherResource(absl::string_view name, int64_t count, v1::Resources& resources) const;

  v1::Job& job;
  const DialectSite& site;
  const Limits& limits;
  // The file has no "#!" line.
  bool lacks_interpreter = false;
};

inline std::string InGroup(absl::string_view field, int group = 0) {
  return JoinPath(GroupField(group), field);
}

inline std::string InResources(absl::string_view field, int group = 0) {
  return ContainerId{group}.Field(JoinPath("resources", field));
}

// A job that is being written.
struct Writing {
  // Whether the job was read with this form, and the rest of a form that starts so.
  bool Spelt(absl::string_view form) const {
    return HasSpelling(job, absl::StrCat(manager, ":", form));
  }
  absl::string_view SpeltAfter(absl::string_view start) const {
    return SpellingAfter(job, absl::StrCat(manager, ":", start));
  }
  // Removes a native option that the dialect merges with its own, and returns the value.
  std::string TakeNative(absl::string_view name) const {
    return natives.Remove(name).value_or(Directive()).value.value_or("");
  }
  // Reports that the job will not wait for one of its dependencies.
  void DropDependency(int index, absl::string_view reason, std::string hint) const {
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, JoinPath("", "dependencies", index),
               absl::StrCat(reason, ", so the job does not wait for ",
                            Quoted(job.dependencies(index).job())),
               std::move(hint));
    if (index + 1 < job.dependencies_size())
      report.Add(Code::kConverted, "dependencies", "the later dependencies move up in the list");
  }

  absl::string_view manager;
  const v1::Job& job;
  const DialectSite& site;
  Directives& natives;
  Directives& out;
  Report& report;
  // The job was read from this format, and still has its own script.
  bool is_own = false;
  // One for each group.
  std::vector<NodeRequest> nodes;
  std::optional<TimeLimit> time;
  // The indices that the manager is to count through. Unset for a single job.
  std::optional<v1::Array> array;
  // Where the job starts. The dialect clears it if a directive says so; otherwise the body goes
  // there.
  std::string directory;
};

// The options that stand for a field by themselves. Empty where the manager has none.
struct Bindings {
  absl::string_view name;
  absl::string_view queue;
  absl::string_view account;
  absl::string_view hold;
  absl::string_view priority;
  absl::string_view directory;
  // Its entries set variables.
  absl::string_view variables;
  // Passes the submitter's whole environment on. Empty: the manager always does.
  absl::string_view export_all;
  // Cancels all earlier options.
  absl::string_view reset;
  // What the writer gives each job that comes from elsewhere, with spaces between.
  absl::string_view generated;
};

// How the manager starts a job, for the body of one that comes from elsewhere.
struct JobStart {
  // `array_index` is the number by which the manager counts an array's elements.
  NodeShell nodes;
  // The number that it gives the first element, if an array must be renumbered.
  int first_index = 1;
  // Shell that undoes what the manager does unlike others, such as starting in the home folder.
  absl::string_view lines;
  // Shell that keeps the manager from acting on the exit status of another manager's job. It runs
  // the script again with the interpreter "$_shell".
  absl::string_view guard;
  // A command that ends the whole job or array.
  absl::string_view cancel;
  // What the names of the variables that steer the manager start with, with spaces between.
  absl::string_view reserved_prefixes;
  // The option that names a script's shell, if the manager may ignore its "#!" line.
  absl::string_view shell_option;
  // Any user of the cluster can read the variables that a job was submitted with.
  bool shows_variables = false;
  // A request to stop reaches only the script's own process.
  bool stops_only_script = false;
};

struct Dialect {
  // "pbs" and "PBS".
  absl::string_view name;
  absl::string_view title;
  absl::string_view description;
  absl::string_view file_extension;

  HeaderSyntax header;
  const OptionTable& options;
  std::vector<std::string> (*split_words)(absl::string_view text, const Place&,
                                          Report&) = SplitLikeShell;
  // Nothing if a directive cannot hold the value.
  std::optional<std::string> (*quote)(absl::string_view value) = QuoteLikeShell;
  // The shell command that the words after the submit command's options are, if they name no file.
  std::optional<std::string> (*command_in)(const Directives& options,
                                           absl::Span<const std::string> words) = nullptr;
  // Whether further words after the file are the script's arguments.
  bool takes_arguments = false;

  Bindings bindings;
  // The characters besides letters and digits that a job's name may have.
  absl::string_view name_characters;
  absl::Span<const SiteKey> site_keys;
  // The native_configs of a group are the dialect's to read. Otherwise they count as the job's.
  bool reads_group_natives = false;

  // Takes the directives that have no binding and that a field can hold. The rest stays native.
  void (*read)(const Reading&) = nullptr;
  // Whether the manager can count through the job's own indices.
  bool (*takes_array)(const Writing&) = nullptr;
  // Adds the directives that have no binding.
  void (*write)(Writing&) = nullptr;

  JobStart start;
  Environment environment;
};

// Takes the options that name the log files.
void ReadLogNames(const Reading& from, absl::string_view output, absl::string_view error,
                  LogSigns signs);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_DIALECT_H_
