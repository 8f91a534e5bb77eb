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
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

PR_SET_CHILD_SUBREAPER = 36
CLONE_NEWNS, CLONE_NEWUTS, CLONE_NEWUSER = 0x20000, 0x4000000, 0x10000000
MS_BIND, MS_REC, MS_SLAVE = 0x1000, 0x4000, 0x80000
TICK_SECONDS = 0.05
# The one option with which hostname prints the same.
SHORT = "-s"
# The exit codes of a container that cannot start, and of a command that is out of time.
START_FAILED, TIMED_OUT = 128, 124
libc = ctypes.CDLL(None)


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


def unpack_runtime(marked: str, folder: Path) -> None:
    """Puts jobglot-run on PATH, and names its folder for a container runtime to mount."""
    encoded = "".join(line for line in marked.splitlines() if not line.startswith("#"))
    program = folder / "jobglot-run"
    program.write_bytes(lzma.decompress(base64.b64decode(encoded)))
    for path in (folder, program):
        path.chmod(0o755)
    os.environ["PATH"] += f":{folder}"
    os.environ["CLAIM_JOBGLOT_RUNTIME"] = str(folder)


def enter_own_host(name: str, hosts: Path) -> None:
    """Gives this process namespaces in which it has this host name, and this file as /etc/hosts."""
    user, group = os.getuid(), os.getgid()
    if libc.unshare(CLONE_NEWUTS | CLONE_NEWNS | (CLONE_NEWUSER if user else 0)):
        raise PermissionError
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    mounts = [(b"none", b"/", MS_REC | MS_SLAVE), (bytes(hosts), b"/etc/hosts", MS_BIND)]
    for source, target, flags in mounts:
        if libc.mount(source, target, None, ctypes.c_ulong(flags), None):
            raise PermissionError
    socket.sethostname(name)


def start(command: list[str], host_name: str, address: str, folder: Path) -> Any:
    def spawn(first: "Callable[[], None] | None" = None) -> Any:
        return subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=sys.stderr, start_new_session=True,
            preexec_fn=first,
        )

    if not host_name:
        return spawn()
    os.environ["HOSTNAME"] = host_name
    hosts = folder / "hosts"
    hosts.write_text(Path("/etc/hosts").read_text() + f"\n{address} {host_name}\n")
    with contextlib.suppress(subprocess.SubprocessError):
        return spawn(lambda: enter_own_host(host_name, hosts))
    # The node allows no namespaces, so only the variable and the command can give the name.
    real = shutil.which("hostname")
    (folder / "hostname").write_text(
        f"#!{sys.executable} -IS\nimport os, sys\n"
        f"if sys.argv[1:] not in {([], [SHORT])}: os.execv({real!r}, sys.argv)\n"
        f"print({host_name!r})\n"
    )
    (folder / "hostname").chmod(0o755)
    os.environ["PATH"] = f"{folder}:" + os.environ["PATH"]
    return spawn()


def watch(child: Any, time_limit: float, used: float, grace: float) -> tuple[str, list[int]]:
    """What went wrong, or nothing, and the exit codes that stand for it."""
    end = time.monotonic() + time_limit - used
    while (status := child.poll()) is None:
        late = time.monotonic() > end
        if late or select.select([sys.stdin], [], [], TICK_SECONDS)[0]:
            end = time.monotonic() + grace
            signal_all([-child.pid], signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(grace)
            sweep(max(0, end - time.monotonic()))
            if late:
                return f"passed the time limit of {time_limit} s", [TIMED_OUT]
            return "stopped", []
    sweep(1)
    if status < 0:
        return f"killed by signal {-status}", [128 - status]
    return (f"exit status {status}", [status]) if status else ("", [])


def keep(settings: dict[str, Any], folder: Path) -> tuple[str, list[tuple[str, int]]]:
    """What went wrong, or nothing, and the exit code of each container that has failed."""
    if runtime := os.environ.pop("JOBGLOT_RUNTIME", ""):
        unpack_runtime(runtime, folder)
    # A script with several containers adds a line such as "container_NAME 3" for each failure.
    listed = folder / "exits"
    listed.touch()
    os.environ["JOBGLOT_EXITS"] = str(listed)
    try:
        child = start(settings["command"], settings["host_name"], settings["address"], folder)
    except OSError as error:
        return f"cannot start: {error}", [(settings["container"], START_FAILED)]
    problem, codes = watch(child, settings["time_limit"], settings["time_used"], settings["grace"])
    lines = [line.partition("_")[2].split() for line in listed.read_text().splitlines()]
    exits = [(container, int(code)) for container, code in lines]
    return problem, exits or [(settings["container"], code) for code in codes]


# Ray kills the children of a worker that ends, but not the orphans.
if __name__ == "__main__" and os.fork() == 0:
    # A shell cannot trap a signal that it finds ignored, as under a Ray that nohup started.
    for ignorable in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(ignorable, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryDirectory(prefix="jobglot-") as made:
        verdict = keep(json.loads(sys.stdin.readline()), Path(made))
    print(json.dumps(verdict))
