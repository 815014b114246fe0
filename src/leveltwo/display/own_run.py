"""The table of a reader's own sweep: a row for each λ and N, with means and deviations over the runs."""

import pandas as pd

from leveltwo.auditing.judging.report import LATEX

TITLES = {
    "entropy": "quantised entropy (bits)",
    "information": "mutual information (nats)",
    "total_variance": "total variance",
    "theta1": "mean of the first class",
}
_CELL = ["scenario", "lam", "n"]
_HEADS = TITLES | {
    "entropy": "entropy (bits)",
    "information": "information (nats)",
    "theta1": r"$\hat\theta_1$",
}


def measured(fits: pd.DataFrame) -> list[str]:
    """The figures that a sweep has. Without a lattice it has no entropy."""
    return [name for name in TITLES if fits[name].notna().any()]


def formatted(fits: pd.DataFrame, compared: pd.DataFrame, form: str, caption: str) -> str:
    """As text, CSV or LaTeX. The CSV ends in the published entropies, if ``compared`` has any."""
    values = measured(fits)
    cells = fits.groupby(_CELL, sort=False)[values]
    means, sds = cells.mean(), cells.std()
    if form == "csv":
        theirs = compared.set_index(_CELL)[["published_mean", "published_sd"]].dropna(axis=1, how="all")
        return means.join(sds.add_suffix("_sd")).join(theirs).to_csv(lineterminator="\n")
    means, sds = (part.round({"entropy": 3}) for part in (means, sds))
    shown = means.map("{:.4g}".format) + sds.map(" ({:.2g})".format).replace(" (nan)", "")
    shown = shown.rename(columns=TITLES).rename(index="{:g}".format, level="lam").reset_index()
    first = int(fits["scenario"].nunique() == 1)  # one scenario needs no column
    if form == "text":
        return f"{shown.iloc[:, first:].to_string(index=False)}\n\n{caption}\n"
    rows = [["scenario", r"$\lambda$", "$N$", *map(_HEADS.get, values)], *shown.to_numpy().tolist()]
    head, *body = (f"{' & '.join(map(str, row[first:]))} \\\\\n".replace("e-0", "e-") for row in rows)
    return (
        "\\begin{table}\n\\centering\\scriptsize\\setlength{\\tabcolsep}{2pt}\n"
        f"\\caption{{{caption.translate(LATEX)}}}\n\\smallskip\n"
        f"\\begin{{tabular}}{{@{{}}{'r' * len(rows[0][first:])}@{{}}}}\n\\hline\n{head}\\hline\n"
        f"{''.join(body)}\\hline\n\\end{{tabular}}\n\\end{{table}}\n"
    )
