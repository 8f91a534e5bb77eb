"""Whole manifests on Slurm. test_pods_on_slurm.py takes the parts of a pod one by one."""

import pytest

from harness.cli import convert, translate
from harness.process import wait_for
from harness.testbed import SHELL_IMAGE

INDEXED = """\
apiVersion: batch/v1
kind: Job
metadata: {{name: pair}}
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec:
      {subdomain}
      restartPolicy: Never
      containers:
        - name: main
          image: {image}
          command: [sh, -c, 'echo OUT $JOB_COMPLETION_INDEX']
"""

DEPLOYMENT = f"""\
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web}}
spec:
  selector: {{matchLabels: {{app: web}}}}
  template:
    metadata: {{labels: {{app: web}}}}
    spec:
      containers:
        - {{name: main, image: "{SHELL_IMAGE}", command: [echo, OUT started]}}
---
apiVersion: v1
kind: Service
metadata: {{name: front}}
spec:
  selector: {{app: web}}
  ports: [{{port: 80}}]
"""


@pytest.fixture(autouse=True)
def ordinary_user(apptainer, slurm):
    slurm.become_user()


def test_a_subdomain_decides_between_nodes_and_an_array(slurm, kubernetes, apptainer):
    together = INDEXED.format(subdomain="subdomain: pair", image=SHELL_IMAGE)
    apart = INDEXED.format(subdomain="", image=SHELL_IMAGE)
    native = kubernetes.run([together])
    assert native.printed == ["0", "1"]
    for manifest, layout in ((together, ("2", None)), (apart, (None, "0-1"))):
        documents = convert(manifest, "slurm")
        options = slurm.parsed(documents[0])
        assert (options.get("nodes"), options.get("array")) == layout
        outcome = slurm.run(documents)
        assert (outcome.succeeded, outcome.printed) == (True, native.printed), outcome.output


def test_a_peers_name_in_a_variable_reaches_it(slurm, kubernetes, apptainer):
    documents = ["""\
apiVersion: v1
kind: Service
metadata: {name: peers}
spec: {clusterIP: None, selector: {job-name: pair}}
""", INDEXED.format(subdomain="subdomain: peers", image=SHELL_IMAGE).replace(
        "command: [sh, -c, 'echo OUT $JOB_COMPLETION_INDEX']", """\
env: [{name: MASTER, value: "pair-0.peers:29733"}, {name: LOG, value: pair-0.log}]
          command:
            - bash
            - -c
            - |
              if [ "$JOB_COMPLETION_INDEX" = 0 ]; then
                heard=`busybox nc -l -p "${MASTER#*:}" -w 90 < <(sleep 90 2>&-) | head -n 1`
                echo "OUT $heard"
              else
                until echo "$LOG" | busybox nc -w 2 "${MASTER%:*}" "${MASTER#*:}"; do sleep 1; done
              fi""")]
    native = kubernetes.run(documents)
    assert (native.succeeded, native.printed) == (True, ["pair-0.log"]), native.output
    outcome = slurm.run(convert("---\n".join(documents), "slurm"))
    assert (outcome.succeeded, outcome.printed) == (True, native.printed), outcome.output


def test_a_deployment_restarts_and_its_service_is_reported(slurm, apptainer):
    response = translate(DEPLOYMENT, "slurm")
    assert ("NATIVE_NOT_APPLIED", 12) in [(each["code"], each.get("line"))
                                          for each in response["diagnostics"]]
    job = slurm.submit(response["documents"][0]["content"])
    log = slurm.folder / f"slurm-{job}.out"
    wait_for(lambda: log.exists() and log.read_text().count("OUT started") > 1 or None, "a restart")
    assert slurm.states(job) == {"RUNNING"}
