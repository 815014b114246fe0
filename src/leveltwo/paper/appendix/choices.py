"""The choices that several proofs share. They give `at` its values, and have no part in a verdict."""

import sympy as sp

from leveltwo.paper.ledger.definitions import U, best, data_loss, jensen_gap
from leveltwo.proofs.language.terms import f, theta, total_variance
from leveltwo.proofs.language.variables import Expr, Q, label
from leveltwo.proofs.values.choices import Choice, LargestOverLabels, Minimiser

SMALL = sp.Rational(1, 100)  # stands in for a choice that must be positive, and comes out as 0

best_point = Choice(best, "the best point found for the data", Minimiser(f), name="minimiser")
variance = Choice(U, "the total variance", total_variance(Q))


def loss_on_data(function: Expr) -> Choice:
    return Choice(function, "your loss, averaged over the data", data_loss(theta))


def least_gap(q: Expr) -> Expr:
    return -LargestOverLabels(-jensen_gap(q, label), label)
