"""Jobs that are stopped or killed, and resumed on other ranks."""

import os
import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import command, error, run, wait_for, write_h5

SAVING = ["--checkpoint=saved", "--checkpoint-every=0"]
SAVED = Path("saved")
STOPPED = 75
BINS = "--bins=lin:0:30:12"


def clustered(rng, count):
    """Half of the points are in one clump."""
    points = rng.random((count, 3)) * 100
    points[::2] = 50 + rng.normal(0, 2, (len(points[::2]), 3))
    return points


def write_points(rng):
    write_h5("a.h5", xyz=clustered(rng, 40_000), w=rng.random(40_000))
    write_h5("r.h5", xyz=rng.random((30_000, 3)) * 100)


def write_mocks(rng):
    write_h5("r.h5", xyz=rng.random((10_000, 3)) * 100)
    for k in range(24):
        write_h5(f"mock{k}.h5", xyz=clustered(rng, 3000 + 50 * k))


def write_frames(rng):
    with h5py.File("t.h5", "w") as file:
        file.create_group("h5md").attrs["version"] = [1, 1]
        box = file.create_group("particles/all/box")
        box.attrs.update(dimension=3, boundary=[b"periodic"] * 3)
        box["edges/value"] = 100 + rng.random((60, 1)) * np.ones(3)
        file["particles/all/position/value"] = rng.random((60, 3000, 3)) * 100


def write_words(rng, count=12_000):
    letters = rng.choice(list("abcde"), (count, 14))
    lines = (f"{''.join(word[: 8 + k % 7])},{k % 3}\n" for k, word in enumerate(letters))
    Path("words.csv").write_text("name,town\n" + "".join(lines))


def write_rows(rng):
    with h5py.File("p.h5", "w") as file:
        file.create_dataset("p", data=rng.random((900, 1000)), chunks=(900, 50), compression="lzf")
        file["q"] = rng.random((600, 1000))


PAIRS = ["pair-counts", "a.h5:/xyz", BINS]
NAMES = ["levenshtein", "words.csv:name"]
ROWS = ["js", "p.h5:/p", "p.h5:/q", "--pairwise"]
JOBS = {
    "triclinic": (write_points, [*PAIRS, "r.h5", "--box=100,100,100,80,85,95"]),
    "survey": (write_points, [*PAIRS, "--randoms=r.h5", "--weights=a.h5:/w", "--jackknife=4"]),
    "frames": (write_frames, ["pair-counts", "t.h5", BINS]),
    "mocks": (write_mocks, ["pair-counts", "mock*.h5", "--each", "--randoms=r.h5", BINS]),
    "threshold": (write_words, [*NAMES, "--min-score=0.6", "--block=town"]),
    "best": (write_words, [*NAMES, "--top-k=2"]),
    "groups": (write_words, [*NAMES, "--max-edits=2", "--groups"]),
    "scores": (lambda rng: write_words(rng, 6000), [*NAMES, "--precision=f32"]),
    "matrix": (write_rows, ROWS),
    "nearest": (write_rows, [*ROWS, "--top-k=3"]),
}


def start(*arguments, **options):
    words = command("compute", *arguments)
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def stamp():
    try:
        return SAVED.read_bytes()[:64], SAVED.stat().st_ino
    except FileNotFoundError:
        return None


def wait_for_progress(job, before):
    """Until a save, not counting the making of the file."""
    if before is None:
        wait_for(lambda: stamp() is not None or job.poll() is not None)
        before = stamp()
    wait_for(lambda: stamp() != before or job.poll() is not None)


def stopped_early(*arguments, ranks=1, sent=signal.SIGUSR1, status=STOPPED):
    """The last rank starts with the signal pending, so the job does one step."""
    pending = (
        f"import os, signal, sys; signal.pthread_sigmask(signal.SIG_BLOCK, [{sent:d}]); "
        f"os.kill(os.getpid(), {sent:d}); os.execv(sys.argv[1], sys.argv[1:])"
    )
    job = command("compute", *arguments, "--checkpoint=saved")
    words = [sys.executable, "-S", "-c", pending, *job]
    if ranks > 1:
        words = [*command(*job[1:], ranks=ranks - 1), ":", "-n", "1", *words]
    done = run(*words[1:], program=words[0], status=status)
    if done.returncode != 0:
        assert done.stdout == "" and done.stderr.count("the progress is saved in saved") == 1, done.stderr
    return done


