import io

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pytest import approx
from scipy import optimize, stats

import leveltwo as lt
from leveltwo.display import paper_layout
from leveltwo.display.appendix_g import cell_by_cell
from leveltwo.paper import along_schedule, claim, compare, lattice, lattice_minimiser, sweep, thresholds
from leveltwo.paper.experiments.table import published


@pytest.mark.slow
def test_results_depend_on_the_seed_and_not_on_the_workers():
    options, columns = {"runs": 2, "sizes": [10, 1000], "lams": [10]}, ["counts", "entropy", "theta1", "gap"]
    shared = sweep(**options)
    with parallel_config(backend="sequential"):
        assert sweep(**options)[columns].equals(shared[columns])
        assert not sweep(seed=1, **options)["counts"].equals(shared["counts"])


@pytest.mark.parametrize(
    ("n", "miss", "verdict"),
    # The published cell is 6.912 (0.002), so with no scatter of ours the allowance is 0.0019 + 0.0005.
    [
        (1000, 0.0023, "reproduced"),
        (1000, 0.0025, "close"),
        (1000, -0.103, "close"),
        (1000, 0.105, "not reproduced"),
        (7, 0, "not published"),
    ],
)
def test_verdict_rule(n, miss, verdict):
    fits = pd.DataFrame(
        {"scenario": "uniform", "lam": 10.0, "n": n, "run": range(10), "entropy": 6.912 + miss, "theta1": 0.3}
    )
    assert compare(fits)["verdict"][0] == verdict


def runs_with(mean, sd, *, lam=10.0, n=100, runs=10):
    """Fits of the uniform scenario whose entropies have exactly this mean and sample deviation."""
    values = mean + sd * stats.zscore(np.arange(runs), ddof=1) if runs > 1 else mean
    return pd.DataFrame(
        {"scenario": "uniform", "lam": lam, "n": n, "run": range(runs), "entropy": values, "theta1": 0.328}
    )


@pytest.mark.parametrize("runs", [2, 10, 200])
def test_mean_is_allowed_three_standard_errors_of_the_difference(runs):
    # The published cell is 9.687 (0.013), from ten runs. Welch's t gives the distance of one standard error.
    error = 1 / stats.ttest_ind_from_stats(1, 0.02, runs, 0, 0.013, 10, equal_var=False).statistic
    misses = np.array([0.999, 1.001]) * (3 * error + 0.0005)
    found = [compare(runs_with(9.687 + miss, 0.02, runs=runs))["verdict"][0] for miss in misses]
    assert found == ["reproduced", "close"]


@pytest.mark.parametrize("runs", [2, 10, 200])
def test_deviation_is_judged_by_an_f_test_on_any_figure_that_rounds_to_the_published(runs):
    # The published cell is 9.687 (0.013).
    ratio, level = stats.f(runs - 1, 9), stats.norm.sf(3)
    least, most = 0.0125 * np.sqrt(ratio.ppf(level)), 0.0135 * np.sqrt(ratio.isf(level))
    deviations = [0.999 * least, 1.001 * least, 0.999 * most, 1.001 * most]
    found = [compare(runs_with(9.687, sd, runs=runs))["sd_verdict"][0] for sd in deviations]
    assert found == ["not reproduced", "reproduced", "reproduced", "not reproduced"]


@pytest.mark.parametrize(
    ("fits", "mean", "deviation"),
    [
        (runs_with(0, 0, lam=0.0), "reproduced", "reproduced"),
        (runs_with(0.0001, 0.0004, lam=0.0), "reproduced", "reproduced"),
        (runs_with(0.101, 0.302, lam=1e-5), "reproduced", "not reproduced"),
        (runs_with(1.434, 0.119, n=100_000), "reproduced", "not reproduced"),
        (runs_with(9.687, 0), "reproduced", "not reproduced"),
        (runs_with(5, 0.013), "not reproduced", "reproduced"),
        (runs_with(9.687, 0, runs=1), "reproduced", "inconclusive"),
        (runs_with(9.687, 0, runs=1, n=7), "not published", "not published"),
    ],
)
def test_mean_and_deviation_are_judged_apart(fits, mean, deviation):
    assert compare(fits).loc[0, ["verdict", "sd_verdict"]].tolist() == [mean, deviation]


def test_layout_counts_zeros_apart_and_marks_a_deviation():
    parts = [runs_with(9.687, 0.013), runs_with(0.101, 0.302, lam=1e-5), runs_with(1, 1, n=30)]
    cells = compare(pd.concat(parts))  # θ̂1 has the published mean, and no scatter
    assert paper_layout(cells).splitlines()[:3] == [
        "- Cells whose published figure is not zero: 2. Means: 2 reproduced. "
        "Deviations: 1 reproduced, 1 not reproduced. Both reproduced: 1.",
        "- Cells whose published figure is zero: 1. Means: 1 reproduced. "
        "Deviations: 1 not reproduced. Both reproduced: 0.",
        "- Cells with no published figure: 2.",
    ]
    assert paper_layout(cells).count('sd:<br><b class="verdict verdict-not-reproduced">') == 2
    assert paper_layout(cells, by_cell=True).count('<b class="verdict') == 10
    assert "One run has no deviation" in paper_layout(compare(runs_with(9.687, 0, runs=1)))


