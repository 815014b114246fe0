"""What the checker is given. A statement is made for all values that meet its hypotheses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass, field
from functools import cached_property
from itertools import count, pairwise, product
from typing import Any

import sympy as sp

from leveltwo.proofs.language.dirichlet import DirichletMeasure, alpha
from leveltwo.proofs.language.formulas import Compare, FiniteLoss, ForAll, Implies, compare, implies
from leveltwo.proofs.language.from_sympy import adopted, as_formula, as_term
from leveltwo.proofs.language.own_losses import key_of
from leveltwo.proofs.language.settings import Setting
from leveltwo.proofs.language.side_conditions import finiteness
from leveltwo.proofs.language.substitution import parts, put
from leveltwo.proofs.language.terms import L1, Coordinate, Held, Listed, Vector, bare
from leveltwo.proofs.language.variables import CONSTANTS, Expr, Label, Variable, free, k, label

FINITE = "the loss is finite"
_MOST_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    written: int = field(default_factory=count().__next__, init=False, repr=False)  # pages keep this order
    choices: list[Any] = field(default_factory=list, kw_only=True, repr=False)  # for `at`, from its claim

    @property
    def conclusion(self) -> Expr:
        raise NotImplementedError

    @cached_property
    def theorem(self) -> Expr:
        """The conclusion under its hypotheses: a formula that is true for all values of its variables."""
        return implies(*(given.conclusion for given in getattr(self, "hypotheses", ())), self.conclusion)

    def beyond(self, stated: Iterable["Hypothesis"]) -> list["Hypothesis"]:
        """What it assumes that is not stated already."""
        known = [hypothesis.conclusion for hypothesis in stated]
        return [given for given in getattr(self, "hypotheses", ()) if given.conclusion not in known]

    @cached_property
    def is_cited(self) -> bool:
        """Whether it rests on a cited rule, at any depth."""
        return isinstance(self, Rule) or any(step.is_cited for step in getattr(self, "steps", ()))

    @cached_property
    def about_a_loss(self) -> bool:
        return any(isinstance(part, L1 | FiniteLoss) for part in parts(self.theorem))

    def __call__(self, values: Mapping[Expr, Any] | None = None) -> "Instance":
        """This statement with terms in place of its variables, for another line to use."""
        return Instance(self, ())(values)

    def slack(self, values: Mapping[Expr, Any] | None = None) -> Expr:
        """The larger side minus the smaller, as a term for another step's certificate."""
        comparison = self.conclusion.body if isinstance(self.conclusion, ForAll) else self.conclusion
        if not isinstance(comparison, Compare) or comparison.sign == "!=":
            raise ValueError(f"{self.text!r} does not compare two numbers, so it has no slack.")
        term = Slack("slack", real=True)
        term.instance = self(values)
        term.gap = put(Held(comparison.gap), term.instance.values[0])
        return term


@dataclass(frozen=True, eq=False)
class Instance:
    statement: Statement
    values: tuple[dict[Expr, Expr], ...]  # put in one after another

    def __call__(self, values: Mapping[Expr, Any] | None = None) -> "Instance":
        if not isinstance(values := {} if values is None else values, Mapping):
            raise ValueError(f"values is {values!r}; give a dictionary, such as {{x: 2 * a}}.")
        written = sp.Tuple(
            self.statement.theorem, *(new for earlier in self.values for new in earlier.values())
        )
        variables = written.atoms(sp.Symbol) - CONSTANTS
        for old in values:
            if old not in variables:
                raise ValueError(f"values has {old!r}; give only the variables of {self.statement.text!r}.")
        return Instance(
            self.statement,
            (*self.values, {old: adopted(as_term(new, "values")) for old, new in values.items()}),
        )


class Slack(sp.Dummy):  # type: ignore[misc]
    instance: Instance
    gap: Expr


@dataclass(frozen=True, eq=False)
class Hypothesis(Statement):
    """Something assumed. ``added``: the source does not state it. ``met_by``: values at which it is true.

    ``decided_for``: the losses for which it is true everywhere if it is at the values that `at` tries.
    """

    formula: Expr
    _: KW_ONLY
    added: bool = False
    decided_for: tuple[str, ...] = ()
    met_by: Mapping[Expr, Expr] = field(default_factory=dict)

    @cached_property
    def conclusion(self) -> Expr:
        return as_formula(self.formula, "given")

    @property
    def theorem(self) -> Expr:
        return Implies(self.conclusion, self.conclusion)  # so it serves only a line that assumes it


@dataclass(frozen=True, eq=False)
class Rule(Statement):
    """A cited theorem. It is trusted, but it applies only where its premises are shown."""

    formula: Expr
    _: KW_ONLY
    name: str

    @property
    def conclusion(self) -> Expr:
        return self.formula


