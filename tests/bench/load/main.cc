// load_bench PORT CALLS RATE STREAMS METHOD FILE [METHOD FILE]...
//
// Sends the requests in turn to a daemon on 127.0.0.1, over four connections, and prints statuses
// and latencies as JSON. With a RATE a second, calls are due at random times whatever the daemon
// does, and a latency counts from then. With 0, each connection keeps STREAMS calls in flight.
//
// h2load cannot do this: it paces calls in bursts of 10 ms, and does not read gRPC's status.
#include <poll.h>
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <random>

#include "absl/strings/numbers.h"
#include "absl/time/time.h"
#include "support/files.h"
#include "tests/bench/load/connection.h"
#include "translators/core/status_macros.h"
#include "translators/document/emit.h"

namespace jobglot::bench {
namespace {

using document::Node;

constexpr size_t kConnections = 4;
constexpr std::chrono::seconds kLongestSilence{30};

struct Plan {
  int port = 0;
  size_t calls = 0;
  double rate = 0;
  size_t streams = 0;
  std::vector<Request> requests;
};

absl::StatusOr<Plan> PlanOf(const std::vector<std::string>& words) {
  Plan plan;
  if (words.size() < 6 || !absl::SimpleAtoi(words[0], &plan.port) ||
      !absl::SimpleAtoi(words[1], &plan.calls) || !absl::SimpleAtod(words[2], &plan.rate) ||
      !absl::SimpleAtoi(words[3], &plan.streams) || plan.calls == 0) {
    return absl::InvalidArgumentError("give PORT CALLS RATE STREAMS METHOD FILE...");
  }
  for (size_t i = 4; i + 1 < words.size(); i += 2) {
    JOBGLOT_ASSIGN_OR_RETURN(std::string body, support::ReadFile(words[i + 1]));
    plan.requests.push_back({words[i], std::move(body)});
  }
  return plan;
}

// Sends what is ready, and takes what comes before `until`.
bool Exchange(std::deque<Connection>& connections, Clock::time_point until) {
  std::array<pollfd, kConnections> sockets{};
  for (size_t i = 0; i < kConnections; ++i) {
    if (!connections[i].Send()) return false;
    sockets[i] = {connections[i].socket(), POLLIN};
  }
  const timespec wait =
      absl::ToTimespec(absl::FromChrono(std::max(until - Clock::now(), Clock::duration())));
  if (ppoll(sockets.data(), sockets.size(), &wait, nullptr) == 0)
    return wait.tv_sec < kLongestSilence.count() - 1;
  for (size_t i = 0; i < kConnections; ++i) {
    if (sockets[i].revents != 0 && !connections[i].Receive()) return false;
  }
  return true;
}

absl::StatusOr<Tally> Drive(const Plan& plan) {
  Tally tally;
  tally.latencies.reserve(plan.calls);
  std::deque<Connection> connections;
  while (connections.size() < kConnections) connections.emplace_back(plan.port, tally);
  std::mt19937_64 random(plan.calls);
  const bool paced = plan.rate > 0;
  std::exponential_distribution<double> pause(paced ? plan.rate : 1);
  Clock::time_point due = Clock::now();
  size_t started = 0;
  const auto start = [&](Connection& connection, Clock::time_point when) {
    connection.Start(plan.requests[started++ % plan.requests.size()], when);
  };
  while (tally.latencies.size() < plan.calls) {
    while (paced && started < plan.calls && due <= Clock::now()) {
      start(connections[started % kConnections], due);
      due +=
          std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(pause(random)));
    }
    for (Connection& connection : connections) {
      while (!paced && started < plan.calls && connection.in_flight() < plan.streams)
        start(connection, Clock::now());
    }
    if (!Exchange(connections,
                  paced && started < plan.calls ? due : Clock::now() + kLongestSilence))
      return absl::UnavailableError("a connection broke, or the daemon fell silent");
  }
  return tally;
}

absl::Status Run(const std::vector<std::string>& words) {
  JOBGLOT_ASSIGN_OR_RETURN(const Plan plan, PlanOf(words));
  // The kernel would let each timer be 50 µs late.
  prctl(PR_SET_TIMERSLACK, 1000);
  const Clock::time_point begin = Clock::now();
  JOBGLOT_ASSIGN_OR_RETURN(Tally tally, Drive(plan));
  const auto seconds = [](Clock::duration time) {
    return Node::Float(std::chrono::duration<double>(time).count());
  };
  Node result;
  result.Add("seconds", seconds(Clock::now() - begin));
  std::sort(tally.latencies.begin(), tally.latencies.end());
  result.Add("p50", seconds(tally.latencies[plan.calls / 2]));
  result.Add("p99", seconds(tally.latencies[plan.calls * 99 / 100]));
  for (const auto& [status, count] : tally.statuses)
    result.At("statuses").Add(status, Node::Int(count));
  std::cout << document::ToJson(result);
  return absl::OkStatus();
}

}  // namespace
}  // namespace jobglot::bench

int main(int argc, char** argv) {
  const absl::Status status = jobglot::bench::Run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
