"""The example sites, through the daemon and the command line."""

import json

import pytest

from harness.cli import jobglot
from harness.daemon import Daemon, Refusal
from harness.process import ROOT

SITES = ROOT / "examples/sites"


@pytest.fixture(scope="module")
def sites():
    with Daemon("--config", SITES) as running:
        yield running


def gpu_job(gpus, replicas=1):
    container = {"image": "example.com/a:1", "command": ["a"], "resources": {"gpus": str(gpus)}}
    return {"queue": "gpu", "groups": [{"replicas": replicas, "containers": [container]}]}


def queue_names(daemon, **request):
    return [queue["name"] for queue in daemon.call("ListQueues", request).get("queues", [])]


def test_clusters_are_kept_apart(sites):
    assert "gpu-queue" in queue_names(sites, profile="gpu-cluster")
    assert "gpu" in queue_names(sites, profile="hpc")
    assert "gpu-queue" not in queue_names(sites, profile="hpc")
    assert queue_names(sites, profile="gpu-cluster", namespace="elsewhere") == []
    assert queue_names(sites) == []


def test_unknown_profile_lists_the_known_ones(sites):
    with pytest.raises(Refusal) as refusal:
        sites.call("ListQueues", {"profile": "hcp"})
    assert refusal.value.code == "INVALID_ARGUMENT"
    assert "gpu-cluster, hpc, ray-lab" in refusal.value.message


@pytest.mark.parametrize("job, state", [(gpu_job(1), "FITS"), (gpu_job(8, 500), "NEVER")])
def test_validate_and_translate_agree(sites, job, state):
    targets = [{"format": "kubernetes", "profile": "gpu-cluster"},
               {"format": "slurm", "profile": "hpc"}]
    for verdict in sites.call("Validate", {"job": job, "targets": targets})["verdicts"]:
        (admission,) = verdict["admissions"]
        assert admission["state"] == f"ADMISSION_STATE_{state}"
        assert verdict["valid"] == (state == "FITS")
        target = verdict["target"]
        request = {"job": job, "target": target["format"], "profile": target["profile"]}
        if verdict["valid"]:
            assert sites.call("Translate", request)["admissions"] == [admission]
        else:
            with pytest.raises(Refusal) as refusal:
                sites.call("Translate", request)
            assert refusal.value.diagnostics[0]["code"] == "NOT_ADMISSIBLE"


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_command_line_gives_the_same_with_a_server(sites, flags):
    local = jobglot("queues", "--profile", "gpu-cluster", "--config", SITES, *flags)
    remote = jobglot("queues", "--profile", "gpu-cluster", "--server", sites.address, *flags)
    assert (local.returncode, remote.returncode) == (0, 0)
    assert "NVIDIA-A100-SXM4-80GB" in local.stdout
    if flags:
        assert json.loads(local.stdout) == json.loads(remote.stdout)
    else:
        assert local.stdout == remote.stdout


def test_a_file_is_judged_for_its_own_manager():
    script = "#!/bin/sh\n#SBATCH -p gpu --gres=gpu:99\ntrue\n"
    done = jobglot("validate", "-", "--config", SITES / "hpc-scontrol.txt", stdin=script)
    assert done.returncode == 1
    assert "queue gpu: does not fit" in done.stdout


def test_profile_reads_the_environment_and_warns_of_unused_keys(tmp_path, monkeypatch):
    config = tmp_path / "site.yaml"
    config.write_text("profiles:\n  - name: p\n    default_image: i\n    kubernetes:\n"
                      "      default-env-vars-from-env: {ZONE: SITE_ZONE}\n"
                      "      delete-resource-on-finalize: true\n")
    monkeypatch.setenv("SITE_ZONE", "north-7")
    done = jobglot("convert", "-", "--to", "kubernetes", "--config", config, "--profile", "p",
                   stdin="#!/bin/sh\ntrue\n")
    assert "value: north-7" in done.stdout
    assert "north-7" not in done.stderr
    assert f"{config}:6: warning:" in done.stderr
    with Daemon("--config", config) as daemon:
        assert "SETTING_IGNORED" in [line.get("code") for line in daemon.log()]
