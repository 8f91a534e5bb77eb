"""Files of configuration that change under a running daemon."""

import os
import time

import pytest

from harness.daemon import Daemon, Refusal
from harness.process import wait_for

BROKEN = "profiles:\n  - name: a\n    default_imgae: x\n"
JOB = {"groups": [{"containers": [{"command": ["true"]}]}]}


def profile(name, image):
    return f"profiles: [{{name: {name}, default_image: '{image}'}}]\n"


def image_of(daemon, name):
    try:
        reply = daemon.call("Translate", {"job": JOB, "target": "kubernetes", "profile": name})
    except Refusal as refusal:
        assert refusal.diagnostics[0]["code"] == "UNKNOWN_PROFILE"
        return None
    return reply["documents"][0]["content"].split("image: ")[1].split()[0]


def sources(daemon):
    listed = daemon.call("GetConfigStatus", {}).get("sources", [])
    return {os.path.basename(each["name"]): each for each in listed}


def states(daemon):
    return {name: each["state"].removeprefix("SOURCE_STATE_")
            for name, each in sources(daemon).items()}


def until(probe, wanted):
    wait_for(lambda: probe() == wanted or None, str(wanted), timeout=60)


def test_a_bad_file_keeps_its_last_good_version_and_holds_up_no_other(tmp_path):
    a, b = tmp_path / "a.yaml", tmp_path / "b.yaml"
    a.write_text(profile("a", "one"))
    with Daemon("--config", tmp_path, "--removal-grace=0") as daemon:
        first = daemon.call("ListBackends", {})["config_revision"]
        a.write_text(BROKEN)
        until(lambda: states(daemon), {"a.yaml": "STALE"})
        assert daemon.call("ListBackends", {})["config_revision"] == first
        assert "line 3" in sources(daemon)["a.yaml"]["reason"]
        series = f'kind="file",reason="UNKNOWN_FIELD",source="{a}",state="stale"'
        assert daemon.metrics()[f"jobglot_config_source{{{series}}}"] == 1

        b.write_text(profile("b", "two"))
        until(lambda: image_of(daemon, "b"), "two")
        assert image_of(daemon, "a") == "one"

        a.unlink()
        until(lambda: states(daemon), {"b.yaml": "CURRENT"})
        assert image_of(daemon, "a") is None
        assert not [each for each in daemon.metrics() if str(a) in each]
        logged = [(each["event"], each.get("state")) for each in daemon.log()
                  if each.get("source") == str(a)]
    assert logged == [("config_source", "current"), ("config_source", "stale"),
                      ("config_source_removed", None)]


def test_a_mounted_config_map_is_followed(tmp_path):
    def swap(version, image):
        (tmp_path / version / "nested").mkdir(parents=True)
        (tmp_path / version / "a.yaml").write_text(profile("a", image))
        (tmp_path / version / "nested/b.yaml").write_text(profile("b", image))
        (tmp_path / "..data_tmp").symlink_to(version)
        (tmp_path / "..data_tmp").rename(tmp_path / "..data")

    swap("..2026_01", "one")
    for name in "a.yaml", "nested":
        (tmp_path / name).symlink_to(f"..data/{name}")
    with Daemon("--team-config", tmp_path) as daemon:
        assert states(daemon) == {"a.yaml": "CURRENT", "b.yaml": "CURRENT"}
        swap("..2026_02", "two")
        until(lambda: (image_of(daemon, "a"), image_of(daemon, "b")), ("two", "two"))


def test_it_starts_whatever_the_sources_hold(tmp_path):
    folder = tmp_path / "config"
    folder.mkdir()
    (folder / "good.yaml").write_text(profile("good", "one"))
    (folder / "broken.yaml").write_text(BROKEN)
    (folder / "binary.yaml").write_bytes(bytes(range(256)))
    (folder / "dangling.yaml").symlink_to("nowhere")
    (folder / "loop").symlink_to(".")
    (folder / os.fsdecode(b"\xff.yaml")).write_text(BROKEN)
    os.mkfifo(folder / "pipe.yaml")
    late = tmp_path / "late.yaml"
    with Daemon("--config", folder, "--config", late, "--removal-grace=1") as daemon:
        found = states(daemon)
        assert found.pop("good.yaml") == "CURRENT"
        assert list(found.values()) == 6 * ["REJECTED"]
        late.write_text(profile("late", "two"))
        until(lambda: image_of(daemon, "late"), "two")
        late.unlink()
        until(lambda: image_of(daemon, "late"), None)


