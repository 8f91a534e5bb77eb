"""Small inputs for the tests of the two programs."""

from typing import Any


def job(name: str = "train") -> dict[str, Any]:
    container = {"name": "main", "image": "example.com/train:1", "command": ["echo", "hi"]}
    return {"name": name, "groups": [{"name": "worker", "containers": [container]}]}


def job_file(name: str = "train") -> str:
    return f"""\
name: {name}
groups:
  - name: worker
    containers:
      - name: main
        image: example.com/train:1
        command: [echo, hi]
"""


# Line 3 misspells "replicas".
MISSPELT = job_file().replace("  - name: worker\n", "  - replcas: 2\n    name: worker\n")

# More errors than a status's details can hold, in text that grows threefold in a trailer.
MANY_ERRORS = job_file() + "".join(f"{'键' * 30}{number}: 1\n" for number in range(100))

# Has no image, and line 3 has no counterpart on Kubernetes.
SCRIPT = """\
#!/bin/bash
#SBATCH --job-name=hello
#SBATCH --mail-user=someone@example.com
#SBATCH --mem=64M
echo hello
"""

PROFILES = """\
profiles:
  - name: site
    default_image: example.com/site:7
"""

# Line 3 misspells "default_image".
MISSPELT_PROFILES = PROFILES.replace("default_image", "default_imgae")
