"""From measurements to the three answers. A difference counts only beyond three standard errors."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import NamedTuple

from leveltwo.auditing.judging.coverage import ENOUGH
from leveltwo.auditing.judging.sampling import Curve, Estimate

VIOLATED, FINE, INCONCLUSIVE = "violated", "no violation found", "inconclusive"
BAND = (0.85, 0.95)
_CHANGE = 0.1  # a smaller relative change is a plateau
_LEEWAY = 0.05  # that line is a convention, so a change that is sure to be this near it goes by its estimate
_SPAN = 10  # the least ratio of two sizes that shows a trend
_STILL_FALLING = 0.6  # a figure is on its way to 0 if at most this share of it is left after that span
_LEVEL = 0.99  # if more than this share is left, it does not fall at all
_EXACTLY_RIGHT = 1e-24  # a squared distance. A mean that is right to twelve digits cannot improve
_SAMPLING = 4  # a squared distance or a variance under this many times 1/N may be sampling error alone
_ERRORS = 3  # standard errors
_LEAST_BIAS = 0.01  # of the frequencies' own squared error. Less could be the search's
_LEAST_COVERAGE_ERROR = 0.006  # the normal law's own, which more data sets would not reduce
_LEAST_WEIGHT = 0.01  # what an example adds to α0 at least. It adds 1 to a posterior's, and less if tempered
_LONGEST_VECTOR = 6  # entries, or runs of equal entries, that are written out


@dataclass(frozen=True)
class Finding:
    """One answer of an audit. It is true if no violation was found, and false if violated or inconclusive.

    Attributes
    ----------
    verdict
        ``"violated"``, ``"no violation found"`` or ``"inconclusive"``.
    reason
        One sentence: the witness, what was searched, or what stood in the way.
    """

    verdict: str
    reason: str

    def __bool__(self) -> bool:
        return self.verdict == FINE


class Answer(NamedTuple):
    """A finding, and the curves at which more data sets could settle it."""

    verdict: str
    reason: str
    unsure: tuple[Curve, ...] = ()


def _number(value: float, digits: int) -> str:
    if isinstance(value, int):
        return str(value)
    text = f"{value:.{digits}g}"
    return f"{value:.9g}" if text == "1" and value < 1 else text  # a probability near 1 is not 1


def vector(values: Sequence[float], digits: int = 3) -> str:
    """A long vector is shortened to its runs, as in (0.7, 0.00303 × 99)."""
    texts = [_number(value, digits) for value in values]
    if len(texts) > _LONGEST_VECTOR:
        runs = [(text, len(list(run))) for text, run in groupby(texts)]
        texts = [text if length == 1 else f"{text} × {length}" for text, length in runs]
    if len(texts) > 2 * _LONGEST_VECTOR:
        texts = [*texts[:_LONGEST_VECTOR], "…"]
    return f"({', '.join(texts)})"


def _witness(curve: Curve) -> str:
    if curve.kind == "collapse":
        prediction = f"a Dirac measure at {vector(curve.mean)}"
    elif curve.alpha:
        prediction = f"α = {vector(curve.alpha, 4)}"
    else:
        prediction = f"the mean {vector(curve.mean)}"
    return f"counts {vector(curve.counts)} give {prediction}"


def _frequencies_miss(curve: Curve) -> float:
    """Expected ‖f − θ*‖²: the part of a miss that sampling alone explains."""
    return (1 - sum(p * p for p in curve.theta)) / curve.n


def _below(new: Estimate, old: Estimate, factor: float) -> bool | None:
    """Whether new < factor·old, or None if sampling error leaves it open."""
    margin, error = factor * old[0] - new[0], _ERRORS * math.hypot(new[1], factor * old[1])
    return margin > 0 if abs(margin) + _LEEWAY * abs(old[0]) >= error else None


def _stays(new: Estimate, old: Estimate) -> bool:
    """Under a strong prior a figure falls slowly at first, so any clear fall leaves its limit open."""
    falls = _LEVEL * old[0] - new[0] > _ERRORS * math.hypot(new[1], old[1])
    return not falls and _below(new, old, 1 - _CHANGE) is False


def _less_sure(*curves: Curve) -> tuple[Curve, ...]:
    largest = max(curve.information[1] for curve in curves)
    return tuple(curve for curve in curves if curve.information[1] >= largest / 2)


def _judge(
    curves: Sequence[Curve], rule: Callable[[list[Curve]], Iterator[Answer]], fine: str, excuse: bool = False
) -> Answer:
    """The worst answer over all θ*. With ``excuse``, a violation is only inconclusive."""
    answers = []
    for theta, group in groupby(curves, lambda curve: curve.theta):
        run, found = list(group), []
        if free := [curve for curve in run if curve.kind == "free"]:
            text = (
                f"the loss leaves α0 free: {_witness(free[-1])} and other multiples of it the same value "
                "to within rounding, so the width is whatever an optimiser happens to stop at"
            )
            found.append(Answer(VIOLATED, text))
        if lost := [curve for curve in run if curve.kind == "unresolved"]:
            found.append(
                Answer(INCONCLUSIVE, f"no minimiser was found at N = {lost[0].n:,}: {lost[0].obstacle}")
            )
        found += rule(run)
        if excuse:
            found = [_excused(answer.reason) if answer.verdict == VIOLATED else answer for answer in found]
        answers += [answer._replace(reason=f"At θ* = {vector(theta)}, {answer.reason}.") for answer in found]
    order = VIOLATED, INCONCLUSIVE, FINE
    worst = min(answers, key=lambda answer: order.index(answer.verdict), default=Answer(FINE, fine))
    if worst.verdict == VIOLATED:
        return worst
    return worst._replace(unsure=tuple(curve for answer in answers for curve in answer.unsure))


def _known(curves: Sequence[Curve]) -> list[Curve]:
    return [curve for curve in curves if curve.kind in ("found", "collapse")]


def span(numbers: Sequence[int]) -> str:
    return f"{min(numbers):,}" + (f" to {max(numbers):,}" if max(numbers) > min(numbers) else "")


def _searched(curves: Sequence[Curve]) -> str:
    sizes, thetas = span([curve.n for curve in curves]), len({curve.theta for curve in curves})
    return f"for N = {sizes} at {thetas} {'values' if thetas > 1 else 'value'} of θ*"


def like_a_posterior(curves: Sequence[Curve], precision: float) -> bool:
    """Whether every Dirichlet's α0, known to this relative precision, grows with N as a posterior's does."""

    def grows(early: Curve, late: Curve) -> bool:
        before, after, added = sum(early.alpha), sum(late.alpha), late.n - early.n
        if added <= 0 or not (before and after):  # the next θ*, or no Dirichlet
            return True
        # A Dirichlet's variance is under 1/α0, so a larger one shows that the witness is not typical.
        typical = late.variance[0] * after < _SAMPLING
        return typical and after - before >= min(_LEAST_WEIGHT * added, added - precision * after)

    known = _known(curves)
    return any(curve.information[0] for curve in known) and all(map(grows, known, known[1:]))


def _excused(reason: str) -> Answer:
    """A posterior's figures can stand still, or rise for a while, so they convict nothing that may be one."""
    excuse = "Bayes' posterior can do the same while its prior still counts, so start from larger sizes"
    return Answer(INCONCLUSIVE, f"{reason}. {excuse}")


