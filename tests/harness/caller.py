"""A program that calls a Jobglot service until its standard input ends, and prints a tally.

It is a process of its own so that it can run in the cluster's network.
"""

import argparse
import collections
import functools
import json
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import grpc

import jobglot
from harness.samples import SCRIPT
from jobglot.v1.translation_service_pb2 import TranslateResponse
from jobglot.v1.translation_service_pb2_grpc import TranslationServiceStub

THREADS = 2
PAUSE = 0.005
IMAGE = "example.com/hello:1"

Call = Callable[[], TranslateResponse]


def connect(arguments: argparse.Namespace) -> Call:
    """Gives a function that makes one call."""
    if arguments.stock:
        stub = TranslationServiceStub(grpc.insecure_channel(arguments.address))
        request = jobglot.translate_request(SCRIPT, "kubernetes", image=IMAGE)
        return functools.partial(stub.Translate, request, timeout=30)
    tls = jobglot.Tls(**json.loads(arguments.tls)) if arguments.tls else None
    client = jobglot.Client(arguments.address, tls=tls)
    return lambda: client.translate(SCRIPT, "kubernetes", image=IMAGE, profile=arguments.profile,
                                    timeout=arguments.timeout)


def outcome_of(call: Call) -> str:
    try:
        return "answered" if IMAGE in call().documents[0].content else "a wrong answer"
    except jobglot.Error as error:
        return str(error)
    except grpc.RpcError as error:
        return str(error.code().name)


def keep_calling(call: Call, stop: threading.Event) -> list[tuple[str, float]]:
    calls = []
    while not stop.wait(PAUSE):
        start = time.monotonic()
        calls.append((outcome_of(call), time.monotonic() - start))
    return calls


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("address")
    parser.add_argument("--stock", action="store_true", help="gRPC's defaults: no retries")
    parser.add_argument("--tls", help="the fields of jobglot.Tls, as JSON")
    parser.add_argument("--profile", default="")
    parser.add_argument("--timeout", type=float)
    parser.add_argument("--once", action="store_true", help="stop after the first call")
    arguments = parser.parse_args()
    call = connect(arguments)
    print(outcome_of(call), flush=True)
    if arguments.once:
        return
    stop = threading.Event()
    with ThreadPoolExecutor(THREADS) as pool:
        threads = [pool.submit(keep_calling, call, stop) for _ in range(THREADS)]
        sys.stdin.read()
        stop.set()
    calls = [each for thread in threads for each in thread.result()]
    lost = collections.Counter(outcome for outcome, _ in calls if outcome != "answered")
    print(json.dumps({"calls": len(calls), "lost": lost,
                      "slowest": round(max((each[1] for each in calls), default=0), 2)}))


if __name__ == "__main__":
    main()
