apiVersion: v1
items:
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"batch/v1","kind":"Job","metadata":{"annotations":{},"name":"hi","namespace":"shop"},"spec":{"template":{"spec":{"containers":[{"command":["echo","hi"],"image":"busybox:1","name":"main"}],"restartPolicy":"Never"}}}}
    creationTimestamp: "2026-12-25T03:37:20Z"
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: 6714211e-d5c4-4d9a-9d45-5d822150d3b0
      batch.kubernetes.io/job-name: hi
      controller-uid: 6714211e-d5c4-4d9a-9d45-5d822150d3b0
      job-name: hi
    name: hi
    namespace: shop
    resourceVersion: "558"
    uid: 6714211e-d5c4-4d9a-9d45-5d822150d3b0
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 6714211e-d5c4-4d9a-9d45-5d822150d3b0
    suspend: false
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: 6714211e-d5c4-4d9a-9d45-5d822150d3b0
          batch.kubernetes.io/job-name: hi
          controller-uid: 6714211e-d5c4-4d9a-9d45-5d822150d3b0
          job-name: hi
      spec:
        containers:
        - command:
          - echo
          - hi
          image: busybox:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    completionTime: "2026-12-25T03:37:25Z"
    conditions:
    - lastProbeTime: "2026-12-25T03:37:25Z"
      lastTransitionTime: "2026-12-25T03:37:25Z"
      message: Reached expected number of succeeded pods
      reason: CompletionsReached
      status: "True"
      type: SuccessCriteriaMet
    - lastProbeTime: "2026-12-25T03:37:25Z"
      lastTransitionTime: "2026-12-25T03:37:25Z"
      message: Reached expected number of succeeded pods
      reason: CompletionsReached
      status: "True"
      type: Complete
    ready: 0
    startTime: "2026-12-25T03:37:20Z"
    succeeded: 1
    terminating: 0
    uncountedTerminatedPods: {}
- apiVersion: v1
  kind: Service
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Service","metadata":{"annotations":{},"name":"web","namespace":"shop"},"spec":{"ports":[{"port":80}],"selector":{"app":"web"},"type":"NodePort"}}
    creationTimestamp: "2026-12-25T03:37:20Z"
    name: web
    namespace: shop
    resourceVersion: "507"
    uid: 7314415b-b514-419f-960b-156fc6e9480d
  spec:
    clusterIP: 10.213.2.109
    clusterIPs:
    - 10.213.2.109
    externalTrafficPolicy: Cluster
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - nodePort: 31162
      port: 80
      protocol: TCP
      targetPort: 80
    selector:
      app: web
    sessionAffinity: None
    type: NodePort
  status:
    loadBalancer: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-25T03:37:21Z"
    generation: 1
    labels:
      app: web
    name: web
    namespace: shop
    resourceVersion: "549"
    uid: b7b22122-5082-4eae-a553-7ab62cb12f39
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: web
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - command:
          - sleep
          - "3000"
          image: busybox:1
          imagePullPolicy: IfNotPresent
          name: busybox
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-25T03:37:22Z"
      lastUpdateTime: "2026-12-25T03:37:22Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T03:37:21Z"
      lastUpdateTime: "2026-12-25T03:37:22Z"
      message: ReplicaSet "web-5f94bcf8f" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
kind: List
metadata:
  resourceVersion: ""