@dataclass(frozen=True, eq=False)
class Line(Statement):
    """A statement to prove. ``by``, ``uses``, ``using``, ``choose`` and ``cases`` are hints.

    A poor hint loses a proof, and cannot make one.
    """

    _: KW_ONLY
    by: Any = None
    classes: tuple[int, ...] = ()
    losses: tuple[Any, ...] = ()
    given: Sequence[Any] | None = None
    uses: Sequence[Any] = ()
    using: Sequence[Statement | Instance] = ()
    choose: Mapping[Expr, Expr] = field(default_factory=dict)
    cases: Sequence[Expr] = ()
    claim: str = ""  # the id of the claim that this line concludes, and the page that shows it
    chapter: str = ""
    source: str = ""  # the line of a printed proof that this one stands for
    # The book's own lines have no time limit, and may not take the Dirichlet's moments as known.
    # A copy that a reader makes with `replace` is the reader's.
    of_the_book: InitVar[bool] = False
    is_readers: bool = field(init=False, repr=False)

    def __post_init__(self, of_the_book: bool) -> None:
        object.__setattr__(self, "is_readers", not of_the_book)
        counts = self.classes if isinstance(self.classes, tuple | list | range) else [None]
        if not all(hasattr(number, "__index__") and 2 <= number <= _MOST_CLASSES for number in counts):
            raise ValueError(
                f"classes is {self.classes!r}; give a tuple of values from 2 to {_MOST_CLASSES}."
            )
        if not isinstance(self.losses, tuple | list | set):
            raise ValueError(f"losses is {self.losses!r}; give a tuple, such as ('brier',).")
        if not isinstance(self.given, tuple | list | None):
            raise ValueError(f"given is {self.given!r}; give a list of comparisons, such as [p <= 1].")
        if not isinstance(self.uses, tuple | list) or not all(hasattr(x, "results") for x in self.uses):
            raise ValueError(f"uses is {self.uses!r}; give a list of claims.")
        using = self.using if isinstance(self.using, tuple | list) else [None]
        if not all(isinstance(lemma, Statement | Instance) for lemma in using):
            raise ValueError(f"using is {self.using!r}; give a list of steps.")
        if not isinstance(self.choose, Mapping):
            raise ValueError(f"choose is {self.choose!r}; give a dictionary.")
        if self.by is not None:
            object.__setattr__(self, "by", as_term(self.by, "by"))
        object.__setattr__(self, "choose", {old: sp.sympify(new) for old, new in self.choose.items()})
        object.__setattr__(self, "losses", tuple(map(key_of, self.losses)))
        if k in free(self.theorem) - free(self.conclusion) and self.conclusion.has(k, Vector):
            raise ValueError(
                "given is about one class k, but the sides have no k outside a sum; for every class, compare "
                "the whole vector, as in given=[alpha >= 1] or given=[theta > 0]."
            )

    @cached_property
    def takes_moments(self) -> bool:
        return self.is_readers and self.theorem.has(DirichletMeasure)

    @cached_property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        """Without ``given``, a statement about a loss is taken to be made where that loss is finite."""
        stated = [h if isinstance(h, Hypothesis) else Hypothesis("", h) for h in self.given or ()]
        if self.given is None:
            stated = [Hypothesis(FINITE, formula) for formula in finiteness(self.conclusion)]
        certified = [lemma.statement for lemma in self.certified if isinstance(lemma.statement, Hypothesis)]
        return tuple(dict.fromkeys(stated + certified))

    @cached_property
    def certified(self) -> list[Instance]:
        slacks = () if self.by is None else self.by.atoms(Slack)
        return [slack.instance for slack in sorted(slacks, key=lambda slack: slack.dummy_index)]

    @cached_property
    def lemmas(self) -> list[Instance]:
        results = dict.fromkeys(result for claim in self.uses for result in claim.results)
        tried = (instance for result in results for instance in self._tried(result))
        return [*(lemma() for lemma in self.using), *self.certified, *tried]

    def _tried(self, result: Statement) -> list[Instance]:
        """A claim's result at this line's classes and Dirichlet distributions, and other numbers at ±1."""
        numbered = {x.args[1] for x in self.theorem.atoms(Coordinate, L1) if x.args[1].is_Integer}
        options: dict[Expr, Any] = {}
        for variable in sorted(free(result.theorem), key=str):
            if isinstance(variable, Label):
                options[variable] = {label, k, 1, *numbered}
            elif variable == alpha:
                options[variable] = [q.args[2] for q in self.theorem.atoms(DirichletMeasure)] or [alpha]
            elif type(variable) is Variable:
                options[variable] = 1, -1
        combinations = product(*map(sp.ordered, options.values()))
        return [result(dict(zip(options, values, strict=True))) for values in combinations]

    @property
    def rules(self) -> list[Rule]:
        return list(dict.fromkeys(x.statement for x in self.lemmas if isinstance(x.statement, Rule)))

    @cached_property
    def is_cited(self) -> bool:
        return self.takes_moments or any(lemma.statement.is_cited for lemma in self.lemmas)

    @property
    def method(self) -> str:
        return "cited" if self.is_cited else "symbolic"

    @cached_property
    def certificate(self) -> Expr:
        return adopted(self.by.xreplace({term: term.gap for term in self.by.atoms(Slack)}))

    def settings(self) -> list[Setting]:
        """Without ``classes``, a list of coordinates gives K."""
        losses = self.losses or (("any", "brier", "log") if self.about_a_loss else ("any",))
        written = sp.Tuple(self.theorem, *self.choose.values())
        lengths = sorted({len(part.args) for part in parts(written) if isinstance(part, Listed)} - {0, 1})
        counts: Sequence[int | None] = [int(number) for number in self.classes] or lengths or [None]
        return [Setting(loss, number) for loss in losses for number in counts]


