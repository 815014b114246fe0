"""Statements as people write them. One object is both checked and printed, so the two cannot drift apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from leveltwo.proofs.kernel.checker import Result
from leveltwo.proofs.language.formulas import Compare
from leveltwo.proofs.language.statements import (
    Assertion,
    Chain,
    Comparison,
    Hypothesis,
    Line,
)
from leveltwo.proofs.language.variables import Expr
from leveltwo.proofs.printing.latex import aligned
from leveltwo.proofs.printing.markdown import markdown
from leveltwo.proofs.values.valuation import Argument, Valued

__all__ = ["Deduction", "Derivation", "Hypothesis", "Result", "Step", "chain", "line"]
_OF_THE_BOOK: dict[str, Any] = {"given": (), "losses": ("any",), "of_the_book": True}


class _Printed(Valued):
    """A line or a chain that prints itself, and takes values."""

    def argument(self: Any) -> Argument:
        numbered = {f"step-{number}": step for number, step in enumerate(self._joined(), 1)}
        supposed = {f"hypothesis-{number}": h for number, h in enumerate(self.hypotheses, 1)}
        return Argument(numbered, supposed, self.settings(), self.choices)

    def to_latex(self) -> str:
        """One aligned display, for amsmath and amssymb."""
        return aligned([step.conclusion for step in self._joined()])

    def _joined(self: Any) -> Any:
        _ = self.conclusion  # which refuses steps that do not join up
        return getattr(self, "steps", [self])

    def _repr_markdown_(self: Any) -> str:
        return markdown(self)


class Step(Comparison, _Printed):
    """One equality or inequality: ``Step(text, lhs, relation, rhs)``, with SymPy's Eq, Le, Lt, Ge or Gt.

    It is claimed for all values of its symbols. A decimal, such as 0.7, stands for that exact number.

    Parameters
    ----------
    by
        A certificate: the larger side minus the smaller, written so that its sign is plain, for example
        as a sum of squares. It may use ``step.slack(values)``, the same gap of a proved step.
    classes
        The values of K to check. By default K stays symbolic, or is the length of a listed point.
    losses
        What `L1` stands for, out of ``"any"``, ``"brier"``, ``"log"`` (or ``"log_loss"``), ``"spherical"``,
        ``"linear"`` and ``"constant"``, or a function such as ``lambda point, y: (1 - point[y]) ** 3``. In
        that, write ``(1 + KroneckerDelta(y, 1)) * …`` for a weight that depends on the class, and
        `over_classes` for a sum. By default the first three.
    uses
        Claims to rely on, beyond the Dirichlet's closed forms, which need none. One about any class is
        tried at `label`, at `k` and at each class that the step numbers, and one about any α at each `Dir`.
    given
        Comparisons to assume, such as ``[p <= 1]``, or ``[alpha >= 1]`` for every class. By default the step
        assumes only that the loss is finite.

    Examples
    --------
    >>> from sympy import Ge, symbols
    >>> from leveltwo.proofs import Step, check
    >>> a, b = symbols("a b", real=True)
    >>> check(Step("Squares", a**2 + b**2, Ge, 2 * a * b)).status
    'proved'
    """


class Deduction(Assertion, _Printed):
    """A step that concludes any formula."""


@dataclass(frozen=True, eq=False, init=False)
class Derivation(Chain, _Printed):
    """A chain: each step starts where the last ended, and its inequalities all point one way.

    It holds for the losses and the numbers of classes that all its steps share.
    """

    text: str = field(init=False)
    title: str

    def __init__(self, title: str, steps: Sequence[Step]) -> None:
        super().__init__(title, steps)
        object.__setattr__(self, "title", title)


def line(text: str, formula: Expr, *using: Any, **options: Any) -> Line:
    """A line that assumes only what it is ``given``, and may use the lemmas that follow its formula."""
    options = {**_OF_THE_BOOK, **options, "using": using}
    if isinstance(formula, Compare) and formula.sign != "!=":
        relation = sp.Rel.ValidRelationOperator[formula.sign]
        return Step(text, formula.lhs, relation, formula.rhs, **options)
    return Deduction(text, formula, **options)


def chain(
    title: str, start: Expr, *links: tuple[Any, ...], sources: Sequence[str] = (), **options: Any
) -> Derivation:
    """A derivation from links: (text, relation, right-hand side, lemmas to use…), and their ``sources``."""
    steps = []
    for (text, relation, rhs, *using), source in zip(links, sources or [""] * len(links), strict=True):
        steps.append(Step(text, start, relation, rhs, using=using, source=source, **_OF_THE_BOOK | options))
        start = rhs
    return Derivation(title, steps)
