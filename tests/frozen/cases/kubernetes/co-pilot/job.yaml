name: fit
annotations:
  cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
retries:
  limit: 6
  scope: RETRY_SCOPE_JOB
  count_lost_nodes: true
groups:
  - containers:
      - name: main
        image: example.com/app:1
        command: [train]
        resources:
          cpu: 1000m
          memory: 1024Mi
          memory_is_limit: true
        limits:
          cpu: 1000m
        mounts:
          - volume: flyte-inputs
            path: /var/flyte/inputs
          - volume: flyte-outputs
            path: /var/flyte/outputs
    init_containers:
      - name: mover-downloader
        image: example.com/mover:1
        pull_policy: PULL_POLICY_IF_NOT_PRESENT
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
        expand_references: true
        resources:
          cpu: 500m
          memory: 128Mi
          memory_is_limit: true
        limits:
          cpu: 500m
        mounts:
          - volume: flyte-inputs
            path: /var/flyte/inputs
        native_configs:
          kubernetes:
            terminationMessagePolicy: FallbackToLogsOnError
      - name: mover-uploader
        image: example.com/mover:1
        pull_policy: PULL_POLICY_IF_NOT_PRESENT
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
          cpu: 500m
          memory: 128Mi
          memory_is_limit: true
        limits:
          cpu: 500m
        mounts:
          - volume: flyte-inputs
            path: /var/flyte/inputs
          - volume: flyte-outputs
            path: /var/flyte/outputs
        sidecar: true
        native_configs:
          kubernetes:
            startupProbe:
              exec:
                command: [/bin/sh, -c, "test -e /dev/shm/.jobglot-uploader"]
              failureThreshold: 60
              periodSeconds: 1
              timeoutSeconds: 10
            terminationMessagePolicy: FallbackToLogsOnError
    volumes:
      - name: flyte-inputs
        scratch: {}
      - name: flyte-outputs
        scratch: {}
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    termination_grace: 3600s
written_for: kubernetes
