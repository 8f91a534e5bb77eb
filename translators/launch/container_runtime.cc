#include "translators/launch/container_runtime.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "translators/core/command_line.h"
#include "translators/core/source_map.h"
#include "translators/launch/embedded.h"
#include "translators/launch/env_vars.h"
#include "translators/launch/probes.h"
#include "translators/launch/volumes.h"
#include "translators/shell/container_call.h"
#include "translators/shell/words.h"

namespace jobglot::launch {
namespace {

// A container runtime cannot create a working directory, but it creates the parents of a mount
// point. So an empty folder of this name is mounted inside that directory.
constexpr absl::string_view kPlaceholderMount = "/.jobglot";

bool IsImageFile(absl::string_view image) {
  return absl::StartsWith(image, "/") || absl::StartsWith(image, "./") ||
         absl::EndsWith(image, ".sif") || absl::EndsWith(image, ".sqsh");
}

// Apptainer refuses an image with both a tag and a digest. The digest alone names the same image.
std::string WithoutTagBesideDigest(std::string image) {
  const size_t digest = image.find('@');
  if (digest == std::string::npos) return image;
  const size_t tag = image.find_last_of(":/", digest);
  if (tag != std::string::npos && image[tag] == ':') image.erase(tag, digest - tag);
  return image;
}

// Enroot finds Docker Hub's registry only for a name without one.
absl::string_view WithoutDockerHub(absl::string_view image) {
  for (const absl::string_view hub : {"docker.io/", "index.docker.io/", "registry-1.docker.io/"}) {
    if (absl::ConsumePrefix(&image, hub)) break;
  }
  return image;
}

// The image's name in the runtime's own syntax.
std::string ToRuntimeImage(ContainerRuntime runtime, absl::string_view image) {
  std::string reference(image);
  if (runtime == ContainerRuntime::kPodman || absl::StrContains(image, "://")) return reference;
  if (IsImageFile(image)) {
    // Pyxis takes for a path only what starts with "." or "/".
    const bool is_unclear = runtime == ContainerRuntime::kPyxis ? image.find_first_of("./") != 0
                                                                : absl::StartsWith(image, "-");
    return is_unclear ? "./" + reference : reference;
  }
  if (runtime != ContainerRuntime::kPyxis) return "docker://" + WithoutTagBesideDigest(reference);
  if (const absl::string_view name = WithoutDockerHub(image); name != image) {
    return std::string(name);
  }
  // Enroot puts "#" after a registry, which is a first part that looks like a host.
  const size_t slash = image.find('/');
  const absl::string_view first = image.substr(0, slash);
  if (slash != absl::string_view::npos && !absl::StrContains(first, '#') &&
      (first == "localhost" || first.find_first_of(".:") != absl::string_view::npos)) {
    reference[slash] = '#';
  }
  return reference;
}

std::string SiteFlagsOf(const ContainerSettings& site) {
  std::string flags;
  for (const std::string& flag : site.flags) absl::StrAppend(&flags, " ", Word(flag).ToShell());
  return flags;
}

void UseApptainerHelpers(ScriptBuilder& builder) {
  builder.AddHelper<embedded::kPipedSh>("piped");
  builder.AddHelper<embedded::kApptainerSh>("apptainer");
}

// Shell that pulls the image in "$1".
std::string PullCommandOf(const ContainerContext& context) {
  const std::string flags = SiteFlagsOf(context.builder.site());
  if (context.in_apptainer()) {
    UseApptainerHelpers(context.builder);
    return absl::StrCat("fetch_image ", NameOf(context.runtime), flags, R"( "$1")");
  }
  // Pyxis and Podman keep images on each node, so the pull runs on every node.
  context.builder.AddHelper<embedded::kPullSh>("pull");
  const std::string& on_each_node = context.manager.on_each_node;
  if (context.runtime == ContainerRuntime::kPyxis) {
    return absl::StrCat("pull ", on_each_node.empty() ? context.manager.pyxis_step : on_each_node,
                        R"( --container-image="$1" --no-container-entrypoint)", flags,
                        " -- /bin/sh -c true");
  }
  // Unlike `podman pull`, this takes the site's flags and follows the pull policy.
  return absl::StrCat("pull ", on_each_node, on_each_node.empty() ? "" : " ",
                      R"sh(sh -c 'podman rm "$(podman create "$@")"' podman)sh",
                      kPodmanPulls[context.container.pull_policy()], flags, R"( -- "$1" true)");
}

// Builds one container's command, in the layout that WriteContainer describes.
class CommandWriter {
 public:
  CommandWriter(const ContainerContext& context, Lines& out)
      : context_(context),
        container_(context.container),
        out_(out),
        env_vars_(context, out),
        program_(shell::CommandLineOf(context.container)) {}

