apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  backoffLimit: 0
  template:
    spec:
      subdomain: train
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/train:1
          command: [train, --log-to, $(COLLECTOR)]
          env:
            - {name: MASTER_ADDR, value: train-0.train}
            - {name: PEERS, value: "tcp://train-0.train.ml.svc.cluster.local:1,tcp://train-1.train:2"}
            - {name: COLLECTOR, value: train-0.train}
