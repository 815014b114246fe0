"""Which columns of a table are probabilities. They sum to 1, and that settles it."""

import numpy as np

from leveltwo.files import doubts, listing, questions
from leveltwo.files.column import Column
from leveltwo.files.sample import ROWS, Sample, mostly_sum_to_one
from leveltwo.simplex import Array

_EXTRAS = 8  # at most so many columns at either end are tried as no classes
_EXACT = 1e-5  # a sum this near to 1 needs no explanation
_BY_CHANCE = 5  # in fewer rows, some of a row's sigmoids may happen to sum to 1
_MOST_DECIMALS = 7  # with more, the values count as not rounded
_TIED_FROM = 12  # decimals; sets whose errors agree this far tie, and the first one listed wins


def best_of(options: list[list[Column]], sample: Sample) -> list[Column] | None:
    """The set of columns that sums to 1 best, if any does."""
    errors = {}
    for i, columns in enumerate(options):
        if len(columns) > 1 and not any(np.isnan(column.values).any() for column in columns):
            values = sample.values(columns)
            if mostly_sum_to_one(values):
                errors[i] = _sum_error(values)
    return options[min(errors, key=errors.__getitem__)] if errors else None


def check(columns: list[Column], sample: Sample) -> None:
    """Ask if the rows sum to 1 only without some columns. If they do not at all, measuring names the row."""
    values = sample.values(columns)
    if _sum_error(values) <= _EXACT:
        return
    near_one = mostly_sum_to_one(values)
    if not near_one:
        questions.about_models(columns, sample)
        questions.about_blocks(columns, sample)
    classes = _summing_subset(columns, values[:ROWS], doubts.about(columns, sample))
    if not classes:
        return
    taken = set(classes)
    extra = [column.name for column in columns if column not in taken]
    by_name = not doubts.of_names(columns).keys().isdisjoint(extra)
    # Without this care a small extra column, such as a variance, would pass for an error of rounding.
    if near_one and not by_name and _within_rounding(values):
        return
    advice = f"If the other columns are the classes, add {sample.option(classes)}"
    if not by_name and len(values) < _BY_CHANCE and values.min() >= 0 and values.max() <= 1:
        advice += " (and if each is a yes/no probability of its own, --binary instead)"
    shown = listing.some([name or "(unnamed)" for name in extra])
    raise ValueError(f"The rows sum to 1 without {shown}. {advice}.")


def _sum_error(values: Array) -> float:
    """The mean distance of a row's sum from 1. A damaged row counts as 1 at most."""
    return float(np.fmin(abs(values.sum(axis=1) - 1), 1).mean())


def _within_rounding(values: Array) -> bool:
    """Whether the rows miss a sum of 1 by no more than the decimals that they are written with explain."""
    miss = np.median(abs(values.sum(axis=1) - 1)).round(_MOST_DECIMALS + 1)
    for decimals in range(1, _MOST_DECIMALS + 1):
        if np.allclose(values, values.round(decimals), rtol=0, atol=1e-9):
            return bool(miss <= values.shape[1] / (2 * 10**decimals))
    return False


def _summing_subset(columns: list[Column], values: Array, reasons: dict[str, str]) -> list[Column]:
    """The columns not in doubt, or a run of neighbours, if they sum to 1 far better than all do."""
    count = len(columns)
    subsets = [[k for k, column in enumerate(columns) if column.name not in reasons]]
    for start in range(min(_EXTRAS, count)):
        subsets += [list(range(start, stop)) for stop in range(count, max(count - _EXTRAS, start), -1)]
    subsets = [subset for subset in subsets if 2 <= len(subset) < count]
    best = min(subsets, key=lambda subset: round(_sum_error(values[:, subset]), _TIED_FROM), default=[])
    if best and mostly_sum_to_one(values[:, best]) and 2 * _sum_error(values[:, best]) < _sum_error(values):
        return [columns[k] for k in best]
    return []
