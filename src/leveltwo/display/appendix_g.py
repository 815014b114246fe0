"""The table of Appendix G beside ours, for the book and the terminal."""

import html
from collections.abc import Iterable

import pandas as pd

from leveltwo.auditing.judging.report import LATEX
from leveltwo.display.tables import Markdown, table
from leveltwo.paper.experiments.table import figure_id
from leveltwo.proofs.printing.markdown import badge

_ORDER = ("reproduced", "close", "not reproduced", "inconclusive")
_MISSES = ("close", "not reproduced")
_SIZE = "N = {:,}"
_COLUMNS = 5  # of figures, across an article's page
_MARKS = {"close": r"^\circ", "not reproduced": r"^\dagger"}
_NEXT_PUBLISHED = r" & \slshape "
_TABULAR = r"""\noindent{\scriptsize\setlength{\tabcolsep}{2.5pt}\renewcommand{\arraystretch}{1.2}%%
\begin{tabular}{@{}llllll@{}}
%s
\hline
\multicolumn{6}{@{}p{320pt}@{}}{\raggedright %s
In italics: Bengs, H\"ullermeier and Waegeman (2022), Appendix G.
The $\lambda$ rows are quantised entropies in bits, and $\hat\theta_1$ is pooled over $\lambda$.
Misses: $^\dagger$the mean is not reproduced, $^\circ$it is only close, $_*$the sd is not reproduced.}
\end{tabular}}
"""


def cell_by_cell(cells: pd.DataFrame) -> pd.DataFrame:
    """The result of `compare` in words and rounded figures."""

    def figure(mean: float, sd: float) -> str:
        return "–" if pd.isna(mean) else f"{mean:.3f}" + ("" if pd.isna(sd) else f" ({sd:.3f})")

    lams = cells["lam"].dropna()
    digits = "g" if lams.map("{:g}".format).nunique() == lams.nunique() else ""  # each λ needs its own row
    return pd.DataFrame(
        {
            "scenario": cells["scenario"],
            "row": ["θ̂₁" if pd.isna(lam) else f"λ = {lam:{digits}}" for lam in cells["lam"]],
            "N": cells["n"],
            "ours": list(map(figure, cells["mean"], cells["sd"])),
            "published": list(map(figure, cells["published_mean"], cells["published_sd"])),
            "difference": cells["difference"],
            "verdict": cells["verdict"],
            "sd verdict": cells["sd_verdict"],
        }
    )


def _headline(cells: pd.DataFrame) -> list[str]:
    """The verdicts in sentences. The published zeros are easy to match, so they are counted apart."""

    def tally(verdicts: pd.Series) -> str:
        counts = verdicts.value_counts()
        return ", ".join(f"{counts[verdict]} {verdict}" for verdict in _ORDER if verdict in counts)

    lines, theirs = [], cells["published_mean"]
    for name, part in {"not zero": cells[theirs > 0], "zero": cells[theirs == 0]}.items():
        if part.empty:
            continue
        line = f"Cells whose published figure is {name}: {len(part)}. Means: {tally(part['verdict'])}."
        if part["sd"].isna().all():
            lines.append(f"{line} One run has no deviation to judge.")
        else:
            both = ((part["verdict"] == "reproduced") & (part["sd_verdict"] == "reproduced")).sum()
            lines.append(f"{line} Deviations: {tally(part['sd_verdict'])}. Both reproduced: {both}.")
    if unpublished := theirs.isna().sum():
        lines.append(f"Cells with no published figure: {unpublished}.")
    return lines


def paper_layout(cells: pd.DataFrame, *, by_cell: bool = False) -> str:
    """The result of `compare` as in Appendix G, with the published figure in grey under each of ours.

    A count of the verdicts comes first, and a mean or deviation that misses is marked. With ``by_cell``, one
    row for each cell instead, with the difference of the means and both verdicts.
    """
    parts = []
    for scenario, part in cell_by_cell(cells).groupby("scenario", sort=False):
        parts += [f"**The {scenario} scenario**", table(_listed(part, cells) if by_cell else _grid(part))]
    headline = [] if by_cell else ["\n".join(f"- {line}" for line in _headline(cells))]
    return Markdown("\n\n".join([*headline, '<div class="figures">', *parts, "</div>"]))