def datasets(name):
    found = {}
    with h5py.File(name) as file:
        file.visititems(lambda path, item: found.update({path: item[()]} if hasattr(item, "shape") else {}))
    return {path: value for path, value in found.items() if not path.startswith("seconds")}


def assert_same_output(name, expected, weighted=False):
    found, wanted = datasets(name), datasets(expected)
    assert found.keys() == wanted.keys()
    for path, value in wanted.items():
        if weighted and np.asarray(value).dtype.kind == "f":
            np.testing.assert_allclose(found[path], value, rtol=1e-7 if "cov" in path else 1e-10, err_msg=path)
        else:
            np.testing.assert_array_equal(found[path], value, err_msg=path)


@pytest.mark.parametrize("name", JOBS)
def test_a_job_that_is_killed_at_random_moments_gives_the_unbroken_result(name, rng):
    write, arguments = JOBS[name]
    write(rng)
    run("compute", *arguments, "--out=whole.h5")
    files = {*os.listdir(), "out.h5"}
    stopped_early(*arguments, "--out=out.h5")
    moments = random.Random()
    for threads in (2, 1, 3):
        before = stamp()
        job = start(
            *arguments, "--out=out.h5", "--force", *SAVING, env=os.environ | {"OMP_NUM_THREADS": str(threads)}
        )
        wait_for_progress(job, before)
        time.sleep(moments.random() * 0.02)
        job.kill()
        notes = job.communicate()[1]
        assert job.returncode in (0, -signal.SIGKILL), notes
        assert before is None or "resuming from saved" in notes
    run("compute", *arguments, "--out=out.h5", "--force", *SAVING, ranks=3)
    assert_same_output("out.h5", "whole.h5", name == "survey")
    assert set(os.listdir()) == files


@pytest.mark.parametrize(
    ("name", "sent"), [("survey", signal.SIGTERM), ("best", signal.SIGXCPU), ("nearest", signal.SIGUSR1)]
)
def test_a_signal_to_one_rank_stops_all_and_one_process_prints_the_rest(name, sent, rng):
    write, arguments = JOBS[name]
    write(rng)
    arguments = [word for word in arguments if not word.startswith("--weights")]
    stopped_early(*arguments, ranks=3, sent=sent)
    assert run("compute", *arguments, *SAVING).stdout == run("compute", *arguments).stdout


@pytest.mark.parametrize("name", ["frames", "mocks", "threshold", "matrix"])
def test_every_run_advances_however_soon_it_is_stopped(name, rng):
    write, arguments = JOBS[name]
    write(rng)
    run("compute", *arguments, "--out=whole.h5")
    saves = []
    while len(saves) < 6 and stopped_early(*arguments, "--out=out.h5", status=None).returncode == STOPPED:
        saves.append(SAVED.read_bytes())
    assert len(set(saves)) == len(saves) > 0
    if SAVED.exists():
        run("compute", *arguments, "--out=out.h5", *SAVING)
    assert_same_output("out.h5", "whole.h5")


def test_a_step_that_does_not_end_is_cut_short(rng):
    write_h5("p.h5", p=rng.random((2000, 4)))
    job = start("kl", "p.h5", "--pairwise", "--checkpoint=saved")
    job.stdout.read(1)  # the rest of this round waits for the pipe
    job.send_signal(signal.SIGUSR1)
    assert job.wait(60) == STOPPED and "the progress is saved" in job.communicate()[1]


def test_a_signal_to_the_importer_too_stops_the_job_and_does_not_fail_it():
    Path("a.npz").write_bytes(b"PK\3\4")
    Path("python").write_text(
        f"#!{sys.executable}\nimport ctypes, os, time\n"
        f"ctypes.CDLL(None).prctl(1, 9); os.killpg(0, {signal.SIGUSR1:d}); time.sleep(60)"
    )
    Path("python").chmod(0o755)
    slow = {"METRIKOS_PYTHON": os.path.abspath("python"), "TMPDIR": os.getcwd()}
    run("compute", "js", "a.npz", "--pairwise", *SAVING, env=slow, start_new_session=True, status=STOPPED)
    assert sorted(os.listdir()) == ["a.npz", "python"]


