import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, PROGRAM, error, run

PAIRS = BUILD / "bin/metrikos_advisor_pairs"
MEMORY = BUILD / "bin/metrikos_advisor_memory"
NSIGHT = BUILD.parent / "deps/nsight"
pytestmark = pytest.mark.alone
needs_perf = pytest.mark.usefixtures("perf")
needs_nsight = pytest.mark.skipif(
    not NSIGHT.exists(), reason="needs Nsight Compute; scripts/setup --system installs it"
)


def advice(*arguments, **options):
    run("advise", "--json=a.json", "--html=a.html", *arguments, **options)
    suggestions = json.loads(Path("a.json").read_text())["suggestions"]
    for each in suggestions:
        low, middle, high = (each["estimated_speedup" + end] for end in ("_low", "", "_high"))
        assert low <= middle <= high <= 2.5 * low and middle >= 1.05
    return suggestions


def line_of(suggestion):
    return Path(suggestion["file"]).read_text().splitlines()[suggestion["line"] - 1]


def stand_in(name, script):
    """The environment in which this script is found in place of a program."""
    Path(name).write_text("#!/bin/bash\n" + script)
    Path(name).chmod(0o755)
    return {"PATH": f"{Path.cwd()}:{os.environ['PATH']}"}


@needs_perf
@pytest.mark.parametrize(
    "name, rule",
    [
        ("pow", "math-call"),
        ("log", "math-call"),
        ("sqrt", "square-root"),
        ("modulo", "division"),
        ("cubic", "scalar-loop"),
        ("allocate", "allocation"),
        ("atomic", "atomics"),
        ("serial", "waiting"),
    ],
)
def test_each_cause_is_found_at_its_line(name, rule):
    found = next(each for each in advice("--", PAIRS, name, "before") if each["rule"] == rule)
    line = line_of(found)
    assert f"cause: {name}" in line and f"cause: {name}" in Path("a.html").read_text()
    assert 1 < found["estimated_speedup"] <= 1 / (1 - found["share"]) + 1e-9


@needs_perf
def test_a_mended_program_is_left_alone():
    assert advice("--", PAIRS, "cubic", "after") == []


@needs_perf
@pytest.mark.parametrize(
    "name, rule, evidence",
    [
        ("columns", "strided-access", "with a stride of 16384 bytes"),
        ("shuffled", "scattered-access", "accesses in no order"),
        ("lookups", "scattered-access", "MiB"),
    ],
)
def test_a_wait_for_memory_comes_first_and_alone(name, rule, evidence):
    first, *others = advice("--", MEMORY, name)
    assert first["rule"] == rule and evidence in first["evidence"] and f"cause: {name}" in line_of(first)
    assert all(Path(each["file"]).name == "memory.cpp" and each["rule"] != "scalar-loop" for each in others)


@needs_perf
def test_indices_in_order_are_not_scattered():
    assert not [each for each in advice("--", MEMORY, "ordered") if each["rule"].endswith("-access")]


@needs_perf
def test_a_stream_is_held_to_the_bandwidth():
    """Whether scalar code can keep up with memory depends on the machine."""
    first = advice("--", MEMORY, "stream")[0]
    assert "memory-bandwidth" in (
        first["rule"],
        first["limit"].replace(" ", "-"),
    ) and "cause: stream" in line_of(first)


@needs_perf
def test_a_kokkos_kernel_has_its_label_and_the_users_line():
    first = advice("--", MEMORY, "layout", env={"OMP_NUM_THREADS": "1"})[0]
    assert (first["rule"], first["function"]) == ("strided-access", "sums of <2048> rows")
    assert "cause: layout" in line_of(first) and "LayoutRight" in first["change"]
    assert "sums of &lt;2048&gt; rows" in Path("a.html").read_text()


@needs_perf
def test_many_short_kernels_are_named_and_few_long_ones_are_not():
    env = {"OMP_NUM_THREADS": "1"}
    first = advice("--", MEMORY, "short-kernels", env=env)[0]
    assert (first["rule"], first["function"]) == ("launch-overhead", "damp, drift, kick")
    assert "cause: launches" in line_of(first) and "Fuse" in first["change"]
    assert 1 < first["estimated_speedup"] <= 3  # one launch of the three remains
    long = {each["rule"]: each for each in advice("--force", "--", MEMORY, "long-kernels", env=env)}
    assert "launch-overhead" not in long
    assert re.search(r"in kick with .* in drift with .* in damp", long["loop-fusion"]["change"])


@needs_perf
@pytest.mark.parametrize(
    "flags, wanted",
    [
        ([], {"-fopenmp-simd", "-march=native"}),
        (["-march=native"], {"-fopenmp-simd"}),
        (["-march=native", "-fopenmp"], set()),
    ],
)
def test_only_missing_flags_are_recommended(flags, wanted):
    Path("sum.c").write_text(
        "double x[1000]; volatile int n = 1000; volatile double out;\n"
        "int main(void) { for (int k = 0; k < 300000; ++k) {\n"
        "double s = k; for (int i = 0, m = n; i < m; ++i) s += x[i]; out = s; } }\n"
    )
    subprocess.run(["gcc", "-O2", "-g", *flags, "sum.c", "-o", "sum"], check=True)
    first = advice("--", "./sum")[0]
    assert first["rule"] == "scalar-loop" and set(re.findall(r"-[fm][\w=-]+", first["change"])) == wanted


