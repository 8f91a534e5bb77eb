"""What holds for all the Python tests."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from _pytest.terminal import TerminalReporter

from harness.daemon import Daemon
from harness.samples import PROFILES
from harness.testbed import Managers


def pytest_configure(config: pytest.Config) -> None:
    # Here rather than in e2e/, whose conftest the first process of a parallel run may never load.
    config.add_cleanup(Managers().stop_started)


def pytest_terminal_summary(terminalreporter: TerminalReporter) -> None:
    """Names each skipped test; pytest's own list gives only the line that skipped it."""
    for report in terminalreporter.stats.get("skipped", []):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        terminalreporter.write_line(f"SKIPPED {report.nodeid}: {reason}", yellow=True)


@pytest.fixture(scope="session")
def config(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A file with the profile "site"."""
    path = tmp_path_factory.mktemp("config") / "profiles.yaml"
    path.write_text(PROFILES)
    return path


@pytest.fixture(scope="session")
def daemon(config: Path) -> Iterator[Daemon]:
    """One daemon for all the tests that leave its life alone and do not count its calls."""
    with Daemon("--config", config) as running:
        yield running
