apiVersion: batch/v1
kind: Job
metadata:
  name: fit
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 6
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
            - "5-20:5"
            - JOBGLOT_ARRAY_INDEX
            - /bin/sh
            - -c
            - |
              # jobglot: begin run_script
              script=$$(mktemp) && printf %s "$1" >"$script" && chmod +x "$script" && shift && exec "$script" "$@"
              # jobglot: end run_script 00b0303f
            - jobglot-script
            - |
              #!/usr/bin/env python3
              print(1)
          env:
            - name: JOBGLOT_ARRAY_INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
