#include "translators/shell/file_uses.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"

namespace jobglot::shell {
namespace {

// Commands whose arguments never name files.
constexpr WordList kWithoutFiles =
    "echo printf export declare local readonly typeset unset set setenv shopt module ml ulimit "
    "trap eval read sleep exit return wait kill date hostname seq expr tr ps df ssh mount uname "
    "which type basename dirname mktemp scontrol squeue sacct sinfo scancel kubectl @ let case :";

struct OperandRule {
  WordList commands;
  Use use;
  // The first operand is a pattern or a mode.
  bool skips_first = false;
};

// Commands that do the same with each operand.
constexpr auto kOperandRules = std::to_array<OperandRule>({
    {"tee touch", Use::kWrites},
    {"mkdir", Use::kMakesFolder},
    {"rm rmdir unlink", Use::kRemoves},
    {"cat source . cd pushd", Use::kReads},
    {"ls du stat file find head tail wc md5sum sha1sum sha256sum test [ [[ realpath readlink",
     Use::kInspects},
    {"chmod chown chgrp", Use::kInspects, true},
    {"sed awk gawk grep egrep jq", Use::kNames, true},
});

// Programs whose first operand is a script.
constexpr WordList kInterpreters =
    "python Rscript perl ruby julia node sh bash dash ksh zsh csh tcsh";

// The file extensions of programs, and of other files that jobs commonly read.
constexpr WordList kProgramExtensions = "py R r sh pl jl m rb c cc cpp cu f f90 F90 do ipynb";
constexpr WordList kDataExtensions =
    "txt csv tsv json jsonl yaml yml toml ini cfg conf xml in inp dat com gjf mdp tpr pdb fa fasta "
    "fq fastq bam vcf bed gz zip tar tgz h5 nc npy pt sif jar";

// The words of an option's name that mark an output, alone and with kPlaceWords after them.
constexpr WordList kOutputWords = "o out output outputs save result results log dest of";
constexpr WordList kFolderWords = "checkpoint checkpoints ckpt tensorboard logging work";
constexpr auto kPlaceWords = std::to_array<absl::string_view>(
    {"directory", "dir", "folder", "root", "prefix", "path", "filename", "file", "to"});

// Values of --output and the like that choose a format or a level.
constexpr WordList kNoPaths =
    "true false yes no none null all auto json yaml text table wide csv tsv stdout stderr debug "
    "info warning error steps epoch";

absl::string_view ExtensionOf(absl::string_view path) {
  const absl::string_view name = FileNameOf(path);
  const size_t dot = name.rfind('.');
  return dot == absl::string_view::npos || dot == 0 ? "" : name.substr(dot + 1);
}

bool IsOption(absl::string_view word) { return absl::StartsWith(word, "-"); }

// "host:path" or a URL.
bool IsRemote(absl::string_view path) {
  return absl::StrContains(path.substr(0, path.find('/')), ':');
}

bool CouldBePath(absl::string_view text) {
  static constexpr CharSet kNotInPaths(" \t\n=,;()<>|\"'");
  return !text.empty() && !IsOption(text) && !IsRemote(text) && !kNotInPaths.HasAny(text);
}

// kWrites or kFills, if an option of this name says where output goes.
std::optional<Use> OutputUseOf(absl::string_view option) {
  constexpr size_t kLongestOption = 48;
  if (option.size() > kLongestOption) return std::nullopt;
  std::string lower = absl::AsciiStrToLower(option.substr(option.rfind('.') + 1));
  absl::c_replace(lower, '_', '-');
  absl::string_view name = lower;
  bool has_place = false;
  bool is_folder = false;
  for (const absl::string_view place : kPlaceWords) {
    if (!absl::ConsumeSuffix(&name, place)) continue;
    has_place = true;
    is_folder |= !absl::StartsWith(place, "file") && place != "path" && place != "to";
    absl::ConsumeSuffix(&name, "-");
  }
  name.remove_prefix(CharSet("-+").RunIn(name));
  const absl::string_view first = name.substr(0, name.find('-'));
  const absl::string_view last = name.substr(name.rfind('-') + 1);
  const bool is_output = IsAmong(name, kOutputWords) ||
                         (is_folder && IsAmong(name, kFolderWords)) ||
                         (has_place && IsAmong(first, "out output save")) ||
                         (IsAmong(last, "out output") && !IsAmong(first, "time no with overwrite"));
  if (!is_output) return std::nullopt;
  return is_folder || first == "save" ? Use::kFills : Use::kWrites;
}

bool CouldBeOutput(absl::string_view value) {
  return CouldBePath(value) && !CharSet("0123456789.").HasAll(value.substr(value == "." ? 1 : 0)) &&
         !IsAmong(absl::AsciiStrToLower(value.substr(0, 8)), kNoPaths) &&
         !IsAmong(ExtensionOf(value), kProgramExtensions);
}

class UseFinder {
 public:
  UseFinder(const Command& command, absl::FunctionRef<void(const FileUse&)> visit)
      : command_(command), name_(command.name), arguments_(command.arguments()), visit_(visit) {}

