"""The client for asyncio."""

import asyncio
from collections.abc import Iterable

import grpc

from jobglot import _channel, _request_id, _requests, _retries
from jobglot._requests import AnyMessage, Reply
from jobglot.v1 import translation_service_pb2 as api
from jobglot.v1.status_pb2 import JobStatus


class AsyncClient:
    """`Client` for asyncio, with the same arguments. Make it in the event loop that will use it."""

    def __init__(self, address: str = _channel.DEFAULT_ADDRESS, *, tls: _channel.Tls | None = None,
                 timeout: float = _retries.DEFAULT_TIMEOUT,
                 options: _channel.Options | None = None) -> None:
        arguments = _channel.channel_options(tls, options)
        self._channel = (grpc.aio.secure_channel(address, _channel.credentials(tls), arguments)
                         if tls else grpc.aio.insecure_channel(address, arguments))
        self._address, self._timeout = address, timeout

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Closes the connections, and cancels the calls in flight."""
        await self._channel.close()

    async def translate(self, job: _requests.Input, target: str, *, profile: str = "",
                        source_profile: str = "", image: str = "", strict: bool = False,
                        allow: Iterable[str] = (), submission: api.Submission | None = None,
                        volumes: Iterable[_requests.VolumeLike] = (),
                        overrides: _requests.OverridesLike | None = None,
                        timeout: float | None = None) -> api.TranslateResponse:
        """See `Client.translate`."""
        request = _requests.translate_request(job, target, profile=profile, image=image,
                                              source_profile=source_profile, strict=strict,
                                              allow=allow, submission=submission, volumes=volumes,
                                              overrides=overrides)
        return await self._call(request, api.TranslateResponse, timeout)

    async def detranslate(self, source: _requests.Source, *, source_profile: str = "",
                          allow: Iterable[str] = (), submission: api.Submission | None = None,
                          timeout: float | None = None) -> api.DetranslateResponse:
        """See `Client.detranslate`."""
        request = _requests.detranslate_request(source, source_profile, allow, submission)
        return await self._call(request, api.DetranslateResponse, timeout)

    async def validate(self, job: _requests.Input, targets: Iterable[_requests.TargetLike] = (), *,
                       source_profile: str = "", image: str = "", strict: bool = False,
                       allow: Iterable[str] = (), submission: api.Submission | None = None,
                       volumes: Iterable[_requests.VolumeLike] = (),
                       overrides: _requests.OverridesLike | None = None,
                       timeout: float | None = None) -> api.ValidateResponse:
        """See `Client.validate`."""
        request = _requests.validate_request(job, targets, source_profile, image, strict, allow,
                                             submission, volumes, overrides)
        return await self._call(request, api.ValidateResponse, timeout)

    async def batch_translate(self, requests: Iterable[api.TranslateRequest], *,
                              timeout: float | None = None) -> api.BatchTranslateResponse:
        """See `Client.batch_translate`."""
        request = api.BatchTranslateRequest(requests=requests)
        return await self._call(request, api.BatchTranslateResponse, timeout)

    async def list_backends(self, *, timeout: float | None = None) -> api.ListBackendsResponse:
        """See `Client.list_backends`."""
        return await self._call(api.ListBackendsRequest(), api.ListBackendsResponse, timeout)

    async def list_queues(self, *, namespace: str = "", profile: str = "",
                          timeout: float | None = None) -> api.ListQueuesResponse:
        """See `Client.list_queues`."""
        request = api.ListQueuesRequest(namespace=namespace, profile=profile)
        return await self._call(request, api.ListQueuesResponse, timeout)

    async def list_profiles(self, *, timeout: float | None = None) -> api.ListProfilesResponse:
        """See `Client.list_profiles`."""
        return await self._call(api.ListProfilesRequest(), api.ListProfilesResponse, timeout)

    async def translate_status(self, source: _requests.Source, *, format: str = "",
                               earlier: Iterable[JobStatus] = (),
                               timeout: float | None = None) -> api.TranslateStatusResponse:
        """See `Client.translate_status`."""
        request = api.TranslateStatusRequest(source=_requests.document(source, format=format),
                                             earlier=earlier)
        return await self._call(request, api.TranslateStatusResponse, timeout)

    async def get_config_status(self, *, namespace: str = "",
                                timeout: float | None = None) -> api.GetConfigStatusResponse:
        """See `Client.get_config_status`."""
        request = api.GetConfigStatusRequest(namespace=namespace)
        return await self._call(request, api.GetConfigStatusResponse, timeout)

    async def _call(self, request: AnyMessage, reply: type[Reply],
                    timeout: float | None) -> Reply:
        send = self._channel.unary_unary(_requests.method_path(request))
        data, result = request.SerializeToString(), reply()
        attempts = _retries.Attempts(self._address, self._timeout if timeout is None else timeout)
        while True:
            try:
                result.ParseFromString(await send(data, timeout=attempts.time_left(),
                                                  metadata=_request_id.metadata()))
                return result
            except grpc.RpcError as failure:
                await asyncio.sleep(attempts.pause_after(failure))
