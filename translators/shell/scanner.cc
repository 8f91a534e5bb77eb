#include "translators/shell/scanner.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/chars.h"
#include "translators/core/command_line.h"
#include "translators/shell/wrappers.h"

namespace jobglot::shell {
namespace {

constexpr WordList kPosixShells = "sh bash dash ash ksh zsh";
constexpr WordList kCShells = "csh tcsh";

// What these print is a plain name or a number, and never an absolute path.
constexpr WordList kNamePrinters = "date hostname whoami id seq expr nproc wc uuidgen bc";

std::optional<Syntax> SyntaxOfShell(absl::string_view name) {
  if (IsAmong(name, kCShells)) return Syntax::kCsh;
  return IsAmong(name, kPosixShells) ? std::optional(Syntax::kPosix) : std::nullopt;
}

bool HasScriptExtension(absl::string_view path) {
  const size_t dot = path.rfind('.');
  return dot != absl::string_view::npos && IsAmong(path.substr(dot), ".sh .bash .csh .tcsh");
}

// The first word that is no option, or null.
const Word* FirstOperand(absl::Span<const Word> words) {
  const auto* found =
      absl::c_find_if(words, [](const Word& word) { return !absl::StartsWith(word.value, "-"); });
  return found == words.end() ? nullptr : found;
}

int64_t BudgetFor(const Script& script) {
  size_t size = script.text.size();
  for (const auto& [path, content] : script.files) size += content.size();
  return (int64_t{1} << 20) + 8 * static_cast<int64_t>(size);
}

class Scanner final : public Interpreter {
 public:
  Scanner(const Script& script, absl::FunctionRef<void(const Command&)> visit)
      : script_(script),
        visit_(visit),
        scope_(script.environment, BudgetFor(script)),
        syntax_(script.syntax) {}

  ScanResult Scan() {
    Enter(script_.folder);
    home_ = scope_.Find("HOME").value_or(UnknownPart("HOME"));
    // In a loop over the arguments, the scan cannot tell which one $1 is.
    if (!absl::StrContains(script_.text, "shift")) scope_.arguments() = script_.arguments;
    for (const auto& [path, content] : script_.files) {
      if (!absl::StrContains(content, '\0')) files_[path].text = {std::string(content), content};
    }
    ScanText({std::string(script_.text), script_.text, 1});
    // NOLINTBEGIN(modernize-loop-convert): what is followed may add to these lists.
    for (size_t i = 0; i < traps_.size(); ++i) ScanText(Word(traps_[i]));
    scope_.arguments().reset();
    for (size_t i = 0; i < function_order_.size(); ++i) {
      Body& function = *function_order_[i];
      if (function.calls++ == 0) ScanText(Word(function.text));
    }
    // NOLINTEND(modernize-loop-convert)
    for (const auto& [path, content] : script_.files) {
      Body* file = Find(files_, path);
      if (file == nullptr || file->calls > 0) continue;
      if (absl::StartsWith(content, "#!") || HasScriptExtension(path)) RunFile(*file, 0, {});
    }
    return {scope_.UnsetVariables(), scope_.expects_any_variable(),
            scope_.exhausted() ? std::optional(line_) : std::nullopt};
  }

  void Run(const Statement& statement) override {
    for (const Word& assignment : statement.assignments) Assign(assignment.value);
    Command command = {.assignments = statement.assignments,
                       .inputs = statement.inputs,
                       .outputs = statement.outputs,
                       .document = statement.document ? &*statement.document : nullptr};
    for (const auto* words :
         {&statement.outputs, &statement.inputs, &statement.assignments, &statement.words}) {
      if (!words->empty()) command.line = words->front().line;
    }
    line_ = std::max(line_, command.line);
    const Placement outside = placement_;
    absl::Span<const Word> rest = statement.words;
    do {
      const WrapperCall call = rest.empty() ? WrapperCall() : FindWrapperCall(rest);
      command.words = rest.first(call.size);
      rest.remove_prefix(call.size);
      RunCommand(command);
      if (call.wrapping == Wrapping::kInShell && !rest.empty()) {
        const auto* end = absl::c_find_if(
            rest, [](const Word& word) { return absl::StartsWith(word.value, ":::"); });
        InSubshell([&] { ScanWords(rest.first(end - rest.data())); });
        break;
      }
      placement_.in_task |= call.wrapping == Wrapping::kInTasks;
      placement_.in_container |= call.wrapping == Wrapping::kInContainer;
      command.assignments = command.inputs = command.outputs = {};
    } while (!rest.empty() && !scope_.exhausted());
    placement_ = outside;
  }

