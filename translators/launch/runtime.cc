#include "translators/launch/runtime.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "translators/core/command_line.h"
#include "translators/core/source_map.h"
#include "translators/launch/embedded.h"
#include "translators/launch/env_vars.h"
#include "translators/launch/probes.h"
#include "translators/shell/blocks.h"
#include "translators/shell/container_call.h"

namespace jobglot::launch {
namespace {

// By PullPolicy.
constexpr auto kPodmanPulls =
    std::to_array<absl::string_view>({"", " --pull=always", " --pull=missing", " --pull=never"});

// A runtime makes the parents of a mount point, and has no other way to make a working directory.
constexpr absl::string_view kDirectoryKeeper = "/.jobglot";

bool IsImageFile(absl::string_view image) {
  return absl::StartsWith(image, "/") || absl::StartsWith(image, "./") ||
         absl::EndsWith(image, ".sif") || absl::EndsWith(image, ".sqsh");
}

// Apptainer refuses both together, and the digest decides anyway.
std::string WithoutTagBesideDigest(std::string image) {
  const size_t digest = image.find('@');
  const size_t tag = image.find_last_of(":/", digest);
  if (digest != std::string::npos && tag != std::string::npos && image[tag] == ':')
    image.erase(tag, digest - tag);
  return image;
}

bool IsAtOrBelow(absl::string_view path, absl::string_view folder) {
  return absl::ConsumePrefix(&path, absl::StripSuffix(folder, "/")) &&
         (path.empty() || path.front() == '/');
}

// Enroot finds Docker Hub's registry only for a name without one.
absl::string_view WithoutDockerHub(absl::string_view image) {
  for (const absl::string_view hub : {"docker.io/", "index.docker.io/", "registry-1.docker.io/"}) {
    if (absl::ConsumePrefix(&image, hub)) break;
  }
  return image;
}

std::string SiteFlagsOf(const Site& site) {
  std::string flags;
  for (const std::string& flag : site.flags) absl::StrAppend(&flags, " ", Word(flag).Spelled());
  return flags;
}

void UseApptainerHelpers(Draft& draft) {
  draft.Use(shell::MarkedOnce<embedded::kPipedSh>("piped"));
  draft.Use(shell::MarkedOnce<embedded::kApptainerSh>("apptainer"));
}

// Shell that pulls the image in "$1".
std::string PullCommandOf(const Subject& subject) {
  const std::string flags = SiteFlagsOf(subject.draft.site());
  if (subject.in_apptainer()) {
    UseApptainerHelpers(subject.draft);
    return absl::StrCat("fetch_image ", NameOf(subject.runtime), flags, R"( "$1")");
  }
  // The other two keep images on each node.
  subject.draft.Use(shell::MarkedOnce<embedded::kPullSh>("pull"));
  const std::string& on_each_node = subject.manager.on_each_node;
  if (subject.runtime == Runtime::kPyxis) {
    return absl::StrCat("pull ", on_each_node.empty() ? subject.manager.pyxis_step : on_each_node,
                        R"( --container-image="$1" --no-container-entrypoint)", flags,
                        " -- /bin/sh -c true");
  }
  // Unlike `podman pull`, this takes the site's flags and follows the pull policy.
  return absl::StrCat("pull ", on_each_node, on_each_node.empty() ? "" : " ",
                      R"sh(sh -c 'podman rm "$(podman create "$@")"' podman)sh",
                      kPodmanPulls[subject.container.pull_policy()], flags, R"( -- "$1" true)");
}

// Builds the command, a line for each concern.
class CommandWriter {
 public:
  CommandWriter(const Subject& subject, const std::vector<Bind>& binds, Lines& out)
      : subject_(subject),
        container_(subject.container),
        binds_(binds),
        out_(out),
        environment_(subject, out),
        program_(shell::CommandLineOf(subject.container)) {}

  std::string Write() && {
    for (const Bind& bind : binds_) {
      if (bind.is_part) out_.Add(MakeIfMissing(bind.source));
    }
    CheckImage();
    if (subject_.in_apptainer()) {
      StartApptainer();
    } else if (subject_.runtime == Runtime::kPodman) {
      StartPodman();
    } else if (subject_.runtime == Runtime::kPyxis) {
      StartPyxis();
    } else {
      StartOnNode();
    }
    AddProgram();
    WriteProbes(subject_, out_);
    return std::move(text_);
  }

