"""Runs a suite's distributed driver under SimGrid's SMPI, on a cluster made from a machine file."""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from metrikos.tools import UsageError
from metrikos.tools.study.config import Machine, read_machine

SIZES = {"distributions": 1_000_000, "points": 50_000, "strings": 10_000, "joins": 20_000}
DATA = {
    "points": ["uniform", "clustered", "lattice"],
    "strings": ["words", "names", "addresses"],
    "joins": ["names", "words", "addresses"],
    "distributions": ["uniform"],
}
"""The kinds of generated input. The first is the default."""
BYTES_EACH = {"distributions": 17, "points": 300, "strings": 700, "joins": 1500}
"""Of memory, for an element, a point, or a string that a rank holds."""
RANK_BYTES = 3e6
MOST_RANKS = 4096


def count(text: str) -> int:
    """A whole number, which may be written as 5e4."""
    value = float(text)
    if not (1 <= value <= 2**50 and value.is_integer()):
        raise ValueError(text)
    return int(value)


def counts(text: str) -> list[int]:
    return sorted({count(word) for word in text.split(",")})


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/simulate", description=__doc__)
    add = parser.add_argument
    add("suite", choices=SIZES)
    add("--ranks", type=counts, default=[8, 64], help="a list, such as the default 8,64")
    add("--size", type=count, help="the size at one rank when weak, and the whole size when strong")
    add("--scaling", choices=["weak", "strong"], default="weak", help="weak by default")
    add("--out", type=Path, required=True, help="gets a result folder for each number of ranks")
    add("--machine", type=Path, help="a file with latency_us and bandwidth_gb_s; by default 1 and 12.5")
    add("--ranks-per-node", type=count, default=1, help="they share a node's link; 1 by default")
    add("--data", help="; ".join(f"{suite}: {', '.join(kinds)}" for suite, kinds in DATA.items()))
    add("--repetitions", type=count, default=3, help="3 by default")
    options = parser.parse_args(words)
    options.size = options.size or SIZES[options.suite]
    kinds = DATA[options.suite]
    options.data = options.data or kinds[0]
    if options.data not in kinds:
        parser.error(f"--data for {options.suite} takes {', '.join(kinds)}, not {options.data!r}")
    return options


def machine_of(options: argparse.Namespace) -> Machine:
    machine = read_machine(options.machine) if options.machine else Machine(latency_us=1, bandwidth_gb_s=12.5)
    if not (machine.latency_us and machine.bandwidth_gb_s):
        raise UsageError(f"{options.machine} needs latency_us and bandwidth_gb_s, to describe its network")
    if options.ranks_per_node > (machine.cores_per_node or MOST_RANKS):
        raise UsageError(f"a node has fewer cores than --ranks-per-node {options.ranks_per_node}")
    return machine


def whole_size(options: argparse.Namespace, ranks: int) -> int:
    """As in a study, weak scaling keeps a rank's work the same, so lists grow as the root of the ranks."""
    growth = 1 if options.scaling == "strong" else math.sqrt(ranks) if options.suite == "strings" else ranks
    return round(float(options.size * growth))


def folder_of(options: argparse.Namespace, ranks: int) -> Path:
    data = "" if options.data == DATA[options.suite][0] else f"-{options.data}"
    return Path(options.out, f"simulated-{options.suite}{data}-{options.scaling}-{options.size}-r{ranks}")


def require_room(options: argparse.Namespace, ranks: int) -> None:
    if ranks > MOST_RANKS:
        raise UsageError(f"a simulation has at most {MOST_RANKS} ranks")
    if folder_of(options, ranks).exists():
        raise UsageError(f"{folder_of(options, ranks)} exists; choose another --out")
    copies = math.sqrt(ranks) if options.suite == "strings" else 1
    needed = ranks * RANK_BYTES + whole_size(options, ranks) * copies * BYTES_EACH[options.suite]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    if needed > memory:
        raise UsageError(
            f"{ranks} ranks need about {needed / 1e9:,.0f} GB, all on this machine, which has {memory / 1e9:.0f}"
        )


def platform(machine: Machine, nodes: int, cores: int) -> str:
    """Each node has one link to a switch that never blocks. Its own ranks talk through memory."""
    return f"""<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="n" suffix="" radical="0-{nodes - 1}" speed="1Gf" core="{cores}"
           bw="{machine.bandwidth_gb_s}GBps" lat="{machine.latency_us}us"
           loopback_bw="{10 * cores}GBps" loopback_lat="0.2us"/>
</platform>
"""


def simulate(programs: Path, options: argparse.Namespace, machine: Machine, ranks: int) -> int:
    """Stores one run. Returns 1 for a wrong value."""
    nodes = math.ceil(ranks / options.ranks_per_node)
    arguments = [options.suite, whole_size(options, ranks), options.data, options.repetitions]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false", "METRIKOS_MPI": "0"}
    with tempfile.TemporaryDirectory() as work:
        Path(work, "cluster.xml").write_text(platform(machine, nodes, options.ranks_per_node))
        Path(work, "hosts").write_text("".join(f"n{k // options.ranks_per_node}\n" for k in range(ranks)))
        Path(work, "ranks").symlink_to(programs / "metrikos_simulated_ranks.so")
        # A simulated core is as fast as the real one, and collectives are MPICH's.
        settings = ["--cfg=smpi/host-speed:1Gf", "--cfg=smpi/coll-selector:mpich", "--log=root.thres:error"]
        # For these SimGrid would first find the nodes of each new communicator, by a ring through all its ranks.
        settings += [f"--cfg=smpi/{choice}" for choice in ("bcast:binomial_tree", "allreduce:rdb")]
        # By default a poll costs 100 us for each request, and more each time that any rank's poll fails.
        settings += ["--cfg=smpi/test:1e-6", "--cfg=smpi/grow-injected-times:no"]
        launcher = ["smpirun", "-np", ranks, "-platform", "cluster.xml", "-hostfile", "hosts", *settings]
        command = [str(word) for word in (*launcher, "./ranks", *arguments)]
        done = subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise UsageError(f"the simulation of {ranks} ranks stopped:\n{done.stderr.strip()[-2000:]}")
    simulated = {
        "simulator": subprocess.check_output(["smpirun", "-version"], text=True)
        .strip()
        .replace(" version", ""),
        "machine": options.machine.stem if options.machine else "",
        "latency_us": machine.latency_us,
        "bandwidth_gb_s": machine.bandwidth_gb_s,
        "nodes": nodes,
        "suite": "strings" if options.suite == "joins" else options.suite,
    } | {key: getattr(options, key) for key in ("ranks_per_node", "scaling", "size")}
    folder = folder_of(options, ranks)
    recorder = [str(programs / "metrikos_record_simulation"), str(folder), str(ranks), json.dumps(simulated)]
    status = subprocess.run(recorder, input=done.stdout, env=environment, text=True).returncode
    if status < 2:
        print((folder / "summary.md").read_text(encoding="utf-8"), flush=True)
    return status


def main(programs: Path, words: list[str]) -> int:
    options = parse(words)
    try:
        machine = machine_of(options)
        for ranks in options.ranks:
            require_room(options, ranks)
        options.out.mkdir(parents=True, exist_ok=True)
        statuses = []
        for ranks in options.ranks:
            print(f"metrikos: simulating {ranks} ranks into {folder_of(options, ranks)}", file=sys.stderr)
            statuses.append(simulate(programs, options, machine, ranks))
        return max(statuses)
    except (UsageError, OSError) as error:
        print(f"metrikos: error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
