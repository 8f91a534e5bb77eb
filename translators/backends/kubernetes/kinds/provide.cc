#include "translators/backends/kubernetes/kinds/provide.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/embedded.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/references.h"
#include "translators/core/report.h"
#include "translators/emulation/runtime_call.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"

namespace jobglot::kubernetes {
namespace {

constexpr absl::string_view kHostsVolume = "jobglot-hosts";

// A variable as the pods of one part get it.
struct PartVariable {
  friend bool operator==(const PartVariable&, const PartVariable&) = default;

  std::string name;
  // The value as a word of the wrapper.
  std::string word;
  // If one of these is set, the variable needs no wrapper.
  std::optional<std::string> text;
  bool is_rank = false;
};

std::string PrintHostsCall(const HostRange& list, absl::string_view between) {
  return absl::StrCat("print_hosts ", list.first, " ", list.count, " ", shell::Quote(list.before),
                      " ", shell::Quote(list.after), " ", between);
}

class Provider {
 public:
  Provider(const Expectations& given, absl::Span<const std::string> hosts, v1::Job& job,
           Report& report)
      : given_(given), hosts_(hosts), job_(job), report_(report) {}

  void ProvideForGroup(int index, absl::Span<const Part> parts) {
    v1::TaskGroup& group = *job_.mutable_groups(index);
    parts_ = parts;
    variables_.clear();
    for (const Part& part : parts) variables_.push_back(VariablesOf(part));
    const bool has_files = AddFiles(group, index);
    for (int i = 0; i < group.containers_size(); ++i) {
      ProvideForContainer(*group.mutable_containers(i), {index, i}, has_files);
    }
    for (int i = 0; i < group.init_containers_size() && given_.init_containers_get_variables; ++i) {
      ProvideForContainer(*group.mutable_init_containers(i), {index, i, true}, has_files);
    }
  }

 private:
  std::string Listed(const HostRange& list, absl::string_view between) const {
    const auto add = [&](std::string* out, const std::string& host) {
      absl::StrAppend(out, list.before, host, list.after);
    };
    return absl::StrJoin(hosts_.subspan(std::min<size_t>(list.first, hosts_.size()), list.count),
                         between, add);
  }

  PartVariable Resolve(const GivenVariable& variable, const Part& part) const {
    const auto literal = [&](const std::string& text) {
      return PartVariable{variable.name, shell::Quote(text), text};
    };
    if (variable.hosts) {
      if (!hosts_.empty()) return literal(Listed(*variable.hosts, ","));
      return {variable.name, absl::StrCat("\"$(", PrintHostsCall(*variable.hosts, ","), ")\"")};
    }
    if (!variable.index_from) return literal(variable.text);
    const int64_t offset = *variable.index_from - part.first;
    if (part.count == 1 && parts_.size() == 1) return literal(absl::StrCat(*variable.index_from));
    if (offset == 0) return {variable.name, "\"$JOBGLOT_RANK\"", std::nullopt, /*is_rank=*/true};
    return {variable.name, absl::StrCat("$((JOBGLOT_RANK ", offset < 0 ? "- " : "+ ",
                                        offset < 0 ? -offset : offset, "))")};
  }

  std::vector<PartVariable> VariablesOf(const Part& part) const {
    std::vector<PartVariable> variables;
    variables.reserve(given_.variables.size());
    for (const GivenVariable& each : given_.variables) variables.push_back(Resolve(each, part));
    if (std::cmp_less(part.role, given_.group_variables.size())) {
      for (const GivenVariable& each : given_.group_variables[part.role])
        variables.push_back(Resolve(each, part));
    }
    return variables;
  }

  bool IsShared(const PartVariable& variable) const {
    return absl::c_all_of(variables_,
                          [&](const auto& each) { return absl::c_linear_search(each, variable); });
  }

  // Adds the volume for the host files, and returns whether the group has them.
  bool AddFiles(v1::TaskGroup& group, int index) {
    if (given_.files.empty() || (given_.mpi && index > 0) ||
        HasNamed(group.volumes(), kHostsVolume))
      return false;
    v1::Volume& volume = *group.add_volumes();
    volume.set_name(std::string(kHostsVolume));
    if (hosts_.empty()) {
      volume.mutable_scratch();
      return true;
    }
    const std::string name =
        ToDnsLabel(absl::StrCat(job_.name().empty() ? "job" : job_.name(), "-hosts"));
    volume.mutable_config_map()->set_name(name);
    if (std::exchange(has_config_map_, true)) return true;
    v1::ConfigMap& map = *job_.add_config_maps();
    map.set_name(name);
    for (const HostFile& file : given_.files) {
      (*map.mutable_data())[file.name] =
          file.text.empty() ? Listed(file.hosts, file.between) : file.text;
    }
    return true;
  }

  // Statements that write the files. As Volcano's, a plain list has no line break at its end.
  std::string WriteFiles() const {
    std::string text;
    for (const HostFile& file : given_.files) {
      const std::string path = shell::Quote(absl::StrCat(given_.folder, "/", file.name));
      const bool is_plain = file.hosts.before.empty() && file.hosts.after.empty();
      const std::string print = file.text.empty()
                                    ? PrintHostsCall(file.hosts, shell::Quote(file.between))
                                    : "printf %s " + shell::Quote(file.text);
      absl::StrAppend(&text, "{ ", file.is_script ? "echo '#!/bin/sh'; " : "", print,
                      is_plain ? "" : "; echo", "; } >", path,
                      file.is_script ? " && chmod +x " + path : "", " || exit\n");
    }
    return text;
  }

