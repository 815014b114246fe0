"""Decides statements. One is proved if the algebra shows it, and numbers computed apart from it agree."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache

import sympy as sp

from leveltwo.proofs.guards import numbers, require_distinct_names, require_met, second_opinion
from leveltwo.proofs.kernel.instantiation import instantiated
from leveltwo.proofs.kernel.natural_deduction import Prover
from leveltwo.proofs.language.definitions import has_moments
from leveltwo.proofs.language.formulas import And, Compare, ForAll, Integrable, Unchecked
from leveltwo.proofs.language.from_sympy import adopted, require_real
from leveltwo.proofs.language.settings import Setting, loss_named
from leveltwo.proofs.language.side_conditions import conditions, definedness
from leveltwo.proofs.language.statements import (
    Assertion,
    Chain,
    Evidence,
    Instance,
    Line,
    Statement,
    covering,
)
from leveltwo.proofs.language.substitution import parts
from leveltwo.proofs.language.terms import L1, Coordinate, Expect, Listed, theta
from leveltwo.proofs.language.variables import Expr, Undecided, free
from leveltwo.proofs.numbers.trials import Trial
from leveltwo.proofs.timeout import OutOfTime, within

PROVED, CITED, REFUTED, UNDECIDED, SUPPORTED = "proved", "cited", "refuted", "undecided", "supported"
BY_CERTIFICATE = "by a certificate"
_SECONDS = 4  # of processor time, for a reader's step in one setting


@dataclass(frozen=True)
class Result:
    """What `check` found.

    Attributes
    ----------
    status
        ``"proved"``; ``"cited"`` (proved, but from a cited theorem at any depth, as the Dirichlet's closed
        forms are); ``"refuted"`` (by a counterexample); ``"undecided"``, also if no sample meets a
        hypothesis, or after four seconds of the check's own processor time; or
        ``"supported"`` (by numbers, which is no proof).
    detail
        How it was checked, the counterexample, or what would help.
    """

    status: str
    detail: str


_FROM_THE_CLAIMS = ", given the claims `dirichlet-moments`, `dirichlet-log-mean` and `dirichlet-variance`"
_TOO_SLOW = Result(UNDECIDED, "the check ran out of time; split the step, or use smaller numbers")


def check(item: Line | Chain | Evidence) -> Result:
    """Check a step, or every step of a derivation and that they join up.

    Examples
    --------
    >>> from sympy import Eq, Symbol
    >>> from leveltwo.proofs import Step, check
    >>> x = Symbol("x")
    >>> check(Step("A slip", (x + 1) ** 2, Eq, x**2 + 1)).status
    'refuted'
    """
    if isinstance(item, Line):
        results = []
        for setting in item.settings():
            results.append(_in_setting(item, setting))
            if results[-1] is _TOO_SLOW:
                break
        return _worst(results)
    if isinstance(item, Chain):
        return _check_chain(item)
    if isinstance(item, Evidence):
        return _check_evidence(item)
    raise ValueError(f"item is {item!r}; give a Step or a Derivation.")


def _worst(results: list[Result]) -> Result:
    return min(results, key=lambda result: (REFUTED, UNDECIDED, CITED, PROVED).index(result.status))


@cache
def _check_evidence(evidence: Evidence) -> Result:
    agrees, measured = evidence.run()
    return Result(SUPPORTED if agrees else UNDECIDED, measured)


def _check_chain(chain: Chain) -> Result:
    results = [check(step) for step in chain.steps]
    numbered = [Result(r.status, f"step {number}: {r.detail}") for number, r in enumerate(results, 1)]
    if chain.flaw and not any(result.status == REFUTED for result in results):
        return Result(UNDECIDED, chain.flaw)  # an invalid chain, which says nothing false
    if (worst := _worst(numbered)).status not in (PROVED, CITED):
        return worst
    try:
        require_distinct_names(chain.theorem)
        for setting in chain.settings() if len({step.hypotheses for step in chain.steps}) > 1 else ():
            require_met(chain.hypotheses, setting)
    except Undecided as reason:
        return Result(UNDECIDED, str(reason))
    return Result(worst.status, "every step is proved, and they join up")


@cache
def _in_setting(line: Line, setting: Setting) -> Result:
    try:
        _lemmas(line, setting)  # beforehand, since each has a time limit of its own
        with within(_SECONDS) if line.is_readers else nullcontext():
            sampled = second_opinion(line, setting)
            if line.takes_moments:
                setting = replace(setting, moments=True)
                sampled = _exact_failure(line, setting) or sampled
            if sampled.failure:
                return _disagreement(line, setting, sampled)
            how = by_algebra(line, setting)
    except OutOfTime:
        return _TOO_SLOW
    except Undecided as reason:
        return Result(UNDECIDED, str(reason))
    except Exception as error:  # SymPy can raise anything, and then we simply have no proof
        return Result(UNDECIDED, f"the algebra stopped with {type(error).__name__}; try smaller steps")
    compared = f"samples that agree: {sampled.agreed}" if sampled.agreed else "no sample could be compared"
    how += _FROM_THE_CLAIMS * line.takes_moments
    return Result(CITED if line.is_cited else PROVED, f"{how}; {compared}")


def _exact_failure(line: Line, setting: Setting) -> Trial | None:
    """Quadrature only estimates, and refutes nothing. A closed form can, if the line is defined."""
    with suppress(Undecided):
        _defined(line.conclusion, _assuming(line, setting).settled())
        if (exact := numbers(line.hypotheses, line, setting)).refutes:
            return exact
    return None


def _disagreement(line: Line, setting: Setting, sampled: Trial) -> Result:
    loss = "an arbitrary loss" if setting.loss == "any" else f"the {loss_named(setting.loss).title}"
    witness = (f"for {loss}, " if line.about_a_loss else "") + str(sampled.failure)
    if theta in free(line.theorem) - free(line.conclusion):
        raise Undecided("`given` is about a θ of its own, and says nothing of the θ inside an expectation")
    is_rounded = line.theorem.has(sp.Float)  # then what fails may not be what the reader meant
    if (sampled.refutes and not is_rounded) or _opposite(line, setting):
        return Result(REFUTED, witness)
    try:
        by_algebra(line, setting)
    except Undecided as reason:
        return Result(UNDECIDED, f"{witness}; {reason}")
    return Result(UNDECIDED, f"the algebra and the numbers disagree: {witness}")


def _assuming(line: Line, setting: Setting) -> Prover:
    prover = Prover(
        setting, _lemmas(line, setting), _numbered(line, setting), choices=tuple(line.choose.items())
    ).start(line.theorem.free_symbols)
    for hypothesis in line.hypotheses:
        prover = _defined(hypothesis.conclusion, prover).adding(hypothesis.conclusion)
    return prover


def _opposite(line: Line, setting: Setting) -> bool:
    """Numbers only estimate a limit or an integral, so refuting one takes a proof of the opposite."""
    if line.hypotheses or not isinstance(line.conclusion, Compare):
        return False
    with suppress(Undecided):
        return bool(by_algebra(Assertion("", sp.Not(line.conclusion), given=()), setting))
    return False


def by_algebra(line: Line, setting: Setting) -> str:
    """How the line is proved. Raises `Undecided` if it is not."""
    require_real(line.theorem)
    if setting.classes and not sp.Tuple(line.theorem, *line.choose.values()).has(Listed):
        with suppress(Undecided):
            return _derive(line, replace(setting, classes=None))  # any K includes this one
    if setting.moments and line.lemmas:
        with suppress(Undecided):
            return _derive(line, setting)
        setting = replace(setting, moments=False)  # a claim speaks of integrals, and not of closed forms
    return _derive(line, setting)


@cache
def _lemmas(line: Line, setting: Setting) -> tuple[Expr, ...]:
    return tuple(formula for lemma in line.lemmas if (formula := _usable(lemma, setting)) is not None)


def _derive(line: Line, setting: Setting) -> str:
    prover = _assuming(line, setting)
    if prover.recalls(line.conclusion):
        return "by earlier steps"
    prover = _defined(line.conclusion, prover.settled())
    general = Setting("any", setting.classes)
    if setting.loss != "any" and general in line.settings() and holds(line, general):
        return "as for any loss, and it is defined for this one"
    if line.by is not None and _by_certificate(line, prover):
        return BY_CERTIFICATE
    if (obstacle := replace(prover, cases=tuple(map(adopted, line.cases))).obstacle(line.conclusion)) is None:
        return "by exact algebra" if line.by is None else "by exact algebra, though not by the certificate"
    if setting.loss == "log" and _with_tangents(line, prover).shows(line.conclusion):
        return "by the tangent of the logarithm at the mean"
    if line.by is not None:
        raise Undecided("the certificate is not the gap between the sides, or its sign is not plain")
    part = "it" if obstacle == line.conclusion else f"${sp.latex(obstacle)}$"
    raise Undecided(
        f"no proof of {part} was found, and no certain counterexample. Set `classes`, split it into "
        "smaller steps, or give as `by` the gap between the sides, written with squares and the slack of "
        "proved steps"
    )


def _numbered(line: Line, setting: Setting) -> tuple[Expr, ...]:
    if setting.classes:
        return tuple(map(sp.Integer, range(1, setting.classes + 1)))
    written = {part.args[-1] for part in parts(line.conclusion) if isinstance(part, Coordinate | L1)}
    return tuple(y for y in (sp.Integer(1), sp.Integer(2)) if y in written)


def _defined(formula: Expr, prover: Prover) -> Prover:
    needed = definedness(formula, prover.setting)
    aside = replace(prover, waiting=(), busy=(needed,))  # far quicker, and usually enough
    if replace(aside, lemmas=()).shows(needed) or aside.shows(needed):
        return prover
    prover = prover.settled()
    if (obstacle := prover.obstacle(needed)) is not None:
        advice = "Declare the symbols' signs, set `classes`, or state it in `given`, as in `theta > 0`"
        if isinstance(obstacle, Integrable) and has_moments(obstacle.args[1], prover.setting):
            advice = (
                "For `L1`, name your `losses`. The mean of a product of two logarithms is not known. "
                "For that of 1/θ, add a bound such as "
                '`given=[alpha > 1]`, and `uses=[claim("dirichlet-moments")]`'
            )
        raise Undecided(f"it is defined only if ${sp.latex(obstacle)}$, which was not shown. {advice}")
    return prover


def _with_tangents(line: Line, prover: Prover) -> Prover:
    """Suggest Jensen's inequality for an expected loss. Like any hint, it is used only once it is proved."""
    for part in parts(line.conclusion):
        if isinstance(part, Expect) and isinstance(part.body, L1) and part.body.args[0] == part.variable:
            y, mean = part.body.args[1], Expect(part.variable, *part.args[1:])
            tangent = L1(mean, y) + 1 - Coordinate(part.variable, y) / Coordinate(mean, y)
            hint = Compare(part, ">=", Expect(tangent, *part.args[1:]))
            if hint.free_symbols <= prover.scope and prover.shows(
                And(definedness(hint, prover.setting), hint)
            ):
                prover = prover.adding(hint)
    return prover


