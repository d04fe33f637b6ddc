"""The passages of the docs that come from the stored runs."""

import re

from metrikos.tools.facts import grouped
from metrikos.tools.results import Entry, Run, load
from metrikos.tools.table import OVER_CEILING, Table, percent, rounded, share
from publishing import REFERENCE
from publishing.figures import FAMILIES, Figure, Workload, by_lead, workloads
from publishing.runs import PROOFS

_LEAD = ["Fastest peer", "Times as fast", "Of the read ceiling"]


def _markdown(table: Table) -> str:
    text = table.without_empty_columns().markdown()
    return f"{text}\n{OVER_CEILING}\n" if "(!)" in text else text


def _short(implementation: str) -> str:
    return re.split("[ ,]", implementation)[0]


def _lead_cells(work: Workload) -> list[str]:
    of_ceiling = work.of(work.own, "ceiling_fraction")
    return [
        _short(work.label(work.fastest_peer)),
        work.lead.text(),
        of_ceiling.text(share) if all(of_ceiling.values) else "",
    ]


def _against_peers(*plans: str) -> str:
    rows = [[w.name, w.size, w.of(w.own).text(), *_lead_cells(w)] for w in workloads(*plans)]
    failed = {
        f'{_short(case["implementation"])} gave a wrong value for "{case["title"]}, {case["workload"]}", so it has no time there.\n'
        for plan in plans
        for run in load(REFERENCE / plan)
        for case in run.failed
    }
    return "\n".join([_markdown(Table(["Workload", "n", "Time (ms)", *_LEAD], rows)), *sorted(failed)])


