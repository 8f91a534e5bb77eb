"""Calls that go on in the background while a test changes things."""

import threading
from collections.abc import Callable, Hashable

from harness.process import wait_for

PAUSE = 0.005


class ContinuousCalls:
    """Repeats `call` throughout a `with` block, which fails if any call raises."""

    def __init__(self, call: Callable[[], Hashable]) -> None:
        self.count = 0
        # What the calls returned, in order, without immediate repeats.
        self.answers: list[Hashable] = []
        self._call = call
        self._failures: list[Exception] = []
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._repeat)

    def __enter__(self) -> "ContinuousCalls":
        self._thread.start()
        self._await_fresh_call()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._await_fresh_call()
        finally:
            self._stopping.set()
            self._thread.join()
        if self._failures:
            summary = f"{len(self._failures)} of {self.count} calls failed"
            raise AssertionError(summary) from self._failures[0]

    def _await_fresh_call(self) -> None:
        wanted = self.count + 2
        wait_for(lambda: self.count >= wanted or None, "a call to end")

    def _repeat(self) -> None:
        while not self._stopping.wait(PAUSE):
            try:
                answer = self._call()
                if self.answers[-1:] != [answer]:
                    self.answers.append(answer)
            except Exception as failure:
                self._failures.append(failure)
            self.count += 1
