"""The table of a reader's own sweep: a row for each λ and N, with means and deviations over the runs."""

import pandas as pd

from leveltwo.auditing.report import LATEX

TITLES = {
    "entropy": "quantised entropy (bits)",
    "information": "mutual information (nats)",
    "total_variance": "total variance",
    "theta1": "mean of the first class",
}
_HEADS = dict(zip(TITLES, ("entropy", "information", "total variance", r"$\hat\theta_1$"), strict=True))


def formatted(fits: pd.DataFrame, form: str, settings: str) -> str:
    """As text, CSV or LaTeX. ``settings`` says what was run."""
    values = [name for name in TITLES if fits[name].notna().any()]
    cells = fits.groupby(["scenario", "lam", "n"], sort=False)[values]
    means, sds = cells.mean(), cells.std()
    if form == "csv":
        return means.join(sds, rsuffix="_sd").to_csv(lineterminator="\n")
    shown = means.map("{:.4g}".format) + sds.map(" ({:.2g})".format).replace(" (nan)", "")
    shown = shown.rename(columns=TITLES).rename(index="{:g}".format, level="lam").reset_index()
    caption = f"Mean (sd) over the runs, with {settings}."
    if form == "text":
        return f"{shown.to_string(index=False)}\n\n{caption}\n"
    head = " & ".join(["scenario", r"$\lambda$", "$N$", *(_HEADS[name] for name in values)])
    body = "".join(" & ".join(map(str, row)) + " \\\\\n" for row in shown.to_numpy())
    return (
        f"\\begin{{table}}\n\\centering\\scriptsize\n\\caption{{{caption.translate(LATEX)} Entropy is in "
        f"bits, and information in nats.}}\n\\begin{{tabular}}{{l{'r' * (len(values) + 2)}}}\n"
        f"\\hline\n{head} \\\\\n\\hline\n{body}"
        "\\hline\n\\end{tabular}\n\\end{table}\n"
    )
