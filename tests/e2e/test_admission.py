"""A real API server asks the webhook, configured as deploy/ configures it."""

import base64
import json
import signal

import pytest
import yaml

from harness.certificates import KeyPair
from harness.process import ROOT
from harness.teams import BROKEN, await_source, await_tag, calls_of, profile, status, tag_of, until
from harness.webhook import config_map, webhook_address

pytestmark = pytest.mark.xdist_group("admission")

WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
MISSPELT = profile(9).replace("default_image", "default_imgae")


def apply(teams, team, manifest, *flags):
    teams.config_maps(team)
    return teams.server.try_kubectl("apply", "--filename=-", f"--namespace={team}", *flags,
                                    stdin=json.dumps(manifest))


def reviews(daemon):
    return sum(value for series, value in daemon.metrics().items()
               if series.startswith("jobglot_webhook_reviews_total"))


@pytest.fixture
def daemon(teams, tmp_path):
    """It serves the tag 1 for the teams red and green, and the server has begun to ask it."""
    for team in ("red", "green"):
        assert apply(teams, team, config_map(profile(1))).returncode == 0
    pair = KeyPair.make(tmp_path / "tls")
    shipped = yaml.safe_load((ROOT / "deploy/components/webhook/webhook.yaml").read_text())
    (hook,) = shipped["webhooks"]
    with teams.daemon(*pair.webhook_flags(), "--allow-endpoint=127.0.0.1:*") as running:
        hook["clientConfig"] = {
            "url": f"https://{webhook_address(running)}{hook['clientConfig']['service']['path']}",
            "caBundle": base64.b64encode(pair.cert.read_bytes()).decode()}
        teams.server.apply(WEBHOOKS, shipped)
        until(lambda: apply(teams, "red", config_map(BROKEN), "--dry-run=server").returncode, 1)
        await_tag(running, "red", "1")
        yield running
    teams.server.request("DELETE", WEBHOOKS)


def test_bad_and_conflicting_config_maps_are_refused_and_good_ones_served(teams, daemon):
    with calls_of(daemon, "red") as red, calls_of(daemon, "green") as green:
        for manifest, flags, words in [
            (config_map(BROKEN), [], "profiles.yaml: line 3: this is not valid YAML"),
            (config_map(MISSPELT, "new"), ["--server-side"], 'did you mean "default_image"?'),
            # It must not delete the good version on its way.
            (config_map(MISSPELT), ["--force"], "profiles.yaml: line 3: profiles[0].default_imgae"),
            (config_map(profile(9), "rival"), [],
             'line 2: profiles[0].name: the profile "red/site" is also in red/site'),
            (config_map("backends: [{name: lab, endpoint: 'lab.invalid:1'}]", "lab"), [],
             "may not dial"),
        ]:
            done = apply(teams, "red", manifest, *flags)
            assert done.returncode == 1 and words in done.stderr, done.stderr
        assert [(each["name"], each["state"]) for each in status(daemon)["sources"]] == [
            ("green/site", "SOURCE_STATE_CURRENT"), ("red/site", "SOURCE_STATE_CURRENT")]

        noted = config_map(profile(2))
        noted["data"]["notes.md"] = "Ask in the channel."
        done = apply(teams, "red", noted)
        assert done.returncode == 0 and "Warning: notes.md: this key is not read" in done.stderr
        await_tag(daemon, "red", "2")
    assert (red.answers, green.answers) == (["1", "2"], ["1"])


def test_unlabelled_config_maps_are_never_seen(teams, daemon):
    before = reviews(daemon)
    for text in (BROKEN, MISSPELT):
        assert apply(teams, "red", config_map(text, "other", labelled=False)).returncode == 0
    assert reviews(daemon) == before
    done = teams.server.try_kubectl("label", "--namespace=red", "configmap/other",
                                    "jobglot.io/config=true")
    assert done.returncode == 1 and "line 3" in done.stderr
    assert reviews(daemon) == before + 1


def test_a_daemon_that_hangs_or_is_gone_blocks_nobody(teams, daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert apply(teams, "red", config_map(BROKEN)).returncode == 0
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    await_source(daemon, "red/site", "STALE")
    assert tag_of(daemon, "red") == "1"
    # What slipped through can still be annotated, and mended.
    assert apply(teams, "red", config_map(BROKEN, annotations={"a": "b"})).returncode == 0
    assert apply(teams, "red", config_map(profile(2))).returncode == 0
    await_tag(daemon, "red", "2")

    assert daemon.stop() == 0
    assert apply(teams, "green", config_map(BROKEN)).returncode == 0
    assert apply(teams, "green", config_map(profile(2))).returncode == 0
