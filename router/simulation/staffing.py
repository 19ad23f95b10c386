"""The simulated roster, and how far its specialists stretch over a load of work."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.taxonomy import Taxonomy
from router.assignment.policy import Candidate, Needs, Skills
from router.assignment.roster import Profile
from router.errors import InvalidInput

_ROUNDS = 500


class Cover(NamedTuple):
    """A topic's work, in muftis working full time."""

    needed: float
    # The part of that which its specialists have no time for.
    missing: float


def staff(profiles: Sequence[Profile], taxonomy: Taxonomy, *, by_site: bool) -> list[Candidate]:
    """Everyone who takes questions, present and with an empty queue."""
    muftis = [
        Candidate(
            number,
            Skills.of(profile.specialities, profile.secondary_specialities, taxonomy),
            sorted(profile.languages),
            profile.capacity,
            sorted(profile.site_ids) if by_site else (),
            profile.madhhab,
            profile.is_woman,
        )
        for number, profile in enumerate(profiles, 1)
        if profile.capacity
    ]
    if not muftis:
        raise InvalidInput("There is no mufti to simulate. Import a roster, or give --roster.")
    return muftis


def equals(muftis: Sequence[Candidate]) -> list[list[Candidate]]:
    """The groups of two or more muftis who differ in nothing that routing reads."""
    groups: list[list[Candidate]] = []
    for mufti in muftis:
        for group in groups:
            if replace(mufti, id=group[0].id) == group[0]:
                group.append(mufti)
                break
        else:
            groups.append([mufti])
    return [group for group in groups if len(group) > 1]


def is_specialist(mufti: Candidate, needs: Needs) -> bool:
    return needs.topic in mufti.skills.strengths and mufti.bar(needs) is None


def grown(muftis: Sequence[Candidate], size: int, work: Mapping[Needs, float]) -> list[Candidate]:
    """The roster with a colleague added, again and again, beside whoever is most pressed."""
    if size < len(muftis):
        raise InvalidInput("The roster already has {count} muftis.", count=len(muftis))
    roster, able, amounts = list(muftis), _able(muftis, work), np.array(list(work.values()))
    copies, first_id = np.ones(len(muftis)), max(mufti.id for mufti in muftis) + 1
    for new_id in range(first_id, first_id + size - len(muftis)):
        shares = _shares(able, amounts, copies)
        done = shares / np.maximum(shares.sum(axis=0), 1e-12) * amounts
        # Rounded, so that a tie goes to the profile with the fewest copies and not to noise.
        pressure = (done.sum(axis=1) / copies).round(3)
        busiest = max(range(len(muftis)), key=lambda each: (pressure[each], -copies[each]))
        copies[busiest] += 1
        roster.append(replace(muftis[busiest], id=new_id))
    return roster


def cover(muftis: Sequence[Candidate], work: Mapping[Needs, float]) -> dict[str, Cover]:
    """What each topic would lack even if every mufti divided their time as well as possible."""
    amounts = np.array(list(work.values()))
    supplies = _shares(_able(muftis, work), amounts, np.ones(len(muftis))).sum(axis=0)
    needed: Counter[str] = Counter()
    missing: Counter[str] = Counter()
    for needs, amount, supply in zip(work, amounts, supplies, strict=True):
        needed[needs.topic or ""] += amount
        missing[needs.topic or ""] += max(amount - supply, 0)
    return {topic: Cover(float(needed[topic]), float(missing[topic])) for topic in needed}


def _able(muftis: Sequence[Candidate], work: Mapping[Needs, float]) -> NDArray[np.float64]:
    return np.array([[is_specialist(mufti, needs) for needs in work] for mufti in muftis], float)


def _shares(
    able: NDArray[np.float64], amounts: NDArray[np.float64], time: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each mufti's time by kind of work, moved toward the most pressed until pressure is even."""
    shares = able
    for _ in range(_ROUNDS):
        shares = shares * amounts / np.maximum(shares.sum(axis=0), 1e-12)
        shares *= (time / np.maximum(shares.sum(axis=1), 1e-12))[:, None]
    return shares
