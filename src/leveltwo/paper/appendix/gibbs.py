"""The exact minimiser for every λ > 0, on the simplex or on a finite set."""

from dataclasses import dataclass
from functools import partial

import sympy as sp
from sympy import Eq, Ge

from leveltwo.paper.appendix import choices, dirichlet, lemmas
from leveltwo.paper.ledger import cited, stated
from leveltwo.paper.ledger.definitions import BOTH, LOG, data_loss, eq, ge, j, lam
from leveltwo.proofs.language.dirichlet import alpha, density
from leveltwo.proofs.language.formulas import And, Called, Integrable, for_all, surely
from leveltwo.proofs.language.terms import (
    Density,
    Function,
    Named,
    Volume,
    Weighted,
    f,
    squared_norm,
    theta,
    total_variance,
)
from leveltwo.proofs.language.variables import SIMPLEX, Expr, K, N, Q, Region
from leveltwo.proofs.steps import Hypothesis, chain, line
from leveltwo.proofs.values.choices import Carrier, Choice, Height

claim = partial(stated, chapter="between-the-bounds")
region = Region(r"\Omega")
D, q = Function("D", theta), dirichlet.q
any_loss, any_density = D(theta), q(theta)


@dataclass(frozen=True)
class GibbsForm:
    """The objective for a loss in θ, and the distribution that minimises it."""

    loss: Expr
    weight: Expr = lam
    region: Expr = SIMPLEX
    mark: str = ""  # tells two of them apart in print

    @property
    def factor(self) -> Expr:
        return sp.exp(-self.loss / self.weight)

    @property
    def total(self) -> Expr:
        return Named(f"Z{self.mark}_{{%s}}", Volume(self.factor, self.region), self.weight)

    @property
    def density(self) -> Expr:
        return Named(f"g{self.mark}_{{%s}}(%s)", self.factor / self.total, self.weight, theta)

    @property
    def measure(self) -> Expr:
        return Named(f"G{self.mark}_{{%s}}", Density(self.density, self.region), self.weight)

    @property
    def finite(self) -> Expr:
        return Integrable(self.factor, self.region)

    def integrand(self, density: Expr) -> Expr:
        return density * self.loss + self.weight * Weighted(density, sp.log(density))

    def objective(self, density: Expr) -> Expr:
        return Named(f"J{self.mark}(%s)", Volume(self.integrand(density), self.region), density)

    def candidate(self, density: Expr) -> Expr:
        formula = And(
            dirichlet.is_density(density, density, self.region),
            Integrable(self.integrand(density), self.region),
        )
        return Called(r"%s \text{ is a density with finite } J" + self.mark, formula, density)

    def distance(self, density: Expr) -> Expr:
        return Volume((sp.sqrt(density) - sp.sqrt(self.density)) ** 2, self.region)

    @property
    def only_minimiser(self) -> Expr:
        """Any other density is worse, by λ times a distance that is 0 only for the same distribution."""
        distance = self.distance(any_density)
        worse = ge(self.objective(any_density), self.objective(self.density) + self.weight * distance)
        formula = And(
            self.finite,
            self.candidate(self.density),
            for_all(q, self.candidate(any_density), And(Integrable(*distance.args), worse)),
        )
        return Called(r"%s \text{ is the only minimiser of } J" + self.mark, formula, self.measure)


your_region = Choice(
    region, "the points of your $Q$, or the simplex if it has a density", Carrier(Q), name="points"
)
your_density = Choice(q, "the weights of your $Q$, or its density", Height(Q, theta))
your_problem = [your_region, your_density, choices.loss_on_data(D)]

