kind: Job
metadata:
  name: a
spec:
  image: i
  restart_policy: Never
  run: set -f; IFS=; eval $(echo c2V0ICtmOyB1bnNldCBJRlMKIyEvYmluL3NoCmVjaG8gImEiCg== | base64 -d)
