"""jobglot config check, and jobglot config status."""

import json
import socket
import textwrap
from pathlib import Path

import pytest
import yaml

from harness.certificates import KeyPair
from harness.cli import jobglot
from harness.daemon import Daemon
from harness.process import ROOT, output_of, wait_for
from harness.samples import MISSPELT_PROFILES, PROFILES
from harness.webhook import WebhookClient, config_map

SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"
PLUGIN = "backends: [{name: lab, endpoint: 'lab.team.svc:7001'}]\n"
READS_HOME = "profiles: [{name: env, kubernetes: {default-env-vars-from-env: {A: HOME}}}]\n"


def manifest(text, name="site", labels='{jobglot.io/config: "true"}'):
    """The text's first line is the manifest's eighth."""
    return (f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n  labels: {labels}\n"
            f"data:\n  profiles.yaml: |\n{textwrap.indent(text, '    ')}")


def check(*arguments, stdin=""):
    return jobglot("config", "check", *arguments, stdin=stdin)


def status(*arguments):
    return jobglot("config", "status", *arguments)


def outcome(done):
    return done.returncode, done.stdout.splitlines()


def places(done):
    return [line.split(": ")[0] for line in done.stderr.splitlines() if not line.startswith(" ")]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def test_the_examples_are_sound():
    done = check(ROOT / "examples/sites")
    assert (done.returncode, done.stderr) == (0, "")
    assert "hpc.yaml: current; profiles: hpc\n" in done.stdout


def test_each_file_of_a_folder_has_its_own_state():
    write({"d/a.yaml": PROFILES, "d/b.yaml": MISSPELT_PROFILES.replace("site", "b"),
           "d/README.md": "passed over"})
    done = check("d", "none.yaml")
    assert outcome(done) == (1, ["d/a.yaml: current; profiles: site", "d/b.yaml: rejected",
                                 "none.yaml: rejected"])
    assert places(done) == ["d/b.yaml:3", "none.yaml"]
    assert '[UNKNOWN_FIELD]\n  hint: did you mean "default_image"?' in done.stderr


def test_a_conflict_fails_and_is_shown_on_both():
    write({"d/a.yaml": PROFILES, "d/b.yaml": PROFILES})
    done = check("d")
    assert outcome(done) == (1, ["d/a.yaml: conflict; profiles: site", "d/b.yaml: conflict"])
    assert places(done) == ["d/a.yaml:2", "d/b.yaml:2"]


def test_nothing_to_check_is_a_failure():
    Path("empty").mkdir()
    assert "nothing to check" in check("empty").stderr
    assert [check("empty").returncode, check("-").returncode,
            check("-", stdin=SERVICE).returncode] == [1, 1, 1]


