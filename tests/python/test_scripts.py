"""What the entry points print, and what CI makes of a skipped test."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from support import ROOT, run


def shell(script, **options):
    source = ROOT / "scripts/lib/common.sh"
    return run("-euc", f'source "$0"; {script}', source, program="bash", env={"TMPDIR": os.getcwd()}, **options)


def test_a_step_that_works_prints_one_line_and_keeps_no_log():
    done = shell("talk() { echo out; echo err >&2; }; step talking talk")
    assert done.stdout == "" and re.fullmatch(r"metrikos: talking \.\.\. done in \d+ s\n", done.stderr)
    assert not os.listdir()


def test_a_step_that_fails_stops_there_and_shows_its_log():
    done = shell("work() { seq 100; (exit 3); touch later; }; step working work; touch after", status=3)
    log = re.search("the whole log is in (.+)", done.stderr)[1]
    assert "working ... failed\n61\n" in done.stderr and len(Path(log).read_text().split()) == 100
    assert os.listdir() == [Path(log).name]


def test_a_long_step_shows_its_progress():
    """Each line that is read here moves the clock on by 15 seconds."""
    lines = r"[ 40%%] Building\nwarning\npmstatus:cmake:72.5:Unpacking\n"
    script = f'read() {{ builtin read "$@" && SECONDS=$((SECONDS + 15)); }}; printf "{lines}" | progress'
    assert shell(script).stderr == " 40% . 72%"


def test_a_build_folder_finds_what_was_installed_after_it_was_configured():
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(late NONE)\n"
        "find_file(TOOL tool PATHS ${PROJECT_SOURCE_DIR} NO_DEFAULT_PATH)\n"
    )
    shell("look_again build; cmake -G Ninja -B build; touch tool; look_again build")
    assert f"TOOL:FILEPATH={Path.cwd()}/tool" in Path("build/CMakeCache.txt").read_text()


@pytest.mark.parametrize(
    "skip", ["def test(): pytest.skip({!r})", "pytest.skip({!r}, allow_module_level=True)"]
)
def test_only_an_expected_skip_passes(skip):
    for name in ("conftest.py", "support.py"):
        shutil.copy(ROOT / "tests/python" / name, name)
    Path("test_other.py").write_text("def test(): pass")
    for reason, passes in (("needs a GPU", True), ("needs Slurm", False)):
        Path(f"test_{passes}.py").write_text("import pytest\n" + skip.format(reason))
        env = {"METRIKOS_EXPECTED_SKIPS": "needs a GPU", "METRIKOS_TEST_PASS": ""}
        done = run("-m", "pytest", program=sys.executable, env=env, status=None)
        assert (done.returncode == 0) == passes == ("was not expected" not in done.stdout)
