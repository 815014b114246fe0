"""Appendix G: its count of bins, and each figure of its table."""

from collections.abc import Iterator
from functools import partial

import sympy as sp

from leveltwo.paper.appendix import evidence
from leveltwo.paper.experiments.table import figure_id, published
from leveltwo.paper.ledger import Claim, stated
from leveltwo.paper.ledger.definitions import eq, lt
from leveltwo.paper.ledger.verdicts import PAPER
from leveltwo.proofs.language.formulas import And, Compare
from leveltwo.proofs.language.statements import Evidence
from leveltwo.proofs.language.terms import Named, Summed
from leveltwo.proofs.language.variables import Variable
from leveltwo.proofs.steps import line

_STEPS, _BINS = 50, 1326
_first = Variable("i", integer=True)
_nodes = line(
    r"On the lattice of step $1/50$, a first coordinate of $i/50$ leaves $51 - i$ choices for the second",
    eq(Summed(_STEPS + 1 - _first, 0, _STEPS, _first), _BINS),
)
_bits = Named(r"\log_2 1326", sp.log(_BINS, 2))
_digits = line(
    "The printed figure is right to the digits shown",
    lt(abs(_bits - sp.Rational("10.3729")), sp.Rational(1, 20_000)),
)
bins = stated(
    "bins",
    "Appendix G",
    "The lattice has 1326 bins, and the uniform distribution on them has 10.3729 bits.",
    line("Collect these", And(_nodes.conclusion, _digits.conclusion), _nodes, _digits, classes=(3,)),
    chapter="experiments",
    origin=PAPER,
)

# The means that the default experiment does not reproduce.
_MISSES = {
    "table-uniform-10-1000": "close",
    "table-imbalanced-10-10000": "not reproduced",
    "table-imbalanced-10-100000": "not reproduced",
    "table-imbalanced-theta1-10000": "close",
}


def _figures() -> Iterator[Claim]:
    for scenario, quantity, lam, n, mean, sd in published().itertuples(index=False):
        what = f"Entropy at λ = {lam:g}" if quantity == "entropy" else "The estimate of θ₁"
        name = figure_id(scenario, lam, n)
        ours = Variable(rf"\text{{mean over the runs of {name}}}")
        goal = Compare(ours, "==", sp.Float(f"{mean:.3f}"))
        yield Claim(
            name,
            "Appendix G",
            "experiments",
            f"{what}, {scenario} scenario, N = {n:,}: {mean:.3f} ({sd:.3f}).",
            "the reconstructed protocol, with seed 0 and 10 runs",
            _MISSES.get(name, "reproduced"),
            origin=PAPER,
            goal=goal,
            comparison=Evidence("Rerun the experiment", partial(evidence.table_cell, name), goal),
        )


FIGURES = list(_figures())