  void Define(absl::string_view function, Word body) override {
    const auto [entry, is_new] = functions_.try_emplace(function);
    entry->second.text = std::move(body);
    if (is_new) function_order_.push_back(&entry->second);
  }

  std::string InSubshell(absl::FunctionRef<void()> parse) override {
    const std::string folder = folder_;
    printed_.reset();
    parse();
    Enter(folder);
    return printed_ ? *std::exchange(printed_, std::nullopt) : scope_.NewUnknownPart();
  }

 private:
  // A function, or a file whose content is known.
  struct Body {
    Word text;
    int calls = 0;
  };
  using Bodies = absl::node_hash_map<std::string, Body>;

  struct Placement {
    bool in_task = false;
    bool in_container = false;
  };

  static Body* Find(Bodies& bodies, absl::string_view name) {
    const auto found = bodies.empty() ? bodies.end() : bodies.find(name);
    return found == bodies.end() ? nullptr : &found->second;
  }

  Folders folders() const { return {folder_, home_}; }

  void Enter(std::string folder) {
    scope_.Spend(folder.size());
    scope_.Set(syntax_ == Syntax::kCsh ? "cwd" : "PWD", folder);
    if (syntax_ == Syntax::kCsh) scope_.Set("PWD", folder);
    folder_ = std::move(folder);
  }

  void ScanText(const Word& text) { Parser(text, syntax_, scope_, *this).Parse(); }

  void ScanWords(absl::Span<const Word> words) {
    if (words.empty()) return;
    Word text = words.front();
    for (const Word& word : words.subspan(1)) absl::StrAppend(&text.value, " ", word.value);
    ScanText(text);
  }

  // Scans a function or a file, for its first few calls only, so that recursion ends.
  void Call(Body& body, int line, absl::Span<const Word> arguments) {
    constexpr int kMostCalls = 8;
    if (++body.calls > kMostCalls) return;
    std::optional<std::vector<std::string>> values;
    if (!arguments.empty() && !absl::StrContains(body.text.value, "shift")) {
      values.emplace();
      for (const Word& argument : arguments) values->push_back(argument.value);
    }
    std::swap(values, scope_.arguments());
    const Word text = body.text;
    // An included file has no line numbers in the script, so its commands get the line of its call.
    const int file_call =
        std::exchange(file_call_, text.line == 0 && file_call_ == 0 ? line : file_call_);
    ScanText(text);
    file_call_ = file_call;
    std::swap(values, scope_.arguments());
  }

  void RunFile(Body& file, int line, absl::Span<const Word> arguments) {
    const std::optional<Syntax> syntax = SyntaxOf(file.text.value);
    if (!syntax) return;
    const Syntax outer = std::exchange(syntax_, *syntax);
    InSubshell([&] { Call(file, line, arguments); });
    syntax_ = outer;
  }

  void Assign(absl::string_view assignment) {
    const absl::string_view name = assignment.substr(0, NameSize(assignment));
    std::string value(assignment.substr(assignment.find('=') + 1));
    if (assignment.substr(name.size(), 1) == "+") value.insert(0, scope_.Find(name).value_or(""));
    if (name == "HOME") home_ = folders().Resolve(value);
    scope_.Set(name, std::move(value));
  }

  // The word that names the shell script which the command runs or sources, or null.
  static const Word* ScriptOf(const Command& command) {
    if (IsAmong(command.name, "source .")) return FirstOperand(command.arguments());
    if (SyntaxOfShell(command.name))
      return InlineText(command) == nullptr ? FirstOperand(command.arguments()) : nullptr;
    return command.words.empty() ? nullptr : &command.words.front();
  }

