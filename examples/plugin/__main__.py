"""Serves the plugin until SIGTERM or SIGINT. Only `Describe` is particular to Nomad."""

import argparse
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from jobglot.v1 import backend_plugin_pb2 as plugin
from jobglot.v1 import backend_plugin_pb2_grpc as service

from .reader import read
from .writer import WRITTEN_FIELDS, Writer

# More than the max_concurrency of all the daemons together, or their health checks have to queue.
THREADS = 64
OPTIONS = [
    # The default of 4 MiB has no room for the largest job.
    ("grpc.max_receive_message_length", 32 << 20),
    # By default a second server would share the port in silence.
    ("grpc.so_reuseport", 0),
]
STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}


class Nomad(service.BackendPluginServiceServicer):
    def Describe(self, request: plugin.DescribeRequest, context: object) -> plugin.DescribeResponse:
        return plugin.DescribeResponse(description="Nomad's JSON jobs", reads=True,
                                       writes=True, file_extension=".json",
                                       written_fields=WRITTEN_FIELDS)

    def Read(self, request: plugin.ReadRequest, context: object) -> plugin.ReadResponse:
        return read(request)

    def Write(self, request: plugin.WriteRequest, context: object) -> plugin.WriteResponse:
        return Writer(request).write()


def main() -> None:
    parser = argparse.ArgumentParser(description="A Jobglot backend for Nomad.")
    parser.add_argument("--listen", default="127.0.0.1:7001", metavar="HOST:PORT")
    parser.add_argument("--tls", nargs=2, type=Path, metavar=("CERT", "KEY"), help="files in PEM")
    flags = parser.parse_args()

    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # Before any thread starts.
    server = grpc.server(ThreadPoolExecutor(THREADS), options=OPTIONS)
    service.add_BackendPluginServiceServicer_to_server(Nomad(), server)
    try:
        if flags.tls:
            cert, key = (each.read_bytes() for each in flags.tls)
            port = server.add_secure_port(flags.listen, grpc.ssl_server_credentials([(key, cert)]))
        else:
            port = server.add_insecure_port(flags.listen)
    except (OSError, RuntimeError) as failure:
        sys.exit(f"cannot serve on {flags.listen}: {failure}")
    server.start()
    print(f"serving on {flags.listen.rpartition(':')[0]}:{port}", flush=True)
    signal.sigwait(STOP_SIGNALS)
    server.stop(grace=5).wait()


if __name__ == "__main__":
    main()
