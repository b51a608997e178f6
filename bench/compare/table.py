"""The figures as a Markdown table."""

from cases import best_peer, peer_title

NOTHING = ["", "", ""]


def show_time(microseconds):
    return f"{microseconds:,.0f}" if microseconds >= 100 else f"{microseconds:.1f}"


def compare(ours, name, theirs):
    """Three cells, and whether we lose."""
    ratio = f"{theirs / ours:,.2f}×"
    loses = theirs < ours
    return [name, show_time(theirs), f"**{ratio} ▼**" if loses else ratio], loses


def peer_cells(row):
    best = best_peer(row)
    return compare(row["time"], f"`{best[0]}`", best[1]) if best else (NOTHING, False)


def pytorch_cells(row):
    result = row.get("pytorch", {})
    if "failure" in result:
        return ["failed", "", ""], False
    return compare(result["ours"], result["call"], result["time"]) if "time" in result else (NOTHING, False)


def strict_cell(row):
    """PyTorch's time with stable sorts and in deterministic mode, where that is over a tenth from its default's."""
    result = row.get("pytorch", {})
    if "time" not in result:
        return ""
    if "strict" not in result:
        return "none"
    return show_time(result["strict"]) if abs(result["strict"] / result["time"] - 1) > 0.1 else ""


def to_line(cells):
    return "| " + " | ".join(cells) + " |"


def to_markdown(figures, rows):
    lines, losses = [], 0
    for row in rows:
        if "failure" in row:
            lines.append(to_line([f"`{row['name']}`", "**failed**", *[""] * 9]))
            continue
        peer, loses_to_peer = peer_cells(row)
        pytorch, loses_to_pytorch = pytorch_cells(row)
        strict = strict_cell(row)
        losses += loses_to_peer or loses_to_pytorch
        ours = [f"`{row['name']}`", show_time(row["time"]), f"{row['copy'] / row['time']:.0%}"]
        from_python = show_time(row["pytorch"]["ours"]) if "ours" in row.get("pytorch", {}) else ""
        lines.append(to_line([*ours, *peer, from_python, *pytorch, strict]))

    header = ["Case", "axiswise, µs", "Share of copy speed", f"Best {peer_title(figures)}", "µs", "Speed-up"]
    header += ["axiswise from Python, µs", f"PyTorch {figures['pytorch']}", "µs", "Speed-up", "Strict, µs"]
    caption = [
        f"{figures['machine']}. A speed-up is the other library's time over ours; ▼ marks the {losses} of {len(lines)}",
        "cases where we are slower than one of them. PyTorch runs in its default mode, and is compared with our time",
        "from Python, which has i64 indices. Strict is its time with stable sorts and in deterministic mode.",
        "The other peers' top-k is in no order, and breaks ties as it likes.",
    ]
    return "\n".join([*caption, "", to_line(header), "|---|--:|--:|---|--:|--:|--:|---|--:|--:|--:|", *lines, ""])
