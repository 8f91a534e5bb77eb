#include "translators/backends/slurm/environment/portability.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/environment/variables.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/core/chars.h"
#include "translators/core/job_fields.h"

namespace jobglot::slurm {
namespace {

constexpr absl::string_view kScriptField = "groups[0].containers[0].script";
constexpr absl::string_view kUseImage = "use an image that has this software, and remove the line";
constexpr absl::string_view kDeriveIt =
    "derive the value from SLURM_JOB_ID, which all replicas share";

enum class Match : uint8_t { kCommand, kWord, kText };

enum class When : uint8_t { kAlways, kOnHost, kOnSeveralNodes };

struct Hazard {
  Match match;
  // Alternatives, with spaces between.
  absl::string_view signs;
  Code code;
  absl::string_view message;
  absl::string_view hint;
  When when = When::kAlways;
};

constexpr auto kHazards = std::to_array<Hazard>({
    {Match::kCommand, "conda mamba micromamba spack", Code::kHostDependency,
     "this uses software that is installed on the Slurm cluster", kUseImage, When::kOnHost},
    {Match::kCommand, "source .", Code::kHostDependency,
     "this reads a file of the Slurm cluster, which does not travel",
     "put the file in the image, or mount it", When::kOnHost},
    {Match::kWord, "mpirun mpiexec mpiexec.hydra", Code::kHostDependency,
     "MPI gets neither hosts nor slots from Slurm here, so it can only start processes on its own "
     "replica",
     "state -np, and keep to one node; across nodes, use an MPI operator or a launcher that meets "
     "over TCP"},
    {Match::kWord,
     "--mpi --mpi=pmi2 --mpi=pmix --mpi=pmix_v3 --mpi=pmix_v4 --mpi=pmix_v5 --mpi=cray_shasta",
     Code::kHostDependency,
     "srun provides no PMI here, so each task of an MPI program would run alone",
     "use mpirun within one node, or a launcher that meets over TCP, such as torchrun"},
    {Match::kText, ".sqsh", Code::kHostDependency,
     "a .sqsh file is an image that only Pyxis can run",
     "push the image that it was made from to a registry, and give that as the job's image"},
    {Match::kText, "--container-image --container-mounts", Code::kBehaviorDiffers,
     "srun ignores Pyxis's options here: its tasks run in the job's own image, with the job's "
     "mounts",
     "give that image as the job's image, and the mounts as volumes"},
    {Match::kWord, "singularity apptainer enroot podman docker shifter", Code::kHostDependency,
     "a container runtime is unlikely to work inside the job's container",
     "give that image as the job's image, and call the program directly"},
    {Match::kCommand, "sbatch salloc scancel squeue sacct sinfo sstat sbcast sgather seff",
     Code::kHostDependency,
     "this command needs Slurm itself; only srun and scontrol show are provided",
     "remove the line, or let the orchestrator do this"},
    {Match::kText, "/bin/srun /bin/scontrol", Code::kHostDependency,
     "srun and scontrol are provided only through PATH", "leave out the folder"},
    {Match::kText, "--multi-prog", Code::kBehaviorDiffers, "srun refuses --multi-prog here",
     "choose the program by SLURM_PROCID in a script"},
    {Match::kCommand, "mail mailx sendmail", Code::kHostDependency,
     "this sends mail through the Slurm cluster", "let the orchestrator send it"},
    {Match::kText, "$RANDOM ${RANDOM (RANDOM $$", Code::kBehaviorDiffers,
     "each replica computes its own value here", kDeriveIt, When::kOnSeveralNodes},
    {Match::kCommand, "mktemp uuidgen shuf", Code::kBehaviorDiffers,
     "each replica gets its own result here", kDeriveIt, When::kOnSeveralNodes},
    {Match::kText, "$(date `date", Code::kBehaviorDiffers, "each replica reads its own clock here",
     "if the value names a file or a run, derive it from SLURM_JOB_ID instead",
     When::kOnSeveralNodes},
});

// Folders that every image has.
constexpr auto kSystemFolders = std::to_array<absl::string_view>(
    {"bin", "sbin", "usr", "lib", "lib64", "etc", "dev", "proc", "sys", "tmp", "var", "run"});

// Variables that the shell, an image or the prelude sets.
constexpr auto kAmbientPrefixes = std::to_array<absl::string_view>(
    {"SLURM",       "JOBGLOT_", "BASH",    "PATH",       "LD_",
     "PYTHONPATH",  "PWD",      "OLDPWD",  "HOME",       "HOSTNAME",
     "USER",        "RANDOM",   "SECONDS", "LINENO",     "IFS",
     "UID",         "EUID",     "PPID",    "PIPESTATUS", "OPT",
     "REPLY",       "SHELL",    "TMPDIR",  "FUNCNAME",   "CUDA_VISIBLE_DEVICES",
     "ENVIRONMENT", "NF",       "NR"});

// A name in lower case is taken to be the script's own.
bool IsProvided(absl::string_view name) {
  if (name.size() < 2 || !absl::ascii_isupper(name.front())) return true;
  return !IsUnprovidedVariable(name) && absl::c_any_of(kAmbientPrefixes, [&](auto start) {
    return absl::StartsWith(name, start);
  });
}

// Commands that change nothing outside their own shell, so that running them on each replica is
// harmless.
bool IsHarmless(absl::string_view command) {
  static const auto* const harmless = new absl::flat_hash_set<absl::string_view>{
      ".",         ":",        "[",        "alias",    "awk",     "basename", "bc",
      "break",     "cat",      "cd",       "clear",    "command", "conda",    "continue",
      "cut",       "date",     "declare",  "df",       "dirname", "du",       "echo",
      "env",       "exit",     "export",   "expr",     "false",   "find",     "free",
      "getconf",   "getent",   "getopts",  "grep",     "head",    "hostname", "id",
      "ifconfig",  "ip",       "jq",       "let",      "local",   "ls",       "lscpu",
      "mapfile",   "mkdir",    "ml",       "module",   "nproc",   "nslookup", "nvidia-smi",
      "paste",     "popd",     "printenv", "printf",   "pushd",   "pwd",      "read",
      "readarray", "readlink", "readonly", "realpath", "return",  "scontrol", "sed",
      "seq",       "set",      "shift",    "shopt",    "sleep",   "sort",     "source",
      "srun",      "tail",     "tee",      "test",     "tr",      "trap",     "true",
      "type",      "typeset",  "ulimit",   "umask",    "uname",   "uniq",     "unset",
      "wait",      "wc",       "which",    "whoami"};
  return harmless->contains(command);
}

// Where images keep their own software.
constexpr auto kImageFolders = std::to_array<absl::string_view>({"app", "opt", "workspace"});

// For each of kHazards. Each line of a script is held against them all.
const std::vector<std::vector<absl::string_view>>& SignsOfHazards() {
  static const auto* const signs = [] {
    auto* split = new std::vector<std::vector<absl::string_view>>;
    for (const Hazard& hazard : kHazards) split->push_back(absl::StrSplit(hazard.signs, ' '));
    return split;
  }();
  return *signs;
}

bool Shows(const ScriptLine& line, const Hazard& hazard) {
  if (hazard.match != Match::kCommand && line.OnlyPrints()) return false;
  return absl::c_any_of(SignsOfHazards()[&hazard - kHazards.data()], [&](absl::string_view sign) {
    if (hazard.match == Match::kText) return absl::StrContains(line.text, sign);
    return hazard.match == Match::kCommand ? line.Runs(sign) : line.HasWord(sign);
  });
}

class Surveyor {
 public:
  Surveyor(const v1::Job& job, bool several_nodes, const Settings* site, Report& report)
      : container_(job.groups(0).containers(0)),
        several_nodes_(several_nodes),
        site_(site),
        report_(report),
        in_image_(HasSpelling(container_, spelling::kContainerImage)) {}

