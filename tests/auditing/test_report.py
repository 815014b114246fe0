import io
import json
from functools import partial

import numpy as np
import pytest
from scipy.special import digamma

import leveltwo as lt
from leveltwo.auditing import Finding, Report
from leveltwo.display import audit_figure

from .published import F, U, V, expected_log, h, sensoy

SMALL = {"thetas": [0.7, 0.3], "sizes": [10, 1000]}


def minus_entropy(alpha):
    return -h(alpha)


@pytest.fixture(scope="module")
def violated():
    return lt.audit(partial(sensoy, weight=0.2), alpha_min=1, **SMALL)


@pytest.fixture(scope="module")
def passing():
    return lt.audit(expected_log, penalty=minus_entropy, **SMALL)


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(("verdict", "truth"), [(F, True), (V, False), (U, False)])
def test_only_three_clean_answers_are_true(place, verdict, truth):
    findings = [Finding(verdict if i == place else F, "") for i in range(3)]
    report = Report(*findings, ())
    assert bool(findings[place]) is bool(report) is report.passed is truth


def test_it_names_what_was_audited(violated, passing):
    assert (
        "sensoy(weight=0.2) (alpha=alpha, y=label) with no penalty, for 2 classes and alpha from 1 to 1e12"
        in " ".join(str(violated).split())
    )
    assert "expected_log (alpha=α, y=label) with the penalty minus_entropy" in passing._repr_html_()
    assert "shrinks='violated'" in repr(violated)


def test_json(violated):
    plain = violated.to_dict()
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain
    assert (plain["passed"], plain["penalty"], plain["alpha_range"]) == (False, None, [1, 1e12])
    assert plain["covers"]["verdict"] == V and plain["curves"][1]["counts"] == [700, 300]


def test_latex(passing):
    settings = r"expected\_log & minus\_entropy & $[0, 10^{12}]$ & 2 & (0.7, 0.3) & 10, 1000"
    assert passing.to_latex() == rf"{settings} & {F} & {F} & {F} \\"


def test_latex_lists_each_theta_and_shortens_a_long_one():
    thetas = [[0.1] * 10, [0.55, *[0.05] * 9]]
    row = lt.audit_learner(
        lambda c, rng: lt.Dirichlet(1 + c), classes=10, thetas=thetas, sizes=[5]
    ).to_latex()
    assert r"& 10 & (0.1 $\times$ 10), (0.55, 0.05 $\times$ 9) & 5 &" in row


def test_information_that_levels_off_is_given_in_figures():
    total = {10: 20, 100: 50, 1000: 51, 10**6: 51}
    report = lt.audit_learner(lambda c, rng: lt.Dirichlet([total[c.sum()] / 2] * 2), sizes=list(total))
    first, level, _, last = (np.log(2) + digamma(s / 2 + 1) - digamma(s + 1) for s in total.values())
    assert report.shrinks.verdict == F
    assert (
        f"falls from {first:.3g} nats at N = 10, and then levels off: {level:.3g} nats at N = 100 and "
        f"{last:.3g} at N = 1,000,000" in report.shrinks.reason
    )


def test_two_close_sizes_are_no_levelling_off():
    report = lt.audit_learner(lambda c, rng: lt.Dirichlet(1 + c), sizes=[10, 1000, 1050])
    assert report.shrinks.reason.startswith("Expected mutual information falls, and never rises")


def test_a_name_stays_text():
    def learn(counts, rng):
        return lt.Dirichlet(1 + counts)

    learn.__name__ = r"<b>50% & $x_1$ \end"
    report = lt.audit_learner(learn, **SMALL)
    assert "&lt;b&gt;50% &amp;" in report._repr_html_()
    assert report.to_latex().startswith(
        r"\textless{}b\textgreater{}50\% \& \$x\_1\$ \textbackslash{}end & --"
    )


def test_a_pdf_has_no_type_3_fonts(violated):
    audit_figure(violated).savefig(pdf := io.BytesIO(), format="pdf")
    assert b"/CIDFontType2" in pdf.getvalue() and b"/Type3" not in pdf.getvalue()


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "import numpy as np, leveltwo as lt\n"
        "loss = lambda a, y: -np.log(a[y] / a.sum()) + 0.1 * np.log(a - 1).sum() ** 2\n"
        "def bayes(counts, rng): return lt.Dirichlet(1 + counts)\n"
    )
    return path


def test_the_command_audits_a_learner(cli, file):
    code, out, err = cli("audit", f"{file}:bayes", "--learner", "--sizes", "10,1e4", "--format", "json")
    report = json.loads(out)
    assert (code, report["passed"], report["name"]) == (0, True, "bayes") and "audit: 1 of 6" in err
    assert {curve["n"] for curve in report["curves"]} == {10, 10_000}
    assert cli("audit", f"{file}:bayes", "--learner", "--sizes", "10", "20")[0] == 3


def test_a_violation_of_coverage_alone_exits_with_1(cli, tmp_path):
    # Counting each example nine times leaves a third of the width: 2·Φ(1.645 / 3) − 1 is 42%, not 90%.
    path = tmp_path / "narrow.py"
    path.write_text("import leveltwo as lt\ndef learn(counts, rng): return lt.Dirichlet(1 + 9 * counts)\n")
    code, out, _ = cli("audit", f"{path}:learn", "--learner", "--sizes", "100,1e4", "--format", "json")
    report = json.loads(out)
    assert [report[question]["verdict"] for question in ("shrinks", "concentrates", "covers")] == [F, F, V]
    assert code == 1


def test_the_seed_decides_the_commands_data_sets(cli, file):
    command = ("audit", f"{file}:bayes", "--learner", "--sizes", "50", "--format", "json", "--seed")
    first, again, other = (cli(*command, seed)[1] for seed in (1, 1, 2))
    assert first == again != other


def test_the_command_keeps_to_a_range(cli, file):
    code, out, _ = cli("audit", f"{file}:loss", "--alpha-min", "1", "--sizes", "10", "--format", "latex")
    assert code == 1 and out.startswith("loss & none & $[1, ")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "alpha_min"),
        (["--learner", "--alpha-min", "0"], "--alpha-min describes a loss"),
        (["--sizes", "1,000"], "no commas inside a number"),
        (["--sizes", "ten"], "give numbers"),
        (["--sizes", "2.5"], "whole number"),
        (["--torch", "alpha"], "INPUTS,LABELS"),
        (["--classes", "101"], "2 to 100"),
    ],
)
def test_the_command_names_a_bad_option(cli, file, options, cause):
    code, out, err = cli("audit", f"{file}:loss", *options)
    assert (code, out) == (2, "") and cause in err