def test_an_estimate_at_another_lambda_is_not_held_against_the_paper():
    cells = compare(pd.concat([runs_with(9.687, 0.013), runs_with(1, 1, lam=100.0)]))
    assert cells["verdict"].tolist() == ["reproduced", "not published", "not published"]


@pytest.mark.parametrize(("miss", "verdict"), [(0.009, "close"), (0.011, "not reproduced")])
def test_the_estimate_is_averaged_over_lambda_and_close_within_a_hundredth(miss, verdict):
    (theirs,) = published().query("scenario == 'uniform' and quantity == 'theta1' and n == 100_000")["mean"]
    parts = [runs_with(1, 1, lam=lam, n=100_000) for lam in (0.0, 10.0)]
    fits = pd.concat([parts[0].assign(theta1=theirs), parts[1].assign(theta1=theirs + 2 * miss)])
    cell = compare(fits).iloc[-1]
    assert (cell["quantity"], cell["difference"], cell["verdict"]) == ("theta1", approx(miss), verdict)


def test_each_figure_and_verdict_is_shown_in_its_own_column():
    # The published cell is 9.687 (0.013).
    cells = compare(runs_with(5, 0.02))
    assert cell_by_cell(cells).loc[0, ["ours", "published"]].tolist() == ["5.000 (0.020)", "9.687 (0.013)"]
    row = next(line for line in paper_layout(cells, by_cell=True).splitlines() if "9.687" in line)
    difference, mean, deviation = row.strip("| ").split(" | ")[-3:]
    assert difference == "−4.687" and ">not reproduced<" in mean and ">reproduced<" in deviation


def test_layout_keeps_nearly_equal_lams_apart():
    fits = pd.concat([runs_with(1, 1, lam=lam) for lam in (1.0, 1.0000001)])
    assert "λ = 1.0000001" in paper_layout(compare(fits))


@pytest.mark.claims
def test_ledger_reports_the_deviation_beside_its_verdict():
    verdict, detail = claim("table-uniform-10-100000").comparison.run()
    assert verdict == "reproduced" and detail.endswith("the deviation, judged apart, is not reproduced")


def test_table_command(cli):
    code, out, err = cli("table", "--runs", 2, "--format", "csv")
    table = pd.read_csv(io.StringIO(out))
    assert (code, len(table)) == (0, 40) and "100%" in err
    assert list(table) == ["scenario", "quantity", "lam", "n", "mean", "sd", "published_mean", "published_sd"]
    cell = table.query("scenario == 'uniform' and lam == 10 and n == 10000").iloc[0]
    assert (cell["mean"], cell["published_mean"]) == (approx(3.621, abs=0.005), 3.621)
    latex, text = (cli("table", "--runs", 1, "--format", form)[1] for form in ("latex", "text"))
    assert latex.count(r"\slshape") == 40 and r"\slshape 10.174 (0.014) & \slshape 9.687 (0.013)" in latex
    assert "10.174 (0.014)" in text and "sd verdict" in text and "is not zero: 20." in text
    assert cli("table", "--runs", 1, "--seed", 1)[1] != text
    assert cli("table", "--runs", 0)[0] == cli("table", "--seed", -1)[0] == 2


def test_lattice_minimiser_matches_a_general_optimiser():
    nodes = lattice(2, 6)
    cost = 2 * (nodes[:, 0] - 0.7) ** 2
    plain = optimize.minimize(
        lambda z: (w := np.exp(z) / np.exp(z).sum()) @ cost - 0.3 * stats.entropy(w), np.zeros(7)
    )
    assert lattice_minimiser(nodes, [7, 3], lt.brier, lam=0.3) == approx(
        np.exp(plain.x) / np.exp(plain.x).sum(), abs=1e-4
    )


def test_thresholds_by_hand():
    # Heads 0.6, 0.7 and 0.8: ℓ1 distances 0.2, 0 and 0.2, and excess risks 0.02, 0 and 0.02.
    found = thresholds(lattice(2, 10), [0.7, 0.3], lt.brier, radius=0.2)
    assert [found[name] * np.log(3) for name in ("Theorem 2", "Appendix F", "break-even")] == approx(
        [0.4, 0.8 / 3, 0.04 / 3]
    )


