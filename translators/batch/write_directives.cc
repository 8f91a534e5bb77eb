#include "translators/batch/write_directives.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "translators/batch/body/body.h"
#include "translators/batch/body/launch_script.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/dialect_site.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_options.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/spellings.h"
#include "translators/batch/job_rules.h"
#include "translators/batch/node_request.h"
#include "translators/batch/site/admission.h"
#include "translators/batch/site/request.h"
#include "translators/batch/start_block.h"
#include "translators/core/array.h"
#include "translators/core/backend.h"
#include "translators/core/chars.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/profile.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {
namespace {

NativeOptions NativeOptionsIn(const Dialect& dialect, const v1::Job& job, Report& report) {
  NativeOptions options = {Directives(dialect.options.dashes)};
  ForEachNativeConfig(
      job, dialect.name, [&](const google::protobuf::Struct& config, const std::string& owner) {
        const bool is_group = !owner.empty() && !absl::StrContains(owner, '.');
        if (is_group && dialect.reads_group_natives) return;
        const std::string field = JoinPath(owner, absl::StrCat("native_configs.", dialect.name));
        AddNativeOptions(dialect.options, config, field, options, report);
        if (!owner.empty())
          report.Add(Code::kConverted, field, "these options hold for the whole job");
      });
  return options;
}

void ApplyNatives(const Dialect& dialect, const NativeOptions& natives, Directives& out,
                  Report& report) {
  const auto note_override = [&](const Directive& earlier, const Directive& by) {
    report.Add(Code::kNativeOverride, by.field,
               absl::StrCat("this entry takes the place of ", earlier.flag(),
                            earlier.field.empty() ? "" : ", which came from ", earlier.field),
               "keep one of the two");
  };
  for (Directive native : natives.set.all()) {
    const Directive* earlier = out.Find(native.name);
    const Form form = dialect.options.Find(native.name)->form;
    if (earlier != nullptr && earlier->value != native.value &&
        (HasLines(form) || form == Form::kList)) {
      native.value = absl::StrCat(*earlier->value, HasLines(form) ? "\n" : ",", *native.value);
    } else if (earlier != nullptr && earlier->value != native.value) {
      note_override(*earlier, native);
    }
    out.Set(std::move(native));
  }
  for (const Directive& native : natives.removed) {
    const std::optional<Directive> earlier = out.Remove(native.name);
    if (earlier && earlier->field != kFromProfile) note_override(*earlier, native);
  }
}

class DirectiveWriter {
 public:
  DirectiveWriter(const Dialect& dialect, const v1::Job& job, const Context& context,
                  Report& report)
      : dialect_(dialect),
        job_(job),
        profile_(context.profile),
        site_(SiteOf(dialect, profile_)),
        report_(report),
        natives_(NativeOptionsIn(dialect, job, report)),
        out_(dialect.options.dashes),
        writing_{.manager = dialect.name,
                 .job = job,
                 .site = site_,
                 .natives = natives_.set,
                 .out = out_,
                 .report = report,
                 .is_own = IsReadFrom(job, dialect.name) && job.written_for() == dialect.name} {}

  Written Write(const Launcher& launcher, bool with_body) && {
    WriteNames();
    PlanNodes();
    const bool renumbers = PlanArray();
    writing_.time =
        TimeLimitOf(job_, dialect_.title, "lower the time limit of each element", report_);
    if (StartsInDirectory(job_) || !with_body)
      writing_.directory = job_.groups(0).containers(0).working_directory();
    Admit();
    dialect_.write(writing_);
    CheckAmounts();
    ReportUnplaced();
    WriteUrgency();
    Body body = with_body ? WriteOwnOrLaunch(launcher) : Body();
    WriteExports(body);
    AddStartBlock(dialect_, writing_, renumbers, body);
    AddDefaults();
    return {std::move(out_), std::move(body)};
  }

 private:
  void WriteNames() {
    std::string name = job_.name();
    if (!writing_.is_own || !FitsOnLine(name)) {
      constexpr size_t kLongestName = 200;
      const CharSet allowed = CharSet::AlnumAnd(dialect_.name_characters);
      absl::c_replace_if(
          name, [&](char c) { return !allowed.Has(c); }, '_');
      if (!name.empty() && !absl::ascii_isalpha(name.front())) name.insert(0, "job-");
      name.resize(std::min(name.size(), kLongestName));
    }
    if (name != job_.name())
      report_.Add(Code::kRenamed, "name", absl::StrCat("the job is named ", Quoted(name)));
    SetIfStated(out_, dialect_.bindings.name, name, "name");
    SetIfStated(out_, dialect_.bindings.account, job_.account(), "account");
    if (!dialect_.bindings.queue.empty()) {
      SetIfStated(out_, dialect_.bindings.queue, job_.queue(), "queue");
    } else if (!job_.queue().empty()) {
      report_.Add(Code::kFieldDropped, "queue",
                  absl::StrCat(dialect_.title, " has no queues to choose from"),
                  "choose machines with placement.features");
    }
  }