  // The text that a shell is given with -c, or null.
  static const Word* InlineText(const Command& command) {
    const absl::Span<const Word> words = command.arguments();
    for (size_t i = 0; i + 1 < words.size(); ++i) {
      const std::string& word = words[i].value;
      if (word.size() <= 5 && absl::StartsWith(word, "-") && word[1] != '-' &&
          absl::StrContains(word, 'c'))
        return &words[i + 1];
      if (!absl::StartsWith(word, "-") && (i == 0 || words[i - 1].value != "-o")) break;
    }
    return nullptr;
  }

  void RunCommand(Command& command) {
    command.name = command.words.empty() ? "" : FileNameOf(command.words.front().value);
    if (command.line == 0) command.line = file_call_;
    command.folders = folders();
    command.in_task = placement_.in_task;
    command.in_container = placement_.in_container;
    command.conditions = scope_.conditions();
    scope_.Spend(folder_.size() * (command.words.size() + command.outputs.size()) / 8);
    Body* function = command.words.empty() ? nullptr : Find(functions_, command.words[0].value);
    const Word* script = function == nullptr ? ScriptOf(command) : nullptr;
    Body* file = script == nullptr || files_.empty()
                     ? nullptr
                     : Find(files_, folders().Resolve(script->value));
    const bool is_shell_script =
        script != nullptr && (script != command.words.data() || HasScriptExtension(script->value));
    command.unseen_script = is_shell_script && file == nullptr ? script : nullptr;
    if (function != nullptr) {
      const absl::Span<const Word> words = std::exchange(command.words, {});
      command.name = "";
      visit_(command);
      return Call(*function, command.line, words.subspan(1));
    }
    visit_(command);
    printed_ = PrintedBy(command);
    const bool sources = IsAmong(command.name, "source .");
    if (file != nullptr) {
      const auto arguments = command.words.subspan(script - command.words.data() + 1);
      sources ? Call(*file, command.line, arguments) : RunFile(*file, command.line, arguments);
    } else if (sources) {
      if (script != nullptr && !IsActivationScript(script->value)) scope_.ExpectAnyVariable();
    } else if (const std::optional<Syntax> syntax = SyntaxOfShell(command.name)) {
      RunShell(command, *syntax);
    } else {
      RunBuiltin(command);
    }
  }

  void RunShell(const Command& command, Syntax syntax) {
    const Word* text = InlineText(command);
    if (text == nullptr) text = command.unseen_script == nullptr ? command.document : nullptr;
    if (text == nullptr) return;
    const Syntax outer = std::exchange(syntax_, syntax);
    auto arguments = std::exchange(scope_.arguments(), std::nullopt);
    InSubshell([&] { ScanText(*text); });
    scope_.arguments() = std::move(arguments);
    syntax_ = outer;
  }

  // Applies the builtins that change the working directory, variables or traps.
  void RunBuiltin(const Command& command) {
    const absl::string_view name = command.name;
    const absl::Span<const Word> arguments = command.arguments();
    if (IsAmong(name, "cd chdir pushd popd")) return ChangeFolder(command);
    if (arguments.empty()) {
      // A script that the script writes for itself.
      if (name == "cat" && command.document != nullptr && command.outputs.size() == 1)
        files_[folders().Resolve(command.outputs[0].value)].text = *command.document;
    } else if (name == "eval") {
      ScanWords(arguments);
    } else if (name == "trap") {
      traps_.push_back(arguments.front());
    } else if (IsAmong(name, "for foreach select setenv")) {
      // A loop's body is scanned once, with the first value.
      const size_t first = name == "for" || name == "select" ? 2 : 1;
      scope_.Set(arguments[0].value,
                 first < arguments.size() ? arguments[first].value : scope_.NewUnknownPart());
    } else if (syntax_ == Syntax::kCsh && (name == "set" || name == "@")) {
      SetInCsh(arguments);
    } else if (IsAmong(name, "read getopts mapfile readarray let local declare typeset")) {
      for (const Word& word : arguments) {
        const size_t size = NameSize(word.value);
        if (size > 0) scope_.Set(word.value.substr(0, size), scope_.NewUnknownPart());
      }
    } else if (IsAmong(name, "test [ [[")) {
      MarkTestedVariables(arguments);
    }
  }

