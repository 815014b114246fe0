"""A level-1 loss of the reader's, written in SymPy, as one more loss that `L1` can stand for."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from leveltwo.proofs.language.formulas import And
from leveltwo.proofs.language.from_sympy import adopted, as_term
from leveltwo.proofs.language.settings import LOSSES, LossFormula, Setting, loss_named
from leveltwo.proofs.language.side_conditions import conditions
from leveltwo.proofs.language.substitution import put
from leveltwo.proofs.language.terms import L1, Expect, Point
from leveltwo.proofs.language.variables import Expr, K, Label, refuse_comparison

_POINT, _LABEL = Point("p"), Label("y")


def key_of(loss: Any) -> str:
    """Its key in `LOSSES`. A function is entered there."""
    if not callable(loss):
        loss_named(key := "log" if loss == "log_loss" else loss)
        return str(key)
    try:
        body = adopted(as_term(_traced(loss), "its value"))
        if body.free_symbols - {_POINT, _LABEL, K} or body.has(L1, Expect):
            raise ValueError(f"its value is {body}")
        return _entered(getattr(loss, "__name__", "of yours"), body, And(*conditions(body, Setting())))
    except Exception as error:
        raise ValueError(
            f"losses has {loss!r}, and {error}. Give a function of a point and a label that returns a number "
            "in these alone, such as (1 - point[y]) ** 3, or the name of a built-in loss. Use over_classes "
            "and SymPy's functions, and no loop or NumPy."
        ) from None


def _traced(loss: Callable[[Expr, Expr], Any]) -> Any:
    """Inside a loss we can see every comparison, also one of SymPy's own terms, such as `y - 1 == 0`."""

    def watch(frame: Any, event: str, _: Any) -> None:
        if event == "call" and frame.f_code.co_name in ("__eq__", "__ne__", "__hash__"):
            refuse_comparison(frame.f_back)

    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        return loss(_POINT, _LABEL)
    finally:
        sys.setprofile(before)


@cache
def _entered(name: str, body: Expr, defined: Expr) -> str:
    def at(template: Expr) -> Callable[[Expr, Expr], Expr]:
        return lambda point, y: put(template, {_POINT: point, _LABEL: y})

    key = f"{name} {len(LOSSES)}"
    LOSSES[key] = LossFormula(f"loss `{name}`", at(body), at(defined), not defined.args)
    return key
