"""What is wrong with a prediction, and what the values may be instead."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leveltwo.distributions.dirichlet import LARGEST_ALPHA
from leveltwo.simplex import Array

ROUNDING = 0.02  # a row may miss a sum of 1 by this much
_PER_CLASS, _AT_MOST = 0.005, 0.1  # or, if it has two decimals, by this much
_OFF_DECIMALS, _OFF_SUM = 1e-4, 1e-6  # what single precision may add to 100·p, and to a row's sum
_LOGITS_OUTSIDE = 0.25  # values may be logits if more than this share lies well outside 0 to 1
_CORNER = 4  # entries along each other axis, to see whether one axis sums to 1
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
    """The first of the ``bad`` rows in a block (points, members, classes), which starts at point ``first``.

    A few bad rows among good ones are damage, and get no hint: any other reading would spoil the rest.
    """
    point, member = (int(i) for i in np.argwhere(bad)[0])
    row, hint = block[point, member], ""
    binary = len(row) == 1
    if (odd := np.isnan(row) | (row == np.inf)).any():
        entry = "the value" if binary else f"class {odd.argmax()}"
        fault = f"{entry} is {'NaN' if np.isnan(row[odd.argmax()]) else 'infinite'}"
    elif kind == "logits":
        fault = "every logit is -inf, so no class is left"
    elif kind in ("alphas", "evidence"):
        fault, hint = _of_parameters(block, row, kind)
    elif binary:
        fault = f"the value is {row[0]:.10g}, which is no probability"
        far_out = (block < -ROUNDING) | (block > 1 + ROUNDING)
        if far_out.mean() > _LOGITS_OUTSIDE and block.min() < 0:
            hint = "If these are logits, add {logits}."
            if block.max() <= 0:
                hint = "If these are logarithms of probabilities, take exp first. " + hint
    else:
        shown = ", ".join(f"{value:.4g}" for value in row[:_SHOWN]) + (", …" if len(row) > _SHOWN else "")
        fault = f"the row ({shown}) sums to {row.sum():.6g}, not 1"
        if row.min() < 0:
            fault = f"class {row.argmin()} is negative ({row.min():.6g})"
        if not block[bad].any() and not bad.all():
            fault += ". If rows of zeros are padding, drop them"
        elif bad.mean() > 0.5:
            hint = _other_readings(block)
    return BadRow(first + point, member, fault, hint)


def with_the_axes_checked(bad: BadRow, piece: NDArray[Any]) -> BadRow:
    """Probabilities whose classes were given the wrong axis need no other hint."""
    for axis in range(piece.ndim - 1):
        corner = piece[tuple(slice(None if other == axis else _CORNER) for other in range(piece.ndim))]
        sums = corner.sum(axis=axis, dtype=float)
        if piece.shape[axis] > 1 and corner.min() >= 0 and np.allclose(sums, 1, atol=ROUNDING):
            hint = "The values sum to 1 along another axis. Check the order given in {axes}."
            return BadRow(bad.point, bad.member, bad.fault, hint)
    return bad


def _of_parameters(block: Array, row: Array, kind: str) -> tuple[str, str]:
    k = row.argmin() if row.max() <= LARGEST_ALPHA else row.argmax()
    if kind == "evidence":
        return f"class {k} is {row[k]:.6g}, but evidence must lie between 0 and 1e150", ""
    hint = "If these are evidence or vote counts, use {evidence} instead." if block.min() == 0 else ""
    return f"class {k} is {row[k]:.6g}, but α must be positive (1e-150 to 1e150)", hint


def _other_readings(block: Array) -> str:
    """What a block that is not probabilities can be. Readings that its values rule out are not offered."""
    lowest, highest = np.nanmin(block), np.nanmax(block)
    logits = "If these are the logits of a softmax, add {logits}; if of sigmoids, add {logits} and {binary}."
    if lowest < 0:
        return logits if lowest < -ROUNDING else ""
    if highest <= 1:
        short = "A class may be missing. " if block.sum(axis=-1).max() <= 1 + ROUNDING else ""
        return short + "If each value is a yes/no probability of its own, as from a sigmoid, add {binary}."
    percentages = not not_probabilities(block / 100).any()
    whole = (block == np.round(block)).all()
    alone = block.shape[1] == 1  # a Dirichlet takes the place of the members
    readings = []
    if percentages:
        readings.append("If these are percentages, divide them by 100.")
    if alone and lowest > 0 and not percentages:
        readings.append("If these are Dirichlet parameters, use {alphas}.")
    if alone and (whole or not percentages):
        readings.append("If these are evidence or vote counts, use {evidence}.")
    if lowest > 0 and not percentages:
        readings.append(logits)
    return " ".join(readings)
