"""Throughput against row length, a plot for each operation of the lengths suite."""

import math

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from cases import best_peer, parse_case, peer_title

TITLES = {
    "sort": "Stable sort of {type} rows, with indices",
    "topk": "Top {k} of {type} rows",
    "scan": "Sum scan of {type} rows",
}

# Okabe and Ito's colours, which colour-blind readers can tell apart.
OURS = {"color": "#0072b2", "marker": "o", "linewidth": 2, "zorder": 4}
OURS_WIDE = {"color": "#0072b2", "linestyle": "--", "linewidth": 1.2, "zorder": 3}
PEER = {"color": "#009e73", "marker": "s"}
PYTORCH = {"color": "#d55e00", "marker": "^"}
COPY = {"color": "#777777", "linestyle": ":"}

STYLE = {
    "font.size": 9,
    "lines.markersize": 3.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "axiswise",  # so that the same figures give the same file
}


def peer_time(row):
    best = best_peer(row)
    return best[1] if best else None


def curves_of(figures, operation, rows):
    """Each curve's label, style and times, with None where there is no figure."""
    peer = peer_title(figures) + (", unordered" if operation == "topk" else "")
    suffix = "" if operation == "scan" else ", i64"
    return [
        ("axiswise", OURS, [row.get("time") for row in rows]),
        (f"from Python{suffix}", OURS_WIDE, [row.get("pytorch", {}).get("ours") for row in rows]),
        (peer, PEER, [peer_time(row) for row in rows]),
        (f"PyTorch {figures['pytorch']}{suffix}", PYTORCH, [row.get("pytorch", {}).get("time") for row in rows]),
        ("copy", COPY, [row.get("copy") for row in rows]),
    ]


def draw(figures, operation, rows, path):
    cases = [parse_case(row["name"]) for row in rows]
    figure = Figure(figsize=(6.4, 3.5), layout="constrained")
    axes = figure.subplots()
    for label, style, times in curves_of(figures, operation, rows):
        if any(times):
            rates = [case.items / time / 1e3 if time else math.nan for case, time in zip(cases, times, strict=True)]
            axes.loglog([case.length for case in cases], rates, label=label, **style)

    millions = round(max(case.items for case in cases) / 1e7) * 10
    axes.set_title(TITLES[operation].format(**vars(cases[0])), loc="left", fontweight="bold", pad=18)
    setting = f"{figures['machine']}; about {millions} million items in all"
    axes.text(0, 1.03, setting, transform=axes.transAxes, fontsize=8, color="#555555")
    axes.set_xlabel("Row length")
    axes.set_ylabel("Billions of items a second")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda rate, _: f"{rate:g}"))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda length, _: f"{length:,.0f}"))
    for axis in axes.xaxis, axes.yaxis:
        axis.set_minor_locator(NullLocator())
    axes.grid(color="#e6e6e6", linewidth=0.6)
    figure.legend(loc="outside lower center", ncols=5, frameon=False, fontsize=8, columnspacing=1.2)
    figure.savefig(path, dpi=150, metadata={"Date": None})


def draw_all(figures, rows, directory, file_format):
    """Returns the paths written."""
    paths = []
    for operation in TITLES:
        own = [row for row in rows if parse_case(row["name"]).operation == operation]
        if own:
            paths.append(directory / f"{operation}.{file_format}")
            with rc_context(STYLE):
                draw(figures, operation, sorted(own, key=lambda row: parse_case(row["name"]).length), paths[-1])
    return paths
