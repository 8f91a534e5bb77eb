// What real MPI libraries cannot be made to send. test_mpi.py has the rest.
#include "runtime/mpi/world.h"

#include <random>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace jobglot::run::mpi {
namespace {

using ::testing::HasSubstr;

// A world whose ranks are on the given nodes, and the replies that each rank has got.
struct Served {
  explicit Served(const std::vector<int>& nodes) : replies(nodes.size()) {
    world.send = [](void* self, int rank, int /*channel*/, std::string_view data) {
      static_cast<Served*>(self)->replies[rank] += data.empty() ? "<closed>" : data;
    };
    world.context = this;
    world.name = "name";
    world.pmi_id = "42";
    world.hosts = {"a", "b", "c"};
    for (const int node : nodes) world.ranks.push_back({.node = node});
  }

  World world;
  Words replies;
};

std::string BigEndian(uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16),
          static_cast<char>(number >> 8), static_cast<char>(number)};
}

std::string PmixGreeting(int rank) {
  const std::string body = std::string("\0name\0", 6) + BigEndian(rank);
  return std::string(8, '\xff') + BigEndian(body.size() << 24) + BigEndian(0) + body;
}

std::string PmixRequest(char command, const std::string& items) {
  return std::string(8, '\0') + BigEndian(5 + items.size()) + BigEndian(0) + BigEndian(1) +
         command + items;
}

std::string PmixGet(int rank) {
  return PmixRequest(
      4, BigEndian(1) + BigEndian(5) + std::string("name\0", 5) + BigEndian(1) + BigEndian(rank));
}

std::string PmixCommit(char scope, const std::string& values) {
  return PmixRequest(2, BigEndian(1) + scope + BigEndian(1) + std::string("\1\0\x0f", 3) +
                            BigEndian(0) + BigEndian(values.size()) + values);
}

TEST(World, DescribesAnUnevenLayout) {
  Served served({0, 0, 1, 1, 2, 0, 1});
  served.world.Receive(0, 0, "cmd=init pmi_version=1\ncmd=get key=PMI_process_mapping\n");
  EXPECT_THAT(served.replies[0], HasSubstr(" value=(vector,(0,2,2),(2,1,1),(0,2,1))\n"));
}

TEST(World, AGetWaitsForTheCommitAndKeepsToItsScope) {
  Served served({0, 0, 1});
  for (int rank = 0; rank < 3; ++rank) served.world.Receive(rank, 1, PmixGreeting(rank));
  served.replies = Words(3);
  for (const int rank : {1, 2}) {
    for (const char byte : PmixGet(0)) served.world.Receive(rank, 1, {&byte, 1});
  }
  EXPECT_EQ(served.replies, Words(3));
  served.world.Receive(0, 1, PmixCommit(2, "for other nodes"));
  EXPECT_THAT(served.replies[2], HasSubstr("for other nodes"));
  EXPECT_THAT(served.replies[1], testing::AllOf(HasSubstr("name"), testing::Not(HasSubstr("for"))));
}

TEST(World, ASecondProcessOfOneTaskFailsIt) {
  Served served({0, 1});
  served.world.Receive(1, 1, PmixGreeting(1));
  served.world.Receive(1, 2, PmixGreeting(1));
  EXPECT_EQ(served.world.failure, "b: task 1 started a second MPI process beside its first");
}

TEST(World, SpawningFailsAndNamesTheWayOut) {
  Served served({0, 1});
  served.world.Receive(0, 0, "cmd=init pmi_version=1\nmcmd=spawn\nnprocs=2\n");
  EXPECT_THAT(served.world.failure, HasSubstr("Start the program with mpirun"));
}

TEST(World, AStrangerIsClosedWhateverItSends) {
  for (const std::string& text : {std::string(5000, 'c'), std::string(5000, '\xff'),
                                  PmixGreeting(1), std::string("cmd=init pmi_version=1\n")}) {
    Served served({0, 1});
    served.world.Receive(0, 1, text);
    EXPECT_EQ(served.replies[0], "<closed>");
    EXPECT_EQ(served.world.failure, "");
  }
}

// Mostly for the sanitizers.
TEST(World, SurvivesDamagedConversations) {
  const Words conversations = {
      "cmd=initack pmiid=42\ncmd=init\ncmd=put key=a value=b\ncmd=barrier_in\ncmd=get key=a\n",
      "cmd=init pmi_version=2\n24    cmd=fullinit;pmirank=42;37    cmd=info-getnodeattr;key=a;"
      "wait=TRUE;38    cmd=info-putnodeattr;key=a;value=b;;c;14    cmd=kvs-fence;",
      PmixGreeting(0) + PmixRequest(0, "") + PmixGet(1) + PmixCommit(1, "abc") + PmixGet(0) +
          PmixRequest(3, BigEndian(1) + std::string(10, '\1')) +
          PmixRequest(16, "pmix.log.stderr") + PmixRequest(5, "")};
  std::mt19937 random(1);
  int failures = 0;
  for (int round = 0; round < 3000; ++round) {
    Served served({0, 0});
    for (int turn = 0; turn < 3; ++turn) {
      std::string text = conversations[round % conversations.size()];
      for (int left = random() % 3; left > 0; --left) text[random() % text.size()] = random();
      const int rank = random() % 2;
      served.world.Receive(rank, turn, text);
      if (random() % 4 == 0) served.world.Receive(rank, turn, "");
    }
    served.world.TaskEnded(0, 0);
    served.world.TaskEnded(1, 0);
    if (served.world.failure.empty()) continue;
    ++failures;
    ASSERT_NE(served.world.failed_status, 0) << served.world.failure;
  }
  EXPECT_GT(failures, 0);
}

}  // namespace
}  // namespace jobglot::run::mpi