def _headline() -> str:
    table = Table(["Family", "Rank", "Workload", "n", *_LEAD])
    for family in FAMILIES:
        ranked = by_lead(family)
        chosen = {"best": ranked[0], "middle": ranked[len(ranked) // 2], f"worst of {len(ranked)}": ranked[-1]}
        if len(ranked) < 5:
            del chosen["middle"]
        if ranked[0].own == "cold":
            chosen["furthest from the ceiling"] = min(
                ranked, key=lambda w: w.of("cold", "ceiling_fraction").median
            )
        table.rows += [
            [family * (rank == "best"), rank, w.name, w.size, *_lead_cells(w)] for rank, w in chosen.items()
        ]
    return _markdown(table)


def _first_run() -> str:
    table = Table(["Implementation", "Time", "Interval", "Ceiling", "vs SciPy", "Error"])
    for case in sorted(load(REFERENCE / "default")[0].cases, key=lambda case: case["real_time"]):
        if case["metric"] == "entropy" and case["variant"] in (
            "tuned",
            "portable",
            "native",
            "libmvec",
            "scipy",
            "ceiling",
        ):
            interval = f"{rounded(case['real_time_low'])}-{rounded(case['real_time_high'])}"
            cells = [rounded(case["real_time"], " ms"), interval, share(case["ceiling_fraction"])]
            cells += (
                ["", ""]
                if case["role"] == "ceiling"
                else [rounded(case["speedup"], "x"), f"{case['error']:.0g}"]
            )
            table.rows.append([f"  {case['implementation']}", *cells])
    headings, rule, rows = table.text().split("\n", 2)
    return f"```text\n{headings}\n{rule}\nEntropy, 10,000,000 f64\n{rows}```\n"


def _twins() -> str:
    (run,) = load(REFERENCE / "twins")
    table = Table(
        ["Workload", "n", "Portable (ms)", "Times as fast as naive", "Times as slow as tuned", "Overhead"]
    )
    for own in grouped(run.cases, lambda case: case["kind"]).values():
        times = {case["variant"]: case["real_time"] for case in own}
        case = next(case for case in own if case["variant"] == "portable")
        table.rows.append(
            [
                ", ".join(filter(None, (case["title"], case["workload"]))),
                f"{case['n']:,}",
                rounded(times["portable"]),
                rounded(times["naive"] / times["portable"]) if "naive" in times else "",
                rounded(times["portable"] / times["tuned"]) if "tuned" in times else "",
                f"{case['overhead']:.2f} ({case['overhead_low']:.2f} to {case['overhead_high']:.2f})",
            ]
        )
    c = run.context
    return f"{table.markdown()}\nOne run on {c['threads']} cores of an {c['cpu']}, with {c['isa']} and Kokkos {c['kokkos']}.\n"


def _machine() -> str:
    c = load(REFERENCE / "peers")[0].context
    labels = {
        re.sub(r", parallel|, no vector \w+", "", work.label(variant))
        for family in FAMILIES
        for work in by_lead(family)
        for variant in work.peers
    }
    return (
        f"- Machine: {c['threads']} cores of an {c['cpu']}, with {c['isa']}, on {c['date'][:10]}.\n"
        f"- Build: Kokkos {c['kokkos']} with {c['backend']}, {c['compiler']}.\n"
        f"- Peers: {', '.join(sorted(labels))}.\n"
    )


def _times(works: list[Workload], variants: list[str]) -> str:
    """A row for each variant, and a column of times for each workload."""
    table = Table(["Time (ms)", *(f"{work.name}, {work.size}" for work in works)])
    for variant in variants:
        label = next(work.label(variant) for work in works if variant in work.runs[0])
        table.rows.append(
            [label, *(work.of(variant).text() if variant in work.runs[0] else "" for work in works)]
        )
    return table.markdown()


def _of_suite(plan: str, key: str, value: str) -> list[Workload]:
    return [work for work in workloads(plan) if next(iter(work.runs[0].values()))[key] == value]


def _ladder() -> str:
    works = _of_suite("advice", "suite", "ladder")
    return Table(
        ["Step", *(f"Speed-up, {work.runs[0]['pow']['workload']}" for work in works)],
        [[works[0].label(step), *(w.ratio("pow", step).text() for w in works)] for step in works[0].runs[0]],
    ).markdown()


def _logarithms() -> str:
    logs, entropies = _of_suite("advice", "metric", "log"), _of_suite("advice", "workload", "by log")
    errors = ["Max ULP", "Mean ULP", "Of 0", "Of subnormal", "Of inf", "Of NaN"]
    table = Table(["Natural log", "Times as fast as libm", "Entropy with it, times as fast", *errors])
    for log, entropy in zip(logs, entropies, strict=True):
        for variant, case in log.runs[0].items():
            ratios = [
                work.ratio("libm", variant).text() if variant != "libm" else "1" for work in (log, entropy)
            ]
            name = f"{case['implementation']}, {case['precision']}"
            table.rows.append([name, *ratios, *(case["details"][error] for error in errors)])
    return table.markdown()


def _two_cores() -> str:
    table = Table(["Workload", "n", "Two threads", "Two ranks"])
    for one, *others in zip(*map(workloads, ("one-core", "two-threads", "two-ranks")), strict=True):
        pairs = (zip(one.of(one.own).values, other.of(other.own).values, strict=True) for other in others)
        table.rows.append([one.name, one.size, *(Figure([a / b for a, b in own]).text() for own in pairs)])
    return table.markdown()


def _simulated_row(run: Run, case: Entry, efficiency: float, counts: list[str]) -> list[str]:
    how = run.context["simulated"]
    return [
        ", ".join(filter(None, (case["title"], case["workload"]))),
        f"{how['scaling']}, {how['size']:,}",
        f"{run.context['ranks']:,}",
        str(len(case["times"])),
        Figure(case["times"]).text(),
        Figure([efficiency * case["real_time"] / time for time in case["times"]]).text(percent),
        rounded(case["rank_time_mean"]),
        *(f"{int(case['details'][name]):,}" if name in case["details"] else "" for name in counts),
    ]


def _simulated() -> str:
    def cost(run: Run, case: Entry) -> float:
        is_strong = run.context["simulated"]["scaling"] == "strong"
        return float(case["real_time"] * (run.context["ranks"] if is_strong else 1))

    runs = sorted(load(REFERENCE / "simulated"), key=lambda run: run.context["ranks"])
    counts = ["Messages", "Bytes received"]
    if any("Work (%)" in case["details"] for run in runs for case in run.cases):
        counts += ["Collectives", "Work (%)"]
    table = Table(
        [
            "Workload",
            "Scaling",
            "Ranks",
            "Calls",
            "Time (ms)",
            "Efficiency",
            "Computing (ms)",
            *counts,
        ]
    )
    for series in grouped(
        ((run, case) for run in runs for case in run.cases), lambda x: (x[1]["title"], x[1]["workload"])
    ).values():
        table.rows += [
            _simulated_row(run, case, cost(*series[0]) / cost(run, case), counts) for run, case in series
        ]
    c = runs[0].context
    return f"{table.markdown()}\nSimulated with links of {runs[0].network}, on one core of an {c['cpu']}, on {c['date'][:10]}.\n"


def passages() -> dict[str, str]:
    """By the name in the comment that opens each."""
    arrays, small, rows, strings, points = FAMILIES.values()
    return {
        "first_run": _first_run(),
        "headline": _headline(),
        "twins": _twins(),
        "machine": _machine(),
        "arrays": _against_peers(*arrays),
        "implementations": _times(
            workloads("peers"), ["python", "numkong", "naive", "numba", "numpy", "scipy"]
        ),
        "small": _against_peers(*small),
        "rows": _against_peers(*rows),
        "strings": _against_peers(*strings),
        "points": _against_peers(*points),
        "avx2": _against_peers("avx2"),
        "ladder": _ladder(),
        "logarithms": _logarithms(),
        "two_cores": _two_cores(),
        "simulated": _simulated(),
    } | {name: (REFERENCE / f"{name}.md").read_text() for name in PROOFS}