  void Find() {
    const auto* rule = absl::c_find_if(
        kOperandRules, [&](const OperandRule& each) { return IsAmong(name_, each.commands); });
    const bool inspects = rule != kOperandRules.end() && rule->use == Use::kInspects;
    for (const Word& input : command_.inputs) Emit(inspects ? Use::kInspects : Use::kReads, input);
    // A launcher also looks for a program in the working directory.
    if (!command_.words.empty() && !IsOption(command_.words[0].value)) {
      const Word& program = command_.words[0];
      if (absl::StrContains(program.value, '/')) {
        Emit(Use::kReads, program);
      } else if (command_.in_task) {
        Emit(Use::kNames, program);
      }
    }
    if (rule != kOperandRules.end()) {
      FindInOperands(*rule);
    } else if (!arguments_.empty() && !IsAmong(name_, kWithoutFiles)) {
      FindInArguments();
    }
    for (const Word& output : command_.outputs) Emit(Use::kWrites, output);
  }

 private:
  void Emit(Use use, const Word& word) { Emit(use, word, word.value); }
  void Emit(Use use, const Word& word, absl::string_view path) {
    if (!path.empty()) visit_({use, &word, path});
  }

  // Without the options, and the values of those in `with_value`.
  std::vector<const Word*> Operands(WordList with_value = {}) const {
    std::vector<const Word*> operands;
    for (size_t i = 0; i < arguments_.size(); ++i) {
      if (!IsOption(arguments_[i].value)) operands.push_back(&arguments_[i]);
      if (IsAmong(arguments_[i].value, with_value)) ++i;
    }
    return operands;
  }

  // The word after one of the options, or null.
  const Word* ValueOf(WordList options) const {
    for (size_t i = 0; i + 1 < arguments_.size(); ++i) {
      if (IsAmong(arguments_[i].value, options)) return &arguments_[i + 1];
    }
    return nullptr;
  }

  void FindInOperands(const OperandRule& rule) {
    std::vector<const Word*> operands = rule.use == Use::kMakesFolder ? Operands("-m") : Operands();
    // As in awk -f FILE, which takes the place of the first operand.
    const Word* program = rule.use == Use::kNames ? ValueOf("-f") : nullptr;
    if (program != nullptr && CouldBePath(program->value)) Emit(Use::kReads, *program);
    if (IsAmong(name_, "source .") && !operands.empty()) operands.resize(1);
    for (size_t i = rule.skips_first ? 1 : 0; i < operands.size(); ++i) {
      const std::string& path = operands[i]->value;
      if (rule.use == Use::kNames) {
        EmitArgument(*operands[i], path);
      } else {
        Emit(rule.use, *operands[i]);
      }
    }
  }

  void FindInArguments() {
    if (IsAmong(name_, "cp mv rsync scp install"))
      return FindCopies(Operands("-t -e -m --exclude"));
    if (name_ == "tar") return FindInTar();
    if (IsAmong(name_, "zip gzip pigz bzip2 xz zstd bgzip")) return FindPacked();
    if (IsAmong(name_, "aws gsutil gcloud rclone s3cmd azcopy mc hf huggingface-cli"))
      return FindTransfers();
    if (IsAmong(name_, "curl wget git unzip gunzip ln")) return FindFetches();
    if (name_ == "R" && ValueOf("BATCH") != nullptr) return FindInRBatch();
    FindInProgram();
  }

  // R CMD BATCH SCRIPT [OUTPUT] prints nothing, and writes all to a file.
  void FindInRBatch() {
    const std::vector<const Word*> operands = Operands();
    if (operands.size() < 3) return;
    Emit(Use::kReads, *operands[2]);
    if (operands.size() > 3) return Emit(Use::kWrites, *operands[3]);
    const absl::string_view stem = absl::StripSuffix(operands[2]->value, ".R");
    Emit(Use::kWrites, {absl::StrCat(stem, ".Rout"), "", operands[2]->line});
  }

