"""What is wrong with a prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leveltwo.distributions.dirichlet import LARGEST_ALPHA
from leveltwo.simplex import Array

ROUNDING = 0.02  # a row may miss a sum of 1 by this much
_PER_CLASS, _AT_MOST = 0.005, 0.1  # or, if it has two decimals, by this much
_OFF_DECIMALS, _OFF_SUM = 1e-4, 1e-6  # what single precision may add to 100·p, and to a row's sum
_SHOWN = 6  # entries of a row in a message


@dataclass(frozen=True)
class Spelling:
    """How the reader of a message asks for each option."""

    axes: str
    logits: str
    binary: str
    alphas: str
    evidence: str


PYTHON = Spelling(
    "axes", "logits=True", "binary=True", "Dirichlet(alpha)", "Dirichlet.from_evidence(evidence)"
)
COMMAND = Spelling("--axes", "--logits", "--binary", "--alphas", "--evidence")


class BadRow(ValueError):
    """A prediction that cannot be used. ``hint`` has a field for each option that it names."""

    def __init__(self, point: int, member: int, fault: str, hint: str = "") -> None:
        self.point, self.member, self.fault, self.hint = point, member, fault, hint
        super().__init__(self.told(f"predictions at point {point}, member {member}", PYTHON))

    def told(self, place: str, spelling: Spelling) -> str:
        return f"{place}: {self.fault}. {self.hint.format_map(vars(spelling))}".rstrip()

    def __reduce__(self) -> tuple[Any, ...]:
        return BadRow, (self.point, self.member, self.fault, self.hint)


def not_probabilities(p: Array) -> NDArray[np.bool_]:
    """The rows with a negative entry, or with a sum that rounding does not explain."""
    two_decimals = (abs(p * 100 - np.round(p * 100)) < _OFF_DECIMALS).all(axis=-1)
    limit = np.where(two_decimals, np.clip(_PER_CLASS * p.shape[-1], ROUNDING, _AT_MOST), ROUNDING)
    return np.asarray(~(abs(p.sum(axis=-1) - 1) <= limit + _OFF_SUM) | (p < 0).any(axis=-1))


def diagnose(block: Array, bad: NDArray[np.bool_], first: int, kind: str) -> BadRow:
    """The first of the ``bad`` rows in a block (points, members, classes) that starts at point ``first``."""
    point, member = (int(i) for i in np.argwhere(bad)[0])
    row, hint = block[point, member], ""
    k = row.argmin() if row.max() <= LARGEST_ALPHA else row.argmax()
    if (odd := np.isnan(row) | (row == np.inf)).any():
        entry = "the value" if len(row) == 1 else f"class {odd.argmax()}"
        fault = f"{entry} is {'NaN' if np.isnan(row[odd.argmax()]) else 'infinite'}"
    elif kind == "logits":
        fault = "every logit is -inf, so no class is left"
    elif kind == "evidence":
        fault = f"class {k} is {row[k]:.6g}, but evidence must lie between 0 and 1e150"
    elif kind == "alphas":
        fault = f"class {k} is {row[k]:.6g}, but α must be positive (1e-150 to 1e150)"
        hint = "Evidence and vote counts need {evidence}."
    elif len(row) == 1:
        fault, hint = f"the value is {row[0]:.10g}, which is no probability", "Logits need {logits}."
    else:
        shown = ", ".join(f"{value:.4g}" for value in row[:_SHOWN]) + (", …" if len(row) > _SHOWN else "")
        fault = f"the row ({shown}) sums to {row.sum():.6g}, not 1"
        if row[k] < 0:
            fault = f"class {k} is negative ({row[k]:.6g})"
        hint = (
            "Is a class missing, or is the order given in {axes} wrong? Values that are no probabilities "
            "need {logits}, {binary}, {alphas} or {evidence}, and percentages must be divided by 100."
        )
    return BadRow(first + point, member, fault, hint)
