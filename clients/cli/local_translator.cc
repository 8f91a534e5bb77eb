#include <vector>

#include "clients/cli/translator.h"
#include "support/config_files.h"
#include "support/plugins/pool.h"
#include "translators/config/load.h"
#include "translators/core/status_macros.h"
#include "translators/engine/engine.h"

namespace jobglot::cli {
namespace {

class LocalTranslator final : public Translator {
 public:
  LocalTranslator(const config::Configuration& configuration, const Limits& limits)
      : engine_(configuration.MakeCatalog(pool_.connector()), limits) {}

  absl::Status Translate(const v1::TranslateRequest& request,
                         v1::TranslateResponse& response) const override {
    return engine_.Translate(request, response);
  }

  absl::Status Detranslate(const v1::DetranslateRequest& request,
                           v1::DetranslateResponse& response) const override {
    return engine_.Detranslate(request, response);
  }

  absl::Status Validate(const v1::ValidateRequest& request,
                        v1::ValidateResponse& response) const override {
    return engine_.Validate(request, response);
  }

  void CheckPlugins() const override { pool_.CheckOnce(); }

  absl::Status ListBackends(v1::ListBackendsResponse& response) const override {
    return engine_.ListBackends({}, response);
  }

  absl::Status ListQueues(const v1::ListQueuesRequest& request,
                          v1::ListQueuesResponse& response) const override {
    return engine_.ListQueues(request, response);
  }

 private:
  mutable plugins::Pool pool_;
  Engine engine_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Translator>> MakeLocalTranslator(
    absl::Span<const std::string> config_paths, const Limits& limits, const Reporter& reporter) {
  const config::Configuration configuration =
      config::Configuration({.environment = support::OwnVariable})
          .With(support::ReadConfigFiles(support::ConfigPaths(config_paths)));
  config::Findings findings;
  JOBGLOT_RETURN_IF_ERROR(config::RequireSound(configuration, &findings));
  for (const v1::Diagnostic& finding : findings) {
    Diagnostics one;
    *one.Add() = finding;
    reporter.Show({.label = finding.file()}, one);
  }
  return std::make_unique<LocalTranslator>(configuration, limits);
}

}  // namespace jobglot::cli
