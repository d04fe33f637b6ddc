"""How many threads a call uses, and Ctrl-C."""

import sys

import pytest

from support import BUILD, run

START = """
import os, signal, sys, threading
import numpy as np
import metrikos
rng = np.random.default_rng(1)
def threads(): return len(os.listdir("/proc/self/task"))
"""
ENV = {"PYTHONPATH": str(BUILD / "python"), "OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
#: Each would take minutes.
ENDLESS = {
    "pair counts": "x = rng.random((3_000_000, 3)); call = lambda: metrikos.pair_counts(x, np.linspace(0, 2, 5000))",
    "matches": "x = ['ab' * 20 + str(k) for k in range(600_000)]; call = lambda: metrikos.jaro_matches(x, top_k=1)",
    "long strings": "x = ['abc' * 30_000 + str(k) for k in range(500)]; call = lambda: metrikos.jaro(x)",
    "long edits": "x = ['abc' * 30_000 + str(k) for k in range(100)]; call = lambda: metrikos.osa(x)",
    "rows": "x = np.broadcast_to(rng.random(10**6), (10**6, 10**6)); call = lambda: metrikos.js(x, x[0], axis=1)",
    "pairwise": "x = np.broadcast_to(rng.random(8000), (4000, 8000)); call = lambda: metrikos.pairwise('js', x)",
}


def python(code):
    return run("-c", START + code, program=sys.executable, env=ENV, timeout=120).stdout.split()


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops_a_call_and_the_next_one_works(name):
    code = f"""{ENDLESS[name]}
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    call()
except KeyboardInterrupt:
    print(metrikos.entropy(np.ones(2**20), base=2).round(9))
"""
    assert python(code) == ["20.0"]


def test_a_handler_that_raises_nothing_lets_the_call_finish():
    code = """
x = rng.random((30_000, 3))
seen = []
signal.signal(signal.SIGINT, lambda *_: seen.append(1))
timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
timer.start()
counts = metrikos.pair_counts(x, np.linspace(0, 2, 5000))
timer.join()
print(counts.sum() == 30_000 * 29_999 // 2, len(seen))
"""
    assert python(code) == ["True", "1"]


def test_small_calls_and_one_thread_leave_the_others_asleep():
    code = """
import time
def switches():
    others = [task for task in os.listdir("/proc/self/task") if int(task) != os.getpid()]
    time.sleep(0.5)
    return [line for task in others for line in open(f"/proc/self/task/{task}/status") if line.startswith("voluntary")]
big = rng.random(10**6)
wanted = metrikos.entropy(big)
before = switches()
metrikos.pair_counts(rng.random((500, 3)), [0, 0.1, 0.2])
metrikos.jaro_matches(["ab", "ac"] * 50, top_k=1), metrikos.jaro(["ab", "ac"] * 50)
metrikos.entropy(big[:20_000]), metrikos.entropy(big[:20_000].reshape(-1, 10), axis=1), metrikos.normalize(big[:20_000])
print(switches() == before)
metrikos.set_num_threads(1)
print(metrikos.entropy(big) == wanted, switches() == before)
metrikos.set_num_threads(5)
print(metrikos.entropy(big) == wanted, switches() != before, threads(), metrikos.get_num_threads())
"""
    assert python(code) == ["True"] * 5 + ["5", "5"]


def test_a_call_beside_a_busy_thread_leaves_every_affinity_as_it_was():
    code = """
import hashlib
x, masks = rng.random((400, 200)), {frozenset(os.sched_getaffinity(0))}
threading.Thread(target=hashlib.pbkdf2_hmac, args=("sha256", b"", b"", 10**9), daemon=True).start()
for _ in range(20):
    metrikos.pairwise("kl", x)
    masks |= {frozenset(os.sched_getaffinity(int(task))) for task in os.listdir("/proc/self/task")}
print(threads(), len(masks))
"""
    assert python(code) == ["3", "1"]
