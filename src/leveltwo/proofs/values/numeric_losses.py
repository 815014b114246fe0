"""The checker's losses as functions of arrays, and back."""

from functools import cache

import numpy as np
import sympy as sp

from leveltwo.losses import BUILT_IN, Loss, Record
from leveltwo.proofs.language.definitions import spelled
from leveltwo.proofs.language.settings import LOSSES, Setting
from leveltwo.proofs.language.terms import L1, Listed
from leveltwo.simplex import Array


@cache
def in_numpy(key: str) -> Loss | None:
    """The built-in function of that name, or else the formula at every label. "Any loss" has none."""
    if record := BUILT_IN.get("log_loss" if key == "log" else key):
        return record.function

    def function(theta: Array) -> Array:
        entries = sp.symbols(f"x:{theta.shape[-1]}", real=True)
        setting = Setting(key, len(entries))
        losses = [spelled(L1(Listed(*entries), y + 1), setting) for y in range(len(entries))]
        values = sp.lambdify(entries, losses)(*np.moveaxis(theta, -1, 0))
        return np.stack([np.broadcast_to(value, theta.shape[:-1]) for value in values], -1)

    return None if key == "any" else function


def checkers_name(record: Record) -> str:
    """Its key in `LOSSES`. A reader's own function has none."""
    return next((key for key in LOSSES if in_numpy(key) is record.function), "")
