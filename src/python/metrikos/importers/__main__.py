"""The program runs this, and shows its standard output as notes, and the last line of its errors."""

import argparse
import ctypes
import errno
import importlib
import os
import resource
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from metrikos.importers import InputError, Request


class Format(NamedTuple):
    module: str
    packages: tuple[str, ...] = ()


FORMATS = {
    "Parquet": Format("parquet", ("pyarrow",)),
    "Feather": Format("feather", ("pyarrow",)),
    "a workbook": Format("workbook", ("python-calamine",)),
    "Matrix Market": Format("matrix_market", ("scipy",)),
    "a NumPy archive": Format("npz"),
    "DCD": Format("trajectory", ("chemfiles",)),
    "XTC": Format("trajectory", ("chemfiles",)),
    "TRR": Format("trajectory", ("chemfiles",)),
    "GRO": Format("trajectory", ("chemfiles",)),
    "PDB": Format("trajectory", ("chemfiles",)),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--purpose", choices=["read", "keep", "describe", "export"])
    parser.add_argument("--format", choices=FORMATS)
    parser.add_argument("--selector", default="")
    parser.add_argument("--key", action="append", default=[])
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--header")
    parser.add_argument("--allows-gaps", action="store_true")
    parser.add_argument("--total-words")
    parser.add_argument("--score", help="the name of the third column of matches")
    parser.add_argument("--sample", action="store_true", help="the matches are those of a dry run")
    parser.add_argument("--shown-as", help="what messages call the output")
    parser.add_argument("paths", nargs="*", help="an input and its output, for each input")
    return parser.parse_args()


class WithoutPandas:
    """pyarrow imports pandas wherever it finds it, which takes longer than converting most files."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def prepare_process() -> None:
    set_parent_death_signal = 1  # PR_SET_PDEATHSIG
    ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
    # An h5py that was built with MPI would take this process for the rank that started it.
    for name in [name for name in os.environ if name.startswith(("OMPI_", "PMI_", "PMIX_"))]:
        del os.environ[name]
    os.environ.setdefault("HDF5_USE_FILE_LOCKING", "FALSE")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread takes address space, and none is used
    sys.meta_path.insert(0, WithoutPandas())


def require_packages(packages: tuple[str, ...], doing: str) -> None:
    lacking = []
    for package in packages:
        try:
            importlib.import_module(package.replace("-", "_"))
        except ModuleNotFoundError:
            lacking.append(package)
    if lacking:
        command = shlex.join([sys.executable, "-m", "pip", "install", *lacking])
        raise InputError(f"{doing} needs {' and '.join(lacking)}; run: {command}")


@contextmanager
def explained(doing: str, destination: str) -> Iterator[None]:
    """Turns whatever a library raises into a message."""
    try:
        yield
    except InputError:
        raise
    except ModuleNotFoundError as error:
        require_packages((str(error.name).partition(".")[0],), doing)
        raise
    except Exception as error:
        if isinstance(error, MemoryError) or "failed to map segment" in str(error):
            limit = resource.getrlimit(resource.RLIMIT_AS)[0]
            room = (
                "is free"
                if limit == resource.RLIM_INFINITY
                else f"the {limit / 1e6:.0f} MB that `ulimit -v` allows"
            )
            raise InputError(f"{doing} needs more memory than {room}") from None
        for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            if os.strerror(code) in str(error):
                raise InputError(f"cannot write {destination}: {os.strerror(code)}") from None
        raise InputError(f"{doing} failed: {str(error) or type(error).__name__}") from None


def convert(arguments: argparse.Namespace, file: str, copy: str) -> None:
    kind, doing = FORMATS[arguments.format], f"reading {file} as {arguments.format}"
    with explained(doing, arguments.shown_as or f"a copy of {file} in TMPDIR"):
        require_packages((*kind.packages, "h5py"), doing)
        request = Request(
            file,
            arguments.selector,
            arguments.key,
            arguments.purpose,
            arguments.skip,
            arguments.header,
            arguments.allows_gaps,
            arguments.total_words,
        )
        # This version of the format has attributes of any size, and every HDF5 since 1.8 reads it.
        with sys.modules["h5py"].File(copy, "w", libver=("v108", "v108")) as out:
            importlib.import_module(f"metrikos.importers.{kind.module}").convert(request, out)


def export(arguments: argparse.Namespace) -> None:
    """With no paths, it only checks for the packages."""
    doing = f"writing {arguments.shown_as}"
    with explained(doing, arguments.shown_as):
        require_packages(("pyarrow", "h5py"), doing)
        if arguments.paths:
            importlib.import_module("metrikos.importers.matches").write(
                *arguments.paths, arguments.score, arguments.sample
            )


def main() -> None:
    arguments = parse_arguments()
    prepare_process()
    # The program makes the last output, and removes it on a signal that may have come before the line above.
    if arguments.paths and not os.path.exists(arguments.paths[-1]):
        return
    try:
        if arguments.purpose == "export":
            return export(arguments)
        for file, copy in zip(arguments.paths[::2], arguments.paths[1::2], strict=True):
            convert(arguments, file, copy)
    except InputError as error:
        os.write(2, b"\n" + " ".join(str(error).splitlines()).encode(errors="surrogateescape"))
        os._exit(2)  # at a normal exit, HDF5 would complain again of a file that it cannot close


if __name__ == "__main__":
    main()
