"""The ledger's numerical checks. They take no parameters, so a reader's own never change a verdict."""

from functools import cache, partial
from typing import Any

import numpy as np

from leveltwo.distributions import Dirichlet, Gibbs
from leveltwo.losses import brier, log_loss
from leveltwo.measures import decompose
from leveltwo.paper.experiments.lattices import lattice_minimiser
from leveltwo.paper.experiments.schedules import along_schedule
from leveltwo.paper.experiments.table import compare, figure_id, sweep
from leveltwo.proofs.language.statements import Evidence
from leveltwo.simplex import lattice

Measured = tuple[bool, str]  # whether the numbers agree, and what they are

_ROUNDING = 1e-9  # of a weight or a ratio that is 1 in exact arithmetic
_SAMPLING_ERROR = 0.01  # relative; several standard errors of 200,000 draws
_LEAST_FALL = 20  # of a distance, over 10,000 times the data. At the rate 1/√N it falls by 100


def _programme() -> Measured:
    nodes = lattice(3, 50)
    cases = [
        (counts, loss) for counts in ([7, 2, 1], [87, 7, 6], [3330, 3341, 3329]) for loss in (brier, log_loss)
    ]
    least = min(lattice_minimiser(nodes, counts, loss, lam=0).max() for counts, loss in cases)
    return (
        least > 1 - _ROUNDING,
        f"in {len(cases)} cases on {len(nodes)} nodes, the top weight is at least {least:.9f}",
    )


def _spread() -> Measured:
    cases = [(f, lam) for f in [*lattice(2, 4), *lattice(3, 3)] for lam in (1e-4, 1e-2, 1)]
    fits = [(Gibbs(f, temperature=lam), (len(f) - 1) * lam / 2) for f, lam in cases]
    worst = max(((q.mean - q.centre) ** 2 + q.variance).sum() / bound for q, bound in fits)
    text = f"over {len(cases)} cases, the largest ratio to the bound is {worst:.9f}"
    return bool(abs(worst - 1) < _ROUNDING), text


def schedules() -> Measured:
    sizes, ratios = [10, 100, 1_000, 10_000], []
    for loss in (brier, log_loss):
        for power in (0.5, 1, 2):
            curve = along_schedule(partial(pow, exp=-power), loss, sizes=sizes)["information"].to_numpy()
            ratios.append(max(curve[1:] / curve[:-1]))
    text = f"ten times the data leaves at most {max(ratios):.0%} of the mutual information"
    return bool(max(ratios) < 1), text


def sampling() -> Measured:
    q = Dirichlet([5, 3, 2])
    draws = decompose(q.sample(200_000, rng=0), axes="members,classes").epistemic
    exact = decompose(q).epistemic
    text = f"200,000 draws give {draws:.5f} nats, and the closed form {exact:.5f}"
    return bool(abs(draws / exact - 1) < _SAMPLING_ERROR), text


def _convergence() -> Measured:
    """How far the empirical minimiser on the coin's lattice is from the true risk's, at two sample sizes."""
    fit = partial(lattice_minimiser, lattice(2, 50)[1:-1], lam=0.1)
    truth, rng = [0.7, 0.3], np.random.default_rng(0)
    few, many = (
        np.mean(
            [
                abs(fit(counts, loss) - fit(truth, loss)).sum() / 2
                for loss in (brier, log_loss)
                for counts in rng.multinomial(size, truth, 50)
            ]
        )
        for size in (100, 1_000_000)
    )
    return bool(many < few / _LEAST_FALL), (
        f"for the coin at λ = 0.1, the mean total-variation distance is {few:.2g} at N = 100 and {many:.2g} "
        "at N = 1,000,000"
    )


programme = Evidence("A linear programme over the lattice's weights returns a Dirac measure", _programme)
spread = Evidence("Integrate the minimiser's spread, with $f$ inside, on an edge and at a corner", _spread)
convergence = Evidence(
    "On a lattice, the empirical minimiser closes in on that of the true risk", _convergence
)


@cache
def _table() -> Any:
    cells = compare(sweep())
    return cells.set_axis(list(map(figure_id, cells["scenario"], cells["lam"], cells["n"])))


def table_cell(name: str) -> tuple[str, str]:
    cell = _table().loc[name]
    ours = f"{cell['mean']:.3f} ({cell['sd']:.3f})"
    return cell["verdict"], f"we get {ours}; the deviation, judged apart, is {cell['sd_verdict']}"
