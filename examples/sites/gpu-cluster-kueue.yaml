# kubectl get localqueues,clusterqueues,resourceflavors --all-namespaces -o yaml
# Eight nodes with 8 A100s each, and four with 4 L4s each.
apiVersion: v1
items:
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: LocalQueue
  metadata:
    creationTimestamp: "2026-03-02T09:14:04Z"
    generation: 1
    name: gpu-queue
    namespace: default
    resourceVersion: "4814"
    uid: 6f1c2d0e-7b5a-4c39-9a41-0d8e5b7c3f14
  spec:
    clusterQueue: gpu-cluster
    stopPolicy: None
  status:
    admittedWorkloads: 0
    pendingWorkloads: 0
    reservingWorkloads: 0
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: ClusterQueue
  metadata:
    creationTimestamp: "2026-03-02T09:14:03Z"
    generation: 1
    name: gpu-cluster
    resourceVersion: "4813"
    uid: 6f1c2d0e-7b5a-4c39-9a41-0d8e5b7c3f13
  spec:
    namespaceSelector: {}
    queueingStrategy: BestEffortFIFO
    resourceGroups:
    - coveredResources:
      - cpu
      - memory
      - ephemeral-storage
      - nvidia.com/gpu
      flavors:
      - name: a100
        resources:
        - name: cpu
          nominalQuota: "496"
        - name: memory
          nominalQuota: 4000Gi
        - name: ephemeral-storage
          nominalQuota: 24Ti
        - name: nvidia.com/gpu
          nominalQuota: "64"
      - name: l4
        resources:
        - name: cpu
          nominalQuota: "184"
        - name: memory
          nominalQuota: 720Gi
        - name: ephemeral-storage
          nominalQuota: 4Ti
        - name: nvidia.com/gpu
          nominalQuota: "16"
    stopPolicy: None
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: ResourceFlavor
  metadata:
    creationTimestamp: "2026-03-02T09:14:01Z"
    generation: 1
    name: a100
    resourceVersion: "4811"
    uid: 6f1c2d0e-7b5a-4c39-9a41-0d8e5b7c3f11
  spec:
    nodeLabels:
      nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB
    nodeTaints:
    - effect: NoSchedule
      key: nvidia.com/gpu
      value: present
    tolerations:
    - effect: NoSchedule
      key: nvidia.com/gpu
      operator: Exists
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: ResourceFlavor
  metadata:
    creationTimestamp: "2026-03-02T09:14:02Z"
    generation: 1
    name: l4
    resourceVersion: "4812"
    uid: 6f1c2d0e-7b5a-4c39-9a41-0d8e5b7c3f12
  spec:
    nodeLabels:
      nvidia.com/gpu.product: NVIDIA-L4
    nodeTaints:
    - effect: NoSchedule
      key: nvidia.com/gpu
      value: present
    tolerations:
    - effect: NoSchedule
      key: nvidia.com/gpu
      operator: Exists
kind: List
metadata:
  resourceVersion: ""
