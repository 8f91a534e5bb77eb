#include "tests/conformance/trip.h"

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "tests/support/testing.h"
#include "translators/core/field_impacts.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/core/references.h"
#include "translators/document/bind.h"

namespace jobglot::testing {
namespace {

using Leaves = std::map<std::string, std::string>;

void Flatten(const document::Node& node, const std::string& path, Leaves& leaves) {
  if (node.empty()) {
    const bool is_amount =
        absl::StrContains(path, ".resources.") || absl::StrContains(path, ".limits.");
    const absl::StatusOr<Quantity> amount = ParseMillis(node.text());
    leaves[path] = is_amount && amount.ok() ? absl::StrCat(amount->value) : node.text();
  }
  int index = 0;
  for (const document::Node& child : node.children()) {
    Flatten(child, node.is_map() ? JoinPath(path, child.key()) : JoinPath(path, "", index++),
            leaves);
  }
}

// Text that means the same has one spelling with references, whether or not it had them before.
void SpellWithReferences(v1::Container& container) {
  const bool had_references = container.expand_references();
  const auto respell = [&](std::string& text) {
    std::string spelled;
    for (const TextPiece& piece :
         had_references ? SplitReferences(text) : std::vector<TextPiece>{{text}}) {
      spelled +=
          piece.is_reference ? absl::StrCat("$(", piece.text, ")") : EscapeReferences(piece.text);
    }
    text = spelled;
  };
  for (std::string& word : *container.mutable_command()) respell(word);
  for (std::string& word : *container.mutable_args()) respell(word);
  for (v1::EnvVar& variable : *container.mutable_env()) {
    if (variable.has_value()) respell(*variable.mutable_value());
  }
  container.set_expand_references(true);
}

// `returned` is brought to the spelling of `sent` wherever job.proto says that two mean the same.
Leaves LeavesOf(v1::Job job, const v1::Job& sent) {
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    SpellWithReferences(container);
    if (id.group >= sent.groups_size()) return;
    const v1::TaskGroup& group = sent.groups(id.group);
    const auto& originals = id.init ? group.init_containers() : group.containers();
    if (id.index >= originals.size() || container.command().empty()) return;
    // Where the command ends and the arguments begin makes no difference.
    std::vector<std::string> words(container.command().begin(), container.command().end());
    words.insert(words.end(), container.args().begin(), container.args().end());
    const auto split = words.begin() + std::clamp<int64_t>(originals[id.index].command_size(), 1,
                                                           std::ssize(words));
    container.mutable_command()->Assign(words.begin(), split);
    container.mutable_args()->Assign(split, words.end());
  });
  if (sent.retries().scope() != v1::RETRY_SCOPE_UNSPECIFIED) {
    job.mutable_retries()->set_scope(RetryScopeOf(job));
  }
  Leaves leaves;
  Flatten(document::FromMessage(job), "", leaves);
  return leaves;
}

bool Names(const v1::Diagnostic& diagnostic, absl::string_view leaf) {
  const std::string& field = diagnostic.field();
  // A note about a whole group or container says nothing about any one of its fields.
  const size_t last_step = field.rfind('.') + 1;
  const bool is_whole = field.substr(last_step).starts_with("groups") ||
                        absl::StrContains(field.substr(last_step), "containers");
  if (field.empty() || (is_whole && diagnostic.severity() == v1::SEVERITY_INFO)) return false;
  return leaf == field || absl::StartsWith(leaf, field + ".") ||
         absl::StartsWith(leaf, field + "[");
}

// A variable or a volume whose source is native is reported once, where the job lists it.
bool NamesNativeSourceOf(const v1::Diagnostic& diagnostic, absl::string_view leaf,
                         const Leaves& sent) {
  const std::string& field = diagnostic.field();
  const size_t last_step = field.rfind('.');
  return sent.contains(field + ".native") &&
         absl::StartsWith(leaf, field.substr(0, last_step) + ".native_configs.") &&
         absl::StrContains(leaf, field.substr(last_step, field.rfind('[') + 1 - last_step));
}

