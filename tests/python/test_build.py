"""What configuring does when a library is missing, too old or of the wrong kind."""

import json
import os
import re
from pathlib import Path

import pytest

from support import BUILD, ROOT, run

NOTHING_OPTIONAL = [
    *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("MPI", "HDF5", "benchmark", "Python")),
    *(f"-D{name}_INCLUDE_DIR=/nowhere" for name in ("cli11", "json", "lzf", "toml")),
]


def cached(name):
    return re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


def configure(*options, status=0):
    """What CMake printed, on one line."""
    same = [
        f"-D{name}={cached(name)}"
        for name in ("CMAKE_CXX_COMPILER", "Kokkos_DIR", "METRIKOS_BACKEND", "METRIKOS_WERROR")
    ]
    done = run("-S", ROOT, "-B", "build", "-G", "Ninja", *same, *options, program="cmake", status=status)
    return " ".join((done.stdout + done.stderr).split())


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def test_it_says_what_it_leaves_out_unless_everything_is_demanded():
    printed = configure(*NOTHING_OPTIONAL)
    assert "leaves out Metrikos::distributed. Missing: MPI" in printed
    assert re.search("metrikos program. Missing: MPI.*HDF5.*Google Benchmark.*CLI11.*toml", printed)
    assert "leaves out the Python module" in printed
    assert "missing for Metrikos::distributed: MPI" in configure("-DMETRIKOS_REQUIRE_ALL=ON", status=1)
    assert "METRIKOS_BENCH is off" in configure(
        *(f"-DMETRIKOS_{part}=OFF" for part in ("DISTRIBUTED", "BENCH", "PYTHON"))
    )


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the advisor reads x86-64")
def test_only_the_cpu_rules_need_zydis_and_libdw():
    printed = configure("-Dzydis_INCLUDE_DIR=/nowhere", "-Ddw_INCLUDE_DIR=/nowhere")
    assert "leaves out the advisor's CPU rules. Missing: Zydis 4.0, libdw" in printed
    commands = run("-C", "build", "-t", "commands", "metrikos", program="ninja").stdout
    assert "libmetrikos_advise.a" in commands and not re.search(r"libZydis|libdw\.", commands)
    assert "METRIKOS_CPU_ADVISOR=OFF" in configure("-DMETRIKOS_REQUIRE_ALL=ON", status=1)


def test_an_old_library_is_refused_with_its_version():
    write("old/hwy/highway.h", "#define HWY_MAJOR 1\n#define HWY_MINOR 0\n#define HWY_PATCH 2\n")
    write("old/CLI/CLI.hpp", "")
    write("old/CLI/Version.hpp", "#define CLI11_VERSION_MAJOR 1\n#define CLI11_VERSION_MINOR 9\n")
    old = Path("old").resolve()
    assert f"Highway 1.0.3 ({old} has 1.0.2)" in configure(f"-Dhwy_INCLUDE_DIR={old}", status=1)
    printed = configure(f"-Dcli11_INCLUDE_DIR={old}")
    assert f"Missing: CLI11 2.1 ({old} has 1.9)" in printed and "is not known" not in printed


def pkg_config(package, *options):
    return run(*options, package, program="pkg-config").stdout.strip()


def test_hdf5_is_used_if_it_is_parallel_and_links():
    """A stand-in for the package that HDF5 2.x installs, around the system's library."""
    include = pkg_config("hdf5-openmpi", "--cflags-only-I").split()[0][2:]
    library = Path(pkg_config("hdf5-openmpi", "--libs-only-L").split()[0][2:], "libhdf5.so")
    write("serial/hdf5.h", "#define H5_VERSION_GE(a, b, c) 1\n")
    write("hdf5/empty.so", "")
    write("hdf5/hdf5-config-version.cmake", "set(PACKAGE_VERSION 2.0.0)\nset(PACKAGE_VERSION_COMPATIBLE TRUE)")
    write(
        "hdf5/hdf5-config.cmake",
        """set(HDF5_INCLUDE_DIR "${INCLUDE}")
        add_library(hdf5-shared SHARED IMPORTED)
        set_target_properties(hdf5-shared PROPERTIES IMPORTED_LOCATION "${LIBRARY}"
                              INTERFACE_INCLUDE_DIRECTORIES "${INCLUDE}")""",
    )
    here = Path.cwd()
    assert "is serial" in configure(
        f"-DHDF5_DIR={here}/hdf5", f"-DINCLUDE={here}/serial", f"-DLIBRARY={library}"
    )
    assert "can link with this MPI" in configure(f"-DINCLUDE={include}", f"-DLIBRARY={here}/hdf5/empty.so")
    assert "leaves out Metrikos::bench" not in configure(f"-DLIBRARY={library}")
    assert str(library) in Path("build/MetrikosConfig.cmake").read_text()


