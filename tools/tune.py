"""The calls that `./dev tune` counts branches in: the examples and golden cases, to every target.

The benchmark's inputs are left out, so that it measures jobs which the compiler has not seen.
"""

import contextlib

from bench.instruments import folder_of
from bench.workloads import SITE_WITH_RUNTIME_IMAGE
from harness.daemon import Daemon, Json, Refusal
from harness.process import ROOT

INPUTS = ("examples/*.*", "examples/*/*.sbatch", "tests/golden/cases/*/*/input.*")
# How often each target is asked for.
TARGETS = {"kubernetes": 8, "slurm": 8, "kubernetes:jobset": 1, "kuberay": 1, "ray": 1,
           "skyshift": 1, "gridengine": 1, "htcondor": 1, "pbs": 1, "lsf": 1, "jobglot": 1}


def translate(daemon: Daemon, text: str, target: str) -> None:
    """Translates the file, then the Job that it holds, and reads the result back."""
    source: Json = {"source": {"content": text}, "image": "example.com/tools:1"}
    reply = daemon.call("Translate", {**source, "target": target, "profile": "site"})
    job = daemon.call("Detranslate", {"source": source["source"]})["jobs"][0]
    daemon.call("Translate", {"job": job, "target": target, "image": source["image"]})
    written = "---\n".join(document["content"] for document in reply["documents"])
    daemon.call("Detranslate", {"source": {"content": written}})


def main() -> None:
    texts = [path.read_text() for pattern in INPUTS for path in sorted(ROOT.glob(pattern))]
    with Daemon("--config", folder_of(SITE_WITH_RUNTIME_IMAGE)) as daemon:
        for text in texts:
            for target, times in TARGETS.items():
                with contextlib.suppress(Refusal):
                    for _ in range(times):
                        translate(daemon, text, target)


if __name__ == "__main__":
    main()
