#include "translators/core/shape.h"

#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/core/array.h"
#include "translators/core/quantity.h"

namespace jobglot {
namespace {

v1::TaskGroup GroupOf(absl::string_view yaml) {
  v1::TaskGroup group;
  testing::FillFromYaml(yaml, group);
  return group;
}

TEST(Shape, FillsInWhatIsNotStated) {
  EXPECT_EQ(ShapeOf(GroupOf("{tasks: 10, tasks_per_replica: 4}")).replicas, 3);
  EXPECT_EQ(ShapeOf(GroupOf("{tasks: 10, replicas: 4}")).tasks_per_replica, 3);
  EXPECT_EQ(ShapeOf(GroupOf("{replicas: 4, tasks_per_replica: 2}")).tasks, 8);
  EXPECT_EQ(ShapeOf(GroupOf("{tasks: 10}")).tasks_per_replica, 10);
}

TEST(Shape, MultipliesAmountsOut) {
  const Amounts amounts = AmountsOf(GroupOf(R"({replicas: 2, tasks_per_replica: 3,
      containers: [{resources: {cpu_per_task: 2, memory_per_cpu: 100Mi, gpus_per_group: 3}}]})"));
  EXPECT_EQ(amounts.millicores, 6000);
  EXPECT_EQ(amounts.memory_bytes, 600 * kMebibyte);
  EXPECT_EQ(amounts.milligpus, 2000);
  EXPECT_EQ(amounts.disk_bytes, std::nullopt);
}

TEST(Shape, CountsAnInitContainerWithTheSidecarsBeforeIt) {
  const Amounts amounts = AmountsOf(GroupOf(R"({
      init_containers: [{sidecar: true, resources: {cpu: 1, memory: 1Mi}}, {resources: {cpu: 8}},
                        {sidecar: true, resources: {cpu: 2}}],
      containers: [{resources: {cpu: 3, memory: 2Mi}, limits: {memory: 4Mi}}, {limits: {memory: 8Mi}}]})"));
  EXPECT_EQ(amounts.millicores, 9000);
  EXPECT_EQ(amounts.memory_bytes, 11 * kMebibyte);
  EXPECT_EQ(amounts.memory_cap_bytes, 13 * kMebibyte);
}

TEST(Array, ReadsAndWritesIndices) {
  const absl::StatusOr<v1::Array> array = ParseIndices("3-12:4,20");
  ASSERT_TRUE(array.ok());
  EXPECT_THAT(IndicesOf(*array), ::testing::ElementsAre(3, 7, 11, 20));
  EXPECT_EQ(FormatIndices(*array), "3-12:4,20");
  EXPECT_FALSE(CountsFromZero(*array));
  EXPECT_TRUE(CountsFromZero(*ParseIndices("0,1-3")));
  EXPECT_FALSE(CountsFromZero(*ParseIndices("0-4:2")));
  for (const absl::string_view bad : {"", "3-1", "1:2", "1-3:0", "-1", "1,", "a", "99999999999"}) {
    EXPECT_FALSE(ParseIndices(bad).ok()) << bad;
  }
}

}  // namespace
}  // namespace jobglot