 private:
  void Add(absl::string_view words) { absl::StrAppend(&text_, text_.empty() ? "" : " ", words); }
  void AddLine(absl::string_view words) { absl::StrAppend(&text_, out_.Break(), words); }
  std::string SpelledImage() const {
    return Word(ImageFor(subject_.runtime, container_.image())).Spelled();
  }

  void AddSiteFlags() { text_ += SiteFlagsOf(subject_.draft.site()); }

  void StartApptainer() {
    UseApptainerHelpers(subject_.draft);
    // Only `exec` can put `env` before the entrypoint.
    const bool run = program_.empty() && !environment_.has_listed();
    Add(absl::StrCat("in_image ", NameOf(subject_.runtime), run ? " run" : " exec",
                     subject_.has_gpus ? " --nv" : ""));
    AddSiteFlags();
    AddDirectory("--pwd", "--scratch");
    AddPodOptions();
    AddMounts();
    AddLine(absl::StrCat("-- ", SpelledImage()));
    AddListedVariables();
    if (program_.empty() && !run) Add(kRunscript);
  }

  void AddPodOptions() {
    if (subject_.is_named) AddLine(kHostNameOption);
    if (subject_.is_named && !subject_.in_apptainer()) AddLine(kPodmanHostsOption);
    if (subject_.shares_memory) AddLine(kSharedMemoryOption);
  }

  void StartPodman() {
    Add(absl::StrCat(
        "exec podman run --rm --name=\"${HOSTNAME}-$$-${FUNCNAME[0]}\" --network=host "
        "--http-proxy=false",
        kPodmanPulls[container_.pull_policy()], program_.empty() ? "" : " --entrypoint="));
    AddSiteFlags();
    AddDirectory("--workdir", "--tmpfs");
    AddPodOptions();
    if (subject_.has_gpus) AddLine("--device=nvidia.com/gpu=all --env=CUDA_VISIBLE_DEVICES");
    if (const std::string& inherited = subject_.manager.inherited_prefix; !inherited.empty()) {
      AddLine(absl::StrCat("--env='", inherited, "*'"));
    }
    if (environment_.has_unknown_names()) AddLine("\"${pod_names[@]/#/--env=}\"");
    if (!environment_.exported().empty()) {
      AddLine(absl::StrCat("--env=", absl::StrJoin(environment_.exported(), " --env=")));
    }
    if (environment_.has_listed())
      AddLine(absl::StrCat("\"${", kListedVariables, "[@]/#/--env=}\""));
    AddMounts();
    AddLine(absl::StrCat("-- ", SpelledImage()));
  }

  void StartPyxis() {
    subject_.draft.Use(shell::MarkedOnce<embedded::kPyxisSh>("pyxis"));
    Add(absl::StrCat("in_pyxis ", subject_.manager.pyxis_step));
    AddLine(
        absl::StrCat("--container-image=", SpelledImage(),
                     " --container-writable --no-container-mount-home --no-container-entrypoint"));
    AddSiteFlags();
    if (!directory_.empty()) {
      AddLine(absl::StrCat("--container-workdir=", Word(directory_).Spelled()));
    }
    if (environment_.has_unknown_names()) AddLine("\"${pod_names[@]/#/--container-env=}\"");
    if (!environment_.exported().empty()) {
      AddLine(absl::StrCat("--container-env=", absl::StrJoin(environment_.exported(), ",")));
    }
    for (const Bind& bind : binds_) {
      const bool read_only = bind.read_only || bind.volume_read_only;
      Word mount = bind.source;
      mount.Literal(":").Literal(bind.target).Literal(read_only ? ":ro" : "");
      AddLine(absl::StrCat("--container-mounts=", mount.Spelled()));
      if (!bind.read_only && read_only) {
        subject_.Tell(Code::kConverted, "mounts", "a mount of a read-only volume is read-only");
      }
    }
    AddLine("--");
    AddListedVariables();
    // Enroot keeps the entrypoint and the default arguments in this script.
    if (program_.empty()) Add("/bin/sh /etc/rc");
  }

