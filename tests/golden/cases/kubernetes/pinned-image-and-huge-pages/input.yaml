apiVersion: v1
kind: Pod
metadata: {name: pages}
spec:
  restartPolicy: Never
  containers:
    - name: main
      image: registry.example.com:5000/lab/app:1.2@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
      command: [app]
      resources:
        limits: {memory: 1Gi, hugepages-2Mi: 128Mi}
