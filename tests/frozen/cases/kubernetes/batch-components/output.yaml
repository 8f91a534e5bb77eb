apiVersion: v1
kind: ConfigMap
metadata:
  name: pair-runtime
binaryData:
  jobglot-run: dGhlIHJ1bnRpbWUgb2YgYW4gZWFybGllciByZWxlYXNl
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: pair
spec:
  failurePolicy:
    rules:
      - name: lostNode
        action: RestartJobSetAndIgnoreMaxRestarts
        onJobFailureReasons: [PodFailurePolicy]
  replicatedJobs:
    - name: group-0
      replicas: 1
      template:
        spec:
          completionMode: Indexed
          completions: 2
          parallelism: 2
          backoffLimit: 0
          podFailurePolicy:
            rules:
              - {action: FailJob, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/app:1
                  command:
                    - /.jobglot/jobglot-run
                    - slurm
                    - |
                      SLURM_CPUS_PER_TASK_HET_GROUP_1=3 SLURM_HET_SIZE=2 SLURM_JOB_CPUS_PER_NODE='1(x2)'
                      SLURM_JOB_CPUS_PER_NODE_HET_GROUP_0='1(x2)' SLURM_JOB_CPUS_PER_NODE_HET_GROUP_1=6
                      SLURM_JOB_NAME=pair SLURM_JOB_NUM_NODES=2 SLURM_JOB_NUM_NODES_HET_GROUP_0=2
                      SLURM_JOB_NUM_NODES_HET_GROUP_1=1 SLURM_NTASKS_HET_GROUP_1=2
                      SLURM_TASKS_PER_NODE='1(x2)' SLURM_TASKS_PER_NODE_HET_GROUP_0='1(x2)'
                      SLURM_TASKS_PER_NODE_HET_GROUP_1=2 --unset='KUBERNETES_PORT*'
                      --unset='KUBERNETES_SERVICE_*'
                    - --script
                    - |
                      #!/bin/bash
                      srun left : right
                  env:
                    - name: JOBGLOT_RANK
                      valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
                    - name: JOBGLOT_SIZE
                      value: "2"
                    - name: JOBGLOT_HOSTS
                      value: pair-group-0-0-0.pair,pair-group-0-0-1.pair
                    - name: JOBGLOT_ALL_HOSTS
                      value: pair-group-0-0-0.pair,pair-group-0-0-1.pair,pair-group-1-0-0.pair
                    - name: JOBGLOT_JOB_ID
                      valueFrom: {fieldRef: {fieldPath: "metadata.labels['jobset.sigs.k8s.io/jobset-uid']"}}
                  volumeMounts:
                    - name: jobglot-runtime
                      mountPath: /.jobglot
                    - name: jobglot-shm
                      mountPath: /dev/shm
              volumes:
                - name: jobglot-runtime
                  configMap:
                    name: pair-runtime
                    defaultMode: 365
                - name: jobglot-shm
                  emptyDir:
                    medium: Memory
              enableServiceLinks: false
    - name: group-1
      replicas: 1
      template:
        spec:
          completionMode: Indexed
          completions: 1
          parallelism: 1
          backoffLimit: 0
          podFailurePolicy:
            rules:
              - {action: FailJob, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/app:1
                  command:
                    - /.jobglot/jobglot-run
                    - slurm
                    - |
                      SLURM_CPUS_PER_TASK_HET_GROUP_1=3 SLURM_HET_SIZE=2 SLURM_JOB_CPUS_PER_NODE='1(x2)'
                      SLURM_JOB_CPUS_PER_NODE_HET_GROUP_0='1(x2)' SLURM_JOB_CPUS_PER_NODE_HET_GROUP_1=6
                      SLURM_JOB_NAME=pair SLURM_JOB_NUM_NODES=2 SLURM_JOB_NUM_NODES_HET_GROUP_0=2
                      SLURM_JOB_NUM_NODES_HET_GROUP_1=1 SLURM_NTASKS_HET_GROUP_1=2
                      SLURM_TASKS_PER_NODE='1(x2)' SLURM_TASKS_PER_NODE_HET_GROUP_0='1(x2)'
                      SLURM_TASKS_PER_NODE_HET_GROUP_1=2 --unset='KUBERNETES_PORT*'
                      --unset='KUBERNETES_SERVICE_*' --group=1
                  env:
                    - name: JOBGLOT_RANK
                      valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
                    - name: JOBGLOT_ALL_HOSTS
                      value: pair-group-0-0-0.pair,pair-group-0-0-1.pair,pair-group-1-0-0.pair
                    - name: JOBGLOT_JOB_ID
                      valueFrom: {fieldRef: {fieldPath: "metadata.labels['jobset.sigs.k8s.io/jobset-uid']"}}
                  resources:
                    requests:
                      cpu: "6"
                  volumeMounts:
                    - name: jobglot-runtime
                      mountPath: /.jobglot
                    - name: jobglot-shm
                      mountPath: /dev/shm
              volumes:
                - name: jobglot-runtime
                  configMap:
                    name: pair-runtime
                    defaultMode: 365
                - name: jobglot-shm
                  emptyDir:
                    medium: Memory
              enableServiceLinks: false