  void StartOnNode() {
    const std::string& directory = container_.working_directory();
    // Entering an absolute path twice does no harm, and the line is then the same in every job.
    if (!directory.empty() && (directory.front() == '/' || !subject_.manager.enters_directory)) {
      out_.Add(absl::StrCat("cd -- ", Word(directory).Spelled(), " || exit"));
    }
    // A pod's output is a pipe. So is that of a replica which another shell runs.
    const bool needs_pipes = !container_.image().empty() && !subject_.manager.remote &&
                             !subject_.manager.enters_image &&
                             !subject_.draft.site().manager_supervises;
    if (needs_pipes) subject_.draft.Use(shell::MarkedOnce<embedded::kPipedSh>("piped"));
    Add(needs_pipes ? "piped" : "exec");
    if (program_.empty()) {
      subject_.Tell(Code::kMissingField, "command",
                    "the container has no command, and no image is run that could supply one",
                    container_.image().empty()
                        ? "give it a command or a script"
                        : "give it a command, or the profile a container_runtime");
    } else if (absl::StartsWith(program_[0], "-")) {
      Add("--");
    }
    if (subject_.is_named) Add(absl::StrCat("\"", kEnterPod, "\""));
    AddListedVariables();
  }

  void AddListedVariables() {
    if (!environment_.has_listed()) return;
    Add(absl::StrCat("env \"${", kListedVariables, "[@]}\""));
    if (!program_.empty() && absl::StrContains(program_[0], '=')) {
      subject_.Tell(Code::kUnsupported, "command",
                    "`env` must set some of the variables, and takes this program for one more",
                    "start the program by a path without \"=\"");
    }
  }

  void AddDirectory(absl::string_view option, absl::string_view empty_mount_option) {
    const std::string& directory = directory_;
    if (directory.empty()) return;
    AddLine(absl::StrCat(option, " ", Word(directory).Spelled()));
    const bool exists =
        directory == "/" || directory == "/tmp" ||
        std::any_of(binds_.begin(), binds_.end(), [&](const Bind& bind) {
          return IsAtOrBelow(bind.target, directory) ||
                 (IsAtOrBelow(directory, bind.target) && (bind.read_only || bind.volume_read_only));
        });
    if (exists || directory.find_first_of(",:") != std::string::npos) {
      return;
    }
    Add(absl::StrCat(empty_mount_option, " ",
                     Word(absl::StripSuffix(directory, "/")).Literal(kDirectoryKeeper).Spelled()));
  }

  void AddMounts() {
    for (const Bind& bind : binds_) {
      const absl::string_view quote = bind.has_comma ? "\"" : "";  // The fields are CSV.
      Word mount(absl::StrCat("type=bind,", quote, "src="));
      mount.Append(bind.source)
          .Literal(absl::StrCat(quote, ",", quote, "dst=", bind.target, quote));
      // Both mean the same, and so the script tells whether the mount or its volume asked.
      if (bind.read_only || bind.volume_read_only)
        mount.Literal(bind.read_only ? ",readonly" : ",ro");
      AddLine(absl::StrCat("--mount ", mount.Spelled()));
    }
  }

  void AddProgram() {
    if (!container_.script().empty() && !absl::StartsWith(container_.script(), "#!")) {
      subject_.Tell(Code::kConverted, "script", "the script gets a \"#!\" line that names /bin/sh");
    }
    const int first_own = static_cast<int>(program_.size()) - container_.command_size();
    for (int i = 0; i < std::ssize(program_); ++i) {
      const bool in_wrapper = program_[i] == container_.wrapper();
      Add(Spell(program_[i], i >= first_own ? JoinPath("", "command", i - first_own)
                             : in_wrapper   ? "wrapper"
                                            : "script"));
    }
    for (int i = 0; i < container_.args_size(); ++i) {
      const std::string word = Spell(container_.args(i), JoinPath("", "args", i));
      i == 0 ? AddLine(word) : Add(word);
    }
  }

