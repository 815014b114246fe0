"""The chapters' parameters, however they arrive: set in a cell, or as text from a command line."""

import os
import re
from collections.abc import Callable
from configparser import ConfigParser
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from leveltwo import simplex
from leveltwo.losses import BUILT_IN, Loss
from leveltwo.minimiser import FAMILIES, REDUCTIONS
from leveltwo.paper.experiments.table import LARGEST_SIZE, MOST_RUNS
from leveltwo.scripts import functions_in, names_a_function

MOST_CLASSES = 10  # the lattices of the theorems' chapters outgrow memory soon after
LAST_DIGIT = 9
_NOTHING = ("None", "null", "")
_ENTRY = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]*?))\s*,""")  # of a list, up to its comma
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


def checked(**parameters: Any) -> list[Any]:
    """A chapter's parameters, in the order given, or a `ValueError` for one that is not allowed.

    Text is read as the value that it spells, such as ``"false"``, ``"1e-5"`` or ``"[10, 100]"``, and one
    number may stand for a list.

    Examples
    --------
    >>> from leveltwo.paper import checked
    >>> checked(sizes="1e3", logits="false")
    [[1000], False]
    """
    if unknown := [name for name in parameters if name not in _READERS]:
        raise ValueError(f"{unknown[0]} is no parameter of the book; those are {', '.join(_READERS)}.")
    return [_READERS[name](value, name) for name, value in parameters.items()]


def for_a_cell(name: str, text: str) -> Any:
    """What ``-p NAME TEXT`` puts in the cell of parameters. The name alone decides how the text is read."""
    if name not in _READERS or (name == "loss" and names_a_function(text)):
        return text  # the build refuses the first, and only a chapter runs the reader's file
    [value] = checked(**{name: text})
    if name == "theta_star":
        return numbers(text, name)  # not yet divided by their sum
    return text if callable(value) else value


def _number(value: Any) -> Any:
    """Text that spells no number stays as it is, for the check to name."""
    for kind in (int, float) if isinstance(value, str) else ():
        with suppress(ValueError):
            return kind(value)
    return value


def numbers(value: Any, name: str) -> list[Any]:
    if isinstance(value, str):
        if _THOUSANDS.fullmatch(value.strip()):
            raise ValueError(
                f"{name} is {value!r}, which may be one number or several; write one without commas, "
                "and several in brackets."
            )
        value = value.strip("[]() ").replace(",", " ").split()
    entries = np.atleast_1d(np.array(value, dtype=object))
    if entries.ndim != 1 or not len(entries):
        raise ValueError(f"{name} is {value!r}; give one number, or a list of them.")
    return [_number(entry) for entry in entries]


def _whole(least: int, most: float) -> Callable[[Any, str], int]:
    return lambda value, name: simplex.as_whole(_number(value), name, least, most)


def _lam(value: Any, name: str) -> float:
    return simplex.as_real(_number(value), name, zero=True)


def _lams(value: Any, name: str) -> list[float]:
    return sorted({_lam(entry, f"an entry of {name}") for entry in numbers(value, name)})


def _sizes(value: Any, name: str) -> list[int]:
    return sorted({_whole(1, LARGEST_SIZE)(entry, f"an entry of {name}") for entry in numbers(value, name)})


def _point(value: Any, name: str) -> list[float]:
    entries = [simplex.as_real(entry, f"an entry of {name}", zero=True) for entry in numbers(value, name)]
    if not 2 <= len(entries) <= MOST_CLASSES:
        raise ValueError(f"{name} is {value!r}; give a probability for each of 2 to {MOST_CLASSES} classes.")
    return list(simplex.as_probabilities(entries, name).tolist())


def _loss(value: Any, name: str) -> Loss:
    if callable(value):
        return value  # type: ignore[no-any-return]
    if isinstance(value, str) and value in BUILT_IN:
        return BUILT_IN[value].function
    if names_a_function(value):
        path, _, function = value.rpartition(":")
        return functions_in(Path(path).expanduser(), function)[0]  # type: ignore[no-any-return]
    raise ValueError(f"{name} is {value!r}; give {', '.join(BUILT_IN)}, a function, or FILE.py:FUNCTION.")


def _switch(value: Any, name: str) -> bool:
    if (word := str(value).lower()) not in ConfigParser.BOOLEAN_STATES:
        raise ValueError(f"{name} is {value!r}; give true or false.")
    return ConfigParser.BOOLEAN_STATES[word]


def _text(value: Any, name: str) -> str | None:
    """A file or a key may be called 7, which arrives as a number."""
    if isinstance(value, bool) or not isinstance(value, str | os.PathLike | int | None):
        raise ValueError(f"{name} is {value!r}; give text, or None.")
    return None if str(value) in _NOTHING else str(value)


def _texts(value: Any, name: str) -> str | list[str] | None:
    """One text, or a list. Typed in brackets, it needs quotes only around an entry with a comma."""
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        value = ["".join(entry) for entry in _ENTRY.findall(value[1:-1].rstrip(", ") + ",")]
    if not isinstance(value, list | tuple):
        return _text(value, name)
    if not value or not all(type(entry) is int or isinstance(entry, str | os.PathLike) for entry in value):
        raise ValueError(f"{name} is {value!r}; give text, a list of texts, or None.")
    return list(map(str, value))


def _axes(value: Any, name: str) -> str | None:
    names = _texts(value, name)
    return ",".join(names) if isinstance(names, list) else names


_READERS: dict[str, Callable[[Any, str], Any]] = {
    "seed": _whole(0, np.inf),
    "runs": _whole(1, MOST_RUNS),
    "lams": _lams,
    "sizes": _sizes,
    "theta_star": _point,
    "lam": _lam,
    "loss": _loss,
    "reduction": partial(simplex.one_of, choices=REDUCTIONS),
    "family": partial(simplex.one_of, choices=FAMILIES),
    "steps": lambda value, name: (
        None if str(value).lower() in ("none", "null") else _whole(1, np.inf)(value, name)
    ),
    "predictions": _texts,
    "axes": _axes,
    "key": _text,
    "logits": _switch,
    "columns": _texts,
    "point": _text,
    "member": _text,
    "by_row": _switch,
    "encoding": _text,
    "sep": _text,
    "decimal": _text,
    "alphas": _switch,
    "evidence": _switch,
    "binary": _switch,
    "held_out": _whole(0, LAST_DIGIT),
}
