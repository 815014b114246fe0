"""The losses that `L1` can stand for, and the settings in which a statement is checked."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

from leveltwo.proofs.language.formulas import And, Compare, FiniteLoss
from leveltwo.proofs.language.terms import Coordinate, OverClasses, Same, theta
from leveltwo.proofs.language.variables import Expr, Y, k, unused


@dataclass(frozen=True)
class LossFormula:
    title: str
    formula: Callable[[Expr, Expr], Expr] | None  # of a point and a label; None for an unknown function
    finite: Callable[[Expr, Expr], Expr]  # where the loss is finite
    bounded: bool


def _everywhere(point: Expr, y: Expr) -> Expr:
    return And()


def _brier(point: Expr, y: Expr) -> Expr:
    index = unused(k, point.free_symbols | y.free_symbols)
    return OverClasses((Coordinate(point, index) - Same(index, y)) ** 2, index)


def _spherical(point: Expr, y: Expr) -> Expr:
    index = unused(k, point.free_symbols | y.free_symbols)
    return 1 - Coordinate(point, y) / sp.sqrt(OverClasses(Coordinate(point, index) ** 2, index))


# "Any loss" is any real function, with any set on which it counts as finite. What is proved of it carries
# over to a loss that is infinite somewhere, provided that the statement never evaluates it there.
LOSSES = {
    "any": LossFormula("any finite loss", None, FiniteLoss, bounded=False),
    "brier": LossFormula("Brier loss", _brier, _everywhere, bounded=True),
    "log": LossFormula(
        "log-loss",
        lambda point, y: -sp.log(Coordinate(point, y)),
        lambda point, y: Compare(Coordinate(point, y), ">", 0),
        bounded=False,
    ),
    "spherical": LossFormula("spherical score", _spherical, _everywhere, bounded=True),
    "linear": LossFormula(
        "linear loss", lambda point, y: 1 - Coordinate(point, y), _everywhere, bounded=True
    ),
    "constant": LossFormula("constant loss", lambda point, y: sp.S.One, _everywhere, bounded=True),
}


def loss_named(name: str) -> LossFormula:
    if not isinstance(name, str) or not isinstance(loss := LOSSES.get(name), LossFormula):
        raise ValueError(f"losses has {name!r}; give a tuple out of {', '.join(LOSSES)}.")
    return loss


@dataclass(frozen=True)
class Setting:
    """What the loss stands for, and the number of classes. None leaves K symbolic.

    With ``moments``, the closed forms of `moments` are taken as known.
    """

    loss: str = "any"
    classes: int | None = None
    moments: bool = False

    @property
    def sampled(self) -> Expr:
        """The loss for the second opinion: its name where that has its own code, or else its formula."""
        formula = loss_named(self.loss).formula
        return formula(theta, Y) if formula and self.loss not in ("brier", "log") else self.loss

    def covers(self, other: "Setting", about_a_loss: bool = True) -> bool:
        """Whether what is proved here holds there, with nothing more to show."""
        any_real_loss = self.loss == "any" and loss_named(other.loss).bounded
        same_loss = self.loss == other.loss or any_real_loss or (self.loss == "any" and not about_a_loss)
        return same_loss and self.classes in (None, other.classes)
