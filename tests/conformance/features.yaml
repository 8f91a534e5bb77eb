# One entry for each thing that a Job can say. The suite adds each to `base`, alone and in random
# combinations, and fails unless every field of the Job message is set by some entry.
# `job`, `group` and `container` are added to the job, its first group and that group's first container.
base:
  name: sample
  groups:
    - containers:
        - image: example.com/app:1
          command: [run, it]
features:
  Name, image and command: {}
  Namespace: {job: {namespace: team-a}}
  Service: {job: {kind: service}}
  Queue: {job: {queue: gpu}}
  Account: {job: {account: physics}}
  Priority class: {job: {priority_class: urgent}}
  Numeric priority: {job: {priority: 50}}
  Labels: {job: {labels: {team: vision}}}
  Annotations: {job: {annotations: {example.com/note: any text}}}
  Time limit: {job: {time_limit: 2h}}
  Deadline: {job: {deadline: 5h}}
  Interruptible: {job: {interruptible: true}}
  Suspended: {job: {suspended: true}}
  Retries: {job: {retries: {limit: 2}}}
  Retries in place: {job: {retries: {limit: 3, in_place: true}}}
  Lost nodes are not failures: {job: {retries: {limit: 0, count_lost_nodes: false}}}
  Lost nodes are failures: {job: {retries: {limit: 0, count_lost_nodes: true}}}
  Rules for exit codes:
    job: {retries: {limit: 2, exit_rules: [{action: fail_job, codes: [42, 43]}, {action: ignore, codes: [75]}]}}
  Rules for one container's exit codes:
    job:
      array: {indices: [{first: 60, last: 61}]}
      retries: {limit: 2, exit_rules: [{action: fail_element, codes: [1], others: true, container: solver}]}
    container: {name: solver}
  Array: {job: {array: {indices: [{last: 9}]}}}
  Array with steps and a cap:
    job: {array: {indices: [{first: 13, last: 21, step: 4}, {first: 30}], max_running: 2}}
  Retries shared by an array:
    job: {array: {indices: [{first: 40, last: 43}]}, retries: {limit: 4, scope: job}}
  Schedule: {job: {schedule: {cron: 30 2 * * 1, time_zone: Europe/Paris, overlap: forbid}}}
  Dependencies: {job: {dependencies: [{job: "41", condition: failed}, {job: "42", condition: ended}]}}
  Log files: {job: {logs: {output: out-%j.txt, error: err-%j.txt, append: true}}}
  Data inputs and outputs:
    job:
      data:
        inputs: [{uri: "s3://bucket/in", path: train}]
        outputs: [{uri: "s3://bucket/out", path: model}]
        input_directory: /in
        output_directory: /out
  Submit folder: {job: {submit_directory: /lab/run}}
  Included files:
    job: {files: [{path: conf/run.yaml, content: cmF0ZTogMQo=}, {path: tool, content: AP8K, executable: true}]}
  Companion objects:
    job:
      companions:
        - manager: kubernetes
          object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}}

  Group name: {group: {name: worker}}
  Replicas: {group: {replicas: 3}}
  Elastic replicas: {group: {replicas: 2, min_replicas: 1, max_replicas: 4}}
  Tasks per replica: {group: {tasks_per_replica: 4}}
  Total tasks: {group: {tasks: 6}}
  Several groups:
    group: {name: leader}
    job: {groups: [{name: helper, replicas: 2, containers: [{image: "example.com/app:1", command: [help]}]}]}
  Groups without names:
    job: {groups: [{containers: [{image: "example.com/app:1", command: [left]}]}, {containers: [{image: "example.com/app:1", command: [right]}]}]}
  Auxiliary group:
    group: {name: leader}
    job: {groups: [{name: store, auxiliary: true, containers: [{image: "example.com/db:1", command: [serve]}]}]}
  Replica labels and annotations: {group: {labels: {role: solver}, annotations: {example.com/scrape: "true"}}}
  Termination grace: {group: {termination_grace: 45s}}
  Node selector: {group: {placement: {node_selector: {disk: ssd}}}}
  Node features: {group: {placement: {features: [avx512, ib]}}}
  Tolerations:
    group:
      placement:
        tolerations:
          - {key: pool, value: spot, effect: NoSchedule}
          - {key: unreachable, any_value: true, effect: NoExecute, duration: 60s}
  Exclusive nodes: {group: {placement: {exclusive: true}}}
  Flavor: {group: {placement: {flavor: spot}}}

  Container name: {container: {name: solver}}
  Arguments: {container: {args: [--fast, two words, "", "it's $HOME"]}}
  Image's entrypoint: {container: {command: null, args: [--fast]}}
  Script: {container: {command: null, script: "#!/bin/bash\necho \"$$ $(date)\"\n"}}
  Script in another language: {container: {command: null, script: "#!/usr/bin/env python3\nprint('hi')\n"}}
  Wrapper: {container: {wrapper: "umask 077\nexec \"$@\"\n"}}
  Pull policy: {container: {pull_policy: always}}
  Working directory: {container: {working_directory: /srv/run}}
  Variables: {container: {env: [{name: GREETING, value: "it's a \"fine\" day, $$"}, {name: IDS, value: "007"}]}}
  References to variables:
    container: {expand_references: true, env: [{name: DIR, value: /data}], args: [$(DIR)/in]}
  Variables from secrets:
    container: {env: [{name: TOKEN, secret: {name: hub, key: token}}, {name: EXTRA, secret: {name: hub, key: extra, optional: true}}]}
  Variables from config maps:
    job: {config_maps: [{name: options, data: {level: "3"}}]}
    container: {env: [{name: LEVEL, config_map: {name: options, key: level, optional: true}}]}
  Sets of variables:
    job: {config_maps: [{name: tuning, data: {DEPTH: "4"}}]}
    container: {env_from: [{config_map: tuning, prefix: APP_}, {secret: login, optional: true}]}
  Variables from run-time facts:
    container:
      env:
        - {name: MY_RANK, fact: rank}
        - {name: MY_SIZE, fact: size}
        - {name: MY_HOSTS, fact: hosts}
        - {name: EVERY_HOST, fact: all_hosts}
        - {name: MY_JOB, fact: job_id}
        - {name: MY_NAME, fact: replica_name}
        - {name: MY_ADDRESS, fact: address}
        - {name: MY_NODE, fact: node_name}
        - {name: MY_NAMESPACE, fact: namespace}
  Array index in a variable:
    job: {array: {indices: [{first: 50, last: 52}]}}
    container: {env: [{name: SHARD, fact: array_index}]}
  Ports: {container: {ports: [{port: 5353, name: dns, protocol: udp}]}}
  Exposed ports: {job: {kind: service}, container: {ports: [{port: 8080, name: http, expose: true}]}}
  Several containers:
    container: {name: solver}
    group: {containers: [{name: second, image: "example.com/other:2", command: [watch]}]}
  Init containers:
    container: {name: solver}
    group: {init_containers: [{name: prepare, image: "example.com/other:2", command: [fetch]}]}
  Sidecars:
    container: {name: solver}
    group: {init_containers: [{name: proxy, image: "example.com/other:2", command: [relay], sidecar: true}]}
  Probes that run a command:
    container:
      startup_probe: {command: [test, -e, /up], delay: 2s, period: 3s, timeout: 4s, failures: 5}
      liveness_probe: {command: [sh, -c, 'test "$(cat /state)" = well'], delay: 6s, period: 7s, timeout: 8s, failures: 9}
  Probes of a port:
    container: {startup_probe: {port: 8082, http_path: /started}, liveness_probe: {port: 8082, http_path: /well}}
  A sidecar's probes:
    container: {name: solver}
    group:
      init_containers:
        - name: store
          image: example.com/db:1
          command: [serve]
          sidecar: true
          startup_probe: {port: 8081, http_path: /started}
          liveness_probe: {port: 8081}

  CPUs: {container: {resources: {cpu: 4}}}
  Fractions of a CPU: {container: {resources: {cpu: 1500m}}}
  CPUs per task: {group: {tasks: 8}, container: {resources: {cpu_per_task: 2}}}
  CPUs per GPU: {container: {resources: {cpu_per_gpu: 6, gpus: 2}}}
  Memory: {container: {resources: {memory: 3Gi}}}
  Memory as a hard cap: {container: {resources: {memory: 2Gi, memory_is_limit: true}}}
  Memory per CPU: {container: {resources: {memory_per_cpu: 512Mi}}}
  Memory per GPU: {container: {resources: {memory_per_gpu: 8Gi, gpus: 2}}}
  The whole node's memory: {container: {resources: {whole_node_memory: true}}}
  GPUs: {container: {resources: {gpus: 2}}}
  GPUs per task: {group: {tasks: 8}, container: {resources: {gpus_per_task: 1}}}
  GPUs per group: {group: {replicas: 2}, container: {resources: {gpus_per_group: 4}}}
  GPU model: {container: {resources: {gpus: 1, gpu_models: [a100]}}}
  Disk: {container: {resources: {disk: 20Gi}}}
  Other resources: {container: {resources: {other: {example.com/fpga: 2}}}}
  Limits: {container: {limits: {cpu: 64, memory: 64Gi, disk: 100Gi, other: {example.com/fpga: 2}}}}

  Scratch volumes:
    group: {volumes: [{name: scratch, scratch: {in_memory: true}}]}
    container: {mounts: [{volume: scratch, path: /scratch}]}
  A scratch volume's size limit:
    group: {volumes: [{name: bounded, scratch: {size_limit: 1Gi}}]}
    container: {mounts: [{volume: bounded, path: /bounded}]}
  Host paths:
    group: {volumes: [{name: host, host: {path: /srv/shared, create: true}}]}
    container: {mounts: [{volume: host, path: /shared, read_only: true, sub_path: team}]}
  Claims:
    group: {volumes: [{name: store, claim: {name: datasets, read_only: true}}]}
    container: {mounts: [{volume: store, path: /datasets}]}
  Config maps as files:
    job: {config_maps: [{name: files, data: {app.conf: "a = 1\n"}, binary_data: {logo: AAEC/w==}}]}
    group:
      volumes:
        - name: files
          config_map:
            name: files
            mode: 0440
            optional: true
            items: [{key: app.conf, path: etc/app.conf, mode: 0400}, {key: logo, path: logo}]
    container: {mounts: [{volume: files, path: /config}]}
  Secrets as files:
    group:
      volumes:
        - {name: keys, secret: {name: ssh, mode: 0400, optional: true, items: [{key: id, path: id_key, mode: 0600}]}}
    container: {mounts: [{volume: keys, path: /keys}]}

  Kubernetes' own settings:
    job:
      native_configs: {kubernetes: {metadata: {finalizers: [example.com/keep]}}}
      config_maps: [{name: frozen, data: {a: b}, native_configs: {kubernetes: {immutable: true}}}]
    group:
      volumes: [{name: nfs, native: kubernetes}]
      native_configs: {kubernetes: {spec: {hostNetwork: true, volumes: [{name: nfs, nfs: {server: files, path: /}}]}}}
    container:
      env: [{name: CPUS, native: kubernetes}]
      native_configs:
        kubernetes: {tty: true, env: [{name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]}
  SkyShift's own settings:
    job: {native_configs: {skyshift: {placement: {filters: [{name: near, match_labels: {region: west}}]}}}}
  Slurm's own settings: {job: {native_configs: {slurm: {qos: high, contiguous: true}}}}
  Ray's own settings:
    job: {native_configs: {ray: {entrypoint_label_selector: {zone: a}, runtime_env: {config: {eager_install: false}}}}}
  KubeRay's own settings:
    job: {native_configs: {kuberay: {spec: {ttlSecondsAfterFinished: 60, rayClusterSpec: {rayVersion: 2.54.0}}}}}
    group: {native_configs: {kuberay: {rayStartParams: {object-store-memory: "100000000"}}}}