@needs_perf
def test_a_long_run_keeps_its_recording_small_and_its_end():
    """Unbounded, the recording would be 15 MB or more, and cut short it would miss the last program."""
    env = stand_in(
        "perf", f'[[ $1 != script ]] || stat -c %s "${{2#--input=}}" >size\nexec {shutil.which("perf")} "$@"'
    )
    script = 'for name in stream stream columns columns columns; do "$0" $name; done'
    assert advice("--max-recording=8", "--", "sh", "-c", script, MEMORY, env=env)[0]["rule"] == "strided-access"
    assert int(Path("size").read_text()) <= 8e6
    assert "--max-recording" in json.loads(Path("a.json").read_text())["notes"][0]["note"]


@needs_perf
def test_a_counter_of_instructions_is_used_where_there_is_one():
    """A clock stands in for it, and says that an instruction takes 0.01 ns. No stride could then be costing much."""
    env = stand_in(
        "perf", f'exec {shutil.which("perf")} "${{@/instructions\\/period=2000003/task-clock/period=20000}}"'
    )
    assert not [each for each in advice("--", MEMORY, "columns", env=env) if each["rule"] == "strided-access"]


@needs_perf
def test_the_program_gets_every_cpu_when_threads_are_bound():
    done = run("advise", "--", "env", "-u", "OMP_NUM_THREADS", "nproc", status=2, env={"OMP_PROC_BIND": "true"})
    assert int(done.stdout) == len(os.sched_getaffinity(0))


@needs_perf
def test_a_chosen_rank_of_our_own_suite():
    settings = [
        "--set=suites=ladder",
        "--set=ladder.variants=pow",
        "--set=ladder.sizes=3000",
        "--set=ladder.reaches=0.1",
    ]
    found = next(
        each
        for each in advice("--rank=1", "--", PROGRAM, "run", *settings, ranks=2)
        if each["rule"] == "math-call"
    )
    assert found["profile"].startswith("ladder/pair-counts/pow") and found["file"].endswith("ladder.cpp")


@needs_perf
def test_what_goes_wrong_says_what_to_do():
    assert "status 1" in error("advise", "--", "false")
    assert "not an executable file" in error("advise", "--", "./absent")
    assert "more work" in error("advise", "--", "true")
    subprocess.run(["strip", "--strip-debug", "-o", "bare", PAIRS], check=True)
    assert "-g" in error("advise", "--", "./bare", "dot", "before")


def test_a_missing_or_forbidden_profiler_is_named():
    assert "linux-perf" in error("advise", "--", "/bin/true", env={"PATH": "/none"})
    Path("a.ncu-rep").touch()
    assert "Nsight Compute" in error("advise", "a.ncu-rep", env={"PATH": "/none"})
    assert "perf_event_paranoid" in error("advise", "--", "/bin/true", env=stand_in("perf", "exit 1"))


@needs_nsight
@pytest.mark.parametrize(
    "report, rule, text, least, most",
    [
        ("sobelDouble", "double-precision", "(FLOAT_T)", 5, 40),
        ("transposeCoalesced", "bank-conflicts", "= tile[threadIdx.x]", 1.2, 1.7),
    ],
)
def test_nvidias_own_samples(report, rule, text, least, most):
    file = next(NSIGHT.glob(f"**/samples/*/{report}.ncu-rep"))
    first = advice(file, env={"PATH": f"{NSIGHT}/bin:{os.environ['PATH']}"})[0]
    assert first["rule"] == rule and least <= first["estimated_speedup"] <= most
    assert text in file.with_name(Path(first["file"]).name).read_text().splitlines()[first["line"] - 1]


@needs_nsight
def test_a_gain_that_a_limit_holds_under_five_per_cent_is_only_a_note():
    file = next(NSIGHT.glob("**/samples/*/addConstDouble3.ncu-rep"))
    assert advice(file, env={"PATH": f"{NSIGHT}/bin:{os.environ['PATH']}"}) == []
    notes = [each["note"] for each in json.loads(Path("a.json").read_text())["notes"]]
    assert any(re.match(r"uncoalesced at .*:55 is held under 5% by DRAM", note) for note in notes)


@needs_nsight
def test_a_gpu_program_is_timed_and_then_its_costly_kernels_profiled():
    """In place of a run on a GPU, ncu exports one of NVIDIA's reports, compressed as its newer versions do."""
    report = next(NSIGHT.glob("**/samples/*/transposeCoalesced.ncu-rep"))
    ncu = NSIGHT / "bin/ncu"
    env = stand_in(
        "ncu",
        f'[[ $1 == --export ]] || exec {ncu} "$@"\necho "$*" >>runs\n{ncu} --import {report} --export "$2.ncu-repz"',
    )
    assert advice("--on=gpu", "--", "true", env=env)[0]["rule"] == "bank-conflicts"
    timed, profiled = Path("runs").read_text().splitlines()
    assert "--clock-control none" in timed and "--clock-control none" in profiled
    assert "gpu__time_duration" in timed and "--set full" not in timed
    assert "--set full" in profiled and "::regex:^(_Z18transposeCoalescedPfS_ii)$:^(1)$" in profiled
