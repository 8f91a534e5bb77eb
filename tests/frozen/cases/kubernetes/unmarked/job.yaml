name: fit
retries:
  limit: 6
  scope: RETRY_SCOPE_ELEMENT
  count_lost_nodes: true
array:
  indices:
    - last: 3
groups:
  - containers:
      - name: main
        image: example.com/app:1
        command:
          - /bin/sh
          - -c
          - |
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
          - array-index
          - "5-20:5"
          - JOBGLOT_ARRAY_INDEX
          - /bin/sh
          - -c
          - script=$$(mktemp) && printf %s "$1" >"$script" && chmod +x "$script" && shift && exec "$script" "$@"
          - jobglot-script
          - |
            #!/usr/bin/env python3
            print(1)
        expand_references: true
