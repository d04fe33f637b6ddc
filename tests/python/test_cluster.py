"""A real Slurm, and real TCP between hosts, each inside namespaces of its own."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support import PROGRAM, QUICK, medians, results_of, run, value

ISOLATE = ["--net", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
HERE = Path(__file__).parent / "cluster"
pytestmark = pytest.mark.skipif(
    not shutil.which("ip")
    or subprocess.run(["unshare", *ISOLATE, "true"], capture_output=True).returncode != 0,
    reason="needs iproute2 and the right to make namespaces",
)


@pytest.mark.skipif(not shutil.which("slurmctld"), reason="needs Slurm; scripts/setup --system installs it")
def test_a_study_goes_through_slurm_to_its_report():
    Path("machine.toml").write_text(
        'scheduler = "slurm"\nlauncher = ["srun", "--mpi=pmix"]\nbinding = []\npartition = "short"\ntime_limit = "00:02:00"'
    )
    Path("s.toml").write_text(
        'machine = "machine.toml"\nranks_per_node = [1, 2]\n[run.distributions]\nsizes = [1e5]\nvariants = ["tuned"]'
    )
    twice = '"$0" study s.toml --out "my study"; "$0" study s.toml --out "my study"'
    done = run(*ISOLATE, HERE / "slurm.sh", "sh", "-c", twice, PROGRAM, program="unshare", timeout=180)
    assert done.stderr.count("submitted as job") == 2 and "queued" in done.stdout
    folders = sorted(file.parent for file in Path("my study").glob("points/*/*/*/results.json"))
    assert [(medians(folder)[0]["ranks"], results_of(folder)["context"]["job_id"]) for folder in folders] == [
        (1, "1"),
        (2, "2"),
    ]
    run("report", "my study", "--out=report")
    assert Path("report/scaling.csv").read_text().count("Entropy") == 2


def test_two_hosts_over_tcp():
    def on_two_hosts(*arguments):
        return run(*ISOLATE, HERE / "two-hosts.sh", PROGRAM, *arguments, program="unshare", timeout=120).stdout

    on_two_hosts(
        "run", "--out=r", "--set=suites=distributions,machine", "--set=distributions.sizes=1e5", *QUICK
    )
    assert results_of("r")["context"]["hosts"] == ["first", "second"]
    assert (
        all(list(case["host_times"]) == ["first", "second"] for case in medians("r"))
        and medians("r")[-1]["metric"] == "message"
    )
    run("generate", "points", "--size=20000", "--out=a.h5")
    counting = ["pair-counts", "a.h5", "--bins=lin:0:30:5", "--box=auto"]
    assert json.loads(on_two_hosts("compute", *counting, "--json"))["value"] == value(*counting)
