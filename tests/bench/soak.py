"""A million good and bad calls, and the daemon's memory along the way."""

import collections

import grpc

from bench import workloads
from bench.instruments import Call, file_of, folder_of, load, megabytes, print_table
from harness.daemon import Daemon
from harness.process import ROOT
from harness.samples import MISSPELT

STEPS, CALLS_EACH = 10, 100_000


def mix(daemon: Daemon) -> list[Call]:
    formats = [backend["name"] for backend in daemon.call("ListBackends", {})["backends"]]
    files = [path.read_text() for path in sorted((ROOT / "examples").iterdir())
             if path.suffix in (".sbatch", ".yaml", ".json")]
    broken = [text[:len(text) // 3] + '\n"[' for text in files] + [MISSPELT, "[" * 200, "\0"]
    garbage = Call("Translate", {})
    garbage.framed = file_of(b"\0\0\0\0\3\xff\xff\xff")
    return [
        *(Call("Translate", workloads.of_job(target)) for target in [*formats, "no such format"]),
        *(Call("Translate", workloads.of_file(text, formats[number % len(formats)]))
          for number, text in enumerate(files + broken)),
        *(Call("Detranslate", {"source": {"content": text}}) for text in files[:3] + broken[:3]),
        Call("Translate", workloads.queued(0)), Call("Translate", workloads.queued(99)),
        Call("Validate", {"job": workloads.job(), "targets": [{"format": f} for f in formats]}),
        Call("BatchTranslate", {"requests": [workloads.of_job("slurm"), {}] * 2}),
        Call("ListQueues", {}), Call("ListBackends", {}), Call("GetConfigStatus", {}), garbage,
    ]


def main() -> None:
    statuses: collections.Counter[str] = collections.Counter()
    sizes = []
    with Daemon("--config", folder_of(workloads.sites(3))) as daemon:
        calls = mix(daemon)
        for _ in range(STEPS):
            statuses.update(load(daemon, calls, CALLS_EACH).statuses)
            sizes.append(f"{megabytes(daemon):.1f}")
    names = {str(code.value[0]): code.name for code in grpc.StatusCode}
    print_table(("Thousands of calls", *(str(step * CALLS_EACH // 1000)
                                         for step in range(1, STEPS + 1))), ("Resident MB", *sizes))
    print(f"{len(calls)} kinds of call:",
          ", ".join(f"{count:,} {names.get(code, code)}" for code, count in statuses.items()), "\n")
