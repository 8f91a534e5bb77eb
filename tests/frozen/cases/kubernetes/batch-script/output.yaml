apiVersion: v1
kind: ConfigMap
metadata:
  name: sweep-files-ba68e3a025
data:
  "0-run.cfg": |
    rate: 0.5
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  backoffLimitPerIndex: 0
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/app:1
          command:
            - /bin/sh
            - -c
            - |
              # jobglot: begin array_index
              # Sets each variable that $2 names to this pod's index among those of $1, then runs the rest.
              array_index() (
                position=$JOB_COMPLETION_INDEX count=0 IFS=,
                for range in $1; do
                  position=$$((position - count))
                  case $range in *:*) ;; *-*) range=$range:1 ;; *) range=$range-$range:1 ;; esac
                  first=${range%-*} last=${range#*-} step=${range#*:}
                  count=$$(((${last%:*} - first) / step + 1))
                  [ "$position" -lt "$count" ] && break
                done
                echo $$((first + position * step))
              )
              for jobglot_name in $2; do export "$jobglot_name=$$(array_index "$1")"; done
              shift 2
              exec "$@"
              # jobglot: end array_index 112287bf
            - array-index
            - "2-8:3"
            - JOBGLOT_ARRAY_INDEX
            - /bin/sh
            - -c
            - |
              # jobglot: begin files-copy
              jobglot_read() { cat "/.jobglot-files/$1"; }
              # jobglot_put r|rx PATH SOURCE. Other replicas may do the same at once, so a file only ever appears
              # by renaming. One that holds something else is kept as PATH~.
              jobglot_put() (
                holds() { [ "$$(base64 <"$1")" = "$2" ]; }
                file=${jobglot_folder:?}/$2
                wanted=$$(jobglot_read "$3" | base64) || exit
                if [ -f "$file" ] && holds "$file" "$wanted" && { [ "$1" = r ] || [ -x "$file" ]; }; then exit 0; fi
                new=$$(mkdir -p "${file%/*}/" && mktemp "$file.XXXXXX") || exit
                trap 'rm -f "$new" "$new~"' EXIT
                jobglot_read "$3" >"$new" && chmod "+$1" "$new" || exit
                if [ -e "$file" ]; then
                  cp -p "$file" "$new~" && old=$$(base64 <"$new~") && backup=$file~ || exit
                  while [ -e "$backup" ] && ! holds "$backup" "$old"; do backup=$backup~; done
                  [ "$old" = "$wanted" ] || mv -f "$new~" "$backup" || exit
                fi
                mv -f "$new" "$file"
              )
              jobglot_folder=/lab/run
              jobglot_put r run.cfg run.cfg || exit
              # jobglot: end files-copy 27f23f2d
              export SLURM_ARRAY_TASK_COUNT=3 SLURM_ARRAY_TASK_MAX=8 SLURM_ARRAY_TASK_MIN=2
              export SLURM_ARRAY_TASK_STEP=3 SLURM_CPUS_PER_TASK=2 SLURM_GPUS_ON_NODE=1
              export SLURM_JOB_CPUS_PER_NODE=2 SLURM_JOB_NAME=sweep SLURM_JOB_NUM_NODES=1
              export SLURM_MEM_PER_NODE=1024 SLURM_TASKS_PER_NODE=1
              : --output=%x-%a.out --error=%x-%a.err
              # jobglot: begin slurm
              unset _none $$(env | grep -o -e '^KUBERNETES_PORT[A-Z0-9_]*' -e '^KUBERNETES_SERVICE_[A-Z0-9_]*')
              SLURM_JOB_ID=1$$(printf %s "$JOBGLOT_JOB_ID" | tr -cd 0-9 | cut -c1-6) SLURMD_NODENAME=$$(uname -n)
              export SLURM_ARRAY_JOB_ID="$SLURM_JOB_ID" SLURM_ARRAY_TASK_ID="$JOBGLOT_ARRAY_INDEX"
              SLURM_JOB_ID=$$((SLURM_JOB_ID + SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_ID))
              export SLURM_JOB_GPUS="${CUDA_VISIBLE_DEVICES:=$$(seq -s, 0 $$((SLURM_GPUS_ON_NODE - 1)))}" CUDA_VISIBLE_DEVICES
              export SLURM_JOB_ID SLURM_JOBID="$SLURM_JOB_ID" SLURM_SUBMIT_DIR="${SLURM_SUBMIT_DIR:-$PWD}" SLURM_TASK_PID=$$$$
              export SLURMD_NODENAME SLURM_JOB_NODELIST="$SLURMD_NODENAME" SLURM_NODELIST="$SLURMD_NODENAME" SLURM_SUBMIT_HOST="$SLURMD_NODENAME"
              export SLURM_CPUS_ON_NODE="${SLURM_JOB_CPUS_PER_NODE:=$$(nproc)}" SLURM_JOB_CPUS_PER_NODE ${SLURM_NTASKS:+SLURM_NPROCS=1}
              export SLURM_NNODES=1 SLURM_NODEID=0 SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_GTIDS=0 SLURM_CLUSTER_NAME=jobglot ENVIRONMENT=BATCH
              export SLURM_JOB_UID="$$(id -u)" SLURM_JOB_GID="$$(id -g)" SLURM_JOB_USER="$$(id -un 2>/dev/null || :)" SLURM_JOB_PARTITION="${SLURM_JOB_PARTITION-default}"
              export USER="${USER:-${SLURM_JOB_USER:=$SLURM_JOB_UID}}" TMPDIR="${TMPDIR:-/tmp}"; [ -w "$TMPDIR" ] || TMPDIR=/dev/shm
              SLURM_JOB_START_TIME=$$(date +%s) && export SLURM_JOB_START_TIME SLURM_JOB_END_TIME=$$((SLURM_JOB_START_TIME + 31536000))
              _bin=$$(mktemp -d) && ln -s module "$_bin/ml" || exit
              printf '#!/bin/sh\necho "jobglot: skipped module $*: the image must provide this software" >&2\n' >"$_bin/module"
              echo "for _name in module ml; do declare -F \$_name >/dev/null || eval \"\$_name() { '$_bin/ml' \\\"\\\$@\\\"; }\"; done; ${BASH_ENV:+. \"$BASH_ENV\"}" >"$_bin/init"
              chmod +x "$_bin/module" && export PATH="$PATH:$_bin" BASH_ENV="$_bin/init"
              # copy_to FILE FLAG: what is written to the pipe $_pipe reaches both FILE and this log.
              copy_to() {
                mkdir -p -- "$$(dirname -- "$1")" && tee "$2" -- "$1" </dev/null && _pipe=$$(mktemp -u) && mkfifo "$_pipe" || exit
                (trap '' TERM && exec <"$_pipe" && rm "$_pipe" && exec tee -a -- "$1") &
              }
              copy_to "${SLURM_JOB_NAME}-${SLURM_ARRAY_TASK_ID:-4294967294}.err" -i >&2 && exec 2>"$_pipe"
              copy_to "${SLURM_JOB_NAME}-${SLURM_ARRAY_TASK_ID:-4294967294}.out" -i && exec >"$_pipe"
              # As on Slurm, a stop reaches every process and gives each time to end, and none outlives the script.
              # Of the shells, only bash lets a program in the background be interrupted.
              exec $$(command -v bash && echo --posix || echo /bin/sh) -c '
                trap "echo jobglot: the job is told to stop >&2; _left=-1; [ $$$$ = 1 ] && kill -TERM -1 || kill \$!" TERM INT
                (trap - INT QUIT; exec ${BASH:+--} "$@") & while wait $!; _status=$?; kill -0 $! 2>/dev/null; do :; done
                exec >/dev/null 2>&1; [ $$$$ = 1 ] || exit $_status; [ "${_left-}" = -1 ] || { _left=50 && kill -TERM -1; }
                while kill -0 -1 && [ $$((_left -= 1)) != 0 ]; do sleep 0.1; done; exit $_status' jobglot "$@"
              # jobglot: end slurm 6e6959a0
            - jobglot-wrapper
            - /bin/bash
            - -c
            - |
              #!/bin/bash
              module load app
              app --seed "$SLURM_ARRAY_TASK_ID" run.cfg
          workingDir: /lab/run
          env:
            - name: JOBGLOT_ARRAY_INDEX
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
            - name: JOBGLOT_JOB_ID
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}
          resources:
            requests:
              cpu: "2"
              memory: 1Gi
            limits:
              memory: 1Gi
              nvidia.com/gpu: 1
          volumeMounts:
            - name: lab
              mountPath: /lab
            - name: jobglot-shm
              mountPath: /dev/shm
            - name: jobglot-files
              mountPath: /.jobglot-files
      volumes:
        - name: lab
          persistentVolumeClaim:
            claimName: lab
        - name: jobglot-shm
          emptyDir:
            medium: Memory
        - name: jobglot-files
          configMap:
            name: sweep-files-ba68e3a025
            items:
              - key: "0-run.cfg"
                path: run.cfg
      enableServiceLinks: false
