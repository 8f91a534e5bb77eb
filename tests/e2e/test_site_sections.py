"""What the slurm and ray sections of a profile add is what the real managers take."""

import json

import pytest

from harness.cli import convert
from harness.process import output_of
from harness.testbed import BUSYBOX_IMAGE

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
  - name: small
    default_queue: gpu
    slurm: {max_array_size: 3, gres: {amd.com/gpu: gpu, vpc.amazonaws.com/efa: none}}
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


def test_on_slurm(each_slurm, site):
    documents = convert(JOB, "slurm", *site, "site")
    assert each_slurm.parsed(documents[0]) == {
        "account": "lab", "constraint": "a100", "cpus-per-task": "2", "gpus-per-node": "a100:2",
        "mem-per-cpu": "100", "partition": "gpu", "qos": "low", "time": "00:05:00"}
    outcome = each_slurm.run(documents)
    assert (outcome.succeeded, outcome.printed) == (True, ["yes 2"]), outcome.output


def test_a_large_array_runs_each_index_once(each_slurm, site):
    script = ('echo "OUT $JOBGLOT_ARRAY_INDEX.$JOBGLOT_RANK $SLURM_JOB_PARTITION '
              '$(echo $CUDA_VISIBLE_DEVICES | tr , " " | wc -w)"\n'
              'case $JOBGLOT_ARRAY_INDEX in 5000) sleep 3; exit 3 ;; 5002) sleep 100 ;; esac\n')
    devices = {"amd.com/gpu": 2, "vpc.amazonaws.com/efa": 1}
    job = {"array": {"indices": [{"first": 5000, "last": 5006, "step": 2}, {"first": 7}]},
           "time_limit": "25s",
           "groups": [{"replicas": 2,
                       "containers": [{"script": script, "resources": {"other": devices}}]}]}
    outcome = each_slurm.run(convert(json.dumps(job), "slurm", *site, "small"))
    assert sorted(outcome.printed) == [
        f"{index}.{rank} gpu 2" for index in (5000, 5002, 5004, 5006, 7) for rank in (0, 1)]
    assert not outcome.succeeded
    assert "index 5000 failed" in outcome.output
    assert "index 5002 failed with status 124" in outcome.output


def test_sbatch_takes_20000_completions(each_slurm):
    job = "{array: {indices: [{last: 19999}]}, groups: [{containers: [{command: [hostname]}]}]}"
    (script,) = convert(job, "slurm")
    assert each_slurm.parsed(script)["array"] == "0-999"
    assert each_slurm.accepts(script)


def test_images_come_from_a_mirror_and_from_files(slurm, apptainer, tmp_path):
    (tmp_path / "site.yaml").write_text(json.dumps({"profiles": [{"name": "p", "images": {
        "docker.io/library": "localhost:5000", "quay.io": f"{tmp_path}/*.sif"}}]}))
    output_of("apptainer", "pull", tmp_path / "tool:2.sif", f"docker://{BUSYBOX_IMAGE}")
    job = {"groups": [{"containers": [
        {"name": name, "image": image, "command": ["echo", "OUT", name]}
        for name, image in (("file", "quay.io/tool:2"), ("mirror", "busybox:1"))]}]}
    outcome = slurm.run(
        convert(json.dumps(job), "slurm", "--config", tmp_path / "site.yaml", "--profile", "p"))
    assert outcome.succeeded, outcome.output
    assert sorted(outcome.printed) == ["file", "mirror"]


def test_on_ray(ray, site):
    outcome = ray.run(convert(JOB, "ray", *site, "ray-site"))
    assert (outcome.succeeded, outcome.printed) == (True, ["yes 2"]), outcome.output