  void Survey(const std::vector<ScriptLine>& lines) {
    uses_image_ = absl::c_any_of(lines, [](const ScriptLine& line) {
      return absl::StrContains(line.text, "--container-image") || line.HasWord("apptainer") ||
             line.HasWord("singularity");
    });
    for (const ScriptLine& line : lines) {
      const bool told = SurveyHazards(line);
      SurveyModules(line);
      SurveyPaths(line);
      SurveyCaptures(line);
      if (several_nodes_ && !told) SurveyReplicatedWork(line);
    }
    if (absl::c_none_of(lines, [](auto& line) { return line.Runs("source") || line.Runs("."); })) {
      SurveyVariables(lines);
    }
    if (const std::string& folder = container_.working_directory(); IsHostPath(folder)) {
      report_.Add(Code::kHostDependency, ContainerId().Field("working_directory"),
                  absl::StrCat(Quoted(folder),
                               " is a folder of the Slurm cluster, whose files do not travel"),
                  kMountIt);
    }
  }

 private:
  static constexpr const char* kMountIt =
      "mount a volume there (a profile can map paths to volumes), or put the files in the image";

  void Tell(Code code, const ScriptLine& line, std::string message, absl::string_view hint) {
    report_.AddAtLine(code, kScriptField, line.number, std::move(message), std::string(hint));
  }

