"""The table of Appendix G beside ours, for the book and the terminal."""

import pandas as pd

from leveltwo.display.tables import Markdown, table
from leveltwo.proofs.printing import badge


def cell_by_cell(cells: pd.DataFrame) -> pd.DataFrame:
    """The result of `compare` in words and rounded figures."""

    def figure(mean: float, sd: float) -> str:
        return "–" if pd.isna(mean) else f"{mean:.3f}" + ("" if pd.isna(sd) else f" ({sd:.3f})")

    return pd.DataFrame(
        {
            "scenario": cells["scenario"],
            "row": ["θ̂₁" if pd.isna(lam) else f"λ = {lam:g}" for lam in cells["lam"]],
            "N": cells["n"],
            "ours": list(map(figure, cells["mean"], cells["sd"])),
            "published": list(map(figure, cells["published_mean"], cells["published_sd"])),
            "difference": cells["difference"],
            "verdict": cells["verdict"],
        }
    )


def paper_layout(cells: pd.DataFrame, *, by_cell: bool = False) -> str:
    """The result of `compare` as in Appendix G, with the published figure in grey under each of ours.

    With ``by_cell``, one row for each cell, with the difference and the verdict.
    """
    parts = []
    for scenario, part in cell_by_cell(cells).groupby("scenario", sort=False):
        if by_cell:
            shown = part.drop(columns="scenario")
        else:
            flags = [
                "" if v in ("reproduced", "not published") else f"<br>{badge(v)}" for v in part["verdict"]
            ]
            text = part["ours"] + '<br><i class="published">' + part["published"] + "</i>" + flags
            shown = (
                part.assign(text=pd.Series([Markdown(cell) for cell in text], part.index, object))
                .pivot(index="row", columns="N", values="text")
                .loc[part["row"].unique()]
            )
            shown = shown.rename(columns="N = {:,}".format)
        parts += [f"**The {scenario} scenario**", table(shown)]
    return Markdown("\n\n".join(['<div class="figures">', *parts, "</div>"]))


def as_text(cells: pd.DataFrame) -> str:
    shown = cell_by_cell(cells).replace("θ̂₁", "theta1")  # a combining accent would break the columns
    counts = ", ".join(f"{count} {verdict}" for verdict, count in cells["verdict"].value_counts().items())
    legend = "Mean (sd) over runs. The λ rows are quantised entropies in bits; theta1 is pooled over λ."
    return f"{shown.to_string(index=False, float_format='{:+z.3f}'.format)}\n\n{legend}\n{counts}\n"


def as_csv(cells: pd.DataFrame) -> str:
    lams = ["" if pd.isna(lam) else f"{lam:g}" for lam in cells["lam"]]
    return (
        cells.drop(columns=["difference", "verdict"])
        .assign(lam=lams)
        .to_csv(index=False, lineterminator="\n")
    )


def as_latex(cells: pd.DataFrame) -> str:
    rows = [
        r"$\hat\theta_1$" if pd.isna(lam) else rf"$\lambda = {lam:g}$".replace("1e-05", "10^{-5}")
        for lam in cells["lam"]
    ]
    shown = cell_by_cell(cells).assign(row=rows, difference=cells["difference"].map("${:+z.3f}$".format))
    head, *body = (" & ".join(map(str, row)) + r" \\" for row in [shown.columns, *shown.to_numpy()])
    return "\n".join(
        [r"\begin{tabular}{llrrrrl}", r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""]
    )
