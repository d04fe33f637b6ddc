"""What a command holds in memory, and what it says when that is too much."""

import resource
import sys

import h5py
import numpy as np
import pytest
from scipy import stats

import metrikos
from support import BUILD, error, peak_megabytes, run, value


def information(table):
    table = np.nan_to_num(table.astype(float))
    return stats.entropy(table.ravel(), np.outer(table.sum(1), table.sum(0)).ravel())


@pytest.mark.parametrize("is_tall", [True, False])
def test_mutual_information_holds_no_long_marginal(is_tall):
    pattern = np.array([[1, 3], [2, 1], [5, 0]], "u1")
    table = np.tile(pattern, (4_000_000, 1))
    np.save("a.npy", table if is_tall else np.ascontiguousarray(table.T))
    megabytes, printed = peak_megabytes("compute", "mutual-information", "a.npy")
    assert megabytes < 100 and float(printed) == pytest.approx(information(pattern), rel=1e-10)


@pytest.mark.parametrize("shape", [(40, 3), (530_000, 2), (2, 530_000)])
def test_an_omitted_cell_of_a_table_counts_as_zero(rng, shape):
    table = np.where(rng.random(shape) < 0.2, np.nan, rng.random(shape))
    np.save("a.npy", table)
    found = metrikos.mutual_information(table, nan_policy="omit")
    assert found == pytest.approx(information(table), rel=1e-10)
    assert value("mutual-information", "a.npy", "--nan=omit", ranks=2) == found
    assert np.isnan(metrikos.mutual_information(table, nan_policy="propagate"))
    table[-1, -1] = -1
    with pytest.raises(ValueError, match=f"negative weight at index .{shape[0] - 1}, {shape[1] - 1}"):
        metrikos.mutual_information(table, nan_policy="omit")


def limit_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (3_000_000, "needs 2.4 GB of memory, more than the 2.0 GB that `ulimit -v` allows"),
        (2_499_000, "more memory than is left of the 2.0 GB that `ulimit -v` allows"),
    ],
)
def test_a_refusal_names_the_limit(rows, message):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("p", (rows, 100), "f8", fillvalue=1)
    assert message in error("compute", "kl", "a.h5", "--pairwise", preexec_fn=limit_address_space)


def test_python_names_the_limit_too():
    script = "import metrikos, numpy; metrikos.pairwise('kl', numpy.ones((1, 10**6)), numpy.broadcast_to(1.0, (400, 10**6)))"
    env = {"PYTHONPATH": str(BUILD / "python"), "OPENBLAS_NUM_THREADS": "1"}
    done = run("-c", script, program=sys.executable, env=env, status=1, preexec_fn=limit_address_space)
    assert "`ulimit -v` allows" in done.stderr.splitlines()[-1] and "Kokkos" not in done.stderr
