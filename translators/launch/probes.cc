#include "translators/launch/probes.h"

#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/launch/embedded.h"

namespace jobglot::launch {
namespace {

void WriteProbe(const ContainerContext& context, absl::string_view kind, const v1::Probe& probe,
                Lines& out) {
  context.builder.AddHelper<embedded::kProbesSh>("probes");
  std::string text = absl::StrCat("probe ", NameOf(context.runtime), " ", kind);
  if (probe.has_delay()) absl::StrAppend(&text, " delay=", probe.delay().seconds());
  if (probe.has_period()) absl::StrAppend(&text, " period=", probe.period().seconds());
  if (probe.has_timeout()) absl::StrAppend(&text, " timeout=", probe.timeout().seconds());
  if (probe.has_failures()) absl::StrAppend(&text, " failures=", probe.failures());
  if (probe.port() > 0) absl::StrAppend(&text, " port=", probe.port());
  if (!probe.http_path().empty()) {
    absl::StrAppend(&text, " path=", Word(probe.http_path()).ToShell());
  }
  if (!probe.command().empty()) text += " --";
  for (const std::string& word : probe.command()) absl::StrAppend(&text, " ", Word(word).ToShell());
  out.Add(text);
}

void ReadProbeSetting(absl::string_view setting, v1::Probe& probe) {
  const auto [name, value] = std::pair<absl::string_view, absl::string_view>(
      absl::StrSplit(setting, absl::MaxSplits('=', 1)));
  if (name == "path") probe.set_http_path(std::string(value));
  int32_t number = 0;
  if (!absl::SimpleAtoi(value, &number)) return;
  if (name == "delay") probe.mutable_delay()->set_seconds(number);
  if (name == "period") probe.mutable_period()->set_seconds(number);
  if (name == "timeout") probe.mutable_timeout()->set_seconds(number);
  if (name == "failures") probe.set_failures(number);
  if (name == "port") probe.set_port(number);
}

}  // namespace

void WriteProbes(const ContainerContext& context, Lines& out) {
  const v1::Container& container = context.container;
  if (container.has_startup_probe()) WriteProbe(context, "startup", container.startup_probe(), out);
  if (container.has_liveness_probe()) {
    WriteProbe(context, "liveness", container.liveness_probe(), out);
  }
}

void ReadProbe(absl::Span<const Word> words, v1::Container& container) {
  constexpr size_t kFirstSetting = 3;
  if (words.size() <= kFirstSetting) return;
  v1::Probe& probe = words[2].Text() == "startup" ? *container.mutable_startup_probe()
                                                  : *container.mutable_liveness_probe();
  bool in_command = false;
  for (const Word& word : words.subspan(kFirstSetting)) {
    const std::string text = word.Text();
    in_command ? probe.add_command(text) : ReadProbeSetting(text, probe);
    in_command |= text == "--";
  }
}

}  // namespace jobglot::launch