  void PlanNodes() {
    for (int i = 0; i < job_.groups_size(); ++i) {
      NodeRequest& nodes = writing_.nodes.emplace_back(NodeRequestOf(
          job_, i, {dialect_.name, dialect_.title, profile_, site_}, writing_.is_own, report_));
      if (site_.asks_for_memory || std::exchange(nodes.memory, 0) == 0) continue;
      report_.Add({Code::kFieldDropped, v1::IMPACT_PREREQUISITE}, nodes.Field("memory"),
                  absl::StrCat("memory is not asked for", ByProfile(*profile_)),
                  "check that the job fits the memory that the site gives it");
    }
  }

  // Returns whether the manager counts the elements otherwise than the job does.
  bool PlanArray() {
    if (!job_.has_array()) return false;
    writing_.array = job_.array();
    const int64_t size = SizeOf(job_.array());
    if (const std::optional<int64_t> most = site_.partitions.max_array_size; most && size > *most) {
      report_.Add(Code::kNotAdmissible, "array",
                  absl::StrCat("the cluster takes arrays of at most ", *most, " elements"),
                  "split the job");
    }
    if (dialect_.takes_array(writing_)) return false;
    writing_.array->clear_indices();
    v1::IndexRange& range = *writing_.array->add_indices();
    range.set_first(dialect_.start.first_index);
    range.set_last(static_cast<int32_t>(dialect_.start.first_index + size - 1));
    report_.Add(Code::kConverted, "array",
                absl::StrCat(dialect_.title, " counts the elements from ", range.first(),
                             ", and each looks up its own index"));
    for (const auto& [field, name] :
         {std::pair{"logs.output", job_.logs().output()}, {"logs.error", job_.logs().error()}}) {
      if (!absl::StrContains(name, "%a")) continue;
      report_.Add(
          Code::kBehaviorDiffers, field,
          "the files are numbered as the manager counts the elements, and not by their indices",
          absl::StrCat("count from ", range.first(), " without gaps"));
    }
    for (int i = 0; i < job_.dependencies_size(); ++i) {
      if (job_.dependencies(i).condition() != v1::DEPENDENCY_CONDITION_ELEMENT_SUCCEEDED) continue;
      report_.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, JoinPath("", "dependencies", i),
                  "the array must be renumbered, so an index may wait for another's element",
                  absl::StrCat("count from ", range.first(), " without gaps"));
    }
    return true;
  }

  // The value that the option will have, with the site's defaults.
  std::string FinalValueOf(absl::string_view option) const {
    for (const Directives* stated : {&natives_.set, &out_}) {
      if (stated->Find(option) != nullptr) return std::string(stated->ValueOf(option));
    }
    const auto own =
        absl::c_find_if(site_.defaults, [&](const Directive& each) { return each.name == option; });
    if (own != site_.defaults.end()) return own->value.value_or("");
    return option == dialect_.bindings.queue && profile_ != nullptr ? profile_->default_queue : "";
  }

  void Admit() {
    const Applicant applicant = {
        .queue = [&](int /*group*/) { return FinalValueOf(dialect_.bindings.queue); },
        .request =
            [&](int group) {
              Request request = RequestOf(writing_.nodes[group]);
              if (writing_.time) request.minutes = DivideUp(writing_.time->seconds, 60);
              return request;
            },
        .require_features =
            [&](int group, const auto& features, const std::string& /*field*/) {
              std::vector<std::string>& own = writing_.nodes[group].features;
              for (const absl::string_view feature : features) {
                if (!absl::c_linear_search(own, feature)) own.emplace_back(feature);
              }
            },
        .how_to_ask = "describe the partition's nodes in the profile"};
    AdmitToPartitions(job_, {.stated = &site_.partitions}, applicant, report_);
  }

  // Products and sums of amounts that each fit may not.
  void CheckAmounts() {
    for (const Directive& directive : out_.all()) {
      const Option* option = dialect_.options.Find(directive.name);
      if (!directive.value || option == nullptr || option->rule == nullptr ||
          option->rule->accepts(*directive.value))
        continue;
      report_.Add(Code::kInvalidValue, directive.field,
                  absl::StrCat(dialect_.header.submit_command, " does not take ",
                               Quoted(*directive.value), " for ", directive.flag()),
                  absl::StrCat("it takes ", option->rule->expected, ", with numbers below 2^31"));
    }
  }

  // What the dialect has left in the requests, it has no place for.
  void ReportUnplaced() {
    for (const NodeRequest& nodes : writing_.nodes) {
      if (!nodes.gpu_model.empty()) {
        report_.Add(Code::kFieldDropped, nodes.Field("gpu_models"),
                    "each site has its own way to choose a GPU model, so any will do",
                    "give the model a feature under gpu_models in a profile");
      }
      if (nodes.disk > 0)
        report_.Add(Code::kFieldDropped, nodes.Field("disk"),
                    "each site has its own name for local disk, so none is reserved",
                    absl::StrCat("ask for it under native_configs.", dialect_.name));
    }
  }