def test_mpi_and_hdf5_are_found_where_only_crays_wrappers_know_them(monkeypatch):
    """The C compiler is such a wrapper. The C++ compiler is not, as hipcc is not."""
    includes, libraries = (
        f"{pkg_config('hdf5-openmpi', option)} {pkg_config('ompi-c', option)}"
        for option in ("--cflags", "--libs")
    )
    for name, compiler in (("cc", "gcc"), ("CC", "g++")):
        write(
            f"cray/{name}",
            f"""#!/bin/sh
            case "$*" in
              *--cray-print-opts=cflags*) echo {includes} ;;
              *--cray-print-opts=libs*) echo {libraries} ;;
              *) exec {compiler} {includes} "$@" {libraries} ;;
            esac""",
        )
        Path("cray", name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}/cray:{os.environ['PATH']}")
    monkeypatch.setenv("PE_ENV", "AMD")
    no_mpicxx = "-DMPI_EXECUTABLE_SUFFIX=.none", "-DMPI_SKIP_GUESSING=ON"
    assert "leaves out Metrikos::" not in configure(f"-DCMAKE_C_COMPILER={Path.cwd()}/cray/cc", *no_mpicxx)
    commands = json.loads(Path("build/compile_commands.json").read_text())
    flags = next(own["command"] for own in commands if "metrikos_io.dir" in own["command"]).split(" -o ")[0]
    run("-c", f"{flags} -fsyntax-only {ROOT}/cmake/probe/hdf5.cpp", program="sh")
    assert (
        "libhdf5" in run("-C", "build", "-t", "commands", "metrikos", program="ninja").stdout.splitlines()[-1]
    )


def test_the_fallback_kokkos_says_that_it_is_old():
    is_fallback = "/metrikos/kokkos-" in cached("Kokkos_DIR")
    assert ("which is old. To use your own, set Kokkos_ROOT" in configure(*NOTHING_OPTIONAL)) == is_fallback


def test_compute_calls_nothing_of_the_harness():
    symbols = run("--demangle", *BUILD.glob("src/cli/libmetrikos_compute*.a"), program="nm").stdout
    assert "metrikos::io::" in symbols and "metrikos::bench::" not in symbols


@pytest.mark.packaging
def test_the_kernels_alone_build_and_install():
    configure(*NOTHING_OPTIONAL)
    # With the build folder as its base, ccache finds the objects of the other builds.
    env = {"CCACHE_BASEDIR": str(Path("build").resolve())}
    run("--build", "build", "--parallel", len(os.sched_getaffinity(0)), program="cmake", env=env, timeout=1200)
    headers = run("-C", "build", "-t", "deps", program="ninja").stdout
    assert "/highway.h" in headers and not re.search(r"/(mpi|hdf5|benchmark|json)\.h", headers)
    run("--install", "build", "--prefix", "prefix", program="cmake")
    assert not Path("prefix/include/metrikos/distributed.hpp").exists() and not Path("prefix/bin").exists()
    found = f"-DCMAKE_PREFIX_PATH={Path('prefix').resolve()}"
    printed = run("-S", ROOT / "examples/kokkos-app", "-B", "app", "-G", "Ninja", found, program="cmake").stdout
    assert "built without Metrikos::distributed" in printed
    run("--build", "app", program="cmake")
    assert "bits" in run(program="app/app").stdout


@pytest.mark.parametrize("recipe, rebuilt", [("$kokkos_recipe", False), ("1", True)])
def test_a_fallback_kokkos_from_an_older_recipe_is_built_again(recipe, rebuilt):
    write("kokkos-cuda/complete", "")
    script = f'source "$0"; deps=.; echo {recipe} > kokkos-cuda/recipe; kokkos_build() {{ echo built; }}; kokkos_provide cuda'
    assert ("built" in run("-c", script, ROOT / "scripts/lib/kokkos.sh", program="bash").stdout) == rebuilt
