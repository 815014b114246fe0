"""H(component | θ) for a mixture of two Dirichlets: the one part of its entropy without a closed form.

For the mixture w_1·q_1 + w_2·q_2, let r_j(θ) = w_j·q_j(θ) / (w_1·q_1(θ) + w_2·q_2(θ)) be the chance that θ
came from component j. Then

    H(component | θ) = Σ_j w_j·E_j[−log r_j],

where E_j averages over q_j. It is 0 for components that lie far apart, and H(w) for equal ones. We call
−log r_j the surprise.

Both terms vanish wherever either component does, so they are summed on one grid, where the two overlap:

1. A Dirichlet is a product of K − 1 independent betas, its sticks. Stick k is the share that class k takes
   of what the classes before it left.
2. Each stick gets nodes in its logit. There the integrand is analytic, also for α < 1, so the trapezoid rule
   converges geometrically. The nodes follow the density √(q_1·q_2), so they resolve a narrow component on a
   wide one, and the cost is the same at any N.
3. Both components are evaluated at those nodes, one stick at a time. The sticks' log densities add up on
   the product grid, and give the surprise.
4. A stick's normaliser and moments come from nodes of its own, since their closed forms cancel at large α.

A mixture has parameters (x_1, x_2, logit w_1), as in `coordinates`. Arrays have some of the axes (own or
shared nodes, mixture, component, stick, node), in that order. On the grid, the last two become one.
"""

import numpy as np

from leveltwo.integration import sticks
from leveltwo.minimiser.coordinates import chain_rule, components, to_alpha
from leveltwo.simplex import Array

_TAIL = 21.0  # the nodes reach to where the density has fallen by exp(−_TAIL), which is under 1e-9
_STRAIGHT = 500.0  # beyond this logit exp nears overflow, and a log density is a straight line
_SIGNS = np.array([1.0, -1.0])  # logit w_j is this times logit w_1


def _on_grid(values: Array) -> Array:
    """Add the sticks' terms on their product grid."""
    if values.shape[-2] == 1:
        return values[..., 0, :]
    return (values[..., 0, :, None] + values[..., 1, None, :]).reshape(*values.shape[:-2], -1)


class Overlap:
    """The conditional entropy of each mixture in a batch, on ``size`` nodes for each stick.

    Attributes
    ----------
    weights
        w_1 and w_2, of shape (mixtures, 2).
    value
        H(component | θ) in nats, of shape (mixtures,).
    """

    def __init__(self, parameters: Array, size: int) -> None:
        self._alpha = to_alpha(components(parameters))
        self.weights: Array = 1 / (1 + np.exp(-parameters[:, -1:] * _SIGNS))

        # Stick k is Beta(a, b), with a = α_k and b the sum of the later α. The last axis is for the nodes.
        followed = np.stack([self._alpha, (self._alpha + self._alpha[:, ::-1]) / 2])
        a, b = (parameter[..., None] for parameter in sticks.betas(followed))
        offsets, spacing = sticks.sinh_nodes(a, b, np.linspace(0, 1, size), _TAIL)

        # From the component's mode, in terms that do not cancel when a and b are huge: the stick's logit,
        # the fall of log(1 − stick), and the log density of the logit.
        self._offset = offsets + (np.log(a / b) - np.log(a[0] / b[0]))
        share, capped = a[0] / (a[0] + b[0]), np.minimum(self._offset, _STRAIGHT)
        self._fall = np.log1p(share * np.expm1(capped)) + (self._offset - capped)
        self._log_height = (a[0] + b[0]) * (share * self._offset - self._fall)

        own, shared = self._log_height + np.log(spacing)  # the trapezoid rule
        normaliser = np.exp(own).sum(axis=-1, keepdims=True)
        self._stick_mass = np.exp(own) / normaliser
        log_mass = _on_grid(shared - np.log(normaliser)) + np.log(self.weights)[..., None]
        self._mass = np.exp(log_mass)

        # −log r_j = log(1 + odds of the other component), in a form that cannot overflow.
        log_odds = log_mass[:, ::-1] - log_mass
        self._surprise = np.maximum(log_odds, 0) + np.log1p(np.exp(-abs(log_odds[:, :1])))
        self.value: Array = np.vecdot(self._mass, self._surprise).sum(axis=-1)

    def derivatives(self) -> tuple[Array, Array]:
        """The gradient and the Hessian of ``value`` by the parameters. With A_j = log(w_j·q_j),

        ∇ = Σ_j w_j·E_j[−log r_j·∇A_j]
        ∇² = Σ_j w_j·E_j[−log r_j·(∇A_j∇A_jᵀ + ∇²A_j)] − E[r_1·r_2·∇(A_1 − A_2)∇(A_1 − A_2)ᵀ].
        """
        mixtures, _, classes = self._alpha.shape
        scores, fisher = self._scores()
        by_logit = np.ones_like(scores[:, 0, :1])
        contrast = np.hstack([scores[:, 0], -scores[:, 1], by_logit])  # ∇(A_1 − A_2)
        ambiguity = self._mass[:, :1] * np.exp(-self._surprise[:, 1:])  # the mixture's mass times r_1·r_2
        hessian = -(contrast * ambiguity) @ contrast.mT

        terms = self._mass * self._surprise
        part = terms.sum(axis=-1)  # each component's part of the value, w_j·E_j[−log r_j]
        by_x = np.vecdot(scores, terms[:, :, None])
        by_x_twice = (
            (scores * terms[:, :, None]) @ scores.mT + chain_rule(by_x) - part[..., None, None] * fisher
        )

        other_weights = self.weights[:, ::-1]
        logit_scores = other_weights * _SIGNS  # the slope of log w_j by logit w_1
        for j in range(2):
            block = slice(j * classes, (j + 1) * classes)
            hessian[:, block, block] += by_x_twice[:, j]
            hessian[:, block, -1] += logit_scores[:, j, None] * by_x[:, j]
            hessian[:, -1, block] = hessian[:, block, -1]
        hessian[:, -1, -1] += np.vecdot(part, logit_scores**2 - self.weights * other_weights)
        gradient = np.column_stack([by_x.reshape(mixtures, -1), np.vecdot(part, logit_scores)])
        return gradient, hessian

    def _scores(self) -> tuple[Array, Array]:
        """∇ log q by x = (z, s), with the axes (mixture, component, coordinate, node), and its covariance.

        Less their means, they are α_k·log θ_k for z_k, and Σ α_k·log θ_k for s. log θ_k is the log of stick
        k, plus log(1 − stick) for each stick before it.
        """
        scores = np.zeros((2, *self._alpha.shape, *self._offset.shape[-2:]))
        for k in range(self._alpha.shape[-1] - 1):
            scores[..., k, :k, :] = -self._fall[..., :k, :]
            scores[..., k, k, :] = (self._offset - self._fall)[..., k, :]
        scores[..., :-1, :, :] *= self._alpha[..., :-1, None, None]
        scores[..., -1, :, :] = self._log_height
        mass = self._stick_mass[:, :, None]
        own, shared = scores - np.vecdot(scores[0], mass)[..., None]
        # The sticks are independent, so their covariances add up.
        spread = (own * np.sqrt(mass)).reshape(*self._alpha.shape, -1)
        return _on_grid(shared), spread @ spread.mT
