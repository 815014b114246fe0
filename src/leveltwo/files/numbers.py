"""What one cell holds: a number, a mark for a missing one, a damaged one, or words."""

import re

_NUMBER = re.compile(r"[-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+−]?\d+)?|inf|infinity|∞)", re.IGNORECASE | re.ASCII)
_WHOLE = re.compile(r"[-+]?\d+", re.ASCII)
_MISSING = re.compile(
    r"|-?nan|n\.?/?a\.?|<na>|null|none|nil|missing|masked|undefined|err(or)?(:\d+)?|failed|#\S+[!?]|#n/a|[-–—.?#]+",
    re.IGNORECASE,
)
# Such as 12%, tensor(0.5), [0.5, $1.50 or 1,234.5. Dates and names such as 001.jpg do not fit.
_DAMAGED = re.compile(
    r"([\w.]+\(|[\[('<>~≈$€£=]+\s*)?[-+−]?[.,]?\d[\d\s.,']*(e[-+]?\d+)?\s*([%*\])'$€£].*|f)?", re.IGNORECASE
)
# These look damaged, and are no class's value: a date or a version, a label such as tensor(3), and a list.
_NO_VALUE = re.compile(r"\d+(\.\d+){2,}( .*)?|[\w.]+\(\d+(, .*)?\)|[\[(] *[-+\d.e]+([, ]+[-+\d.e]+)+ *[\])]")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")  # the comma could mark decimals or thousands


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_whole(cell: str) -> bool:
    """Whether it is written as a whole number."""
    return bool(_WHOLE.fullmatch(cell))


def is_integer(cell: str) -> bool:
    """Whether its value is whole, however it is written."""
    return value_of(cell).is_integer()


def counts_up(cells: list[str], start: int) -> bool:
    return cells == [str(start + k) for k in range(len(cells))]


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def is_word(cell: str) -> bool:
    if is_number(cell) or is_missing(cell):
        return False
    return not _DAMAGED.fullmatch(cell) or bool(_NO_VALUE.fullmatch(cell))


def could_be_a_name(cell: str) -> bool:
    """A class may be called none, missing or 18-25, so only numbers and the commonest marks cannot."""
    return not is_number(cell) and cell.lower() not in ("", "nan", "na", "n/a", "#n/a", "<na>")


def value_of(cell: str) -> float:
    """NaN unless it is a number."""
    return (
        float(cell.replace(",", ".").replace("−", "-").replace("∞", "inf"))
        if is_number(cell)
        else float("nan")
    )
