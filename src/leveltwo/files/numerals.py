"""Numbers as tables write them, with a point or a comma for decimals and the other for thousands."""

import math
import re

OTHER_MARK = {".": ",", ",": "."}
_NUMBER = re.compile(r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)")


def in_thousands(cell: str, mark: str) -> bool:
    """Whether this could be a whole number, with the mark between groups of three digits."""
    return bool(re.fullmatch(rf"[-+−]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+", cell))


def number(cell: str, decimal: str | None = None) -> float:
    """NaN if the cell holds none. Without ``decimal``, either mark is taken for one of decimals."""
    cell = cell.strip().replace("−", "-")
    if decimal and (thousands := OTHER_MARK[decimal]) in cell:
        whole, mark, fraction = cell.partition(decimal)
        if not in_thousands(whole, thousands):
            return math.nan
        cell = whole.replace(thousands, "") + mark + fraction
    cell = cell.replace(",", ".")
    return float(cell) if _NUMBER.fullmatch(cell) else math.nan


def is_number(cell: str) -> bool:
    return not math.isnan(number(cell))
