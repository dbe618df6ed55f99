"""Fitting ranked items into a budget of bytes."""

from collections.abc import Iterable
from typing import NamedTuple

from clew.text import size

SURROUNDINGS_BYTES = 600


class Section(NamedTuple):
    order: int  # of printing
    lead: str  # before the first item
    between: str  # before each of the others
    is_surrounding: bool = False


def lines(order: int, heading: str = "", is_surrounding: bool = False) -> Section:
    if heading:
        return Section(order, f"{heading}:\n- ", "\n- ", is_surrounding)
    return Section(order, "", "\n", is_surrounding)


def run_on(order: int, heading: str, between: str = ", ") -> Section:
    return Section(order, f"{heading}: ", between)


class Item(NamedTuple):
    """The unit of cutting. Items that share a slot are ever fuller wordings of one thing."""

    section: Section
    slot: object
    text: str
    rank: float  # the lowest gets its bytes first


class Fitted(NamedTuple):
    text: str
    is_whole: bool


def fit(items: Iterable[Item], budget: float) -> Fitted:
    offered = [item for item in items if item.text]
    # Spare room is no reason to say what hardly matters.
    worth_saying = 70 + budget / 100
    ranked = sorted((item for item in offered if item.rank <= worth_saying), key=lambda item: item.rank)
    chosen: dict[Section, dict[object, str]] = {}
    kept_for_surroundings = min(SURROUNDINGS_BYTES, budget / 5)
    used = _choose((item for item in ranked if item.section.is_surrounding), chosen, kept_for_surroundings)
    _choose(ranked, chosen, budget - used)

    # Slots are printed in the order they were offered, whatever their rank.
    printed: dict[Section, dict[object, str]] = {}
    is_whole = True
    for item in offered:
        wording = chosen.get(item.section, {}).get(item.slot, "")
        is_whole = is_whole and size(wording) >= size(item.text)
        if wording:
            printed.setdefault(item.section, {})[item.slot] = wording
    blocks = (section.lead + section.between.join(printed[section].values()) for section in sorted(printed))
    return Fitted("\n".join(blocks), is_whole)


def _choose(ranked: Iterable[Item], chosen: dict[Section, dict[object, str]], room: float) -> int:
    used = 0
    for section, slot, text, _ in ranked:
        slots = chosen.setdefault(section, {})
        if slot in slots:
            cost = size(text) - size(slots[slot])
        else:
            cost = size(text) + (size(section.between) if slots else size(section.lead) + 1)
        if cost > 0 and used + cost <= room:
            slots[slot] = text
            used += cost
    return used
