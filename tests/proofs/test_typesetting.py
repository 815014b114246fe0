"""A broken formula says what the unbroken one does, and breaks where a mathematician would."""

import random
import re

import pytest
import sympy as sp

from leveltwo.paper.cited import RULES
from leveltwo.paper.entries import CLAIMS
from leveltwo.proofs.breaking import broken
from leveltwo.proofs.logic import And, Compare, Exists, ForAll, Implies
from leveltwo.proofs.measuring import atoms, width
from leveltwo.proofs.notation import Expect
from leveltwo.proofs.statements import Line
from leveltwo.proofs.typesetting import NARROW, WIDE, abbreviations, displayed, latex, unfolded
from leveltwo.proofs.variables import Q

a, b, c, d, x, y = sp.symbols("a b c d x y", positive=True)

LAYOUT = re.compile(r"\\(begin|end)\{aligned\}|\\\\ &|&|\\quad|\\times|\\[,;]|\\(left|right|bigg?[lr])\b")
QUOTIENT = r"\big/"


def lines(text):
    text = text.removeprefix(r"\begin{aligned} &").removesuffix(r" \end{aligned}")
    return text.split(r" \\ &")


def tokens(text, *, brackets=True):
    """What is read aloud. Without brackets, a fraction has the same tokens as its quotient."""
    found = re.findall(r"\\big/|\\[a-zA-Z]+|\\.|[^\s{}]", LAYOUT.sub(" ", text))
    return found if brackets else [token for token in found if token not in ("(", ")", r"\frac", QUOTIENT)]


def assert_same_tokens(text, whole):
    brackets = QUOTIENT not in text
    assert tokens(text, brackets=brackets) == tokens(whole, brackets=brackets)
    for line in lines(text):
        assert len(re.findall(r"\\left\b", line)) == len(re.findall(r"\\right\b", line)), line
        assert line.count("{") == line.count("}"), line


def formulas_of_the_book():
    found = [rule.formula for rule in RULES]
    for entry in CLAIMS.values():
        if not entry.comparison:
            found += [step.conclusion for step in entry.steps if isinstance(step, Line)]
            found += [hypothesis.conclusion for hypothesis in entry.hypotheses]
            found += [entry.goal] if isinstance(entry.goal, sp.Basic) else []
    return list(dict.fromkeys(found))


@pytest.mark.parametrize("room", [10, NARROW, WIDE])
@pytest.mark.slow
def test_no_formula_of_the_book_loses_or_reorders_a_token(room):
    formulas = formulas_of_the_book()
    for formula in formulas:
        assert_same_tokens(displayed(formula, room), latex(formula))
    for abbreviation in abbreviations(formulas):
        between = " = " if isinstance(abbreviation, sp.Expr) else r" \text{ means:} "
        whole = latex(abbreviation) + between + latex(abbreviation.definition)
        assert_same_tokens(unfolded(abbreviation, room), whole)


def value(text, numbers):
    """Reads printed arithmetic by Python's rules, with nothing from the code under test."""
    text = LAYOUT.sub(" ", text).replace("{}", "").replace(QUOTIENT, "/").replace("}{", "}/{")
    text = text.replace(r"\frac", "").replace("{", "(").replace("}", ")").replace("^", "**")
    text = re.sub(r"(?<=[\w)])\s+(?=[\w(])", "*", text)
    return eval(re.sub(r"\d+", r"Rational(\g<0>)", text), {"Rational": sp.Rational, **numbers})


def random_term(generator, depth):
    if depth == 0:
        return generator.choice([a, b, c, d, x, y]) + generator.randint(0, 3)
    first, second, third = (random_term(generator, depth - 1) for _ in range(3))
    return generator.choice(
        [first - second * third, first * second + third, first / second - third, first**2 / (second + third)]
    )


@pytest.mark.parametrize("seed", range(20))
def test_broken_arithmetic_keeps_its_value(seed):
    generator = random.Random(seed)
    term = random_term(generator, 3)
    point = {symbol: sp.Rational(generator.randint(1, 10**6), 997) for symbol in (a, b, c, d, x, y)}
    numbers = {symbol.name: number for symbol, number in point.items()}
    for room in (12, NARROW, WIDE):
        text = displayed(term, room)
        assert value(text, numbers) == term.xreplace(point)
        assert room < NARROW or max(map(width, lines(text))) <= room + 1e-9


