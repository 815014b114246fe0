"""What a proof chooses, and the terms that say how to compute it.

The checker never sees these terms. In them, `Q` stands for the reader's distribution.
"""

import sympy as sp

from leveltwo.proofs.language.formulas import Called
from leveltwo.proofs.language.terms import Binder, Term, theta
from leveltwo.proofs.language.variables import Expr

STAND_IN = "That has no value here that the proof allows, so this is a stand-in"


class Choice:
    """A variable's value: the first of the ``terms`` that has one of the variable's kind.

    ``name`` is the keyword that overrides it, if that is not the variable's own name. A ``stand_in`` is a
    last term that the text does not describe, and the reader is told when it is used.
    """

    def __init__(
        self, variable: Expr, text: str, *terms: Expr, name: str = "", stand_in: Expr = None
    ) -> None:
        self.variable, self.text, self.name = variable, text, name
        self.has_stand_in = stand_in is not None
        self.terms: list[Expr] = sp.sympify([*terms, stand_in] if self.has_stand_in else [*terms])


def also_tried(*terms: Expr) -> Choice:
    """Further measures at which each "for every" is tried, and at whose atoms."""
    return Choice(None, "", *terms)


class Minimiser(Term):
    """``Minimiser(f)``: the point with the least loss on such data that a search finds."""


class OnlyMinimiser(Called):
    """A formula that says so. It is false if the search for `Minimiser` has found two."""


class Largest(Binder, Term):
    """``Largest(body, measure, variable)``: the body's largest finite value at an atom."""


class LargestOverLabels(Binder, Term):
    """``LargestOverLabels(body, label)``."""


class Tempered(Binder, Term):
    """``Tempered(body, measure, λ)``: weights in proportion to exp(−body/λ) on the measure's atoms.

    At λ = 0 it is the Dirac measure at the first atom where the body is least.
    """

    defaults = None, None, None, theta


class Carrier(Term):
    """``Carrier(*measures)``: the set of all their atoms, or the simplex if one has a density."""


class Corners(Term):
    """``Corners(point, radius)``: a measure on the corners of that ℓ1 ball.

    A convex loss rises fastest there. A corner stops at the simplex's boundary, and with more than ten
    classes some are left out.
    """


class Atom(Term):
    """``Atom(measure, position)``: one of its points, counted as in a Python list."""


class Height(Term):
    """``Height(measure, point)``: its weight there, or its density."""


class Parameters(Term):
    """``Parameters(measure)``: the α of a Dirichlet distribution."""
