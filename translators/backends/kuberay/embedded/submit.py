import asyncio
import json
import os
import shlex
import sys
import time

import ray
from ray.job_submission import JobSubmissionClient

TIMED_OUT = 124
started = time.time()
port, workers, time_limit, request, *command = sys.argv[1:]
os.environ.update(no_proxy="*", RAY_ADDRESS=f"127.0.0.1:{port}")
deadline = started + int(os.environ.get("JOBGLOT_RAY_WAIT", "600"))
with ray.init(logging_level="ERROR", log_to_driver=False):
    while (joined := sum(node["Alive"] for node in ray.nodes()) - 1) < int(workers):
        if time.time() > deadline:
            sys.exit(f"jobglot: only {joined} of {workers} Ray workers have joined")
        time.sleep(1)
os.environ["RAY_ADDRESS"] = f"http://127.0.0.1:{int(port) + 1}"
client = JobSubmissionClient(os.environ["RAY_ADDRESS"])
job = client.submit_job(entrypoint=shlex.join(command), **json.loads(request))


async def follow() -> None:
    async for text in client.tail_job_logs(job):
        print(text, end="", flush=True)

late = False
try:
    left = started + int(time_limit) - time.time() if int(time_limit) else None
    asyncio.run(asyncio.wait_for(follow(), left))
except asyncio.TimeoutError:
    print(f"jobglot: passed the time limit of {time_limit} s", file=sys.stderr)
    late = True
    client.stop_job(job)
while not (info := client.get_job_info(job)).status.is_terminal():
    time.sleep(1)
if late:
    sys.exit(TIMED_OUT)
if info.status != "SUCCEEDED":
    status = getattr(info, "driver_exit_code", None) or f"jobglot: {info.message}"
    if status == TIMED_OUT and int(time_limit):
        status = f"jobglot: exit status {status}"  # So that it is retried.
    sys.exit(128 - status if isinstance(status, int) and status < 0 else status)
