"""Requests, from the things that a caller has at hand."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

from jobglot.v1 import translation_service_pb2 as api
from jobglot.v1.job_pb2 import Job


class AnyMessage(Protocol):
    """What the clients use of a message. Unlike Message, it has types without types-protobuf."""

    def SerializeToString(self) -> bytes: ...
    def ParseFromString(self, serialized: bytes, /) -> int: ...


Reply = TypeVar("Reply", bound=AnyMessage)
Source = api.Document | Mapping[str, Any] | os.PathLike[str] | str | bytes
Input = Job | Source
TargetLike = api.Target | Mapping[str, str] | str

_FILE_NAME = re.compile(r"[\w./~-]+")


def document(source: Source, *, format: str = "") -> api.Document:
    """A file to send. Without `format`, the daemon detects it.

    Args:
        source: A Path is read. A str is the file's text, and bytes are the file as saved. A dict is
            what the file would hold: a job file, a manifest or a Ray request.
    """
    result = api.Document()
    if isinstance(source, api.Document):
        result.CopyFrom(source)
    elif isinstance(source, os.PathLike):
        result.name, result.raw_content = _printable_name(source), Path(source).read_bytes()
    elif isinstance(source, bytes):
        result.raw_content = source
    elif isinstance(source, Mapping):
        result.content = json.dumps(source, default=_as_dict, ensure_ascii=False, allow_nan=False)
    elif not isinstance(source, str):
        raise TypeError(f"expected a Document, Path, dict, str or bytes, not {type(source)}")
    elif _FILE_NAME.fullmatch(source):
        # Never opened, since the text may be a user's and the files are the caller's.
        raise ValueError(f"a str is a file's text; to read a file, pass pathlib.Path({source!r})")
    else:
        result.content = source
    result.format = format or result.format
    return result


def _printable_name(path: os.PathLike[str]) -> str:
    return os.fsencode(Path(path).name).decode(errors="replace")


def _as_dict(value: object) -> dict[Any, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a job cannot hold a {type(value).__name__}; convert it to text or a number")


def _input_field(job: Input) -> dict[str, Any]:
    return {"job": job} if isinstance(job, Job) else {"source": document(job)}


def _target(target: TargetLike) -> api.Target:
    if isinstance(target, str):
        return api.Target(format=target)
    return target if isinstance(target, api.Target) else api.Target(**target)


def translate_request(job: Input, target: str, *, profile: str = "", source_profile: str = "",
                      image: str = "", strict: bool = False) -> api.TranslateRequest:
    """One request of a batch. The arguments are those of `Client.translate`."""
    return api.TranslateRequest(**_input_field(job), target=target, profile=profile,
                                source_profile=source_profile, image=image, strict=strict)


def validate_request(job: Input, targets: Iterable[TargetLike], source_profile: str, image: str,
                     strict: bool) -> api.ValidateRequest:
    if isinstance(targets, (str, Mapping)):
        raise TypeError(f"targets is a list; write [{targets!r}]")
    return api.ValidateRequest(**_input_field(job), targets=map(_target, targets),
                               source_profile=source_profile, image=image, strict=strict)


def method_path(request: AnyMessage) -> str:
    """Each request's type is named after its method; `buf lint` sees to that."""
    return f"/jobglot.v1.TranslationService/{type(request).__name__.removesuffix('Request')}"
