"""Requests, from the things that a caller has at hand."""

import json
import os
import re
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

from jobglot.v1 import translation_service_pb2 as api
from jobglot.v1.job_pb2 import File, Job


class AnyMessage(Protocol):
    """What the clients use of a message. Unlike Message, it has types without types-protobuf."""

    def SerializeToString(self) -> bytes: ...
    def ParseFromString(self, serialized: bytes, /) -> int: ...


Reply = TypeVar("Reply", bound=AnyMessage)
Source = api.Document | Mapping[str, Any] | os.PathLike[str] | str | bytes
Input = Job | Source
TargetLike = api.Target | Mapping[str, str] | str
VolumeLike = api.FolderClaim | Mapping[str, str] | str
OverridesLike = api.Overrides | Mapping[str, Any]

_Item = TypeVar("_Item")
_FILE_NAME = re.compile(r"[\w./~-]+")


def document(source: Source, *, format: str = "", encoding: str = "") -> api.Document:
    """A file to send. Without `format`, the daemon detects it.

    Args:
        source: A Path is read. A str is the file's text, and bytes are the file as saved. A dict is
            what the file would hold: a job file, a manifest or a Ray request.
        encoding: How a Path or bytes were saved, by a name that iconv knows, such as "GBK".
            Without it they are UTF-8, or what their byte order mark states.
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
    result.encoding = encoding or result.encoding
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


def _volume(volume: VolumeLike) -> api.FolderClaim:
    if isinstance(volume, str):
        claim, _, path = volume.partition(":")
        return api.FolderClaim(claim=claim, path=path)
    return volume if isinstance(volume, api.FolderClaim) else api.FolderClaim(**volume)


def _overrides(overrides: OverridesLike | None) -> api.Overrides | None:
    return api.Overrides(**overrides) if isinstance(overrides, Mapping) else overrides


def _listed(name: str, items: Iterable[_Item]) -> list[_Item]:
    """Python would take one text for a list of its letters, and a dict for one of its keys."""
    if isinstance(items, (str, Mapping)):
        raise TypeError(f"{name} is a list; write [{items!r}]")
    return list(items)


def _included(file: File | os.PathLike[str]) -> File:
    if isinstance(file, File):
        return file
    if not isinstance(file, os.PathLike):
        raise TypeError(f"expected a File or a Path, not {type(file)}")
    path = Path(os.path.normpath(file))
    if path.is_absolute() or path.parts[:1] == ("..",):
        raise ValueError(f"{path} is not a relative path inside the folder; pass a jobglot.File")
    return File(path=path.as_posix(), content=Path(file).read_bytes(),
                executable=bool(Path(file).stat().st_mode & stat.S_IXUSR))


def submission(command: Iterable[str] = (), *, directory: os.PathLike[str] | str = "",
               files: Iterable[File | os.PathLike[str]] = ()) -> api.Submission:
    """How a job would have been submitted to its own manager.

    Args:
        command: The submit command's line, word by word. The file that it names is not opened.
        directory: The folder that the job is submitted from. A relative one starts from ours.
        files: Small files that travel into that folder. A Path is read, and keeps its relative
            path and its executable bit.
    """
    if isinstance(command, str):
        raise TypeError(f"command is a list of words; write shlex.split({command!r})")
    return api.Submission(command=command,
                          directory=os.path.abspath(directory) if directory else "",
                          files=map(_included, _listed("files", files)))


def translate_request(job: Input, target: str, *, profile: str = "", source_profile: str = "",
                      image: str = "", strict: bool = False, allow: Iterable[str] = (),
                      submission: api.Submission | None = None,
                      volumes: Iterable[VolumeLike] = (),
                      overrides: OverridesLike | None = None) -> api.TranslateRequest:
    """One request of a batch. The arguments are those of `Client.translate`."""
    return api.TranslateRequest(**_input_field(job), target=target, profile=profile,
                                source_profile=source_profile, image=image, strict=strict,
                                allow=_listed("allow", allow), submission=submission,
                                volumes=map(_volume, _listed("volumes", volumes)),
                                overrides=_overrides(overrides))


def detranslate_request(source: Source, source_profile: str, allow: Iterable[str],
                        submission: api.Submission | None) -> api.DetranslateRequest:
    return api.DetranslateRequest(source=document(source), source_profile=source_profile,
                                  allow=_listed("allow", allow), submission=submission)


def validate_request(job: Input, targets: Iterable[TargetLike], source_profile: str, image: str,
                     strict: bool, allow: Iterable[str], submission: api.Submission | None,
                     volumes: Iterable[VolumeLike],
                     overrides: OverridesLike | None) -> api.ValidateRequest:
    return api.ValidateRequest(**_input_field(job),
                               targets=map(_target, _listed("targets", targets)),
                               source_profile=source_profile, image=image, strict=strict,
                               allow=_listed("allow", allow), submission=submission,
                               volumes=map(_volume, _listed("volumes", volumes)),
                               overrides=_overrides(overrides))


def method_path(request: AnyMessage) -> str:
    """Each request's type is named after its method; `buf lint` sees to that."""
    return f"/jobglot.v1.TranslationService/{type(request).__name__.removesuffix('Request')}"
