"""Teams that keep ConfigMaps on a private API server, and daemons that watch them."""

import contextlib
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from harness.api_server import ApiServer
from harness.calls import ContinuousCalls
from harness.daemon import Daemon, Json, Refusal
from harness.process import wait_for
from harness.relay import Relay
from harness.samples import SCRIPT
from harness.webhook import LABEL

KUEUE = "kueue.x-k8s.io"
KUEUE_KINDS = ["localqueues", "clusterqueues", "resourceflavors"]
RBAC = "/apis/rbac.authorization.k8s.io/v1"
BROKEN = "profiles:\n  - name: site\n    default_image: [oops\n"


class Teams:
    """Within a `with` block, which fails if a daemon has done more than list and watch."""

    def __init__(self, server: ApiServer, folder: Path) -> None:
        self.server = server
        self.account = f"jobglot-{uuid.uuid4().hex[:8]}"
        self.token_file = folder / "token"
        self._folder = folder
        self._namespaces: set[str] = set()
        self._user = f"system:serviceaccount:default:{self.account}"

    def __enter__(self) -> "Teams":
        self.renew_token()
        self.server.apply(f"{RBAC}/clusterrolebindings", {
            "metadata": {"name": self.account},
            "roleRef": {"kind": "ClusterRole", "name": self.account},
            "subjects": [{"kind": "User", "name": self._user}]})
        self.allow(["list", "watch"])
        return self

    def __exit__(self, *_: object) -> None:
        for team in self._namespaces:
            self.server.request("DELETE", self.config_maps(team))
        assert {each["verb"] for each in self.server.audit(self.account)} <= {"list", "watch"}

    def renew_token(self) -> None:
        accounts = "/api/v1/namespaces/default/serviceaccounts"
        self.server.apply(accounts, {"metadata": {"name": self.account}})
        issued = self.server.request("POST", f"{accounts}/{self.account}/token", {"spec": {}})
        (self._folder / "next").write_text(issued["status"]["token"] + "\n")
        (self._folder / "next").replace(self.token_file)

    def allow(self, verbs: list[str]) -> None:
        """Sets what the daemons may do, and waits until the server acts on it."""
        rules = [{"apiGroups": [""], "resources": ["configmaps", "namespaces"], "verbs": verbs},
                 {"apiGroups": [KUEUE], "resources": [*KUEUE_KINDS, "cohorts"], "verbs": verbs}]
        self.server.apply(f"{RBAC}/clusterroles",
                          {"metadata": {"name": self.account}, "rules": rules})
        until(lambda: all(self._may(verb) == (verb in verbs) for verb in ("list", "watch")), True)

    def daemon(self, *flags: str | Path, user: Json | None = None, cluster: Json | None = None,
               relay: Relay | None = None, timeout: int = 4) -> Daemon:
        if relay:
            cluster = {"server": f"https://127.0.0.1:{relay.port}"}
        path = self.server.kubeconfig(self._folder / "kubeconfig", user or {"tokenFile": "token"},
                                      cluster)
        return Daemon("--watch-config-maps", "--kubeconfig", path, f"--watch-timeout={timeout}",
                      *flags)

    def config_maps(self, team: str) -> str:
        """Their path in the API. Makes the namespace if need be."""
        if team not in self._namespaces:
            self.server.apply("/api/v1/namespaces", {"metadata": {"name": team}})
            self._namespaces.add(team)
        return f"/api/v1/namespaces/{team}/configmaps"

    def put(self, team: str, text: str, name: str = "jobglot", **metadata: Any) -> Json:
        metadata = {"name": name, "labels": {LABEL: "true"}} | metadata
        return self.server.apply(self.config_maps(team),
                                 {"metadata": metadata, "data": {"profiles.yaml": text}})

    def requests(self, verb: str) -> list[Json]:
        """The query and the status of each request that the server has seen from the daemons."""
        return [dict(parse_qsl(urlsplit(each["requestURI"]).query),
                     code=each["responseStatus"]["code"])
                for each in self.server.audit(self.account) if each["verb"] == verb]

    def _may(self, verb: str) -> bool:
        asked = {"user": self._user, "resourceAttributes": {"verb": verb, "resource": "configmaps"}}
        review = self.server.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                                     {"spec": asked})
        return bool(review["status"]["allowed"])


def profile(tag: int | str) -> str:
    return f"profiles:\n  - name: site\n    default_image: example.com/image:{tag}\n"


def tag_of(daemon: Daemon, team: str) -> str | None:
    """The tag that the team's profile gives a job, or None if there is no such profile."""
    request = {"source": {"content": SCRIPT}, "target": "kubernetes", "profile": f"{team}/site"}
    try:
        text: str = daemon.call("Translate", request)["documents"][0]["content"]
    except Refusal as refusal:
        if [each["code"] for each in refusal.diagnostics] != ["UNKNOWN_PROFILE"]:
            raise
        return None
    return text.partition("example.com/image:")[2].split()[0]


def calls_of(daemon: Daemon, team: str) -> ContinuousCalls:
    return ContinuousCalls(lambda: tag_of(daemon, team))


def status(daemon: Daemon) -> Json:
    return daemon.call("GetConfigStatus", {})


def until(probe: Callable[[], object], wanted: object) -> None:
    with contextlib.suppress(TimeoutError):
        wait_for(lambda: probe() == wanted or None, "", timeout=60)
        return
    found = probe()
    assert found == wanted, f"waited for {wanted!r}, but it is still {found!r}"


def await_tag(daemon: Daemon, team: str, tag: str | None) -> None:
    until(lambda: tag_of(daemon, team), tag)


def await_source(daemon: Daemon, name: str, state: str) -> Json:
    def find() -> Json:
        return next((each for each in status(daemon).get("sources", []) if each["name"] == name),
                    {"state": "SOURCE_STATE_GONE"})
    until(lambda: find()["state"], f"SOURCE_STATE_{state}")
    return find()


def await_watch(daemon: Daemon, state: str, reason: str = "", resource: str = "configmaps") -> Json:
    seen: list[Json] = []

    def matches() -> bool | Json:
        seen[:] = [each for each in status(daemon)["watches"] if each["resource"] == resource]
        return (seen[0]["state"] == f"WATCH_STATE_{state}" and reason in seen[0].get("reason", "")
                or seen[0])
    until(matches, True)
    return seen[0]
