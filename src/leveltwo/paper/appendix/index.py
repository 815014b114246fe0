"""The ledger: every claim of the appendix and of the note."""

from leveltwo.paper.appendix import (
    between_the_bounds,
    dirichlet,
    figures,
    gibbs,
    note,
    setting,
    theorem_1,
    theorem_2,
    theorem_3,
)
from leveltwo.paper.ledger import Claim

_MODULES = setting, dirichlet, theorem_1, theorem_2, theorem_3, gibbs, between_the_bounds, figures, note
_NAMED = [value for module in _MODULES for value in vars(module).values() if isinstance(value, Claim)]
CLAIMS = {entry.id: entry for entry in _NAMED + figures.FIGURES}


def claim(name: str) -> Claim:
    """Run one claim's checks and return it. Raises `RuntimeError` if its verdict is not the recorded one.

    Examples
    --------
    >>> from leveltwo.paper import claim
    >>> claim("theorem-3").verdict
    'holds only in a trivial case'
    """
    if name not in CLAIMS:
        raise ValueError(f"name is {name!r}; choose one of {', '.join(CLAIMS)}.")
    entry = CLAIMS[name]
    if entry.verdict != entry.recorded:
        raise RuntimeError(
            f"The claim {name!r} is recorded as {entry.recorded!r}, but its checks give {entry.verdict!r}"
            + (f": {entry.flaw}." if entry.flaw and not entry.comparison else ".")
        )
    return entry


def claims() -> list[Claim]:
    """The whole ledger, each entry checked as by `claim`."""
    return [claim(name) for name in CLAIMS]
