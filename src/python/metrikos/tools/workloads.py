"""A workload's identity: everything that changes its work. docs/results.md has the rules."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any

from metrikos.tools.facts import Facts, differing, distinguishing, grouped, text_of

Entry = dict[str, Any]
_BINNING = re.compile(r"(\d+) bins to ([^ ,]+)( x \d+ of \w+)?(, \w+)?$")
_POINTS = {"density": 0.0135, "bins": ["lin:0:20:100"], "norm": "l2"}
"""The points suite's settings, where a simulated run does not store them."""
_BESIDE_POINTS = ("weights", "randoms", "random_weights")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _paths(inputs: list[Any]) -> str:
    parts = (str(text).partition(":") for text in inputs)
    return " and ".join(dict.fromkeys(os.path.normpath(file) + colon + rest for file, colon, rest in parts))


def _edges(bins: Any) -> str:
    """The same for 20, 20.0 and 2e1."""
    return re.sub(r"\s*(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*", lambda number: text_of(float(number[0])), str(bins))


def _of_arrays(case: Entry, keys: Entry) -> Entry:
    inputs = _listed(keys.get("inputs"))[: 1 if case["metric"] == "entropy" else 2]
    source = {"input": _paths(inputs)} if inputs else {"seed": keys["seed"]}
    return source | {"alpha": keys.get("alpha") if case["metric"] in ("alpha", "renyi") else None}


def _of_strings(case: Entry, keys: Entry) -> Entry:
    if inputs := _listed(keys.get("inputs")):
        source = {"input": _paths(inputs)}
    elif case["workload"].startswith("dictionary"):
        source = {"input": _paths(_listed(keys.get("dictionary"))), "seed": keys["seed"]}
    else:
        source = {"generator": keys["string_generator"], "seed": keys["seed"]}
    return source | {"top_k": keys.get("top_k") if case["workload"].endswith("one query") else None}


def _box(value: Any) -> str:
    """The same for one side and for three equal ones, and for "none" and 0."""
    sides = _edges("0" if value == "none" else text_of(value)).split(",")
    return ", ".join(sides[:1] if len(set(sides)) == 1 else sides)


def _of_points(case: Entry, keys: Entry) -> Entry:
    """The number of tiles is not among these, since the size in the case's name has it."""
    keys = _POINTS | keys
    if inputs := _listed(keys.get("inputs")):
        inputs = inputs + [path for key in _BESIDE_POINTS for path in _listed(keys.get(key))]
        has_box = "box" in keys and not case["workload"].endswith("survey")
        source: Entry = {"input": _paths(inputs), "box": _box(keys["box"]) if has_box else None}
    else:
        spread = case.get("settings", {}).get("data", "uniform")
        source = {
            "density": keys["density"],
            "seed": keys["seed"],
            "data": None if spread == "uniform" else spread,
        }
    pi_edges = _edges(keys.get("pi_edges")) if " of pi" in case["workload"] else None
    return source | {
        "bins": list(map(_edges, _listed(keys["bins"]))),
        "pi_edges": pi_edges,
        "norm": keys["norm"],
    }


def _of_ladder(_: Entry, keys: Entry) -> Entry:
    return {"bins": keys.get("bins"), "seed": keys["seed"]}


def _of_machine(case: Entry, keys: Entry) -> Entry:
    return {"pairings": keys.get("pairings") if case["metric"] == "ping-pong" else None}


def _of_io(case: Entry, keys: Entry) -> Entry:
    return {
        "folder": _paths([keys["folder"]]) if keys.get("folder") else None,
        "chunk": None if case["workload"].startswith("contiguous") else keys.get("chunk"),
    }


def _of_seed(_: Entry, keys: Entry) -> Entry:
    return {"seed": keys["seed"]}


_SUITES: dict[str, tuple[Callable[[Entry, Entry], Entry], str]] = {
    "distributions": (_of_arrays, "metrics data inputs alpha"),
    "axes": (_of_arrays, "metrics rows alpha"),
    "matrices": (_of_arrays, "metrics pairwise data alpha"),
    "logarithms": (_of_seed, "functions every_f32"),
    "strings": (_of_strings, "metrics data dictionary inputs outputs min_score top_k blocks"),
    "points": (
        _of_points,
        "data density bins binnings mu_bins pi_edges norm inputs box tiles weights randoms random_weights",
    ),
    "ladder": (_of_ladder, "bins reaches"),
    "machine": (_of_machine, "tests stream_size message_bytes all_to_all_bytes pairings"),
    "io": (_of_io, "operations layouts chunk folder"),
}
"""For each built-in suite: a function giving the settings that a case's name omits, and the config keys that the
function and the name cover between them."""
_IN_EVERY_NAME = ["sizes", "precisions", "variants"]
_TUNING = ["team_size", "vector_length"]


def _has_bins(bins: str, count: str, reach: str) -> bool:
    with contextlib.suppress(ValueError, IndexError):
        words = re.split("[:,]", bins)
        bin_count, last = (float(words[3]), words[2]) if ":" in bins else (len(words) - 1, words[-1])
        return bin_count == int(count) and f"{float(last):g}" == reach
    return False


