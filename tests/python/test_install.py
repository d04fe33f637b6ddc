"""Each way of installing works away from the checkout."""

import os
import re
import sys
import tomllib
from pathlib import Path

import pytest

from support import BUILD, QUICK, ROOT, error, medians, results_of, run

pytestmark = pytest.mark.xdist_group("install")  # one worker makes the fixtures, and uses the build folder
TABLE = [
    "run",
    "--out=r",
    "--set=distributions.sizes=1e5",
    "--set=distributions.variants=tuned,python,numpy,ceiling",
    *QUICK,
]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An install that has been moved from its prefix."""
    folder = tmp_path_factory.mktemp("install")
    run("--install", BUILD, "--prefix", folder / "first", program="cmake")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def built(installed):
    """The build folder of tests/install, which uses that install as someone else's project would."""
    folder = installed.with_name("build")
    options = ["-G", "Ninja", f"-DCMAKE_PREFIX_PATH={installed}", "-DCMAKE_BUILD_TYPE=None"]  # unoptimised
    run("-S", ROOT / "tests/install", "-B", folder, *options, program="cmake")
    run("--build", folder, "--parallel", len(os.sched_getaffinity(0)), program="cmake", timeout=900)
    return folder


def test_an_install_can_be_moved(installed):
    program = installed / "bin/metrikos"
    assert "Tuned, from Python" in run(*TABLE, program=program).stdout and len(medians("r")) == 8
    assert "Verdict" in run("compare", "r", "r", program=program).stdout
    assert not any(f"{ROOT}/" in file.read_text() for file in installed.glob("lib*/**/*.cmake"))


def test_the_installed_headers_are_public_or_detail(installed):
    folder = installed / "include/metrikos"
    headers = {str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file()}
    public = ("metrikos", "distributions", "strings", "points", "distributed", "bench")
    assert {name for name in headers if "/" not in name} == {f"{name}.hpp" for name in public}
    assert not [name for name in headers if name.startswith(("detail/io/", "detail/advise/"))]
    assert all(name.startswith("detail/") for name in headers if "/" in name)


def test_the_kokkos_example(built):
    assert "11.5850 bits, 523776 pairs, Jaro 0.9444" in run(program=built / "kokkos-app/app").stdout


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_mpi_example(built, ranks):
    printed = run(program=built / "mpi-app/mpi_app", ranks=ranks).stdout
    assert "15.0000 bits, 98304 nearest and 196608 next-nearest pairs" in printed


def test_an_own_benchmark_is_verified_and_timed_beside_its_ceiling(built):
    dot = built / "own-benchmark/dot"
    config = tomllib.loads(run("list", program=dot).stdout)
    assert config["suites"] == ["dot"] and config["dot"] == {
        "sizes": [10**7],
        "variants": ["reduce", "ceiling"],
    }
    for folder, ranks in (("a", 1), ("b", 3)):
        printed = run("run", f"--out={folder}", "--set=dot.sizes=1001", *QUICK, program=dot, ranks=ranks).stdout
        own, ceiling = medians(folder)
        assert "Dot product" in printed and own["verified"] and own["ranks"] == ranks
        assert own["ceiling_fraction"] > 0 and ceiling["ceiling_fraction"] == 1
    assert results_of("a")["context"]["program"] == "dot"
    assert "dot/dot/reduce/f64/1001" in run("compare", "a", "a").stdout
    assert "compute" not in run("--help", program=dot).stdout and "backend" in run("info", program=dot).stdout


def test_an_own_benchmark_is_studied_and_reported(built):
    def write_study(program, suite):
        Path("s.toml").write_text(
            f'machine = "m.toml"\nranks_per_node = [1, 2]\noversubscribe = true\n{suite}\n'
            f'[builds]\nmine = "{built / program}"\n[run]\nrepetitions = 2\nmin_time = 0.001'
        )

    Path("m.toml").write_text('launcher = ["mpirun", "-n", "{ranks}"]\nlatency_us = 1\nbandwidth_gb_s = 1')
    write_study("own-benchmark/dot", "[run.dot]\nsize = 1")
    assert "unknown key 'dot.size'" in error("study", "s.toml")
    write_study("own-benchmark/dot", 'scaling = "weak"\nquadratic = "dot"\n[run.dot]\nsizes = 1000')
    assert "2 done" in run("study", "s.toml", "--out=dot").stdout
    write_study("two_suites", "[run.no-sizes]")
    assert "2 done" in run("study", "s.toml", "--out=plain").stdout
    run("report", "dot", "plain", "--out=report")
    scaling = Path("report/scaling.csv").read_text()
    assert "Dot product" in scaling and ",1414," in scaling and "Fill" in scaling
    assert "Dot product" in Path("report/phases.csv").read_text()


