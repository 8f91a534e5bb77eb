"""Runs the benchmarks that are named, and prints their tables."""

import argparse
import importlib

BENCHMARKS = ("speed", "curve", "limits", "soak", "reload", "runtime")

parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", default="speed", choices=BENCHMARKS,
                    help=f"{', '.join(BENCHMARKS)} (default: speed)")
names = parser.parse_args().names
for name in [names] if isinstance(names, str) else names:
    importlib.import_module(f"bench.{name}").main()
