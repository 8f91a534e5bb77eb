"""The operator's reference names every flag of the daemon and every key of a profile."""

import json
import re

from harness.cli import jobglot
from harness.process import ROOT, output_of, program


def words_of(*patterns):
    return {word for pattern in patterns for page in ROOT.glob(pattern)
            for word in re.findall(r"[\w-]+", page.read_text())}


def test_every_flag_of_the_daemon_is_named():
    flags = set(re.findall(r"(?m)^  (--[\w-]+)", output_of(program("jobglotd"), "--help")))
    assert "--http-listen" in flags
    assert flags - words_of("docs/service/*.md", "docs/profiles/*.md") == {"--version"}


def test_every_key_of_a_profile_is_named():
    schema = json.loads(jobglot("schema", "config").stdout)
    common = schema["properties"]["profiles"]["items"]["properties"]
    kubernetes, slurm, ray = (common[each]["properties"] for each in ("kubernetes", "slurm", "ray"))
    keys = {*common, *kubernetes, *kubernetes["co-pilot"]["properties"], *slurm, *ray,
            *slurm["partitions"]["items"]["properties"]}
    # These two formats have no section.
    assert keys - {"jobglot", "skyshift"} - words_of("docs/profiles/*.md") == set()
