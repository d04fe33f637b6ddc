"""A real Slurm, real TCP between hosts, and a core with two hardware threads, each inside namespaces of its own."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from metrikos.tools.results import load
from support import PROGRAM, QUICK, ROOT, medians, results_of, run, value

ISOLATE = ["--net", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
SMALL = '[run]\nrepetitions = 2\n[run.distributions]\nsizes = [1e5]\nvariants = ["tuned"]'
HERE = Path(__file__).parent / "cluster"
needs_namespaces = pytest.mark.skipif(
    subprocess.run(["unshare", *ISOLATE, "true"], capture_output=True).returncode != 0,
    reason="needs the right to make namespaces",
)
needs_ip = pytest.mark.skipif(
    not shutil.which("ip"), reason="needs iproute2; scripts/setup --system installs it"
)
pytestmark = [needs_ip, needs_namespaces]
needs_slurm = pytest.mark.skipif(
    not shutil.which("slurmctld"), reason="needs Slurm; scripts/setup --system installs it"
)


def beside_slurm(script):
    return run(*ISOLATE, HERE / "slurm.sh", "sh", "-c", script, PROGRAM, program="unshare", timeout=180)


@needs_slurm
def test_slurm_reads_directives_as_meant_and_unconnected_tasks_are_refused():
    comment = "a b's \\ # $(x)"
    directives = ["-p short", "-H", f"--comment={comment}", '--mail-user="c d"']
    Path("machine.toml").write_text(f'scheduler = "slurm"\ndirectives = {json.dumps(directives)}')
    Path("s.toml").write_text('machine = "machine.toml"\n[run.distributions]')
    done = beside_slurm(
        '"$0" study s.toml >&2; squeue --noheader --format="%P|%r|%k|%J"; scancel 1\n'
        'srun -n 2 "$0" info; echo "status $?"; METRIKOS_MPI=0 srun -n 2 "$0" info | grep ranks\n'
        'srun -n 1 "$0" info | grep ranks'
    )
    assert done.stdout.splitlines() == [f"short|JobHeldUser|{comment}|1", "status 2", *["ranks     1"] * 3]
    assert "2 tasks were started" in done.stderr and "--mpi=" in done.stderr and "METRIKOS_MPI=0" in done.stderr


@needs_slurm
def test_a_study_goes_through_slurm_to_its_report():
    interface = "pmi2" if "MPICH" in run("info").stdout else "pmix"
    Path("machine.toml").write_text(
        f'scheduler = "slurm"\nlauncher = ["srun", "--mpi={interface}"]\nbinding = []\npartition = "short"\ntime_limit = "00:02:00"'
    )
    Path("s.toml").write_text(f'machine = "machine.toml"\nranks_per_node = [1, 2]\n{SMALL}')
    Path("nodes.toml").write_text(f'machine = "machine.toml"\nranks_per_node = 2\neach_node = true\n{SMALL}')
    twice = '"$0" study s.toml --out "my study"; "$0" study s.toml --out "my study"'
    done = beside_slurm(f'{twice}; "$0" study nodes.toml')
    assert done.stderr.count("submitted as job") == 3 and "queued" in done.stdout
    assert [(own.layout, own.context["job_id"]) for own in load(Path("results/nodes"))] == [("2 x 1", "3")]
    folders = sorted(file.parent for file in Path("my study").glob("points/*/*/*/results.json"))
    assert [(medians(folder)[0]["ranks"], results_of(folder)["context"]["job_id"]) for folder in folders] == [
        (1, "1"),
        (2, "2"),
    ]
    run("report", "my study", "--out=report")
    assert Path("report/scaling.csv").read_text().count("Entropy") == 2


@needs_slurm
def test_the_example_requeues_itself_and_ends_with_the_unbroken_result():
    run("generate", "points", "--size=350000", "--out=a.h5")
    counting = ["pair-counts", "a.h5", "--bins=lin:0:100:40"]
    interface = "pmi2" if "MPICH" in run("info").stdout else "pmix"
    example = shlex.join([str(ROOT / "examples/requeue.sh"), *counting, "--out=resumed.csv"])
    # The signal is sent by hand, and the job released, since Slurm's own times are in minutes.
    beside_slurm(
        f'export PATH="$(dirname "$0"):$PATH" SLURM_MPI_TYPE={interface}; sbatch -n 2 {example}\n'
        "until [ -e job-1.checkpoint ]; do sleep 0.01; done; scancel --signal=USR1 1\n"
        'until [ "$(squeue -h -o %T)" = PENDING ] || [ -z "$(squeue -h)" ]; do sleep 0.1; done\n'
        "sleep 2; scontrol update job=1 StartTime=now"  # a node refuses a job that it killed in the same second
    )
    log = Path("slurm-1.out").read_text()
    assert "stopped by a signal" in log and "resuming from job-1.checkpoint" in log, log
    run("compute", *counting, "--out=whole.csv")
    assert Path("resumed.csv").read_text() == Path("whole.csv").read_text()
    assert not Path("job-1.checkpoint").exists()


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_hardware_threads_are_not_counted_as_cores():
    cpus = sorted(os.sched_getaffinity(0))[:2]
    both = f"{cpus[0]},{cpus[1]}"
    Path("siblings").write_text(both + "\n")
    mounts = "".join(
        f"mount --bind siblings /sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list; "
        for cpu in cpus
    )

    def on_one_core(*words):
        script = f"set -e; unset OMP_NUM_THREADS; {mounts}taskset -c {both} {shlex.join(map(str, words))}"
        return run("--mount", "sh", "-c", script, program="unshare").stdout

    by_default = on_one_core(PROGRAM, "info")
    assert "threads   1\n" in by_default and "warnings" not in by_default
    assert "more threads than cores" in on_one_core("env", "OMP_NUM_THREADS=2", PROGRAM, "info")
    first, second = (["taskset", "-c", cpu, PROGRAM, "info"] for cpu in cpus)
    pair = ["env", "OMP_NUM_THREADS=1", "mpirun", "-n", 1, *first, ":", "-n", 1, *second]
    assert "more threads than cores" in on_one_core(*pair)
    Path("s.toml").write_text("threads = [1, 2]\n[run.distributions]")
    assert "1 of 1 points" in on_one_core(PROGRAM, "study", "s.toml", "--dry-run")


def beside_two_hosts(*words):
    return run(*ISOLATE, HERE / "two-hosts.sh", *words, program="unshare", timeout=120).stdout


def test_a_study_makes_a_run_on_each_host():
    Path("machine.toml").write_text('hosts = ["10.0.0.1", "10.0.0.2"]')
    Path("s.toml").write_text(f'machine = "machine.toml"\neach_node = true\n{SMALL}')
    assert "1 done" in beside_two_hosts(PROGRAM, "study", "s.toml")
    assert [(own.host, own.layout) for own in load(Path("results/s"))] == [
        ("first", "1 x 1"),
        ("second", "1 x 1"),
    ]


def test_two_hosts_over_tcp():
    def on_two_hosts(*arguments):
        launcher = "mpirun -host 10.0.0.1,10.0.0.2 --bind-to none -n 2 env OMP_NUM_THREADS=1"
        return beside_two_hosts(*launcher.split(), PROGRAM, *arguments)

    sizes = ["distributions.sizes=1e5", "distributions.variants=tuned,ceiling", "machine.stream_size=1e5"]
    on_two_hosts("run", "--out=r", "--set=suites=distributions,machine", *(f"--set={s}" for s in sizes), *QUICK)
    assert results_of("r")["context"]["hosts"] == ["first", "second"]
    assert (
        all(list(case["host_times"]) == ["first", "second"] for case in medians("r"))
        and medians("r")[-1]["metric"] == "message"
    )
    run("generate", "points", "--size=20000", "--out=a.h5")
    counting = ["pair-counts", "a.h5", "--bins=lin:0:30:5", "--box=auto"]
    assert json.loads(on_two_hosts("compute", *counting, "--json"))["value"] == value(*counting)
