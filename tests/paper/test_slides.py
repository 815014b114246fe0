"""What the LaTeX of a claim and of the table says. test_typesetting.py measures it."""

import io
import re

import pandas as pd
import pytest

from leveltwo.paper.appendix.index import CLAIMS

SMALL = "--runs", 2, "--sizes", "10,1000", "--lams", "0,10"


@pytest.mark.claims
def test_a_printed_proof_keeps_its_sentences_and_reasons():
    definition, _, assumed, bound = CLAIMS["theorem-2-proof"].to_latex().split("\n\n")
    assert definition.startswith("The true risk of a level-2 prediction $Q$ is\n\\begin{align*}")
    assert assumed.startswith(r"Take a $\tilde{Q}$ for which") and "align" not in assumed
    assert "the hypothesis that we add" in bound
    assert re.findall(r"&(\S+) .*\n +\\tag\*\{\\scriptsize (.*)\}", bound) == [
        ("=", "Add and subtract the Dirac measure's risk"),
        (r"\leq", "The loss is Lipschitz"),
        ("<", r"\(\lambda\) exceeds the threshold"),
    ]


@pytest.mark.claims
def test_a_step_keeps_what_it_supposes():
    assert r"If $\displaystyle v \geq \eta$" in CLAIMS["losses-lipschitz"].to_latex()


@pytest.mark.claims
@pytest.mark.parametrize(
    ("id", "words"),
    [
        ("note-direction", ["less uncertain", "Verdict: counterexample.", "If $", "0.1 and 0.9"]),
        ("theorem-3", ["Verdict: holds only in a trivial case.", r"\lambda = 0$."]),
        ("note-sampling", ["Verdict: numerically supported."]),
        ("table-uniform-10-1000", ["The paper's claim", "6.912 (0.002). Verdict: close."]),
    ],
)
def test_another_claim_says_what_it_is_and_whether_it_holds(id, words):
    latex = CLAIMS[id].to_latex()
    assert [part for part in words if part not in latex] == []


@pytest.mark.claims
def test_no_claim_has_a_letter_that_pdflatex_lacks():
    for entry in CLAIMS.values():
        assert not re.findall(r"[^\x00-\xff–]", entry.to_latex()), entry.id


def figures_by_row(latex):
    """Ours and the published ones, of each row in turn."""
    rows = re.findall(
        r"^(.+?) & (.+) \\\\\[-1pt\] & (.+) \\\\\[1pt\]$", latex.replace(r"\slshape ", ""), re.M
    )
    return [(name, ours.split(" & "), theirs.split(" & ")) for name, ours, theirs in rows]


def test_a_variant_has_the_appendixs_layout_with_its_misses_marked(cli):
    variant = "table", *SMALL, "--reduction", "mean", "--family", "dirichlet"
    latex = cli(*variant, "--format", "latex")[1]
    rows = figures_by_row(latex)
    assert [name for name, _, _ in rows] == [r"$\lambda$ = 0", r"$\lambda$ = 10", r"$\hat\theta_1$"] * 2
    assert rows[0][1:] == (["0.000 (0.000)"] * 2,) * 2
    _, ours, theirs = rows[1]
    assert theirs == ["10.174 (0.014)", "6.912 (0.002)"]
    assert ours[1].startswith("10.2") and r"\dagger" in ours[1]  # the averaged loss never narrows
    assert "reduction = mean" in latex.partition(r"\begin{table}")[0]

    text = cli(*variant)[1]
    assert re.search(r"1000 +10.2.* 6.912 \(0.002\) .* not reproduced", text) and "mutual information" in text
    csv = pd.read_csv(io.StringIO(cli(*variant, "--format", "csv")[1]), index_col=[0, 1, 2])
    assert list(csv.loc["imbalanced", 10, 1000][["published_mean", "published_sd"]]) == [5.805, 0.092]


@pytest.mark.parametrize("other", [("--steps", 20), ("--theta", "0.6,0.4")])
def test_another_lattice_or_truth_has_no_published_figure(cli, other):
    for form in "text", "csv":
        code, out, _ = cli("table", *SMALL, "--family", "dirichlet", *other, "--format", form)
        assert code == 0 and "published" not in out


def test_a_sixth_size_starts_a_new_block(cli):
    latex = cli("table", "--runs", 1, "--lams", 0, "--sizes", "1,2,3,4,5,6", "--format", "latex")[1]
    assert re.findall(r"\$N\$ & (.*?) \\", latex) == ["1 & 2 & 3 & 4 & 5", "6"] * 2