def _shrinks(run: list[Curve]) -> Iterator[Answer]:
    def change(verb: str, a: Curve, b: Curve) -> str:
        return (
            f"expected mutual information {verb}: {a.information[0]:.3g} nats at N = {a.n:,} and "
            f"{b.information[0]:.3g} at N = {b.n:,}, where {_witness(b)}"
        )

    known = _known(run)
    for early, late in combinations(known, 2):
        rises = _below(early.information, late.information, 1 / (1 + _CHANGE))
        # A rare prediction can dominate the later mean, and be missing from the earlier, smaller sample.
        behind = not early.exact and early.data_sets < late.data_sets
        if rises and behind and late.information[1] > _LEEWAY * late.information[0]:
            yield Answer(INCONCLUSIVE, change("may rise, within sampling error", early, late), (early,))
        elif rises:
            yield Answer(VIOLATED, change("rises", early, late))
        elif rises is None and late.information[0] > early.information[0]:
            text = change("may rise, within sampling error", early, late)
            yield Answer(INCONCLUSIVE, text, _less_sure(early, late))
    if len(known) < len(run):  # it may fall where it is not known
        return
    first, last = run[0], run[-1]
    if not any(curve.information[0] for curve in run):
        text = "the prediction collapses to a Dirac measure, so it has no uncertainty to lose"
        yield Answer(VIOLATED, f"{text}: {_witness(first)}")
    elif last.n < _SPAN * first.n:
        yield Answer(INCONCLUSIVE, f"the sizes span less than a factor of {_SPAN}, too little to see a trend")
    else:
        falls = {curve: _below(curve.information, first.information, 1 - _CHANGE) for curve in run[1:]}
        unsure = [curve for curve, fall in falls.items() if fall is None]
        # The first size from which it falls no further.
        level = next((c for c in falls if last.information[0] >= (1 - _CHANGE) * c.information[0]), last)
        if any(falls.values()):
            if 2 * level.n <= last.n:  # a posterior's would have halved
                text = f"falls from {first.information[0]:.3g} nats at N = {first.n:,}, and then levels off"
                yield Answer(FINE, change(text, level, last))
        elif unsure:
            text = change("changes too little to tell from sampling error", first, unsure[-1])
            yield Answer(INCONCLUSIVE, text, _less_sure(first, *unsure))
        else:
            falling = last.information[0] < _LEVEL * first.information[0]
            text = change(f"falls by under {_CHANGE:.0%}" if falling else "does not fall", first, last)
            # Members that are this close together may be draws from a posterior.
            yield Answer(VIOLATED, text) if last.alpha or last.variance[0] * last.n > 1 else _excused(text)


