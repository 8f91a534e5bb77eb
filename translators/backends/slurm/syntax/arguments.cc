#include "translators/backends/slurm/syntax/arguments.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/backends/slurm/syntax/submit_line.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_parser.h"
#include "translators/batch/header/script.h"
#include "translators/core/chars.h"
#include "translators/core/codes.h"
#include "translators/core/look_alikes.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch::slurm {
namespace {

struct Argument {
  std::string text;
  int line = 0;
  // A "#" right after the word began a comment.
  bool cut = false;
};

// Removes one word from `text`. Unset if a quote is left open.
std::optional<std::string> ConsumeArgument(absl::string_view& text) {
  static constexpr CharSet kNotPlain(" \t\n\v\f\r#\\\"'");
  std::string word(text.data(), kNotPlain.RunOutside(text));
  text.remove_prefix(word.size());
  char quote = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    if (quote == 0 && (absl::ascii_isspace(c) || c == '#')) break;
    if (c == '\\') {
      // Outside quotes, a backslash protects a space but no other blank.
      if (text.size() == 1 || (quote == 0 && text[1] != ' ' && absl::ascii_isspace(text[1]))) {
        continue;
      }
      text.remove_prefix(1);
      word.push_back(text.front());
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      word.push_back(c);
    }
  }
  if (quote != 0) return std::nullopt;
  return word;
}

void AppendArguments(absl::string_view text, int line, std::vector<Argument>& arguments,
                     Report& report) {
  while (true) {
    text = absl::StripLeadingAsciiWhitespace(text);
    if (absl::StartsWith(text, ":")) {
      report.AddAt(Code::kSyntaxError, {"#SBATCH", line}, "a word cannot start with a colon",
                   "part the components of a heterogeneous job with the line \"#SBATCH hetjob\"");
      return;
    }
    std::optional<std::string> word = ConsumeArgument(text);
    if (!word) {
      report.AddAt(Code::kSyntaxError, {"#SBATCH", line}, "a quote is never closed",
                   "close it, or put a backslash before it");
      return;
    }
    if (word->empty()) break;
    const bool cut = text.size() > 1 && text[0] == '#' && !absl::ascii_isspace(text[1]);
    arguments.push_back({*std::move(word), line, cut});
  }
  text = absl::StripLeadingAsciiWhitespace(text);
  if (!text.empty() && text.front() != '#') {
    report.AddAt(Code::kDirectiveIgnored, {"#SBATCH", line},
                 "sbatch ignores the rest of a line after an empty word",
                 "remove the empty quotes, or join them to their option with \"=\"");
  }
}

bool ConsumeComponentSeparator(absl::string_view& text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  static constexpr CharSet kBlanks(" \t\v\f");
  const absl::string_view word = text.substr(0, kBlanks.RunOutside(text));
  if (!absl::EqualsIgnoreCase(word, "hetjob") && !absl::EqualsIgnoreCase(word, "packjob")) {
    return false;
  }
  text.remove_prefix(word.size());
  return true;
}

bool LooksLikeVariable(absl::string_view value) {
  const size_t dollar = value.find('$');
  if (dollar == absl::string_view::npos || dollar + 1 == value.size()) return false;
  return absl::ascii_isalpha(value[dollar + 1]) || absl::StrContains("_{(", value[dollar + 1]);
}

// Reads the words of one component, from the script or from the command line, on top of the
// `earlier` options. As for sbatch, a value may stand on the next line.
class ArgumentParser {
 public:
  ArgumentParser(const std::vector<Argument>& arguments, Directives earlier, Report& report)
      : arguments_(arguments), report_(report), directives_(std::move(earlier)) {}

  Directives Parse() && {
    while (next_ < arguments_.size() && !directives_.full()) {
      const Argument& argument = arguments_[next_++];
      line_ = argument.line;
      absl::string_view text = argument.text;
      if (text == "--" && next_ == arguments_.size()) break;
      if (text.size() > 2 && absl::ConsumePrefix(&text, "--")) {
        ParseLong(text);
      } else if (text.size() > 1 && text != "--" && absl::ConsumePrefix(&text, "-")) {
        ParseShort(text);
      } else {
        RefuseStrayWord(text);
      }
    }
    if (directives_.full()) {
      report_.AddAt(Code::kLimitExceeded, {Source(), line_},
                    "the script has far more options than sbatch knows", "remove the unknown ones");
    }
    return std::move(directives_);
  }

