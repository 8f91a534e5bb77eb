apiVersion: v1
kind: Service
metadata: {name: train}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {batch.kubernetes.io/job-name: train}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  labels: {kueue.x-k8s.io/queue-name: gpu, team: vision}
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  backoffLimit: 0
  ttlSecondsAfterFinished: 600
  template:
    spec:
      subdomain: train
      restartPolicy: Never
      activeDeadlineSeconds: 7200
      nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB}
      tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
      containers:
        - name: main
          image: example.com/train:1.4
          command: [torchrun, --node-rank=$(RANK), train.py]
          securityContext: {capabilities: {add: [IPC_LOCK]}}
          env:
            - name: RANK
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-completion-index']
            - name: TOKEN
              valueFrom: {secretKeyRef: {name: hub, key: token}}
          resources:
            requests: {cpu: 4, memory: 16Gi}
            limits: {memory: 16Gi, nvidia.com/gpu: 2}
          volumeMounts:
            - {name: shm, mountPath: /dev/shm}
            - {name: data, mountPath: /data, readOnly: true}
      volumes:
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
        - {name: data, nfs: {server: files.example.com, path: /sets}}
