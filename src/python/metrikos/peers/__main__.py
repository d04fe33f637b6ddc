"""Serves the harness: a line of JSON for each request and answer, on the socket that is standard input."""

import dataclasses
import importlib
import json
import os
import socket
import sys
import time
from typing import Any

import numpy as np

from metrikos.peers import Workload

_FOLDERS = {"axes": "distributions"}


class Server:
    def __init__(self, settings: Workload) -> None:
        self.channel = socket.socket(fileno=0).makefile("rwb")
        self.settings = settings
        self.cpus = os.sched_getaffinity(0)
        self.forget({})

    def forget(self, _: dict[str, Any]) -> None:
        self.work = self.settings
        self.prepared: dict[str, Any] = {}
        self.results: dict[str, Any] = {}

    def load(self, request: dict[str, Any]) -> None:
        arrays = [np.empty(array["shape"], array["dtype"]) for array in request["arrays"]]
        for array in arrays:
            self.channel.readinto(array.reshape(-1).data)
        self.work = dataclasses.replace(
            self.settings, arrays=arrays, strings=request["strings"], parameters=request["parameters"]
        )

    def prepare(self, request: dict[str, Any]) -> dict[str, Any]:
        self.suite = importlib.import_module(
            f"metrikos.peers.{_FOLDERS.get(request['suite'], request['suite'])}"
        )
        self.work.metric, self.work.precision = request["metric"], request["precision"]
        peer = self.prepared[request["variant"]] = getattr(self.suite, request["variant"].replace("-", "_"))(
            self.work
        )
        return {"version": f" ({peer.version})" if peer.version else ""}

    def poison(self, request: dict[str, Any]) -> None:
        """Overwrites the last result: the next may reuse its memory, and must not pass by inheriting its values."""
        last = self.results.pop(request["variant"], None)
        if isinstance(last, np.ndarray) and last.flags.writeable and last.dtype.kind in "fiu":
            last.fill(np.nan if last.dtype.kind == "f" else np.iinfo(last.dtype).max)

    def time(self, request: dict[str, Any]) -> dict[str, Any]:
        peer = self.prepared[request["variant"]]
        self.results.pop(request["variant"], None)
        peer.before()
        cpus, cpu_start, start = len(os.sched_getaffinity(0)), time.process_time(), time.perf_counter()
        result = peer.call()
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        self.results[request["variant"]] = result
        return {"seconds": seconds, "cpu_seconds": cpu_seconds, "cpus": cpus}

    def value(self, request: dict[str, Any]) -> dict[str, Any]:
        return {
            "value": [repr(float(x)) for x in self.suite.summarize(self.results[request["variant"]], self.work)]
        }

    def serve(self) -> None:
        for line in self.channel:
            request = json.loads(line)
            # Under OMP_PROC_BIND, an OpenMP library pins this thread as it loads, and every other peer's threads
            # would inherit that one core. OpenMP's own workers stay bound.
            os.sched_setaffinity(0, self.cpus)
            try:
                answer = getattr(self, request["do"])(request) or {}
            except ModuleNotFoundError as error:
                answer = {"failure": f"{error.name} is not installed"}
            except Exception as error:  # whatever a peer raises is its reason for being absent
                answer = {"failure": (str(error) or type(error).__name__).splitlines()[0].rstrip(".")}
            self.channel.write(json.dumps(answer).encode() + b"\n")
            self.channel.flush()


if __name__ == "__main__":
    threads, isa, backend = sys.argv[1:]
    os.dup2(2, 1)  # standard output belongs to the table
    for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"):
        os.environ[name] = threads
    Server(Workload(int(threads), isa, backend.lower())).serve()
