kind: Job
metadata:
  name: fit
spec:
  image: example.com/app:1
  replicas: 2
  restart_policy: Never
  envs:
    JOBGLOT_SIZE: "2"
  run: |-
    cd /app && export RANK=${POD_RANK} && export JOBGLOT_RANK=${POD_RANK} && exec /bin/sh -c '# jobglot: begin run_script
    script=$(mktemp) && printf %s "$1" >"$script" && chmod +x "$script" && shift && exec "$script" "$@"
    # jobglot: end run_script 00b0303f
    ' jobglot-script '#!/usr/bin/env python3
    print(1)
    '
