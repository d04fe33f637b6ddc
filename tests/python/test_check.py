import json
import shutil
import statistics
from pathlib import Path
from xml.etree import ElementTree

import pytest

from made_results import ENTROPY, STORED, made_fleet, made_run, make_simulated, make_soak, make_wrong
from metrikos.tools import UsageError
from metrikos.tools.check.reference import read_reference
from metrikos.tools.hosts import over_the_others
from metrikos.tools.results import load
from metrikos.tools.table import printable
from support import error, run

FAULTS = {
    "slow": {"factor": 2},
    "slow in one case": {"factor": 1.3, "only": ENTROPY},
    "slow in a soak test": {"change": make_soak},
    "wrong": {"change": make_wrong},
    "missing": {"keep": lambda entry: entry["metric"] != "kl"},
    "partial": {"complete": False},
    "mismatch": {"threads": 1},
}


def failures(*arguments, status=1):
    printed = run("check", *arguments, "--json=out.json", status=status).stdout
    found = json.loads(Path("out.json").read_text())
    assert found["passed"] == (status == 0) and all(
        printable(host) in printed for host in found["failed_hosts"]
    )
    return {(c["host"], c["verdict"]) for c in found["checks"] if c["verdict"] not in ("passed", "unchecked")}


@pytest.mark.parametrize("limits", [[], ["--reference=good.toml"]], ids=["each other", "reference"])
def test_each_kind_of_bad_node_fails_by_name_and_no_other(limits):
    assert not failures(made_fleet("good"), "--write-reference=good.toml", status=0)
    odd = {f"n{k}": fault for k, fault in enumerate(FAULTS.values(), 1)}
    wanted = {(f"n{k}", name.split()[0]) for k, name in enumerate(FAULTS, 1)}
    assert failures(made_fleet("new", 16, **odd), *limits) == wanted


def test_only_a_reference_catches_a_fleet_that_is_all_slow():
    run("check", STORED, "--write-reference=good.toml")
    made_fleet("new", 2, n1={"factor": 2}, n2={"factor": 2})
    assert not failures("new", status=0)
    assert failures("new", "--reference=good.toml") == {("n1", "slow"), ("n2", "slow")}
    assert "no limit" in run("check", "new/n1").stdout


def test_a_host_with_no_peer_of_its_kind_is_named():
    assert "case(s), on n3. Their" in run("check", made_fleet("new", 3, n3={"cpu": "Other"})).stdout


def test_a_reference_has_each_kind_of_machine_and_fails_another():
    made_fleet("good", 2, n2={"cpu": 'Old "CPU"', "factor": 3})
    run("check", "good", "--write-reference=good.toml")
    assert len(read_reference(Path("good.toml"))) == 2 and not failures(
        "good", "--reference=good.toml", status=0
    )
    assert failures(made_run("new", "n9", cpu="New"), "--reference=good.toml") == {("n9", "mismatch")}


def test_a_bad_run_does_not_get_into_a_reference():
    assert failures(made_fleet("slow", n3={"factor": 2}), "--write-reference=a.toml") == {("n3", "slow")}
    limits = next(own for held, own in read_reference(Path("a.toml"))[0].cases.items() if held.name == ENTROPY)
    assert limits["max_ms"] == pytest.approx(1.2 * limits["typical_ms"], rel=1e-3)
    assert "--force" in error("check", "slow", "--write-reference=a.toml")
    failures(made_fleet("partial", 2, n2={"complete": False}), "--write-reference=b.toml")
    assert not Path("b.toml").exists()


def test_limits_by_hand_on_rates_and_shares():
    def verdict(limit):
        Path("a.toml").write_text(f'\ufeff[[machine]]\r\n[machine.cases]\r\n"{ENTROPY}" = {{ {limit} }}\r\n')
        return run("check", STORED, "--reference=a.toml", status=None).returncode

    assert verdict("min_gb_s = 23, min_share = 0.6, min_gflop_s = 50") == 0
    assert [verdict(limit) for limit in ("min_gb_s = 24", "min_share = 0.62", "min_gflop_s = 99")] == [1, 1, 1]


