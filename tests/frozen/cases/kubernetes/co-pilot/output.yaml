apiVersion: batch/v1
kind: Job
metadata:
  name: fit
  annotations:
    cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
spec:
  template:
    metadata:
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 3600
      initContainers:
        - name: mover-downloader
          image: example.com/mover:1
          imagePullPolicy: IfNotPresent
          command:
            - /bin/sh
            - -c
            - |
              transfers() {
                copy /var/flyte/inputs get s3://in/a /var/flyte/inputs
              }
              # jobglot: begin download
              copy() {
                mkdir -p "${1%/*}/" || exit
                shift
                "$@" || exit
              }
              trap 'echo "the download was stopped, or took too long" >&2; exit 1' TERM
              if [ "$1" -gt 0 ]; then (sleep "$1" && kill "$$$$") & fi
              transfers &
              wait "$!"
              # jobglot: end download 639f7a6a
            - downloader
            - "0"
          resources:
            requests:
              cpu: 500m
              memory: 128Mi
            limits:
              cpu: 500m
              memory: 128Mi
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: flyte-inputs
              mountPath: /var/flyte/inputs
        - name: mover-uploader
          image: example.com/mover:1
          imagePullPolicy: IfNotPresent
          restartPolicy: Always
          command:
            - /bin/sh
            - -c
            - |
              transfers() {
                copy /var/flyte/outputs put /var/flyte/outputs s3://out/b
              }
              # jobglot: begin upload
              copy() {
                from=$1
                shift
                "$@" || { echo "the upload of $from failed" >&2; status=1; }
              }
              status=0
              trap 'transfers; exit "$status"' TERM
              : > "$1"
              while :; do
                sleep 3600 &
                wait "$!"
              done
              # jobglot: end upload affe3df0
            - uploader
            - /dev/shm/.jobglot-uploader
          resources:
            requests:
              cpu: 500m
              memory: 128Mi
            limits:
              cpu: 500m
              memory: 128Mi
          startupProbe:
            exec:
              command: [/bin/sh, -c, "test -e /dev/shm/.jobglot-uploader"]
            failureThreshold: 60
            periodSeconds: 1
            timeoutSeconds: 10
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: flyte-inputs
              mountPath: /var/flyte/inputs
            - name: flyte-outputs
              mountPath: /var/flyte/outputs
      containers:
        - name: main
          image: example.com/app:1
          command: [train]
          resources:
            requests:
              cpu: 1000m
              memory: 1024Mi
            limits:
              cpu: 1000m
              memory: 1024Mi
          volumeMounts:
            - name: flyte-inputs
              mountPath: /var/flyte/inputs
            - name: flyte-outputs
              mountPath: /var/flyte/outputs
      volumes:
        - name: flyte-inputs
          emptyDir: {}
        - name: flyte-outputs
          emptyDir: {}
