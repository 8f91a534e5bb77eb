"""Times a change of configuration until it is served.

It needs what ./dev e2e needs, for an API server of its own.
"""

import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness.api_server import ApiServer
from harness.daemon import Daemon
from harness.teams import Teams, await_source, profile
from harness.testbed import Managers
from harness.webhook import config_map

ROUNDS = 20
OTHER_TEAMS = 100


def many_profiles(count: int, tag: int = 0) -> str:
    return "profiles:\n" + "".join(f"- {{name: p{each}, default_image: 'image:{tag}'}}\n"
                                   for each in range(count))


def measure(what: str, daemon: Daemon, name: str, change: Callable[[int], object]) -> None:
    """From the start of `change` until the profile gives a job the image with the round's tag."""
    job = {"groups": [{"containers": [{"command": ["true"]}]}]}
    request = {"job": job, "target": "kubernetes", "profile": name}
    times = []
    for tag in range(1, ROUNDS + 1):
        time.sleep(random.uniform(0.3, 0.55))  # Out of step with the daemon's looks.
        start = time.monotonic()
        change(tag)
        while f"image:{tag}\n" not in daemon.call("Translate", request)["documents"][0]["content"]:
            time.sleep(0.005)
        times.append(1000 * (time.monotonic() - start))
    print(f"{what}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def measure_files(folder: Path) -> None:
    def swap(tag: int) -> None:
        (folder / f"..{tag}").mkdir()
        (folder / f"..{tag}/site.yaml").write_text(profile(tag))
        (folder / "..next").symlink_to(f"..{tag}")
        (folder / "..next").rename(folder / "..data")

    file = folder / "site.yaml"
    file.write_text(profile(0))
    with Daemon("--config", folder) as daemon:
        measure("file", daemon, "site", lambda tag: file.write_text(profile(tag)))
    swap(0)
    file.unlink()
    file.symlink_to("..data/site.yaml")
    with Daemon("--config", folder) as daemon:
        measure("link swap", daemon, "site", swap)


def measure_config_maps(teams: Teams) -> None:
    def apply(tag: int) -> None:
        teams.server.kubectl("apply", "--server-side", "--force-conflicts", "--namespace=red",
                             "--filename=-", stdin=json.dumps(config_map(profile(tag), "jobglot")))

    def put(tag: int) -> None:
        teams.put("red", profile(tag))

    def put_after_large(tag: int) -> None:
        teams.put("large", many_profiles(2000, tag))
        put(tag)

    put(0)
    with teams.daemon(timeout=60) as daemon:
        measure("kubectl apply", daemon, "red/site", apply)
        measure("request", daemon, "red/site", put)
        for team in range(OTHER_TEAMS):
            teams.put(f"team-{team}", many_profiles(10))
        for team in range(OTHER_TEAMS):
            await_source(daemon, f"team-{team}/jobglot", "CURRENT")
        measure("request, beside 1,000 profiles", daemon, "red/site", put)
        measure("request, after another's 2,000", daemon, "red/site", put_after_large)


def main() -> None:
    managers = Managers()
    with tempfile.TemporaryDirectory() as files, tempfile.TemporaryDirectory() as state:
        measure_files(Path(files))
        try:
            managers.require("kubernetes")
            with ApiServer(Path(state)) as server, Teams(server, Path(state)) as teams:
                measure_config_maps(teams)
        finally:
            managers.stop_started()
