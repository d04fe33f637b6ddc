"""The passages of the docs that come from the stored runs."""

import re

from metrikos.tools.facts import grouped
from metrikos.tools.results import Entry, Run, load
from metrikos.tools.table import OVER_CEILING, Table, percent, rounded, share
from publishing import REFERENCE
from publishing.figures import FAMILIES, Figure, Workload, by_lead, whole_run, workloads, workloads_of
from publishing.runs import LAYOUTS, PLANS, PROOFS

_PLATFORMS = {
    "twins": "OpenMP, AVX-512",
    "twins-avx2": "OpenMP, AVX2",
    "twins-scalar": "OpenMP, baseline x86-64",
}


def _markdown(table: Table) -> str:
    text = table.without_empty_columns().markdown()
    return f"{text}\n{OVER_CEILING}\n" if "(!)" in text else text


def _short(implementation: str) -> str:
    """The name without its version or settings."""
    return re.split(r" \(|,", implementation)[0]


def _against_peers(*plans: str) -> str:
    table = Table(
        [
            "Workload",
            "n",
            "Time (ms)",
            "Strongest peer",
            "Its time (ms)",
            "Its cores",
            "Lead",
            "Of the read ceiling",
            "Note",
        ]
    )
    for work in workloads(*plans):
        own, peer = work.cases[work.own], work.strongest_peer
        table.rows.append(
            [
                work.name,
                work.size,
                work.of(work.own).text(),
                _short(work.label(peer)),
                rounded(work.of(peer).median),
                f"{work.cores(peer):.1f}",
                work.lead.text(),
                share(own["ceiling_fraction"]),
                "noisy" * (own["noisy"] or work.cases[peer]["noisy"]),
            ]
        )
    failed = [
        f'{_short(case["implementation"])} gave a wrong value for "{case["title"]}, {case["workload"]}", so it has no time there.\n'
        for plan in plans
        for case in whole_run(plan).failed
    ]
    return "\n".join([_markdown(table), *failed])


def _headline() -> str:
    table = Table(["Family", "Workloads", "Typical lead", "Worst lead", "The worst is"])
    for family in FAMILIES:
        ranked = by_lead(family)
        typical, worst = ranked[len(ranked) // 2], ranked[-1]
        leads = [f"{rounded(w.lead.median)} over {_short(w.label(w.strongest_peer))}" for w in (typical, worst)]
        table.rows.append([family, str(len(ranked)), *leads, f"{worst.name}, {worst.size}"])
    return table.markdown()


def _first_run() -> str:
    table = Table(["Implementation", "Time", "Interval", "Ceiling", "vs SciPy", "Error"])
    works = workloads("default")
    for work in works:
        table.rows.append([f"{work.name}, {work.size}", *[""] * 5])
        for variant, case in sorted(work.cases.items(), key=lambda item: item[1]["real_time"]):
            if variant in ("ceiling", "tuned", "portable", "native", "naive", "scipy", work.strongest_peer):
                interval = f"{rounded(case['real_time_low'])}-{rounded(case['real_time_high'])}"
                cells = [rounded(case["real_time"], " ms"), interval, share(case["ceiling_fraction"])]
                if case["role"] != "ceiling":
                    cells += [rounded(case["speedup"], "x"), f"{case['error']:.0g}"]
                table.rows.append([f"  {case['implementation']}", *cells, "", ""][:6])
    return f"```text\n{table.text()}```\n"


def _platforms() -> str:
    variants = ("naive", "portable", "native", "tuned")
    table = Table(
        ["Workload", "Platform", *(f"{name.capitalize()} (ms)" for name in variants), "Kokkos's overhead"]
    )
    rows = [(work, platform) for plan, platform in _PLATFORMS.items() for work in workloads(plan)]
    for name, own in grouped(rows, lambda row: f"{row[0].name}, {row[0].size}").items():
        for k, (work, platform) in enumerate(own if len(own) == len(_PLATFORMS) else ()):
            times = [
                rounded(work.cases[variant]["real_time"]) if variant in work.cases else ""
                for variant in variants
            ]
            table.rows.append(
                [name * (k == 0), platform, *times, work.of("portable", "overhead").text("{:.2f}".format)]
            )
    return table.markdown()


def _launches() -> str:
    table = Table(["Workload", "n", "Portable (µs)", "Overhead"])
    for work in workloads("twins"):
        if (case := work.cases["portable"])["n"] <= 1000:
            overhead = work.of("portable", "overhead").text("{:.2f}".format)
            table.rows.append([work.name, f"{case['n']:,}", rounded(1000 * case["real_time"]), overhead])
    return table.markdown()


def _machine() -> str:
    c = whole_run("default").context
    works = [work for family in FAMILIES for work in by_lead(family)]
    labels = {
        re.sub(r", parallel|, no vector \w+", "", work.label(peer)) for work in works for peer in work.peers
    }
    cases = [case for plan in PLANS for case in whole_run(plan).cases]
    widths = [(case["real_time_high"] - case["real_time_low"]) / (2 * case["real_time"]) for case in cases]
    return (
        f"- Machine: {c['threads']} cores of an {c['cpu']}, with {c['isa']}, on {c['date'][:10]}.\n"
        f"- Build: Kokkos {c['kokkos']} with {c['backend']}, {c['compiler']}.\n"
        f"- Peers: {', '.join(sorted(labels))}.\n"
        f"- Of the {len(cases)} cases, {sum(width <= c['config']['steady'] for width in widths)} have a steady time, "
        f"and {sum(case['noisy'] for case in cases)} are noisy. The typical case has "
        f"{Figure([len(case['times']) for case in cases]).median:.0f} rounds, and an interval of "
        f"{percent(Figure(widths).median)} on each side.\n"
    )


def _of_suite(plan: str, key: str, value: str) -> list[Workload]:
    return [work for work in workloads(plan) if next(iter(work.cases.values()))[key] == value]


def _ladder() -> str:
    works = _of_suite("advice", "suite", "ladder")
    return Table(
        ["Step", *(f"Speed-up, {work.cases['pow']['workload']}" for work in works)],
        [
            [works[0].label(step), *(rounded(w.ratio("pow", step).median) for w in works)]
            for step in works[0].cases
        ],
    ).markdown()


def _logarithms() -> str:
    logs, entropies = _of_suite("advice", "metric", "log"), _of_suite("advice", "workload", "by log")
    errors = ["Max ULP", "Mean ULP", "Of 0", "Of subnormal", "Of inf", "Of NaN"]
    table = Table(["Natural log", "Times as fast as libm", "Entropy with it, times as fast", *errors])
    for log, entropy in zip(logs, entropies, strict=True):
        for variant, case in log.cases.items():
            ratios = [rounded(work.ratio("libm", variant).median) for work in (log, entropy)]
            name = f"{case['implementation']}, {case['precision']}"
            table.rows.append([name, *ratios, *(case["details"][error] for error in errors)])
    return table.markdown()


def _two_cores() -> str:
    table = Table(["Workload", "n", "Two threads", "Two ranks"])
    repeats = (zip(*map(workloads_of, load(REFERENCE / layout)), strict=True) for layout in LAYOUTS)
    for ones, *others in zip(*repeats, strict=True):
        gains = [
            Figure([a.of(a.own).median / b.of(b.own).median for a, b in zip(ones, twos, strict=True)])
            for twos in others
        ]
        table.rows.append([ones[0].name, ones[0].size, *(gain.text() for gain in gains)])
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
        "platforms": _platforms(),
        "headline": _headline(),
        "launches": _launches(),
        "machine": _machine(),
        "arrays": _against_peers(*arrays),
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
