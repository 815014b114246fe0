"""The first rows of a table, from which its columns are judged."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from leveltwo.files import listing
from leveltwo.files.cells import Cells
from leveltwo.files.column import Column
from leveltwo.files.source import Reading
from leveltwo.measures import faults
from leveltwo.simplex import Array

ROWS = 200  # a column's character shows in this many rows,
_VALUES = 1 << 18  # and more are taken while the table has no more values than this


@dataclass(frozen=True)
class Sample:
    """``rows`` has the row of each point and member."""

    cells: Cells
    rows: NDArray[np.intp]
    reading: Reading

    @property
    def members(self) -> int:
        return int(self.rows.shape[1])

    def values(self, columns: list[Column]) -> Array:
        """A row for each point and member, point by point."""
        points = max(_VALUES // len(self.cells.columns), ROWS) // self.members + 1
        rows = self.rows[:points].ravel()
        values = np.stack([column.values[rows] for column in columns], axis=1, dtype=float)
        if np.isnan(values).any():
            self.cells.numbers(columns)  # it names the cell
        return values

    def option(self, columns: list[Column]) -> str:
        return listing.option([column.name for column in columns], self.cells.names)


def mostly_sum_to_one(values: Array) -> bool:
    """A few rows that do not are damage, which measuring will name."""
    return bool(faults.not_probabilities(values).mean() <= 0.5)
