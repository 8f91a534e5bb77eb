// What a scan makes of shell text.
#include "translators/shell/scanner.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"

namespace jobglot::shell {
namespace {

using ::testing::ElementsAre;

Script ScriptFrom(absl::string_view text) {
  return {.text = text,
          .syntax = SyntaxOf(text).value(),
          .arguments = {"first one"},
          .environment = [](absl::string_view name) -> std::optional<std::string> {
            return name == "GIVEN" ? std::optional("/given") : std::nullopt;
          },
          .folder = "/start"};
}

// "LINE:FOLDER:word,word<input>output" for each call of `app`, with "?" around unknown parts.
std::vector<std::string> CallsOfApp(const Script& script) {
  std::vector<std::string> calls;
  Scan(script, [&](const Command& command) {
    if (command.name != "app") return;
    std::string call =
        absl::StrCat(command.line, command.in_task ? "t:" : ":", command.folders.current, ":");
    absl::StrAppend(&call, absl::StrJoin(command.arguments(), ",", [](auto* out, const Word& word) {
      out->append(word.value);
    }));
    for (const Word& word : command.inputs) absl::StrAppend(&call, "<", word.value);
    for (const Word& word : command.outputs) absl::StrAppend(&call, ">", word.value);
    calls.push_back(absl::StrReplaceAll(call, {{absl::string_view(&kUnknownMark, 1), "?"}}));
  });
  return calls;
}

std::vector<std::string> CallsOfApp(absl::string_view text) { return CallsOfApp(ScriptFrom(text)); }

std::string Times(int count, absl::string_view text) {
  std::string repeated;
  for (int i = 0; i < count; ++i) absl::StrAppend(&repeated, text);
  return repeated;
}

TEST(Scanner, ExpandsWordsAsAShellDoes) {
  EXPECT_THAT(
      CallsOfApp(R"sh(A="x  y"; list=(a "b c"); list+=(d)
app $A "$A" '$A' \$A "$1" # app
app "${list[@]}" ${list[0]} ${NONE:-else} ${GIVEN:-else} $NONE/x ${NONE:+set}
app $(dirname $GIVEN/file) "`pwd`"/sub \
  <in 2>&1 >>"$GIVEN"/out &>both
)sh"),
      ElementsAre("2:/start:x,y,x  y,$A,$A,first one", "3:/start:a,b c,d,a,else,/given,?NONE?/x",
                  "4:/start:/given,/start/sub<in>/given/out>both"));
}

TEST(Scanner, TakesOnlyCommandsForCommands) {
  EXPECT_THAT(
      CallsOfApp(R"sh(echo "app; $(date)" 'app'
for (( app=1; app<2; app++ )); do :; done
cat <<-'END' | app piped
  app, it's text
END
flags=(
  app  # it's
)
case $1 in
  app|b) app 1 ;;
  (app) x=$(app 2) ;;
esac
[[ -n $1 && app > b ]] || ! app 3
if (( 2 > 1 )); then diff <(app 4) b; fi
)sh"),
      ElementsAre("3:/start:piped", "10:/start:1", "11:/start:2", "13:/start:3", "14:/start:4"));
}

TEST(Scanner, EndsQuotesAndHereDocumentsWhereBashDoes) {
  EXPECT_THAT(CallsOfApp("echo $'it\\'s'\napp 1\ncat <<'E F'\napp text\nE F\napp 2\n"),
              ElementsAre("2:/start:1", "6:/start:2"));
}

TEST(Scanner, FollowsFoldersFunctionsAndTraps) {
  EXPECT_THAT(CallsOfApp(R"sh(run() { app "$1" $LATE; }
function never { app unused; }
trap 'app last' EXIT
(cd /sub; app inside); LATE=set
cd ../other/./dir && run it
)sh"),
              ElementsAre("4:/sub:inside", "1:/other/dir:it,set", "3:/other/dir:last",
                          "2:/other/dir:unused"));
}

TEST(Scanner, LooksBehindWrappersAndIntoOtherShells) {
  EXPECT_THAT(
      CallsOfApp(R"sh(time srun -n 2 --mpi pmix -l env A=1 app 1
mpirun.mpich -np 2 --mca a b timeout 5m app 2
srun bash -ec 'cd sub
  app 3 >out'
CMD="app 4"; eval $CMD
cat >inner.sh <<END
app 5
END
sh inner.sh
)sh"),
      ElementsAre("1t:/start:1", "2t:/start:2", "4t:/start/sub:3>out", "5:/start:4", "7:/start:5"));
}

TEST(Scanner, ReadsFilesThatTravelWhereTheyAreCalled) {
  Script script = ScriptFrom("true\n. ./env.sh\n./run.sh $SET\n");
  script.files = {{"/start/env.sh", "SET=yes"},
                  {"/start/run.sh", "#!/bin/sh\napp $1"},
                  {"/start/spare.sh", "app spare"},
                  {"/start/train.py", "app"}};
  EXPECT_THAT(CallsOfApp(script), ElementsAre("3:/start:yes", "0:/start:spare"));
}

TEST(Scanner, ReadsCsh) {
  EXPECT_THAT(CallsOfApp(R"sh(#!/usr/bin/env tcsh
setenv OUT /data
set name = run
set all=(a b)
foreach each ( $all )
  app $each >& $OUT/$name
end
if ( -e x && 2 > 1 ) app $cwd >! forced
if ($?NONE) then
  app |& tee log
endif
)sh"),
              ElementsAre("6:/start:a>/data/run", "8:/start:/start>forced", "10:/start:"));
}

TEST(Scanner, ListsVariablesThatNothingSets) {
  const ScanResult result =
      Scan(ScriptFrom(R"sh(app $GIVEN $MISSING ${OPTIONAL:-x} $OPTIONAL '$TEXT'
[ -z "$TESTED" ] && app $LATER $1 $2; read -r LATER
source $SITE/env; app $SOURCED
)sh"),
           [](const Command&) {});
  std::vector<std::string> found;
  found.reserve(result.unset_variables.size());
  for (const auto& [name, line] : result.unset_variables)
    found.push_back(absl::StrCat(name, ":", line));
  EXPECT_THAT(found, ElementsAre("MISSING:1", "2:2", "SITE:3"));
  EXPECT_TRUE(result.sources_unseen_file);
}

TEST(Scanner, StopsWhereTextNestsOrGrowsWithoutEnd) {
  for (const std::string& text :
       {Times(5000, "$("), Times(5000, "\"${a:-"), Times(5000, "f() {\n"),
        std::string(R"(x='eval "$x"'; eval "$x")"),
        absl::StrCat("a='", Times(4000, "b "), "'\n", Times(1000, "app $a\n"))}) {
    EXPECT_TRUE(Scan(ScriptFrom(text), [](const Command&) {}).stopped_at) << text.substr(0, 20);
  }
  const std::string ends = absl::StrCat("f() { f; f; }; f; a=a\n", Times(100, "a=$a$a\n"), "app");
  EXPECT_THAT(CallsOfApp(ends), ElementsAre("102:/start:"));
}

TEST(Scanner, TakesEveryStartOfAScript) {
  const std::string text =
      "f() { cat <<E\\\n; }\n$((1)) `a`\nE\na=(\"${b[1]:-$(c <(d))}\" '\\') 2>&\\";
  for (size_t size = 0; size <= text.size(); ++size) {
    const std::string start = text.substr(0, size);
    EXPECT_FALSE(Scan(ScriptFrom(start), [](const Command&) {}).stopped_at) << start;
  }
}

TEST(Words, AreShownWithoutAVariablesValue) {
  const auto shown = [](const char* source, const char* part) {
    return TextForMessage({part, source}, part);
  };
  EXPECT_EQ(shown("--out=a/b", "a/b"), "a/b");
  EXPECT_EQ(shown("--out=\"$DIR\"/b", "secret/b"), "$DIR/b");
  EXPECT_EQ(shown("KEY=/secret", "/secret"), "$KEY");
  EXPECT_EQ(shown("--export=ALL,KEY=/secret", "/secret"), "");
  EXPECT_EQ(shown("${KEY:-secret}/b", "secret/b"), "${KEY}");
  EXPECT_EQ(shown("\"KEY=secret app >$OUT\"", "out"), "$KEY");
}

}  // namespace
}  // namespace jobglot::shell
