"""The figures as Markdown tables: one for each family of calls, and one of all the cases that we lose."""

from cases import best_peer, peer_title

FAMILIES = {
    "Sort": ("sort", "sort_keys", "argsort", "sort_by_key", "argsort_by", "comparator_sort"),
    "Top-k": ("topk",),
    "Sampling": ("sample",),
    "Scan": ("scan", "exclusive_scan"),
    "Reductions, recurrences and order statistics": ("reduce", "linear_scan", "kth_value", "quantile"),
}
RAGGED = "Ragged rows"
OTHERS = "Calls built on sort and scan"


def family_of(row):
    operation = row["name"].split("/")[0]
    family = next((name for name, operations in FAMILIES.items() if operation in operations), OTHERS)
    return RAGGED if family in ("Sort", "Scan") and "/rows_" in row["name"] else family


def show_time(microseconds):
    return f"{microseconds:,.0f}" if microseconds >= 100 else f"{microseconds:.1f}"


def show_speed_up(ours, theirs):
    ratio = f"{theirs / ours:,.2f}×"
    return f"**{ratio} ▼**" if theirs < ours else ratio


def peer_contest(row):
    """Our time, the other's name, and its time; or None."""
    best = best_peer(row)
    return (row["time"], f"`{best[0]}`", best[1]) if best else None


def pytorch_contest(row):
    result = row.get("pytorch", {})
    return (result["ours"], result["call"], result["time"]) if "time" in result else None


def contest_cells(contest):
    return [contest[1], show_speed_up(contest[0], contest[2])] if contest else ["", ""]


def case_cells(row):
    if "failure" in row:
        return [f"`{row['name']}`", "**failed**", *[""] * 5]
    pytorch = ["failed", ""] if "failure" in row.get("pytorch", {}) else contest_cells(pytorch_contest(row))
    ours = [f"`{row['name']}`", show_time(row["time"]), f"{row['copy'] / row['time']:.0%}"]
    return [*ours, *contest_cells(peer_contest(row)), *pytorch]


def loss_cells(row):
    """For the worse of a case's two contests, or None if it loses neither."""
    contests = [peer_contest(row), pytorch_contest(row)]
    if contests[1]:
        contests[1] = (contests[1][0], f"PyTorch's {contests[1][1]}", contests[1][2])
    lost = [contest for contest in contests if contest and contest[2] < contest[0]]
    if not lost:
        return None
    ours, name, theirs = min(lost, key=lambda contest: contest[2] / contest[0])
    result = row.get("pytorch", {})
    differs = "strict" in result and abs(result["strict"] / result["time"] - 1) > 0.1
    strict = show_time(result["strict"]) if differs else ""
    return [f"`{row['name']}`", show_time(ours), name, show_time(theirs), f"{theirs / ours:.2f}×", strict]


def to_table(columns, lines):
    """`columns` has a title and an alignment for each. Empty ones are left out."""
    kept = [i for i in range(len(columns)) if any(line[i] for line in lines)]
    titles, alignments = zip(*columns, strict=True)
    heading, *body = ("| " + " | ".join(cells[i] for i in kept) + " |" for cells in [titles, *lines])
    return "\n".join([heading, "|" + "|".join(alignments[i] for i in kept) + "|", *body])


def to_markdown(figures, rows):
    left, right = "---", "--:"
    losses = [cells for row in rows if "failure" not in row and (cells := loss_cells(row))]
    parts = [
        f"{figures['machine']}, PyTorch {figures['pytorch']}. A speed-up is the other library's time over ours;\n"
        f"▼ marks the {len(losses)} of {len(rows)} cases where we are slower than one of them. PyTorch runs in its\n"
        "default mode, and is compared with our time from Python, which has i64 indices. Strict is its time with\n"
        "stable sorts and in deterministic mode. The other peers' top-k is in no order, and breaks ties as it likes."
    ]
    if losses:
        columns = [("Case", left), ("µs", right), ("Faster", left), ("µs", right), ("Speed-up", right)]
        parts += ["## Every loss", to_table([*columns, ("PyTorch, strict, µs", right)], losses)]

    columns = [("Case", left), ("µs", right), ("Of copy speed", right), (f"Best {peer_title(figures)}", left)]
    columns += [("Speed-up", right), ("PyTorch's call", left), ("Speed-up", right)]
    for family in [*FAMILIES, RAGGED, OTHERS]:
        if lines := [case_cells(row) for row in rows if family_of(row) == family]:
            parts += [f"## {family}", to_table(columns, lines)]
    return "\n\n".join(parts) + "\n"