@dataclass(frozen=True, eq=False)
class Assertion(Line):
    formula: Expr

    @cached_property
    def conclusion(self) -> Expr:
        return as_formula(self.formula, "formula")


@dataclass(frozen=True, eq=False)
class Comparison(Line):
    lhs: Expr
    relation: Any
    rhs: Expr

    def __post_init__(self, of_the_book: bool) -> None:
        if not any(self.relation is known for known in (sp.Eq, sp.Le, sp.Lt, sp.Ge, sp.Gt)):
            raise ValueError(f"relation is {self.relation!r}; give SymPy's Eq, Le, Lt, Ge or Gt.")
        for side in ("lhs", "rhs"):
            object.__setattr__(self, side, as_term(getattr(self, side), side))
        super().__post_init__(of_the_book)

    @cached_property
    def conclusion(self) -> Expr:
        return compare(adopted(self.lhs), self.relation.rel_op, adopted(self.rhs))

    @property
    def as_written(self) -> Expr:
        """The conclusion, with its terms in the order that they were given."""
        return Compare(self.lhs, self.relation.rel_op, self.rhs)


@dataclass(frozen=True, eq=False)
class Chain(Statement):
    """Comparisons that each start where the last ended. It concludes what they say of its two ends."""

    steps: Sequence[Comparison] = field(repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.steps, list | tuple) or not all(isinstance(s, Comparison) for s in self.steps):
            raise ValueError(f"steps is {self.steps!r}; give a list of Step objects.")

    @property
    def flaw(self) -> str | None:
        """Why the steps do not make a chain."""
        if not self.steps:
            return "the chain has no steps"
        for number, (first, second) in enumerate(pairwise(self.steps), 2):
            if bare(adopted(first.rhs)) != bare(adopted(second.lhs)):
                return f"step {number} does not start where step {number - 1} ends"
        if {step.relation.rel_op[0] for step in self.steps} >= {"<", ">"}:
            return "the inequalities point both ways"
        return None if self.settings() else "its steps are about different losses or numbers of classes"

    @cached_property
    def conclusion(self) -> Expr:
        if flaw := self.flaw:
            raise ValueError(f"{self.text!r} concludes nothing: {flaw}.")
        signs = {step.relation.rel_op for step in self.steps}
        sign = next(sign for sign in ("<", ">", "<=", ">=", "==") if sign in signs)
        return compare(adopted(self.steps[0].lhs), sign, adopted(self.steps[-1].rhs))

    @cached_property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        return tuple({h.conclusion: h for step in self.steps for h in step.hypotheses}.values())

    def settings(self) -> list[Setting]:
        """Those that all its steps share."""
        named = [setting for step in self.steps for setting in step.settings()]
        pairs = product(dict.fromkeys(s.loss for s in named), dict.fromkeys(s.classes for s in named))
        candidates = [Setting(*pair) for pair in pairs]
        return [s for s in candidates if all(covering(step, s) for step in self.steps)]


def covering(statement: Line | Chain, setting: Setting) -> list[Setting]:
    """The statement's own settings that include this one."""
    return [own for own in statement.settings() if own.covers(setting, statement.about_a_loss)]


@dataclass(frozen=True, eq=False)
class Evidence:
    """A numerical experiment on a formula. ``run`` returns how the two agree, and what it measured."""

    text: str
    run: Callable[[], tuple[Any, str]]
    about: Expr = None
    method = "numerical"