def test_two_nodes_are_enough_for_a_threshold():
    # Heads 0.6 and 0.7: each is 0.1 from θ* in ℓ1, with an excess risk of 2·0.05².
    found = thresholds(lattice(2, 10), [0.65, 0.35], lt.brier, radius=0.1)
    assert [found[name] for name in ("nodes", "entropy", "break-even")] == approx(
        [2, np.log(2), 0.005 / np.log(2)]
    )


@pytest.mark.parametrize(
    ("loss", "constant"),
    # The least probability within the radius is 0.2, where −log has slope 5. For K = 2, √(K/2) is 1.
    [(lt.brier, 2), (lt.log_loss, 5), (lt.spherical, 1)],
)
def test_thresholds_use_the_constant_of_a_built_in_loss(loss, constant):
    found = thresholds(lattice(2, 10), [0.7, 0.3], loss, radius=0.2)
    assert [found["Lipschitz"], found["Theorem 2"]] == approx([constant, constant * 0.2 / np.log(3)])


def test_thresholds_of_an_own_loss_are_true():
    nodes, truth = lattice(2, 10), [0.7, 0.3]

    def steep(theta):
        return 100 * (1 - theta) ** 2

    # The steepest slope is from θ_y = 0.2 to 0.3: a fall of 64 − 49 over an ℓ1 distance of 0.2.
    found = thresholds(nodes, truth, steep, radius=0.2)
    assert [found["Lipschitz"], found["break-even"] * np.log(3)] == approx([75, 2 / 3])
    assert thresholds(nodes, truth, steep, radius=0.2, lipschitz=100)["Theorem 2"] == approx(20 / np.log(3))
    with pytest.raises(ValueError, match=r"lipschitz is 2.*slope of 75"):
        thresholds(nodes, truth, steep, radius=0.2, lipschitz=2)
    assert thresholds(nodes, truth, lambda t: -np.log(t), radius=0.6)["Theorem 2"] == np.inf


@pytest.mark.parametrize("scale", [1e-12, 1, 1e25])
def test_lattice_minimiser_at_any_scale(scale):
    weights = lattice_minimiser(lattice(2, 10), [7, 3], lambda t: scale * (1 - t) ** 2, lam=0)
    assert weights == approx(np.eye(11)[7])


@pytest.mark.slow
def test_sweep_takes_an_own_loss_and_a_prior():
    options = {"runs": 1, "sizes": [10], "scenarios": {"coin": [0.7, 0.3]}, "family": "any"}
    row = sweep(loss=lambda t: -np.log(t), lams=[1], prior=lt.Dirichlet([2, 5]), **options).iloc[0]
    assert row["theta1"] == approx((2 + row["counts"][0]) / 17)
    with pytest.warns(RuntimeWarning, match=r"1 of 2 fits.*not unique"):
        sweep(loss=np.ones_like, lams=[0, 1], **options)


def test_sweep_draws_each_run_afresh_and_quantises_by_the_rule_given():
    coin = {"coin": [0.7, 0.3]}
    fits = sweep(runs=200, sizes=[10], lams=[1], scenarios=coin, loss=lt.log_loss, rule="cells")
    heads = np.array([counts[0] for counts in fits["counts"]])
    assert [heads.mean(), heads.var()] == approx(stats.binom.stats(10, 0.7), abs=0.6)
    borders = (np.arange(52) - 0.5) / 50
    masses = np.diff(stats.beta.cdf(borders, 1 + heads[:, None], 11 - heads[:, None]))
    assert fits["entropy"].tolist() == approx(stats.entropy(masses, base=2, axis=1))


def test_a_schedule_weights_each_count_by_its_chance():
    # One toss gives heads with chance 0.9. At λ = 0 the prediction is that outcome's vertex.
    row = along_schedule(lambda n: 0, lt.brier, sizes=[1], heads=0.9).loc[1]
    assert row["distance"] == approx(2 * stats.bernoulli.var(0.9))


def test_schedule_of_an_own_loss():
    # A constant loss leaves the flat density, whose mutual information is log 2 − 1/2.
    row = along_schedule(lambda n: 1 / n, np.ones_like, sizes=[3]).loc[3]
    assert row.tolist() == approx([np.log(2) - 0.5, 2 * (0.2**2 + 1 / 12)])


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"heads": 70}, "heads is 70"), ({"sizes": [2.5]}, "entry of sizes"), ({"sizes": 5}, "list of sample")],
)
def test_a_schedule_names_the_argument_at_fault(options, cause):
    with pytest.raises(ValueError, match=cause):
        along_schedule(lambda n: 1 / n, lt.brier, **{"sizes": [10], **options})


def test_bayes_schedule_has_the_known_rates():
    row = along_schedule(lambda n: 1 / n, lt.log_loss, sizes=[10_000]).loc[10_000]
    assert row.tolist() == approx([1 / 20_000, 4 * 0.21 / 10_000], rel=0.03)
