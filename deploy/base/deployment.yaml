apiVersion: apps/v1
kind: Deployment
metadata:
  name: jobglot
spec:
  # No replicas: the autoscaler sets them, and applying this again must not undo that.
  selector:
    matchLabels:
      app.kubernetes.io/name: jobglot
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  # Cluster DNS and gRPC's resolver may each keep an answer for 30 s. A client of the headless
  # Service must be able to learn of a new pod before the last one that it knows goes away.
  minReadySeconds: 30
  template:
    metadata:
      labels:
        app.kubernetes.io/name: jobglot
    spec:
      serviceAccountName: jobglot
      automountServiceAccountToken: false
      enableServiceLinks: false
      # More than the drain delay and the shutdown grace together.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: jobglot
          # Pods that a rollout is about to remove do not count.
          matchLabelKeys: [pod-template-hash]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: jobglot
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: jobglotd
          image: jobglot
          # Variables rather than flags: patches merge these by name, but would replace all args.
          env:
            - name: JOBGLOTD_LISTEN
              value: 0.0.0.0:50051
            - name: JOBGLOTD_PROBE_LISTEN
              value: 0.0.0.0:50052
            - name: JOBGLOTD_METRICS_LISTEN
              value: 0.0.0.0:9464
            - name: JOBGLOTD_CONFIG
              value: /etc/jobglot/config
            - name: JOBGLOTD_CACHE_DIR
              value: /var/cache/jobglot
            # Time for every node to take a stopping pod out of the Service.
            - name: JOBGLOTD_DRAIN_DELAY
              value: "10"
            - name: JOBGLOTD_SHUTDOWN_GRACE
              value: "15"
            # By the limit rather than the node's cores, which also bounds the memory in use.
            - name: JOBGLOTD_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: JOBGLOTD_MAX_MEMORY_MIB
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
                  divisor: 1Mi
          ports:
            - name: grpc
              containerPort: 50051
            - name: probe
              containerPort: 50052
            - name: metrics
              containerPort: 9464
          # A gRPC probe takes no port name.
          startupProbe:
            grpc:
              port: 50052
              service: liveness
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 120
          readinessProbe:
            grpc:
              port: 50052
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            grpc:
              port: 50052
              service: liveness
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 250m
              memory: 128Mi
            # Enough for any mix of calls within the limits, read or unread: 1Gi, and 512Mi for each
            # CPU (docs/service/limits.md).
            limits:
              cpu: "2"
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: config
              mountPath: /etc/jobglot/config
              readOnly: true
            - name: cache
              mountPath: /var/cache/jobglot
      volumes:
        - name: config
          configMap:
            name: jobglot-config
        - name: cache
          emptyDir:
            sizeLimit: 1Gi
