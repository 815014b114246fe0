"""`at`: every hypothesis and every line of a proof, at a reader's numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from leveltwo.losses import Loss, Record, as_loss
from leveltwo.proofs.language.formulas import Called, Exists, FiniteLoss, for_all
from leveltwo.proofs.language.settings import Setting, loss_named
from leveltwo.proofs.language.statements import Hypothesis, Line
from leveltwo.proofs.language.substitution import parts
from leveltwo.proofs.language.terms import L1, bare, theta
from leveltwo.proofs.language.variables import Expr, free
from leveltwo.proofs.values import results
from leveltwo.proofs.values.choices import Choice, Minimiser
from leveltwo.proofs.values.findings import ONLY_TRIED, Finder, Outcome
from leveltwo.proofs.values.numeric_losses import checkers_name, in_numpy
from leveltwo.proofs.values.results import Row, Valuation
from leveltwo.proofs.values.situation import Situation, input_of, ranges_over_all

# Allowances, in arithmetic operations, so that the answer comes in time and is the same on every machine.
# Lines share the first two, and no one line takes more than half of what is left.
_IN_ALL, _FOR_EACH_ENTRY_OF_Q, _AT_LEAST = 150_000, 3000, 4000
_COMPARED_POINTS, _SAME_LOSS = 16, 1e-12


@dataclass(frozen=True)
class Argument:
    """What is valued: steps and hypotheses by their ids, for some losses and numbers of classes."""

    steps: Mapping[str, Any]  # each a line, or else an experiment
    hypotheses: Mapping[str, Hypothesis]
    settings: Sequence[Setting]
    choices: Sequence[Choice]
    goal: Expr = None  # of a claim that has no proof to end in it
    is_proved: bool = False  # as the book's lines are, some of whose sides are equal by design

    @property
    def lines(self) -> list[Line]:
        return [step for step in self.steps.values() if isinstance(step, Line) and not _is_an_example(step)]

    def formulas(self, lines: Sequence[Line]) -> list[Expr]:
        stated = [*(h.conclusion for h in self.hypotheses.values()), self.goal]
        return [formula for formula in stated if formula is not None] + [line.theorem for line in lines]

    def supposing(self, line: Line) -> list[Expr]:
        """What the line assumes beyond the hypotheses, and then its conclusion."""
        return [part.conclusion for part in (*line.beyond(self.hypotheses.values()), line)]


class Valued:
    def argument(self) -> Argument:
        raise NotImplementedError

    def at(
        self,
        *,
        q: Any = None,
        counts: ArrayLike | None = None,
        theta_star: ArrayLike | None = None,
        lam: float | None = None,
        loss: Loss | str | None = None,
        **chosen: Any,
    ) -> Valuation:
        """Each line's two sides and slack, and whether each hypothesis holds, at your numbers.

        An input that is not used is ignored, and one that is needed and missing is a `ValueError`. Numbers
        can refute a line, and never prove one. For a loss of your own, the least point is the best that a
        search finds, and the Lipschitz constant is the steepest rise that is seen.

        Weighted points are computed exactly, or to 100 digits. To answer within a second, it leaves out a sum
        over more than 300 data sets, an integral over the simplex with a very sharp peak and, with more than
        three classes, one that is not against a Dirichlet density. Such a line says that it is out of reach.
        The three printed proofs have none, for weighted points. A large ``q`` takes about a second for each
        1,000 coordinates.

        Parameters
        ----------
        q
            ``(weights, points)`` with up to 2,000 points, or a `Dirac`, `Dirichlet` or `Mixture` where the
            statement is not about finitely many points. There may be up to 100 classes.
        counts
            How often each class was seen. It gives the frequencies f and their number N.
        theta_star
            The true class probabilities θ*.
        lam
            The weight λ.
        loss
            A level-1 loss: any function from (..., K) to (..., K).
        **chosen
            Values in place of what the proof chooses, by the names that the result shows, and values for
            the symbols of a step of your own.

        Examples
        --------
        >>> import leveltwo as lt
        >>> from leveltwo.paper import claim
        >>> q = [0.5, 0.5], [[0.6, 0.4], [0.8, 0.2]]
        >>> claim("theorem-1-exists").at(q=q, counts=[7, 3], loss=lt.brier).lines[1].slack
        0.02
        """
        given = {"q": q, "counts": counts, "theta_star": theta_star, "lam": lam, "loss": loss, **chosen}
        return valued(self.argument(), loss, given)


def closed(situation: Situation, *formulas: Expr) -> Expr:
    """The last formula under the others, for every label and every point that has no value."""
    loose = {v for formula in formulas for v in free(formula) if ranges_over_all(v)} - situation.values.keys()
    return for_all(sorted(loose, key=sp.default_sort_key), *formulas)


def valued(argument: Argument, loss: Any, given: Mapping[str, Any]) -> Valuation:
    record, name = _loss(argument, loss)
    in_scope = record is None or _covers(argument.settings, name)
    lines = [x for x in argument.lines if not (in_scope and x.about_a_loss) or _covers(x.settings(), name)]
    counts = [setting.classes for setting in argument.settings]
    situation = Situation(argument.formulas(lines), argument.choices, given, record, counts[0] or 2)
    classes, situation.evaluator.has_ties = situation.evaluator.classes, argument.is_proved
    if record and not in_scope and (twin := _twin(record, argument.settings, classes)):
        return valued(argument, twin, given)

    hypotheses = _scope(argument, situation, in_scope if record else None)
    for anchor, hypothesis in argument.hypotheses.items():
        decided = not ({"any", name}.isdisjoint(hypothesis.decided_for) or situation.evaluator.misses_corners)
        found = _find(situation, [hypothesis.conclusion], decided)
        hypotheses.append(results.hypothesis(anchor, hypothesis, found, situation))
    follows = argument.is_proved and all(row.holds for row in hypotheses)
    rows = []
    for anchor, step in argument.steps.items():
        if not isinstance(step, Line):
            rows.append(Row(anchor, step.text, note=results.AN_EXPERIMENT))
        elif _is_an_example(step):
            rows.append(_example(anchor, step))
        elif step not in lines or not any(own.classes in (None, classes) for own in step.settings()):
            rows.append(results.out_of_scope(anchor, step))
        else:
            found = _find(situation, argument.supposing(step), follows, step.choose)
            rows.append(results.line(anchor, step.text, found, situation))
    goal = None
    if argument.goal is not None:
        goal = results.line("goal", "The claim itself", _find(situation, [argument.goal]), situation)
    return Valuation(tuple(rows), tuple(hypotheses), results.chosen(situation), goal)


def _find(
    situation: Situation, formulas: Sequence[Expr], decided: bool = False, witnesses: Mapping[Expr, Expr] = {}
) -> Outcome:
    """``decided``: whether the values tried settle a "for every". A free θ stands for the reader's points."""
    evaluator = situation.evaluator
    entries = evaluator.classes * (evaluator.classes + len(situation.q.atoms if situation.q else ()))
    left = _IN_ALL + _FOR_EACH_ENTRY_OF_Q * entries - evaluator.spent
    evaluator.budget = evaluator.spent + max(left / 2, _AT_LEAST)
    with np.errstate(all="ignore"):
        found = Finder(situation, witnesses).find(closed(situation, *formulas), situation.values)
    if not found.holds or found.everywhere or theta in free(formulas[-1]):
        return found
    return replace(found, everywhere=True) if decided else replace(found, holds=None, reason=ONLY_TRIED)