  // A variable that the container will lack. That matters only if it may read it.
  void ReportUnset(const v1::Container& container, ContainerId id, absl::string_view what) {
    const bool is_main = !id.init && id.index == 0;
    report_.Add(
        {Code::kBehaviorDiffers,
         is_main || Mentions(container, what) ? v1::IMPACT_RESULT : v1::IMPACT_PREREQUISITE},
        id.Field("command"),
        absl::StrCat(
            what,
            " is known there only once the container has started, so a wrapper must provide it"),
        HasProgram(container) ? "read it in a shell, and not through a $(NAME) reference"
                              : "give the container a command");
  }

  // Gives the container the variable if it needs no wrapper. Otherwise returns the wrapper's line.
  std::string Define(const PartVariable& variable, v1::Container& container, ContainerId id) {
    if (!report_.SpendOnCopy(variable.name.size() + variable.word.size(), id.Field())) return "";
    if (!IsShared(variable) || (!variable.text && !variable.is_rank)) {
      if (!IsShellName(variable.name) || !WrapperCanSet(container, variable.name))
        ReportUnset(container, id, Quoted(variable.name));
      return IsShellName(variable.name)
                 ? absl::StrCat("export ", variable.name, "=", variable.word, "\n")
                 : "";
    }
    // A reference between the two would get the container's own value.
    if (!container.expand_references()) {
      EraseIf(*container.mutable_env(), [&](const v1::EnvVar& own) {
        return own.name() == variable.name && !own.has_native();
      });
    }
    v1::EnvVar& added = AppendVariable(container, variable.name);
    if (variable.is_rank) {
      added.set_fact(v1::FACT_RANK);
    } else {
      added.set_value(container.expand_references() ? EscapeReferences(*variable.text)
                                                    : *variable.text);
    }
    return "";
  }

  // The statements that depend on which part the pod belongs to.
  std::string Branches(v1::Container& container, ContainerId id) {
    std::string text;
    bool any = false;
    for (size_t i = 0; i < parts_.size(); ++i) {
      const Part& part = parts_[i];
      absl::StrAppend(&text, i == 0 ? "if" : "elif", " [ \"$JOBGLOT_RANK\" -lt ",
                      part.first + part.count, " ]; then\n");
      const size_t start = text.size();
      for (const PartVariable& variable : variables_[i]) {
        if (!IsShared(variable)) absl::StrAppend(&text, "  ", Define(variable, container, id));
      }
      if (part.words > 0 && !id.init && id.index == 0) {
        absl::StrAppend(&text, "  run_words ", part.first_word, " ", part.words, " \"$@\"\n");
      }
      any |= text.size() > start;
      if (text.size() == start) text += "  :\n";
    }
    return any ? text + "fi\n" : "";
  }

  void ProvideForContainer(v1::Container& container, ContainerId id, bool has_files) {
    std::string body;
    for (const PartVariable& variable : variables_.front()) {
      if (IsShared(variable)) body += Define(variable, container, id);
    }
    const bool is_launcher = given_.mpi && id.group == 0 && !id.init && id.index == 0;
    if (is_launcher) body += given_.launcher_setup;
    const auto hides_folder = [&](const v1::Mount& mount) { return mount.path() == given_.folder; };
    if (has_files && absl::c_none_of(container.mounts(), hides_folder)) {
      v1::Mount& mount = *container.add_mounts();
      mount.set_volume(std::string(kHostsVolume));
      mount.set_path(given_.folder);
      // The other containers find what the init containers and the first one have written.
      if (hosts_.empty() && (id.init || id.index == 0)) body += WriteFiles();
      if (is_launcher)
        absl::StrAppend(&body, "provide_ssh ", shell::Quote(given_.folder + "/.bin"), " || exit\n");
      if (hosts_.empty() && id.index == 0 && !HasProgram(container))
        ReportUnset(container, id, given_.folder);
    }
    body += Branches(container, id);
    if (body.empty() || !HasProgram(container)) return;
    if (!container.wrapper().empty()) emulation::FoldIntoCommand(container);
    std::string helpers;
    if (absl::StrContains(body, "print_hosts "))
      helpers += shell::MarkedOnce<kinds::embedded::kPrintHostsSh>("print_hosts");
    if (absl::StrContains(body, "run_words "))
      helpers += shell::MarkedOnce<kinds::embedded::kRunWordsSh>("run_words");
    if (absl::StrContains(body, "provide_ssh "))
      helpers += shell::MarkedOnce<kinds::embedded::kProvideSshSh>("provide_ssh");
    container.set_wrapper(absl::StrCat(helpers, body, "exec \"$@\"\n"));
  }

  const Expectations& given_;
  absl::Span<const std::string> hosts_;
  v1::Job& job_;
  Report& report_;
  bool has_config_map_ = false;
  // Of the group at hand, and for each of them its variables.
  absl::Span<const Part> parts_;
  std::vector<std::vector<PartVariable>> variables_;
};

}  // namespace

void Provide(const Expectations& given, absl::Span<const Part> parts,
             absl::Span<const std::string> hosts, v1::Job& job, Report& report) {
  Provider provider(given, hosts, job, report);
  for (int i = 0; i < job.groups_size(); ++i) {
    provider.ProvideForGroup(i, job.groups_size() == 1 ? parts : parts.subspan(i, 1));
  }
}

bool WrapperCanSet(const v1::Container& container, absl::string_view name) {
  return HasProgram(container) &&
         !(container.expand_references() && Mentions(container, absl::StrCat("$(", name, ")")));
}

}  // namespace jobglot::kubernetes
