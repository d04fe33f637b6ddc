import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support import FAULTY, PROGRAM, ROOT, command, error, medians, run, wait_for

MACHINE = 'launcher = ["mpirun", "--oversubscribe", "-n", "{ranks}"]\ncores_per_node = 2\n'


def write_study(
    machine=MACHINE, head="ranks_per_node = [1, 2]", suite="distributions", settings="", program=PROGRAM
):
    Path("machine.toml").write_text(machine)
    Path("s.toml").write_text(
        f'machine = "machine.toml"\n{head}\n[builds]\none = "{program}"\n[run]\nrepetitions = 2\nmin_time = 0.001\n'
        f'[run.{suite}]\nsizes = [100]\nvariants = ["tuned"]\n{settings}'
    )


def attempts():
    return sorted(Path("results/s").glob("points/*/*/*/results.json"))


def test_weak_scaling_keeps_the_work_of_a_quadratic_kernel():
    write_study(head='ranks_per_node = [1, 2]\nthreads = [1, 2]\nscaling = ["weak"]', suite="strings")
    assert "3 done" in run("study", "s.toml").stdout
    assert sorted((case["ranks"], case["n"]) for file in attempts() for case in medians(file.parent)[:1]) == [
        (1, 100),
        (1, 100),
        (2, 141),
    ]


def test_only_what_is_missing_runs_again_and_a_change_is_noticed():
    write_study()
    run("study", "s.toml")
    kept, lost = attempts()
    shutil.rmtree(lost.parent)
    assert "1 done, 1 failed" in run("study", "s.toml", "--status", status=1).stdout
    write_study(MACHINE + 'time_limit = "02:00:00"')
    assert "1 of 1" in run("study", "s.toml").stderr and kept in attempts()
    write_study(settings="alpha = 0.5")
    assert "has changed" in error("study", "s.toml")
    assert "2 done" in run("study", "s.toml", "--redo").stdout and len(attempts()) == 4


def test_a_launcher_that_refuses_is_quoted():
    write_study()
    run("study", "s.toml")
    lost = attempts()[0]
    lost.unlink()
    (lost.parents[1] / "job.log").write_text("-----\nmpirun will not run as root.\n\nMore words.\n")
    assert "mpirun will not run as root. - see " in run("study", "s.toml", "--status", status=1).stdout


def test_a_changed_binary_is_noticed():
    shutil.copy(FAULTY, "program")
    write_study(head="", program="program")
    run("study", "s.toml")
    with open("program", "ab") as program:
        program.write(b"\0")
    assert "has changed" in error("study", "s.toml")


def test_a_study_runs_once_at_a_time_and_survives_a_kill():
    write_study(
        'launcher = ["sh", "-c", "touch started; while [ ! -e go ]; do sleep 0.05; done; exec \\"$@\\"", "sh"]\nbinding = []',
        head="",
    )
    first = subprocess.Popen(command("study", "s.toml"))
    wait_for(Path("started").exists)
    assert "another process" in error("study", "s.toml")
    first.terminate()
    first.wait()
    Path("go").touch()
    assert "1 done" in run("study", "s.toml").stdout


def test_values_stay_text_in_the_script():
    odd = "$(touch made); 'x' `touch made`"
    write_study(
        f'launcher = ["sh", "-c", "printenv ODD > seen"]\nbinding = []\n[environment]\nODD = {json.dumps(odd)}',
        head="",
    )
    run("study", "s.toml", status=1)
    assert Path("seen").read_text() == odd + "\n" and not Path("made").exists()


@pytest.mark.parametrize(
    "scheduler, line",
    [
        ("slurm", "#SBATCH --account='my lab'"),
        ("pbs", "#PBS -l select=4:ncpus=1:mpiprocs=1:ompthreads=1\n#PBS"),
    ],
)
def test_a_dry_run_shows_scripts_and_node_hours(scheduler, line):
    write_study(
        f'scheduler = "{scheduler}"\naccount = "my lab"\ntime_limit = "01:30:00"', head="nodes = [1, 4]"
    )
    printed = run("study", "s.toml", "--dry-run").stdout
    assert line in printed and "7.5 node-hours" in printed and not Path("results").exists()


@pytest.mark.parametrize(
    "options, words",
    [
        ({"machine": 'account = "a\\n#SBATCH --x"'}, "one line"),
        ({"machine": "partiton = 1"}, "unknown key"),
        ({"settings": "metric = 'kl'"}, "unknown key"),
        ({"head": "threads = [64]"}, "oversubscribe"),
        ({"program": "none"}, "no program"),
    ],
)
def test_bad_studies_are_refused_before_anything_runs(options, words):
    write_study(**options)
    assert words in error("study", "s.toml") and not Path("results").exists()


@pytest.mark.parametrize("study", sorted(ROOT.glob("configs/study-*.toml")), ids=lambda path: path.name)
def test_shipped_studies_are_valid(study):
    shutil.copytree(ROOT / "configs", "configs")
    for preset in ("openmp", "cuda", "hip"):
        Path(f"build/{preset}/bin").mkdir(parents=True)
        Path(f"build/{preset}/bin/metrikos").symlink_to(PROGRAM)
    assert "node-hours" in run("study", f"configs/{study.name}", "--dry-run").stdout
