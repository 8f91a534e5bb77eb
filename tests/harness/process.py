"""Running commands and waiting for things."""

import os
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
CLI = Path(os.environ.get("JOBGLOT", ROOT / "build/bin/jobglot")).absolute()

Result = subprocess.CompletedProcess[str]
T = TypeVar("T")


def run(*argv: str | Path, stdin: str | bytes = "", timeout: float = 120, **options: Any) -> Result:
    """Runs a command and captures its output, with line ends and stray bytes left as they are."""
    data = stdin.encode(errors="surrogateescape") if isinstance(stdin, str) else stdin
    done = subprocess.run(argv, input=data, capture_output=True, timeout=timeout, **options)
    out, err = (each.decode(errors="surrogateescape") for each in (done.stdout, done.stderr))
    return subprocess.CompletedProcess(argv, done.returncode, out, err)


def output_of(*argv: str | Path, **options: Any) -> str:
    """The standard output of a command that must succeed."""
    done = run(*argv, **options)
    if done.returncode != 0:
        raise AssertionError(f"{argv[0]} exited {done.returncode}:\n{done.stderr or done.stdout}")
    return done.stdout


def wait_for(probe: Callable[[], T | None], what: str, timeout: float = 180) -> T:
    """Polls until the probe returns something other than None."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while (found := probe()) is None:
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(2 * pause, 1)
    return found


def program(name: str) -> Path:
    """A built program. JOBGLOT names the command line; the daemon is looked for beside it."""
    path = CLI if name == "jobglot" else CLI.with_name(name)
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing: run ./dev build, or set JOBGLOT")
    return path


def has_ipv6() -> bool:
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True