 private:
  void ParseLong(absl::string_view text) {
    const absl::string_view name = text.substr(0, text.find('='));
    std::optional<std::string> value;
    if (name.size() < text.size()) value = std::string(text.substr(name.size() + 1));
    if (!IsOptionName(name)) return RefuseStrayWord(absl::StrCat("--", name));

    const absl::StatusOr<const OptionInfo*> option = FindOption(name);
    if (!option.ok()) {
      Tell(Code::kSyntaxError, name, "this abbreviation fits several options",
           std::string(option.status().message()));
      if (!value) TakeBareWord();
    } else if (*option == nullptr) {
      report_.AddAt(Code::kNativeUnknown, PlaceOf(name), std::string(kUnknownOptionMessage),
                    UnknownOptionHint(name));
      if (!value) value = TakeBareWord();
      if (value) QuestionCharacters(name, *value);
      Store({std::string(name), std::move(value), line_});
    } else if (value && (*option)->takes == Takes::kNothing) {
      Tell(Code::kInvalidValue, (*option)->name, "this option takes no value",
           "remove \"=\" and what follows");
    } else {
      Accept(**option, std::move(value));
    }
  }

  void ParseShort(absl::string_view letters) {
    while (!letters.empty()) {
      const OptionInfo* option = FindShortOption(letters.front());
      if (option == nullptr) {
        const bool printable = absl::ascii_isgraph(letters.front());
        report_.AddAt(Code::kUnknownField,
                      {printable ? absl::StrCat("-", letters.substr(0, 1)) : Source(), line_},
                      "sbatch has no such short option",
                      HintForWord(letters, "write a long option with two dashes"));
        TakeBareWord();
        return;
      }
      letters.remove_prefix(1);
      if (option->takes != Takes::kNothing && !letters.empty()) {
        return Accept(*option, std::string(letters));
      }
      Accept(*option, std::nullopt);
    }
  }

  // The next word, if it is on this line and can only be a value.
  std::optional<std::string> TakeBareWord() {
    if (next_ == arguments_.size() || arguments_[next_].line != line_ ||
        absl::StartsWith(arguments_[next_].text, "-")) {
      return std::nullopt;
    }
    return arguments_[next_++].text;
  }

  void RefuseStrayWord(absl::string_view text) {
    report_.AddAt(Code::kSyntaxError, {Source(), line_},
                  absl::StrCat(Quoted(text.substr(0, text.find('='))),
                               " is neither an option nor an option's value"),
                  HintForWord(text,
                              "write --option=value with no space around \"=\", quote a value "
                              "that holds spaces, and start a comment with \"#\""));
    while (TakeBareWord()) {
    }
  }

  void Accept(const OptionInfo& option, std::optional<std::string> value) {
    if (!value && option.takes == Takes::kValue) {
      if (next_ == arguments_.size()) {
        return Tell(Code::kMissingField, option.name, "this option needs a value",
                    absl::StrCat("write --", option.name, "=VALUE"));
      }
      value = arguments_[next_++].text;
    }
    if (line_ == kOnCommandLine && option.name == "wrap") return;
    if (line_ == kOnCommandLine && ConcernsOnlySubmitter(option.name))
      return LeaveToSubmitter(option.name);
    if (option.reach == Reach::kCommandLine) {
      return Tell(Code::kDirectiveIgnored, option.name, "sbatch ignores this option in a script",
                  "give it on the command line");
    }
    if (value && option.rule != nullptr && !option.rule->accepts(*value)) {
      return Tell(Code::kInvalidValue, option.name,
                  absl::StrCat("Slurm does not take the value ", Quoted(*value)),
                  HintForWord(*value, absl::StrCat("write ", option.rule->expected)));
    }
    if (value && !QuestionCharacters(option.name, *value) && line_ != kOnCommandLine)
      Question(option.name, *value);
    Store({std::string(option.name), std::move(value), line_});
  }

  void LeaveToSubmitter(absl::string_view name) {
    if (name == "test-only") {
      return Tell({Code::kDirectiveIgnored, v1::IMPACT_RESULT}, name,
                  "sbatch would only test this job, but the translated one runs if it is submitted",
                  "remove the option, and use jobglot validate or the target's own dry run");
    }
    report_.AddAt({Code::kDirectiveIgnored, v1::IMPACT_NONE}, PlaceOf(name),
                  "this option is about the submit command itself, and is no part of the job",
                  "give its counterpart to the command that submits the translated job");
  }

