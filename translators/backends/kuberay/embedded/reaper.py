"""Runs `ray start`, and afterwards kills every process that it has left behind.

Ray stops only its own children. An agent that is still starting outlives it, and so does whatever
the entrypoint has put in the background.
"""

import contextlib
import ctypes
import os
import signal
import sys

PR_SET_CHILD_SUBREAPER = 36


def signal_children(number: int) -> bool:
    found = False
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                os.kill(int(pid), number)
                found = True
    return found


# Each orphan below this process becomes its child.
ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
ray = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, setsigmask=[])
signal.signal(signal.SIGTERM, lambda *_: signal_children(signal.SIGTERM))
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
while (ended := os.wait())[0] != ray:
    pass
while signal_children(signal.SIGKILL):
    os.wait()
sys.exit(ended[1] != 0)