  // True if a warning is about the line's command as a whole.
  bool SurveyHazards(const ScriptLine& line) {
    bool told = false;
    for (const Hazard& hazard : kHazards) {
      const bool applies = hazard.when == When::kAlways ||
                           (hazard.when == When::kOnHost ? !in_image_ : several_nodes_);
      if (!applies || !Shows(line, hazard)) continue;
      Tell(hazard.code, line, std::string(hazard.message), hazard.hint);
      told |= hazard.match != Match::kText && line.owner != "srun";
    }
    return told;
  }

  void SurveyModules(const ScriptLine& line) {
    const std::vector<absl::string_view> modules = ModulesLoadedBy(line);
    if (modules.empty() || HasSpelling(container_, spelling::kModulesInImage)) return;
    Tell(Code::kHostDependency, line,
         absl::StrCat("the Slurm cluster's modules do not travel: ",
                      Quoted(absl::StrJoin(modules, " "))),
         "use an image that has this software; a profile can map modules to one");
  }

  bool IsHostPath(absl::string_view path) const {
    if (absl::StartsWith(path, "~/") || absl::StartsWith(path, "$HOME/") ||
        absl::StartsWith(path, "${HOME}/")) {
      return true;
    }
    // Under Pyxis, a path that no mount explains is the image's own.
    if (in_image_ || path.size() < 2 || path[0] != '/' || !absl::ascii_isalpha(path[1]))
      return false;
    const absl::string_view top = path.substr(1, path.find('/', 1) - 1);
    if (static constexpr CharSet kInFolder = CharSet::AlnumAnd("_-."); !kInFolder.HasAll(top))
      return false;
    return !absl::c_linear_search(kSystemFolders, top) &&
           !(uses_image_ && absl::c_linear_search(kImageFolders, top)) &&
           absl::c_none_of(container_.mounts(), [&](const v1::Mount& mount) {
             return path == mount.path() || absl::StartsWith(path, absl::StrCat(mount.path(), "/"));
           });
  }

  // Each top folder once, where it first occurs.
  void SurveyPaths(const ScriptLine& line) {
    // The patterns of sed and awk look like paths.
    if (!absl::StrContains(line.text, '/') || line.Runs("sed") || line.Runs("awk") ||
        line.OnlyPrints())
      return;
    for (const absl::string_view word : line.words) {
      // Right after a quote, a slash continues some other path: "$DIR"/logs.
      if (word.data() - line.text.data() > 1 && absl::StrContains("\")`", word.data()[-1]) &&
          !absl::StrContains(" =", word.data()[-2])) {
        continue;
      }
      for (const absl::string_view path : absl::StrSplit(word, absl::ByAnyChar("=:,"))) {
        if (!IsHostPath(path) || !told_.insert(path.substr(0, path.find('/', 1))).second) continue;
        Tell(Code::kHostDependency, line,
             absl::StrCat(Quoted(path.substr(0, path.find('/', 1))),
                          " is a folder of the Slurm cluster, whose files do not travel"),
             kMountIt);
      }
    }
  }

