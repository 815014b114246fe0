import itertools
import re
import sys

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import leveltwo as lt

from .published import F, U, V, expected_log, h, verdicts

# loss, penalty, the verdicts, and words that the report must use
KNOWN = {
    "collapse": (expected_log, None, (V, F, V), "collapses to a Dirac"),
    "per example": (lambda a, y: expected_log(a, y) - 0.1 * h(a), None, (V, V, V), "stays spread out"),
    "bayes": (expected_log, lambda a: -h(a), (F, F, F), "85% to 95%"),
    "narrow": (expected_log, lambda a: -0.01 * h(a), (F, F, V), "too narrow"),
    "wide": (expected_log, lambda a: -10 * h(a), (F, F, V), "too wide"),
    "biased": (lambda a, y: (1 + (y == 0)) * expected_log(a, y), lambda a: -h(a), (F, V, V), "wrong theta"),
    "free": (lambda a, y: -np.log(a[y] / a.sum()), None, (V, V, V), "leaves alpha0 free"),
}
RESCALED = [(2, 1, 1e-6, 0), (2, 2, 1e7, 0), (3, 3, 1, 1e3)]


@pytest.mark.parametrize("name", KNOWN)
@pytest.mark.parametrize(
    ("classes", "seed", "scale", "shift"),
    [(2, 0, 1, 0), *(pytest.param(*case, marks=pytest.mark.slow) for case in RESCALED)],
)
def test_known_verdicts(name, classes, seed, scale, shift):
    loss, penalty, expected, words = KNOWN[name]
    report = lt.audit(
        lambda a, y: scale * loss(a, y) + shift,
        penalty=penalty and (lambda a: scale * penalty(a) + shift),
        classes=classes,
        rng=seed,
    )
    assert verdicts(report) == expected
    assert words in " ".join(str(report).split())
    assert str(report).isascii()  # so any code page can print it


@pytest.mark.parametrize(("weight", "classes"), [(0.01, 2), (1, 2), (10, 2), (0.01, 10)])
def test_minimisers_match_the_closed_form(weight, classes):
    theta = np.arange(1, classes + 1) / sum(range(classes + 1))
    report = lt.audit(
        expected_log, penalty=lambda a: -weight * h(a), classes=classes, thetas=theta, sizes=[10, 10**6]
    )
    for curve in report.curves:
        assert curve.alpha == approx(1 + np.array(curve.counts) / weight, rel=0.01)


@pytest.mark.parametrize("weight", [0.01, 0.5, 1, 3])
def test_coverage_matches_the_binomial_sum(weight):
    (curve,) = lt.audit(
        expected_log, penalty=lambda a: -weight * h(a), thetas=[0.1, 0.9], sizes=[1000]
    ).curves
    heads = np.arange(1001)
    low, high = stats.beta.interval(0.9, 1 + heads / weight, 1 + (1000 - heads) / weight)
    assert curve.coverage[0][0] == approx(
        stats.binom.pmf(heads, 1000, 0.1) @ ((low < 0.1) & (high > 0.1)), abs=0.025
    )


def test_a_borderline_width_is_inconclusive():
    weight = (stats.norm.ppf(0.975) / stats.norm.ppf(0.95)) ** 2  # covers exactly 95% in the limit
    report = lt.audit(expected_log, penalty=lambda a: -weight * h(a), thetas=[0.5, 0.5], sizes=[1000, 10_000])
    assert report.covers.verdict == U


def test_too_little_to_go_on_is_inconclusive():
    assert verdicts(lt.audit(expected_log, penalty=lambda a: -h(a), sizes=[20])) == (U, U, U)
    assert verdicts(lt.audit(lambda a, y: 1.0, thetas=[0.7, 0.3])) == (U, U, U)


def test_single_precision_does_not_make_a_violation():
    report = lt.audit(lambda a, y: np.float32(expected_log(a, y)), penalty=lambda a: np.float32(-h(a)))
    assert V not in verdicts(report)


def test_without_a_penalty_the_limit_is_known_at_any_sizes():
    loss = KNOWN["per example"][0]
    finding = lt.audit(loss, thetas=[0.7, 0.3], sizes=[20]).concentrates
    assert finding.verdict == V and "α = (8, 4)" in finding.reason  # 1 + f / λ


