"""H(component | θ) for a mixture of two Dirichlets: the one part of its entropy without a closed form.

For the mixture w_1·q_1 + w_2·q_2, let r_j(θ) = w_j·q_j(θ) / (w_1·q_1(θ) + w_2·q_2(θ)) be the chance that θ
came from component j. Then

    H(component | θ) = Σ_j w_j·E_j[−log r_j],

where E_j averages over q_j. It is 0 for components that lie far apart, and H(w) for equal ones. We call
−log r_j the surprise.

Each E_j is a sum over nodes of its own:

1. A Dirichlet is a product of K − 1 independent betas, its sticks. Stick k is the share that class k takes
   of what the classes before it left.
2. Each stick gets nodes in its logit, around its mode. There the integrand is analytic, also for α < 1, so
   the trapezoid rule converges geometrically. The nodes follow the component, so the cost is the same
   at any N.
3. Both components are evaluated at those nodes, one stick at a time. The sticks' log densities add up on
   the product grid, and give the surprise.

A mixture has parameters (x_1, x_2, logit w_1), as in `coordinates`. Arrays have some of the axes (mixture,
owner of the nodes, component evaluated, stick, node), in that order. On the grid, the last two become one.
"""

import numpy as np

from leveltwo.integration import sticks
from leveltwo.minimiser.coordinates import chain_rule, components, to_alpha
from leveltwo.simplex import Array

_TAIL = 21.0  # the nodes reach to where the density has fallen by exp(−_TAIL), which is under 1e-9
_STRAIGHT = 500.0  # beyond this logit exp nears overflow, and a log density is a straight line
_SIGNS = np.array([1.0, -1.0])  # logit w_j is this times logit w_1
_COMPONENTS = np.arange(2)


def _own(values: Array) -> Array:
    """Each component at its own nodes. This drops the axis of the component evaluated."""
    return values[:, _COMPONENTS, _COMPONENTS]


def _other(values: Array) -> Array:
    """At each component's nodes, the other component."""
    return values[:, _COMPONENTS, 1 - _COMPONENTS]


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
        logits = parameters[:, -1:] * _SIGNS
        self.weights: Array = 1 / (1 + np.exp(-logits))

        # Stick k is Beta(a, b), with a = α_k and b the sum of the later α. The last axis is for the nodes.
        a, b = (parameter[..., None] for parameter in sticks.betas(self._alpha))
        offsets, spacing = sticks.sinh_nodes(a, b, np.linspace(0, 1, size), _TAIL)
        self._offset, self._fall, self._log_height = _evaluate(a, b, offsets)

        mass = np.exp(_own(self._log_height)) * spacing  # the trapezoid rule
        normaliser = mass.sum(axis=-1, keepdims=True)
        self._stick_mass = mass / normaliser
        self._grid_mass = _grid_mass(self._stick_mass, self.weights)

        # The log odds that a node came from the other component, and not from its owner.
        log_density = self._log_height - np.log(normaliser)[:, None]
        by_stick = _other(log_density) - _own(log_density)
        by_stick[:, :, 0] -= logits[..., None]  # the weights count once, so they go with the first stick
        self._log_odds = _on_grid(by_stick)

        # −log r_j = log(1 + odds), in a form that cannot overflow.
        self._surprise = np.maximum(self._log_odds, 0) + np.log(1 + np.exp(-abs(self._log_odds)))
        self.value: Array = np.vecdot(self._grid_mass, self._surprise).sum(axis=-1)

    def derivatives(self) -> tuple[Array, Array]:
        """The gradient and the Hessian of ``value`` by the parameters. With A_j = log(w_j·q_j),

        ∇ = Σ_j w_j·E_j[−log r_j·∇A_j]
        ∇² = Σ_j w_j·E_j[−log r_j·(∇A_j∇A_jᵀ + ∇²A_j)] − E[r_1·r_2·∇(A_1 − A_2)∇(A_1 − A_2)ᵀ].
        """
        mixtures, _, classes = self._alpha.shape
        scores = self._scores()
        hessian = -self._contrast_term(scores)

        own_scores = _own(scores)
        terms = self._grid_mass * self._surprise
        part = terms.sum(axis=-1)  # each component's part of the value, w_j·E_j[−log r_j]
        by_x = np.vecdot(own_scores, terms[:, :, None])
        # Taking the mean surprise off each node supplies the Fisher information's share of ∇²A.
        centred = terms - self._grid_mass * (part / self.weights)[..., None]
        by_x_twice = (own_scores * centred[:, :, None]) @ own_scores.mT + chain_rule(by_x)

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

    def _scores(self) -> Array:
        """∇ log q by x = (z, s), with the axes (mixture, owner, component evaluated, coordinate, node).

        Less their means, they are α_k·log θ_k for z_k, and Σ α_k·log θ_k for s. log θ_k is the log of stick
        k, plus log(1 − stick) for each stick before it.
        """
        mixtures, _, classes = self._alpha.shape
        scores = np.zeros((mixtures, 2, 2, classes, *self._offset.shape[-2:]))
        for k in range(classes - 1):
            scores[..., k, :k, :] = -self._fall[..., :k, :]
            scores[..., k, k, :] = (self._offset - self._fall)[..., k, :]
        scores[..., :-1, :, :] *= self._alpha[:, None, :, :-1, None, None]
        scores[..., -1, :, :] = self._log_height
        means = np.vecdot(_own(scores), self._stick_mass[:, :, None])
        scores -= means[:, None, ..., None]
        return _on_grid(scores)

    def _contrast_term(self, scores: Array) -> Array:
        """E[r_1·r_2·∇(A_1 − A_2)∇(A_1 − A_2)ᵀ], under the mixture."""
        mixtures, _, classes = self._alpha.shape
        contrast = np.ones((mixtures, 2, 2 * classes + 1, scores.shape[-1]))  # by the logit, it is 1
        contrast[:, :, :classes] = scores[:, :, 0]
        contrast[:, :, classes:-1] = -scores[:, :, 1]
        ambiguity = self._grid_mass * np.exp(self._log_odds - 2 * self._surprise)  # mass·r_1·r_2
        return np.asarray(((contrast * ambiguity[:, :, None]) @ contrast.mT).sum(axis=1))


def _evaluate(a: Array, b: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """Both components at each one's nodes, in terms that do not cancel when a and b are huge.

    All three are measured from the mode of the component evaluated: the stick's logit, the fall of
    log(1 − stick), and the log density of the logit.
    """
    mode = np.log(a / b)
    between_modes = mode[:, :, None] - mode[:, None]
    offset = offsets[:, :, None] + between_modes
    share = (a / (a + b))[:, None]
    capped = np.minimum(offset, _STRAIGHT)
    fall = np.log1p(share * np.expm1(capped)) + (offset - capped)
    return offset, fall, (a + b)[:, None] * (share * offset - fall)


def _grid_mass(stick_mass: Array, weights: Array) -> Array:
    """The mixture's mass at each node of the grid: its owner's weight, times the mass of each stick."""
    mass = stick_mass[:, :, 0] * weights[..., None]
    if stick_mass.shape[2] == 1:
        return mass
    return (mass[..., None] * stick_mass[:, :, 1, None]).reshape(len(mass), 2, -1)
