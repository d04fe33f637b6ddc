"""Each way of installing works away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import BUILD, QUICK, ROOT, medians, run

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
    options = ["-G", "Ninja", f"-DCMAKE_PREFIX_PATH={installed}"]
    run("-S", ROOT / "tests/install", "-B", folder, *options, program="cmake")
    run("--build", folder, "--parallel", len(os.sched_getaffinity(0)), program="cmake", timeout=900)
    return folder


def test_an_install_can_be_moved(installed):
    program = installed / "bin/metrikos"
    assert "Python + Kokkos" in run(*TABLE, program=program).stdout and len(medians("r")) == 8
    assert "Verdict" in run("compare", "r", "r", program=program).stdout
    assert not any(str(ROOT) in file.read_text() for file in installed.glob("lib*/**/*.cmake"))


def test_the_installed_headers_are_public_or_forwarders_or_detail(installed):
    folder = installed / "include/metrikos"
    headers = {str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file()}
    released = set((ROOT / "tests/install/released/headers.txt").read_text().split())
    assert len(released) == 55
    assert {name for name in headers if "/" in name and not name.startswith("detail/")} == released


def test_a_program_written_against_the_first_release_still_works(built):
    assert "123 of 123 checks passed" in run(program=built / "released/released").stdout


def test_the_kokkos_example(built):
    assert "11.5850 bits, 523776 pairs, Jaro 0.9444" in run(program=built / "kokkos-app/app").stdout


def test_the_bundle_runs_with_the_systems_mpi_and_hdf5_hidden():
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a mount namespace")
    run("openmp", "bundle.tar.gz", program=ROOT / "scripts/bundle")
    shutil.unpack_archive("bundle.tar.gz")
    hidden = """for file in $(ldd "$0" | awk '/mpi|hdf5|open-|hwloc/ { print $3 }'); do mount --bind /dev/null "$(realpath $file)"; done
        ! "$0" --version && exec metrikos/run "$@" """
    printed = run(
        "--mount",
        "sh",
        "-c",
        hidden,
        BUILD / "bin/metrikos",
        *TABLE[1:],
        program="unshare",
        env={"GTEST_FILTER": "*Views*"},
    ).stdout
    assert "PASSED" in printed and {"tuned", "numpy"} <= {case["variant"] for case in medians("r")}


@pytest.mark.packaging
def test_a_wheel_has_the_typed_package_and_the_command(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run("-m", "venv", "env", program=sys.executable)
    run("wheel", "--no-deps", "--wheel-dir=.", ROOT, program="env/bin/pip", timeout=1200)
    run("install", *Path().glob("*.whl"), program="env/bin/pip")
    assert "Python + Kokkos" in run(*TABLE, program="env/bin/metrikos").stdout and len(medians("r")) == 8
    run("report", "r", "--out=report", program="env/bin/metrikos")
    assert (
        run("-c", "import metrikos; print(metrikos.entropy([1, 1], base=2))", program="env/bin/python").stdout
        == "1.0\n"
    )
    assert list(Path("env").glob("lib/*/site-packages/metrikos/py.typed"))