@pytest.mark.parametrize("encoding, line_end", [
    ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
@pytest.mark.parametrize("wrap, line", [(str, 4), (manifest, 11)])
def test_files_as_editors_save_them(encoding, line_end, wrap, line):
    def saved(text):
        return wrap(f"# Café\n{text}").rstrip().replace("\n", line_end).encode(encoding)

    assert check("-", stdin=saved(PROFILES)).returncode == 0
    Path("site.yaml").write_bytes(saved(MISSPELT_PROFILES))
    assert f"site.yaml:{line}" in places(check("site.yaml"))
    assert "default_imgae: example.com/site:7\n" in check("site.yaml", "--color=always").stderr


def test_an_encoding_is_not_guessed():
    done = check("-", stdin=f"{PROFILES}# Café\n".encode("cp1252"))
    assert done.returncode == 1 and ":4: error" in done.stderr and "as UTF-8" in done.stderr


def test_a_stream_of_manifests():
    stream = "---\n".join([SERVICE, manifest(PROFILES), "# empty\n",
                           manifest(MISSPELT_PROFILES, "bad"),
                           manifest(PROFILES, "site\n  namespace: other")])
    done = check("-", "--namespace", "team", stdin=stream)
    assert outcome(done) == (1, ["other/site: current; profiles: other/site", "team/bad: rejected",
                                 "team/site: current; profiles: team/site"])
    line = stream.splitlines().index("        default_imgae: example.com/site:7") + 1
    assert places(done) == [f"<stdin>:{line}"]


@pytest.mark.parametrize("header", ["|-", "|+ # a | b", "|2", "# a | b\n    |"])
def test_lines_are_exact_in_every_form_of_block(header):
    text = manifest("\n" + MISSPELT_PROFILES).replace("|", header)
    assert places(check("-", stdin=text)) == [f"<stdin>:{len(text.splitlines())}"]


@pytest.mark.parametrize("kind", ["List", "ConfigMapList"])
def test_a_list_in_json_points_at_the_key_and_names_the_line_within(kind):
    item = config_map(MISSPELT_PROFILES)
    if kind == "ConfigMapList":
        del item["kind"], item["apiVersion"]
    text = json.dumps({"apiVersion": "v1", "kind": kind, "items": [item]}, indent=2)
    done = check("-", stdin=text)
    line = text[:text.index("profiles.yaml")].count("\n") + 1
    assert (outcome(done), places(done)) == ((1, ["default/site: rejected"]), [f"<stdin>:{line}"])
    assert '(line 3 of "profiles.yaml")' in done.stderr


def test_a_folder_of_manifests_may_hold_other_kinds():
    write({"d/map.yaml": manifest(PROFILES), "d/service.yaml": SERVICE})
    assert outcome(check("d")) == (0, ["default/site: current; profiles: default/site"])


def test_a_config_map_without_the_label_is_only_warned_of():
    done = check("-", stdin=manifest("worker_processes: 4\n", labels="{}"))
    assert outcome(done) == (0, [])
    assert '<stdin>:1: warning: the daemon will not see the ConfigMap "default/site"' in done.stderr


@pytest.mark.parametrize("text, words", [
    (manifest(PROFILES, labels="{jobglot.io/config: true}"), "in quotes"),
    (manifest(PROFILES, name=""), "no metadata.name"),
    (manifest(PROFILES).replace(" |", ""), "put a | after the key"),
    (manifest(PROFILES) + "}", "SYNTAX"),
])
def test_a_manifest_that_the_api_server_would_refuse(text, words):
    done = check("-", stdin=text)
    assert done.returncode == 1 and words in done.stderr


def test_of_two_with_one_name_the_later_counts_but_generated_names_differ():
    done = check("-", stdin=manifest(MISSPELT_PROFILES) + "---\n" + manifest(PROFILES))
    assert done.returncode == 0 and "replaces the one at <stdin>:1" in done.stderr
    generated = manifest(PROFILES).replace("  name: site\n", "  generateName: s-\n", 1)
    assert check("-", stdin=f"{generated}---\n{generated}").stdout.count(": conflict") == 2


@pytest.mark.parametrize("text, allowance", [
    (PLUGIN, "--allow-endpoint=*.team.svc:*"), (READS_HOME, "--allow-env=HO*")])
def test_the_policy_holds_for_config_maps_and_with_team(text, allowance):
    write({"plain.yaml": text, "map.yaml": manifest(text)})
    assert check("plain.yaml").returncode == 0
    for held in (["plain.yaml", "--team"], ["-", "--team"], ["map.yaml"]):
        assert "[NOT_ALLOWED]" in check(*held, stdin=text).stderr
        assert check(allowance, *held, stdin=text).returncode == 0


def test_limits():
    assert "[LIMIT_EXCEEDED]" in check("-", "--max-source-bytes=9", stdin=PROFILES).stderr


def test_a_backend_is_not_dialled():
    with socket.create_server(("127.0.0.1", 0)) as plugin:
        write({"p.yaml": PLUGIN.replace("lab.team.svc:7001", "%s:%d" % plugin.getsockname())})
        assert outcome(check("p.yaml")) == (0, ["p.yaml: current; backends: lab"])
        assert status("--config", "p.yaml").returncode == 0
        plugin.setblocking(False)
        with pytest.raises(BlockingIOError):
            plugin.accept()


def test_the_operators_files_are_reported_only_when_bad():
    write({"op/site.yaml": PROFILES, "m.yaml": manifest("profiles: [{name: a, extends: site}]\n")})
    mine = "default/site: current; profiles: default/a"
    assert check("m.yaml").returncode == 1
    assert outcome(check("--config", "op", "m.yaml")) == (0, [mine])
    assert outcome(check("./op/site.yaml", "--config", "op")) == (
        0, ["./op/site.yaml: current; profiles: site"])
    write({"op/bad.yaml": "profiles: 7\n"})
    assert outcome(check("m.yaml", "--config", "op")) == (1, ["op/bad.yaml: rejected", mine])


def test_json_points_into_the_manifest():
    write({"map.yaml": manifest(MISSPELT_PROFILES)})
    done = check("map.yaml", "--json")
    (source,) = json.loads(done.stdout)["sources"]
    assert (done.returncode, done.stderr, source["state"]) == (1, "", "SOURCE_STATE_REJECTED")
    assert [(each["file"], each["line"]) for each in source["diagnostics"]] == [("map.yaml", 10)]


@pytest.mark.parametrize("text", [MISSPELT_PROFILES, "profiles: [\n", PLUGIN, READS_HOME,
                                  "profiles: [{name: a, extends: none}]\n"])
def test_check_webhook_and_daemon_find_the_same(folder, text):
    write({"profiles.yaml": text, "map.yaml": yaml.safe_dump(config_map(text))})
    pair = KeyPair.make(folder)
    with Daemon("--team-config", "profiles.yaml", *pair.webhook_flags()) as daemon:
        (served,) = daemon.call("GetConfigStatus", {})["sources"]
        refusal = WebhookClient(daemon, pair).review(config_map(text))["status"]["message"]
    assert json.loads(check("profiles.yaml", "--team", "--json").stdout)["sources"] == [served]
    (embedded,) = json.loads(check("map.yaml", "-n", "team", "--json").stdout)["sources"]
    assert refusal.splitlines()[1].strip() == embedded["reason"]
    assert embedded["reason"] == f"profiles.yaml: {served['reason']}"


def test_status_of_a_daemon_and_of_its_files():
    write({"d/a.yaml": PROFILES})
    with Daemon("--config", "d") as daemon:
        ask = ("--server", daemon.address)
        revision = f"revision {daemon.call('GetConfigStatus', {})['config_revision']}"
        assert outcome(status(*ask)) == (0, [revision, "d/a.yaml: current; profiles: site"])
        assert status(*ask, "--json").stdout == status("--config", "d", "--json").stdout
        write({"d/a.yaml": MISSPELT_PROFILES})
        wait_for(lambda: "imgae" in status(*ask).stdout or None, "the reload")
        code, lines = outcome(status(*ask))
        assert (code, lines[:2]) == (1, [revision, "d/a.yaml: stale; profiles: site"])
        assert lines[2].startswith("  line 3: ")
        assert outcome(status(*ask, "--namespace", "team")) == (0, [revision, "no sources"])
    assert "d/a.yaml: rejected\n  line 3: " in status("--config", "d").stdout


def test_status_without_a_daemon():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = status("--server", "%s:%d" % closed.getsockname())
    assert outcome(done) == (1, []) and "hint: name a running jobglotd" in done.stderr


def test_names_cannot_steer_a_terminal_or_forge_a_line():
    write({"d/\x1b[2J\n.yaml": 'profiles: [{name: a, "\\e[2J\\nb": 1}]\n'})
    for done, lines in ((check("d"), 1), (status("--config", "d"), 3)):
        assert "\x1b" not in done.stdout + done.stderr and done.stdout.count("\n") == lines


@pytest.mark.parametrize("arguments, words", [
    ([], "no command was given\n  hint: see jobglot config --help"),
    (["chek", "a.yaml"], 'unknown command "chek"; did you mean "check"?'),
    (["check"], "PATH is required\n  hint: see jobglot config check --help"),
    (["check", "-", "-"], "only once"),
    (["status", "--config", "d", "--server", "127.0.0.1:0"], "excludes"),
])
def test_wrong_call(arguments, words):
    done = jobglot("config", *arguments)
    assert done.returncode == 2 and words in done.stderr


def test_help_has_examples():
    assert "jobglot config check profiles.yaml" in check("--help").stdout
    assert "127.0.0.1:50051" in status("--help").stdout


@pytest.mark.parametrize(("saved", "mend", "cause"), [
    (b"# Z\xfcrich\nprofiles: [{name: lab}]\n", "iconv -f windows-1252 -t UTF-8", "UTF-8"),
    (b"profiles:\n\t- name: lab\n\t\tdefault_image: app\n", "expand -i -t 2", "tab")])
def test_the_changelogs_steps_mend_a_profile_of_the_last_release(tmp_path, saved, mend, cause):
    assert f"`{mend}`" in (ROOT / "CHANGELOG.md").read_text()
    old, new = tmp_path / "old.yaml", tmp_path / "new.yaml"
    old.write_bytes(saved)
    refused = check(old)
    assert refused.returncode != 0 and cause in refused.stderr + refused.stdout
    new.write_text(output_of(*mend.split(), old))
    assert check(new).returncode == 0