def test_the_file_that_serves_a_name_keeps_it(tmp_path):
    (tmp_path / "b.yaml").write_text(profile("p", "first"))
    with Daemon("--config", tmp_path) as daemon:
        (tmp_path / "a.yaml").write_text(profile("p", "second"))
        until(lambda: states(daemon), {"a.yaml": "CONFLICT", "b.yaml": "CONFLICT"})
        assert image_of(daemon, "p") == "first"
    with Daemon("--config", tmp_path) as cold:
        assert image_of(cold, "p") == "second"


@pytest.mark.parametrize("flag, cached, image", [
    ("--team-config", True, "own"), ("--team-config", False, None), ("--config", True, "own")])
def test_a_stray_copy_wins_no_name_at_a_restart(tmp_path, flag, cached, image):
    folder = tmp_path / "config"
    folder.mkdir()
    flags = [flag, folder, *(["--cache-dir", tmp_path / "cache"] if cached else [])]
    (folder / "p.yaml").write_text(profile("p", "own"))
    with Daemon(*flags) as daemon:
        (folder / "p.bak.yaml").write_text(profile("p", "stray"))
        until(lambda: states(daemon), {"p.yaml": "CONFLICT", "p.bak.yaml": "CONFLICT"})
        assert image_of(daemon, "p") == "own"
    with Daemon(*flags) as daemon:
        assert image_of(daemon, "p") == image


def test_what_is_gone_for_a_moment_is_still_served(tmp_path):
    folder, away, cache = tmp_path / "config", tmp_path / "away", tmp_path / "cache"
    folder.mkdir()
    (folder / "a.yaml").write_text(profile("a", "one"))
    flags = "--config", folder, "--cache-dir", cache, "--removal-grace=600"
    with Daemon(*flags) as daemon:
        folder.rename(away)
        until(lambda: states(daemon), {"config": "REJECTED", "a.yaml": "CURRENT"})
        assert image_of(daemon, "a") == "one"
    with Daemon(*flags) as daemon:
        assert image_of(daemon, "a") == "one"
        away.rename(folder)
        until(lambda: states(daemon), {"a.yaml": "CURRENT"})
        (folder / "a.yaml").unlink()
        time.sleep(1)
        (folder / "a.yaml").write_text(BROKEN)
        until(lambda: states(daemon), {"a.yaml": "STALE"})
        assert image_of(daemon, "a") == "one"


@pytest.mark.parametrize("cached, image", [(True, "one"), (False, None)])
def test_a_restart_beside_a_bad_file(tmp_path, cached, image):
    path = tmp_path / "a.yaml"
    flags = ["--config", path, *(["--cache-dir", tmp_path / "cache"] if cached else [])]
    path.write_text(profile("a", "one"))
    with Daemon(*flags):
        pass
    path.write_text(BROKEN)
    with Daemon(*flags) as daemon:
        assert image_of(daemon, "a") == image


def test_a_cache_that_cannot_be_written_stops_nothing_and_is_tried_again(tmp_path):
    path, obstacle = tmp_path / "a.yaml", tmp_path / "disk"
    obstacle.touch()
    path.write_text(profile("a", "one"))
    with Daemon("--config", path, "--cache-dir", obstacle / "cache") as daemon:
        assert image_of(daemon, "a") == "one"
        assert "cache_failed" in [each["event"] for each in daemon.log()]
        obstacle.unlink()
        wait_for(lambda: (obstacle / "cache/last-good.json").exists() or None, "the cache")
    path.write_text(BROKEN)
    with Daemon("--config", path, "--cache-dir", obstacle / "cache") as daemon:
        assert image_of(daemon, "a") == "one"


def test_a_team_reads_nothing_of_the_daemons(tmp_path, monkeypatch):
    monkeypatch.setenv("SITE_NAME", "west")
    monkeypatch.setenv("OWN_TOKEN", "hush")
    folder = tmp_path / "teams"
    folder.mkdir()
    for name, variable in ("open", "SITE_NAME"), ("closed", "OWN_TOKEN"):
        section = f"{{default-env-vars-from-env: {{A: {variable}}}}}"
        (folder / f"{name}.yaml").write_text(f"profiles: [{{name: {name}, kubernetes: {section}}}]")
    (tmp_path / "private").write_text("hush: 1\n")
    (folder / "link.yaml").symlink_to(tmp_path / "private")
    with Daemon("--team-config", folder, "--allow-env", "SITE_*") as daemon:
        assert states(daemon) == {"open.yaml": "CURRENT", "closed.yaml": "REJECTED",
                                  "link.yaml": "REJECTED"}
        reply = daemon.call("Translate", {"job": JOB, "target": "kubernetes", "profile": "open",
                                          "image": "i"})
        assert "value: west" in reply["documents"][0]["content"]
        assert "hush" not in str(sources(daemon)) + daemon.log_text()