  void WriteUrgency() {
    if (job_.suspended()) out_.Set(dialect_.bindings.hold, std::nullopt, "suspended");
    if (!job_.has_priority()) return;
    const std::string number = absl::StrCat(job_.priority());
    const ValueRule* rule = dialect_.options.Find(dialect_.bindings.priority)->rule;
    if ((IsReadFrom(job_, "") || IsReadFrom(job_, dialect_.name)) &&
        (rule == nullptr || rule->accepts(number)))
      return out_.Set(dialect_.bindings.priority, number, "priority");
    report_.Add(
        Code::kFieldDropped, "priority",
        absl::StrCat("this number is not on ", dialect_.title, "'s scale of priorities"),
        absl::StrCat("set native_configs.", dialect_.name, ".", dialect_.bindings.priority));
  }

  bool FitsInDirective(const v1::EnvVar& variable) const {
    const std::string& value = variable.value();
    return variable.has_value() && IsShellName(variable.name()) && FitsOnLine(value) &&
           value.find_first_of(",'\"") == std::string::npos && dialect_.quote(value);
  }

  // A script of the manager's own gets its variables from a directive, if one can hold them all.
  Body WriteOwnOrLaunch(const Launcher& launcher) {
    const v1::Container& first = job_.groups(0).containers(0);
    if (!writing_.is_own || first.env().empty() || !first.image().empty() ||
        first.expand_references() || dialect_.bindings.variables.empty() ||
        std::cmp_greater(first.env_size(), Directives::kCapacity) ||
        !absl::c_all_of(first.env(),
                        [&](const v1::EnvVar& each) { return FitsInDirective(each); })) {
      return WriteBody(job_, launcher, site_.containers, report_);
    }
    for (const v1::EnvVar& each : first.env())
      out_.Set(absl::StrCat(dialect_.bindings.variables, ".", each.name()), each.value(),
               ContainerId().Field("env"));
    v1::Job rest = job_;
    rest.mutable_groups(0)->mutable_containers(0)->clear_env();
    return WriteBody(rest, launcher, site_.containers, report_);
  }

  void WriteExports(const Body& body) {
    const Bindings& bindings = dialect_.bindings;
    if (bindings.export_all.empty()) return;
    if (HasSpelling(job_, kExportsEnvironment)) {
      out_.Set(bindings.export_all, std::nullopt, "");
    } else if (!bindings.variables.empty()) {
      for (const std::string& name : body.inputs)
        out_.Set(absl::StrCat(bindings.variables, ".", name), std::nullopt, "");
    } else if (!body.inputs.empty()) {
      out_.Set(bindings.export_all, absl::StrJoin(body.inputs, ", "), "");
    }
    if (!dialect_.start.shows_variables || !report_.Has(Code::kSecretFromEnvironment)) return;
    ForEachContainer(job_, [&](const v1::Container& container, ContainerId id) {
      for (int i = 0; i < container.env_size(); ++i) {
        if (!container.env(i).has_secret()) continue;
        report_.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, id.Field(JoinPath("", "env", i)),
                    absl::StrCat("on ", dialect_.title,
                                 ", other users can read the variables that a job is submitted "
                                 "with, and so this secret"),
                    "take it from a file that only you can read, as with env_from");
      }
    });
  }

  void AddDefaults() {
    if (job_.interruptible() && site_.interruptible.empty()) {
      report_.Add(Code::kFieldDropped, "interruptible", "the site decides which jobs are preempted",
                  "set queue, or say in a profile what interruptible means");
    }
    // An option that the job states natively takes no default.
    const auto add = [&](const Directive& option) {
      if (out_.Find(option.name) == nullptr && natives_.set.Find(option.name) == nullptr)
        out_.Set(option);
    };
    if (job_.interruptible()) absl::c_for_each(site_.interruptible, add);
    absl::c_for_each(site_.defaults, add);
    if (profile_ != nullptr && !profile_->default_queue.empty() && !dialect_.bindings.queue.empty())
      add({.name = std::string(dialect_.bindings.queue),
           .value = profile_->default_queue,
           .field = std::string(kFromProfile)});
    ApplyNatives(dialect_, natives_, out_, report_);
    if (profile_ != nullptr) ReportDefaults(out_, *profile_, report_);
  }

  const Dialect& dialect_;
  const v1::Job& job_;
  const Profile* profile_;
  const DialectSite& site_;
  Report& report_;
  NativeOptions natives_;
  Directives out_;
  Writing writing_;
};

}  // namespace

Written WriteDirectives(const Dialect& dialect, const Launcher& launcher, const v1::Job& job,
                        bool with_body, const Context& context, Report& report) {
  if (job.groups_size() > kMostGroups) {
    report.Add(Code::kUnsupported, "groups",
               absl::StrCat("a batch job has at most ", kMostGroups, " groups"), "split the job");
    return {};
  }
  return DirectiveWriter(dialect, job, context, report).Write(launcher, with_body);
}

}  // namespace jobglot::batch
