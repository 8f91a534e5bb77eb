import asyncio
import contextlib
import functools
import os
import threading

import pytest

import jobglot
from harness.manual import block_with
from harness.process import CLI, output_of
from harness.samples import MANY_ERRORS, MISSPELT, SCRIPT, job_file


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, which holds the samples."""
    monkeypatch.chdir(tmp_path)
    samples = {"a.yaml": job_file("first"), "b.yaml": job_file("second"), "bad.yaml": MISSPELT,
               "many.yaml": MANY_ERRORS, "hello.sbatch": SCRIPT}
    for name, text in samples.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """The build that is under test, installed as the manual says and then moved."""
    path = tmp_path_factory.mktemp("installed")
    (path / "build").symlink_to(CLI.parents[1])
    commands = block_with("docs/interfaces/install.md", "sh", "cmake --install")
    output_of("bash", "-e", "-c", commands, cwd=path,
              env={**os.environ, "PREFIX": str(path / "first")})
    return (path / "first").rename(path / "prefix")


class Awaited:
    """An AsyncClient behind blocking methods, so that one test serves both clients."""

    def __init__(self, *arguments, **settings):
        async def make():
            return jobglot.AsyncClient(*arguments, **settings)

        self._client = self._wait(make())

    def __getattr__(self, name):
        return lambda *each, **named: self._wait(getattr(self._client, name)(*each, **named))

    def _wait(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, background_loop()).result()


@functools.cache
def background_loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


@pytest.fixture(params=[jobglot.Client, Awaited], ids=["blocking", "asyncio"])
def connect(request):
    """Makes clients of either kind, and closes them after the test."""
    with contextlib.ExitStack() as stack:
        yield lambda *each, **named: stack.enter_context(
            contextlib.closing(request.param(*each, **named)))