  std::string Write() && {
    for (const BindMount& bind : context_.binds) {
      if (bind.is_sub_path) out_.Add(MakeIfMissing(bind.source));
    }
    CheckImage();
    if (context_.runtime != ContainerRuntime::kNone)
      context_.builder.report().Require(v1::REQUIREMENT_KIND_PROGRAM, NameOf(context_.runtime));
    if (context_.in_apptainer()) {
      StartApptainer();
    } else if (context_.runtime == ContainerRuntime::kPodman) {
      StartPodman();
    } else if (context_.runtime == ContainerRuntime::kPyxis) {
      StartPyxis();
    } else {
      StartOnNode();
    }
    AddProgram();
    WriteProbes(context_, out_);
    return std::move(text_);
  }

 private:
  void Add(absl::string_view words) { absl::StrAppend(&text_, text_.empty() ? "" : " ", words); }
  void AddLine(absl::string_view words) { absl::StrAppend(&text_, out_.Continuation(), words); }
  std::string QuotedImage() const {
    return Word(ToRuntimeImage(context_.runtime, container_.image())).ToShell();
  }

  void AddSiteFlags() { text_ += SiteFlagsOf(context_.builder.site()); }

  void StartApptainer() {
    UseApptainerHelpers(context_.builder);
    // Only `exec` can put `env` before the entrypoint.
    const bool run = program_.empty() && !env_vars_.has_command_line_variables();
    Add(absl::StrCat("in_image ", NameOf(context_.runtime), run ? " run" : " exec",
                     context_.has_gpus ? " --nv" : ""));
    AddSiteFlags();
    AddDirectory("--pwd", "--scratch");
    AddPodOptions();
    AddMounts();
    AddLine(absl::StrCat("-- ", QuotedImage()));
    AddCommandLineVariables();
    if (program_.empty() && !run) Add(kRunscript);
  }

  void AddPodOptions() {
    if (context_.has_pod_host_name) AddLine(kHostNameOption);
    if (context_.has_pod_host_name && !context_.in_apptainer()) AddLine(kPodmanHostsOption);
    if (context_.shares_memory) AddLine(kSharedMemoryOption);
  }

  void StartPodman() {
    Add(absl::StrCat(
        "exec podman run --rm --name=\"${HOSTNAME}-$$-${FUNCNAME[0]}\" --network=host "
        "--http-proxy=false",
        kPodmanPulls[container_.pull_policy()], program_.empty() ? "" : " --entrypoint="));
    AddSiteFlags();
    AddDirectory("--workdir", "--tmpfs");
    AddPodOptions();
    if (context_.has_gpus) AddLine("--device=nvidia.com/gpu=all --env=CUDA_VISIBLE_DEVICES");
    if (const std::string& inherited = context_.manager.inherited_prefix; !inherited.empty()) {
      AddLine(absl::StrCat("--env='", inherited, "*'"));
    }
    if (env_vars_.has_unknown_names()) AddLine("\"${pod_names[@]/#/--env=}\"");
    if (!env_vars_.exported().empty()) {
      AddLine(absl::StrCat("--env=", absl::StrJoin(env_vars_.exported(), " --env=")));
    }
    if (env_vars_.has_command_line_variables())
      AddLine(absl::StrCat("\"${", kCommandLineVariables, "[@]/#/--env=}\""));
    AddMounts();
    AddLine(absl::StrCat("-- ", QuotedImage()));
  }