  void FindCopies(std::vector<const Word*> operands) {
    const Word* target = IsAmong(name_, "cp mv") ? ValueOf("-t") : nullptr;
    if (target == nullptr && operands.size() > 1) {
      target = operands.back();
      operands.pop_back();
    }
    if (target == nullptr) return;
    const bool is_folder = operands.size() > 1 || IsAmong(FileNameOf(target->value), ". .. ~") ||
                           absl::EndsWith(target->value, "/");
    for (const Word* origin : operands) {
      if (IsRemote(target->value)) {
        Emit(Use::kUploads, *origin);
        continue;
      }
      const std::string path = absl::StrCat(target->value.substr(0, 512), is_folder ? "/" : "",
                                            is_folder ? FileNameOf(origin->value) : "");
      if (IsRemote(origin->value)) {
        Emit(Use::kFetches, *target, path);
      } else {
        visit_({Use::kCopies, target, path, origin, name_ == "mv"});
      }
    }
  }

  void FindInTar() {
    const absl::string_view mode = arguments_.front().value;
    const Word* archive = ValueOf("--file");
    for (size_t i = 0; i + 1 < arguments_.size() && archive == nullptr; ++i) {
      const absl::string_view word = arguments_[i].value;
      const bool is_letters = i == 0 || (IsOption(word) && !absl::StartsWith(word, "--"));
      if (is_letters && word.size() < 8 && absl::StrContains(word, 'f'))
        archive = &arguments_[i + 1];
    }
    const Word* folder = ValueOf("-C --directory");
    const bool creates = mode == "--create" || ValueOf("-c -cf -czf") != nullptr ||
                         (!absl::StartsWith(mode, "--") && absl::StrContains(mode, 'c'));
    if (!creates) {
      if (archive != nullptr && archive->value != "-") Emit(Use::kReads, *archive);
      return folder != nullptr ? Emit(Use::kFetches, *folder)
                               : Emit(Use::kFetches, arguments_.front(), ".");
    }
    for (const Word* operand : Operands("-C --directory --exclude")) {
      if (operand == archive || operand == arguments_.data()) continue;
      Word origin = *operand;
      if (folder != nullptr)
        origin.value = absl::StrCat(folder->value.substr(0, 512), "/", origin.value);
      if (archive == nullptr || archive->value == "-") {
        Emit(Use::kUploads, origin);
      } else {
        visit_({Use::kCopies, archive, archive->value, &origin});
      }
    }
  }

  void FindPacked() {
    const std::vector<const Word*> operands = Operands();
    const bool unpacks = ValueOf("-d -dc -cd") != nullptr;
    const bool prints = ValueOf("-c --stdout") != nullptr;
    for (const Word* operand : operands) {
      if (name_ == "zip") {
        if (operand != operands[0])
          visit_({Use::kCopies, operands[0], operands[0]->value, operand});
      } else if (unpacks || prints) {
        EmitArgument(*operand, operand->value);
      } else if (CouldBeOutput(operand->value)) {
        const absl::string_view extension = name_ == "xz"      ? ".xz"
                                            : name_ == "bzip2" ? ".bz2"
                                                               : ".gz";
        visit_({Use::kCopies, operand,
                absl::StrCat(operand->value, name_ == "zstd" ? ".zst" : extension), operand, true});
      }
    }
  }

  // For the clients of object stores: a path before a remote location is uploaded, and a path after
  // one is downloaded to.
  void FindTransfers() {
    const std::vector<const Word*> operands = Operands();
    bool downloads = ValueOf("download") != nullptr;
    const bool uploads = ValueOf("upload") != nullptr;
    for (size_t i = 1; i < operands.size(); ++i) {
      if (IsRemote(operands[i]->value)) {
        downloads = true;
      } else if (downloads) {
        Emit(Use::kFetches, *operands[i]);
      } else if (uploads || (i + 1 < operands.size() && IsRemote(operands[i + 1]->value))) {
        if (!IsAmong(operands[i]->value, "cp mv sync rsync copy upload"))
          Emit(Use::kUploads, *operands[i]);
      }
    }
  }

