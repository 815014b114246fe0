import json
import re
from dataclasses import replace

import pytest
import sympy as sp
from scipy.optimize import brentq
from sympy import Eq

import leveltwo as lt
from leveltwo.locations import sources
from leveltwo.paper import claim
from leveltwo.paper.appendix import between_the_bounds, evidence, index
from leveltwo.paper.ledger.cited import RULES
from leveltwo.paper.ledger.definitions import C
from leveltwo.proofs import Step, check
from leveltwo.proofs.language.statements import Hypothesis, Line, Rule
from leveltwo.proofs.language.variables import K
from leveltwo.proofs.printing.latex import abbreviations, latex
from leveltwo.proofs.steps import line

pytestmark = pytest.mark.claims
CLAIMS = index.CLAIMS
MATHEMATICS = [name for name, entry in CLAIMS.items() if not entry.comparison]
PROVED = [name for name in MATHEMATICS if CLAIMS[name].proof]
CHECKS = ("proof", "counterexample", "vacuous", "evidence")
RELEASED = """dirichlet-normalised dirichlet-mean dirichlet-peaked dirichlet-uniform dirichlet-symmetric
dirichlet-conjugate dirichlet-entropy losses-convex theorem-1-exists theorem-1 losses-proper theorem-2
losses-lipschitz theorem-2-tighter dirac-entropy theorem-2-differential theorem-3 theorem-3-differential
almost-dirac brier-strict log-loss-strict gibbs summing schedule-a2 schedule-bayes schedule-a1 bins
note-information note-direction note-sampling note-algebra note-proxy
note-second-order note-bounds note-jensen"""


@pytest.mark.parametrize("name", CLAIMS)
def test_each_claim_has_its_recorded_verdict(name):
    assert CLAIMS[name].verdict == CLAIMS[name].recorded


def test_a_counterexample_to_our_reading_is_not_charged_to_the_paper():
    refuted = {name: entry.origin for name, entry in CLAIMS.items() if entry.recorded == "counterexample"}
    assert refuted and "paper" not in refuted.values()
    assert {CLAIMS[name].origin for name in ("losses-lipschitz", "theorem-2-limit")} == {"ours"}
    assert {CLAIMS[name].origin for name in ("theorem-2", "theorem-2-tighter")} == {"our reading"}


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("gibbs-log-loss", [r"p(\theta \mid", r"\operatorname{Var}"]),
        ("dirichlet-mean", ["{} = ", "{} > "]),
        ("note-bounds", [r"{} \leq I(Q)", r"{m}_{k}"]),
    ],
)
def test_a_card_shows_all_that_its_sentence_says(name, parts):
    head = claim(name)._repr_markdown_().partition("<details>")[0].partition('class="formula"')[2]
    assert [part for part in parts if part not in head] == []


def test_released_ids_stay():
    assert set(RELEASED.split()) <= set(CLAIMS)


@pytest.mark.parametrize("name", CLAIMS)
def test_a_negated_goal_loses_the_verdict(name):
    assert replace(CLAIMS[name], goal=sp.Not(CLAIMS[name].goal)).verdict == "undecided"


@pytest.mark.parametrize("name", MATHEMATICS)
def test_no_other_claims_checks_will_do(name):
    for other in map(CLAIMS.get, MATHEMATICS):
        if other.id != name:
            borrowed = {field: getattr(other, field) for field in (*CHECKS, "uses")}
            assert replace(CLAIMS[name], **borrowed).verdict == "undecided", other.id
            if other.proof:
                assert replace(CLAIMS[name], proof=other.proof).verdict == "undecided", other.id


@pytest.mark.parametrize("name", PROVED)
def test_every_hypothesis_step_and_use_is_on_the_page(name):
    entry = CLAIMS[name]
    for field in ("hypotheses", "proof", "uses"):
        parts = list(getattr(entry, field))
        for left_out in parts:
            smaller = replace(entry, **{field: [part for part in parts if part is not left_out]})
            assert smaller.verdict != entry.verdict, (field, left_out)


@pytest.mark.parametrize("name", [name for name in MATHEMATICS if CLAIMS[name].counterexample])
def test_a_counterexample_must_meet_the_hypotheses(name):
    entry = CLAIMS[name]
    more = [*entry.hypotheses, Hypothesis("there are many classes", K > 3)]
    assert replace(entry, hypotheses=more).verdict == "undecided"


def test_an_added_hypothesis_is_shown_to_be_needed_and_cannot_pass_as_stated():
    for entry in CLAIMS.values():
        if entry.verdict == "holds with an added hypothesis":
            assert entry.counterexample
            unmarked = [replace(hypothesis, added=False) for hypothesis in entry.hypotheses]
            assert replace(entry, hypotheses=unmarked).verdict == "undecided"


def test_a_proof_must_cover_the_claims_scope():
    assert replace(claim("almost-dirac"), losses=("brier", "log")).verdict == "undecided"
    assert replace(claim("log-loss-strict"), classes=(2,)).verdict == "undecided"
    assert replace(claim("brier-strict"), classes=(1,)).verdict == "undecided"
    assert replace(claim("brier-strict"), losses=()).verdict == "undecided"


def test_a_qualified_verdict_needs_its_own_check():
    entry = claim("brier-strict")
    marked = [replace(hypothesis, added=True) for hypothesis in entry.hypotheses]
    assert replace(entry, hypotheses=marked).verdict == "undecided"
    tautology = Step("Squares", C**2, sp.Ge, 0)
    assert replace(entry, trivial_case=tautology.conclusion, vacuous=[tautology]).verdict == "undecided"


