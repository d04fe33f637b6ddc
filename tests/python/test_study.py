import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from metrikos.tools.results import load
from support import FAULTY, PROGRAM, ROOT, command, error, medians, run, wait_for

MACHINE = "cores_per_node = 2\n"


ALONE = "launcher = []\nbinding = []\n"
WAITS = 'launcher = ["sh", "-c", "touch started; while [ ! -e go ]; do sleep 0.05; done; exec \\"$@\\"", "sh"]\nbinding = []'


def write_study(
    machine=MACHINE,
    head="ranks_per_node = [1, 2]",
    suite="distributions",
    settings="",
    program=PROGRAM,
    general="",
    size=100,
):
    Path("machine.toml").write_text(machine)
    Path("s.toml").write_text(
        f'machine = "machine.toml"\n{head}\n[builds]\none = "{program}"\n[run]\nrepetitions = 2\nmin_time = 0.001\n{general}\n'
        f'[run.{suite}]\nsizes = [{size}]\nvariants = ["tuned"]\n{settings}'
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
    write_study(WAITS, head="")
    first = subprocess.Popen(command("study", "s.toml"))
    wait_for(Path("started").exists)
    assert "another process" in error("study", "s.toml")
    first.terminate()
    first.wait()
    Path("go").touch()
    assert "1 done" in run("study", "s.toml").stdout


def test_the_job_of_a_killed_study_keeps_the_lock_until_it_ends():
    write_study(WAITS, head="")
    first = subprocess.Popen(command("study", "s.toml"))
    wait_for(lambda: len(list(Path("results/s").glob(".lock-*"))) == 2)
    first.kill()
    first.wait()
    assert "another process" in error("study", "s.toml")
    Path("go").touch()
    wait_for(lambda: "1 done" in run("study", "s.toml", status=None).stdout)
    assert len(attempts()) == 1 and sorted(os.listdir("results/s")) == ["points", "study.json"]
    Path("results/s/.lock-login-2-77-1").touch()
    assert "77 on login-2; if that has ended, remove results/s/.lock-login-2-77-1" in error("study", "s.toml")


def test_a_retry_clears_what_a_killed_job_left():
    write_study(ALONE, head="", general='generate_in = "file"', size=2e6)
    Path("s.toml").write_text(Path("s.toml").read_text().replace("0.001", "100"))
    first = subprocess.Popen(command("study", "s.toml"), start_new_session=True)
    wait_for(lambda: list(Path().glob("results/**/scratch/input.h5")))
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    write_study(ALONE, head="", general='generate_in = "file"', size=2e6)
    assert "1 done" in run("study", "s.toml", "--redo").stdout
    assert not list(Path().glob("results/**/scratch")) and medians(attempts()[0].parent)[0]["read_time"] > 0


def test_an_empty_result_is_run_again():
    write_study(ALONE, head="")
    run("study", "s.toml")
    attempts()[0].write_text("")
    assert "1 failed" in run("study", "s.toml", "--status", status=1).stdout
    assert "1 done" in run("study", "s.toml").stdout and len(load(Path("results/s"))) == 1


def test_a_result_with_too_few_ranks_does_not_count():
    write_study(ALONE + "cores_per_node = 2")
    assert "it ran on 1 rank(s), not 2" in run("study", "s.toml", status=1).stdout
    assert [own.point["ranks"] for own in load(Path("results/s"))] == [1]


def write_nodes(script, hosts):
    """The launcher is a script, which gets the host and then the command. `place` makes a run that host's."""
    place = 'place() { "$@" && for out; do :; done && sed -i "s/\\"$(uname -n)\\"/\\"$host\\"/" "$out/results.json"; }'
    Path("launch").write_text(f"{place}\nhost=$1; shift\n{script}")
    machine = f'launcher = ["sh", "launch"]\non_host = ["{{host}}"]\nbinding = []\nhosts = {json.dumps(hosts)}'
    write_study(machine, head="each_node = true")


def test_each_node_has_its_own_run_and_one_that_is_down_is_named():
    write_nodes('[ $host != n2 ] || [ -e up ] || { echo "no route"; exit 1; }; place "$@"', ["n1", "n2", "n3"])
    assert "on 1 of 3 nodes (n2). n2: no route" in run("study", "s.toml", status=1).stdout
    assert [own.host for own in load(Path("results/s"))] == ["n1", "n3"]
    assert re.search(r"^n2 +missing", run("check", "results/s", status=1).stdout, re.MULTILINE)
    Path("up").touch()
    assert "1 done" in run("study", "s.toml").stdout and len(load(Path("results/s"))) == 3
    assert "0 of 1 points" in run("study", "s.toml", "--dry-run").stdout


def test_a_launcher_that_ignores_the_host_does_not_pass_the_nodes():
    write_nodes('exec "$@"', ["n1", "n2"])
    assert "on 2 of 2 nodes" in run("study", "s.toml", status=1).stdout
    assert run("check", "results/s", status=1).stdout.count("on_host") == 2


def test_a_node_that_hangs_is_stopped_with_the_study_and_holds_up_no_other():
    write_nodes('[ $host != n1 ] || { echo $$ > hung; exec sleep 100; }; place "$@"; touch ended', ["n1", "n2"])
    study = subprocess.Popen(command("study", "s.toml"))
    wait_for(lambda: Path("ended").exists() and Path("hung").exists())
    study.terminate()
    study.wait()
    assert not Path("/proc", Path("hung").read_text().strip()).exists()
    assert "on 1 of 2 nodes (n1)" in run("study", "s.toml", "--status", status=1).stdout


def test_instruction_sets_and_repeats_are_axes():
    write_study(ALONE, head='isa = ["scalar", "simt"]')
    run("study", "s.toml")
    write_study(ALONE, head='isa = ["scalar", "simt"]\nrepeats = 2')
    assert "2 of 2" in run("study", "s.toml").stderr
    runs = load(Path("results/s"))
    assert [(own.point["build"], own.context["isa"], own.point["repeat"]) for own in runs] == [
        (f"one {isa}", isa, repeat) for repeat in (1, 2) for isa in ("scalar", "simt")
    ]
    assert all(
        own.context["config"]["generate_in"] == "memory" and own.cases[0]["read_time"] == 0 for own in runs
    )


def test_paths_are_extended():
    write_study(
        'launcher = ["sh", "-c", "printenv A B C > seen"]\nbinding = []\n'
        '[prepend_path]\nA = "${B}/$(touch made) $B"\nC = "c"\n[append_path]\nB = "`touch made`"',
        head="",
    )
    run("study", "s.toml", status=1, env={"A": "a", "B": "b", "C": ""})
    assert Path("seen").read_text() == "b/$(touch made) b:a\nb:`touch made`\nc\n" and not Path("made").exists()


@pytest.mark.parametrize("directives, one_thread", [([], True), (["--hint=nomultithread"], False)])
def test_a_script_asks_for_cores_unless_told_how(directives, one_thread):
    write_study(f'scheduler = "slurm"\ndirectives = {json.dumps(directives)}', head="")
    assert ("#SBATCH --threads-per-core=1\n" in run("study", "s.toml", "--dry-run").stdout) == one_thread


def test_srun_does_not_get_the_default_binding_of_mpirun():
    write_study('scheduler = "slurm"\nlauncher = ["srun"]')
    printed = run("study", "s.toml", "--dry-run").stdout
    assert "srun " in printed and "--bind-to" not in printed


def test_oversubscribe_reaches_the_launcher(monkeypatch):
    for name in ("OMPI_MCA_rmaps_base_oversubscribe", "PRTE_MCA_rmaps_default_mapping_policy"):
        monkeypatch.delenv(name)
    launcher = 'launcher = ["mpirun", "-host", "localhost:1", "-n", "{ranks}"]'
    write_study(f"cores_per_node = 1\n{launcher}", head="ranks_per_node = 2\noversubscribe = true")
    assert "1 done" in run("study", "s.toml").stdout


def test_a_dry_run_shows_memory_and_disk():
    machine = 'scheduler = "slurm"\nmemory_gb = 100\ngpus_per_node = 4\ndisk_gb = 0.2'
    head = 'nodes = [1, 2]\nranks_per_node = 4\nscaling = "weak"'
    write_study(machine, head, size=1e9)
    printed = run("study", "s.toml", "--dry-run").stdout
    assert printed.count("64.2 GB       16.0 GB      0 B") == 2
    write_study(machine, head, size=1e6, general='generate_in = "file"')
    assert "192 MB in all, and up to 192 MB on disk at once" in run("study", "s.toml", "--dry-run").stdout


@pytest.mark.parametrize(
    "machine, options, words",
    [
        ("memory_gb = 15", {"size": 1e9}, "about 16.1 GB of memory a node, but a node has 15.0 GB"),
        ("memory_gb = 99\ngpus_per_node = 1\ngpu_memory_gb = 8", {"size": 1e9}, "about 16.0 GB on a GPU"),
        ("disk_gb = 0.01", {"size": 1e6, "general": 'generate_in = "file"'}, "16.0 MB of disk at once"),
        ('scheduler = "slurm"', {"size": 1e15, "general": 'generate_in = "file"'}, "is free for"),
    ],
)
def test_what_cannot_fit_is_refused(machine, options, words):
    write_study(machine, head="", **options)
    assert words in error("study", "s.toml", "--dry-run") and words in error("study", "s.toml")
    assert not Path("results").exists()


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
        ({"settings": "metrics = 'entopy'"}, "entopy"),
        ({"head": 'isa = ["avx3"]'}, "avx512"),
        ({"head": 'isa = ["avx2"]', "general": 'isa = "avx2"'}, "not as both"),
        ({"head": "repeats = 2_000_000_000"}, "at most 10000 points"),
        ({"machine": 'scheduler = "slurm"\ndirectives = ["-J it\'s"]'}, "unfinished quote"),
        ({"head": "threads = [64]"}, "oversubscribe"),
        ({"head": "each_node = true\nnodes = 4"}, "machine file's hosts"),
        ({"machine": 'hosts = ["../n1"]'}, "not a host's name"),
        ({"machine": 'on_host = ["-w"]'}, "needs {host}"),
        ({"program": "none"}, "no program"),
    ],
)
def test_bad_studies_are_refused_before_anything_runs(options, words):
    write_study(**options)
    assert words in error("study", "s.toml") and not Path("results").exists()


@pytest.mark.parametrize("study", sorted(ROOT.glob("configs/study-*.toml")), ids=lambda path: path.name)
def test_shipped_studies_fit_and_need_no_builds_for_a_dry_run(study):
    shutil.copytree(ROOT / "configs", "configs")
    assert "Inputs written: 0 B" in run("study", f"configs/{study.name}", "--dry-run").stdout


@pytest.mark.parametrize("machine", sorted(ROOT.glob("configs/machines/*.toml")), ids=lambda path: path.name)
def test_shipped_machines_give_scripts_that_parse(machine):
    write_study(machine.read_text(), head="each_node = true" * (machine.stem in ("pbs", "amd")))
    script = run("study", "s.toml", "--dry-run").stdout.partition("\nPoint ")[0]
    assert str(PROGRAM) in script and run("-n", program="bash", input=script).stderr == ""
    # Alone, this binding gives one GPU to all ranks whose cores are near it.
    assert "--gpu-bind=closest" not in script or "--gpus-per-task=1" in script
