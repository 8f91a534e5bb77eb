apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: fit}
spec:
  nprocPerNode: "4"
  runPolicy: {backoffLimit: 3}
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      template: &pod
        spec:
          containers:
            - name: pytorch
              image: example.com/fit:1
              command: [torchrun, fit.py]
              resources: {limits: {nvidia.com/gpu: 4}}
    Worker:
      replicas: 3
      template: *pod
