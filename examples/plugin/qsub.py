"""What the reader and the writer both know of Grid Engine."""

from jobglot.v1 import backend_plugin_pb2 as plugin
from jobglot.v1 import job_pb2 as model

# qsub reads every line that starts so, even one in a here-document.
PREFIX = "#$"
# Where one of these comes again, the lists are joined. Of any other option the last counts.
LIST_OPTIONS = {"ac", "hold_jid", "l", "M", "q", "v"}
# These change what the rest of the script means.
REFUSED_OPTIONS = {"@", "b", "C", "clear", "soft"}
OWN_VARIABLES = {"SGE_TASK_ID": model.FACT_ARRAY_INDEX, "JOB_ID": model.FACT_JOB_ID}

GROUP = "groups[0]"
CONTAINER = f"{GROUP}.containers[0]"


def spelling(backend: str) -> str:
    """Marks a job whose script was a qsub script, and so can be one again as it is."""
    return f"{backend}:script"


def parallel_environment(request: plugin.ReadRequest | plugin.WriteRequest) -> str:
    """The site's name for several slots on one host, from the profile."""
    return str(dict(request.settings.items()).get("parallel_environment", "smp"))