def shrinks(curves: Sequence[Curve], posterior: bool) -> Answer:
    fine = f"Expected mutual information falls, and never rises by {_CHANGE:.0%}, {_searched(curves)}."
    return _judge(curves, _shrinks, fine, posterior)


def _concentrates(run: list[Curve]) -> Iterator[Answer]:
    earlier = [curve for curve in run if _SPAN * curve.n <= run[-1].n]
    if not earlier:
        yield Answer(INCONCLUSIVE, f"the sizes span less than a factor of {_SPAN}, too little to see a limit")
        return
    old, new = earlier[-1], run[-1]
    if len(_known([old, new])) < 2:  # smaller sizes say nothing of the limit
        return
    for what, cause, before, after in (
        ("total variance", "it stays spread out", old.variance, new.variance),
        ("mean's squared distance from θ*", "it settles on the wrong θ", old.miss, new.miss),
    ):
        falls, moves = _below(after, before, _STILL_FALLING), _below(after, before, 1 - _CHANGE)
        if falls or abs(after[0]) < _EXACTLY_RIGHT:
            continue
        figures = f"{before[0]:.3g} at N = {old.n:,} and {after[0]:.3g} at N = {new.n:,}"
        if after[0] > _SAMPLING / new.n and _stays(after, before):
            yield Answer(VIOLATED, f"{cause}: its {what} is {figures}, where {_witness(new)}")
        else:
            text = f"its {what} changes too little to tell from sampling error ({figures}); try larger sizes"
            yield Answer(INCONCLUSIVE, text, (old, new) if None in (falls, moves) else ())
    # A small bias can hide in a distance that sampling error still dominates.
    biased = new.bias[0] > max(2 * _ERRORS * new.bias[1], _LEAST_BIAS * _frequencies_miss(new))
    if biased and _stays(new.bias, old.bias):
        yield Answer(
            VIOLATED,
            f"it settles on the wrong θ: its mean's squared bias is {old.bias[0]:.3g} at N = {old.n:,} and "
            f"{new.bias[0]:.3g} at N = {new.n:,}, where {_witness(new)}",
        )


def concentrates(curves: Sequence[Curve], posterior: bool) -> Answer:
    fine = f"Its variance and its distance from θ* are zero or still falling, {_searched(curves)}."
    # Once the data have doubled α0, the prior no longer explains a mean that stays wrong.
    return _judge(
        curves, _concentrates, fine, posterior and sum(curves[-1].alpha) <= 2 * sum(curves[0].alpha)
    )


def covers(curves: Sequence[Curve]) -> Answer:
    band, judged = f"the band {BAND[0]:.0%} to {BAND[1]:.0%}", [curve for curve in curves if curve.coverage]
    if not judged:
        return Answer(INCONCLUSIVE, f"No size has N·min θ* ≥ {ENOUGH}, so coverage was not judged; add one.")

    def rule(run: list[Curve]) -> Iterator[Answer]:
        for curve in reversed(_known(run)):
            for k, (share, error) in enumerate(curve.coverage):
                outside = max(BAND[0] - share, share - BAND[1])
                text = f"the 90% interval for class {k} holds θ* {share:.0%} of the time at N = {curve.n:,}"
                if outside > _ERRORS * error:
                    yield Answer(VIOLATED, f"{text}, outside {band}: {_why(curve, share)}")
                elif outside > -_ERRORS * error:
                    text = f"{text}, too near the edge of {band} (standard error {error:.1%})"
                    yield Answer(INCONCLUSIVE, text, (curve,) if error > _LEAST_COVERAGE_ERROR else ())

    shares = [share for curve in judged for share, _ in curve.coverage]
    held = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (min(shares), max(shares))))
    fine = f"90% intervals hold θ* {held} of the time, within {band}, {_searched(judged)}."
    thetas = {curve.theta for curve in judged}
    if skipped := dict.fromkeys(vector(curve.theta) for curve in curves if curve.theta not in thetas):
        fine += f" It was not judged at θ* = {', '.join(skipped)}, where no size has N·min θ* ≥ {ENOUGH}."
    return _judge(judged, rule, fine)


def _why(curve: Curve, share: float) -> str:
    if curve.kind == "collapse" and share < BAND[0]:
        return f"a collapse leaves it no width, and {_witness(curve)}"
    if share > BAND[1]:
        cause = "too wide"
    elif curve.miss[0] > 2 * _frequencies_miss(curve):
        cause = "off centre"
    else:
        cause = "too narrow"
    return f"it is {cause}, and {_witness(curve)}"
