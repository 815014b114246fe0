"""Tables for the book and the terminal, and numbers for the prose."""

import html
from typing import Any

import pandas as pd

from leveltwo.proofs.printing import badge

_VERDICTS = (
    "reproduced",
    "close",
    "not reproduced",
    "not published",
    "violated",
    "no violation found",
    "inconclusive",
)


class Markdown(str):
    def _repr_markdown_(self) -> str:
        return str(self)


def table(frame: pd.DataFrame, *, numbers: str = ".3f") -> str:
    """A data frame as a Markdown table, whose cells may hold maths. A named index is shown."""
    frame = frame.reset_index() if any(frame.index.names) else frame

    def show(value: Any) -> str:
        if isinstance(value, float):
            return "–" if pd.isna(value) else format(value, "z" + numbers).replace("-", "−")
        return f"{value:,}" if isinstance(value, int) else badge(value) if value in _VERDICTS else str(value)

    rule = ["--:" if pd.api.types.is_numeric_dtype(kind) else ":--" for kind in frame.dtypes]
    rows = [map(show, frame.columns), rule, *(map(show, row) for row in frame.astype(object).to_numpy())]
    return Markdown("\n".join(f"| {' | '.join(row)} |" for row in rows))


def quote(**values: object) -> None:
    """Hand results to the prose, where the role ``glue:text`` places them. Format numbers first.

    Jupyter does not fill in the prose, so there the values are listed under the cell.
    """
    from IPython.display import publish_display_data  # both are slow to import, and no command needs them
    from myst_nb import glue

    for name, value in values.items():
        glue(name, str(value), display=False)
    listed = html.escape("; ".join(f"{name} = {value}" for name, value in values.items()))
    publish_display_data({"text/html": f'<p class="quoted">For the text: {listed}</p>'}, {"quoted": True})
