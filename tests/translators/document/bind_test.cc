#include "translators/document/bind.h"

#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/message_differencer.h"
#include "gtest/gtest.h"
#include "tests/support/testing.h"
#include "translators/document/emit.h"

namespace jobglot::document {
namespace {

TEST(Bind, TakesTheFormsThatPeopleWrite) {
  const v1::Job job =
      testing::JobOf(R"({name: 007, timeLimit: 1d2h30m, kind: Service, priority: "5",
      labels: {on: no, version: 1.10}, groups: [{containers: [{pull_policy: IfNotPresent}]}]})");
  EXPECT_EQ(job.name(), "007");
  EXPECT_EQ(job.time_limit().seconds(), 95400);
  EXPECT_EQ(job.kind(), v1::JOB_KIND_SERVICE);
  EXPECT_EQ(job.priority(), 5);
  EXPECT_EQ(job.labels().at("on"), "no");
  EXPECT_EQ(job.labels().at("version"), "1.10");
  EXPECT_EQ(job.groups(0).containers(0).pull_policy(), v1::PULL_POLICY_IF_NOT_PRESENT);
}

TEST(FromMessage, IsProtobufsJsonMapping) {
  const v1::Job job = testing::JobOf(R"({kind: service, time_limit: 2h, retries: {limit: 0},
      config_maps: [{binary_data: {a: /wA=}}], native_configs: {x: {a: null, b: [1, {c: true}]}},
      groups: [{volumes: [{scratch: {}}], containers: [{env: [{value: ""}]}]}]})");
  v1::Job parsed;
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(ToJson(FromMessage(job)), &parsed).ok());
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(parsed, job));

  std::string json;
  ASSERT_TRUE(google::protobuf::util::MessageToJsonString(job, &json).ok());
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(testing::JobOf(json), job));
}

}  // namespace
}  // namespace jobglot::document
