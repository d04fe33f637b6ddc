import json
import shutil
from pathlib import Path

import pytest

from metrikos.tools.compare import Ratio, ratio_of, verdict_of
from support import ROOT, error, run

STORED = ROOT / "tests/fixtures/v1/run"


def altered(folder, change):
    shutil.copytree(STORED, folder)
    results = json.loads(Path(folder, "results.json").read_text())
    change(results)
    Path(folder, "results.json").write_text(json.dumps(results))
    return folder


def scale(results, factor, variants=("tuned",)):
    for entry in results["benchmarks"]:
        entry["real_time"] *= factor if entry["variant"] in variants else 1


def test_noise_raises_no_alarm_and_a_quarter_is_caught(rng):
    def verdicts(factor):
        return [
            verdict_of(ratio_of(*(list(scale * rng.lognormal(0, 0.03, 7)) for scale in (1, factor))), 1.1)
            for _ in range(200)
        ]

    assert set(verdicts(1)) <= {"same", "too noisy"}
    assert verdicts(1.25).count("slower") >= 195 and verdicts(0.75).count("faster") >= 195


def test_too_few_rounds_or_a_drifting_machine_give_no_verdict():
    assert verdict_of(ratio_of([1, 1, 1], [2, 2, 2]), 1.1) == "too noisy"
    assert verdict_of(Ratio(1.5, 1.4, 1.6), 1.1, drift=1.5) == "too noisy"


@pytest.mark.parametrize(
    "ratio, verdict",
    [
        (Ratio(1.25, 1.05, 1.4), "slower"),
        (Ratio(1.25, 0.98, 1.4), "too noisy"),
        (Ratio(1.05, 1.03, 1.07), "same"),
        (Ratio(0.8, 0.7, 0.95), "faster"),
    ],
)
def test_a_change_is_both_large_and_certain(ratio, verdict):
    assert verdict_of(ratio, 1.1) == verdict


def test_a_regression_sets_the_status_and_the_context_is_shown():
    altered("b", lambda results: (scale(results, 20), results["context"].update(compiler="Other 1")))
    printed = run("compare", STORED, "b", status=1).stdout
    assert "slower" in printed and "Other 1" in printed
    assert "faster" in run("compare", "b", STORED).stdout
    assert "slower" not in run("compare", STORED, "b", "--threshold=1e5").stdout


def test_cases_on_one_side_are_listed():
    altered(
        "b",
        lambda results: results.update(benchmarks=[e for e in results["benchmarks"] if e["metric"] != "kl"]),
    )
    assert "only in A" in run("compare", STORED, "b").stdout


@pytest.mark.parametrize(
    "change, words",
    [(dict.clear, "damaged"), (lambda results: results["context"].update(format_version=99), "version 99")],
)
def test_unreadable_results_are_refused(change, words):
    assert words in error("compare", STORED, altered("b", change))
