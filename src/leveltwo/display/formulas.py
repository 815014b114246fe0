"""A proof's formulas as JSON trees, which the controls on its page evaluate for a coin.

A tree is ``[kind, *parts]``, and a variable is a string. `book/_ext/controls` knows the kinds.
"""

from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from leveltwo.losses import BUILT_IN
from leveltwo.paper.ledger import Claim
from leveltwo.paper.ledger.verdicts import steps_of
from leveltwo.proofs.language.formulas import And, Compare, ForAll, Implies, Within, as_comparison
from leveltwo.proofs.language.settings import loss_named
from leveltwo.proofs.language.terms import Function, bare, theta
from leveltwo.proofs.language.variables import Expr, Label, Measure, Y
from leveltwo.proofs.numbers.sampler import carrier
from leveltwo.proofs.printing.latex import latex
from leveltwo.proofs.values.choices import Choice
from leveltwo.proofs.values.numeric_losses import checkers_name
from leveltwo.proofs.values.readers_evaluator import FAINTEST
from leveltwo.proofs.values.situation import Situation, input_of
from leveltwo.proofs.values.valuation import closed

# Any coin shows which variables a proof needs, and in which order it chooses them.
_COIN = {"q": ([1], [[0.5, 0.5]]), "counts": [1, 1], "theta_star": [0.5, 0.5], "lam": 1}
_NO_MEANING = ["NoMeaning"]


def for_the_page(claims: list[Claim]) -> dict[str, Any]:
    losses = {}
    for name, record in BUILT_IN.items():
        formula = loss_named(key).formula if (key := checkers_name(record)) else None
        if formula and record.strictly_proper:  # the page takes the frequencies for the loss's minimiser
            losses[name] = {
                "title": record.title,
                "key": key,
                **_function(formula(theta, Y), theta, Y),
            }
    return {"faintest": FAINTEST, "losses": losses, "proofs": {claim.id: _proof(claim) for claim in claims}}


def _proof(claim: Claim) -> dict[str, Any]:
    argument = claim.argument()
    situation = Situation(argument.formulas(argument.lines), argument.choices, _COIN, BUILT_IN["brier"])
    proof = steps_of(claim.proof)
    inputs = [variable for variable in situation.values if variable not in situation.chosen]
    return {
        "inputs": {_key(variable): input_of(variable) for variable in inputs},
        "choices": [_choice(choice, situation) for choice in situation.chosen.values()],
        "tried": [_term(x) for choice in argument.choices if choice.variable is None for x in choice.terms],
        "hypotheses": {
            anchor: _formula(closed(situation, hypothesis.conclusion), situation)
            for anchor, hypothesis in argument.hypotheses.items()
        },
        "decidedFor": {anchor: hypothesis.decided_for for anchor, hypothesis in argument.hypotheses.items()},
        "lines": {
            anchor: _formula(closed(situation, *argument.supposing(step)), situation)
            for anchor, step in argument.steps.items()
            if step in proof
        },
    }


def _choice(choice: Choice, situation: Situation) -> dict[str, Any]:
    variable = choice.variable
    described = {"variable": _key(variable), "symbol": latex(variable), "text": choice.text}
    if isinstance(variable, Function):
        return described | _function(choice.terms[0], *variable.parameters)
    signs = {"positive": bool(variable.is_positive), "nonnegative": bool(variable.is_nonnegative)}
    terms = {"terms": list(map(_term, choice.terms)), "hasStandIn": choice.has_stand_in}
    return described | signs | terms | {"name": situation.name(variable)}


def _function(body: Expr, *parameters: Expr) -> dict[str, Any]:
    return {"parameters": list(map(_key, parameters)), "body": _term(body)}


def _key(variable: Expr) -> str:
    return f"{type(variable).__name__} {variable.name}"


def _term(term: Expr) -> Any:
    match term := bare(term):
        case sp.Symbol():
            return _key(term)
        case Str():
            return term.name
        case sp.Rational():
            return ["Rational", term.p, term.q]
    return [type(term).__name__, *map(_term, term.args)]


def _formula(formula: Expr, situation: Situation, bound: tuple[Expr, ...] = ()) -> Any:
    """With the cases of `Finder` that do not depend on the numbers already taken."""
    match formula := as_comparison(bare(formula)):
        case And() | Implies():
            return [type(formula).__name__, *(_formula(part, situation, bound) for part in formula.args)]
        case _ if not situation.has_meaning(formula, bound):
            return _NO_MEANING
        case ForAll(variable=variable):
            body = _formula(formula.body, situation, (*bound, variable))
            return ["ForAll", body, _key(variable), _range(formula)]
        case Compare() | Within():
            return _term(formula)
    raise ValueError(f"The page cannot evaluate {formula}.")


def _range(quantifier: Expr) -> list[Any]:
    if isinstance(quantifier.variable, Label):
        return ["labels"]
    if isinstance(quantifier.variable, Measure):
        return ["measures"]
    if (measure := carrier(quantifier)) is not None:
        return ["atoms", _term(measure)]
    if quantifier.variable == theta:
        return ["points"]
    raise ValueError(f"The page cannot try every {quantifier.variable}.")