def test_the_harness_names_the_mistakes_of_an_own_benchmark(built):
    options = {"program": built / "two_suites"}
    run("run", "--out=r", *QUICK, **options)
    ran = [(case["suite"], case["variant"]) for case in medians("r")]
    assert ran[:3] == [("careless", "copy"), ("careless", "ceiling"), ("no-sizes", "copy")]
    assert "FAILED" in run("run", "--set=careless.value=2", *QUICK, status=1, **options).stdout
    assert "does not list its variant 'x'" in error("run", "--set=careless.variant=x", **options)
    assert "reads the key 'x'" in error("run", "--set=careless.key=x", **options)
    assert "must be contiguous" in error("run", "--set=careless.strided=true", **options)
    assert "must have the same size" in error("run", "--set=careless.skipped=2", **options)


def shared(variants, *arguments):
    return "run", "--out=r", "--set=suites=shared", f"--set=shared.variants={variants}", *arguments, *QUICK


@pytest.mark.parametrize("soak", [[], ["--duration=1s"]], ids=["rounds", "soak"])
def test_a_case_cannot_pass_on_values_that_it_did_not_write(built, soak):
    variants = "whole,half,once,no-reset,in-place"
    printed = run(*shared(variants, *soak), program=built / "two_suites", status=1).stdout
    assert [case["variant"] for case in medians("r")] == ["whole", "in-place"] * 2 and "`reset`" in printed


def test_an_element_that_another_rank_leaves_out_fails(built):
    run(*shared("whole,other-rank"), program=built / "two_suites", status=1, ranks=2)
    assert [case["variant"] for case in medians("r")] == ["whole"] * 2


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["whole,general"], "general/f64/1003 is right before it has run"),
        (["half,general"], "in part"),
        (["whole", "--set=shared.twice=true"], "two cases are named shared/twice/whole"),
        (["whole", "--set=shared.ceilings=read,write"], "has a ceiling already"),
    ],
)
def test_a_case_that_cannot_be_verified_or_told_apart_is_refused(built, arguments, cause):
    assert cause in error(*shared(*arguments), program=built / "two_suites")


@pytest.mark.parametrize("isa", ["best", "simt"])
@pytest.mark.parametrize("ceiling", ["read", "write", "update"])
def test_a_kernel_that_writes_has_a_ceiling(built, ceiling, isa):
    settings = f"--set=shared.ceilings={ceiling}", f"--isa={isa}"
    run(*shared("whole,in-place,ceiling", *settings), program=built / "two_suites")
    assert len(medians("r")) == 6 and all(case["ceiling_fraction"] > 0 for case in medians("r"))


def test_a_read_ceiling_takes_views_at_any_address(built):
    run("run", "--isa=simt", "--set=careless.skipped=1", *QUICK, program=built / "two_suites")


def test_each_case_is_a_kokkos_tools_region(built):
    tool = str(built / "libregion_tool.so")
    env = {"KOKKOS_PROFILE_LIBRARY": tool, "KOKKOS_TOOLS_LIBS": tool}  # before Kokkos 3.7, and since
    printed = run("run", "--set=dot.sizes=1000", *QUICK, program=built / "own-benchmark/dot", env=env).stdout
    assert {line for line in printed.splitlines() if line.startswith("tool: ")} == {
        "tool: example::dot in dot/dot/reduce/f64/1000",
        "tool: metrikos::bench::read in dot/dot/ceiling/f64/1000",
        "tool: 0 regions left open",
    }


def test_a_user_of_the_kernels_needs_no_mpi(installed):
    options = [f"-DCMAKE_PREFIX_PATH={installed}", "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON", "-G", "Ninja"]
    run("-S", ROOT / "examples/kokkos-app", "-B", "a", *options, program="cmake")
    commands = run("-C", "a", "-t", "commands", program="ninja").stdout
    assert "libmetrikos_points.a" in commands and not re.search("libmpi|libhdf5|libbenchmark", commands)
    refused = run("-S", ROOT / "examples/own-benchmark", "-B", "b", *options, program="cmake", status=1)
    assert "needs MPI" in " ".join(refused.stderr.split())


@pytest.mark.packaging
def test_a_wheel_has_the_typed_package_and_the_command(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run("-m", "venv", "env", program=sys.executable)
    folder = Path("build").resolve()
    options = ["--no-deps", "--wheel-dir=.", f"--config-settings=build-dir={folder}"]
    # With the build folder as its base, ccache finds the objects of the other builds.
    run("wheel", *options, ROOT, program="env/bin/pip", env={"CCACHE_BASEDIR": str(folder)}, timeout=1200)
    run("install", *Path().glob("*.whl"), program="env/bin/pip")
    assert "Tuned, from Python" in run(*TABLE, program="env/bin/metrikos").stdout and len(medians("r")) == 8
    run("report", "r", "--out=report", program="env/bin/metrikos")
    assert (
        run("-c", "import metrikos; print(metrikos.entropy([1, 1], base=2))", program="env/bin/python").stdout
        == "1.0\n"
    )
    assert list(Path("env").glob("lib/*/site-packages/metrikos/py.typed"))
    assert list(Path("env").glob("lib/*/site-packages/metrikos/lib/libmetrikos_labels.so"))
