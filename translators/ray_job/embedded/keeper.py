"""Runs one command for the driver, and ends every process that the command started.

Standard input gives the settings on one line; its end means stop, so the loss of the Ray worker
does too. Standard output takes the verdict, and standard error what the command prints.
"""

import base64
import contextlib
import ctypes
import json
import lzma
import os
import select
import signal
import subprocess
import sys
import tempfile
import time

PR_SET_CHILD_SUBREAPER = 36
TICK_SECONDS = 0.05


def descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, ValueError), open(f"/proc/{pid}/stat", "rb") as stat:
            state, parent = stat.read().rpartition(b")")[2].split()[:2]
            if state != b"Z":
                children.setdefault(int(parent), []).append(int(pid))
    found = [os.getpid()]
    for parent_pid in found:
        found += children.pop(parent_pid, [])
    return found[1:]


def signal_all(pids: list[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(OSError):
            os.kill(pid, number)


def sweep(patience: float) -> None:
    """Ends what is left, by force once the patience has run out."""
    end = time.monotonic() + patience
    signal_all(descendants(), signal.SIGTERM)
    while (left := descendants()) and time.monotonic() < end + 10:
        if time.monotonic() >= end:
            signal_all(left, signal.SIGKILL)
        time.sleep(TICK_SECONDS)


def unpack_runtime(marked: str, stack: contextlib.ExitStack) -> None:
    """Puts jobglot-run on PATH, and names its folder for a container runtime to mount."""
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="jobglot-"))
    encoded = "".join(line for line in marked.splitlines() if not line.startswith("#"))
    with open(f"{folder}/jobglot-run", "wb") as program:
        program.write(lzma.decompress(base64.b64decode(encoded)))
    for path in (folder, program.name):
        os.chmod(path, 0o755)
    os.environ["PATH"] += f":{folder}"
    os.environ["CLAIM_JOBGLOT_RUNTIME"] = folder


def keep(command: list[str], time_limit: float, grace: float) -> str:
    """What went wrong, or nothing."""
    try:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=sys.stderr, start_new_session=True
        )
    except OSError as error:
        return f"cannot start: {error}"
    end = time.monotonic() + time_limit
    while (status := child.poll()) is None:
        late = time.monotonic() > end
        if late or select.select([sys.stdin], [], [], TICK_SECONDS)[0]:
            end = time.monotonic() + grace
            signal_all([-child.pid], signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(grace)
            sweep(max(0, end - time.monotonic()))
            return f"passed the time limit of {time_limit} s" if late else "stopped"
    sweep(1)
    if status < 0:
        return f"killed by signal {-status}"
    return f"exit status {status}" if status else ""


# Ray kills the children of a worker that ends, but not the orphans.
if __name__ == "__main__" and os.fork() == 0:
    # A shell cannot trap a signal that it finds ignored, as under a Ray that nohup started.
    for ignorable in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(ignorable, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with contextlib.ExitStack() as cleanup:
        if runtime := os.environ.pop("JOBGLOT_RUNTIME", ""):
            unpack_runtime(runtime, cleanup)
        verdict = keep(**json.loads(sys.stdin.readline()))
    print(json.dumps(verdict))