def _by_certificate(line: Line, prover: Prover) -> bool:
    """A certificate is only a route: its value and the sign of each of its terms are proved like any goal."""
    goal, certificate = line.conclusion, line.certificate
    if isinstance(goal, ForAll) or not certificate.free_symbols <= prover.scope:
        return False
    if not prover.shows(And(*conditions(certificate, prover.setting), Compare(goal.gap, "==", certificate))):
        return False
    for term in sp.Add.make_args(certificate):
        signs = (Compare(term, sign, 0) for sign in (">", "==", ">="))
        prover = prover.adding(next((sign for sign in signs if prover.shows(sign)), And()))
    return prover.shows(goal)


def _usable(lemma: Instance, setting: Setting) -> Expr | None:
    """What a lemma says in this setting, if it is proved for it."""
    formula = _theorem_in(lemma.statement, setting)
    try:
        for values in lemma.values if formula is not None else ():
            for value in values.values():
                require_real(value)
            formula = instantiated(formula, values, setting)
    except Undecided:  # the step may not need this lemma
        return None
    return formula


def _theorem_in(statement: Statement, setting: Setting) -> Expr | None:
    if not isinstance(statement, Line | Chain):  # a hypothesis, which implies itself, or a cited rule
        defined = (
            not statement.about_a_loss
            or Setting().covers(setting)
            or statement.theorem != statement.conclusion
        )
        return statement.theorem if defined else Unchecked(statement.theorem)
    if any(holds(statement, own) for own in covering(statement, setting)):
        return statement.theorem
    if any(holds(statement, own) for own in covering(statement, Setting("any", setting.classes))):
        return Unchecked(statement.theorem)  # this loss may be infinite where the statement needs a number
    return None


def holds(statement: Line | Chain, setting: Setting) -> bool:
    if isinstance(statement, Line):
        return _in_setting(statement, setting).status in (PROVED, CITED)
    return not statement.flaw and all(
        any(holds(step, own) for own in covering(step, setting)) for step in statement.steps
    )
