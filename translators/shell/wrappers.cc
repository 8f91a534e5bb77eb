#include "translators/shell/wrappers.h"

#include <algorithm>
#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace jobglot::shell {
namespace {

struct Wrapper {
  WordList names;
  // The options that take the next word as their value, and those that take two.
  WordList with_value;
  WordList with_two_values;
  // One of these must be the first argument, unless there are none.
  WordList verbs;
  // The words between the options and the command.
  int operands = 0;
  Wrapping wrapping = Wrapping::kInPlace;
};

constexpr auto kWrappers = std::to_array<Wrapper>({
    {.names = "nohup exec builtin setsid"},
    {.names = "time", .with_value = "-o -f --output --format"},
    {.names = "env", .with_value = "-u -C"},
    {.names = "nice ionice stdbuf sudo", .with_value = "-n -c -i -o -e -u"},
    {.names = "numactl", .with_value = "-C -N -m -i -p"},
    {.names = "strace", .with_value = "-e -o -s"},
    {.names = "timeout taskset", .with_value = "-s -k --signal --kill-after", .operands = 1},
    {.names = "xargs", .with_value = "-E -I -L -P -a -d -n -s --max-args --max-procs"},
    {.names = "parallel",
     .with_value = "-C -I -L -N -P -S -a -j -n --colsep --delay --env --halt --joblog --jobs "
                   "--results --retries --slf --sshloginfile --timeout --tmpdir --wd --workdir",
     .wrapping = Wrapping::kInShell},
    {.names = "conda mamba micromamba", .with_value = "-n -p --name --prefix", .verbs = "run"},
    {.names = "singularity apptainer",
     .with_value = "-B -H -W -o --bind --env --env-file --home --mount --overlay --pwd --workdir",
     .verbs = "exec run",
     .operands = 1,
     .wrapping = Wrapping::kInContainer},
    {.names = "srun",
     .with_value =
         "-A -B -C -D -G -J -N -S -T -W -c -d -e -i -m -n -o -p -q -r -t -w -x --account --chdir "
         "--constraint --container-env --container-image --container-mounts --container-name "
         "--container-workdir --cpu-bind --cpu_bind --cpus-per-gpu --cpus-per-task --distribution "
         "--error --exclude --export --gpu-bind --gpus --gpus-per-node --gpus-per-task --gres "
         "--het-group --hint --input --job-name --jobid --mem --mem-bind --mem-per-cpu "
         "--mem-per-gpu --mpi --nodelist --nodes --ntasks --ntasks-per-core --ntasks-per-gpu "
         "--ntasks-per-node --ntasks-per-socket --open-mode --output --partition --qos --relative "
         "--tasks-per-node --threads-per-core --time --wait",
     .wrapping = Wrapping::kInTasks},
    {.names = "pbsdsh blaunch", .with_value = "-c -e -h -n -u -z", .wrapping = Wrapping::kInTasks},
    {.names = "mpirun mpiexec orterun prterun",
     .with_value = "-H -N -c -f -n -x -np --np -ppn --ppn -npernode --npernode -host --host -hosts "
                   "-hostfile --hostfile -machinefile --machinefile -rankfile --rankfile -map-by "
                   "--map-by -bind-to --bind-to -rank-by --rank-by -wdir --wdir --prefix -launcher "
                   "-bootstrap -iface -envlist -genvlist",
     .with_two_values = "-mca --mca -gmca --gmca --prtemca -env -genv",
     .wrapping = Wrapping::kInTasks},
});

// The words that the wrapper's option at the start of `word` takes up, or zero if it is no option.
size_t OptionSize(const Wrapper& wrapper, absl::string_view word) {
  if (!absl::StartsWith(word, "-")) {
    // A variable that is not known most likely holds options here.
    const bool is_unknown = !word.empty() && UnknownRootOf(word).size() + 2 == word.size() &&
                            word.front() == kUnknownMark;
    const bool assigns = NameSize(word) > 0 && word.substr(NameSize(word), 1) == "=";
    return assigns || (is_unknown && wrapper.operands == 0) ? 1 : 0;
  }
  if (IsAmong(word, wrapper.with_two_values)) return 3;
  return IsAmong(word, wrapper.with_value) ? 2 : 1;
}

}  // namespace

WrapperCall FindWrapperCall(absl::Span<const Word> words) {
  // Debian has mpirun.mpich and the like.
  absl::string_view name = FileNameOf(words.front().value);
  if (absl::StartsWith(name, "mpirun.") || absl::StartsWith(name, "mpiexec."))
    name = name.substr(0, name.find('.'));
  const auto* wrapper =
      absl::c_find_if(kWrappers, [&](const Wrapper& each) { return IsAmong(name, each.names); });
  if (wrapper == kWrappers.end()) return {words.size()};
  size_t size = 1;
  if (!wrapper->verbs.empty() &&
      (words.size() < 2 || !IsAmong(words[size++].value, wrapper->verbs)))
    return {words.size()};
  while (size < words.size()) {
    const size_t option = OptionSize(*wrapper, words[size].value);
    if (option == 0) break;
    size += option;
  }
  return {std::min(size + wrapper->operands, words.size()), wrapper->wrapping};
}

absl::string_view OptionValue(absl::Span<const Word> words, absl::string_view option) {
  absl::string_view value;
  for (size_t i = 0; i < words.size(); ++i) {
    absl::string_view word = words[i].value;
    if (!absl::ConsumePrefix(&word, option)) continue;
    if (absl::ConsumePrefix(&word, "=")) {
      value = word;
    } else if (word.empty() && i + 1 < words.size()) {
      value = words[i + 1].value;
    }
  }
  return value;
}

}  // namespace jobglot::shell
