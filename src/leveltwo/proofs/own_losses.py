"""A level-1 loss of the reader's, written in SymPy, as one more loss that `L1` can stand for."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import sympy as sp

from leveltwo.proofs.conditions import conditions
from leveltwo.proofs.logic import And
from leveltwo.proofs.meaning import spelled
from leveltwo.proofs.notation import L1, Expect, Listed
from leveltwo.proofs.reading import adopted, as_term
from leveltwo.proofs.settings import LOSSES, Loss, Setting, loss_named
from leveltwo.proofs.substitution import put
from leveltwo.proofs.variables import Expr, K, Label, Point, Undecided
from leveltwo.simplex import Array

_POINT, _LABEL = Point("p"), Label("y")


def key_of(loss: Any) -> str:
    """Its key in `LOSSES`. A function is entered there."""
    if not callable(loss):
        loss_named(key := "log" if loss == "log_loss" else loss)
        return str(key)
    try:
        body = adopted(as_term(loss(_POINT, _LABEL), "its value"))
        if body.free_symbols - {_POINT, _LABEL, K} or body.has(L1, Expect):
            raise ValueError(f"its value is {body}")
        return _entered(getattr(loss, "__name__", "of yours"), body, And(*conditions(body, Setting())))
    except (TypeError, ValueError, Undecided) as error:
        raise ValueError(
            f"losses has {loss!r}, and {error}; give a function of a point and a label that returns a number "
            "in these alone, such as (1 - point[y]) ** 3."
        ) from None


@cache
def _entered(name: str, body: Expr, defined: Expr) -> str:
    def at(template: Expr) -> Callable[[Expr, Expr], Expr]:
        return lambda point, y: put(template, {_POINT: point, _LABEL: y})

    def in_numpy(theta: Array) -> Array:
        entries = sp.symbols(f"x:{theta.shape[-1]}", real=True)
        labels = range(1, len(entries) + 1)
        losses = [spelled(at(body)(Listed(*entries), y), Setting(classes=len(entries))) for y in labels]
        return np.stack(np.broadcast_arrays(*sp.lambdify(entries, losses)(*np.moveaxis(theta, -1, 0))), -1)

    key = f"{name} {len(LOSSES)}"
    LOSSES[key] = Loss(f"loss `{name}`", at(body), at(defined), not defined.args, in_numpy)
    return key