def test_other_jobs_and_damaged_files_are_refused_and_left_alone(rng):
    write_points(rng)
    stopped_early(*PAIRS)
    whole = SAVED.read_bytes()

    def refusal(*arguments, contents=whole):
        SAVED.write_bytes(contents)
        message = error("compute", *arguments, *SAVING, "--out=out.h5")
        assert SAVED.read_bytes() == contents and sorted(os.listdir()) == ["a.h5", "r.h5", "saved"]
        return message

    assert "--bins was 'lin:0:30:12', not 'lin:0:31:12'" in refusal(*PAIRS[:2], "--bins=lin:0:31:12")
    assert "did not have --norm" in refusal(*PAIRS, "--norm=l1")
    for place in (22, 25, 35, 41, 50, 70, len(whole) // 2, len(whole) - 1):
        flipped = whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]
        assert "is damaged" in refusal(*PAIRS, contents=flipped)
    for size in (30, len(whole) // 2, len(whole) - 1):
        assert "cut short" in refusal(*PAIRS, contents=whole[:size])
    for text in (b"", b"x,y,z\n" * 100):
        assert "is not a checkpoint" in refusal(*PAIRS, contents=text)
    times = os.stat("a.h5")
    with h5py.File("a.h5", "r+") as file:
        file["xyz"][123, 1] += 1e-9
    os.utime("a.h5", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "the checksum of a.h5" in refusal(*PAIRS)


def test_a_change_behind_a_link_or_a_virtual_dataset_is_refused(rng):
    write_points(rng)
    layout = h5py.VirtualLayout((40_000, 3), float)
    layout[:] = h5py.VirtualSource("a.h5", "xyz", (40_000, 3))
    with h5py.File("virtual.h5", "w") as file:
        file.create_virtual_dataset("xyz", layout)
    write_h5("link.h5", xyz=h5py.ExternalLink("virtual.h5", "xyz"))
    stopped_early("pair-counts", "link.h5", BINS)
    with h5py.File("a.h5", "r+") as file:
        file["xyz"][0, 0] = 1
    assert "the checksum of link.h5" in error("compute", "pair-counts", "link.h5", BINS, *SAVING)


def test_a_matrix_is_not_copied_and_what_its_file_has_lost_is_computed_again(rng):
    write_rows(rng)
    run("compute", *ROWS, "--out=whole.h5")
    stopped_early(*ROWS, "--out=out.h5")
    assert SAVED.stat().st_size < 10_000
    assert "give the same --out" in error("compute", *ROWS, "--out=out.csv", *SAVING)
    with open("out.h5.partial", "r+b") as file:
        file.write(bytes(10_000))
    assert "computed again" in run("compute", *ROWS, "--out=out.h5", *SAVING).stderr
    assert_same_output("out.h5", "whole.h5")


def test_the_file_stays_if_the_output_fails_and_a_failed_save_ends_the_job(rng):
    write_words(rng)
    arguments = JOBS["best"][1]
    with open("/dev/full", "w") as full:
        failed = subprocess.run(command("compute", *arguments, *SAVING), stdout=full, stderr=subprocess.PIPE)
    assert failed.returncode == 2 and SAVED.exists()
    SAVED.unlink()
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))}
    assert "cannot write the checkpoint saved" in error("compute", *arguments, *SAVING, **limited)


def test_bad_requests_and_dry_runs_leave_no_file(rng):
    write_points(rng)
    assert "--pairwise" in error("compute", "entropy", "a.h5:/w", *SAVING)
    assert "0 or more" in error("compute", *PAIRS, "--checkpoint=saved", "--checkpoint-every=-1")
    assert "both" in error("compute", *PAIRS, "--checkpoint=./out.h5", "--out=out.h5")
    assert "cannot write the checkpoint no/saved" in error("compute", *PAIRS, "--checkpoint=no/saved")
    run("compute", *PAIRS, *SAVING, "--dry-run")
    assert "half" in error("compute", *PAIRS, "--box=10", *SAVING)
    assert sorted(os.listdir()) == ["a.h5", "r.h5"]
