"""Signs that a column of numbers is no class. Logits and α have no sum to check, only these signs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import special

from leveltwo import names
from leveltwo.files.column import Column
from leveltwo.files.sample import Sample
from leveltwo.files.source import Reading
from leveltwo.simplex import Array

# With fewer rows, a pattern in a column's values may well be chance.
_A_FEW, _SEVERAL, _MANY = 3, 8, 20
USUAL_NAME = "that name is usual for something else"
_WHOLE = "it holds whole numbers, and the others do not"
_CONSTANT = "it is the same in every row"
_FOLLOWS = "it follows from the other columns"
_MASKED = -1e4  # a logit this low stands for −inf
_DWARFS = 20  # times the largest of the other counts
_MOSTLY = 0.75  # of the rows; a true label need not be the winner in all
_SUMMED_ROWS = 1000  # so many show whether a column follows from the others
_EDGE = 3  # columns at either end that may sum up the others
_NEAR = 1e-3  # relatively; such a column may have been rounded


def about(columns: list[Column], sample: Sample) -> dict[str, str]:
    """For each column that may be no class, why."""
    values, reading = sample.values(columns), sample.reading
    reasons = of_names(columns) if sample.cells.has_header else {}
    # Without one of two columns no softmax is left, and a sigmoid's logit is often saved beside a zero.
    needed = len(columns) == 2 and not reading.binary
    if needed and (len(values) < _SEVERAL or not values.any(axis=0).all()):
        return reasons
    if reading.kind == "evidence" and len(values) >= _SEVERAL and np.ptp(values.sum(axis=1)) == 0:
        # Each point has the same number of votes. That vouches for the columns that vary, and no others.
        fixed = [columns[k] for k in np.flatnonzero(np.ptp(values, axis=0) == 0)]
        if len(fixed) == len(columns):
            return reasons
        return {
            c.name: reasons.get(c.name, _CONSTANT)
            for c in fixed
            if c.values[0] or names.is_surely_known(c.name)
        }
    reasons |= _of_values(columns, values, sample.members, reading)
    if reading.kind == "evidence":
        # After another id, a column that never repeats is more likely the leading class.
        named = (column for column in sample.cells.columns if not names.is_index(column.name))
        for k in (0, -1) if next(named, None) is columns[0] else (-1,):
            if _is_an_id(values[:, k], np.delete(values, k, axis=1)):
                reasons.setdefault(columns[k].name, "it has another whole number in each row, as an id does")
    return reasons


def of_names(columns: list[Column]) -> dict[str, str]:
    """The doubts that come from the names alone."""
    header = [column.name for column in columns]
    family = set(names.family(header))
    # Among letters n is a class, as in e, n and c for entailment, neutral and contradiction.
    letters = all(len(name) == 1 or names.is_known(name) for name in header)
    places = [k for k, name in enumerate(header) if name.isdigit()]
    between = set(header[places[0] : places[-1]] if places else ())  # as X is in 1, X, 2
    reasons: dict[str, str] = {}
    for name in header:
        if name in family or names.has_opposite(name, header) or (letters and name.lower() == "n"):
            continue
        if not name:
            reasons[name] = "it has no name"
        elif names.is_known(name):
            reasons[name] = USUAL_NAME
        elif family and not names.is_a_catch_all(name) and name not in between:
            reasons[name] = f"its name is unlike {next(other for other in header if other in family)}"
    return reasons


def stands_among(column: Column, others: list[Column], order: list[Column]) -> bool:
    """Whether some of the others come before it, and some after. Labels and ids stand at either end."""
    before = set(order[: order.index(column)])
    return 0 < sum(other in before for other in others) < len(others)


def _of_values(columns: list[Column], values: Array, members: int, reading: Reading) -> dict[str, str]:
    """The doubts that come from the values."""
    # A masked class, or one that never gets evidence, stands out and is a class all the same.
    kind = reading.kind
    floor = {"logits": _MASKED, "alphas": 1, "evidence": 0}.get(kind, -np.inf)
    at_floor = values <= floor if kind == "logits" else values == floor
    idle = np.asarray(at_floor.all(axis=0))
    # Names such as logit_0 and logit_1 vouch for their columns. Bare numbers, or V1 and V2, do not.
    header = [column.name for column in columns]
    vouched = np.isin(header, [] if any(map(names.is_a_position, header)) else names.family(header))
    varies = (values != values[0]).any(axis=0)  # a reference class has the logit 0 throughout
    reasons: dict[str, str] = {}
    with np.errstate(all="ignore"):
        for reason, marked in _signs(columns, values, members, reading, idle):
            if not (marked | idle).all():
                strong = reason == _FOLLOWS or (reason == _WHOLE and len(values) >= _SEVERAL)
                for k in np.flatnonzero(marked & ~idle & (~vouched | (strong & varies))):
                    reasons.setdefault(header[k], reason)
    return reasons


def _signs(
    columns: list[Column], values: Array, members: int, reading: Reading, idle: NDArray[np.bool_]
) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Each sign, and the columns that show it. One that all columns show means nothing."""
    rows, kind = len(values), reading.kind
    whole = (values == np.round(values)).all(axis=0)
    if kind in ("evidence", "alphas") and (whole & ~idle).sum() > max((~whole).sum(), 1):
        if kind == "evidence" or rows >= _SEVERAL:
            yield "it holds fractions, and the others are counts", ~whole
    elif rows >= _SEVERAL:
        yield _WHOLE, whole
    elif (~whole).sum() > 1 or reading.binary:
        # In a few rows typed by hand, a class may be whole too. Labels stand at either end.
        inside = np.maximum.accumulate(~whole) & np.maximum.accumulate(~whole[::-1])[::-1]
        typed = np.array([column.no_decimals for column in columns]) | (rows > _A_FEW)
        yield _WHOLE, whole & typed & ~inside & (values >= -1).all(axis=0) & ~whole.all()
    if members > 1:
        by_point = values.reshape(-1, members, values.shape[1])
        yield "it is the same for every member", (by_point == by_point[:, :1]).all(axis=(0, 1))
        if rows > members:
            yield "it is the same for every point", (by_point == by_point[:1]).all(axis=(0, 1))
    if rows >= _A_FEW:
        yield "it counts the rows", whole & (np.diff(values, axis=0) == 1).all(axis=0)
        yield _FOLLOWS, _summaries(values[:: rows // _SUMMED_ROWS + 1])
    if rows >= _SEVERAL:
        yield _CONSTANT, (values == values[0]).all(axis=0)
        yield "it rises from row to row", whole & (np.diff(values, axis=0) > 0).all(axis=0)
    if rows >= _MANY:
        lowest, highest = values.min(axis=0), values.max(axis=0)
        yield "its values lie above all the others'", lowest > np.sort(highest)[-2]
        if np.mean(lowest < 0) >= 0.5:
            yield "it is never negative, and the others are", lowest >= 0
        if np.mean(highest > 1) >= 0.5:
            yield "it stays between 0 and 1, and the others do not", (lowest >= 0) & (highest <= 1)
        are_votes = kind == "evidence" and whole.all()  # then most classes may never get a second one
        if not are_votes and np.mean(lowest >= 0) >= 0.5 and np.mean(highest <= 1) >= 0.5:
            yield "it leaves the range from 0 to 1, and the others do not", (lowest < 0) | (highest > 1)


def _is_an_id(own: Array, rest: Array) -> bool:
    """Among many rows, counts repeat. Among a few, an id must dwarf them too."""
    if len(own) < _A_FEW or np.mod(own, 1).any() or len(np.unique(own)) < len(own):
        return False
    if len(own) >= _MANY:
        return all(2 * len(np.unique(counts)) < len(counts) for counts in rest.T)
    return bool(own.min() > rest.max() and own.max() > _DWARFS * rest.max())


def _summaries(values: Array) -> NDArray[np.bool_]:
    """The columns at either end that follow from the rest, as their sum, energy, entropy or winner does."""
    count = values.shape[1]
    marked = np.zeros(count, bool)
    for k in {*range(min(_EDGE, count)), *range(max(count - _EDGE, 0), count)}:
        own, rest = values[:, k], np.delete(values, k, axis=1)
        if not np.ptp(own) or rest.shape[1] < 2:
            continue
        total = rest.sum(axis=1)
        top, energy = rest.max(axis=1), -np.logaddexp.reduce(rest, axis=1)
        summaries = [total, total / rest.shape[1], top, energy, -energy, top + energy]
        for shares in (np.exp(rest + energy[:, None]), rest / total[:, None]):  # of logits, and of α
            summaries += [shares.max(axis=1), special.entr(shares).sum(axis=1)]
        if len(values) >= _SEVERAL:
            summaries += [rest.argmax(axis=1), rest.argmax(axis=1) + 1]
        same_total = np.ptp(total) == 0 and total[0] > 0  # as when each point has the same number of votes
        marked[k] = same_total or any(np.allclose(own, summary, rtol=_NEAR, atol=0) for summary in summaries)
        marked[k] |= _mostly_the_winner(own, rest.argmax(axis=1))
    return marked


def _mostly_the_winner(own: Array, winner: NDArray[np.intp]) -> bool:
    """Also in the rows without its commonest value, since a rare class has 0 where the first one wins."""
    distinct, counts = np.unique(own, return_counts=True)
    telling = own != distinct[counts.argmax()]
    if telling.sum() < _SEVERAL:
        return False
    matches = (own == winner + first for first in (0, 1))
    return any(min(match.mean(), match[telling].mean()) >= _MOSTLY for match in matches)
