"""The whole way: grpcurl asks the real daemon, and a real manager runs the answer."""

import json

from harness.daemon import SERVICE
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