Fate FateOf(const v1::Diagnostic& diagnostic, bool survived) {
  if (diagnostic.severity() == v1::SEVERITY_ERROR || diagnostic.impact() == v1::IMPACT_RESULT)
    return Fate::kRefused;
  const bool carried = diagnostic.severity() == v1::SEVERITY_INFO ||
                       diagnostic.code() == InfoOf(Code::kBehaviorDiffers).name ||
                       (survived && diagnostic.code() != InfoOf(Code::kFieldDropped).name);
  return carried ? Fate::kApproximated : Fate::kDropped;
}

}  // namespace

std::map<std::string, Fate> FatesOf(const v1::Job& sent, const v1::Job& returned,
                                    const std::vector<v1::Diagnostic>& diagnostics) {
  const Leaves after = LeavesOf(returned, sent);
  std::map<std::string, Fate> fates;
  const Leaves before = LeavesOf(sent, sent);
  for (const auto& [leaf, value] : before) {
    const auto found = after.find(leaf);
    const bool survived = found != after.end() && found->second == value;
    // SpellWithReferences sets the flag on every container; the text shows whether it was honoured.
    if (absl::EndsWith(leaf, ".expand_references")) continue;
    std::optional<Fate> reported;
    for (const v1::Diagnostic& diagnostic : diagnostics) {
      const bool names_it =
          Names(diagnostic, leaf) || NamesNativeSourceOf(diagnostic, leaf, before);
      if (!names_it || (survived && diagnostic.severity() == v1::SEVERITY_INFO)) continue;
      reported = std::max(reported.value_or(Fate::kExact), FateOf(diagnostic, survived));
    }
    fates[leaf] = reported.value_or(survived ? Fate::kExact : Fate::kLostSilently);
  }
  return fates;
}

std::vector<std::string> Trip::SilentLosses() const {
  std::vector<std::string> losses;
  for (const auto& [leaf, fate] : fates) {
    if (fate == Fate::kLostSilently) losses.push_back(leaf);
  }
  return losses;
}

v1::Impact Trip::ImpactOn(const std::string& leaf) const {
  v1::Impact worst = v1::IMPACT_NONE;
  for (const v1::Diagnostic& diagnostic : diagnostics) {
    if (Names(diagnostic, leaf)) worst = std::max(worst, diagnostic.impact());
  }
  return worst;
}

std::vector<std::string> Trip::UnderstatedLosses() const {
  std::vector<std::string> losses;
  for (const v1::Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.code() != InfoOf(Code::kFieldDropped).name) continue;
    for (const auto& [leaf, fate] : fates) {
      if (Names(diagnostic, leaf) && ImpactOn(leaf) < ImpactOfDropping(leaf))
        losses.push_back(leaf);
    }
  }
  return losses;
}

Trip TakeTrip(const Engine& engine, const v1::Job& job, const BackendTraits& backend,
              absl::string_view variant) {
  v1::TranslateRequest request;
  *request.mutable_job() = job;
  request.set_target(absl::StrCat(backend.name, variant.empty() ? "" : ":", variant));
  // So that the rest of a job with one refused field is still looked at.
  request.add_allow("all");
  v1::TranslateResponse response;
  Trip trip;
  trip.status = engine.Translate(request, response);
  trip.written = Joined(response, backend.document_separator);
  trip.diagnostics.assign(response.diagnostics().begin(), response.diagnostics().end());
  trip.account =
      absl::StrCat("\n== job\n", YamlOf(job), "== written\n", trip.written, "== diagnostics\n",
                   absl::StrJoin(Briefs(trip.diagnostics), "\n"), "\n");
  if (!trip.status.ok()) return trip;

  // With no format given, so that each backend must also recognize its own output.
  v1::DetranslateRequest back;
  back.mutable_source()->set_content(
      backend.document_separator.empty() ? response.documents(0).content() : trip.written);
  v1::DetranslateResponse read;
  const absl::Status reading = engine.Detranslate(back, read);
  EXPECT_TRUE(reading.ok()) << reading << trip.account;
  if (!reading.ok()) return trip;
  EXPECT_EQ(read.format(), backend.name) << trip.account;
  absl::StrAppend(&trip.account, "== read back\n", YamlOf(read.jobs(0)));
  trip.fates = FatesOf(job, read.jobs(0), trip.diagnostics);
  return trip;
}

}  // namespace jobglot::testing