def test_what_fits_stays_on_one_line():
    assert displayed(Compare(a * b, "<=", x + y)) == r"a b \leq x + y"


def test_a_relation_breaks_before_a_sign_does():
    assert broken("a + b + c = x + y + d", 7) == ["a + b + c", r"\quad {}= x + y + d"]


def test_a_sign_outside_a_bracket_breaks_before_one_inside():
    assert broken(r"a + b + d + \left(c + x + y\right)", 9) == [
        "a + b + d",
        r"\quad \quad {}+ \left(c + x + y\right)",
    ]


def test_a_minus_that_negates_stays_with_its_relation():
    assert broken("a = - b", 1) == ["a", r"\quad {}= - b"]


@pytest.mark.parametrize(
    ("wrap", "opening", "closing"),
    [
        (lambda term: Expect(term, Q), r"\bigl[", r"\bigr]"),
        (sp.log, r"\bigl(", r"\bigr)"),
        (lambda term: sp.Abs(term, evaluate=False), r"\bigl|", r"\bigr|"),
        (lambda term: term**2, r"\bigl(", r"\bigr)^{2}"),
    ],
)
def test_a_bracket_that_spans_lines_has_a_fixed_size(wrap, opening, closing):
    term = wrap(sp.Add(*sp.symbols("x:12")))
    first, *_, last = lines(text := displayed(term))
    assert opening in first and last.endswith(closing)
    assert max(map(width, lines(text))) <= NARROW
    assert_same_tokens(text, latex(term))


def test_a_break_between_factors_shows_its_sign():
    assert lines(displayed((a + b + c) * (d + x + y), 9)) == [
        r"\left(a + b + c\right)",
        r"\quad \quad {}\times \left(d + x + y\right)",
    ]


def test_a_function_is_never_parted_from_its_argument():
    assert lines(displayed(sp.gamma(a + b + c + d), 4))[0].startswith(r"\Gamma\bigl(a")


def test_a_wide_fraction_becomes_a_quotient_which_an_operator_takes_whole():
    fraction = sp.Add(*sp.symbols("x:9")) / (a + b)
    assert r"\frac" in displayed(fraction, WIDE)
    assert "".join(tokens(displayed(fraction))).endswith(r"x_8)\big/(a+b)")
    assert re.search(r"Q\(\(x_0.*x_8\)\\big/\(a\+b\)\)$", "".join(tokens(displayed(Expect(fraction, Q)))))


def test_logic_keeps_its_brackets_and_indents_what_belongs_to_a_word():
    low, high = Compare(a, "<", x), Compare(x, "<", b)
    assert lines(displayed(sp.Not(And(ForAll(Implies(low, high), x), low)), 12)) == [
        r"\text{not } \bigl(\bigl(\text{for every } x > 0\colon",
        r"\quad \quad \text{if } a < x \text{ then } x < b\bigr)",
        r"\quad \text{and } a < x\bigr)",
    ]


@pytest.mark.parametrize("name", ["x_{", "x}", "x^", "x\\", "(x", "x]"])
def test_a_strange_name_does_not_stop_the_printing(name):
    assert "".join(atom.text for atom in atoms(name)) == name
    assert len(lines(displayed(sp.Add(sp.Symbol(name), *sp.symbols("a:20"))))) > 1


def test_quantifiers_share_a_line_where_they_can():
    formula = ForAll(Exists(Compare(sp.Add(*sp.symbols("z:12")), "<", x * y), y), x)
    assert (
        lines(displayed(formula, WIDE))[0] == r"\text{for every } x > 0\colon\; \text{for some } y > 0\colon"
    )


def test_cases_stay_in_one_piece():
    cases = sp.Piecewise((a + b + c, x > y), (d + x + y, True))
    assert latex(cases) in displayed(Compare(a, "==", cases), 5)
