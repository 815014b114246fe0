"""Small steps that several proofs share. Each claim that uses one shows it among its own."""

import sympy as sp

from leveltwo.paper.ledger import cited
from leveltwo.paper.ledger.definitions import eq, ge, gt, j, le, mean, over_data, truth
from leveltwo.proofs.language.terms import (
    OverClasses,
    Weighted,
    at_k,
    f,
    spread,
    squared_norm,
    total_variance,
)
from leveltwo.proofs.language.variables import N, Q, Variable, k
from leveltwo.proofs.steps import line

a, b, x, point = Variable("a", nonnegative=True), cited.b, cited.x, cited.point

tangent = line("Recall that the logarithm lies under its tangent at 1", le(sp.log(x), x - 1))
root_tangent = line(
    r"Apply that to $\sqrt{b/a}$. A weight of 0 gives $0 \log 0 = 0$",
    ge(Weighted(a, sp.log(a)) - a * sp.log(b), (sp.sqrt(a) - sp.sqrt(b)) ** 2 + a - b),
    tangent({x: sp.sqrt(b / a)}),
    cases=[gt(a, 0)],
)
bias_and_variance = line(
    "Recall that the spread around any point is the variance plus the squared bias",
    eq(spread(Q, point), total_variance(Q) + squared_norm(mean(Q) - point)),
)
sampling_error = line(
    "Add up the binomial variances of the frequencies",
    eq(OverClasses(over_data(at_k(f - truth) ** 2)), OverClasses(truth[k] * (1 - truth[k]) / N)),
    cited.multinomial({j: k}),
)