  void StartPyxis() {
    context_.builder.AddHelper<embedded::kPyxisSh>("pyxis");
    Add(absl::StrCat("in_pyxis ", context_.manager.pyxis_step));
    AddLine(
        absl::StrCat("--container-image=", QuotedImage(),
                     " --container-writable --no-container-mount-home --no-container-entrypoint"));
    AddSiteFlags();
    if (!directory_.empty()) {
      AddLine(absl::StrCat("--container-workdir=", Word(directory_).ToShell()));
    }
    if (env_vars_.has_unknown_names()) AddLine("\"${pod_names[@]/#/--container-env=}\"");
    if (!env_vars_.exported().empty()) {
      AddLine(absl::StrCat("--container-env=", absl::StrJoin(env_vars_.exported(), ",")));
    }
    for (const BindMount& bind : context_.binds) {
      const bool read_only = bind.read_only || bind.volume_read_only;
      Word mount = bind.source;
      mount.Literal(":").Literal(bind.target).Literal(read_only ? ":ro" : "");
      AddLine(absl::StrCat("--container-mounts=", mount.ToShell()));
      if (!bind.read_only && read_only) {
        context_.AddFinding(Code::kConverted, "mounts",
                            "a mount of a read-only volume is read-only");
      }
    }
    AddLine("--");
    AddCommandLineVariables();
    // Enroot keeps the entrypoint and the default arguments in this script.
    if (program_.empty()) Add("/bin/sh /etc/rc");
  }

  void StartOnNode() {
    const std::string& directory = container_.working_directory();
    // Entering an absolute path twice does no harm, and the line is then the same in every job.
    if (!directory.empty() && (directory.front() == '/' || !context_.manager.enters_directory)) {
      out_.Add(absl::StrCat("cd -- ", Word(directory).ToShell(), " || exit"));
    }
    // A pod's output is a pipe. So is that of a replica which another shell runs.
    const bool needs_pipes = !container_.image().empty() && !context_.manager.remote &&
                             !context_.manager.enters_image &&
                             !context_.builder.site().manager_supervises;
    if (needs_pipes) context_.builder.AddHelper<embedded::kPipedSh>("piped");
    Add(needs_pipes ? "piped" : "exec");
    if (program_.empty()) {
      context_.AddFinding(Code::kMissingField, "command",
                          "the container has no command, and no image is run that could supply one",
                          container_.image().empty()
                              ? "give it a command or a script"
                              : "give it a command, or the profile a container_runtime");
    } else if (absl::StartsWith(program_[0], "-")) {
      Add("--");
    }
    if (context_.has_pod_host_name) Add(absl::StrCat("\"", kEnterPod, "\""));
    AddCommandLineVariables();
  }

  void AddCommandLineVariables() {
    if (!env_vars_.has_command_line_variables()) return;
    Add(absl::StrCat("env \"${", kCommandLineVariables, "[@]}\""));
    if (!program_.empty() && absl::StrContains(program_[0], '=')) {
      context_.AddFinding(
          Code::kUnsupported, "command",
          "`env` must set some of the variables, and takes this program for one more",
          "start the program by a path without \"=\"");
    }
  }

  void AddDirectory(absl::string_view option, absl::string_view empty_mount_option) {
    if (directory_.empty()) return;
    AddLine(absl::StrCat(option, " ", Word(directory_).ToShell()));
    const absl::string_view folder = absl::StripSuffix(directory_, "/");
    const bool exists =
        directory_ == "/" || directory_ == "/tmp" ||
        absl::c_any_of(context_.binds, [&](const BindMount& bind) {
          return shell::IsWithin(bind.target, folder) ||
                 (shell::IsWithin(directory_, absl::StripSuffix(bind.target, "/")) &&
                  (bind.read_only || bind.volume_read_only));
        });
    if (exists || directory_.find_first_of(",:") != std::string::npos) return;
    Add(absl::StrCat(empty_mount_option, " ", Word(folder).Literal(kPlaceholderMount).ToShell()));
  }

  void AddMounts() {
    for (const BindMount& bind : context_.binds) {
      const absl::string_view quote = bind.has_comma ? "\"" : "";  // The fields are CSV.
      Word mount(absl::StrCat("type=bind,", quote, "src="));
      mount.Append(bind.source)
          .Literal(absl::StrCat(quote, ",", quote, "dst=", bind.target, quote));
      // "readonly" and "ro" mean the same. ParseCommand tells by them whether the mount itself
      // asked.
      if (bind.read_only || bind.volume_read_only)
        mount.Literal(bind.read_only ? ",readonly" : ",ro");
      AddLine(absl::StrCat("--mount ", mount.ToShell()));
    }
  }

