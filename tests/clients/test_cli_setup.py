"""`jobglot schema`, `profile` and what `run` refuses before it submits."""

import json
import re

import jsonschema
import pytest
import yaml

from harness.cli import convert, jobglot
from harness.process import ROOT

GOLDEN = ROOT / "tests/golden/cases"


def validator(kind):
    schema = json.loads(jobglot("schema", kind).stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_job_schema_takes_what_is_read_and_written():
    job = validator("job")
    texts = [each.read_text().partition("\n")[2].partition("==> ")[0]
             for each in GOLDEN.glob("*/*/to.jobglot.txt") if each.read_text()[:8] != "==> diag"]
    assert len(texts) > 20
    for text in texts + ["{timeLimit: 1d, kind: service, groups: [{replicas: '2'}]}",
                         "{time_limit: 0, kind: SERVICE, retries: {scope: RetryScopeJob}}",
                         "{labels: , queue: , kind: , retries: , deadline: , groups: }"]:
        job.validate(yaml.safe_load(text))
    for wrong in ("nmae: a", "kind: daemon", "time_limit: 60", "time_limit: '60'",
                  "time_limit: bananas",
                  "groups: [{containers: [{resources: {cpus: 1}}]}]"):
        assert not job.is_valid(yaml.safe_load(wrong)), wrong
    assert "partition" in job.schema["properties"]["queue"]["description"]


def test_the_job_schema_agrees_with_the_reader_on_amounts():
    job = validator("job")
    places = ("containers: [{command: [a], resources: {memory: %s}}]",
              "containers: [{command: [a], limits: {other: {example.com/a: %s}}}]",
              "containers: [{command: [a]}], volumes: [{name: a, scratch: {size_limit: %s}}]")
    amounts = {"16Gi": True, "1.5G": True, "2e9": True, "+.5Ti": True, "4000000": True,
               "16GB": False, "16gi": False, "2K": False, "-1": False, "true": False, "Gi": False}
    for place in places:
        for amount, is_valid in amounts.items():
            text = "groups: [{%s}]" % (place % amount)
            is_read = jobglot("convert", "-", "--to", "jobglot", stdin=text).returncode == 0
            assert (is_read, job.is_valid(yaml.safe_load(text))) == (is_valid, is_valid), text


def test_the_config_schema_agrees_with_the_reader(folder):
    config = validator("config")
    sites = [each for each in [*(ROOT / "examples").rglob("*.yaml"), *GOLDEN.rglob("config.yaml")]
             if "\nprofiles:" in "\n" + each.read_text()]
    assert len(sites) > 5
    for site in sites:
        config.validate(yaml.safe_load(site.read_text()))
    for wrong in ("default_imgae: a", "slurm: {partitions: [{name: a, nodes: [{cpus: 1}]}]}",
                  "lsf: {memory_per: core}", "ray: {options: {metdata: {}}}", "modules: a",
                  "gpu_models: {a100: {tpye: a}}", "slurm: {max_array_size: many}", "kuberay: {}"):
        text = f"profiles: [{{name: a, {wrong}}}]"
        assert jobglot("config", "check", "-", stdin=text).returncode == 1
        assert not config.is_valid(yaml.safe_load(text)), wrong
    for wrong in ("hello", "profiles: [p]", "profiles: [{default_image: a}]"):
        assert jobglot("config", "check", "-", stdin=wrong).returncode == 1
        assert not config.is_valid(yaml.safe_load(wrong)), wrong
    section = config.schema["properties"]["profiles"]["items"]["properties"]["kubernetes"]
    assert "runAsUser" in section["properties"]["default-security-context"]["properties"]
    assert "image" in section["properties"]["co-pilot"]["properties"]


def test_a_first_profile_for_slurm_judges_as_scontrol_s_output_does(folder):
    printed = ROOT / "examples/sites/hpc-scontrol.txt"
    (folder / "hpc.yaml").write_text(jobglot("profile", "init", printed, "--name", "hpc").stdout)
    assert jobglot("profile", "list", "--config", "hpc.yaml").stdout == "hpc: slurm\n"
    assert jobglot("queues", "--config", "hpc.yaml", "--profile", "hpc").stdout == \
        jobglot("queues", "--config", printed).stdout != ""


def test_a_first_profile_names_the_partitions_whose_limits_it_lacks():
    printed = "".join(f"PartitionName={each} MaxTime=UNLIMITED\n\n" for each in (
        "open AllowAccounts=ALL State=UP MaxMemPerNode=UNLIMITED", "down State=DOWN",
        "lab AllowAccounts=a State=UP"))
    told = jobglot("profile", "init", stdin=printed).stderr
    assert re.findall(r'the partition "(\w+)" has', told) == ["down", "lab"]


def node(product, cpu, version, taints=()):
    return {"apiVersion": "v1", "kind": "Node",
            "spec": {"taints": [{"key": each} for each in taints]},
            "metadata": {"labels": {"nvidia.com/gpu.product": product}},
            "status": {"allocatable": {"cpu": cpu, "memory": "104857600Ki", "nvidia.com/gpu": "4"},
                       "nodeInfo": {"kubeletVersion": version, "architecture": "amd64"}}}


def test_a_first_profile_s_node_is_one_that_a_job_can_get():
    def node_among(*nodes):
        printed = json.dumps({"apiVersion": "v1", "items": nodes})
        return yaml.safe_load(jobglot("profile", "init", stdin=printed).stdout)["profiles"][0] \
            .get("node")

    closed = node("A100", "64", "v1.31.0")
    closed["spec"]["taints"] = [{"key": "control-plane", "effect": "NoSchedule"}]
    assert node_among(closed, node("A100", "10", "v1.31.0"))["cpu"] == 9
    assert node_among(node("A100", "940m", "v1.31.0")) is None
    plain = node("", "128", "v1.31.0")
    del plain["status"]["allocatable"]["nvidia.com/gpu"]
    assert node_among(plain, node("T4", "4", "v1.31.0")) is None


def test_a_first_profile_goes_by_whole_gpus_and_by_the_nodes_that_take_jobs():
    closed, *workers = [node(each, "8", "v1.31.0") for each in ("", "A100-MIG-1g.5gb", "A100")]
    closed["spec"]["taints"] = [{"key": "control-plane", "effect": "NoSchedule"}]
    for each in workers:
        each["status"]["nodeInfo"]["architecture"] = "arm64"
    printed = json.dumps({"apiVersion": "v1", "items": [closed, *workers]})
    (profile,) = yaml.safe_load(jobglot("profile", "init", stdin=printed).stdout)["profiles"]
    assert (profile["architecture"], profile["gpu_models"]["a100"]["node_labels"]) == \
        ("arm64", {"nvidia.com/gpu.product": "A100"})


@pytest.mark.parametrize("gres, asked", [("gpu:a100:4,gpu:v100:4", "gpu:v100:2"),
                                         ("gpu:a100:4,nvme:2", "nvme:1")])
def test_a_first_profile_refuses_no_job_for_resources_that_it_cannot_hold(folder, gres, asked):
    drafted = jobglot("profile", "init", stdin=(
        "PartitionName=p Default=YES MaxTime=UNLIMITED Nodes=n State=UP\n\n"
        f"NodeName=n CPUTot=8 RealMemory=8000 Gres={gres} Partitions=p\n"))
    assert "generic resources" in drafted.stderr
    (folder / "site.yaml").write_text(drafted.stdout)
    assert convert(f"#!/bin/sh\n#SBATCH --gres={asked}\ntrue\n", "slurm", "--config", "site.yaml",
                   "--profile", "cluster")


def test_a_first_profile_for_kubernetes_adds_only_what_the_nodes_say(folder):
    nodes = [node("NVIDIA-A100-80GB", "63500m", "v1.31.2-eks-1", ["nvidia.com/gpu", "drain"]),
             node("NVIDIA-A100-40GB", "8", "v1.30.0")]
    text = jobglot("profile", "init", stdin=json.dumps({"apiVersion": "v1", "items": nodes})).stdout
    (profile,) = yaml.safe_load(text)["profiles"]
    assert (profile["node"], profile["kubernetes"]["version"], list(profile["gpu_models"])) == \
        ({"cpu": 57, "memory": "90Gi", "gpus": 4}, "1.30", ["a100", "nvidia-a100-40gb"])
    (folder / "site.yaml").write_text(text)
    job = "groups: [{containers: [{image: a, resources: {cpu: 2, gpus: 1, gpu_models: [a100]}}]}]"
    (manifest,) = convert(job, "kubernetes", "--config", "site.yaml", "--profile", "cluster")
    template = yaml.safe_load(manifest)["spec"]["template"]
    assert template["spec"]["nodeSelector"] == {"nvidia.com/gpu.product": "NVIDIA-A100-80GB"}
    assert [each["key"] for each in template["spec"]["tolerations"]] == ["nvidia.com/gpu"]
    assert template["spec"]["containers"][0]["resources"] == \
        {"requests": {"cpu": "2"}, "limits": {"nvidia.com/gpu": 1}}
    assert "metadata" not in template


SECRET = "groups: [{containers: [{command: [a], env: [{name: A_KEY, secret: {name: a, key: b}}]}]}]"


@pytest.mark.parametrize("arguments, text, words", [
    (("profile", "init"), "hello\n", "describes no cluster"),
    (("run", "-", "--to", "slurm"), "#!/bin/sh\n", "sbatch is not on the PATH"),
    (("run", "-", "--to", "kubernetes", "--image", "a"), "#!/bin/sh\n",
     "kubectl is not on the PATH"),
    (("run", "-", "--to", "lsf"), "#!/bin/sh\n", "not on lsf"),
    (("run", "-", "--to", "slurm"), SECRET, "needs the variable A_KEY"),
    (("run", "-", "--to", "slurm"), "#!/bin/sh\n#SBATCH --mem=much\n", "[INVALID_VALUE]"),
], ids=range(6))
def test_a_refusal_names_its_cause_and_a_fix(arguments, text, words):
    done = jobglot(*arguments, stdin=text, env={"PATH": "/nowhere"})
    assert (done.returncode, done.stdout) == (1, "")
    assert words in done.stderr and "hint:" in done.stderr.partition(words)[2]


def test_a_first_profile_has_a_valid_name_and_tells_of_gpus_that_it_leaves_out():
    nodes = json.dumps(node("a", "8", "v1.30.0")).replace('"nvidia.com/gpu"', '"amd.com/gpu"')
    assert "gpu-resource-name" in jobglot("profile", "init", stdin=nodes).stderr
    refused = jobglot("profile", "init", "--name", "Bad Name", stdin=nodes)
    assert (refused.returncode, refused.stdout) == (1, "")