  std::string Spell(const std::string& text, const std::string& field) {
    if (text.size() > kMaxArgumentBytes) {
      subject_.Tell(Code::kLimitExceeded, field,
                    "this is longer than Linux allows an argument, 128 KiB",
                    "put the text in a file, and mount that");
    }
    if (text == ":" && subject_.runtime == Runtime::kPyxis) {
      subject_.Tell(Code::kUnsupported, field,
                    "srun takes a lone \":\" for the start of another step",
                    "join it to another word, or pass it in a variable");
    }
    return environment_.Argument(text, field).Spelled();
  }

  void CheckImage() const {
    const std::string& image = container_.image();
    const Runtime runtime = subject_.runtime;
    if (runtime == Runtime::kNone) {
      if (!image.empty() && !subject_.manager.enters_image) {
        subject_.Tell(
            Code::kHostDependency, "image",
            "the profile has no container runtime, so the program runs on the node itself",
            "install the program there, or set container_runtime in the profile");
      }
    } else if (ImageFrom(runtime, ImageFor(runtime, image)) != image) {
      subject_.Tell(Code::kConverted, "image", "the image is spelled as the runtime spells it");
    }
    const v1::PullPolicy policy = container_.pull_policy();
    if (policy == v1::PULL_POLICY_UNSPECIFIED || runtime == Runtime::kPodman) return;
    if (policy == v1::PULL_POLICY_NEVER && runtime != Runtime::kNone && !IsImageFile(image)) {
      subject_.Tell(
          {Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, "pull_policy",
          absl::StrCat(NameOf(runtime), " takes the image from its registry, not from the node"),
          "give the path of an image file in place of the image's name");
    } else {
      subject_.Tell(Code::kConverted, "pull_policy",
                    runtime == Runtime::kNone ? "no image is fetched"
                                              : "the image is fetched if it is new or has changed");
    }
  }

  const Subject& subject_;
  const v1::Container& container_;
  const std::vector<Bind>& binds_;
  Lines& out_;
  Environment environment_;
  std::vector<std::string> program_;
  // Where the program starts inside an image.
  const std::string directory_ =
      subject_.runtime == Runtime::kNone ||
              ReportRelativeDirectory(container_, subject_.id, subject_.draft.report())
          ? ""
          : container_.working_directory();
  std::string text_;
};

}  // namespace

std::string WriteContainer(const Subject& subject, const std::vector<Bind>& binds, Lines& out) {
  return CommandWriter(subject, binds, out).Write();
}

std::string FetchOf(const Subject& subject) {
  const std::string& image = subject.container.image();
  if (subject.runtime == Runtime::kNone || IsImageFile(image)) return "";
  return absl::StrCat(subject.draft.NamePuller(PullCommandOf(subject)), " ",
                      Word(ImageFor(subject.runtime, image)).Spelled());
}

std::string ImageFor(Runtime runtime, absl::string_view image) {
  std::string spelled(image);
  if (runtime == Runtime::kPodman || absl::StrContains(image, "://")) return spelled;
  if (IsImageFile(image)) {
    // Pyxis takes for a path only what starts with "." or "/".
    const bool is_unclear =
        runtime == Runtime::kPyxis ? image.find_first_of("./") != 0 : absl::StartsWith(image, "-");
    return is_unclear ? "./" + spelled : spelled;
  }
  if (runtime != Runtime::kPyxis) return "docker://" + WithoutTagBesideDigest(spelled);
  if (const absl::string_view name = WithoutDockerHub(image); name != image) {
    return std::string(name);
  }
  // Enroot puts "#" after a registry, which is a first part that looks like a host.
  const size_t slash = image.find('/');
  const absl::string_view first = image.substr(0, slash);
  if (slash != absl::string_view::npos && !absl::StrContains(first, '#') &&
      (first == "localhost" || first.find_first_of(".:") != absl::string_view::npos)) {
    spelled[slash] = '#';
  }
  return spelled;
}

std::string ImageFrom(Runtime runtime, absl::string_view spelled) {
  if (runtime == Runtime::kPodman) return std::string(spelled);
  if (runtime != Runtime::kPyxis) return std::string(absl::StripPrefix(spelled, "docker://"));
  std::string image(spelled);
  if (!IsImageFile(image)) std::replace(image.begin(), image.end(), '#', '/');
  return image;
}

}  // namespace jobglot::launch