  // Output that the script goes on to use, and that has less in it here.
  void SurveyCaptures(const ScriptLine& line) {
    if (line.HasWord("scontrol") && (line.HasWord("job") || line.HasWord("jobid")) &&
        line.text.find_first_of("|(`") != absl::string_view::npos) {
      Tell(Code::kBehaviorDiffers, line,
           "scontrol show job gives only JobId, JobName, NumNodes and NodeList here",
           "put any other fact, such as the script's path, in a variable");
    }
    const bool asks_name =
        line.HasWord("hostname") && !absl::c_linear_search(line.quoted_commands, "hostname");
    if (several_nodes_ && !asks_name &&
        (absl::StrContains(line.text, "$(srun") || absl::StrContains(line.text, "`srun"))) {
      Tell(Code::kBehaviorDiffers, line, "each replica captures only its own tasks' output here",
           kDeriveIt);
    }
  }

  void SurveyReplicatedWork(const ScriptLine& line) {
    if ((line.owner == "srun" || line.Runs("srun")) && absl::EndsWith(line.text, "&") &&
        !absl::EndsWith(line.text, "&&") && told_.insert("&").second) {
      Tell(Code::kBehaviorDiffers, line,
           "steps are not queued or spread: each starts at once, from the first replica on",
           "give each step its node with --nodelist or --relative");
    }
    const auto work = absl::c_find_if_not(line.commands, IsHarmless);
    if (work == line.commands.end() || !told_.insert(*work).second) return;
    Tell(Code::kBehaviorDiffers, line,
         absl::StrCat(Quoted(*work),
                      " stands outside srun, so it runs on every replica rather than once"),
         "if it must run once, put \"srun -N1 -n1\" before it");
  }

  // sbatch passes the submitter's whole environment on; no other manager does.
  void SurveyVariables(const std::vector<ScriptLine>& lines) {
    absl::flat_hash_set<absl::string_view> known;
    for (const v1::EnvVar& variable : container_.env()) known.insert(variable.name());
    for (const ScriptLine& line : lines) {
      for (const absl::string_view word : line.words)
        known.insert(word.substr(0, word.find_first_of("=+[")));
    }
    for (const ScriptLine& line : lines) {
      for (size_t at = line.text.find('$'); at != absl::string_view::npos;
           at = line.text.find('$', at + 1)) {
        absl::string_view rest = line.text.substr(at + 1);
        const bool braced = absl::ConsumePrefix(&rest, "{");
        const absl::string_view name = rest.substr(0, kNameCharacters.RunIn(rest));
        const bool has_default =
            braced && rest.substr(name.size(), 2).find_first_of("-=+") != absl::string_view::npos;
        if (has_default) known.insert(name);
        if (!IsProvided(name) && known.insert(name).second) TellUnset(line, name);
      }
    }
  }

  void TellUnset(const ScriptLine& line, absl::string_view name) {
    if (site_ != nullptr && site_->SetsVariable(name)) return;
    Tell(Code::kHostDependency, line,
         absl::StrCat(Quoted(name), IsUnprovidedVariable(name)
                                        ? " is not among the variables that the prelude provides"
                                        : " is not set by the script, and the submitter's "
                                          "environment does not travel"),
         "set it in the script, the job's env or the image");
  }

  const v1::Container& container_;
  bool several_nodes_;
  const Settings* site_;
  Report& report_;
  // The whole script already ran in an image on Slurm, or some of its commands did.
  bool in_image_;
  bool uses_image_ = false;
  absl::flat_hash_set<absl::string_view> told_;
};

}  // namespace

void ReportPortability(const v1::Job& job, const std::vector<ScriptLine>& lines, bool several_nodes,
                       const Settings* site, Report& report) {
  Surveyor(job, several_nodes, site, report).Survey(lines);
}

}  // namespace jobglot::slurm
