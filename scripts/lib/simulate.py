"""Runs a suite's distributed driver under SimGrid's SMPI, on a cluster made from a machine file."""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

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
BINS = "lin:0:20:100"
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false", "METRIKOS_MPI": "0"}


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
    add("--scaling", choices=["weak", "strong"], help="weak, but strong for an --input with no --box")
    add("--out", type=Path, required=True, help="gets a result folder for each number of ranks")
    add("--machine", type=Path, help="a file with latency_us and bandwidth_gb_s; by default 1 and 12.5")
    add("--ranks-per-node", type=count, default=1, help="they share a node's link; 1 by default")
    add("--data", help="; ".join(f"{suite}: {', '.join(kinds)}" for suite, kinds in DATA.items()))
    add("--input", action="append", default=[], help="your own data; twice for p and q, or for two lists")
    add("--box", help="of the --input points: none (the default), auto, a periodic side, or three")
    add("--bins", help=f"of pairs; {BINS} by default")
    add("--repetitions", type=count, default=3, help="3 by default")
    return parser.parse_args(words)


def complete(options: argparse.Namespace) -> None:
    """Refuses options that do not go together, and fills in the defaults."""
    suite, kinds = options.suite, DATA[options.suite]
    if suite != "points" and (options.box or options.bins):
        raise UsageError(f"--box and --bins are for points, not for {suite}")
    if options.box and not options.input:
        raise UsageError("--box is for an --input; generated points get a box of a fixed density")
    if options.input and (options.size or options.data):
        raise UsageError("--size and --data describe generated data, so they do not go with --input")
    if len(options.input) > (1 if suite == "points" else 2):
        raise UsageError(f"{suite} takes {'one --input' if suite == 'points' else 'at most two of --input'}")
    if options.data not in (None, *kinds):
        raise UsageError(f"--data for {suite} takes {', '.join(kinds)}, not {options.data!r}")
    if options.input and suite != "points" and options.scaling == "weak":
        raise UsageError(f"an --input of {suite} cannot be tiled for weak scaling; only periodic points can")
    options.box, options.bins = options.box or "none", options.bins or BINS
    options.scaling = options.scaling or (
        "strong" if options.input and options.box in ("none", "0") else "weak"
    )
    options.size = options.size or SIZES[suite]
    options.data = Path(options.input[0].split(":")[0]).stem if options.input else options.data or kinds[0]


def stage(programs: Path, options: argparse.Namespace, folder: str) -> dict[str, Any] | None:
    """Reads the inputs into the folder. Returns the job of src/simulate/workloads.hpp, or None after an error
    that has been printed."""
    given = [folder, options.suite, options.scaling, options.bins, options.box, *options.input]
    done = subprocess.run(
        [programs / "metrikos_stage_simulation", *given], env=ENVIRONMENT, stdout=subprocess.PIPE
    )
    if done.returncode != 0:
        return None
    job: dict[str, Any] = json.loads(done.stdout)
    if 0 in job.get("sizes", []):
        raise UsageError(f"{options.input[job['sizes'].index(0)]} is empty")
    name = "your data" if options.input and options.suite != "points" else options.data
    return job | {"suite": options.suite, "data": name, "folder": folder, "repetitions": options.repetitions}


def suite_table(options: argparse.Namespace, job: dict[str, Any]) -> dict[str, Any]:
    """What a run's config would say, by which reports tell workloads apart."""
    table: dict[str, Any] = {"inputs": options.input} if options.input else {}
    if options.suite == "points":
        table |= {"box": job.get("box", 0)} if options.input else {"data": [options.data]}
        table["bins"] = [options.bins]
    return table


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
    data = "" if options.data == DATA[options.suite][0] and not options.input else f"-{options.data}"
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


def simulate(
    programs: Path, options: argparse.Namespace, machine: Machine, job: dict[str, Any], ranks: int
) -> int:
    """Stores one run. Returns 1 for a wrong value."""
    nodes = math.ceil(ranks / options.ranks_per_node)
    with tempfile.TemporaryDirectory() as work:
        Path(work, "cluster.xml").write_text(platform(machine, nodes, options.ranks_per_node))
        Path(work, "hosts").write_text("".join(f"n{k // options.ranks_per_node}\n" for k in range(ranks)))
        Path(work, "job.json").write_text(json.dumps(job | {"size": whole_size(options, ranks)}))
        Path(work, "input").symlink_to(job["folder"])
        Path(work, "ranks").symlink_to(programs / "metrikos_simulated_ranks.so")
        # A simulated core is as fast as the real one, and collectives are MPICH's.
        settings = ["--cfg=smpi/host-speed:1Gf", "--cfg=smpi/coll-selector:mpich", "--log=root.thres:error"]
        # For these SimGrid would first find the nodes of each new communicator, by a ring through all its ranks.
        settings += [f"--cfg=smpi/{choice}" for choice in ("bcast:binomial_tree", "allreduce:rdb")]
        # By default a poll costs 100 us for each request, and more each time that any rank's poll fails.
        settings += ["--cfg=smpi/test:1e-6", "--cfg=smpi/grow-injected-times:no"]
        launcher = ["smpirun", "-np", ranks, "-platform", "cluster.xml", "-hostfile", "hosts", *settings]
        command = [str(word) for word in (*launcher, "./ranks")]
        done = subprocess.run(command, cwd=work, env=ENVIRONMENT, capture_output=True, text=True)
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
    facts = [json.dumps(simulated), json.dumps(suite_table(options, job))]
    recorder = [str(programs / "metrikos_record_simulation"), str(folder), str(ranks), *facts]
    status = subprocess.run(recorder, input=done.stdout, env=ENVIRONMENT, text=True).returncode
    if status < 2:
        print((folder / "summary.md").read_text(encoding="utf-8"), flush=True)
    return status


def simulate_all(programs: Path, options: argparse.Namespace, staging: str) -> int:
    machine = machine_of(options)
    if (job := stage(programs, options, staging)) is None:
        return 2
    if options.input:
        options.size = job["sizes"][0]
    for ranks in options.ranks:
        require_room(options, ranks)
    options.out.mkdir(parents=True, exist_ok=True)
    statuses = []
    for ranks in options.ranks:
        print(f"metrikos: simulating {ranks} ranks into {folder_of(options, ranks)}", file=sys.stderr)
        statuses.append(simulate(programs, options, machine, job, ranks))
    return max(statuses)


def main(programs: Path, words: list[str]) -> int:
    options = parse(words)
    try:
        complete(options)
        with tempfile.TemporaryDirectory() as staging:
            return simulate_all(programs, options, staging)
    except (UsageError, OSError) as error:
        print(f"metrikos: error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
