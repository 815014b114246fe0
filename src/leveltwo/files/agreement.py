"""Signs that members, once matched, do not predict the same thing. Each is a `ValueError`."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leveltwo import names
from leveltwo.files import listing
from leveltwo.files.column import Column
from leveltwo.files.sample import ROWS
from leveltwo.files.source import Order, Source

Member = tuple[Path, Source, Order]  # the order brings its points into line with the others'


def check_rows(member: Member, first: Member) -> None:
    """Rows that no column point matches must not show signs of being other points."""
    (path, source, order), (reference, wanted, first_order) = member, first
    if source.named_by and names.key(source.named_by.name):
        return
    unnamed = source.points is None and wanted.points is None
    if unnamed and source.gaps and wanted.gaps and source.gaps != wanted.gaps:
        raise ValueError(
            f"{path}: Its blank rows are not where {reference} has them, so rows may be different points. "
            "Add a column 'point' to each file."
        )
    if source.layout.names[0] != "points":
        order = first_order = slice(None)
    theirs = {column.name: column for column in wanted.left_out}
    by_id = source.named_by is not None and _is_an_id(source.named_by)
    for column in source.left_out:
        other = theirs.get(column.name)
        if other is None or not _must_agree(column, other, source.named_by, by_id):
            continue
        if column.holds_fractions:  # it may be the member's own figure, unless the values are the same
            own, its = column.values[order].astype(str), other.values[first_order].astype(str)
        else:
            own, its = column.text()[order], other.text()[first_order]
        is_a_key = not by_id and not column.holds_fractions and len(set(own)) == len(own) > 1
        if (own != its).any() and (is_a_key or sorted(own) == sorted(its)):
            raise ValueError(
                f"{path}: Its column {column.name or 'without a name'} does not agree with that of "
                f"{reference}, so rows may be different points. Give each file a column 'point', by which "
                "they are matched."
            )


def _is_an_id(column: Column) -> bool:
    return names.is_of_points(column.name) and not names.is_a_counter(column.name) and column.tells_rows_apart


def _must_agree(column: Column, other: Column, named_by: Column | None, by_id: bool) -> bool:
    """Whether it describes the point, and not the member or the row's place in its file."""
    name = column.name
    if "pred" in name.lower() and not (names.is_id(name) and column.holds_words and column.tells_rows_apart):
        return False
    if names.is_of_models(name) and not column.tells_rows_apart:  # otherwise it is no name of one member
        return False
    if names.is_a_counter(name) and named_by is not None and named_by is not column:
        return names.is_a_counter(named_by.name) and not (column.counts_rows and other.counts_rows)
    if by_id:  # an id may be a mere row number, and then a text or the true label shows it
        is_a_text = column.holds_words and not names.is_known(name) and column.mostly_differs
        return names.is_of_points(name) or is_a_text or names.is_the_truth(name)
    return True


def top_labels(scores: list[Column], others: list[Column], kind: str) -> list[Column]:
    """The columns that may say which class each score is for, as in label,score or a list of top classes."""
    labels = [
        column for column in others if names.may_name_a_class(column.name) and not column.holds_fractions
    ]
    if len(scores) == 1:
        least = scores[0].values.min()
        return [label for label in labels if least >= (0 if kind == "logits" else 1 / _classes_in(label))]
    if len(labels) < len(scores):
        return []
    ranked = all((first.values >= second.values).all() for first, second in pairwise(scores))
    return labels if ranked else []


def _classes_in(label: Column) -> float:
    """How many there are at least. The top one of K classes has a probability of 1/K or more."""
    highest = np.nan_to_num(label.values).max()
    return float(max(len(pd.unique(label.cells)), highest + 1, 2))


def check_labels(name: str, labels: Iterable[NDArray[np.object_]]) -> None:
    """``labels`` has each member's, in one order of points."""
    first, *others = ([label.casefold() for label in own] for own in labels)
    if any(other != first for other in others):
        raise ValueError(
            f"The column {name} differs between members, so their scores may be for different classes. Save "
            f"a column for each class, or the score of one fixed class. If you have that, delete {name}."
        )


def check_classes(ensemble: Source, header: list[str]) -> None:
    """Logits and sigmoids have no sum to check, but what is the same in every file is no prediction."""
    assert ensemble.classes is not None
    values = ensemble.read(slice(ROWS))
    values = values[..., 0] if ensemble.layout.binary else values.swapaxes(1, 2)  # points, classes, members
    shared = (values == values[..., :1]).all(axis=(0, 2))
    # A reference class has the logit 0 throughout, and a rare label may round to 0 in most rows.
    ordered = np.sort(values[..., 0], axis=0)
    varies = 2 * (ordered[1:] > ordered[:-1]).sum(axis=0) >= len(values)
    family = names.family(ensemble.classes)
    marked = zip(ensemble.classes, shared & varies, strict=True)
    extra = [name for name, same in marked if same and name not in family]
    rest = [name for name in ensemble.classes if name not in extra]
    if extra and not shared.all() and len(rest) >= (1 if ensemble.layout.binary else 2):
        raise ValueError(
            "The files leave doubt whether a column is a class: they all have the same values in "
            f"{listing.some(extra)}. To leave that out, add {listing.option(rest, header)} (and if a class "
            "is missing, put it in)."
        )
