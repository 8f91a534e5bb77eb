"""Clients for Jobglot, which translates jobs between cluster managers.

    with jobglot.Client("127.0.0.1:50051") as client:
        reply = client.translate(Path("job.sbatch"), "kubernetes", image="debian:12")

Every message is in `jobglot.v1`; those that a caller often builds are here too.
"""

from jobglot._async_client import AsyncClient
from jobglot._channel import Tls
from jobglot._client import Client
from jobglot._errors import Error, Refused, describe
from jobglot._request_id import request_id
from jobglot._requests import Input, document, submission, translate_request
from jobglot.v1.diagnostic_pb2 import Diagnostic
from jobglot.v1.job_pb2 import File, Job
from jobglot.v1.translation_service_pb2 import Document, FolderClaim, Overrides, Submission, Target

__all__ = [
    "AsyncClient", "Client", "Diagnostic", "Document", "Error", "File", "FolderClaim", "Input",
    "Job", "Overrides", "Refused", "Submission", "Target", "Tls", "describe", "document",
    "request_id", "submission", "translate_request",
]