general = GibbsForm(any_loss, region=region)
_g, _least = general.density, -lam * sp.log(general.total)
finite = Hypothesis(r"$Z$ is finite", general.finite)
_candidate = Hypothesis(
    "$q$ is a density, and its objective is finite",
    general.candidate(any_density),
    met_by={q: GibbsForm(Function("E", theta)(theta), region=region).density},
)
_attained = line(
    "The normalised factor $g$ is a density, and its objective is known",
    And(general.candidate(_g), eq(general.objective(_g), _least)),
    given=[finite],
)
_square = (sp.sqrt(any_density) - sp.sqrt(_g)) ** 2
_finite_distance = line(
    "For any density $q$, the square below is at most $q + g$, so its integral is finite",
    Integrable(_square, region),
    cited.dominated(_square, any_density + _g, region),
    given=[finite, _candidate],
)
_lower_bound = chain(
    "No other density does as well",
    general.objective(any_density),
    (
        r"Write $D$ as $-\lambda \log(Z g)$, and put $a = q(\theta)$ and $b = g(\theta)$ in the bound above",
        Ge,
        Volume(lam * (_square + any_density - _g) + _least * any_density, region),
        _finite_distance,
        lemmas.root_tangent({lemmas.a: any_density, lemmas.b: _g}),
    ),
    ("Both densities integrate to 1", Eq, _least + lam * general.distance(any_density), _finite_distance),
    given=[finite, _candidate],
)
minimiser = claim(
    "gibbs",
    "the range that Appendix F leaves open",
    r"For every $\lambda > 0$, the only minimiser is the Gibbs distribution $G$, with density proportional "
    r"to $e^{-D(\theta)/\lambda}$, provided that this has a finite integral $Z$.",
    line(
        r"So $J(q)$ exceeds $J(g)$ by at least $\lambda \int (\sqrt{q} - \sqrt{g})^2$, which is positive "
        "unless $q = g$ almost everywhere",
        general.only_minimiser,
        _attained,
        _finite_distance,
        _lower_bound,
        given=[finite],
    ),
    choices=your_problem,
    about="any loss D; the simplex, or a finite set Ω",
)

on_data = GibbsForm(data_loss(theta))
not_negative = line("Neither loss is negative", surely(SIMPLEX, ge(data_loss(theta), 0)), losses=BOTH)
both_finite = claim(
    "gibbs-finite",
    "the hypothesis of the Gibbs form",
    "For both losses, $Z$ is finite.",
    line(
        r"So $e^{-D/\lambda}$ is at most 1",
        on_data.finite,
        not_negative,
        cited.dominated(on_data.factor, 1),
        losses=BOTH,
    ),
)

fitted_alpha = 1 + f / lam
_same = line(
    r"The factor $e^{-D/\lambda}$ is $\prod_k \theta_k^{f_k/\lambda}$, whose integral is known",
    surely(SIMPLEX, eq(on_data.density, density(fitted_alpha))),
    dirichlet.normalised.result({alpha: fitted_alpha}),
    losses=LOG,
)
log_variance = ((K + 1 / lam) ** 2 - K - 2 / lam - squared_norm(f) / lam**2) / (
    (K + 1 / lam) ** 2 * (K + 1 / lam + 1)
)
log_form = claim(
    "gibbs-log-loss",
    "the Gibbs form, for the log-loss",
    r"For the log-loss, $G$ has the density of $\operatorname{Dir}(1 + f/\lambda)$, and so its variance.",
    line(
        "So it has that distribution's variance",
        And(_same.conclusion, eq(total_variance(on_data.measure), log_variance)),
        _same,
        dirichlet.normalised.result({alpha: fitted_alpha}),
        dirichlet.variance.result({alpha: fitted_alpha, j: 1}),
        losses=LOG,
    ),
)

_entropy_term = Weighted(any_density, sp.log(any_density))
_summed = Named(r"J_{\text{summed}}(q)", Volume(N * any_density * any_loss + lam * _entropy_term, region))
_averaged = Named(
    r"J_{\text{averaged},\, \lambda/N}(q)", Volume(any_density * any_loss + lam / N * _entropy_term, region)
)
summing = claim(
    "summing",
    "behind Appendix G",
    r"Summing the loss is the schedule $\lambda(N) = \lambda/N$.",
    line(
        "The two objectives differ by the factor $N$, so they rank all densities alike",
        eq(_summed, N * _averaged),
        given=[
            Hypothesis(
                "$q$ is a density",
                dirichlet.is_density(any_density, any_density, region),
                met_by=_candidate.met_by,
            ),
            Hypothesis("its expected loss is finite", Integrable(any_density * any_loss, region)),
            Hypothesis("its entropy is finite", Integrable(_entropy_term, region)),
        ],
    ),
    choices=your_problem,
    about="any loss D",
)
