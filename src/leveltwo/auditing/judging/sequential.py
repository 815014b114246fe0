"""Runs the experiments of an audit, and adds data sets while sampling error leaves an answer open."""

import sys
import time
from collections.abc import Sequence

import numpy as np

from leveltwo.auditing.judging import verdicts
from leveltwo.auditing.judging.report import Report
from leveltwo.auditing.judging.sampling import Curve, Experiment, Subject
from leveltwo.auditing.judging.verdicts import Finding, span, vector
from leveltwo.simplex import Array

_QUIET = 2.0  # seconds between two lines of progress


def run(
    subject: Subject, thetas: Array, sizes: list[int], rng: np.random.Generator, progress: bool
) -> Report:
    last, experiments = -np.inf, list[Experiment]()

    def say(text: str) -> None:
        """An audit runs where only NumPy and SciPy are installed, so there is no bar."""
        nonlocal last
        if progress and time.monotonic() - last > _QUIET:
            print(f"audit: {text}", file=sys.stderr, flush=True)
            last = time.monotonic()

    for theta in thetas:
        for n in sizes:
            done = f"{len(experiments) + 1} of {len(thetas) * len(sizes)}"
            say(f"{done}, at θ* = {vector(theta.tolist())} and N = {n:,}")
            experiments.append(Experiment(subject, theta, n, rng))
    while True:
        curves = tuple(experiment.curve for experiment in experiments)
        posterior = subject.may_be_bayes and verdicts.like_a_posterior(curves, subject.precision)
        answers = (
            verdicts.shrinks(curves, posterior),
            verdicts.concentrates(curves, posterior),
            verdicts.covers(curves),
        )
        unsure = {(curve.theta, curve.n) for answer in answers for curve in answer.unsure}
        open_ones = [e for e in experiments if (e.curve.theta, e.curve.n) in unsure and e.can_grow]
        if not open_ones:
            shrinks, concentrates, covers = (Finding(answer.verdict, answer.reason) for answer in answers)
            return Report(
                shrinks, concentrates, covers, curves, method=f"{_sampled(curves)} {subject.searched()}"
            )
        # One at a time, since a violation anywhere settles its question.
        experiment = min(open_ones, key=lambda e: e.curve.data_sets)
        curve = experiment.curve
        say(f"{curve.data_sets} more data sets at θ* = {vector(curve.theta)} and N = {curve.n:,}")
        experiment.grow()


def _sampled(curves: Sequence[Curve]) -> str:
    thetas = ", ".join(map(vector, dict.fromkeys(curve.theta for curve in curves)))
    parts = []
    if exact := [curve.n for curve in curves if curve.exact]:
        parts.append(f"a sum over the possible counts at N = {span(exact)}")
    if drawn := [curve for curve in curves if not curve.exact]:
        sets, sizes = span([curve.data_sets for curve in drawn]), span([curve.n for curve in drawn])
        parts.append(f"{sets} data sets for each size at N = {sizes}")
    return f"Tried at θ* = {thetas}, with {', and '.join(parts)}."
