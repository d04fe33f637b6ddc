"""Time against each swept parameter. The other sections get the best values."""

from collections.abc import Iterator

from metrikos.tools.facts import Facts, differing, grouped
from metrikos.tools.figures import logarithmic, styles
from metrikos.tools.report.cases import median_case, note, time_errors
from metrikos.tools.report.names import setting, workload
from metrikos.tools.report.sections import Section
from metrikos.tools.results import Entry, Run
from metrikos.tools.table import Table, rounded


def _typical(cases: list[Entry]) -> dict[Facts, Entry]:
    """The case with the median time, for each set of parameter values."""
    return {
        values: median_case(group) for values, group in grouped(cases, lambda c: Facts(c["parameters"])).items()
    }


def _sweeps(runs: list[Run]) -> Iterator[tuple[Run, list[Entry]]]:
    """The cases of each variant that has parameters, on one workload, platform and layout."""
    pairs = [(run, case) for run in runs for case in run.swept]
    for group in grouped(pairs, lambda p: (setting(p[0]), workload(p[1]), p[1]["variant"])).values():
        yield group[0][0], [case for _, case in group]


def keep_best(runs: list[Run]) -> None:
    """Moves each run's cases with parameters to `swept`, and leaves in `cases` those with the fastest values."""
    for run in runs:
        run.swept = [case for case in run.cases if case.get("parameters")]
    beaten = set()
    for _, cases in _sweeps(runs):
        best = min(_typical(cases).values(), key=lambda case: case["real_time"])
        beaten |= {id(case) for case in cases if case["parameters"] != best["parameters"]}
    for run in runs:
        run.cases = [case for case in run.cases if id(case) not in beaten]


def _draw(section: Section, run: Run, typical: dict[Facts, Entry], keys: list[str]) -> None:
    """Against the first parameter that varies, with a line for each value of the others."""
    first, others = keys[0], keys[1:]
    case = next(iter(typical.values()))
    axes = section.add_chart(f"{workload(case)}: {case['implementation']}", setting(run), run.tag, 1.4).axes
    ticks = sorted({entry["parameters"][first] for entry in typical.values()})
    for (label, line), style in zip(grouped(typical, lambda v: v.text(others)).items(), styles(), strict=False):
        cases = sorted((typical[values] for values in line), key=lambda entry: entry["parameters"][first])
        places = [ticks.index(entry["parameters"][first]) for entry in cases]
        axes.errorbar(
            places, [entry["real_time"] for entry in cases], time_errors(cases), label=label or None, **style
        )
    is_automatic = first in ("team_size", "vector_length")
    labels = ["auto" if tick == 0 and is_automatic else f"{tick:g}" for tick in ticks]
    step = -(-len(ticks) // 8)
    axes.set_xticks(range(0, len(ticks), step), labels[::step])
    times = [entry["real_time"] for entry in typical.values()]
    if max(times) > 20 * min(times):
        logarithmic(axes, x=False)
    else:
        axes.set_ylim(0, 1.1 * axes.dataLim.ymax)
    axes.set(xlabel=first, ylabel="Time (ms)")


def sweeps(runs: list[Run]) -> Iterator[Section]:
    section = Section(
        "tuning",
        "Tuning",
        "Each value of a swept parameter. The other sections use the best of each platform and layout.",
        Table(
            [
                "Computation",
                "Platform",
                "Implementation",
                "Parameters",
                "Time (ms)",
                "Over the best",
                "Best",
                "Note",
            ]
        ),
    )
    for run, cases in _sweeps(runs):
        typical = _typical(cases)
        if not (keys := differing(typical)):
            continue
        _draw(section, run, typical, keys)
        best = min(typical.values(), key=lambda case: case["real_time"])
        for values, case in typical.items():
            times = rounded(case["real_time"]), rounded(case["real_time"] / best["real_time"])
            names = workload(case), setting(run), case["implementation"], values.text(keys)
            section.table.rows.append([*names, *times, "best" * (case is best), note(case)])
    skipped = (case for run in runs for case in run.other["not_measured"] if "tuning" in case)
    section.notes += dict.fromkeys(
        f"Skipped {c['implementation']}, {c['tuning']}: {c['reason']}." for c in skipped
    )
    if section.charts:
        yield section
