"""The guides that call a daemon, and the README's commands, are run as they are written.

With UPDATE_GOLDEN=1, what the guides show as printed is rewritten instead.
"""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from harness.daemon import FREE_PORTS, Daemon
from harness.manual import SERVED_PAGES, assert_shows, block_with, blocks, transcript
from harness.process import CLI, ROOT, output_of, wait_for
from jobglot.v1.translation_service_pb2 import DESCRIPTOR

README = ROOT / "README.md"
# A Python block is followed by what it prints.
BLOCK = re.compile(r"(?s)```(\w+)\n(.*?)```\n(?:\n```text\n.*?```\n)?")


class Reader:
    """Follows a page. Each daemon gets a free port in place of the one that the page names."""

    def __init__(self, folder, stack):
        self.folder, self.stack, self.addresses = folder, stack, {}

    def adapt(self, text):
        return re.sub(r"127\.0\.0\.1:5005\d", lambda shown: self.addresses[shown[0]], text)

    def shell(self, code):
        if code.startswith("jobglotd "):
            _, _, address, *flags = shlex.split(code)
            self.addresses[address] = self.stack.enter_context(Daemon(*flags)).address
        # test_install.py runs those with pip.
        elif not code.startswith("pip install "):
            output_of("bash", "-e", "-c", code)

    def python(self, code):
        return output_of(sys.executable, "-c", self.adapt(code),
                         env={**os.environ, "PYTHONPATH": str(ROOT / "clients/python")})

    def follow(self, block):
        language, code = block.groups()
        if language == "console":
            return f"```console\n{transcript(code, self.folder, self.adapt)}```\n"
        if language == "python":
            return f"```python\n{code}```\n\n```text\n{self.python(code)}```\n"
        assert language == "sh"
        self.shell(code)
        return block[0]


@pytest.fixture
def reader(folder):
    (folder / "examples").symlink_to(ROOT / "examples")
    with contextlib.ExitStack() as stack:
        yield Reader(folder, stack)


def test_grpcurl_guide(reader):
    if shutil.which("grpcurl") is None:
        pytest.skip("grpcurl is not on the PATH")
    page = SERVED_PAGES[0]
    assert_shows(page, BLOCK.sub(reader.follow, page.read_text()))
    for method in DESCRIPTOR.services_by_name["TranslationService"].methods:
        assert f"TranslationService/{method.name} " in page.read_text()


def test_python_guide(reader):
    for text in ("openssl", "--tls-cert"):
        reader.shell(block_with("docs/interfaces/grpcurl.md", "sh", text))
    page = SERVED_PAGES[1]
    assert_shows(page, BLOCK.sub(reader.follow, page.read_text()))


def test_readme_s_python(reader, daemon):
    reader.addresses["127.0.0.1:50051"] = daemon.address
    (code,) = blocks(README, "python")
    assert "#SBATCH --job-name=hello\n" in reader.python(code)


def readme_command(start):
    (line,) = re.findall(rf"(?m)^{re.escape(start)}.*$", README.read_text())
    return shlex.split(line, comments=True)


@pytest.mark.skipif(CLI != ROOT / "build/bin/jobglot", reason="./dev serve would build anew")
def test_readme_s_dev_serve(reader, folder):
    log = folder / "log"
    ports = [f"{flag}={value}" for flag, value in FREE_PORTS.items()]
    with log.open("w") as output:
        process = subprocess.Popen([*readme_command("./dev serve"), *ports], cwd=ROOT,
                                   stdout=output, stderr=output)

    def serving():
        assert process.poll() is None, log.read_text()
        return re.search(r'"listen": ?"([^"]+)"', log.read_text())

    try:
        reader.addresses["127.0.0.1:50051"] = wait_for(serving, "./dev serve", timeout=1800)[1]
        assert "#SBATCH" in reader.python(*blocks(README, "python"))
    finally:
        process.terminate()
    assert process.wait(timeout=60) == 0


def test_every_other_command_of_the_readme_is_run_somewhere():
    assert shlex.join(readme_command("./dev test")) in (ROOT / ".ci/run").read_text().splitlines()
    commands = [command for block in blocks(README, "sh")
                for command in re.split(r"(?<![|\\])\n", block) if command]
    run_here = ("./dev serve", "./dev test")
    run_by_test_install = ("pip install ./clients/python",)
    run_by_e2e_test_service = ("| kubectl create -f -", "| sbatch")
    assert [command for command in commands
            if not command.startswith(run_here + run_by_test_install)
            and not command.endswith(run_by_e2e_test_service)] == []
