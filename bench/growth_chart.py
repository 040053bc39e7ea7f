"""Usage: python -m bench.growth_chart PATH ROWS,TABLE_SECONDS,SERIES_SECONDS...

Draws the default fit's time against its rows.
"""

import sys

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter


def main() -> None:
    rows, *times = zip(*(map(float, word.split(",")) for word in sys.argv[2:]), strict=True)
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "bellfit"})
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = figure.subplots()
    for seconds, label in zip(times, ("A table of three inputs", "An hourly series"), strict=True):
        axes.loglog(rows, seconds, marker="o", label=label)
    axes.set(xlabel="Rows", ylabel="Seconds")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(sys.argv[1], metadata={"Date": None})


main()
