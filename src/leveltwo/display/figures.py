"""Figures in one style: a colour-blind-safe palette on an opaque background. None touches pyplot."""

import io
import math
from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib import rc_context, rcsetup
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.tri import Triangulation

from leveltwo.auditing import Report
from leveltwo.auditing.judging.verdicts import BAND, vector
from leveltwo.display.own_run import TITLES, measured
from leveltwo.distributions import Dirac, Distribution
from leveltwo.simplex import lattice, one_of

_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]  # Okabe and Ito
_DASHES = ["-", "--", "-.", ":", "-", "--"]
_CORNERS = np.array([[0.5, np.sqrt(3) / 2], [0, 0], [1, 0]])
_WIDTH = 6.4  # inches: narrow, so that labels can still be read on a phone
_NARROWER_THAN_MESH = 1e-4  # a total variance; such a distribution is drawn as a dot
_NUDGE = 1e-3  # moves the mesh just inside the triangle, where every density is finite
# Shading is full from a quantile of the log density, so that one unbounded at the edge shows its interior.
# A peaked density, whose logarithm has a larger deviation than the last figure, needs the higher quantile.
_FULL_FROM, _FULL_FROM_IF_PEAKED, _PEAKED = 0.98, 0.9999, 3


class _Shown(Figure):
    """A figure that shows once, as a cell's last value, whatever Matplotlib's backend is."""

    def savefig(self, fname: Any, *args: Any, **options: Any) -> None:
        """Embeds TrueType fonts, since many publishers refuse Matplotlib's default of Type 3."""
        # PdfPages writes its fonts when it closes, and they must be of the type that the text was set in.
        fonts: Any = {} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42, "ps.fonttype": 42}
        with rc_context(fonts):
            super().savefig(fname, *args, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=200, facecolor="white", bbox_inches="tight", pad_inches=0.08)
        return buffer.getvalue(), {"width": round(self.get_figwidth() * 110)}


def panels(
    columns: int = 1, *, rows: int = 1, height: float = 3.3, sharey: bool = False
) -> tuple[Figure, Any]:
    """An empty Matplotlib figure in the book's style, and its axes."""
    figure = _Shown(figsize=(_WIDTH, height), layout="constrained", facecolor="white")
    axes = figure.subplots(rows, columns, sharey=sharey)
    for ax in figure.axes:
        ax.set_prop_cycle(rcsetup.cycler(color=_COLOURS, linestyle=_DASHES))
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="0.92")
        ax.set_axisbelow(True)
    return figure, axes


def coin_density(ax: Any, distributions: Mapping[str, Distribution]) -> None:
    """Draw labelled two-class distributions on ``ax``, as densities over the probability of heads."""
    points = lattice(2, 2000)[1:-1]
    for j, (name, q) in enumerate(distributions.items()):
        style = {"label": name, "color": _COLOURS[j % len(_COLOURS)], "linestyle": _DASHES[j % len(_DASHES)]}
        if isinstance(q, Dirac):
            ax.axvline(q.mean[0], **style)
        else:
            ax.plot(points[:, 0], np.exp(q.logpdf(points)), **style)
    ax.set(xlabel=r"probability of heads $\theta_1$", ylabel="density", xlim=(0, 1), ylim=(0, None))


