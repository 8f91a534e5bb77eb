"""How connections are made and kept."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import grpc

DEFAULT_ADDRESS = "127.0.0.1:50051"

Options = Mapping[str, str | int]
Pem = bytes | str | os.PathLike[str]

_OPTIONS: Options = {
    "grpc.service_config": json.dumps({"loadBalancingConfig": [{"round_robin": {}}]}),
    "grpc.service_config_disable_resolution": 1,
    # By default a name is looked up at most every 30 s, in which all its pods may be replaced.
    "grpc.dns_min_time_between_resolutions_ms": 500,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 2_000,
    # Despite its name, this is how long an attempt to connect may take.
    "grpc.min_reconnect_backoff_ms": 5_000,
    # A lost node closes no connection, so only a ping finds it. The daemon allows this rate.
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 5_000,
    "grpc.http2.ping_timeout_ms": 5_000,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.max_receive_message_length": -1,
    # A new client would otherwise inherit another's connections, with their backoff.
    "grpc.use_local_subchannel_pool": 1,
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Tls:
    """How to secure the connection. Each certificate or key is a PEM file's path, or its bytes.

    Attributes:
        ca: Who signed the daemon's certificate. Unset: gRPC's public authorities.
        cert: The client's certificate, for mutual TLS.
        key: Its private key.
        server_name: The name in the daemon's certificate, if it is not the one in the address.
    """

    ca: Pem | None = None
    cert: Pem | None = None
    key: Pem | None = None
    server_name: str | None = None

    def __post_init__(self) -> None:
        if (self.cert is None) != (self.key is None):
            raise ValueError("mutual TLS needs both cert and key; give both or neither")


def _read_pem(name: str, pem: Pem | None) -> bytes | None:
    if pem is None:
        return None
    data = pem if isinstance(pem, bytes) else Path(pem).read_bytes()
    # gRPC would take it, and then fail every connection without saying why.
    if b"-----BEGIN " not in data:
        raise ValueError(f"Tls.{name} is not in PEM form: it has no -----BEGIN line")
    return data


def credentials(tls: Tls) -> grpc.ChannelCredentials:
    return grpc.ssl_channel_credentials(_read_pem("ca", tls.ca), _read_pem("key", tls.key),
                                        _read_pem("cert", tls.cert))


def channel_options(tls: Tls | None, overrides: Options | None) -> list[tuple[str, str | int]]:
    options = dict(_OPTIONS)
    if tls and tls.server_name:
        options["grpc.ssl_target_name_override"] = tls.server_name
    return list({**options, **(overrides or {})}.items())
