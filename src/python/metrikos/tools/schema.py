"""What results.json and study.json must hold. Every field that a tool reads is here; others are let through."""

import datetime
from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, ConfigDict, Discriminator, Field, Tag, TypeAdapter, ValidationError
from typing_extensions import TypedDict

_HUGE = 1e30
"""Far past any real figure, and small enough that no product or ratio of a few overflows."""
Number = Annotated[float, Field(ge=-_HUGE, le=_HUGE)]
Amount = Annotated[float, Field(ge=0, le=_HUGE)]
Positive = Annotated[float, Field(ge=1 / _HUGE, le=_HUGE)]
Whole = Annotated[int, Field(ge=0, le=2**63)]
Count = Annotated[int, Field(ge=1, le=2**63)]


class Damage(Exception):
    """The message says what is wrong, and where."""


def _with_zone(date: str) -> str:
    if datetime.datetime.fromisoformat(date).tzinfo is None:
        raise ValueError
    return date


class Described(TypedDict):
    suite: str
    metric: str
    title: str
    workload: str
    precision: str
    implementation: str
    n: Whole
    parameters: NotRequired[dict[str, Number]]
    tuning: NotRequired[str]


class Absent(Described):
    variant: str
    reason: str


class Published(Described):
    real_time: Positive


class Measured(Described):
    run_name: str
    run_type: Literal["iteration", "aggregate"]
    variant: str
    role: Literal["ours", "peer", "baseline", "ceiling"]
    verified: bool
    error_message: NotRequired[str]
    cold: NotRequired[bool]
    settings: NotRequired[dict[str, str]]
    input_checksum: NotRequired[str]


class Round(Measured):
    real_time: Positive
    elapsed: NotRequired[Amount | None]
    clock_mhz: NotRequired[Amount | None]


class Link(TypedDict):
    hosts: Annotated[list[str], Field(min_length=2, max_length=2)]
    ranks: Annotated[list[Whole], Field(min_length=2, max_length=2)]
    time: Positive


class Median(Round):
    ranks: Count
    details: dict[str, str]
    spread: Amount | None
    error: Amount | None
    bytes_per_second: Amount | None
    items_per_second: Amount | None
    operations_per_second: Amount | None
    read_time: Number
    transfer_time: Number
    kernel_time: Number
    communication_time: Number
    rank_time_mean: NotRequired[Number]
    rank_time_max: NotRequired[Number]
    imbalance: NotRequired[Amount | None]
    host_times: NotRequired[dict[str, Amount]]
    links: NotRequired[list[Link]]
    verifications: NotRequired[Whole]
    noisy: NotRequired[bool]
    busy: NotRequired[bool]
    even_work: NotRequired[bool]
    fits_in_cache: NotRequired[bool]
    real_time_low: NotRequired[Amount | None]
    real_time_high: NotRequired[Amount | None]
    ceiling_fraction: NotRequired[Amount | None]
    ceiling_fraction_low: NotRequired[Amount | None]
    ceiling_fraction_high: NotRequired[Amount | None]
    nominal_fraction: NotRequired[Amount | None]
    overhead: NotRequired[Positive]
    overhead_low: NotRequired[Positive | None]
    overhead_high: NotRequired[Positive | None]
    speedup: NotRequired[Amount | None]
    cores_used: NotRequired[Amount | None]


def _kind_of(entry: Any) -> str:
    if not isinstance(entry, dict) or entry.get("verified") is not True:
        return "<failed>"
    return "<median>" if entry.get("run_type") == "aggregate" else "<round>"


class Config(TypedDict):
    suites: list[str]
    duration: NotRequired[Amount]


class Simulated(TypedDict):
    latency_us: Positive
    bandwidth_gb_s: Positive
    nodes: Count
    ranks_per_node: Count
    size: Count
    scaling: str


class Context(TypedDict):
    complete: bool
    date: Annotated[str, AfterValidator(_with_zone)]
    config: Config
    backend: str
    isa: str
    cpu: str
    gpu: str
    commit: str
    compiler: str
    flags: str
    kokkos: str
    mpi: str
    ranks: Count
    threads: Count
    warnings: list[str]
    hosts: NotRequired[list[str]]
    hdf5: NotRequired[str]
    job_id: NotRequired[str]
    program: NotRequired[str]
    program_checksum: NotRequired[str]
    swept: NotRequired[dict[str, list[str]]]
    source_lines: NotRequired[dict[str, dict[str, dict[str, Whole]]]]
    binding: NotRequired[dict[str, str]]
    simulated: NotRequired[Simulated]


class Results(TypedDict):
    __pydantic_config__ = ConfigDict(strict=True, allow_inf_nan=False)  # type: ignore[misc]
    context: Context
    benchmarks: list[
        Annotated[
            Annotated[Measured, Tag("<failed>")]
            | Annotated[Round, Tag("<round>")]
            | Annotated[Median, Tag("<median>")],
            Discriminator(_kind_of),
        ]
    ]
    not_measured: list[Absent]
    published: list[Published]
    notes: dict[str, list[str]]


class Point(TypedDict):
    name: str
    build: str
    suite: str
    scaling: str
    folder: str
    size: Whole
    nodes: Count
    ranks: Count
    threads: Count
    each_node: NotRequired[bool]


class Study(TypedDict):
    __pydantic_config__ = ConfigDict(strict=True)  # type: ignore[misc]
    machine: dict[str, Any]
    points: list[Point]


RESULTS, STUDY = TypeAdapter(Results), TypeAdapter(Study)


def validate(document: Any, schema: TypeAdapter[Any]) -> None:
    """Raises Damage for the first fault."""
    try:
        schema.validate_python(document)
    except ValidationError as faults:
        fault = faults.errors()[0]
        path = [f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"] if str(p)[:1] != "<"]
        if fault["type"] == "missing":
            raise Damage(f"{''.join(path[:-1])[1:] or 'it'} lacks '{path[-1][1:]}'") from None
        raise Damage(f"{''.join(path)[1:] or 'it'} cannot be {fault['input']!r:.40}") from None