@pytest.mark.parametrize(
    "text, words",
    [
        ("", "needs a"),
        ("[[machine]", "not TOML"),
        ("[[machine]]\nthreads = 2", "needs a"),
        ("[[machine]]\ncores = 2\ncases.a = {}", "unknown key 'cores'"),
        ("[[machine]]\nthreads = '2'\ncases.a = {}", "must be int"),
        ("[[machine]]\ncases.a = 3", "takes a table"),
        ("[[machine]]\ncases.a.max = 3", "unknown key 'max'"),
        ("[[machine]]\ncases.a.max_ms = nan", "above 0"),
        ("[[machine]]\ncases.a.min_share = 80", "fraction"),
    ],
)
def test_a_bad_reference_is_refused(text, words):
    Path("a.toml").write_text(text)
    with pytest.raises(UsageError, match=words):
        read_reference(Path("a.toml"))


def test_a_host_within_a_run_is_named_and_its_name_stays_text():
    odd = "<b>&\x01"

    def spread_over_hosts(results):
        results["context"]["hosts"] = ["a", "b", odd]
        for entry in results["benchmarks"]:
            entry["host_times"] = {"a": 1, "b": 1.1, odd: 2 if entry["run_name"] == ENTROPY else 1}

    assert failures(made_run("r", change=spread_over_hosts), "--junit=out.xml") == {(odd, "slow")}
    root = ElementTree.parse("out.xml").getroot()
    (failed,) = root.findall("testsuite/testcase[failure]")
    assert (failed.get("classname"), failed.get("name")) == ("<b>&\ufffd", ENTROPY)
    assert (root.get("failures"), root.get("tests")) == ("1", str(len(root.findall("testsuite/testcase"))))


def test_nodes_and_points_that_left_nothing_are_missing():
    made_fleet("nodes", 3)
    Path("nodes/n4").mkdir()
    assert failures("nodes") == {("n4", "missing")}
    Path("nodes/hosts.txt").write_text("n1\nn2\nn3\nn4\n")
    assert failures("nodes") == {("n4", "missing")}
    shutil.copytree(STORED.parent / "study", "study")
    assert not failures("study", status=0)
    point = sorted(Path("study/points").iterdir())[0]
    shutil.rmtree(point)
    assert failures("study") == {(point.name, "missing")}


def test_a_simulated_run_says_so_and_cannot_pass_for_a_real_one():
    run("check", STORED, "--write-reference=good.toml")
    assert "Simulated" in run("check", made_run("r", change=make_simulated)).stdout
    assert failures("r", "--reference=good.toml") == {("(simulated)", "mismatch")}


def test_each_time_is_held_to_the_median_of_the_others(rng):
    for count in range(2, 8):
        times = dict(enumerate(rng.integers(1, 5, count).tolist()))
        assert over_the_others(times) == pytest.approx(
            {k: time / statistics.median(t for j, t in times.items() if j != k) for k, time in times.items()}
        )


def test_no_missing_or_mistyped_field_gives_a_traceback():
    """Each field in turn. The file is either refused, or good enough for check and compare."""
    from metrikos.tools import compare
    from metrikos.tools.check import fleet, verdicts

    whole = Path(made_run("r", keep=lambda entry: entry["run_name"] == ENTROPY), "results.json").read_text()
    good, refused = load(Path("r")), 0
    places = [lambda r: r, lambda r: r["context"], lambda r: r["benchmarks"][0], lambda r: r["benchmarks"][-1]]
    for place in places:
        for key in place(json.loads(whole)):
            for value in (KeyError, None, "text", [1]):
                results = json.loads(whole)
                place(results).pop(key) if value is KeyError else place(results).update({key: value})
                Path("r/results.json").write_text(json.dumps(results))
                try:
                    runs = load(Path("r"))
                    verdicts.judge(runs, [], fleet.mutual_limits(runs + good, 1.2), 1.2)
                    compare.compare(
                        [compare.Side(s, Path(), own, []) for s, own in (("A", good), ("B", runs))], 1.1
                    )
                except UsageError:
                    refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    "command", [["check"], ["compare", STORED], ["report", "--out=report"]], ids=lambda c: c[0]
)
def test_incomplete_results_get_one_message(command):
    made_run("r", change=lambda results: results.pop("benchmarks"))
    assert "lacks 'benchmarks'" in error(*command, "r")
