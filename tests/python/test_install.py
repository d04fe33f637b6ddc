"""Each way of installing works away from the checkout."""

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


def test_an_install_can_be_moved_and_built_against():
    run("--install", BUILD, "--prefix", "first", program="cmake")
    moved = Path("first").rename("moved").resolve()
    assert "Python + Kokkos" in run(*TABLE, program=moved / "bin/metrikos").stdout and len(medians("r")) == 8
    assert "Verdict" in run("compare", "r", "r", program=moved / "bin/metrikos").stdout
    assert not any(str(ROOT) in file.read_text() for file in moved.glob("lib*/**/*.cmake"))
    run(
        "-S",
        ROOT / "examples/kokkos-app",
        "-B",
        "app",
        "-G",
        "Ninja",
        f"-DCMAKE_PREFIX_PATH={moved}",
        program="cmake",
    )
    run("--build", "app", program="cmake")
    assert "11.5850 bits, 523776 pairs, Jaro 0.9444" in run(program="app/app").stdout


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
