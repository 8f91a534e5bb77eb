"""Times TorchX on the typical job. It runs under TorchX's own Python, and prints JSON."""

import json
import sys
import time
import timeit
from unittest import mock

from torchx import specs
from torchx.schedulers import kubernetes_scheduler, slurm_scheduler


def main() -> None:
    image, command, env = json.loads(sys.argv[1])
    role = specs.Role(name="main", image=image, entrypoint=command[0], args=command[1:], env=env,
                      resource=specs.Resource(cpu=4, gpu=1, memMB=16384), num_replicas=2)
    app = specs.AppDef(name="train", roles=[role])
    peers = {"kubernetes": (kubernetes_scheduler.create_scheduler("bench"), {"queue": "default"}),
             "slurm": (slurm_scheduler.create_scheduler("bench"), {})}
    best = {}
    # In place of its call to sinfo.
    with mock.patch.object(slurm_scheduler.SlurmScheduler, "_partition_memmb", lambda *_: 512_000):
        for name, (scheduler, settings) in peers.items():
            timer = timeit.Timer(lambda: str(scheduler.submit_dryrun(app, settings)),
                                 timer=time.process_time)
            number = timer.autorange()[0]
            best[name] = min(timer.repeat(7, number)) / number
    print(json.dumps(best))


if __name__ == "__main__":
    main()
