"""Tables in which text stays text."""

import re
from typing import Any

import pandas as pd

from leveltwo.proofs.printing.markdown import badge

_VERDICTS = (
    "reproduced",
    "close",
    "not reproduced",
    "not published",
    "violated",
    "no violation found",
    "inconclusive",
)
_JUDGING = ("verdict", "shrinks", "concentrates", "covers")  # the columns whose verdicts become badges
_NAMING = "point"  # the column of `leveltwo measure` that holds names from a reader's file

# Dollars as Pandoc reads them, which leaves "$5 to $10" alone, around a command, a power or a subscript.
_FORMULA = re.compile(r"(?<![\\\w$])(\$(?=[^$]*(?:\\[a-zA-Z]|[_^]))(?!\s)[^$|`\r\n]+(?<![\s\\])\$)(?![\w$])")
_MARKUP = re.compile(
    r"""[\\$|<>&*`~\[\]{}"'@]     # Markdown, HTML, maths, MyST and curled quotes
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore, unless it is inside a word
    | :(?=//) | (?<=www)\.        # an address, which Jupyter would link
    | [^\S ]                      # white space that a cell would lose
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"\r\n?")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_COLLAPSING = re.compile(r"^ | \Z|  |[\t\n]")


class Markdown(str):
    """Text that is already Markdown. A notebook renders it, and `table` does not escape it."""

    def _repr_markdown_(self) -> str:
        return str(self)


def table(frame: pd.DataFrame, *, numbers: str = ".3f") -> str:
    r"""A data frame as a Markdown table. A named index is shown, and ``numbers`` formats the floats.

    Text in a cell, a header or the index is shown character for character, with three exceptions:

    - A formula is typeset if it stands between dollar signs and has a LaTeX command, ``^`` or ``_``, as
      ``$\theta_1$`` does. ``$5`` and ``$x$`` stay text, and so does every name in a column ``point``.
    - A verdict becomes a badge in a column ``verdict``, ``shrinks``, ``concentrates`` or ``covers``.
    - An ``IPython.display.Markdown`` is rendered. Use one for any other markup.

    Examples
    --------
    >>> import pandas as pd
    >>> from leveltwo.display import table
    >>> print(table(pd.DataFrame({"point": ["a|b"], r"$\theta_1$": [0.7]})))
    | point | $\theta_1$ |
    | :-- | --: |
    | a&#124;b | 0.700 |
    """
    frame = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
    head = [_cell(name, numbers) for name in frame.columns]
    rule = ["--:" if pd.api.types.is_numeric_dtype(kind) else ":--" for kind in frame.dtypes]
    body = [
        [_cell(value, numbers, str(name)) for name, value in zip(frame.columns, row, strict=True)]
        for row in frame.astype(object).to_numpy()
    ]
    return Markdown("\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *body]))


def _cell(value: Any, numbers: str, column: str = "") -> str:
    if hasattr(value, "_repr_markdown_"):
        return str(value._repr_markdown_())
    if isinstance(value, float):
        return "–" if pd.isna(value) else format(value, "z" + numbers).replace("-", "−")
    if isinstance(value, int):
        return f"{value:,}"
    text = _LINE_BREAK.sub("\n", str(value))
    if column in _JUDGING and text in _VERDICTS:
        return badge(text)
    pieces = [text] if column == _NAMING else _FORMULA.split(text)
    pieces[::2] = map(_escaped, pieces[::2])
    shown = "".join(pieces)
    return f'<span style="white-space: pre-wrap">{shown}</span>' if _COLLAPSING.search(text) else shown


def _escaped(text: str) -> str:
    """Markdown that reads as the text. A control character has no glyph, and is spelt as in Python."""

    def reference(found: re.Match[str]) -> str:
        code = f"&#{ord(found[0])};"
        # Jupyter looks for maths again in the rendered text, but not across elements.
        return f"<span>{code}</span>" if found[0] in "$\\" else code

    return _MARKUP.sub(reference, _CONTROL.sub(lambda found: repr(found[0])[1:-1], text))
