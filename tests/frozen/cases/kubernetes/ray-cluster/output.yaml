apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: tune
spec:
  successPolicy:
    operator: All
    targetReplicatedJobs: [head]
  replicatedJobs:
    - name: head
      replicas: 1
      template:
        spec:
          completionMode: Indexed
          completions: 1
          parallelism: 1
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: head
                  image: rayproject/ray:2.54.0
                  command:
                    - /bin/sh
                    - -c
                    - |
                      # Starts Ray's head, and runs the arguments as its job.
                      readonly prepare='' options=--num-gpus=0 \
                        workers=2 request='{"runtime_env": {"pip": ["optuna"]}}' \
                        submit='
                      # jobglot: begin submit.py
                      import asyncio
                      import json
                      import os
                      import shlex
                      import sys
                      import time

                      import ray
                      from ray.job_submission import JobSubmissionClient

                      port, workers, request, *command = sys.argv[1:]
                      os.environ.update(no_proxy="*", RAY_ADDRESS=f"127.0.0.1:{port}")
                      deadline = time.time() + int(os.environ.get("JOBGLOT_RAY_WAIT", "600"))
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

                      asyncio.run(follow())
                      while not (info := client.get_job_info(job)).status.is_terminal():
                          time.sleep(1)
                      if info.status != "SUCCEEDED":
                          status = getattr(info, "driver_exit_code", None) or f"jobglot: {info.message}"
                          sys.exit(128 - status if isinstance(status, int) and status < 0 else status)
                      # jobglot: end submit.py 055257bb
                      '
                      # jobglot: begin ray_node
                      command -v ray >/dev/null || { echo "jobglot: there is no ray on the PATH" >&2; exit 127; }
                      eval "$prepare" || exit
                      # Jobs may share a machine, so each has ports of its own, and a folder short enough for sockets.
                      # Workers use the path of the head, so all derive the same one.
                      key=$$(echo "$JOBGLOT_JOB_ID ${JOBGLOT_ARRAY_INDEX:-0}" | cksum)
                      folder=${RAY_TMPDIR:-/tmp}/ray.${key%% *}
                      case $JOBGLOT_JOB_ID in [1-9]*[!0-9]*) ;; [1-9]*) key=$JOBGLOT_JOB_ID ;; esac
                      port=$$((20000 + (${key%% *} + 101 * ${JOBGLOT_ARRAY_INDEX:-0}) % 2500 * 3))
                      mkdir -m 700 "$folder" 2>/dev/null || [ "$$(find "$folder" -prune -type d -user "$$(id -u)")" ] ||
                        { echo "jobglot: cannot make $folder; set RAY_TMPDIR to another short path" >&2; exit 1; }
                      log=$$(mktemp "$folder/start.XXXXXX") || exit
                      head=${JOBGLOT_ALL_HOSTS%%,*}
                      node='' client=''
                      trap 'trap "" TERM INT; kill $client $node 2>/dev/null; wait; rm -rf "$folder"' EXIT
                      answers() {
                        python3 -c 'import socket, sys; socket.create_connection((sys.argv[1], sys.argv[2]), 5)' \
                          "$1" "$port" 2>/dev/null
                      }
                      start_node() {
                        eval "set -- \"\$@\" $options"
                        # Left to choose their own ports, the agents get too little time to start on a busy node.
                        for name in dashboard-agent-listen dashboard-agent-grpc runtime-env-agent metrics-export; do
                          set -- "$@" "--$name-port=$$(python3 -c 'import socket
                      print(socket.create_server(("", 0)).getsockname()[1])')"
                        done
                        # Nodes that share the folder would race for the names of their sockets.
                        turn=0
                        until mkdir "$folder/starting" 2>/dev/null || [ $$((turn += 1)) -gt 300 ]; do sleep 1; done
                        : >"$log"
                        ray start --block --disable-usage-stats --min-worker-port=0 --max-worker-port=0 "$@" \
                          >"$log" 2>&1 &
                        node=$!
                        until grep -q 'Ray runtime started' "$log" || ! kill -0 "$node" 2>/dev/null; do sleep 1; done
                        rmdir "$folder/starting" 2>/dev/null
                        kill -0 "$node" 2>/dev/null
                      }
                      # jobglot: end ray_node 9209c40f
                      # jobglot: begin ray_head
                      trap 'exit 143' TERM INT
                      ! answers 127.0.0.1 || { echo "jobglot: port $port is in use; submit again" >&2; exit 1; }
                      address=$$(python3 -c 'import socket, sys
                      print(socket.gethostbyname(sys.argv[1]))' "${head:-$$(uname -n)}" 2>/dev/null)
                      attempt=1
                      until start_node --head --port="$port" --temp-dir="$folder" ${address:+"--node-ip-address=$address"} \
                        --ray-client-server-port=$$((port + 2)) --dashboard-host=127.0.0.1 --dashboard-port=$$((port + 1)); do
                        cat "$log" >&2
                        [ $$((attempt += 1)) -le 3 ] || exit 1
                      done
                      python3 -W ignore -c "$submit" "$port" "$workers" "$request" "$@" &
                      client=$!
                      wait "$client"
                      # jobglot: end ray_head b838a79d
                    - jobglot-wrapper
                    - python
                    - tune.py
                  env:
                    - name: JOBGLOT_ALL_HOSTS
                      value: tune-head-0-0.tune,tune-workers-0-0.tune,tune-workers-0-1.tune
                    - name: JOBGLOT_JOB_ID
                      valueFrom:
                        fieldRef:
                          fieldPath: metadata.labels['jobset.sigs.k8s.io/jobset-uid']
    - name: workers
      replicas: 1
      template:
        spec:
          completionMode: Indexed
          completions: 2
          parallelism: 2
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: worker
                  image: rayproject/ray:2.54.0
                  command:
                    - /bin/sh
                    - -c
                    - |
                      # Joins the Ray cluster of the job's first host.
                      readonly prepare='ulimit -c 0' options=--num-gpus=0
                      # jobglot: begin ray_node
                      command -v ray >/dev/null || { echo "jobglot: there is no ray on the PATH" >&2; exit 127; }
                      eval "$prepare" || exit
                      # Jobs may share a machine, so each has ports of its own, and a folder short enough for sockets.
                      # Workers use the path of the head, so all derive the same one.
                      key=$$(echo "$JOBGLOT_JOB_ID ${JOBGLOT_ARRAY_INDEX:-0}" | cksum)
                      folder=${RAY_TMPDIR:-/tmp}/ray.${key%% *}
                      case $JOBGLOT_JOB_ID in [1-9]*[!0-9]*) ;; [1-9]*) key=$JOBGLOT_JOB_ID ;; esac
                      port=$$((20000 + (${key%% *} + 101 * ${JOBGLOT_ARRAY_INDEX:-0}) % 2500 * 3))
                      mkdir -m 700 "$folder" 2>/dev/null || [ "$$(find "$folder" -prune -type d -user "$$(id -u)")" ] ||
                        { echo "jobglot: cannot make $folder; set RAY_TMPDIR to another short path" >&2; exit 1; }
                      log=$$(mktemp "$folder/start.XXXXXX") || exit
                      head=${JOBGLOT_ALL_HOSTS%%,*}
                      node='' client=''
                      trap 'trap "" TERM INT; kill $client $node 2>/dev/null; wait; rm -rf "$folder"' EXIT
                      answers() {
                        python3 -c 'import socket, sys; socket.create_connection((sys.argv[1], sys.argv[2]), 5)' \
                          "$1" "$port" 2>/dev/null
                      }
                      start_node() {
                        eval "set -- \"\$@\" $options"
                        # Left to choose their own ports, the agents get too little time to start on a busy node.
                        for name in dashboard-agent-listen dashboard-agent-grpc runtime-env-agent metrics-export; do
                          set -- "$@" "--$name-port=$$(python3 -c 'import socket
                      print(socket.create_server(("", 0)).getsockname()[1])')"
                        done
                        # Nodes that share the folder would race for the names of their sockets.
                        turn=0
                        until mkdir "$folder/starting" 2>/dev/null || [ $$((turn += 1)) -gt 300 ]; do sleep 1; done
                        : >"$log"
                        ray start --block --disable-usage-stats --min-worker-port=0 --max-worker-port=0 "$@" \
                          >"$log" 2>&1 &
                        node=$!
                        until grep -q 'Ray runtime started' "$log" || ! kill -0 "$node" 2>/dev/null; do sleep 1; done
                        rmdir "$folder/starting" 2>/dev/null
                        kill -0 "$node" 2>/dev/null
                      }
                      # jobglot: end ray_node 9209c40f
                      # jobglot: begin ray_worker
                      trap 'exit 0' TERM INT
                      for attempt in 1 2 3; do
                        deadline=$$(($$(date +%s) + ${JOBGLOT_RAY_WAIT:-600}))
                        until answers "$head"; do
                          [ "$$(date +%s)" -lt "$deadline" ] || { echo "jobglot: no Ray at $head:$port" >&2; exit 1; }
                          sleep 1
                        done
                        start_node --address="$head:$port"
                        wait "$node" && exit
                        node=''
                        echo "jobglot: Ray's worker failed, in attempt $attempt of 3:" >&2
                        cat "$log" >&2
                      done
                      exit 1
                      # jobglot: end ray_worker 7d3ba3b2
                    - jobglot-wrapper
                  env:
                    - name: JOBGLOT_RANK
                      valueFrom:
                        fieldRef:
                          fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
                    - name: JOBGLOT_SIZE
                      value: "2"
                    - name: JOBGLOT_HOSTS
                      value: tune-workers-0-0.tune,tune-workers-0-1.tune
                    - name: JOBGLOT_ALL_HOSTS
                      value: tune-head-0-0.tune,tune-workers-0-0.tune,tune-workers-0-1.tune
                    - name: JOBGLOT_JOB_ID
                      valueFrom:
                        fieldRef:
                          fieldPath: metadata.labels['jobset.sigs.k8s.io/jobset-uid']
