"""Latency against load, as a table and as the manual's plot."""

from matplotlib import figure, rc_context, ticker

from bench.instruments import OK, Load, print_table
from bench.speed import TO_KUBERNETES, milli, paced, top_rate
from harness.daemon import Daemon
from harness.process import ROOT

PLOT = ROOT / "build/latency.svg"


def draw(runs: dict[float, Load]) -> None:
    picture = figure.Figure(figsize=(7, 3.4), layout="constrained")
    axes = picture.subplots()
    for name, part in (("p99", "p99"), ("median", "p50")):
        axes.plot(list(runs), [getattr(run, part) * 1e3 for run in runs.values()], "o-", label=name)
    axes.set(xlabel="Translate calls a second", ylabel="Latency in ms", yscale="log", xlim=0)
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axes.grid(which="both", alpha=0.25)
    axes.legend()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "jobglot"}):
        picture.savefig(PLOT, metadata={"Date": None, "Creator": None})


def main() -> None:
    with Daemon() as daemon:
        top = top_rate(daemon)
        rates = [top * tenths / 10 for tenths in range(1, 10)]
        runs = {rate: paced(daemon, TO_KUBERNETES, rate, seconds=1) for rate in rates}
    print_table(("Calls a second", "Median", "p99", "Refused"), *(
        (f"{rate:,.0f}", milli(run.p50), milli(run.p99),
         str(sum(run.statuses.values()) - run.statuses[OK])) for rate, run in runs.items()))
    draw(runs)
    print(f"The plot is in {PLOT.relative_to(ROOT)}.\n")
