apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: fit
spec:
  entrypoint: python -c "import os; os.execl('/bin/sh', 'sh', '-c', os.environ.pop('JOBGLOT_ENTRYPOINT'))"
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: main
              image: example.com/app:1
              env:
                - name: JOBGLOT_ENTRYPOINT
                  value: |-
                    /bin/sh -c '# jobglot: begin run_script
                    script=$$(mktemp) && printf %s "$1" >"$script" && chmod +x "$script" && shift && exec "$script" "$@"
                    # jobglot: end run_script 00b0303f
                    ' jobglot-script '#!/usr/bin/env python3
                    print(1)
                    '