  void FindInWebRequest() {
    if (const Word* sent = ValueOf("-T --upload-file")) return Emit(Use::kUploads, *sent);
    for (const Word& word : arguments_) {
      const absl::string_view text = word.value;
      const size_t at = text.find('@');
      if (at != absl::string_view::npos && (at == 0 || text[at - 1] == '='))
        Emit(Use::kUploads, word, text.substr(at + 1));
      if (absl::StrContains(text, "://")) Emit(Use::kFetches, word, FileNameOf(text));
    }
    if (const Word* file = name_ == "curl" ? ValueOf("-o --output") : ValueOf("-O -P"))
      Emit(Use::kFetches, *file);
  }

  void FindFetches() {
    const std::vector<const Word*> operands = Operands("-b --branch --depth -d");
    if (operands.empty()) return;
    if (IsAmong(name_, "curl wget")) {
      FindInWebRequest();
    } else if (name_ == "unzip") {
      Emit(Use::kReads, *operands.front());
      const Word* folder = ValueOf("-d");
      folder != nullptr ? Emit(Use::kFetches, *folder) : Emit(Use::kFetches, *operands[0], ".");
    } else if (name_ == "gunzip") {
      Emit(Use::kReads, *operands.front());
      Emit(Use::kFetches, *operands.front(), absl::StripSuffix(operands.front()->value, ".gz"));
    } else if (name_ == "ln" || operands.front()->value == "clone") {
      const absl::string_view last = operands.back()->value;
      const bool is_named = operands.size() > (name_ == "ln" ? 1 : 2) && last != ".";
      const absl::string_view first =
          operands[operands.size() > 1 && name_ == "git" ? 1 : 0]->value;
      if (name_ == "ln") EmitArgument(*operands.front(), first);
      Emit(Use::kFetches, *operands.back(),
           is_named ? last : absl::StripSuffix(FileNameOf(first), ".git"));
    }
  }

  void EmitArgument(const Word& word, absl::string_view text) {
    if (!CouldBePath(text)) return;
    const absl::string_view extension = ExtensionOf(text);
    const bool is_file = IsAmong(extension, kProgramExtensions) ||
                         IsAmong(extension, kDataExtensions) || absl::StartsWith(text, "./") ||
                         absl::StartsWith(text, "../");
    Emit(is_file && !absl::StrContains(text, ':') ? Use::kReads : Use::kNames, word, text);
  }

  void FindInProgram() {
    // R's --save is a flag, and a launcher's logs also reach the job's own.
    const bool has_outputs = !IsAmong(name_, "R srun sbatch singularity apptainer");
    // An index says nothing of whether the file is needed after the job.
    const bool inspects =
        IsAmong(arguments_.front().value, "index faidx flagstat stats quickcheck");
    const bool interprets = IsAmong(name_.substr(0, name_.find_first_of("23")), kInterpreters);
    std::vector<FileUse> outputs;
    for (size_t i = 0; i < arguments_.size(); ++i) {
      absl::string_view option;
      absl::string_view value = arguments_[i].value;
      if (const size_t equals = value.find('='); equals != absl::string_view::npos) {
        option = value.substr(0, equals);
        value.remove_prefix(equals + 1);
      } else if (i > 0 && IsOption(arguments_[i - 1].value) &&
                 !absl::StrContains(arguments_[i - 1].value, '=')) {
        option = arguments_[i - 1].value;
      }
      const std::optional<Use> output = option.empty() ? std::nullopt : OutputUseOf(option);
      if (!has_outputs && name_ != "R" &&
          (output || IsAmong(option, "-e --error --container-image")))
        continue;
      if (output && has_outputs && CouldBeOutput(value)) {
        const bool is_folder = ExtensionOf(value).empty() && option != "-o" && option != "of";
        outputs.push_back({is_folder ? Use::kFills : *output, &arguments_[i], value});
      } else if (i == 0 && interprets && CouldBePath(value)) {
        Emit(Use::kReads, arguments_[i]);
      } else if (inspects) {
        Emit(Use::kInspects, arguments_[i], value);
      } else {
        EmitArgument(arguments_[i], value);
      }
    }
    for (const FileUse& output : outputs) visit_(output);
  }

  const Command& command_;
  absl::string_view name_;
  absl::Span<const Word> arguments_;
  absl::FunctionRef<void(const FileUse&)> visit_;
};

}  // namespace

void ForEachFileUse(const Command& command, absl::FunctionRef<void(const FileUse&)> visit) {
  UseFinder(command, visit).Find();
}

}  // namespace jobglot::shell
