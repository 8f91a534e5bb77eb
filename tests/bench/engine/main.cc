// engine_bench CONFIG REQUEST...: times Engine::Translate on files that each hold a serialized
// TranslateRequest. CONFIG may be empty. It also takes Google Benchmark's flags.
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "support/config_files.h"
#include "support/files.h"
#include "translators/config/load.h"
#include "translators/core/status_macros.h"
#include "translators/engine/engine.h"

namespace jobglot {
namespace {

void TimeTranslate(benchmark::State& state, const Engine& engine,
                   const v1::TranslateRequest& request) {
  while (state.KeepRunning()) {
    v1::TranslateResponse response;
    const absl::Status status = engine.Translate(request, response);
    if (!status.ok()) return state.SkipWithError(status.ToString().c_str());
    benchmark::DoNotOptimize(response);
  }
}

absl::Status RunAll(const std::string& config, const std::vector<std::string>& paths) {
  std::vector<support::ConfigPath> folders;
  if (!config.empty()) folders.push_back({config});
  const auto configuration = config::Configuration().With(support::ReadConfigFiles(folders));
  JOBGLOT_RETURN_IF_ERROR(config::RequireValid(configuration));
  const Engine engine(configuration.MakeCatalog());
  for (const std::string& path : paths) {
    JOBGLOT_ASSIGN_OR_RETURN(const std::string bytes, support::ReadFile(path));
    v1::TranslateRequest request;
    if (!request.ParseFromString(bytes)) return absl::InvalidArgumentError(path);
    benchmark::RegisterBenchmark(path.c_str(), TimeTranslate, engine, request);
  }
  benchmark::RunSpecifiedBenchmarks();
  return absl::OkStatus();
}

}  // namespace
}  // namespace jobglot

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const absl::Status status = argc < 3 ? absl::InvalidArgumentError("give CONFIG REQUEST...")
                                       : jobglot::RunAll(argv[1], {argv + 2, argv + argc});
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