def simplex_density(distributions: Distribution | Mapping[str, Distribution], *, columns: int = 3) -> Figure:
    """Three-class densities on the triangle, one panel each, shaded from 0 to near each one's peak."""
    named = distributions if isinstance(distributions, Mapping) else {"": distributions}
    columns = min(columns, len(named))
    rows = math.ceil(len(named) / columns)
    figure, _ = panels(columns, rows=rows, height=rows * min(_WIDTH / columns + 0.3, 3.6) + 0.7)
    points = (lattice(3, 150) + _NUDGE) / (1 + 3 * _NUDGE)
    mesh, shading = Triangulation(*(points @ _CORNERS).T), None
    for ax in figure.axes:
        ax.set(aspect="equal", xlim=(-0.1, 1.1), ylim=(-0.14, 1.0))
        ax.axis("off")
    for ax, (name, q) in zip(figure.axes, named.items(), strict=False):
        if q.mean.shape != (3,):
            raise ValueError(
                f"The distribution has a mean of shape {q.mean.shape}; give one with three classes."
            )
        if isinstance(q, Dirac) or q.variance.sum() < _NARROWER_THAN_MESH:
            ax.plot(*(q.mean @ _CORNERS), "o", color="#08306b", markersize=2.5)
        else:
            logs = q.logpdf(points)
            full = np.quantile(logs, _FULL_FROM_IF_PEAKED if logs.std() > _PEAKED else _FULL_FROM)
            relative = np.exp(np.minimum(logs - full, 0))
            shading = ax.tripcolor(mesh, relative, shading="gouraud", cmap="Blues", vmin=0, vmax=1)
        ax.plot(*_CORNERS[[0, 1, 2, 0]].T, color="0.3", linewidth=0.8, linestyle="-")
        for k, (x, y) in enumerate([(0.5, 0.94), (0.06, -0.09), (0.94, -0.09)], 1):
            ax.text(x, y, rf"$\theta_{k} = 1$", ha="center", va="center", fontsize=9)
        ax.set_title(name, fontsize=11)
    if shading:
        label = "density, relative to the panel's peak"
        figure.colorbar(shading, ax=figure.axes, location="bottom", shrink=0.5, aspect=35, label=label)
    return figure


def sweep_figure(fits: Any, value: str = "entropy") -> Figure:
    """A `sweep` against N: a panel for each scenario, and a line for each λ, with bars of one deviation.

    ``value`` is ``"entropy"``, ``"information"``, ``"total_variance"`` or ``"theta1"``.
    """
    one_of(value, "value", tuple(measured(fits)))
    figure, _ = panels(fits["scenario"].nunique(), sharey=True, height=3.6)
    for ax, (name, part) in zip(figure.axes, fits.groupby("scenario", sort=False), strict=True):
        for j, (lam, line) in enumerate(part.groupby("lam")):
            runs = line.groupby("n")[value]
            mean, sd = runs.mean(), runs.std().fillna(0)
            ax.errorbar(mean.index, mean, sd, label=f"λ = {lam:g}", marker="os^"[j % 3], ms=4)
        ax.set(xscale="log", xlabel="examples $N$")
        ax.set_title(name, parse_math=False, wrap=True)
    if value in ("information", "total_variance") and (least := fits[value][fits[value] > 0].min()) > 0:
        ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(least)))  # logarithmic, with room for 0
        ax.set_ylim(0, 3 * fits[value].max())
    figure.axes[0].set_ylabel(TITLES[value])
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure


def audit_figure(report: Report) -> Figure:
    """An audit's mutual information against N beside the Bayesian posterior's, and its coverage."""
    figure, (left, right) = panels(2, height=3.9)
    subject = "this loss" if report.alpha_range else "this learner"
    for j, (theta, group) in enumerate(groupby(report.curves, lambda curve: curve.theta)):
        run, colour = list(group), _COLOURS[j % len(_COLOURS)]
        style = {"color": colour, "linestyle": "-", "marker": "os^Dv"[j % 5], "markersize": 4}
        sizes, name = [c.n for c in run], vector(theta, 2) if len(theta) <= 3 else f"({theta[0]:.2g}, …)"
        found = [c.information[0] if c.kind == "found" and c.information[0] else np.nan for c in run]
        bayes = [c.bayes_information[0] for c in run]
        left.plot(
            sizes, bayes, color="0.45", linestyle="--", linewidth=1, label=None if j else "Bayes' posterior"
        )
        left.plot(sizes, found, label=rf"{subject}, $\theta^*$ = {name}", **style)
        judged = [c for c in run if c.coverage and c.kind in ("found", "collapse")]
        right.plot([c.n for c in judged], [100 * c.coverage[0][0] for c in judged], **style)
    notes = {"collapse": "a Dirac measure", "free": "α0 is free", "unresolved": "unresolved"}
    if absent := [note for kind, note in notes.items() if any(c.kind == kind for c in report.curves)]:
        left.text(0.03, 0.03, "not drawn:\n" + ", ".join(absent), transform=left.transAxes)
    left.set(xscale="log", yscale="log", xlabel="examples $N$", ylabel="mutual information (nats)")
    right.axhspan(100 * BAND[0], 100 * BAND[1], color="0.85", label="accepted coverage")
    right.set(xscale="log", xlim=left.get_xlim(), ylim=(-4, 104), xlabel="examples $N$")
    right.set_ylabel(r"90% intervals that hold $\theta^*_1$ (%)")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