  // Warns of a character in the value that is not what it looks like. Returns whether there is one.
  bool QuestionCharacters(absl::string_view name, absl::string_view value) {
    // A comment is prose, where only a blank that hides the next option does harm.
    const std::optional<LookAlike> odd =
        name == "comment" ? FindBlankLookAlike(value) : FindLookAlike(value);
    if (!odd) return false;
    Tell(Code::kSuspiciousValue, name,
         absl::StrCat("sbatch takes ", odd->name, odd->plain == " " ? " and what follows it" : "",
                      " as a part of the value"),
         odd->Fix());
    return true;
  }

  // Warns of a value that sbatch takes otherwise than its author must have meant.
  void Question(absl::string_view name, absl::string_view value) {
    if (name == "comment") return;
    const Argument& last = arguments_[next_ - 1];
    if (last.line != line_ && absl::StartsWith(value, "-")) {
      Tell(Code::kSuspiciousValue, name, "sbatch takes the next line's option as this one's value",
           absl::StrCat("write --", name, "=VALUE"));
    } else if (last.cut) {
      Tell(Code::kSuspiciousValue, name, "the value ends at \"#\", which starts a comment",
           "quote the value if \"#\" is a part of it");
    } else if (LooksLikeVariable(value)) {
      Tell(Code::kSuspiciousValue, name, "sbatch expands no variables, so \"$\" is plain text here",
           "write the value out; in a log's name, %j is the job's number and %u the user");
    }
  }

  void Store(Directive directive) {
    for (const Rival& rival : RivalsOf(directive.name)) {
      const std::optional<Directive> earlier = directives_.Remove(rival.name);
      // Slurm 22.05 lets --exclusive and --oversubscribe cancel each other, so scripts may have
      // both. On the command line the pair is refused, as later releases refuse it.
      const bool refused =
          rival.refused ||
          (line_ == kOnCommandLine && (directive.name == "exclusive" || rival.name == "exclusive"));
      if (earlier && refused) {
        Tell(
            Code::kConflict, directive.name,
            absl::StrCat("sbatch refuses this together with --", rival.name, " ", earlier->where()),
            "keep one of the two");
      } else if (earlier) {
        ReportReplaced(*earlier,
                       absl::StrCat("--", directive.name, " ", directive.where(), " cancels this"));
      }
    }
    const Directive* earlier = directives_.Find(directive.name);
    if (earlier != nullptr && earlier->value != directive.value) {
      if (directive.name == "mail-type") return AddMailType(*directive.value);
      ReportReplaced(*earlier,
                     absl::StrCat("the same option ", directive.where(), " replaces this"));
    }
    directives_.Set(std::move(directive));
  }

  // Overriding the script is what the command line is for.
  void ReportReplaced(const Directive& earlier, std::string message) {
    if (line_ == kOnCommandLine && earlier.line != kOnCommandLine) return;
    report_.AddAt(Code::kDirectiveIgnored, earlier.place(), std::move(message),
                  "keep one of the two");
  }

  // Events add up over directives, but NONE empties the list that it stands in.
  void AddMailType(const std::string& events) {
    if (absl::StrContains(absl::AsciiStrToLower(events), "none")) return;
    Directive sum = *directives_.Remove("mail-type");
    if (!mail_summed_ && absl::StrContains(absl::AsciiStrToLower(*sum.value), "none")) {
      sum.value = events;
    } else {
      absl::StrAppend(&*sum.value, ",", events);
    }
    mail_summed_ = true;
    directives_.Set(std::move(sum));
  }

  const char* Source() const { return line_ == kOnCommandLine ? "sbatch" : "#SBATCH"; }

  Place PlaceOf(absl::string_view name) const { return {absl::StrCat("--", name), line_}; }

  void Tell(Finding finding, absl::string_view name, std::string message, std::string hint) {
    report_.AddAt(finding, PlaceOf(name), std::move(message), std::move(hint));
  }

  const std::vector<Argument>& arguments_;
  Report& report_;
  size_t next_ = 0;
  int line_ = 0;
  bool mail_summed_ = false;
  Directives directives_;
};

