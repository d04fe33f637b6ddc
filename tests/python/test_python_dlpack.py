"""Arrays in and out through DLPack. The host array runs everywhere; the others need a GPU."""

import ctypes
import sys
import types
import weakref

import numpy as np
import pytest
from dlpack_arrays import GPU_BUILD, Bare, Library, events_of

import metrikos

VIEWS = {
    "packed": lambda x: x,
    "offset": lambda x: x.reshape(-1)[1:-2].reshape(-1, 3),
    "transposed": lambda x: x.T,
    "strided": lambda x: x[1::2, ::3],
    "many-strides": lambda x: x.reshape(4, 3, 3, 3, 3, 3, 5, 3)[:, :2, :2, :2, :2, :2, :2, :2],
}


def plain_entropy(p, axis=0):
    """Without SciPy, which the bundle's node may lack."""
    shares = p / p.sum(axis, keepdims=True)
    return -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis)


@pytest.fixture(params=["bare", "bare-gpu", "cupy", "torch", "jax"])
def library(request):
    return Library(request.param)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_any_layout_gives_the_bits_of_a_packed_array(library, rng, view, dtype):
    p, q = rng.random((2, 108, 135)).astype(dtype)
    x, y = library.make(p, view), library.make(q, view)
    whole = metrikos.kl(x, y, axis=None)
    assert isinstance(whole, float) and whole == metrikos.kl(view(p), view(q), axis=None)
    for axis in (0, -1):
        got = library.fetch(metrikos.entropy(x, axis=axis))
        np.testing.assert_array_equal(got, metrikos.entropy(view(p), axis=axis), strict=True)
        assert got == pytest.approx(plain_entropy(view(p), axis=axis), rel=1e-5)
    np.testing.assert_array_equal(
        library.fetch(metrikos.normalize(x)), metrikos.normalize(view(p)), strict=True
    )


@pytest.mark.parametrize(
    "dtype", ["bool", "float16", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64))]
)
def test_any_real_dtype_is_read(library, rng, dtype):
    most = 2 if dtype == "bool" else 60000 if dtype == "float16" else np.iinfo(dtype).max
    counts = rng.integers(0, most, 1000, np.uint64).astype(dtype)
    got = library.fetch(metrikos.normalize(library.make(counts)))
    np.testing.assert_array_equal(got, metrikos.normalize(counts), strict=True)
    if dtype.startswith(("int", "float")):
        with pytest.raises(ValueError, match="negative"):
            metrikos.entropy(library.make(np.array([1, -1], dtype)))


def test_every_half_precision_number_is_read(library):
    halves = np.arange(0x7C02, dtype=np.uint16).view(np.float16)
    got = library.fetch(metrikos.normalize(library.make(halves[:-2])))
    np.testing.assert_array_equal(got, metrikos.normalize(halves[:-2].astype(np.float32)))
    for index, words in ((-2, "infinite"), (-1, "NaN")):
        with pytest.raises(ValueError, match=words):
            metrikos.entropy(library.make(halves[[1, index]]))


@pytest.mark.parametrize("name", ["bare", "cupy"])
def test_strides_may_be_negative_or_zero(rng, name):
    library, p = Library(name), rng.random((30, 7))
    assert np.array_equal(
        library.fetch(metrikos.normalize(library.make(p, lambda x: x[::-1, ::-2]))),
        metrikos.normalize(p[::-1, ::-2]),
    )
    repeated = library.make(p[0], lambda x: library.module.broadcast_to(x, (4, 7)))
    assert list(library.fetch(metrikos.entropy(repeated, axis=1))) == pytest.approx([plain_entropy(p[0])] * 4)


@pytest.mark.parametrize("shape", [(40,), (6, 1), (3, 1, 40), ()])
def test_inputs_are_broadcast_and_may_be_mixed_with_host_arrays(library, rng, shape):
    p, q = rng.random((6, 40)).astype(np.float32), np.array(rng.random(shape))
    wanted = metrikos.js(p, q, axis=-1)
    for x, y in ((library.make(p), library.make(q)), (p, library.make(q)), (library.make(p), q.tolist())):
        np.testing.assert_array_equal(library.fetch(metrikos.js(x, y, axis=-1)), wanted, strict=True)


def test_two_views_of_one_array_are_told_apart(library, rng):
    p = rng.random((20, 20))
    x = library.make(p)
    turned = Bare(x._array.T) if isinstance(x, Bare) else x.T
    assert metrikos.kl(x, turned, axis=None) == metrikos.kl(p, p.T, axis=None) > 0


