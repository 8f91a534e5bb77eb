"""What the slurm and ray sections of a profile add is what the real managers take."""

import pytest

from harness.cli import convert

PROFILES = """\
profiles:
  - name: site
    gpu_models: {ampere: {type: a100, feature: a100}}
    queues: {accelerated: gpu}
    slurm:
      account: lab
      interruptible: {qos: low}
      options: {time: 5}
      gpu_option: gpus-per-node
      memory_option: mem-per-cpu
      setup: [export FROM_SITE=yes]
  - name: ray-site
    gpu_models: {ampere: {type: A100}}
    ray: {options: {runtime_env: {env_vars: {FROM_SITE: "yes"}}}}
"""

JOB = """\
queue: accelerated
interruptible: true
groups:
  - containers:
      - command: [sh, -c, 'echo "OUT $FROM_SITE $(echo $CUDA_VISIBLE_DEVICES | tr , " " | wc -w)"']
        resources: {cpu: 2, memory: 200Mi, gpus: 2, gpu_models: [ampere]}
"""


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site.yaml").write_text(PROFILES)
    return "--config", tmp_path / "site.yaml", "--profile"


def test_on_slurm(slurm, site):
    documents = convert(JOB, "slurm", *site, "site")
    assert slurm.parsed(documents[0]) == {
        "account": "lab", "constraint": "a100", "cpus-per-task": "2", "gpus-per-node": "a100:2",
        "mem-per-cpu": "100", "partition": "gpu", "qos": "low", "time": "00:05:00"}
    outcome = slurm.run(documents)
    assert (outcome.succeeded, outcome.printed) == (True, ["yes 2"]), outcome.output


def test_on_ray(ray, site):
    outcome = ray.run(convert(JOB, "ray", *site, "ray-site"))
    assert (outcome.succeeded, outcome.printed) == (True, ["yes 2"]), outcome.output