def _column(texts: Iterable[str], part: pd.DataFrame) -> pd.Series:
    """Cells of HTML. As objects, since a column of strings would forget that they are `Markdown`."""
    return pd.Series([Markdown(text) for text in texts], part.index, object)


def _stacked(part: pd.DataFrame) -> pd.Series:
    return part["ours"] + '<br><i class="published">' + part["published"] + "</i>"


def _listed(part: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """A published figure's row has the id of its claim as an anchor."""
    rows = cells.loc[part.index, ["scenario", "lam", "n"]].itertuples(index=False)
    anchors = [f'<span id="{html.escape(figure_id(*row))}"></span>' for row in rows]
    columns = {
        "ours, published": _column(anchors + _stacked(part), part),
        "difference": part["difference"],
        "mean": _column(map(badge, part["verdict"]), part),
        "deviation": _column(map(badge, part["sd verdict"]), part),
    }
    return part[["row", "N"]].assign(**columns)


def _grid(part: pd.DataFrame) -> pd.DataFrame:
    # In a narrow column the rows wrap, and book.css shows each cell's N in place of the header.
    texts = '<span data-size="' + part["N"].map(_SIZE.format) + '"></span>' + _stacked(part)
    for name, column in {"mean": "verdict", "sd": "sd verdict"}.items():
        texts += [f"<br>{name}:<br>{badge(v)}" if v in _MISSES else "" for v in part[column]]
    grid = part.assign(text=_column(texts, part)).pivot(index="row", columns="N", values="text")
    return grid.reindex(part["row"].drop_duplicates()).rename(columns=_SIZE.format)


def formatted(cells: pd.DataFrame, form: str, caption: str) -> str:
    return _text(cells) if form == "text" else _csv(cells) if form == "csv" else _latex(cells, caption)


def _text(cells: pd.DataFrame) -> str:
    shown = cell_by_cell(cells).replace("θ̂₁", "theta1")  # a combining accent would break the columns
    counts = ", ".join(f"{count} {verdict}" for verdict, count in cells["verdict"].value_counts().items())
    lines = [
        shown.to_string(index=False, float_format="{:+z.3f}".format),
        "",
        "Mean (sd) over runs. The λ rows are quantised entropies in bits; theta1 is pooled over λ.",
        "The verdict is on the mean, and the sd verdict on the deviation.",
        *_headline(cells),
        f"All means: {counts}",
    ]
    return "\n".join(lines) + "\n"


def _csv(cells: pd.DataFrame) -> str:
    return (
        cells.drop(columns=["difference", "verdict", "sd_verdict"])
        .assign(lam=cells["lam"].map("{:g}".format, na_action="ignore"))
        .to_csv(index=False, lineterminator="\n")
    )


def _latex(cells: pd.DataFrame, caption: str) -> str:
    """As in the appendix, with the published figures under ours. Further sizes go in further blocks."""
    shown = cell_by_cell(cells)
    lines = []
    shown["ours"] += [
        f"${{}}{_MARKS.get(mean, '')}{'_*' if sd in _MISSES else ''}$".replace("${}$", "")
        for mean, sd in cells[["verdict", "sd_verdict"]].to_numpy()
    ]
    block = (cells["n"].rank(method="dense") - 1) // _COLUMNS
    for (scenario, _), part in shown.groupby(["scenario", block], sort=False):
        lines.append(
            rf"\hline \multicolumn{{6}}{{@{{}}l}}{{\textbf{{The {scenario} scenario}}}} \\"
            rf"$N$ & {' & '.join(map(str, part['N'].unique()))} \\ \hline"
        )
        for row, figures in part.groupby("row", sort=False):
            lines.append(
                rf"{row} & {' & '.join(figures['ours'])} \\[-1pt]"
                rf"{_NEXT_PUBLISHED}{_NEXT_PUBLISHED.join(figures['published'])} \\[1pt]"
            )
    body = "\n".join(lines).replace("θ̂₁", r"$\hat\theta_1$").replace("λ", r"$\lambda$")
    return _TABULAR % (body.replace("= 1e-05", "= $10^{-5}$"), caption.translate(LATEX))
