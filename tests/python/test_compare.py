import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from made_results import ENTROPY, STORED, made_fleet, made_run, make_simulated, make_wrong
from metrikos.tools.compare import Ratio, ratio_of, verdict_of
from support import command, error, run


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
    assert verdict_of(Ratio(1.5, 1.4, 1.6), 1.1, drift=1.5) == "the machine's drift"
    made_run("b", keep=lambda entry: entry.get("repetition_index", 0) < 2)
    assert "five rounds" in run("compare", "b", "b").stdout
    run("compare", "b", "b", "--strict", status=1)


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
    printed = run("compare", STORED, "b", status=1).stdout
    assert "only in A" in printed and "WARNING: B lacks 4 of A's cases" in printed
    assert "only in B" in run("compare", "b", STORED).stdout
    assert "B is partial" in run("compare", STORED, made_run("c", complete=False), status=1).stdout


def test_too_noisy_fails_only_when_strict():
    def scatter(results):
        for entry in results["benchmarks"]:
            entry["real_time"] *= 0.6 + entry.get("repetition_index", 2) / 5

    made_run("a"), made_run("b", change=scatter)
    assert "too noisy" in run("compare", "a", "b").stdout
    run("compare", "a", "b", "--strict", status=1)
    run("compare", "a", "a", "--strict")


@pytest.mark.parametrize("tool", [["check"], ["compare", STORED], ["report", "--out=out"]], ids=lambda c: c[0])
@pytest.mark.parametrize("key, value", [("noisy", "x"), ("read_time", float("nan")), ("real_time", 1e308)])
def test_a_damaged_field_is_named_and_is_no_regression(tool, key, value):
    made_run("b", change=lambda results: results["benchmarks"][-1].update({key: value}))
    assert f".{key} cannot be" in error(*tool, "b")


@pytest.mark.parametrize("tool", [["check"], ["compare", STORED]], ids=lambda c: c[0])
@pytest.mark.parametrize("output", [">&-", ">/dev/full"])
def test_an_output_that_cannot_be_written_is_no_regression(tool, output):
    assert "standard output" in error("-c", f'"$@" {output}', "sh", *command(*tool, STORED), program="sh")


def test_no_control_character_or_lone_surrogate_gets_out():
    odd = "\x1b[2J\x00\x9b\u202e\ud800"

    def spoil(results):
        results["notes"] = {"distributions": [odd]}
        for entry in results["benchmarks"]:
            entry.update({key: entry[key] + odd for key in ("title", "implementation", "run_name")})

    made_run("b", "n" + odd, keep=lambda e: e["n"] == 1000, change=spoil, compiler=odd, cpu=odd, complete=False)
    texts = [run("compare", STORED, "b", "--markdown=a.md", status=1).stdout]
    texts += [run("check", "b", "--junit=a.xml", status=1).stdout]
    run("report", "b", "--out=out", "--formats=svg,md,csv,pdf")
    files = [Path("a.md"), Path("a.xml"), *(f for f in Path("out").iterdir() if f.suffix != ".pdf")]
    assert not re.search("[\x00\x1b\x9b\u202e]", "".join(texts + [file.read_text() for file in files]))
    assert all("[2J" in text for text in texts) and list(map(ElementTree.parse, Path("out").glob("*.svg")))


def verdicts_of(*sides, status=1):
    run("compare", *sides, "--json=out.json", status=status)
    cases = json.loads(Path("out.json").read_text())["cases"]
    return {(c["side"], c["host"]): c["verdict"] for c in cases if c["case"] == ENTROPY}


def test_drift_excuses_only_a_small_change_on_one_host_and_layout():
    made_run("a"), made_run("b", factor=1.3), made_run("c", factor=2)
    made_run("d", "n2", factor=1.3), made_run("e", factor=1.3, threads=1)
    assert list(verdicts_of(*"abcde", "--markdown=out.md").values()) == [
        "the machine's drift",
        "slower",
        "slower",
        "slower",
    ]
    assert "| Case | A | E | E/A |" in Path("out.md").read_text()


@pytest.mark.parametrize("hosts_in_a", [1, 8])
def test_one_bad_node_among_eight_is_not_pooled_away(hosts_in_a):
    made_fleet("b", n3={"factor": 2}, n5={"change": make_wrong})
    verdicts = verdicts_of(made_fleet("a", hosts_in_a), "b")
    assert len(verdicts) == 8
    assert {host: v for (_, host), v in verdicts.items() if v != "same"} == {
        "n3": "slower",
        "n5": "wrong value in B",
    }


def test_a_simulated_side_says_so():
    assert "B has simulated runs" in run("compare", made_run("a"), made_run("b", change=make_simulated)).stdout


def test_real_runs_and_those_of_each_simulated_network_are_kept_apart():
    made_run("a/real")
    for latency in (1, 50):
        made_run(f"a/{latency}", factor=3 * latency, change=lambda r, us=latency: make_simulated(r, us))
    assert len(re.findall(f"{ENTROPY} .* same", run("compare", "a", "a").stdout)) == 3
    run("check", "a")


@pytest.mark.parametrize(
    "change, words",
    [(dict.clear, "damaged"), (lambda results: results["context"].update(format_version=99), "version 99")],
)
def test_unreadable_results_are_refused(change, words):
    assert words in error("compare", STORED, altered("b", change))
