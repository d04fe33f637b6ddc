"""Named values that identify a workload or a platform, and the words that tell several of them apart."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def text_of(value: Any) -> str:
    """Equal for equal values of a config, such as 1000 and 1e3."""
    if isinstance(value, list):
        return ", ".join(map(text_of, value))
    if isinstance(value, dict):
        return ", ".join(f"{key} = {text_of(item)}" for key, item in sorted(value.items()))
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


class Facts(dict[str, str]):
    """Never changed once made, so it can be a key. An empty value is the same as none."""

    def __init__(self, values: dict[str, Any]) -> None:
        texts = ((key, text_of(value)) for key, value in values.items() if value is not None)
        super().__init__((key, text) for key, text in texts if text)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def only(self, keys: Iterable[str]) -> "Facts":
        return Facts({key: self.get(key) for key in keys})

    def without(self, *keys: str) -> "Facts":
        return self.only(key for key in self if key not in keys)

    def text(self, keys: Iterable[str]) -> str:
        return ", ".join(f"{key} {self[key]}" if key in self else f"no {key}" for key in keys)


def differing(several: Iterable[Facts]) -> list[str]:
    """The keys whose values are not all the same."""
    several = list(several)
    keys = dict.fromkeys(key for facts in several for key in facts)
    return [key for key in keys if len({facts.get(key) for facts in several}) > 1]


def distinguishing(several: Iterable[Facts], order: Iterable[str]) -> list[str]:
    """Picks keys greedily, in this order: each one that splits a group which the earlier ones leave together."""
    several, kinds = list(several), 1
    chosen: list[str] = []
    for key in order:
        if (more := len({facts.only([*chosen, key]) for facts in several})) > kinds:
            chosen.append(key)
            kinds = more
    return chosen
