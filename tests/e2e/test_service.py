"""The whole way: grpcurl asks the real daemon, and a real manager runs the answer."""

import json
import re

from harness.daemon import SERVICE
from harness.process import ROOT, output_of, wait_for
from harness.testbed import SHELL_IMAGE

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


def readme_command(daemon, ending, folder):
    """The README's pipeline that ends so, and its examples with an image that the testbed has."""
    def for_testbed(text):
        return text.replace("busybox:1.36", SHELL_IMAGE).replace("127.0.0.1:50051", daemon.address)

    daemon.grpcurl("list")
    (folder / "examples").mkdir()
    for example in (ROOT / "examples").glob("hello.*"):
        (folder / "examples" / example.name).write_text(for_testbed(example.read_text()))
    blocks = re.findall(r"(?s)```sh\n(.*?)\n```", (ROOT / "README.md").read_text())
    (command,) = (block for block in blocks if block.endswith(ending))
    return for_testbed(command)


def test_readme_on_kubernetes(daemon, kubernetes, tmp_path):
    command = readme_command(daemon, "kubectl create -f -", tmp_path)
    output_of("bash", "-o", "pipefail", "-c", f"{command} -n {kubernetes.namespace}", cwd=tmp_path)
    kubernetes.kubectl("wait", "--for=condition=complete", "job/hello", "--timeout=110s")
    assert kubernetes.logs().startswith("Hello from hello-")


def test_readme_on_slurm(daemon, slurm, apptainer, tmp_path):
    command = readme_command(daemon, "sbatch", tmp_path)
    job = output_of("bash", "-o", "pipefail", "-c", f"{command} --parsable", cwd=tmp_path).strip()
    ended = wait_for(lambda: slurm.states(job) & {"COMPLETED", "FAILED"} or None, "the job")
    assert ended == {"COMPLETED"}
    assert "Hello, Slurm\n" in (tmp_path / f"slurm-{job}.out").read_text()
