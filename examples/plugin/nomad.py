"""What the reader and the writer both know of Nomad."""

import re

from jobglot.v1 import backend_plugin_pb2 as plugin
from jobglot.v1 import job_pb2 as model

# The example handles one group with one task. These are their fields in Jobglot's Job.
GROUP = "groups[0]"
CONTAINER = f"{GROUP}.containers[0]"

# The keys of a Nomad job that travel in native_configs. Jobglot only warns when another manager
# does not apply them, so none of them may change what the job computes.
NATIVE_KEYS = ("Name", "Region", "Datacenters", "NodePool", "Priority", "Constraints", "Affinities",
               "Spreads", "Meta")

# What Nomad replaces, in a value of Env, with something that Jobglot knows as a fact.
FACTS = {"${NOMAD_ALLOC_INDEX}": model.FACT_ARRAY_INDEX, "${NOMAD_JOB_ID}": model.FACT_JOB_ID,
         "${NOMAD_ALLOC_ID}": model.FACT_REPLICA_NAME, "${NOMAD_NAMESPACE}": model.FACT_NAMESPACE,
         "${node.unique.name}": model.FACT_NODE_NAME}
# Nomad replaces any text of this form in a value of Env, and has no escape for it.
REFERENCE = re.compile(r"\$\{[\w.-]+\}")

# A script travels as a template, which Nomad renders into the task's own folder.
SCRIPT_TEMPLATE = {"DestPath": "local/script", "Perms": "755"}
SCRIPT_PATH = "${NOMAD_TASK_DIR}/script"
TEMPLATE_BRACES = '{{"{{"}}'
# A wrapper runs as `/bin/sh -c TEXT wrapper COMMAND...`, by which the reader recognises it.
WRAPPER_SHELL, WRAPPER_NAME = ["/bin/sh", "-c"], "wrapper"

# Without policies a batch task restarts 3 times, and all that is repeated once on another node.
DEFAULT_RETRIES = 7


def default_retries_spelling(backend: str) -> str:
    """Marks a job whose file stated no policies, so that it is written without them again."""
    return f"{backend}:default-retries"


def escaped(text: str) -> str:
    """Literal text as a string of a task's Config, which Nomad evaluates as an HCL template."""
    return text.replace("${", "$${").replace("%{", "%%{")


def program_text(container: model.Container) -> str:
    """All the text in which the task may name a variable."""
    return "\n".join([container.script, *container.command, *container.args])


def needs_path_search(container: model.Container) -> bool:
    """Whether the command depends on the task's folder or PATH. Nomad's search ignores both."""
    is_relative = bool(container.command) and not container.command[0].startswith("/")
    return is_relative and not container.wrapper and (
        bool(container.working_directory) or any(each.name == "PATH" for each in container.env))


def mhz_per_cpu(request: plugin.ReadRequest | plugin.WriteRequest) -> int | None:
    """Nomad counts CPUs in MHz, and the profile says how many one has. None if that is invalid."""
    value = dict(request.settings.items()).get("mhz_per_cpu", 1000)
    return int(value) if isinstance(value, int | float) and 1 <= value <= 100_000 else None


# Jobglot does not check a plugin's section of a profile, so the plugin reports what is wrong.
BAD_MHZ = {"code": "INVALID_VALUE", "message": "the profile's mhz_per_cpu is not a CPU's speed",
           "hint": "give a number from 1 to 100000"}
