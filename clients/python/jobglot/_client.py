"""The blocking client."""

import time
from collections.abc import Iterable

import grpc

from jobglot import _channel, _request_id, _requests, _retries
from jobglot._requests import AnyMessage, Reply
from jobglot.v1 import translation_service_pb2 as api
from jobglot.v1.status_pb2 import JobStatus


class Client:
    """Calls a Jobglot service. Make one, and share it between threads.

    Calls take turns among all the addresses of the name. One that fails because a replica is
    stopping, gone or busy is sent again until its timeout. Any other failure raises `Error`.

    Args:
        address: HOST:PORT, or any other gRPC target, such as "ipv4:10.0.0.1:50051,10.0.0.2:50051".
        tls: Unset, the connection is not encrypted.
        timeout: The seconds that a call may take with all its retries, unless it gives its own.
        options: gRPC channel arguments, which override the client's.
    """

    def __init__(self, address: str = _channel.DEFAULT_ADDRESS, *, tls: _channel.Tls | None = None,
                 timeout: float = _retries.DEFAULT_TIMEOUT,
                 options: _channel.Options | None = None) -> None:
        arguments = _channel.channel_options(tls, options)
        self._channel = (grpc.secure_channel(address, _channel.credentials(tls), arguments) if tls
                         else grpc.insecure_channel(address, arguments))
        self._address, self._timeout = address, timeout

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connections. Calls in flight, and later ones, raise ValueError."""
        self._channel.close()

    def translate(self, job: _requests.Input, target: str, *, profile: str = "",
                  source_profile: str = "", image: str = "", strict: bool = False,
                  allow: Iterable[str] = (), submission: api.Submission | None = None,
                  volumes: Iterable[_requests.VolumeLike] = (),
                  overrides: _requests.OverridesLike | None = None,
                  timeout: float | None = None) -> api.TranslateResponse:
        """Writes a job in the format `target`. A job that cannot be written raises `Refused`.

        Args:
            job: A Job, or anything that `document` takes.
            profile: The profile of the site that the result goes to.
            source_profile: The profile of the site that the job came from.
            image: The image for containers that name none.
            strict: Refuse any loss that is not allowed.
            allow: Findings to accept, each as "CODE", "CODE:PATH" or "all".
            submission: How the job would have been submitted. `jobglot.submission` makes one.
            volumes: Claims that hold folders. Each is "CLAIM:PATH", a FolderClaim, or a dict with
                "claim" and "path".
            overrides: Values that replace the job's own: an Overrides, or a dict with any of
                "name", "namespace", "queue" and "labels".
        """
        request = _requests.translate_request(job, target, profile=profile, image=image,
                                              source_profile=source_profile, strict=strict,
                                              allow=allow, submission=submission, volumes=volumes,
                                              overrides=overrides)
        return self._call(request, api.TranslateResponse, timeout)

    def detranslate(self, source: _requests.Source, *, source_profile: str = "",
                    allow: Iterable[str] = (), submission: api.Submission | None = None,
                    timeout: float | None = None) -> api.DetranslateResponse:
        """Reads the jobs of a file. A bad file raises `Refused`."""
        request = _requests.detranslate_request(source, source_profile, allow, submission)
        return self._call(request, api.DetranslateResponse, timeout)

    def validate(self, job: _requests.Input, targets: Iterable[_requests.TargetLike] = (), *,
                 source_profile: str = "", image: str = "", strict: bool = False,
                 allow: Iterable[str] = (), submission: api.Submission | None = None,
                 volumes: Iterable[_requests.VolumeLike] = (),
                 overrides: _requests.OverridesLike | None = None,
                 timeout: float | None = None) -> api.ValidateResponse:
        """Says whether `translate` would succeed for each target. A bad job raises nothing.

        Args:
            targets: Each is a format's name, a Target, or a dict with "format" and "profile".
        """
        request = _requests.validate_request(job, targets, source_profile, image, strict, allow,
                                             submission, volumes, overrides)
        return self._call(request, api.ValidateResponse, timeout)

    def batch_translate(self, requests: Iterable[api.TranslateRequest], *,
                        timeout: float | None = None) -> api.BatchTranslateResponse:
        """Does many translations, each made by `translate_request`. Each may fail alone."""
        request = api.BatchTranslateRequest(requests=requests)
        return self._call(request, api.BatchTranslateResponse, timeout)

    def list_backends(self, *, timeout: float | None = None) -> api.ListBackendsResponse:
        """Lists the formats that can be read and written."""
        return self._call(api.ListBackendsRequest(), api.ListBackendsResponse, timeout)

    def list_queues(self, *, namespace: str = "", profile: str = "",
                    timeout: float | None = None) -> api.ListQueuesResponse:
        """Lists a cluster's queues, with the hardware that each offers."""
        request = api.ListQueuesRequest(namespace=namespace, profile=profile)
        return self._call(request, api.ListQueuesResponse, timeout)

    def list_profiles(self, *, timeout: float | None = None) -> api.ListProfilesResponse:
        """Lists the profiles that calls can name."""
        return self._call(api.ListProfilesRequest(), api.ListProfilesResponse, timeout)

    def translate_status(self, source: _requests.Source, *, format: str = "",
                         earlier: Iterable[JobStatus] = (),
                         timeout: float | None = None) -> api.TranslateStatusResponse:
        """Turns what a manager has printed of its jobs into a neutral status for each.

        Args:
            format: The manager. Without it, the daemon detects it, which takes at least one job.
            earlier: The last statuses of the jobs that you follow, for what the manager forgets.
        """
        request = api.TranslateStatusRequest(source=_requests.document(source, format=format),
                                             earlier=earlier)
        return self._call(request, api.TranslateStatusResponse, timeout)

    def get_config_status(self, *, namespace: str = "",
                          timeout: float | None = None) -> api.GetConfigStatusResponse:
        """Says what one replica serves of each source of configuration."""
        request = api.GetConfigStatusRequest(namespace=namespace)
        return self._call(request, api.GetConfigStatusResponse, timeout)

    def _call(self, request: AnyMessage, reply: type[Reply], timeout: float | None) -> Reply:
        send = self._channel.unary_unary(_requests.method_path(request))
        data, result = request.SerializeToString(), reply()
        attempts = _retries.Attempts(self._address, self._timeout if timeout is None else timeout)
        while True:
            try:
                result.ParseFromString(send(data, timeout=attempts.time_left(),
                                            metadata=_request_id.metadata()))
                return result
            except grpc.RpcError as failure:
                time.sleep(attempts.pause_after(failure))