def _infer_point_settings(cases: list[Entry], keys: Entry) -> None:
    """Release 0.1 did not record a case's input and bins. Cases of one name came in the order of the config."""
    seen: Counter[tuple[str, ...]] = Counter()
    for case in cases:
        if "settings" in case or not (binning := _BINNING.search(case["workload"])):
            continue
        data = case["workload"][: binning.start()]
        choices = [
            {"inputs": source, "bins": bins}
            for source in _listed(keys.get("inputs")) or [None]
            if source is None or data == PurePath(str(source).split(":")[0]).stem + ", "
            for bins in _listed(keys.get("bins"))
            if _has_bins(str(bins), binning[1], binning[2])
        ]
        name = case["workload"], case["variant"], case["precision"]
        case["settings"] = choices[seen[name] % len(choices)] if choices else {}
        seen[name] += 1


def _value_for_case(key: str, value: Any, case: Entry, cases: list[Entry]) -> Any:
    """A list whose values all appear in the names of cases was swept, and a case has the one in its own name. A
    number appears only after its key, as in "tile 8" for `tiles`, since it could be another key's."""

    def names(entry: Entry, item: Any) -> bool:
        before = r"(?<![\w.-])" if isinstance(item, str) else rf"\b{re.escape(key.removesuffix('s'))}s?[ =:]*"
        return bool(
            re.search(
                rf"{before}{re.escape(text_of(item))}(?![\w.-])", f"{entry['metric']} {entry['workload']}"
            )
        )

    if isinstance(value, list) and all(any(names(other, item) for other in cases) for item in value):
        named = [item for item in value if names(case, item)]
        return named if len(named) <= 1 else value
    return value


def _is_built_in(suite: str, table: Entry, context: Entry) -> bool:
    """A user's suite may have the name of one of ours, and our program may have been renamed. Older results
    of the points suite lack some of its keys."""
    newer = {"data", "tiles", *_BESIDE_POINTS}
    is_ours = context.get("program", "metrikos") in ("metrikos", "scripts/simulate")
    return suite in _SUITES and (is_ours or set(_SUITES[suite][1].split()) - newer <= table.keys())


def plain_name(run_name: str) -> str:
    """Without the part of a points workload that depends on the file's name, and on what else was in its run."""
    return re.sub(r"^(points/(?:[^/]+/){4}).*_(?=\d+_bins_to_)", r"\1", run_name)


def identify(cases: list[Entry], context: Entry) -> None:
    """Gives each case of a run its `kind`, which is what its name says, and its `work`, which is the rest."""
    config = context["config"]
    # Release 0.1, which recorded no checksum of its program, had a second generator for the strings in files.
    in_file = config.get("generate_in", "memory" if context.get("simulated") else "file") == "file"
    generator = "sequential" if in_file and "program_checksum" not in context else "indexed"
    general = {"seed": config.get("seed", 1), "string_generator": generator}
    for suite, suite_cases in grouped(cases, lambda case: case["suite"]).items():
        table = config[suite] if isinstance(config.get(suite), dict) else {}
        of_suite, known = _SUITES[suite] if _is_built_in(suite, table, context) else (_of_seed, "")
        tuning = [*context.get("swept", {}).get(suite, []), *(_TUNING if known else [])]
        if of_suite is _of_points:
            _infer_point_settings(suite_cases, table)
        for case in suite_cases:
            keys = table | case.get("settings", {})
            others = {
                key: _value_for_case(key, value, case, suite_cases)
                for key, value in keys.items()
                if key not in (*known.split(), *_IN_EVERY_NAME, *tuning)
            }
            checksum = {"checksum": case.get("input_checksum")}
            case["work"] = Facts(of_suite(case, general | keys) | others | checksum)
            # The name of a points workload begins with as much of its input and bins as its run needed.
            binning = _BINNING.search(case["workload"]) if of_suite is _of_points else None
            workload = binning[0] if binning else case["workload"]
            case["kind"] = (suite, case["metric"], workload, case["precision"], case["n"])


def is_same_work(a: Facts, b: Facts) -> bool:
    """An input is known by its checksum. Where a result has none, its path has to do."""
    ignored = "input" if "checksum" in a and "checksum" in b else "checksum"
    return a.without(ignored) == b.without(ignored)


def unify(cases: Iterable[Entry]) -> None:
    """Makes the `work` of cases from several runs equal wherever is_same_work() holds with no ambiguity."""
    for group in grouped(cases, lambda case: case["kind"]).values():
        works = dict.fromkeys(case["work"] for case in group)
        checked = [work for work in works if "checksum" in work]
        for work in works:
            same = [other for other in checked if is_same_work(work, other)]
            if len({other["checksum"] for other in same}) == 1:
                works[work] = next(other for other in checked if is_same_work(same[0], other))
        for case in group:
            case["work"] = works[case["work"]] or case["work"]


def differences(works: Iterable[Facts]) -> list[str]:
    """The keys that differ. A checksum is among them only where no other tells two apart."""
    works = list(works)
    keys = [key for key in differing(works) if key != "checksum"]
    return keys + ["checksum"] * ("checksum" in distinguishing(works, [*keys, "checksum"]))
