"""The words for workloads and platforms. Different ones get different words, so sections may group by them."""

from collections.abc import Iterator

from metrikos.tools.facts import Facts, distinguishing, grouped
from metrikos.tools.platforms import names_of
from metrikos.tools.results import Entry, Run, unify
from metrikos.tools.workloads import differences

_ORDER = ("label", "build", "backend", "gpu", "cpu", "network", "isa", "compiler", "Kokkos", "MPI", "HDF5")
_LAST = ("program", "binding", "commit", "flags", "checksum")


def _distinguishing(runs: list[Run]) -> list[str]:
    return distinguishing({run.platform for run in runs}, (*_ORDER, *_LAST))


def short_names(runs: list[Run]) -> dict[Facts, str]:
    """For a legend: only what tells the platforms apart."""
    keys = _distinguishing(runs)

    def words(platform: Facts) -> Iterator[str]:
        for key in keys:
            yield platform.get(key, "") if key in _ORDER[:-3] else platform.text([key])

    return {run.platform: ", ".join(filter(None, words(run.platform))) for run in runs}


def _plain(case: Entry) -> str:
    if case["workload"] == "bytes":
        return "21 swaps of a message" if case["metric"] == "message" else str(case["title"])
    return ", ".join(filter(None, (case["title"], case["workload"], case["precision"])))


def assign_names(runs: list[Run]) -> None:
    """Names each run's platform, and adds to each case what tells it from others of the same words."""
    unify(runs)
    names = names_of(run.platform for run in runs)
    keys = _distinguishing(runs)
    has_layouts = len({run.layout for run in runs}) > 1
    for run in runs:
        run.platform_name, run.platform_tag = names[run.platform], " ".join(run.platform.only(keys).values())
        run.tag = f"{run.platform_tag} {run.layout.replace(' x ', 'x') * has_layouts}"
    for cases in grouped((case for run in runs for case in run.cases + run.failed), _plain).values():
        works = [Facts(case["work"] | {key: case[key] for key in ("suite", "metric")}) for case in cases]
        keys = differences(set(works))
        for case, work in zip(cases, works, strict=True):
            case["differs"] = work.text(sorted(keys))
        for same in grouped(cases, lambda case: case["implementation"]).values():
            if len({case["variant"] for case in same}) > 1:
                for case in same:
                    case["implementation"] += f" [{case['variant']}]"


def computation(case: Entry) -> str:
    return ", ".join(filter(None, (_plain(case), case.get("differs"))))


def implementation(case: Entry) -> str:
    """With any parameters that are not the defaults."""
    return ", ".join(filter(None, (case["implementation"], case.get("tuning", "").replace("/", " "))))


def subject(case: Entry) -> str:
    """A featured case's computation, with its implementation where the suite has no tuned variant."""
    return computation(case) + ("" if case["variant"] == "tuned" else f" ({case['implementation']})")


def size_of(case: Entry) -> str:
    return f"{case['n']:,} bytes" if case["workload"] == "bytes" else f"n = {case['n']:,}"


def sized(case: Entry) -> str:
    """A featured case's subject() and size."""
    return f"{subject(case)}, {size_of(case)}"


def workload(case: Entry) -> str:
    return f"{computation(case)}, {size_of(case)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def layout(run: Run) -> str:
    nodes = len(run.context["hosts"])
    words = f"{counted(run.context['ranks'], 'rank')} of {counted(run.context['threads'], 'thread')}"
    return words + f" on {nodes} nodes" * (nodes > 1)


def setting(run: Run) -> str:
    """The platform and the layout."""
    return f"{run.platform_name}, {layout(run)}"