  void ChangeFolder(const Command& command) {
    const Word* target = FirstOperand(command.arguments());
    const bool goes_back =
        command.name == "popd" || (target == nullptr && command.words.size() > 1);
    std::string folder =
        goes_back ? previous_folder_ : folders().Resolve(target == nullptr ? "~" : target->value);
    previous_folder_ = folder_;
    Enter(std::move(folder));
  }

  // "set a = b", "set a=b" or "set a = (b c)".
  void SetInCsh(absl::Span<const Word> arguments) {
    const absl::string_view first = arguments.front().value;
    const size_t size = NameSize(first);
    std::string value(first.substr(std::min(size + 1, first.size())));
    for (const Word& word : arguments.subspan(1)) {
      if (word.value == "=") continue;
      if (!value.empty()) value += kFieldBreak;
      value += word.value;
    }
    scope_.Set(first.substr(0, size), std::move(value));
  }

  void MarkTestedVariables(absl::Span<const Word> arguments) {
    for (size_t i = 1; i < arguments.size(); ++i) {
      if (!IsAmong(arguments[i - 1].value, "-z -n -v")) continue;
      absl::string_view name = arguments[i].source.substr(0, 256);
      name.remove_prefix(CharSet("\"${").RunIn(name));
      name = name.substr(0, kNameCharacters.RunIn(name));
      arguments[i - 1].value == "-z" ? scope_.MarkTestedForUnset(name) : scope_.MarkOptional(name);
    }
  }

  // What the command prints, for a command substitution. Nothing if that is not known.
  std::optional<std::string> PrintedBy(const Command& command) {
    const absl::string_view name = command.name;
    if (name == "pwd") return folder_;
    if (name == "mktemp") return absl::StrCat("/tmp/", scope_.NewUnknownPart());
    if (IsAmong(name, kNamePrinters)) return absl::StrCat(name, scope_.NewUnknownPart());
    const Word* operand = IsAmong(name, "basename dirname realpath readlink echo")
                              ? FirstOperand(command.arguments())
                              : nullptr;
    if (operand == nullptr) return std::nullopt;
    if (name == "echo") return operand->value;
    if (name == "basename") return absl::StrCat(name, scope_.NewUnknownPart());
    const std::string path = folders().Resolve(operand->value);
    return name == "dirname" && !FolderOf(path).empty() ? std::string(FolderOf(path)) : path;
  }

  const Script& script_;
  absl::FunctionRef<void(const Command&)> visit_;
  Scope scope_;
  Syntax syntax_;
  Placement placement_;
  std::string folder_;
  std::string previous_folder_ = script_.folder;
  std::string home_;
  // What the last command printed, if that is known.
  std::optional<std::string> printed_;
  Bodies functions_;
  std::vector<Body*> function_order_;
  Bodies files_;
  std::vector<Word> traps_;
  // The furthest line so far, and the one that calls the file which is being scanned.
  int line_ = 0;
  int file_call_ = 0;
};

}  // namespace

std::string LanguageOf(absl::string_view script) {
  const std::vector<std::string> interpreter = InterpreterOf(script);
  absl::string_view program = interpreter.front();
  if (FileNameOf(program) == "env" && interpreter.size() > 1) {
    for (const absl::string_view word : absl::StrSplit(interpreter[1], ' ', absl::SkipEmpty())) {
      program = word;
      if (word.front() != '-' && !absl::StrContains(word, '=')) break;
    }
  }
  return std::string(FileNameOf(program));
}

std::optional<Syntax> SyntaxOf(absl::string_view script) {
  return SyntaxOfShell(LanguageOf(script));
}

bool IsActivationScript(absl::string_view path) {
  return IsAmong(FileNameOf(path),
                 "activate activate.csh deactivate conda.sh conda.csh mamba.sh setup-env.sh");
}

ScanResult Scan(const Script& script, absl::FunctionRef<void(const Command&)> visit) {
  return Scanner(script, visit).Scan();
}

}  // namespace jobglot::shell
