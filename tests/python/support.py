"""Running the program as a user would."""

import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("METRIKOS_BUILD", "build/openmp")
PROGRAM = BUILD / "bin/metrikos"
FAULTY = BUILD / "bin/metrikos_faulty"
QUICK = ["--set=repetitions=2", "--set=min_time=0.001"]


def command(*arguments, ranks=1, program=PROGRAM):
    launcher = [
        "env",
        "OMP_NUM_THREADS=1",
        "OMPI_MCA_orte_execute_quiet=1",
        "mpirun",
        "--bind-to",
        "none",
        "-n",
        ranks,
    ]
    return [str(word) for word in (*(launcher if ranks > 1 else []), program, *arguments)]


def run(*arguments, status=0, ranks=1, program=PROGRAM, env=None, timeout=300, **options):
    done = subprocess.run(
        command(*arguments, ranks=ranks, program=program),
        capture_output=True,
        text=True,
        timeout=timeout,
        env=os.environ | (env or {}),
        **options,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def compute(*arguments, **options):
    return json.loads(run("compute", *arguments, "--json", **options).stdout)


def value(*arguments, **options):
    return compute(*arguments, **options)["value"]


def error(*arguments, **options):
    """The one message of a refusal."""
    done = run(*arguments, status=2, **options)
    messages = [line for line in done.stderr.splitlines() if line.startswith("metrikos: error: ")]
    assert len(messages) == 1 and "HDF5-DIAG" not in done.stderr and "Traceback" not in done.stderr, done.stderr
    return messages[0]


def peak_megabytes(*arguments):
    done = run("-f", "%M", PROGRAM, *arguments, program="/usr/bin/time")
    return int(done.stderr.splitlines()[-1]) / 1024, done.stdout


def write_h5(name, **datasets):
    import h5py

    with h5py.File(name, "w") as file:
        file.update(datasets)


def results_of(folder):
    return json.loads(Path(folder, "results.json").read_text())


def medians(folder):
    return [entry for entry in results_of(folder)["benchmarks"] if entry["run_type"] == "aggregate"]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def value_and_notes(*arguments, **options):
    done = run("compute", *arguments, "--json", **options)
    return json.loads(done.stdout)["value"], done.stderr


def bytes_read(*arguments):
    """What the program took from files, its libraries' headers included. Linux adds it to the parent's count."""
    script = '"$@" >/dev/null && grep rchar /proc/$$/io'
    return int(run("-c", script, "sh", PROGRAM, *arguments, program="sh").stdout.split()[1])


def close_pairs(points, edges, box=None):
    """The pairs in each bin, from every distance."""
    import numpy as np

    steps = (points[:, None] - points)[np.triu_indices(len(points), 1)]
    if box is not None:
        steps -= np.round(steps / box) * box
    return np.histogram(np.linalg.norm(steps, axis=1), edges)[0].tolist()
