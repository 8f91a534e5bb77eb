// What every backend must do: write each field of a Job so that it is read back, or say that it did
// not.
#include <algorithm>
#include <cstdlib>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/base/config.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/conformance/features.h"
#include "tests/conformance/trip.h"
#include "tests/support/testing.h"
#include "translators/core/check_job.h"

namespace jobglot::testing {
namespace {

// The sanitizers' build is not optimised, and so tries only the first of the combinations.
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
constexpr int kSlowdown = 10;
#else
constexpr int kSlowdown = 1;
#endif

using ::google::protobuf::Descriptor;
using ::google::protobuf::FieldDescriptor;
using ::google::protobuf::Message;
using ::testing::IsEmpty;

bool IsPartOfTheModel(const FieldDescriptor& field) {
  return field.message_type() != nullptr && !field.is_map() &&
         field.message_type()->file() == v1::Job::descriptor()->file();
}

void AddEveryField(const Descriptor& message, const std::string& path,
                   std::set<std::string>& fields) {
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor& field = *message.field(i);
    // These two say how a job was written, not what it does. The golden tests send them round.
    if (field.name() == "spellings" || field.name() == "written_for" || field.name() == "read_from")
      continue;
    fields.insert(JoinPath(path, field.name()));
    if (IsPartOfTheModel(field))
      AddEveryField(*field.message_type(), JoinPath(path, field.name()), fields);
  }
}

void EraseSetFields(const Message& message, const std::string& path,
                    std::set<std::string>& fields) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> set_fields;
  reflection.ListFields(message, &set_fields);
  for (const FieldDescriptor* field : set_fields) {
    const std::string below = JoinPath(path, field->name());
    fields.erase(below);
    if (!IsPartOfTheModel(*field)) continue;
    if (!field->is_repeated()) EraseSetFields(reflection.GetMessage(message, field), below, fields);
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
      EraseSetFields(reflection.GetRepeatedMessage(message, field, i), below, fields);
    }
  }
}

bool IsSound(v1::Job job) {
  Report report;
  CheckJob(job, Limits(), report);
  return !report.has_errors();
}

TEST(Features, SetEveryFieldOfTheJob) {
  std::set<std::string> unset;
  AddEveryField(*v1::Job::descriptor(), "", unset);
  unset.erase("groups.containers.sidecar");  // CheckJob refuses it on a main container.
  const FeatureSet features;
  for (const Feature& feature : features.all()) {
    const v1::Job job = WithInitCopy(features.JobWith({&feature}));
    EXPECT_TRUE(IsSound(job)) << feature.title;
    EraseSetFields(job, "", unset);
  }
  EXPECT_THAT(unset, IsEmpty()) << "add an entry to features.yaml";
}

TEST(Fates, TellLossFromSurvival) {
  const v1::Job sent = JobOf("{name: a, queue: q, account: b, namespace: c}");
  v1::Diagnostic dropped;
  dropped.set_severity(v1::SEVERITY_WARNING);
  dropped.set_field("account");
  const std::map<std::string, Fate> expected = {{"name", Fate::kExact},
                                                {"queue", Fate::kLostSilently},
                                                {"account", Fate::kDropped},
                                                {"namespace", Fate::kLostSilently}};
  EXPECT_EQ(FatesOf(sent, JobOf("{name: a, queue: other}"), {dropped}), expected);
}

// Each backend's name, and "NAME:VARIANT" for each of its variants.
std::vector<std::string> AllTargets() {
  std::vector<std::string> targets;
  for (const auto& backend : BuiltinCatalog()->backends.all()) {
    targets.push_back(backend->name());
    for (const absl::string_view variant : backend->traits.variants) {
      targets.push_back(absl::StrCat(backend->name(), ":", variant));
    }
  }
  return targets;
}

class EveryBackend : public ::testing::TestWithParam<std::string> {
 protected:
  // Returns whether the backend took the job.
  bool ExpectNoSilentLoss(const v1::Job& job, const std::string& title) const {
    const TargetName target = SplitTarget(engine_.catalog(), GetParam());
    const BackendTraits& backend = engine_.catalog().backends.Find(target.format)->traits;
    const Trip trip = TakeTrip(engine_, job, backend, target.variant);
    const bool verbose = std::getenv("VERBOSE") != nullptr;
    EXPECT_THAT(trip.SilentLosses(), IsEmpty())
        << title << (verbose ? trip.account : " (VERBOSE=1 shows the trip)");
    EXPECT_THAT(trip.UnderstatedLosses(), IsEmpty()) << title << (verbose ? trip.account : "");
    EXPECT_EQ(TakeTrip(engine_, job, backend, target.variant).account, trip.account)
        << title << ": two runs differ";
    for (const v1::Diagnostic& diagnostic : trip.diagnostics) {
      EXPECT_FALSE(diagnostic.field().empty()) << title << ": " << diagnostic.message();
      EXPECT_TRUE(diagnostic.severity() == v1::SEVERITY_INFO || !diagnostic.hint().empty())
          << title << ": no hint for " << Brief(diagnostic);
    }
    return trip.status.ok();
  }

  Engine engine_;
  FeatureSet features_;
};

TEST_P(EveryBackend, KeepsOrReportsEachFeature) {
  for (const Feature& feature : features_.all()) {
    const v1::Job job = features_.JobWith({&feature});
    ExpectNoSilentLoss(job, feature.title);
    if (feature.parts.Find("container") != nullptr) {
      ExpectNoSilentLoss(WithInitCopy(job), feature.title + ", in an init container");
    }
  }
}

TEST_P(EveryBackend, TakesAPlainJobWithoutAWarning) {
  v1::TranslateRequest request;
  *request.mutable_job() = JobOf(R"(
    name: plain
    groups:
      - containers:
          - image: example.com/app:1
            command: [run, it]
            env: [{name: MODE, value: fast}]
            resources: {cpu: 2, memory: 1Gi, gpus: 1})");
  request.set_target(GetParam());
  request.set_strict(true);
  v1::TranslateResponse response;
  EXPECT_EQ(engine_.Translate(request, response), absl::OkStatus());
}

TEST_P(EveryBackend, KeepsOrReportsRandomCombinations) {
  // A variant shares most of its code with its backend.
  const int jobs = (absl::StrContains(GetParam(), ":") ? 100 : 400) / kSlowdown;
  constexpr int kMostFeatures = 10;
  int tried = 0;
  int taken = 0;
  for (int seed = 0; tried < jobs && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    std::set<const Feature*> chosen;
    for (auto count = 2 + random() % kMostFeatures; count > 0; --count) {
      chosen.insert(&features_.all()[random() % features_.all().size()]);
    }
    v1::Job job = features_.JobWith({chosen.begin(), chosen.end()});
    if (random() % 4 == 0) job = WithInitCopy(job);
    if (!IsSound(job)) continue;
    ++tried;
    std::string title = absl::StrCat("seed ", seed);
    for (const Feature* feature : chosen) absl::StrAppend(&title, "; ", feature->title);
    if (ExpectNoSilentLoss(job, title)) ++taken;
  }
  EXPECT_GT(taken, tried / 2) << "a backend that refuses most jobs proves little";
}

INSTANTIATE_TEST_SUITE_P(Builtin, EveryBackend, ::testing::ValuesIn(AllTargets()),
                         [](const auto& each) {
                           return absl::StrReplaceAll(each.param, {{":", "_"}});
                         });

}  // namespace
}  // namespace jobglot::testing
