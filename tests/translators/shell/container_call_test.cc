#include "translators/shell/container_call.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/support/testing.h"

namespace jobglot::shell {
namespace {

using ::testing::ElementsAre;

TEST(CommandLine, RunsAShellScriptAsAnArgument) {
  v1::Container container;
  container.set_script("#! /bin/bash -l\necho $1\n");
  container.add_args("x");
  EXPECT_THAT(CommandLineOf(container),
              ElementsAre("/bin/bash", "-l", "-c", container.script(), "jobglot-script"));
}

TEST(CommandLine, IsLiftedBack) {
  for (const absl::string_view yaml :
       {R"({script: "#!/bin/sh\necho $$\n"})", R"({script: "#!/bin/sh\nsrun $0\n", args: [a]})",
        R"({script: "#!/usr/bin/env python3\n", wrapper: 'exec "$@"'})",
        R"y({wrapper: "echo $$", command: ["$(A)"], expand_references: true})y"}) {
    v1::Container original;
    testing::FillFromYaml(yaml, original);
    const std::vector<std::string> words = CommandLineOf(original);
    v1::Container read = original;
    read.clear_script();
    read.clear_wrapper();
    read.mutable_command()->Assign(words.begin(), words.end());
    ReadBackCommandLine(read);
    EXPECT_EQ(testing::YamlOf(read), testing::YamlOf(original));
  }
}

TEST(CommandLine, LeavesAPersonsCommandAlone) {
  for (const absl::string_view yaml :
       {"{command: [sh, -c, echo]}", R"({command: [bash, -c, "#!/bin/bash\necho"]})",
        R"({command: [/bin/sh, -c, "#!/bin/sh\necho"], args: [zero]})"}) {
    v1::Container container;
    testing::FillFromYaml(yaml, container);
    const std::string before = testing::YamlOf(container);
    ReadBackCommandLine(container);
    EXPECT_EQ(testing::YamlOf(container), before);
  }
}

}  // namespace
}  // namespace jobglot::shell
