"""`sweep` and `leveltwo table` with a reader's own settings."""

import io

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pytest import approx
from scipy import stats
from scipy.special import digamma

from leveltwo.display import sweep_figure
from leveltwo.paper import compare, sweep

SMALL = {"runs": 2, "sizes": [10, 1000], "lams": [10], "family": "dirichlet"}
TYPED = "table", "--runs", 2, "--sizes", "10,100", "--lams", 1


@pytest.fixture(autouse=True)
def one_process():
    with parallel_config(backend="sequential"):
        yield


def posterior_figures(counts):
    """Mutual information and total variance of Dir(1 + counts), the summed log-loss's fit at λ = 1."""
    alpha = 1 + np.array(counts)
    mean = alpha / alpha.sum()
    expected_entropy = digamma(alpha.sum() + 1) - mean @ digamma(alpha + 1)
    return stats.entropy(mean) - expected_entropy, stats.dirichlet(alpha).var().sum()


@pytest.mark.parametrize("classes", [2, 6, 30])
def test_any_number_of_classes_has_a_measure_without_a_lattice(classes):
    options = SMALL | {"loss": "log_loss", "lams": [1], "steps": None}
    fits = sweep(scenarios={"mine": [1 / classes] * classes}, **options)
    assert fits["entropy"].isna().all()
    for fit in fits.itertuples():
        assert (fit.information, fit.total_variance) == approx(posterior_figures(fit.counts), rel=1e-6)


def test_the_lattice_is_the_one_asked_for():
    fits = sweep(scenarios={"coin": [0.5, 0.5]}, steps=20, **SMALL | {"loss": "log_loss", "lams": [1]})
    for fit in fits.itertuples():
        weights = stats.beta(*np.add(fit.counts, 1)).pdf(np.arange(1, 20) / 20)
        assert fit.entropy == approx(stats.entropy(weights, base=2), abs=1e-6)


def test_a_lattice_that_is_too_coarse_or_too_large_is_named():
    with pytest.warns(RuntimeWarning, match="11 steps is too coarse for these 10"):
        sweep(scenarios={"ten": [0.1] * 10}, steps=11, **SMALL)
    with pytest.warns(RuntimeWarning, match="too coarse"):  # no interior node has a coordinate above 0.8
        sweep(scenarios={"rare": [0.97, 0.02, 0.01]}, steps=10, **SMALL)
    with pytest.raises(ValueError, match="steps to None"):
        sweep(scenarios={"ten": [0.1] * 10}, **SMALL)


@pytest.mark.parametrize(
    ("theta", "steps", "is_judged"),
    [
        ([1 / 3] * 3, 50, True),
        ([1 / 3] * 3, 20, False),
        ([0.25] * 4, 50, False),
        ([0.5, 0.3, 0.2], 50, False),
    ],
)
def test_only_the_papers_own_setting_is_held_against_it(theta, steps, is_judged):
    cells = compare(sweep(scenarios={"uniform": theta}, steps=steps, **SMALL))
    assert set(cells[["verdict", "sd_verdict"]].ne("not published").to_numpy().flat) == {is_judged}


def test_the_figure_draws_the_means_and_refuses_what_the_sweep_lacks():
    fits = sweep(scenarios={"mine": [0.6, 0.4]}, steps=None, **SMALL)
    line = sweep_figure(fits, value="total_variance").axes[0].lines[0]
    assert line.get_ydata() == approx(fits["total_variance"].to_numpy().reshape(2, 2).mean(axis=1))
    with pytest.raises(ValueError, match="value is 'entropy'"):
        sweep_figure(fits)


def test_one_command_gives_a_table_and_a_figure(cli, tmp_path):
    own = *TYPED, "--theta", "0.3,0.2,0.2,0.1,0.1,0.1", "--loss", "log_loss"
    code, latex, _ = cli(*own, "--format", "latex", "--plot", tmp_path / "mine.pdf")
    assert code == 0 and (tmp_path / "mine.pdf").read_bytes().startswith(b"%PDF")
    assert latex.startswith(r"\begin{table}") and r"loss = log\_loss" in latex and latex.isascii()
    assert {line.count("&") for line in latex.splitlines() if line.endswith(r"\\")} == {4}
    table = pd.read_csv(io.StringIO(cli(*own, "--format", "csv")[1]), index_col="n")
    for n in (10, 100):
        draws = [np.random.default_rng([0, 0, n, run]) for run in range(2)]
        each = [posterior_figures(rng.multinomial(n, [0.3, 0.2, 0.2, 0.1, 0.1, 0.1])) for rng in draws]
        assert list(table.loc[n, ["information", "total_variance"]]) == approx(np.mean(each, axis=0))


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--theta", "0.6,0.3", "sum of --theta is 0.9"),
        ("--loss", "hinge", "loss is 'hinge'"),
        ("--reduction", "avg", "reduction is 'avg'"),
        ("--steps", "2.5", "steps is 2.5"),
        ("--plot", "mine.jpg", "end it in"),
    ],
)
def test_a_bad_setting_is_refused_by_name(cli, option, value, cause):
    code, out, err = cli(*TYPED, option, value)
    assert (code, out) == (2, "") and cause in err


def test_a_data_set_that_recurs_in_many_runs_is_fitted_once(capsys):
    fits = sweep(scenarios={"coin": [0.5, 0.5]}, sizes=[2], lams=[0], runs=40, progress=True)
    assert len(fits) == 40 and set(fits["counts"]) == {(2, 0), (1, 1), (0, 2)}
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"runs": 10**9}, "runs is 1000000000; give at most 10,000"),
        ({"sizes": [1e19]}, "give at most 1,000,000,000,000"),
        ({"runs": 10_000, "sizes": list(range(1, 101)), "lams": list(range(10))}, "20,000,000 fits"),
    ],
)
def test_sweep_and_the_command_share_their_limits(cli, options, cause):
    with pytest.raises(ValueError, match=cause):
        sweep(**options)
    typed = [f"--{name}={','.join(map(str, np.ravel(value)))}" for name, value in options.items()]
    code, out, err = cli("table", *typed)
    assert (code, out) == (2, "") and cause in err


def test_a_level_2_loss_is_sent_to_the_audit():
    with (
        parallel_config("sequential"),
        pytest.raises(ValueError, match=r"level-2 loss\(alpha, y\), use `audit`"),
    ):
        sweep(**SMALL, loss=lambda alpha, y: digamma(alpha.sum()) - digamma(alpha[y]))
