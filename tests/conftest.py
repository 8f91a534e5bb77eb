"""What holds for all the Python tests."""

import pytest
from _pytest.terminal import TerminalReporter

from harness.testbed import Managers


def pytest_configure(config: pytest.Config) -> None:
    # Here rather than in e2e/, whose conftest the first process of a parallel run may never load.
    config.add_cleanup(Managers().stop_started)


def pytest_terminal_summary(terminalreporter: TerminalReporter) -> None:
    """Names each skipped test; pytest's own list gives only the line that skipped it."""
    for report in terminalreporter.stats.get("skipped", []):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        terminalreporter.write_line(f"SKIPPED {report.nodeid}: {reason}", yellow=True)
