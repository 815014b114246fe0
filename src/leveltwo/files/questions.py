"""What the reader is asked when a table's columns are in doubt. Each question is a `ValueError`."""

from itertools import islice

import numpy as np

from leveltwo import names
from leveltwo.files import doubts, listing
from leveltwo.files.column import Column
from leveltwo.files.sample import Sample, mostly_sum_to_one
from leveltwo.files.source import Reading
from leveltwo.simplex import Array

_REASONS_SHOWN = 8


def about_columns(columns: list[Column], sample: Sample) -> None:
    """One list of classes is printed, the likeliest, with the condition on which it is right."""
    reasons = doubts.about(columns, sample)
    if not reasons:
        return
    least = 1 if sample.reading.binary else 2
    likely = [
        column for column in columns if column.name not in reasons or _is_unlucky(column, columns, reasons)
    ]
    if sample.reading.binary and not likely:
        scores = [column for column in columns if names.has_a_score(column.name) and column.holds_fractions]
        scores = [column for column in scores if not names.is_surely_known(column.name)]
        likely = [column for column in scores if _fits(sample.values([column]), sample.reading)]
    if len(likely) < least:
        likely = [c for c in columns if c.holds_fractions and not names.is_surely_known(c.name)]
    one_logit = len(likely) == 1 < least and sample.reading.kind == "logits"
    if len(likely) < least and not one_logit:
        possible = [column for column in columns if not names.is_surely_known(column.name)]
        likely = possible if len(possible) >= least else columns
    option = sample.option(likely) + (" --binary" if one_logit else "")
    taken = set(likely)
    if extra := [column.name or "(unnamed)" for column in columns if column not in taken]:
        advice = f"To leave out {listing.some(extra)}, add {option} (and if a class is missing, put it in)."
    else:
        advice = f"If all are classes, add {option} (and if one is not, leave it off)."
    shown = islice(reasons.items(), _REASONS_SHOWN)
    why = "; ".join(f"{name or '(unnamed)'}: {reason}" for name, reason in shown)
    raise ValueError(f"The file leaves doubt whether a column is a class ({why}). {advice}")


def _is_unlucky(column: Column, columns: list[Column], reasons: dict[str, str]) -> bool:
    """Whether it is likely to be a class, in spite of the doubt."""
    if reasons[column.name] != doubts.USUAL_NAME:
        if column.name.lower() == "draw":  # the number of a random draw is whole, and a match can be drawn
            return column.holds_fractions
        # A reference class comes first and has the logit 0.0, where a flag has 0.
        is_zero = column is columns[0] and not (column.values.any() or column.no_decimals)
        return is_zero and column.name not in doubts.of_names(columns)
    negative = bool((column.values < 0).any())
    among = doubts.stands_among(column, [other for other in columns if other.name not in reasons], columns)
    if column.name.lower() in names.UNLUCKY:
        return column.holds_fractions or negative or among
    if names.is_of_points(column.name) and not names.is_id(column.name):  # such as image, beside text
        return column.holds_fractions
    if among and all(len(other.name) == 1 for other in columns):  # as S is among N, S, V, F and Q
        return True
    return negative and column.holds_fractions and not names.may_be_negative(column.name)


def about_blocks(columns: list[Column], sample: Sample) -> None:
    """The same classes may stand side by side for several models, or as labels, logits and probabilities."""
    by_name = {column.name: column for column in columns if not names.is_known(column.name)}
    blocks = [[by_name[name] for name in block] for block in names.blocks(list(by_name))]
    interleaved = [list(block) for block in zip(*blocks, strict=True)]  # logit_0, prob_0, logit_1, prob_1
    fitting = [block for block in blocks if _fits(sample.values(block), sample.reading)]
    scores = [block for block in interleaved if all(names.has_a_score(column.name) for column in block)]
    across = [block for block in scores if _fits(sample.values(block), sample.reading)]
    for found in (fitting, across):
        if len(found) == 1:
            raise ValueError(
                f"The columns repeat the same classes, and only one set looks like {sample.reading.kind}. "
                f"To measure it, add {sample.option(found[0])}."
            )
    if fitting:
        raise ValueError(
            f"The columns {listing.some(list(by_name))} may repeat the same classes, as for several models. "
            "Save a file for each model, or a row for each point and member, with a header such as "
            "point,member,cat,dog. Or name one set in --columns (and if each is a class of its own, list "
            f"{listing.listed(list(by_name), sample.cells.names)} there)."
        )


def _fits(values: Array, reading: Reading) -> bool:
    """Whether they look like the kind of values that the reader asked for, and not like one-hot labels."""
    if np.isin(values, (0, 1)).all():
        return False
    in_range = values.min() >= 0 and values.max() <= 1
    probabilities = in_range if reading.binary else mostly_sum_to_one(values)
    if reading.kind == "probabilities":
        return bool(probabilities)
    return not probabilities and (reading.kind == "logits" or bool(values.min() >= 0))


def about_models(columns: list[Column], sample: Sample) -> None:
    header = [column.name for column in columns if not names.is_known(column.name)]
    if sample.members > 1 or len(header) < 2:
        return
    if all(map(names.is_one_model, header)) and names.differ_in_number_alone(header):
        raise ValueError(
            f"The columns {listing.some(header)} look like models. If each holds one model's yes/no "
            "predictions, add --binary --axes points,members (and if they are classes, name them in "
            "--columns)."
        )
