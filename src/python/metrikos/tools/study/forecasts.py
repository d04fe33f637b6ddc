"""What a study's own inputs will take, from `compute --dry-run` on this host."""

import dataclasses
import functools
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from metrikos.tools.study.checks import check
from metrikos.tools.study.needs import Needs
from metrikos.tools.study.points import Point

Settings = dict[str, Any]


def _run(program: str, *words: str, directory: Path | None = None) -> subprocess.CompletedProcess[str]:
    alone = os.environ | {"METRIKOS_MPI": "0"}
    return subprocess.run(
        [program, *words], capture_output=True, text=True, errors="replace", env=alone, cwd=directory
    )


@functools.cache
def _defaults(program: str) -> dict[str, Any]:
    _, start, config = _run(program, "list").stdout.partition("\nsuites = ")
    return tomllib.loads(start + config)


def _settings(point: Point, defaults: Settings) -> Settings:
    settings = dict(defaults)
    for assignment in point.assignments:
        key, _, text = assignment.partition("=")
        if (name := key.removeprefix(f"{point.suite}.")) in defaults:
            given = json.loads(text)
            settings[name] = (
                [given] if isinstance(defaults[name], list) and not isinstance(given, list) else given
            )
    return settings


def _distribution_jobs(settings: Settings) -> Iterator[list[str]]:
    for metric in settings["metrics"]:
        order = [f"--alpha={settings['alpha']}"] if metric in ("alpha", "renyi") else []
        yield [metric, *settings["inputs"][: 1 if metric == "entropy" else 2], *order]


def _string_jobs(settings: Settings) -> Iterator[list[str]]:
    threshold, best = [f"--min-score={settings['min_score']}"], [f"--top-k={settings['top_k']}"]
    options = {"matrix": ["--precision=f32"], "threshold": threshold, "blocks": threshold, "top-k": best}
    for metric in settings["metrics"]:
        for output in settings["outputs"]:
            edits = [f"--max-edits={output[-1]}"] if output.startswith("within-") else None
            yield [
                metric,
                settings["inputs"][0],
                settings["inputs"][-1],
                *options.get(output, edits or threshold),
            ]


def _point_jobs(settings: Settings) -> Iterator[list[str]]:
    for k, catalogue in enumerate(settings["inputs"]):
        lists = [key for key in ("weights", "randoms", "random_weights") if settings.get(key)]
        shared = [catalogue, f"--norm={settings['norm']}"]
        shared += [f"--{key.replace('_', '-')}={settings[key][k % len(settings[key])]}" for key in lists]
        for bins in settings["bins"]:
            for binning in settings["binnings"]:
                is_survey = binning.startswith("survey-")
                box = "none" if is_survey or settings["box"] in (0, "0") else settings["box"]
                words = [
                    "pair-counts",
                    *shared,
                    f"--bins={bins}",
                    f"--box={box}",
                    *["--los=midpoint"] * is_survey,
                ]
                words += [f"--mu-bins={settings['mu_bins']}"] * binning.endswith("s-mu")
                yield words + [f"--pi-edges={settings['pi_edges']}"] * binning.endswith("rp-pi")


_JOBS = {"distributions": _distribution_jobs, "strings": _string_jobs, "points": _point_jobs}


@functools.cache
def _forecast(directory: Path, *job: str) -> dict[str, float] | None:
    with tempfile.TemporaryDirectory() as folder:
        words = ["compute", *job, "--dry-run", "--json", f"--out={folder}/value.h5"]
        done = _run(os.environ["METRIKOS_BINARY"], *words, directory=directory)
    if done.returncode == 0:
        return dict(json.loads(done.stdout)["forecast"])
    why = done.stderr.partition("metrikos: error: ")[2].strip()
    print(f"metrikos: there is no forecast for {' '.join(job[:2])}: {why}", file=sys.stderr)
    return None


def forecast_own_inputs(points: list[Point], directory: Path) -> dict[str, Needs]:
    """By the name of their point. Inputs that cannot be read from `directory` yet are left out, with a note."""
    needs = {}
    for point in points:
        if point.suite not in _JOBS or point.size:
            continue
        defaults = _defaults(os.environ["METRIKOS_BINARY"]).get(point.suite, {})
        settings = _settings(point, defaults)
        jobs = _JOBS[point.suite](settings) if settings.get("inputs") else ()
        forecasts = [forecast for job in jobs if (forecast := _forecast(directory, *job))]
        if not forecasts:
            continue
        # A suite holds more than `compute` does, to verify its values, and says how much for any size.
        tiles = settings.get("tiles", 1)
        size = round(tiles * max(forecast["input_size"] for forecast in forecasts))
        own = [
            f"{point.suite}.{key}="
            for key in ("inputs", "weights", "randoms", "random_weights", "tiles", "box")
        ]
        kept = [each for each in point.assignments if not each.startswith((*own, f"{point.suite}.sizes="))]
        generated = [*kept, f"{point.suite}.sizes=[{size}]", 'generate_in="memory"']
        need = check([dataclasses.replace(point, assignments=generated)]).get(point.name, Needs(0, 0, 0, 0))
        share = max(forecast["rank_bytes"] for forecast in forecasts) * tiles / point.nodes * point.runs
        seconds = tiles * max(forecast["seconds"] for forecast in forecasts)
        needs[point.name] = dataclasses.replace(need, node_memory=max(need.node_memory, share), seconds=seconds)
    return needs
