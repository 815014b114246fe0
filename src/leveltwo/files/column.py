"""One column of a delimited file, as numbers or as text."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leveltwo.files import numbers
from leveltwo.files.text import PADDING

_LOOKED_AT = 1000  # cells that decide whether a column holds words


@dataclass(frozen=True, eq=False)
class Column:
    """``cells`` holds the numbers if pandas could read them all, and otherwise places in ``texts``."""

    name: str
    cells: NDArray[Any]
    texts: list[str] | None = None
    no_decimals: bool = False  # its first cells are written as whole numbers

    def as_text(self, decimal: str = ".") -> "Column":
        if self.texts is not None:
            return self
        codes, distinct = pd.factorize(self.cells)
        found = distinct.tolist()
        if codes.min() < 0:  # an empty cell has the code −1, which is the last place
            found.append("")
        elif set(map(type, found)) == {str} and not any(map("".join(found).__contains__, PADDING)):
            return replace(self, cells=codes, texts=found)
        texts = [cell.strip(PADDING) if isinstance(cell, str) else _spelled(cell, decimal) for cell in found]
        merged, distinct = pd.factorize(np.array(texts, dtype=object))  # two may have become one
        return replace(self, cells=merged[codes], texts=distinct.tolist())

    def text(self, rows: NDArray[np.intp] | slice = slice(None)) -> NDArray[np.object_]:
        column = self.as_text()
        return np.asarray(np.array(column.texts, dtype=object)[column.cells[rows]])

    def cell(self, row: int) -> str:
        return _spelled(self.cells[row].item(), ".") if self.texts is None else self.texts[self.cells[row]]

    @cached_property
    def values(self) -> NDArray[Any]:
        """NaN for a cell that is not a number."""
        if self.texts is None:
            return self.cells
        return np.asarray(np.array([numbers.value_of(text) for text in self.texts])[self.cells])

    @property
    def empty(self) -> NDArray[np.bool_]:
        if self.texts is None:
            return np.asarray(np.isnan(self.cells))
        return np.asarray(self.cells == (self.texts.index("") if "" in self.texts else -1))

    @cached_property
    def _sample(self) -> list[str]:
        """The first cells that are not missing."""
        rows = np.flatnonzero(~self.empty)[:_LOOKED_AT]
        return [cell for cell in map(self.cell, rows.tolist()) if not numbers.is_missing(cell)]

    @cached_property
    def holds_words(self) -> bool:
        """A few words among numbers are damage, and do not make a column of words."""
        if self.texts is None:
            return False
        words: list[str] = []
        others: list[str] = []
        for cell in self._sample:
            (words if numbers.is_word(cell) else others).append(cell)
        if any(re.search(r"[.,]\d", cell) for cell in others):  # as among sentences, or among "skipped"
            return len(set(words)) > 2 * len(others)
        return len(words) > len(others)

    @property
    def holds_fractions(self) -> bool:
        cells = self.cells if self.texts is None else np.array(list(map(numbers.value_of, self._sample)))
        return bool((np.floor(cells) < cells).any())

    @property
    def tells_rows_apart(self) -> bool:
        return len(pd.unique(self.cells)) == len(self.cells)

    @property
    def mostly_differs(self) -> bool:
        return 2 * len(pd.unique(self.cells)) > len(self.cells)

    @property
    def counts_rows(self) -> bool:
        return bool((np.diff(self.values) == 1).all())

    @property
    def is_missing(self) -> bool:
        return not self._sample if self.texts is not None else bool(self.empty.all())


def _spelled(number: Any, decimal: str) -> str:
    if pd.isna(number):
        return ""
    return str(number).removesuffix(".0").replace(".", decimal)