Directives WithCommandLine(Directives stated, const std::vector<std::string>& words,
                           Report& report) {
  std::vector<Argument> arguments;
  arguments.reserve(words.size());
  for (const std::string& word : words) arguments.push_back({word, kOnCommandLine});
  return ArgumentParser(arguments, std::move(stated), report).Parse();
}

// sbatch reads the line's last part again for each further component of the script.
void RepeatCommandLine(const std::vector<std::string>& words, Directives& component,
                       Report& report) {
  Report again;
  const Directives merged = WithCommandLine(std::move(component), words, again);
  // All else has been said for the component that the part belongs to.
  for (v1::Diagnostic& diagnostic : again.Release()) {
    if (diagnostic.code() == InfoOf(Code::kConflict).name) report.Adopt(std::move(diagnostic));
  }
  component = {};
  // An option that holds onward is in force already, and only replaces the component's own.
  for (const Directive& directive : merged.all()) {
    if (directive.line != kOnCommandLine || IsPerComponent(directive.name))
      component.Set(directive);
  }
}

// sbatch reads its whole line once before the first component. So an option that holds onward
// reaches that component from any part of the line, unless the component has a say of its own.
void ShareLaterOptions(std::vector<Directives>& components) {
  Directives& first = components.front();
  const auto has_say = [](const Directives& component, const std::string& name) {
    return component.Find(name) != nullptr ||
           absl::c_any_of(RivalsOf(name), [&](const Rival& rival) {
             return component.Find(rival.name) != nullptr;
           });
  };
  for (auto later = components.end() - 1; later != components.begin(); --later) {
    for (const Directive& directive : std::vector<Directive>(later->all())) {
      const std::string& name = directive.name;
      if (directive.line != kOnCommandLine || IsPerComponent(name) || has_say(first, name))
        continue;
      if (std::none_of(components.begin(), later, [&](auto& each) { return has_say(each, name); }))
        later->Remove(name);
      first.Set(directive);
    }
  }
}

}  // namespace

std::vector<Directives> ParseDirectives(absl::Span<const DirectiveLine> lines,
                                        const SubmitLine& command, Report& report) {
  std::vector<Directives> components;
  std::vector<Argument> arguments;
  arguments.reserve(lines.size());
  for (const auto& [words, line] : lines) {
    absl::string_view text = words;
    if (ConsumeComponentSeparator(text)) {
      if (components.size() + 1 == kMaxComponents) {
        report.AddAt(
            Code::kLimitExceeded, {"hetjob", line},
            absl::StrCat("a heterogeneous job has at most ", kMaxComponents, " components"),
            "split the job");
        break;
      }
      components.push_back(ArgumentParser(arguments, {}, report).Parse());
      arguments.clear();
    }
    AppendArguments(text, line, arguments, report);
  }
  components.push_back(ArgumentParser(arguments, {}, report).Parse());
  if (command.parts.empty()) return components;
  components.resize(std::max(components.size(), command.parts.size()));
  for (size_t i = 0; i < components.size(); ++i) {
    if (i < command.parts.size()) {
      components[i] = WithCommandLine(std::move(components[i]), command.parts[i], report);
    } else {
      RepeatCommandLine(command.parts.back(), components[i], report);
    }
  }
  ShareLaterOptions(components);
  return components;
}

void AppendDirective(const Directive& directive, std::string& script) {
  static constexpr CharSet kNeedsQuotes(" \t\v\f\"'\\#");
  script.append("#SBATCH --").append(directive.name);
  if (directive.value && !kNeedsQuotes.HasAny(*directive.value)) {
    script.append("=").append(*directive.value);
  } else if (directive.value) {
    absl::StrAppend(&script, "=\"",
                    absl::StrReplaceAll(*directive.value, {{"\\", "\\\\"}, {"\"", "\\\""}}), "\"");
  }
  script.push_back('\n');
}

int FirstForeignDirective(absl::string_view text) {
  constexpr int kOtherLinesRead = 100;
  if (!absl::StrContains(text, "BS")) return 0;  // Both prefixes have it.
  for (int number = 1, others = 0; !text.empty() && others <= kOtherLinesRead; ++number) {
    const absl::string_view line = ConsumeScriptLine(text);
    if (absl::StartsWith(line, "#PBS") || absl::StartsWith(line, "#BSUB")) return number;
    if (!absl::StartsWith(line, "#")) ++others;
  }
  return 0;
}

}  // namespace jobglot::batch::slurm
