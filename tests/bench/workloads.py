"""The jobs, files and configuration that are measured."""

import json

from harness.daemon import Json

IMAGE = "example.com/train:1.4"
ENV = {"EPOCHS": "3", "BATCH_SIZE": "64", "DATA_DIR": "/data/train", "LOG_LEVEL": "info"}
COMMAND = ["python", "train.py", "--lr", "0.001"]
SITE_WITH_RUNTIME_IMAGE = {
    "site.yaml": "profiles: [{name: site, runtime_image: 'example.com/jobglot-runtime:1'}]"}


def job(variables: int = len(ENV), replicas: int = 2) -> Json:
    """The typical job, or one with more variables."""
    more = {f"SETTING_{number}": f"value {number}" for number in range(variables - len(ENV))}
    container = {"name": "main", "image": IMAGE, "command": COMMAND,
                 "env": [{"name": name, "value": value} for name, value in (ENV | more).items()],
                 "resources": {"cpu": "4", "memory": "16Gi", "gpus": "1"}}
    return {"name": "train", "groups": [{"replicas": replicas, "containers": [container]}]}


def script(steps: int = 1) -> str:
    """The typical job as a Slurm user writes it."""
    exports = "".join(f"export {name}={value}\n" for name, value in ENV.items())
    return ("#!/bin/bash\n#SBATCH --job-name=train\n#SBATCH --nodes=2\n#SBATCH --cpus-per-task=4\n"
            f"#SBATCH --mem=16G\n#SBATCH --gres=gpu:1\n{exports}"
            + f"srun {' '.join(COMMAND)}\n" * steps)


def of_job(target: str, **fields: object) -> Json:
    return {"job": job(), "target": target, **fields}


def of_file(text: str, target: str) -> Json:
    """The format is left to be detected."""
    return {"source": {"content": text}, "target": target, "image": IMAGE}


def sweep(elements: int = 1000) -> Json:
    """A small request for much output: on Kubernetes each element becomes a Job of 30 KB."""
    container = {"image": IMAGE, "script": "#!/bin/sh\n" + ":\n" * 2000}
    return {"job": {"name": "sweep", "groups": [{"replicas": 2, "containers": [container]}],
                    "array": {"indices": [{"first": 1, "last": elements}]}}, "target": "kubernetes"}


def queued(number: int) -> Json:
    """For the profile and the queue of this number in sites()."""
    return {"job": {**job(), "namespace": "team", "queue": f"queue-{number}"},
            "target": "kubernetes", "profile": f"site-{number}"}


def sites(count: int, label: str = "first") -> dict[str, str]:
    """Files with so many profiles, LocalQueues and ClusterQueues."""
    def kueue(kind: str, name: str, spec: Json, **metadata: str) -> Json:
        return {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind,
                "metadata": {"name": name, **metadata}, "spec": spec}

    quota = {"cpu": "64", "memory": "512Gi", "nvidia.com/gpu": "8"}
    resources = [{"name": name, "nominalQuota": amount} for name, amount in quota.items()]
    group = {"coveredResources": list(quota), "flavors": [{"name": "a100", "resources": resources}]}
    objects = [kueue("ResourceFlavor", "a100", {"nodeLabels": {"gpu": "a100"}})]
    profiles = []
    for number in range(count):
        name = f"queue-{number}"
        spec = {"namespaceSelector": {}, "resourceGroups": [group]}
        objects += [kueue("ClusterQueue", name, spec),
                    kueue("LocalQueue", name, {"clusterQueue": name}, namespace="team")]
        defaults = {"default-labels": {"site": label}, "default-env-vars": {"NCCL_DEBUG": "WARN"}}
        profiles.append({"name": f"site-{number}", "kubernetes": defaults})
    return {"profiles.json": json.dumps({"profiles": profiles}),
            "queues.json": json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})}


def alias_bomb(levels: int = 10) -> str:
    lines = ["apiVersion: v1", "kind: Pod", "l0: &l0 [x, x, x, x, x, x, x, x, x, x]"]
    for level in range(1, levels):
        lines.append(f"l{level}: &l{level} [{', '.join([f'*l{level - 1}'] * 10)}]")
    return "\n".join(lines) + "\n"
