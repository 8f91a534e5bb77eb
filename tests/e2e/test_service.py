"""The whole way: a client asks the real daemon, and a real manager runs the answer.

With UPDATE_GOLDEN=1, what the manual's pages show as printed is rewritten.
"""

import json
import shutil

import pytest

from harness.daemon import SERVICE
from harness.manual import CLUSTER_PAGES
from harness.process import output_of
from harness.reader import Reader
from harness.testbed import BUSYBOX_IMAGE, SHELL_IMAGE

SCRIPT = """\
#!/bin/bash
#SBATCH --job-name=Square_It
#SBATCH --mem=128M
#SBATCH --time=10
side=12
echo "OUT $((side * side))"
"""

MANIFEST = f"""\
apiVersion: batch/v1
kind: Job
metadata:
  name: greet
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: {SHELL_IMAGE}
          command: [sh, -c]
          args: ['echo "OUT $GREETING"; test -e /etc/debian_version || echo OUT contained']
          env:
            - {{name: GREETING, value: "it's a fine day"}}
          resources:
            limits: {{cpu: "2", memory: 300Mi}}
"""


def translated(daemon, text, **request):
    done = daemon.grpcurl(f"{SERVICE}/Translate", request={"source": {"content": text}, **request})
    assert done.returncode == 0, done.stderr
    return [document["content"] for document in json.loads(done.stdout)["documents"]]


def test_sbatch_script_runs_on_kubernetes(daemon, kubernetes):
    outcome = kubernetes.run(translated(daemon, SCRIPT, target="kubernetes", image=SHELL_IMAGE))
    assert (outcome.succeeded, outcome.printed) == (True, ["144"]), outcome.output
    (job,) = kubernetes.get("jobs")
    pod = job["spec"]["template"]["spec"]
    assert pod["containers"][0]["resources"]["limits"]["memory"] == "128Mi"
    assert pod["activeDeadlineSeconds"] == 600


def test_manifest_runs_on_slurm(daemon, slurm, apptainer):
    documents = translated(daemon, MANIFEST, target="slurm")
    options = slurm.parsed(documents[0])
    assert (options["job-name"], options["cpus-per-task"], options["mem"]) == ("greet", "2", "300")
    outcome = slurm.run(documents)
    assert outcome.succeeded, outcome.output
    assert outcome.printed == ["contained", "it's a fine day"]


@pytest.fixture
def storage(kubernetes, tmp_path):
    """The testbed has no provisioner, so a volume waits for the claim that a page makes."""
    (tmp_path / "storage").mkdir()
    name = f"{kubernetes.namespace}-lab"
    kubernetes.kubectl("create", "--filename=-", stdin=json.dumps({
        "apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name},
        "spec": {"accessModes": ["ReadWriteMany"], "capacity": {"storage": "1Gi"},
                 "hostPath": {"path": str(tmp_path / "storage")},
                 "claimRef": {"namespace": kubernetes.namespace, "name": "lab"}}}))
    yield
    kubernetes.kubectl("delete", "--wait=false", f"persistentvolume/{name}")


@pytest.mark.parametrize("page", CLUSTER_PAGES, ids=lambda page: page.name)
def test_a_reader_gets_what_the_page_shows(page, kubernetes, storage, slurm, apptainer, tmp_path,
                                           monkeypatch):
    if "grpcurl " in page.read_text() and shutil.which("grpcurl") is None:
        pytest.skip("grpcurl is not on the PATH")
    settings = json.loads(output_of("kubectl", "config", "view", "--minify", "--flatten", "-ojson"))
    settings["contexts"][0]["context"]["namespace"] = kubernetes.namespace
    (tmp_path / "kubeconfig").write_text(json.dumps(settings))
    monkeypatch.chdir(tmp_path)
    with Reader({"busybox:1.36": BUSYBOX_IMAGE}, KUBECONFIG=str(tmp_path / "kubeconfig")) as reader:
        reader.follow(page)