def test_a_bias_below_the_sampling_error_is_found():
    report = lt.audit(lambda a, y: (1 + 0.001 * y) * expected_log(a, y), penalty=lambda a: -h(a))
    assert report.concentrates.verdict == V and "bias" in report.concentrates.reason
    assert report.curves[5].bias[0] == approx(2 * (0.7 - 0.7 / 1.0003) ** 2, rel=0.02)


def test_a_loss_that_samples_or_is_constant_is_told_so():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="replace sampling by a formula"):
        lt.audit(lambda a, y: 1 - rng.dirichlet(a, 20)[:, y].mean(), alpha_min=1, thetas=[0.7, 0.3])
    assert "does not change" in lt.audit(lambda a, y: np.float32(1), thetas=[0.7, 0.3]).shrinks.reason


@pytest.mark.slow
def test_collapse_at_a_vertex():
    report = lt.audit(lambda a, y: 1 - a[y] / a.sum(), thetas=[0.7, 0.3])
    assert {curve.kind for curve in report.curves} == {"collapse"}
    assert verdicts(report) == (V, V, V)


def test_a_loss_may_overwrite_its_argument():
    def loss(alpha, y):
        value = expected_log(alpha, y)
        alpha[y] = 1
        return value

    assert verdicts(lt.audit(loss, penalty=lambda a: -h(a), thetas=[0.7, 0.3])) == (F, F, F)


@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        (lambda a, y: 1 / 0, "raised ZeroDivisionError"),
        (lambda a, y: np.log(-a[y]), "returned NaN"),
        (lambda a, y: a, r"returned an array of shape \(2,\)"),
        (lambda a, y: None, "returned None"),
    ],
)
def test_a_faulty_loss_is_named_with_its_arguments(loss, cause):
    with pytest.raises(ValueError, match=cause + r".* at alpha=\[[\d., ]+\], y=0"):
        lt.audit(loss)


def test_command(cli, tmp_path):
    path, plot = tmp_path / "mine.py", tmp_path / "audit.png"
    path.write_text(
        "from scipy.special import digamma, betaln\nprint('hello')\n"
        "def loss(a, y): return digamma(a.sum()) - digamma(a[y])\n"
        "def prior(a): return -betaln(*a) + (a - 1) @ (digamma(a) - digamma(a.sum()))\n"
        "def flat(a, y): return 0\n"
    )
    code, out, _ = cli("audit", f"{path}:loss", "--penalty", "prior", "--plot", plot)
    assert (code, re.findall(": (no violation found)\n", out)) == (0, [F] * 3)
    assert "hello" not in out and plot.read_bytes().startswith(b"\x89PNG")
    assert [cli("audit", f"{path}:{name}")[0] for name in ("loss", "flat", "prior")] == [1, 3, 2]
    assert "it defines loss, prior, flat" in cli("audit", f"{path}:missing")[2]


@pytest.mark.parametrize("calls_at_each_weight", [1, 200])
def test_a_loss_that_changes_between_calls_is_refused(calls_at_each_weight):
    calls = itertools.count()

    def annealed(alpha, y):
        return expected_log(alpha, y) - min(next(calls) // calls_at_each_weight / 10, 1) * h(alpha)

    with pytest.raises(ValueError, match="changed between calls"):
        lt.audit(annealed, thetas=[0.7, 0.3], sizes=[10, 100])


def test_a_loss_in_a_package_gets_none_of_our_arguments(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "net" / "losses").mkdir(parents=True)
    (tmp_path / "net" / "shared.py").write_text(
        "import argparse\nargparse.ArgumentParser().parse_args()\nK = 2"
    )
    (tmp_path / "net" / "losses" / "edl.py").write_text(
        "from ..shared import K\ndef loss(a, target):\n    return K - a[target] / a.sum()"
    )
    code, out, _ = cli("audit", "net.losses.edl:loss", "--sizes", "10,100")
    assert code == 1 and "(a=alpha, target=label)" in out.splitlines()[0]


def test_a_loss_for_regression_is_told_what_the_audit_is_for():
    with pytest.raises(ValueError, match="for classification"):
        lt.audit(lambda y, gamma, nu, alpha, beta: (y - gamma) ** 2)
