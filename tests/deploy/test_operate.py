"""The commands of docs/operate.md that need no cluster, and that the page has no untested one."""

import json
import re
import shlex

import jsonschema
import yaml

from harness.cli import jobglot
from harness.daemon import Daemon
from harness.manual import block_with, blocks
from harness.operate import ON_KUBERNETES, ON_ONE_MACHINE, ON_SLURM, PAGE, following
from harness.process import ROOT, wait_for

NODE = {"apiVersion": "v1", "kind": "Node",
        "status": {"allocatable": {"cpu": "8", "memory": "32Gi"},
                   "nodeInfo": {"kubeletVersion": "v1.31.2"}}}


def test_every_command_of_the_page_is_run_by_a_test():
    page = ROOT / PAGE
    tested = {block_with(PAGE, "sh", text) for text in ON_ONE_MACHINE + ON_SLURM + ON_KUBERNETES}
    assert set(blocks(page, "sh")) == tested
    # Nor does a command stand in another kind of block, or in a sentence.
    rest = re.sub(r"(?s)```(sh|yaml)\n.*?```\n", "", page.read_text())
    assert re.findall(r"```|(?m:^    .*)|`[^` \n]+ [^`\n]*`", re.sub(r"`[^`\s]+`", "", rest)) == []


def test_a_profile_is_checked_and_served(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with following(ON_ONE_MACHINE, tmp_path) as reader:
        reader.profiles.parent.mkdir()
        reader.profiles.write_text(
            jobglot("profile", "init", "--name=lab", stdin=json.dumps(NODE)).stdout)
        reader.complete_the_profile()
        assert "current; profiles: lab" in reader.run("config check").stdout
        jsonschema.validate(yaml.safe_load(reader.profiles.read_text()),
                            json.loads((tmp_path / "site/config.schema.json").read_text()))

        _, *flags = shlex.split(reader.block("jobglotd"))
        with Daemon(*flags) as daemon:
            ports = {"127.0.0.1:50051": daemon.address, "127.0.0.1:9464": daemon.metrics_address}
            asked = reader.run("127.0.0.1:9464", ports)
            assert "site/profiles.yaml: current" in asked.stdout
            assert "image: ubuntu:24.04" in asked.stdout
            assert re.search(r'note: .*"ubuntu:24.04".* profile "lab"', asked.stderr)
            assert 'method="Translate",profile="lab",status="OK"} 1\n' in asked.stdout

            reader.edit_the_profile("default_image", "default_imgae")
            checked = reader.attempt("config check")
            assert checked.returncode == 1 and re.match(r"site/profiles.yaml:\d+: ", checked.stderr)
            wait_for(lambda: 'state="stale"' in str(daemon.metrics()) or None, "the stale state")
            asked = reader.attempt("127.0.0.1:9464", ports)
            assert asked.returncode == 1 and re.search("(?s)stale.*default_imgae", asked.stdout)
