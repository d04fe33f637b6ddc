"""Kokkos is finalised once, where it started, and the process ends quietly with the program's status."""

import pytest
from dlpack_arrays import events_of

IN_A_THREAD = """
def in_a_thread(call):
    thread = threading.Thread(target=call)
    thread.start()
    thread.join()
"""

SCRIPTS = {
    "main-thread": "metrikos.entropy(np.ones(100_000))",
    "another-thread": IN_A_THREAD + "in_a_thread(lambda: metrikos.entropy(np.ones(100_000)))",
    "another-thread-first": IN_A_THREAD + "in_a_thread(lambda: metrikos.entropy([1]))\nmetrikos.entropy([1])",
    "main-thread-first": IN_A_THREAD + "metrikos.entropy([1])\nin_a_thread(lambda: metrikos.entropy([1]))",
    "results-outlive": """
import ctypes
from dlpack_arrays import Library, GPU_BUILD
p = Library("bare-gpu" if GPU_BUILD else "bare").make(np.ones(1000))
kept, capsule, cycle = metrikos.normalize(p), metrikos.normalize(p).__dlpack__(), [metrikos.normalize(p)]
cycle.append(cycle)
ctypes.pythonapi.Py_IncRef(ctypes.py_object(metrikos.normalize(p)))
""",
    "calls-at-exit": """
import atexit
atexit.register(lambda: metrikos.entropy([1, 2]))
class Late:
    def __del__(self, entropy=metrikos.entropy):
        entropy([1, 2])
late = Late()
""",
    "daemons-in-calls": """
points, started = np.random.rand(20_000, 3), threading.Event()
def spin(call):
    while True:
        call()
        started.set()
for call in (lambda: metrikos.pair_counts(points, [0, 0.5]), lambda: metrikos.entropy([1, 2])) * 2:
    threading.Thread(target=spin, args=[call], daemon=True).start()
started.wait()
time.sleep(0.05)
""",
    "forked-child-exits": """
import warnings
from dlpack_arrays import Bare, GPU_BUILD
warnings.simplefilter("ignore", DeprecationWarning)
p = np.ones(100_000)
result = metrikos.normalize(Bare(p))
for calls in (False, True):
    if os.fork() == 0:
        try:
            assert not calls or (metrikos.entropy(p) > 11 and not GPU_BUILD)
        except ValueError as error:
            assert GPU_BUILD and "spawn" in str(error)
        sys.exit(7)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
metrikos.entropy(p)
""",
}


def starts_and_ends(parts):
    return [event for events in parts.values() for event in events if event.kind in ("start", "finalize")]


@pytest.mark.parametrize("name", SCRIPTS)
def test_kokkos_is_finalised_by_the_thread_that_started_it(event_tool, name):
    start, end = starts_and_ends(events_of(SCRIPTS[name] + "\nsys.exit(3)", event_tool, status=3))
    assert (start.kind, end.kind) == ("start", "finalize") and start.number == end.number


def test_an_import_alone_starts_nothing(event_tool):
    assert events_of("metrikos.entropy, metrikos.get_device(), dir(metrikos)", event_tool) == {"": []}


def test_the_kept_buffers_are_freed_before_kokkos_ends(event_tool):
    parts = events_of(
        "from dlpack_arrays import Bare\nmetrikos.normalize(Bare(np.ones(9, int)))\nprint('end')", event_tool
    )
    assert ("free", "metrikos::packed first") in [(event.kind, event.label) for event in parts["end"]]


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing(event_tool, method):
    parts = events_of(
        f"""
import multiprocessing
if __name__ == "__main__":
    pool = multiprocessing.get_context({method!r}).Pool(2)
    values = pool.map(metrikos.entropy, [np.ones(50_000)] * 4)
    pool.close()
    pool.join()
    print("parent")
    assert values == [metrikos.entropy(np.ones(50_000))] * 4
""",
        event_tool,
    )
    assert [event.kind for event in starts_and_ends({"": parts["parent"]})] == ["start", "finalize"]