  void AddProgram() {
    if (!container_.script().empty() && !absl::StartsWith(container_.script(), "#!")) {
      context_.AddFinding(Code::kConverted, "script",
                          "the script gets a \"#!\" line that names /bin/sh");
    }
    const int first_own = static_cast<int>(program_.size()) - container_.command_size();
    for (int i = 0; i < std::ssize(program_); ++i) {
      const bool in_wrapper = program_[i] == container_.wrapper();
      Add(QuoteArgument(program_[i], i >= first_own ? JoinPath("", "command", i - first_own)
                                     : in_wrapper   ? "wrapper"
                                                    : "script"));
    }
    for (int i = 0; i < container_.args_size(); ++i) {
      const std::string word = QuoteArgument(container_.args(i), JoinPath("", "args", i));
      i == 0 ? AddLine(word) : Add(word);
    }
  }

  std::string QuoteArgument(const std::string& text, const std::string& field) {
    if (text.size() > kMaxArgumentBytes) {
      context_.AddFinding(Code::kLimitExceeded, field,
                          "this is longer than Linux allows an argument, 128 KiB",
                          "put the text in a file, and mount that");
    }
    if (text == ":" && context_.runtime == ContainerRuntime::kPyxis) {
      context_.AddFinding(Code::kUnsupported, field,
                          "srun takes a lone \":\" for the start of another step",
                          "join it to another word, or pass it in a variable");
    }
    return env_vars_.Argument(text, field).ToShell();
  }

  void CheckImage() const {
    const std::string& image = container_.image();
    const ContainerRuntime runtime = context_.runtime;
    if (runtime == ContainerRuntime::kNone) {
      if (!image.empty() && !context_.manager.enters_image) {
        context_.AddFinding(
            Code::kHostDependency, "image",
            "the profile has no container runtime, so the program runs on the node itself",
            "install the program there, or set container_runtime in the profile");
      }
    } else if (FromRuntimeImage(runtime, ToRuntimeImage(runtime, image)) != image) {
      context_.AddFinding(Code::kConverted, "image",
                          "the image is spelled as the runtime spells it");
    }
    const v1::PullPolicy policy = container_.pull_policy();
    if (policy == v1::PULL_POLICY_UNSPECIFIED || runtime == ContainerRuntime::kPodman) return;
    if (policy == v1::PULL_POLICY_NEVER && runtime != ContainerRuntime::kNone &&
        !IsImageFile(image)) {
      context_.AddFinding(
          {Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, "pull_policy",
          absl::StrCat(NameOf(runtime), " takes the image from its registry, not from the node"),
          "give the path of an image file in place of the image's name");
    } else {
      context_.AddFinding(Code::kConverted, "pull_policy",
                          runtime == ContainerRuntime::kNone
                              ? "no image is fetched"
                              : "the image is fetched if it is new or has changed");
    }
  }

  const ContainerContext& context_;
  const v1::Container& container_;
  Lines& out_;
  EnvVarWriter env_vars_;
  std::vector<std::string> program_;
  // The working directory inside the image. Empty if the image's own applies.
  const std::string directory_ =
      context_.runtime == ContainerRuntime::kNone ||
              ReportRelativeDirectory(container_, context_.id, context_.builder.report())
          ? ""
          : container_.working_directory();
  std::string text_;
};

}  // namespace

std::string WriteContainer(const ContainerContext& context, Lines& out) {
  return CommandWriter(context, out).Write();
}

std::string PullCallOf(const ContainerContext& context) {
  const std::string& image = context.container.image();
  if (context.runtime == ContainerRuntime::kNone || IsImageFile(image)) return "";
  return absl::StrCat(context.builder.PullFunctionFor(PullCommandOf(context)), " ",
                      Word(ToRuntimeImage(context.runtime, image)).ToShell());
}

std::string FromRuntimeImage(ContainerRuntime runtime, absl::string_view reference) {
  if (runtime == ContainerRuntime::kPodman) return std::string(reference);
  if (runtime != ContainerRuntime::kPyxis)
    return std::string(absl::StripPrefix(reference, "docker://"));
  std::string image(reference);
  if (!IsImageFile(image)) std::replace(image.begin(), image.end(), '#', '/');
  return image;
}

}  // namespace jobglot::launch
