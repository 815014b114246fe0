"""Reasons to withhold a proof: numbers that disagree, hypotheses that nothing meets, and names that clash."""

import re
from dataclasses import replace
from functools import cache

import sympy as sp

from leveltwo.proofs.language.definitions import spelled
from leveltwo.proofs.language.dirichlet import DirichletMeasure
from leveltwo.proofs.language.formulas import And
from leveltwo.proofs.language.settings import Setting, loss_named
from leveltwo.proofs.language.statements import Hypothesis, Line
from leveltwo.proofs.language.substitution import unabbreviated
from leveltwo.proofs.language.terms import Abbreviation, Binder, Listed, Vector
from leveltwo.proofs.language.variables import CONSTANTS, Expr, K, Undecided, in_unicode
from leveltwo.proofs.numbers.trials import Trial, trial


def second_opinion(line: Line, setting: Setting) -> Trial:
    """The line at some samples. Raises `Undecided` if a proof of it would mislead."""
    require_distinct_names(line.theorem)
    if not (sampled := numbers(line.hypotheses, line, setting)).failure:
        for hypothesis in line.hypotheses:
            _require_possible(hypothesis, setting)
        if not sampled.agreed:
            require_met(line.hypotheses, setting)
    return sampled


@cache
def numbers(hypotheses: tuple[Hypothesis, ...], line: Line | None, setting: Setting) -> Trial:
    """Without a line, a sample agrees if it meets the hypotheses."""
    formulas = [*(hypothesis.conclusion for hypothesis in hypotheses), line.conclusion if line else And()]
    *premises, conclusion = (
        spelled(x, setting) if setting.moments and x.has(DirichletMeasure) else x for x in formulas
    )
    sampled = trial(
        premises,
        conclusion,
        setting.sampled,
        setting.classes,
        hints=[hypothesis.met_by for hypothesis in hypotheses],
        choices=line.choose if line else {},
    )
    if setting.loss == "any" and not sampled.agreed and not sampled.failure:
        return numbers(hypotheses, line, replace(setting, loss="brier"))  # an arbitrary loss may meet none
    return sampled


def _named(*hypotheses: Hypothesis) -> str:
    return " and ".join(f"“{h.text}”" if h.text else f"${sp.latex(h.conclusion)}$" for h in hypotheses)


@cache
def _require_possible(hypothesis: Hypothesis, setting: Setting) -> None:
    """One that is about the loss alone may pass at a few samples, and yet be false for that loss."""
    if setting.loss != "any" and hypothesis.conclusion.free_symbols <= CONSTANTS:
        sampled = trial([], hypothesis.conclusion, setting.sampled, setting.classes)
        if sampled.refutes:
            raise Undecided(
                f"no sample meets the hypothesis {_named(hypothesis)}, which is false for the "
                f"{loss_named(setting.loss).title}: {sampled.failure}"
            )


def require_met(hypotheses: tuple[Hypothesis, ...], setting: Setting) -> None:
    """Anything follows from hypotheses that nothing meets, so that earns no badge."""
    for some in (*zip(hypotheses), hypotheses):
        if not numbers(some, None, setting).agreed and not numbers(hypotheses, None, setting).agreed:
            raise Undecided(f"no sample meets the hypothesis {_named(*some)}, so this may be about nothing")


def require_distinct_names(formula: Expr) -> None:
    """No two different things may print alike."""
    vectors = {_plainly(vector.name) for vector in formula.atoms(Vector)}
    seen: dict[str, Expr] = {"K": K} if vectors or formula.has(Listed) else {}
    for name, meaning in _printed(formula, frozenset()):
        is_like_a_coordinate = type(meaning) is sp.Symbol and _plainly(name).partition("_")[0] in vectors
        if is_like_a_coordinate or seen.setdefault(_plainly(name), meaning) != meaning:
            raise Undecided(f"two different things are both printed as ${name}$; rename yours, or use ours")


@cache
def _printed(expr: Expr, bound: frozenset[Expr]) -> list[tuple[str, Expr]]:
    if isinstance(expr, sp.exp):
        return [("e", sp.E), *_printed(expr.exp, bound)]
    if isinstance(expr, sp.Symbol | sp.NumberSymbol):
        return [] if expr in bound else [(sp.latex(expr), expr)]
    if isinstance(expr, Abbreviation):
        hidden = [(sp.latex(symbol), symbol) for symbol in expr.free_symbols - bound]
        return [(sp.latex(expr), sp.latex(unabbreviated(expr))), *hidden]
    if isinstance(expr, Binder):
        inside = _printed(expr.body, bound | {expr.variable})
        name = _plainly(sp.latex(expr.variable))
        clashes = [(printed, expr.variable) for printed, _ in inside if _plainly(printed) == name]
        return [*inside, *clashes, *(pair for arg in expr.args[1:-1] for pair in _printed(arg, bound))]
    return [pair for arg in expr.args for pair in _printed(arg, bound)]


def _plainly(latex: str) -> str:
    """One spelling for θ, \\theta and {\\theta}."""
    return re.sub(r"[\\{} ]", "", in_unicode(latex))
