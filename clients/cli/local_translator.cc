#include <memory>

#include "clients/cli/translator.h"
#include "support/config_files.h"
#include "support/plugins/pool.h"
#include "translators/config/load.h"
#include "translators/core/status_macros.h"
#include "translators/engine/engine.h"

namespace jobglot::cli {

absl::StatusOr<Translator> MakeLocalTranslator(const Options& options, const Reporter& reporter) {
  const config::Configuration configuration =
      config::Configuration({.environment = support::OwnVariable})
          .With(support::ReadConfigFiles(support::ConfigPaths(options.config_paths)));
  config::Findings findings;
  JOBGLOT_RETURN_IF_ERROR(config::RequireValid(configuration, &findings));
  for (const v1::Diagnostic& finding : findings) {
    Diagnostics one;
    *one.Add() = finding;
    reporter.Show({.label = finding.file()}, one);
  }
  plugins::Pool pool;
  const auto engine =
      std::make_shared<const Engine>(configuration.MakeCatalog(pool.connector()), options.limits);
  // The list shows each plugin's health, which a daemon would have checked in the background.
  if (options.command == Command::kBackends) pool.CheckOnce();
  return Translator{
      .translate = [engine](auto& in, auto& out) { return engine->Translate(in, out); },
      .detranslate = [engine](auto& in, auto& out) { return engine->Detranslate(in, out); },
      .validate = [engine](auto& in, auto& out) { return engine->Validate(in, out); },
      .list_backends = [engine](auto& in, auto& out) { return engine->ListBackends(in, out); },
      .list_queues = [engine](auto& in, auto& out) { return engine->ListQueues(in, out); },
      .list_profiles = [engine](auto& in, auto& out) { return engine->ListProfiles(in, out); },
      .translate_status = [engine](auto& in,
                                   auto& out) { return engine->TranslateStatus(in, out); }};
}

}  // namespace jobglot::cli
