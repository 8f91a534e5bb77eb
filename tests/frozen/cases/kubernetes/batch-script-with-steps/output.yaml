apiVersion: v1
kind: ConfigMap
metadata:
  name: train-runtime
binaryData:
  jobglot-run: dGhlIHJ1bnRpbWUgb2YgYW4gZWFybGllciByZWxlYXNl
---
apiVersion: v1
kind: Service
metadata:
  name: train
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    batch.kubernetes.io/job-name: train
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  completionMode: Indexed
  completions: 6
  parallelism: 4
  backoffLimitPerIndex: 0
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
      - {action: Ignore, onExitCodes: {operator: In, values: [199]}}
  template:
    spec:
      restartPolicy: Never
      subdomain: train
      activeDeadlineSeconds: 1800
      containers:
        - name: main
          image: example.com/app:1
          command:
            - /.jobglot/jobglot-run
            - slurm
            - |
              SLURM_ARRAY_TASK_COUNT=3 SLURM_ARRAY_TASK_MAX=3 SLURM_ARRAY_TASK_MIN=1
              SLURM_ARRAY_TASK_STEP=1 SLURM_JOB_CPUS_PER_NODE='2(x2)' SLURM_JOB_NAME=train
              SLURM_JOB_NUM_NODES=2 SLURM_NTASKS=4 SLURM_NTASKS_PER_NODE=2
              SLURM_TASKS_PER_NODE='2(x2)' --output=slurm-%A_%a.out --signal=B:USR1@60
              --unset='KUBERNETES_PORT*' --unset='KUBERNETES_SERVICE_*' --time=1800 --array=1-3
            - --script
            - |
              #!/bin/bash
              srun app "$$(hostname)"
          workingDir: /lab/run
          env:
            - name: JOBGLOT_JOB_ID
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}
            - name: JOBGLOT_PODS
              value: train-*.train
            - name: JOBGLOT_RESTARTS
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-index-ignored-failure-count']"}}
          resources:
            requests:
              cpu: "2"
          volumeMounts:
            - name: lab
              mountPath: /lab
            - name: jobglot-runtime
              mountPath: /.jobglot
            - name: jobglot-shm
              mountPath: /dev/shm
      volumes:
        - name: lab
          persistentVolumeClaim:
            claimName: lab
        - name: jobglot-runtime
          configMap:
            name: train-runtime
            defaultMode: 365
        - name: jobglot-shm
          emptyDir:
            medium: Memory
      enableServiceLinks: false