@pytest.mark.parametrize(
    "name", ["gibbs", "dirichlet-mean", "theorem-2-tighter", "note-bounds", "a2-holds", "theorem-2-limit"]
)
def test_no_step_of_a_proof_is_proved_when_reversed(name):
    reverse = {sp.Eq: sp.Gt, sp.Le: sp.Gt, sp.Lt: sp.Ge, sp.Ge: sp.Lt, sp.Gt: sp.Le}
    steps = [step for step in CLAIMS[name].steps if isinstance(step, Step)]
    assert steps
    for step in steps:
        assert check(replace(step, relation=reverse[step.relation])).status in ("refuted", "undecided")


def test_a_sentence_that_is_not_a_cited_rule_makes_a_claim_partly_checked():
    entry = claim("bins")
    sentence = Rule("We counted the bins", entry.goal, name="a count")
    taken_on_trust = replace(entry, proof=[line("So", entry.goal, sentence, classes=(3,))])
    assert taken_on_trust.verdict == "partly checked"
    assert "not checked:** We counted the bins" in taken_on_trust._repr_markdown_()


def test_samples_alone_never_hold():
    entry = claim("bins")
    assert (
        replace(entry, proof=[replace(evidence.spread, about=entry.goal)]).verdict == "numerically supported"
    )
    assert replace(entry, proof=[evidence.spread]).verdict == "undecided"


def test_the_theorems_end_by_the_named_rules_and_every_rule_is_cited():
    for name in ("theorem-1", "theorem-3", "no-loss-works"):
        assert "a1-fails" in CLAIMS[name].uses
    for name in ("theorem-2", "theorem-2-differential"):
        assert "a2-fails" in CLAIMS[name].uses
    assert {name for entry in CLAIMS.values() for name in entry.cites} == {rule.name for rule in RULES}


@pytest.mark.parametrize("name", MATHEMATICS)
def test_within_a_claim_a_label_has_one_meaning(name):
    formulas = [CLAIMS[name].theorem, *(s.theorem for s in CLAIMS[name].steps if isinstance(s, Line))]
    meanings = {}
    for abbreviation in abbreviations(formulas):
        assert meanings.setdefault(latex(abbreviation), meaning := latex(abbreviation.definition)) == meaning


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_the_threshold_for_a1_is_where_fitted_variances_turn(classes):
    def variance(counts, lam):
        counts = counts + [0] * (classes - len(counts))
        return lt.minimise(counts, lt.log_loss, lam=lam, reduction="sum").distribution.variance.sum()

    def rise(lam):
        after_two = (variance([2], lam) + (classes - 1) * variance([1, 1], lam)) / classes
        return after_two - variance([1], lam)

    (root,) = [x for x in sp.real_roots(between_the_bounds.condition.gap.subs(K, classes)) if x > 0]
    assert brentq(rise, 1e-3, 1) == pytest.approx(1 / float(root), rel=1e-8)


def test_each_claim_is_shown_once_in_its_chapter():
    shown = [
        (name, page.stem)
        for page in (sources() / "book").glob("*.md")
        for name in re.findall(r'^claim\("(.+)"\)$', page.read_text(encoding="utf-8"), re.MULTILINE)
    ]
    assert sorted(shown) == sorted((name, CLAIMS[name].chapter) for name in MATHEMATICS)


def test_the_front_page_gives_the_theorems_their_verdicts():
    rows = re.findall(
        r"^\| \[Theorem (\d)\].*?\| (.*?) \| (.*?) \|$",
        (sources() / "book/index.md").read_text("utf-8"),
        re.M,
    )
    assert len(rows) == 3
    for number, statement, proof in rows:
        printed = "theorem-1-exists" if number == "1" else f"theorem-{number}-proof"
        assert statement.split(",")[0] == CLAIMS[f"theorem-{number}"].verdict
        assert re.split("[,.]", proof)[0] == CLAIMS[printed].verdict


def test_verify(cli):
    code, out, _ = cli("verify", "--format", "json")
    result = json.loads(out)
    assert (code, result["version"], len(result["claims"])) == (0, 1, len(CLAIMS))
    fields = {"id", "place", "statement", "scope", "verdict", "recorded", "steps", "goal", "uses", "cites"}
    fields.add("origin")
    assert all(fields <= set(entry) and set(entry["uses"]) <= set(CLAIMS) for entry in result["claims"])
    steps = [step for entry in result["claims"] for step in entry["steps"]]
    assert all({"id", "text", "method", "status", "detail"} <= set(step) for step in steps)
    assert {step["method"] for step in steps} == {"symbolic", "numerical", "cited"}
    assert len({step["id"] for step in steps}) == len(steps)


def test_a_changed_verdict_fails_the_chapter_and_the_command(cli, monkeypatch):
    monkeypatch.setitem(CLAIMS, "bins", replace(claim("bins"), proof=[Step("Wrong", 1, Eq, 2)]))
    with pytest.raises(RuntimeError, match="recorded as 'holds', but its checks give 'undecided'"):
        claim("bins")
    code, out, err = cli("verify")
    assert code == 1 and "bins is recorded" in err
    assert f"Of {len(CLAIMS) - 40} claims and 40 published figures, all but 1 have" in out
