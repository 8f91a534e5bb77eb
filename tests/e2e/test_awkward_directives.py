"""The real sbatch reads awkward text in a directive as that text, and as no further option."""

import json
import re

import pytest

from harness.cli import jobglot
from harness.process import run
from properties.places import TEXTS

# The writer refuses the others, since a directive is one line.
ON_ONE_LINE = [text for text in TEXTS if text and not re.search("[\0\r\n]", text)]


@pytest.mark.parametrize("share", range(4))
def test_sbatch_reads_text_as_text(slurm_cluster, share):
    for text in ON_ONE_LINE[share::4]:
        job = {"name": text, "account": text, "queue": text, "logs": {"error": f"/{text}"},
               "groups": [{"containers": [{"script": "#!/bin/sh\ntrue\n"}]}],
               "native_configs": {"slurm": {"comment": text, "wckey": text}}}
        done = jobglot("convert", "-", "--from", "jobglot", "--to", "slurm", stdin=json.dumps(job))
        assert done.returncode == 0, done.stderr
        said = run("sbatch", "--verbose", "--test-only", stdin=done.stdout, cwd="/").stderr
        (table,) = re.findall(r"(?s)defined options\n(.*)end of defined options", said)
        options = dict(re.findall(r"(?m)^sbatch: ([a-z][\w-]*) *: (.*)$", table))
        expected = dict.fromkeys(("job-name", "account", "partition", "comment", "wckey"), text)
        assert options == {**expected, "error": f"/{text}", "test-only": "set", "verbose": "1"}
