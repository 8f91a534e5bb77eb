"""The pages that call a daemon are run as they are written, and so is each command of the README.

With UPDATE_GOLDEN=1, what the pages show as printed is rewritten instead.
tests/e2e/test_service.py follows the pages that need a cluster.
"""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

import jobglot
from harness.daemon import FREE_PORTS
from harness.manual import CLUSTER_PAGES, PROMPT, SERVED_PAGES, block_with
from harness.process import CLI, ROOT, wait_for
from harness.reader import BLOCK, RUN_ELSEWHERE, Reader
from jobglot.v1.translation_service_pb2 import DESCRIPTOR

INLINE_COMMAND = re.compile(
    r"`((?:\./|(?:jobglotd?|kubectl|sbatch|scontrol|squeue|curl|grpcurl|pip|python3|go) )[^`]*)`")


@pytest.mark.parametrize("page", SERVED_PAGES, ids=lambda page: page.name)
def test_a_reader_gets_what_the_page_shows(page):
    with Reader() as reader:
        reader.follow(page)


@pytest.mark.parametrize("text, words", [
    ("```sh\nfalse | cat\ntrue\n```\n", "this failed"),
    ("```python\nraise KeyError\n```\n", "KeyError"),
    ("```console\n$ echo new\nold\n```\n", "-old"),
], ids=["sh", "python", "console"])
def test_a_reader_notices_a_wrong_page(text, words, folder, monkeypatch):
    monkeypatch.delenv("UPDATE_GOLDEN", raising=False)
    (folder / "page.md").write_text(text)
    with Reader() as reader, pytest.raises(AssertionError, match=words):
        reader.follow(folder / "page.md")


def commands_not_run(text):
    """Code that a Reader passes over, and commands in the prose that no block has."""
    code = "".join(block[2] for block in BLOCK.finditer(text))
    prose = BLOCK.sub("", text)
    return [*re.findall(r"(?m)^(?: *```| *~~~| {4}).+", prose),
            *(block[2] for block in BLOCK.finditer(text)
              if block[1] == "console" and not PROMPT.match(block[2])),
            *(each for each in INLINE_COMMAND.findall(prose) if each not in code)]


@pytest.mark.parametrize("page", CLUSTER_PAGES, ids=lambda page: page.name)
def test_every_command_of_a_page_is_run(page):
    assert commands_not_run(page.read_text()) == []


@pytest.mark.parametrize("text", ["```bash\nls\n```\n", "```console\nls\n```\n", "Run:\n\n    ls\n",
                                  "Run `kubectl get pods`.\n"], ids=range(4))
def test_a_command_that_is_not_run_is_noticed(text):
    assert commands_not_run(text) != []


def test_what_a_reader_leaves_out_is_run_elsewhere():
    left_out = [(page.name, line.partition("  #")[0].strip())
                for page in CLUSTER_PAGES for line in page.read_text().splitlines()
                if line.startswith(RUN_ELSEWHERE)]
    # By test_readme_s_dev_serve, by CI, and by test_install.py.
    assert left_out == [("README.md", "./dev serve"), ("README.md", "./dev test"),
                        ("orchestrate.md", "pip install ./clients/python")]
    assert "./dev test" in (ROOT / ".ci/run").read_text().splitlines()


def test_the_reference_has_every_method():
    api = (ROOT / "docs/interfaces/api.md").read_text()
    python = (ROOT / "docs/interfaces/python.md").read_text()
    for method in DESCRIPTOR.services_by_name["TranslationService"].methods:
        assert f"| `{method.name}` |" in api
        assert f"`{re.sub(r'(?<=.)(?=[A-Z])', '_', method.name).lower()}(" in python


@pytest.mark.skipif(CLI != ROOT / "build/bin/jobglot", reason="./dev serve would build anew")
def test_readme_s_dev_serve(folder):
    line = block_with("README.md", "sh", "./dev serve").partition("\n")[0]
    log = folder / "log"
    ports = [f"{flag}={value}" for flag, value in FREE_PORTS.items()]
    with log.open("w") as output:
        process = subprocess.Popen([*shlex.split(line, comments=True), *ports], cwd=ROOT,
                                   stdout=output, stderr=output)

    def serving():
        assert process.poll() is None, log.read_text()
        return re.search(r'"listen": ?"([^"]+)"', log.read_text())

    try:
        with jobglot.Client(wait_for(serving, "./dev serve", timeout=1800)[1]) as client:
            assert "#SBATCH" in client.translate(Path("a.yaml"), "slurm").documents[0].content
    finally:
        process.terminate()
    assert process.wait(timeout=60) == 0