def test_pair_counts(library, rng):
    a, b, edges = rng.random((3, 2000)), rng.random((500, 3)).astype(np.float32), np.linspace(0, 0.3, 7)
    x = library.make(a, lambda x: x.T)
    got = library.fetch(metrikos.pair_counts(x, library.make(edges), box=library.make(np.ones(3))))
    np.testing.assert_array_equal(got, metrikos.pair_counts(a.T, edges, box=1), strict=True)
    assert list(library.fetch(metrikos.pair_counts(b, edges, x))) == list(metrikos.pair_counts(b, edges, a.T))
    assert list(library.fetch(metrikos.pair_counts(library.make(b[:0]), edges))) == [0] * 6


@pytest.mark.parametrize("name", ["bare", "cupy", "torch"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_string_matrix_is_written_to_out(name, dtype):
    library, a, b = Library(name), ["MARTHA", "DWAYNE", None], ["MARHTA", "DUANE"]
    out = library.make(np.full((3, 2), np.nan, dtype))
    assert metrikos.jaro_winkler(a, b, out=out) is out
    assert np.array_equal(library.fetch(out), metrikos.jaro_winkler(a, b, dtype))
    assert library.fetch(metrikos.jaro("DUANE", b, out=library.make(np.zeros(2, dtype))))[1] == 1


@pytest.mark.parametrize(
    "out, words",
    [
        (np.empty((2, 3)), "out is 2 x 3, but must be 2 x 2"),
        (np.empty((2, 2), np.int64), "float32 or float64"),
        (np.empty((2, 2), np.float32), "dtype is float64, but out holds float32"),
        (np.empty((2, 2), order="F"), "C-contiguous"),
        (np.frombuffer(bytes(32)).reshape(2, 2), "writable"),
        ([[0, 0], [0, 0]], "not list"),
    ],
)
def test_a_bad_out_is_refused(out, words):
    with pytest.raises(ValueError, match=words):
        metrikos.jaro(["a", "b"], dtype=float, out=out)


def test_bad_input_is_named(library):
    with pytest.raises(ValueError, match="shapes differ"):
        metrikos.kl(library.make(np.ones(2)), library.make(np.ones(3)))
    with pytest.raises(ValueError, match="qk must hold real numbers"):
        metrikos.kl([1, 1], library.make(np.ones(2, np.complex64)))
    with pytest.raises(ValueError, match="points is 3 x 5"):
        metrikos.pair_counts(library.make(np.ones((3, 5))), [0, 1])
    with pytest.raises(ValueError, match="edges"):
        metrikos.pair_counts(library.make(np.ones((5, 3))), [])


def test_unaligned_elements_are_refused():
    with pytest.raises(ValueError, match="not aligned"):
        metrikos.entropy(Bare(np.frombuffer(bytearray(33), offset=1)))


@pytest.mark.parametrize("device, words", [((2, 1), "CUDA device 1"), ((10, 0), "ROCm"), ((99, 0), "type 99")])
def test_an_array_on_a_device_that_the_build_cannot_read_is_refused(device, words):
    if metrikos._core.is_own_gpu(device[0]):
        pytest.skip("this build reads that device")

    class Elsewhere(Bare):
        def __dlpack_device__(self):
            return device

    with pytest.raises(ValueError, match=f"qk is on .*{words}.* cannot read"):
        metrikos.kl([1, 1], Elsewhere(None))


@pytest.mark.skipif(GPU_BUILD, reason="needs a CPU build")
def test_a_cpu_build_has_no_device():
    with pytest.raises(ValueError, match="runs on the CPU"):
        metrikos.set_device(0)
    assert metrikos.entropy([1]) == 0 and metrikos.get_device() is None


def test_a_producer_from_before_dlpack_1_is_read():
    class Old(Bare):
        def __dlpack__(self, stream=None):
            return self._array.__dlpack__()

    assert metrikos.entropy(Old(np.ones(4)), base=2) == pytest.approx(2)


def test_a_result_is_made_by_the_inputs_library(monkeypatch):
    monkeypatch.setitem(
        sys.modules, "somelib", types.SimpleNamespace(from_dlpack=lambda x: list(np.from_dlpack(x)))
    )
    base = type("Array", (Bare,), {"__module__": "somelib.core"})
    assert metrikos.normalize(type("Derived", (base,), {})(np.ones(2))) == [0.5, 0.5]
    standard = type("Array", (Bare,), {"__array_namespace__": lambda self: np})
    assert isinstance(metrikos.normalize(standard(np.ones(2))), np.ndarray)


def test_counts_that_a_library_would_truncate_are_refused():
    narrow = types.SimpleNamespace(from_dlpack=lambda x: np.from_dlpack(x).astype(np.int32))  # as JAX does
    kind = type("Array", (Bare,), {"__array_namespace__": lambda self: narrow})
    assert list(metrikos.pair_counts(kind(np.zeros((65_536, 3))), [0, 1])) == [2**31 - 2**15]
    with pytest.raises(ValueError, match="overflow"):
        metrikos.pair_counts(kind(np.zeros((65_537, 3))), [0, 1])


def test_a_jax_array_is_not_written_to():
    with pytest.raises(ValueError, match="writable"):
        metrikos.jaro(["a"], out=pytest.importorskip("jax.numpy").zeros((1, 1)))


def test_an_input_is_given_back_after_a_result_or_an_error():
    p = np.ones(4)
    alive = weakref.ref(p)
    result = metrikos.normalize(Bare(p))
    with pytest.raises(ValueError):
        metrikos.kl(Bare(p), [1, 2])
    del p
    assert alive() is None and list(np.from_dlpack(result)) == [0.25] * 4


@pytest.mark.parametrize("name", ["bare", "cupy"])
def test_packed_floats_are_not_copied(event_tool, name):
    Library(name)
    if name == "bare" and GPU_BUILD:
        pytest.skip("a GPU build copies a host array")
    parts = events_of(
        f"""
import tracemalloc
from dlpack_arrays import Library
library = Library({name!r})
p, q = (library.make(np.random.rand(1000, 1000)) for _ in range(2))
turned, out = library.make(np.random.rand(1000, 1000), lambda x: x.T), library.make(np.empty((1000, 1000)))
words = [str(number) for number in range(1000)]
metrikos.entropy([1, 2]), metrikos.jaro("a", "b")
tracemalloc.start()
print("whole"); metrikos.kl(p, q, axis=None)
print("axis"); metrikos.kl(p, q, axis=1)
print("normalize"); result = metrikos.normalize(p)
print("strings"); metrikos.jaro(words, out=out)
print("turned"); metrikos.kl(p, turned, axis=None)
print("end")
assert tracemalloc.get_traced_memory()[1] < 1e6, "NumPy made a copy"
""",
        event_tool,
    )

    def large(part):
        events = parts[part]
        return [(e.kind, e.label) for e in events if e.number >= 4e6 or e.label == "metrikos::pack"]

    assert large("whole") == large("axis") == large("strings") == []
    assert large("normalize") == ([("allocate", "metrikos::result")] if name == "bare" else [])
    assert large("turned") == [("allocate", "metrikos::distributions::q"), ("launch", "metrikos::pack")]


def test_buffers_are_kept_for_small_calls_and_freed_after_a_large_one(event_tool):
    parts = events_of(
        """
from dlpack_arrays import Bare
small, large = Bare(np.ones(10_000, np.uint8)), Bare(np.ones((4000, 10_001), np.uint8)[:, 1:])
def calls():
    metrikos.kl(small, np.ones(10_000)), metrikos.entropy(np.ones((50, 50))), metrikos.normalize(np.ones(99))
calls()
print("again"); calls()
print("large"); metrikos.entropy(large, axis=None)
print("end")
""",
        event_tool,
    )
    assert [event for event in parts["again"] if event.kind == "allocate"] == []
    assert [event.kind for event in parts["large"] if event.number >= 3e8] == ["allocate", "free"]


class Bfloat16(Bare):
    """Like a host tensor of PyTorch's, it has __array__, which fails for this type."""

    dtype = "bfloat16"

    def __array__(self, *arguments, **options):
        raise TypeError("NumPy has no bfloat16")

    def __dlpack__(self):
        capsule = (self._array.astype("f4").view("u4") >> 16).astype("u2").__dlpack__()
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_uint8.from_address(tensor + 20).value = 4  # DLTensor.dtype.code = kDLBfloat
        return capsule


def test_bfloat16_on_the_host_gives_what_f32_gives():
    weights = np.array([[1, 3], [2, 0.5]], "f4")
    found = metrikos.entropy(Bfloat16(weights), axis=1)
    assert type(found) is np.ndarray and found == pytest.approx(metrikos.entropy(weights, axis=1))
