"""A formula in pieces, or in sentences, says what the formula does."""

import random
import re

import pytest
import sympy as sp

from leveltwo.proofs import Derivation, Step
from leveltwo.proofs.language.formulas import And, Compare, Exists, ForAll, Implies
from leveltwo.proofs.language.terms import theta
from leveltwo.proofs.printing.latex import pieces
from leveltwo.proofs.printing.sentences import sentences

a, b, c, x = SYMBOLS = sp.symbols("a b c x", positive=True)


def value(text, numbers):
    """Reads printed arithmetic by Python's rules, with nothing from the code under test."""
    text = re.sub(r"\\left|\\right|\{\}", " ", text).replace("}{", "}/{").replace(r"\cdot", " ")
    text = text.replace(r"\frac", "").replace("{", "(").replace("}", ")").replace("^", "**")
    text = re.sub(r"(?<=[\w)])\s+(?=[\w(])", "*", text.strip())
    return eval(re.sub(r"\d+", r"Rational(\g<0>)", text), {"Rational": sp.Rational, **numbers})


def random_term(generator, depth):
    if depth == 0:
        return generator.choice(SYMBOLS) + generator.randint(0, 3)
    first, second, third = (random_term(generator, depth - 1) for _ in range(3))
    return generator.choice([first - second * third, first * second + third, first / second - third])


@pytest.mark.parametrize("seed", range(20))
def test_the_pieces_keep_their_value(seed):
    generator = random.Random(seed)
    term = random_term(generator, 2)
    point = {symbol: sp.Rational(generator.randint(1, 10**6), 997) for symbol in SYMBOLS}
    assert value(" ".join(pieces(term)), {s.name: number for s, number in point.items()}) == term.xreplace(
        point
    )


def test_a_comparison_splits_at_its_relation_and_its_outermost_signs():
    assert pieces(Compare(a - b, "<=", c * (a + x) + 1)) == [
        "a",
        "{} - b",
        r"{} \leq c \left(a + x\right)",
        "{} + 1",
    ]


def test_what_belongs_to_a_word_is_indented_under_it():
    low, high = Compare(a, "<", x), Compare(x, "<", b)
    formula = And(ForAll(Implies(low, And(high, sp.Not(low))), x), Implies(Exists(low, x), high))
    assert [re.sub(r"\$|\\displaystyle |\{\} ", "", line) for line in sentences(formula)] == [
        "- For every x > 0: if a < x, then all of these hold:",
        "  - x < b.",
        "  - It is false that a < x.",
        "- Suppose this:",
        "  - For some x > 0: a < x.",
        "- Then:",
        "  - x < b.",
    ]


def test_a_derivation_is_one_aligned_display():
    steps = [Step("", a, sp.Le, a + b), Step("", a + b, sp.Lt, a + 2 * b)]
    assert Derivation("", steps).to_latex().split() == (
        [
            r"\begin{align*}",
            r"a",
            r"&\leq",
            r"a",
            r"+",
            r"b",
            r"\\",
            r"&<",
            r"a",
            r"+",
            r"2",
            r"b",
            r"\end{align*}",
        ]
    )
    with pytest.raises(ValueError, match="does not start where"):
        Derivation("", steps[::-1]).to_latex()


def test_a_step_about_vectors_is_displayed_for_every_class():
    opening, formula, _ = Step("", theta, sp.Ge, 0).to_latex().splitlines()
    assert opening == r"\begin{equation*}"
    assert formula.startswith(r"  \text{for every }") and formula.endswith(r"{\theta}_{k} \geq 0")