def _loss(argument: Argument, loss: Any) -> tuple[Record | None, str]:
    """The loss's record if the argument uses a loss, and the checker's name for it if it has one."""
    chosen = [term for choice in argument.choices for term in choice.terms]
    terms = sp.Tuple(*argument.formulas(argument.lines), *chosen)
    if not any(isinstance(part, L1 | FiniteLoss | Minimiser) for part in parts(terms)):
        return None, ""
    if loss is None:
        own = {in_numpy(setting.loss) for setting in argument.settings}
        if len(own) > 1 or None in own:
            raise ValueError(
                "loss is missing; give leveltwo.brier, or any function from (..., K) to (..., K)."
            )
        (loss,) = own
    record = as_loss(loss)
    return record, checkers_name(record)


def _covers(settings: Sequence[Setting], name: str) -> bool:
    return any(setting.loss in ("any", name) for setting in settings)


def _twin(record: Record, settings: Sequence[Setting], classes: int) -> Any:
    """The loss in scope that a reader has written out again, if there is one."""
    points = np.random.default_rng(0).dirichlet(np.ones(classes), _COMPARED_POINTS)
    for setting in settings:
        function = in_numpy(setting.loss)
        if function and np.allclose(record(points), function(points), rtol=_SAME_LOSS, atol=_SAME_LOSS):
            return function
    return None


def _scope(argument: Argument, situation: Situation, loss_in_scope: bool | None) -> list[Row]:
    """What the statement takes for granted, where a reader's numbers can leave it."""
    rows = []
    titles = dict.fromkeys(f"the {loss_named(setting.loss).title}" for setting in argument.settings)
    if loss_in_scope is not None and not _covers(argument.settings, ""):
        rows.append(Row("loss", f"the loss is {' or '.join(titles)}", holds=loss_in_scope))
    counts = dict.fromkeys(setting.classes for setting in argument.settings)
    if None not in counts:
        listed = " or ".join(map(str, counts))
        rows.append(
            Row("classes", f"there are {listed} classes", holds=situation.evaluator.classes in counts)
        )
    for variable, value in situation.values.items():
        if input_of(variable) == "lam" and variable.is_positive and value.sign == 0:
            rows.append(Row("lam", r"$\lambda$ is positive", holds=False))
    return rows


def _is_an_example(step: Line) -> bool:
    return bool(step.choose) and not free(step.theorem) and isinstance(bare(step.conclusion), Exists)


def _example(anchor: str, step: Line) -> Row:
    """A counterexample has numbers of its own. Where it leaves one open, any will do."""
    setting = step.settings()[0]
    classes = setting.classes or 2
    centre = np.full(classes, 1 / classes)
    given = {"q": ([1], [centre]), "counts": np.ones(classes), "theta_star": centre, "lam": 1}
    choices = [Choice(variable, "", term) for variable, term in step.choose.items()]
    function = in_numpy(setting.loss)
    body = step.conclusion
    while isinstance(step.conclusion, Called) and isinstance(bare(body), Exists):  # as `broken` makes it
        body = bare(body).body
    situation = Situation([body], choices, given, function and as_loss(function), classes)
    situation.evaluator.has_ties = True
    row = results.line(anchor, step.text, _find(situation, [body], decided=True), situation)
    return replace(row, note=f"{results.OWN_NUMBERS} {row.note}".strip())
