"""Sets axiswise_bench's figures beside PyTorch's, as a Markdown table and plots.

  for suite in scorecard lengths; do axiswise_bench --suite=$suite --benchmark_out=$suite.json; done
  python3 bench/compare measure scorecard.json lengths.json --out figures.json
  python3 bench/compare render figures.json --out figures/

`measure` needs the packages axiswise, torch and torchvision, and the machine that ran the benchmark. `render` needs
none of them, and matplotlib only for the plots, which come from the lengths suite.
"""

import argparse
import json
import sys
from pathlib import Path

import table
from cases import read_benchmark_files


def run_measure(arguments):
    import measure

    figures = read_benchmark_files(arguments.files)
    return 0 if measure.add_pytorch(figures, arguments.out) else 1


def run_render(arguments):
    figures = json.loads(arguments.file.read_text(encoding="utf-8"))
    if not isinstance(figures, dict) or "rows" not in figures:
        raise ValueError(f"{arguments.file} was not written by the measure step")
    arguments.out.mkdir(parents=True, exist_ok=True)
    plotted = [row for row in figures["rows"] if row["suite"] == "lengths"]
    listed = [row for row in figures["rows"] if row["suite"] != "lengths"]
    if listed:
        path = arguments.out / "table.md"
        path.write_text(table.to_markdown(figures, listed), encoding="utf-8")
        print(path)
    if plotted:
        import plots

        for path in plots.draw_all(figures, plotted, arguments.out, arguments.format):
            print(path)
    return 0


def main():
    parser = argparse.ArgumentParser(
        prog="bench/compare", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = parser.add_subparsers(dest="step", required=True)

    step = steps.add_parser("measure", help="time axiswise and PyTorch on the benchmark's cases")
    step.add_argument("files", nargs="+", type=Path, help="written by axiswise_bench --benchmark_out")
    step.add_argument("--out", type=Path, required=True, help="a JSON file for all the figures")
    step.set_defaults(run=run_measure)

    step = steps.add_parser("render", help="write table.md and the plots")
    step.add_argument("file", type=Path, help="written by the measure step")
    step.add_argument("--out", type=Path, required=True, help="a directory")
    step.add_argument("--format", choices=["svg", "png"], default="svg", help="of the plots (default: svg)")
    step.set_defaults(run=run_render)

    arguments = parser.parse_args()
    try:
        return arguments.run(arguments)
    except (ImportError, OSError, ValueError) as problem:
        print(f"bench/compare: {problem}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
