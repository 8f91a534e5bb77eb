"""The admission webhook, called directly."""

import base64
import gzip
import json
import shutil
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from harness.certificates import KeyPair
from harness.daemon import Daemon
from harness.process import program, run
from harness.samples import MISSPELT_PROFILES, PROFILES
from harness.webhook import WebhookClient, admission_review, config_map

GOOD, BAD = config_map(PROFILES), config_map(MISSPELT_PROFILES)
UNLABELLED = config_map(MISSPELT_PROFILES, labelled=False)
IN_BASE64 = base64.b64encode(MISSPELT_PROFILES.encode("utf-16")).decode()
ALLOWED = {"allowed": True}
MOST_BYTES = 16 << 20
HEAD = b"POST /validate HTTP/1.1\r\nContent-Type: application/json\r\n"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return KeyPair.make(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def client(pair, config):
    with Daemon(*pair.webhook_flags(), "--config", config,
                "--allow-endpoint", "*.{namespace}.svc:*") as up:
        yield WebhookClient(up, pair)


def refusal(response):
    assert response["allowed"] is False and response["status"]["code"] == 400
    return response["status"]["message"]


def test_each_mistake_gets_a_line_with_key_place_cause_and_fix(client):
    data = {"a.yaml": "\nprofiles: [{default_image: x}]", "b.yaml": "profiles: [{name: a/b}]"}
    first, second = refusal(client.review({**GOOD, "data": data})).splitlines()[1:]
    assert first == "  a.yaml: line 2: profiles[0]: the profile has no name (add one)"
    assert second.startswith("  b.yaml: line 1: profiles[0].name: a name cannot hold a slash (")


@pytest.mark.parametrize("new, old", [
    (BAD, None), (BAD, GOOD), (BAD, UNLABELLED),
    (config_map(MISSPELT_PROFILES, name="", generateName="site-"), None),
    ({**BAD, "data": None, "binaryData": {"profiles.yaml": IN_BASE64}}, None),
], ids=["create", "update", "label added", "generateName", "binaryData"])
def test_refused(client, new, old):
    message = refusal(client.review(new, old))
    assert "\n  profiles.yaml: line 3: " in message and 'did you mean "default_image"?' in message


@pytest.mark.parametrize("new, old", [
    (GOOD, None), (GOOD, BAD), (None, BAD), (UNLABELLED, None), (UNLABELLED, BAD),
    (config_map(PROFILES, name="", generateName="site-"), None),
    (config_map(MISSPELT_PROFILES, labels={"jobglot.io/config": "false"}), None),
    (BAD, config_map(MISSPELT_PROFILES, finalizers=["example.com/keep"])),
    ({**BAD, "kind": "Secret"}, None),
    (config_map("profiles: [{name: mine, extends: site}]"), None),
], ids=["create", "mend", "delete", "unlabelled", "label removed", "generateName", "label false",
        "same data", "other kind", "extends the operator's"])
def test_allowed(client, new, old):
    assert client.review(new, old) == ALLOWED


def test_warnings_do_not_refuse(client):
    response = client.review({**GOOD, "data": {**GOOD["data"], "notes.md": "hello"}})
    assert response["allowed"] is True
    assert [each.split(" (")[0] for each in response["warnings"]] == [
        "notes.md: this key is not read"]


def test_the_policy_holds_for_the_requests_namespace(client):
    def review(host):
        return client.review(config_map(f"backends: [{{name: lab, endpoint: '{host}:7001'}}]"))

    assert review("lab.team.svc") == ALLOWED
    assert "may not dial" in refusal(review("lab.other.svc"))


def test_the_largest_config_map_fits_twice_with_every_byte_escaped(client):
    large = config_map(MISSPELT_PROFILES + "#" + "<" * ((1 << 20) - 200))
    old = config_map("#" + "<" * ((1 << 20) - 200))
    status, body = client.send(json.dumps(admission_review(large, old)).replace("<", r"\u003c"))
    assert status == 200 and "line 3" in body


def with_request(**changes):
    review = admission_review(GOOD)
    return json.dumps({**review, "request": {**review["request"], **changes}})


MALFORMED = {
    "empty": "", "yaml": "kind: AdmissionReview", "list": "[]", "cut": with_request()[:-5],
    "twice": with_request() * 2, "deep": "[" * 100_000, "not utf-8": b'{"kind": "\xff"}',
    "beta": with_request().replace("k8s.io/v1", "k8s.io/v1beta1"),
    "no request": json.dumps({**admission_review(GOOD), "request": [1]}),
    "no uid": with_request(uid=None), "no operation": with_request(operation={}),
    "no object": with_request(object="text"), "large": with_request() + " " * MOST_BYTES,
}


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_review(client, name):
    status, body = client.send(MALFORMED[name])
    assert status == 400 and body.strip()
    assert client.review(GOOD) == ALLOWED


@pytest.mark.parametrize("part", ["data", "binaryData"])
@pytest.mark.parametrize("value", [7, ["a"], {"a.yaml": {"b": 1}}])
def test_misshapen_data_is_refused(client, part, value):
    assert part in refusal(client.review({**GOOD, part: value}))


def test_the_limit_holds_for_chunks_and_compression_too(client):
    large = MALFORMED["large"].encode()
    too_large = (400, "the body is larger than 16 MiB\n")
    assert client.send(iter([large])) == too_large
    assert client.send(gzip.compress(large, 1), headers={"Content-Encoding": "gzip"}) == too_large
    assert client.send(iter([with_request().encode()]))[0] == 200
    packed = gzip.compress(with_request().encode())
    assert client.send(packed, headers={"Content-Encoding": "gzip"})[0] == 200
    assert client.send(with_request(), headers={"Content-Encoding": "gzip"})[0] == 400


def test_a_client_that_asks_is_told_to_send_its_body(client):
    with client.connect().sock as link:
        link.sendall(HEAD + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
        assert link.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        link.sendall(b"[]")
        assert link.recv(100).startswith(b"HTTP/1.1 400 ")


def test_unfinished_bodies_share_one_budget_and_the_oldest_is_dropped(client):
    def finish(link):
        with suppress(OSError):
            link.sendall(b" ")
            return link.recv(12)

    head = HEAD + f"Content-Length: {MOST_BYTES}\r\n\r\n".encode()
    with ExitStack() as stack:
        links = []
        for _ in range(6):
            links.append(stack.enter_context(client.connect().sock))
            links[-1].sendall(head + b" " * (MOST_BYTES - 1))
        assert finish(links[-1]) == b"HTTP/1.1 400"
        assert not finish(links[0])


def test_other_requests(client):
    good = with_request()
    assert client.send(good, path="/")[0] == 404
    assert client.send(None, method="GET")[0] == 405
    assert client.send(good, headers={"Content-Type": "multipart/form-data; boundary=x"})[0] == 400
    assert client.send(good, headers={f"X-{n}": "x" * 1000 for n in range(100)})[0] == 400
    assert client.send(good, headers={"Range": "bytes=" + "9999-," * 1300 + "1-2"})[0] == 200
    with socket.create_connection(client.address, 60) as plain, suppress(ConnectionResetError):
        plain.sendall(HEAD + b"\r\n")
        assert b"HTTP" not in plain.recv(100)
    assert client.review(GOOD) == ALLOWED


def test_reviews_are_counted_and_leave_no_trace(pair):
    with Daemon(*pair.webhook_flags(), "--log-level", "debug") as daemon:
        client = WebhookClient(daemon, pair)
        before = daemon.call("GetConfigStatus", {})
        with ThreadPoolExecutor(8) as pool:
            verdicts = pool.map(lambda each: client.review(each)["allowed"], [GOOD, BAD, BAD] * 8)
        assert list(verdicts) == [True, False, False] * 8
        client.review(UNLABELLED)
        client.send("{")
        counts = {result: daemon.metrics()[f'jobglot_webhook_reviews_total{{result="{result}"}}']
                  for result in ("allowed", "refused", "skipped", "malformed")}
        assert counts == {"allowed": 8, "refused": 16, "skipped": 1, "malformed": 1}
        assert daemon.call("GetConfigStatus", {}) == before
        assert "imgae" not in daemon.log_text()


def test_stalled_connections_hold_up_neither_a_review_nor_the_stop(pair):
    with ExitStack() as stalled, Daemon(*pair.webhook_flags()) as daemon:
        client = WebhookClient(daemon, pair)
        for start in (b"", b"POST /vali", HEAD + b"Content-Length: 99\r\n\r\n{"):
            stalled.enter_context(client.connect().sock).sendall(start)
        # More than the server keeps open, so the oldest must make room.
        for _ in range(300):
            stalled.enter_context(socket.create_connection(client.address, 60))
        assert client.review(GOOD) == ALLOWED


def is_trusted(daemon, pair):
    try:
        return WebhookClient(daemon, pair).review(GOOD) == ALLOWED
    except ssl.SSLCertVerificationError:
        return False


def test_a_swapped_link_brings_a_new_certificate(tmp_path):
    old, new = KeyPair.make(tmp_path / "old"), KeyPair.make(tmp_path / "new")
    (tmp_path / "..data").symlink_to("old")
    linked = KeyPair(tmp_path / "..data/tls.crt", tmp_path / "..data/tls.key")
    with Daemon(*linked.webhook_flags()) as up:
        assert is_trusted(up, old) and not is_trusted(up, new)
        (tmp_path / "..next").symlink_to("new")
        (tmp_path / "..next").rename(tmp_path / "..data")
        assert is_trusted(up, new) and not is_trusted(up, old)


@pytest.mark.parametrize("algorithm", ["ec", "ed25519"])
def test_a_pair_that_is_not_whole_keeps_the_old_one(tmp_path, algorithm):
    old, new = KeyPair.make(tmp_path / "old"), KeyPair.make(tmp_path / "new", algorithm)
    live = KeyPair(shutil.copy(old.cert, tmp_path), shutil.copy(old.key, tmp_path))
    cert, key = new.cert.read_text(), new.key.read_text()
    steps = [(cert, old.key.read_text()), (cert, key[:60]), ("", key), (cert + cert[:200], key)]
    with Daemon(*live.webhook_flags()) as daemon:
        for texts in [*steps, (cert, key)]:
            assert is_trusted(daemon, old) and is_trusted(daemon, old)
            (tmp_path / "tls.crt").write_text(texts[0])
            (tmp_path / "tls.key").write_text(texts[1])
        assert is_trusted(daemon, new)
        (tmp_path / "tls.key").unlink()
        assert is_trusted(daemon, new)
        events = [each["event"] for each in daemon.log() if "certificate" in each["event"]]
        kept, changed = "certificate_kept", "certificate_changed"
        assert events == [kept] * len(steps) + [changed, kept]


def test_start_fails_with_the_cause(pair, client, tmp_path):
    def start(*flags):
        done = run(program("jobglotd"), "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0",
                   *flags)
        return done.returncode, done.stderr

    other = KeyPair.make(tmp_path)
    for flags, code, words in [
        (pair.webhook_flags()[:4], 2, "requires --webhook-key"),
        (pair.webhook_flags()[2:], 2, "requires --webhook-listen"),
        (KeyPair(pair.cert, tmp_path / "none").webhook_flags(), 1, "No such file"),
        (KeyPair(pair.cert, other.key).webhook_flags(), 1, "does not hold the key of"),
        (pair.webhook_flags(f"127.0.0.1:{client.address[1]}"), 1, "the port is in use"),
    ]:
        status, printed = start(*flags)
        assert status == code and words in printed
