"""Backends in other processes, as the daemon and the command line call them."""

import contextlib
import json
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from jobglot.v1.translation_service_pb2 import TranslateRequest

from harness.calls import ContinuousCalls
from harness.certificates import KeyPair
from harness.cli import jobglot
from harness.daemon import SERVICE, Daemon, Refusal, serialize
from harness.plugins import (ExamplePlugin, HungPlugin, ScriptedPlugin, await_health, backends,
                             configuration, refusal_of, serving)
from harness.process import ROOT, wait_for
from harness.samples import SCRIPT, job
from harness.webhook import WebhookClient, config_map

SWEEP = ROOT / "examples/plugin/sweep.json"
NOMAD = {"format": "nomad", "content": SWEEP.read_text()}
PLAIN = {"name": "plain", "groups": [{"containers": [{"command": ["echo", "hi"]}]}]}


def to(target, **more):
    return {"job": PLAIN, "target": target, **more}


def written(daemon, target):
    return daemon.call("Translate", to(target))["documents"][0]["content"]


def built_in(daemon):
    return written(daemon, "slurm")


def findings(diagnostics):
    return [(each["code"], each.get("path"), each.get("line")) for each in diagnostics]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A file that names the example "nomad"."""
    path = tmp_path_factory.mktemp("site") / "site.yaml"
    profiles = [{"name": "lab", "nomad": {"mhz_per_cpu": 2500}}]
    with ExamplePlugin() as plugin:
        path.write_text(configuration(plugin.entry("nomad"), profiles=profiles))
        yield path


@pytest.fixture(scope="module")
def lab(site):
    with Daemon("--config", site) as running:
        yield running


def test_a_plugin_is_a_target(lab):
    reply = lab.call("Translate", to("nomad", strict=True))
    (document,) = reply["documents"]
    assert (document["format"], document["name"]) == ("nomad", "plain.json")
    assert json.loads(document["content"])["Job"]["ID"] == "plain"


def test_a_plugin_is_a_source_and_findings_point_into_its_file(lab):
    reply = lab.call("Translate", {"source": NOMAD, "target": "slurm"})
    assert "#SBATCH --array=0-3\n" in reply["documents"][0]["content"]
    assert findings(reply["diagnostics"]) == [("NATIVE_NOT_APPLIED", "Job.Datacenters", 5),
                                              ("RENAMED", "Job.TaskGroups", 6)]
    read = lab.call("Detranslate", {"source": NOMAD})
    assert (read["format"], read["jobs"][0]["name"]) == ("nomad", "sweep")


def test_validate_asks_a_plugin_about_either_side(lab):
    two_nodes = {"content": "#!/bin/sh\n#SBATCH --nodes=2\ntrue\n"}
    reply = lab.call("Validate", {"source": two_nodes,
                                  "targets": [{"format": "nomad"}, {"format": "slurm"}]})
    assert [each["valid"] for each in reply["verdicts"]] == [False, True]
    assert ("UNSUPPORTED", "--nodes", 2) in findings(reply["verdicts"][0]["diagnostics"])
    assert lab.call("Validate", {"source": NOMAD, "strict": True})["valid"]
    reply = lab.call("Validate", {"source": NOMAD | {"content": "{\noops}\n"}})
    assert (reply["valid"], findings(reply["diagnostics"])) == (False, [("SYNTAX_ERROR", None, 2)])


def test_a_batch_mixes_plugins_and_built_in_backends(lab):
    requests = [to("nomad"), to("slurm"), {"source": NOMAD, "target": "jobglot"},
                {"source": NOMAD | {"content": "{}"}, "target": "slurm"}]
    *good, bad = lab.call("BatchTranslate", {"requests": requests})["results"]
    assert [each["response"]["documents"][0]["format"] for each in good] == [
        "nomad", "slurm", "jobglot"]
    assert bad["error"]["code"] == grpc.StatusCode.INVALID_ARGUMENT.value[0]


def test_a_profile_has_a_section_for_a_plugin(lab):
    reply = lab.call("Translate", {"source": NOMAD, "target": "nomad", "profile": "lab"})
    text = reply["documents"][0]["content"]
    assert '"CPU": 5000,' in text
    read = lab.call("Detranslate", {"source": NOMAD | {"content": text}, "source_profile": "lab"})
    assert read["jobs"][0]["groups"][0]["containers"][0]["resources"]["cpu"] == "2"


def test_fields_that_a_plugin_does_not_write_are_reported_and_strict_refuses_them(lab):
    request = {"source": {"content": "#!/bin/sh\n#SBATCH --gres=gpu:1\ntrue\n"},
               "target": "nomad"}
    emulated, dropped, requeue = lab.call("Translate", request)["diagnostics"]
    assert findings([dropped]) == [("FIELD_DROPPED", "--gres", 2)]
    assert dropped["message"] == 'nomad does not write "resources.gpus"'
    refusal = refusal_of(lab, "Translate", request | {"strict": True})
    assert refusal.code == "INVALID_ARGUMENT"
    assert findings(refusal.diagnostics) == findings([dropped, requeue, emulated])
    listed = backends(lab)["nomad"]
    assert listed["plugin"] and listed["file_extension"] == ".json"
    assert "groups.containers.resources.gpus" in listed["unsupported_fields"]
    assert "namespace" not in listed["unsupported_fields"]


@pytest.mark.parametrize("arguments, code, shown", [
    (("convert", SWEEP, "--from", "nomad", "--to", "slurm"), 0, "#SBATCH --array=0-3"),
    (("convert", "-", "--to", "nomad"), 0, '"ID": "hello"'),
    (("convert", "-", "--to", "nomad", "--strict"), 1, "NATIVE_NOT_APPLIED"),
    (("validate", "-", "--target", "nomad"), 0, "NATIVE_NOT_APPLIED"),
    (("backends",), 0, "nomad       read write  up"),
])
def test_the_command_line_answers_alike_by_itself_and_through_the_daemon(lab, site, arguments,
                                                                         code, shown):
    await_health(lab, "nomad", "SERVING")
    local, remote = (jobglot(*arguments, *flags, stdin=SCRIPT)
                     for flags in (("--config", site), ("--server", lab.address)))
    assert local.returncode == code and shown in local.stdout + local.stderr
    assert (remote.returncode, remote.stdout, remote.stderr) == (code, local.stdout, local.stderr)


def test_health_follows_the_plugin_and_a_dead_one_fails_only_its_own_calls(tmp_path):
    up = 'jobglot_plugin_up{backend="lab"}'
    with contextlib.ExitStack() as stack, contextlib.ExitStack() as first_life:
        plugin = first_life.enter_context(ExamplePlugin())
        daemon = stack.enter_context(serving(tmp_path, plugin.entry("lab")))
        stack.enter_context(ContinuousCalls(lambda: built_in(daemon)))
        await_health(daemon, "lab", "SERVING")
        assert daemon.metrics()[up] == 1

        first_life.close()
        assert "unavailable" in await_health(daemon, "lab", "NOT_SERVING")["health_reason"]
        assert daemon.metrics()[up] == 0
        blame = f'the backend "lab" at {plugin.endpoint} is unavailable'
        for method, request in [("Translate", to("lab")),
                                ("Detranslate", {"source": NOMAD | {"format": "lab"}}),
                                ("Validate", {"job": PLAIN, "targets": [{"format": "lab"}]})]:
            refusal = refusal_of(daemon, method, request)
            assert refusal.code == "UNAVAILABLE" and refusal.message.startswith(blame)
        for flags in (("--config", tmp_path), ("--server", daemon.address)):
            done = jobglot("convert", "-", "--to", "lab", *flags, stdin=SCRIPT)
            assert done.returncode == 1 and blame in done.stderr and "hint" not in done.stderr

        with ExamplePlugin(listen=plugin.endpoint):
            assert "health_reason" not in await_health(daemon, "lab", "SERVING")
            assert '"ID": "plain"' in written(daemon, "lab")
            wait_for(lambda: health_events(daemon) == ["up", "down", "up"] or None, "the log", 30)


def health_events(daemon):
    return [each["event"].removeprefix("plugin_") for each in daemon.log()
            if each["event"] in ("plugin_up", "plugin_down")]


def test_other_calls_end_while_many_are_held_in_a_plugin(tmp_path):
    shutil.copy(ROOT / "examples/sites/gpu-cluster-kueue.yaml", tmp_path)
    with (HungPlugin() as hung, ScriptedPlugin() as sound, ThreadPoolExecutor(64) as threads,
          serving(tmp_path, hung.entry("hung", max_concurrency=64), sound.entry("fit")) as daemon):
        await_health(daemon, "hung", "SERVING")
        source = {"format": "hung", "content": "x"}
        kinds = [("Translate", to("hung")), ("Detranslate", {"source": source}),
                 ("Validate", {"job": PLAIN, "targets": [{"format": "hung"}]}),
                 ("BatchTranslate", {"requests": [to("hung")] * 20})]
        held = [threads.submit(daemon.call, *kind) for kind in kinds * 16]
        hung.await_held(64)

        assert "echo hi" in built_in(daemon)
        assert written(daemon, "fit") == "written\n"
        assert daemon.call("Detranslate", {"source": {"content": SCRIPT}})["format"] == "slurm"
        results = daemon.call("BatchTranslate", {"requests": [to("slurm")] * 200})["results"]
        assert all("response" in each for each in results)
        assert daemon.call("ListQueues", {})["queues"]
        assert backends(daemon)["hung"]["health"] == "BACKEND_HEALTH_SERVING"
        assert hung.held == 64 and not any(each.done() for each in held)

        hung.release()
        assert all(each.result()["config_revision"] for each in held)


def test_a_call_over_the_cap_is_refused_and_the_place_comes_free_again(tmp_path):
    with (HungPlugin() as hung, ThreadPoolExecutor(2) as threads,
          serving(tmp_path, hung.entry("hung", max_concurrency=2)) as daemon):
        held = [threads.submit(written, daemon, "hung") for _ in range(2)]
        hung.await_held(2)
        refusal = refusal_of(daemon, "Translate", to("hung"))
        assert refusal.code == "RESOURCE_EXHAUSTED" and "max_concurrency of 2" in refusal.message
        assert len(hung.requests["Write"]) == 2
        hung.release()
        assert [each.result() for each in held] == ["written\n"] * 2
        assert written(daemon, "hung") == "written\n"


def test_a_batch_takes_one_place_under_the_cap(tmp_path):
    with (ScriptedPlugin() as plugin,
          serving(tmp_path, plugin.entry("lab", max_concurrency=1)) as daemon):
        results = daemon.call("BatchTranslate", {"requests": [to("lab")] * 200})["results"]
        assert [each["error"] for each in results if "error" in each] == []


def test_a_call_ends_at_the_timeout_and_a_batch_waits_for_it_once(tmp_path):
    with HungPlugin() as hung, serving(tmp_path, hung.entry("hung", timeout="2s")) as daemon:
        await_health(daemon, "hung", "SERVING")
        refusal = refusal_of(daemon, "Translate", to("hung"))
        assert refusal.code == "DEADLINE_EXCEEDED"
        assert refusal.message.endswith("did not answer Write within 2s")

        requests = [to("hung"), to("slurm")] * 50
        results = daemon.call("BatchTranslate", {"requests": requests})["results"]
        assert {each["error"]["code"] for each in results[::2]} == {
            grpc.StatusCode.DEADLINE_EXCEEDED.value[0]}
        assert all("response" in each for each in results[1::2])
        assert len(hung.requests["Write"]) == 2


def test_a_plugin_that_does_not_describe_itself_is_down_and_is_sent_no_job(tmp_path):
    with (HungPlugin(("Describe",)) as hung,
          serving(tmp_path, hung.entry("hung", timeout="1s")) as daemon):
        listed = await_health(daemon, "hung", "NOT_SERVING")
        assert listed["health_reason"] == "it did not answer Describe within 1s"
        results = daemon.call("BatchTranslate", {"requests": [to("hung")] * 200})["results"]
        assert all("Describe within 1s" in each["error"]["message"] for each in results)
        assert hung.requests["Write"] == [] and len(hung.requests["Describe"]) < 50
        hung.release()
        await_health(daemon, "hung", "SERVING")


def start_translating(daemon, target, timeout):
    request = TranslateRequest(job=PLAIN, target=target).SerializeToString()
    return daemon.channel.unary_unary(f"/{SERVICE}/Translate").future(request, timeout=timeout)


def test_the_callers_deadline_reaches_the_plugin(tmp_path):
    with ScriptedPlugin() as plugin, serving(tmp_path, plugin.entry("lab")) as daemon:
        plugin.replies["Write"] = lambda context: {
            "documents": [{"name": "left", "content": f"left={context.time_remaining()};"}]}
        reply = start_translating(daemon, "lab", timeout=30).result()
        # gRPC rounds a deadline up. The entry's own timeout is 60 s.
        assert 0 < float(reply.split(b"left=")[1].split(b";")[0]) < 31


def test_a_caller_that_leaves_ends_the_plugins_call_and_frees_its_place(tmp_path):
    with HungPlugin() as hung, serving(tmp_path, hung.entry("hung", max_concurrency=1)) as daemon:
        call = start_translating(daemon, "hung", timeout=None)
        hung.await_held(1)
        call.cancel()
        hung.await_held(0)  # It waits for less than the entry's timeout.
        assert hung.abandoned == 1
        wait_for(lambda: daemon.metrics()["jobglot_calls_in_flight"] == 0 or None, "its end", 30)
        hung.release()
        assert written(daemon, "hung") == "written\n"


def test_large_requests_in_a_hung_plugin_leave_room_for_another(tmp_path):
    def large(target):
        return {"job": job() | {"annotations": {"note": "x" * 90_000}}, "target": target}

    with HungPlugin() as hung, ScriptedPlugin() as other:
        entries = hung.entry("hung"), other.entry("lab")
        (tmp_path / "plugins.yaml").write_text(configuration(*entries))
        with Daemon("--config", tmp_path, "--max-request-bytes=100000") as daemon:
            send = daemon.channel.unary_unary(f"/{SERVICE}/Translate")
            held = [send.future(serialize("Translate", large("hung"))) for _ in range(4)]
            hung.await_held(4)
            assert refusal_of(daemon, "Translate", large("hung")).code == "RESOURCE_EXHAUSTED"
            assert daemon.call("Translate", large("lab"))["documents"]
            assert daemon.call("Translate", large("slurm"))["documents"]
            hung.release()
            assert all(call.result() for call in held)


def test_the_daemon_stops_beside_a_hung_plugin(tmp_path):
    with HungPlugin() as hung, HungPlugin(("Describe",)) as mute:
        with serving(tmp_path, hung.entry("hung"), mute.entry("mute")) as daemon:
            calls = [start_translating(daemon, name, timeout=None) for name in ("hung", "mute")]
            hung.await_held(1)
            mute.await_held(2)  # The call, and the health check.
            daemon.process.send_signal(signal.SIGTERM)
            assert daemon.process.wait(timeout=45) == 0  # Before the entries' timeout.
            assert all(each.exception() is not None for each in calls)


def test_plugins_come_change_and_go_while_calls_run(tmp_path):
    def answer():
        try:
            return written(daemon, "lab")
        except Refusal as refusal:
            if [each["code"] for each in refusal.diagnostics] != ["UNKNOWN_FORMAT"]:
                raise
            return None

    def configure(*entries, until):
        (tmp_path / ".next").write_text(configuration(*entries))
        (tmp_path / ".next").replace(tmp_path / "plugins.yaml")
        wait_for(lambda: calls.answers[-1] == until or None, "the reload", 60)

    with (ScriptedPlugin("one") as one, ScriptedPlugin("two") as two, HungPlugin() as hung,
          serving(tmp_path, hung.entry("hung")) as daemon, ThreadPoolExecutor(1) as threads,
          ContinuousCalls(answer) as calls):
        held = threads.submit(written, daemon, "hung")
        hung.await_held(1)
        configure(one.entry("lab"), until="one")
        configure(two.entry("lab"), until="two")
        configure(until=None)
        assert calls.answers == [None, "one", "two", None]
        assert not {"lab", "hung"} & backends(daemon).keys()
        assert not [each for each in daemon.metrics() if '"lab"' in each]
        # A call keeps the plugin that it began with.
        hung.release()
        assert held.result() == "written\n"


def test_a_reload_does_not_reset_the_cap(tmp_path):
    with (HungPlugin() as hung, ThreadPoolExecutor(1) as threads,
          serving(tmp_path, hung.entry("hung", max_concurrency=1)) as daemon):
        threads.submit(written, daemon, "hung")
        hung.await_held(1)
        before = daemon.call("ListBackends", {})["config_revision"]
        (tmp_path / "more.yaml").write_text("profiles: [{name: more}]")
        wait_for(lambda: daemon.call("ListBackends", {})["config_revision"] != before or None,
                 "the reload", 60)
        assert refusal_of(daemon, "Translate", to("hung")).code == "RESOURCE_EXHAUSTED"
        hung.release()


def test_tls_needs_the_right_authority_and_name(tmp_path):
    own, other = KeyPair.make(tmp_path / "own"), KeyPair.make(tmp_path / "other")
    trusted = {"ca": own.cert.read_text()}
    with ExamplePlugin("--tls", own.cert, own.key) as secure, ScriptedPlugin() as plain:
        wrong = {
            "signed by tls.ca": secure.entry("other-ca", tls={"ca": other.cert.read_text()}),
            "certificate verify failed": secure.entry("system-ca", tls=None),
            "set tls.server_name": secure.entry("name", tls=trusted | {"server_name": "a.test"}),
            "tls.ca may hold no": secure.entry("cut-short", tls={"ca": trusted["ca"][:99]}),
            "remove tls": plain.entry("no-tls", tls=trusted),
            "is unavailable": secure.entry("plain-text")}
        with serving(tmp_path, secure.entry("right", tls=trusted), *wrong.values()) as daemon:
            assert '"ID": "plain"' in written(daemon, "right")
            for cause, entry in wrong.items():
                refusal = refusal_of(daemon, "Translate", to(entry["name"]))
                assert refusal.code == "UNAVAILABLE" and cause in refusal.message
        assert not any(plain.requests.values())
        complaints = [(each["file"], each["line"]) for each in daemon.log()
                      if each["event"] == "library_message"]
        assert 0 < len(complaints) == len(set(complaints))

        done = jobglot("convert", "-", "--to", "other-ca", "--config", tmp_path, stdin=SCRIPT)
        (said,) = done.stderr.splitlines()
        assert done.returncode == 1 and "signed by tls.ca" in said


def test_nothing_dials_an_endpoint_that_a_team_may_not_use(tmp_path):
    pair, teams = KeyPair.make(tmp_path / "tls"), tmp_path / "teams"
    teams.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as listener, ScriptedPlugin() as allowed:
        text = configuration({"name": "lab", "endpoint": f"127.0.0.1:{listener.getsockname()[1]}"})
        (teams / "bad.yaml").write_text(text)
        (teams / "good.yaml").write_text(configuration(allowed.entry("good")))
        with Daemon("--team-config", teams, "--allow-endpoint", allowed.endpoint,
                    *pair.webhook_flags()) as daemon:
            assert "NOT_ALLOWED" in json.dumps(daemon.call("GetConfigStatus", {}))
            assert refusal_of(daemon, "Translate", to("lab")).code == "INVALID_ARGUMENT"
            assert not WebhookClient(daemon, pair).review(config_map(text))["allowed"]
            assert jobglot("config", "check", teams / "bad.yaml").returncode == 0
            # By now the other would have been checked too.
            wait_for(lambda: len(allowed.requests["Describe"]) >= 2 or None, "two checks", 60)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
