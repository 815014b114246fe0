"""H(component | θ) for a mixture of two Dirichlets: the one part of its entropy without a closed form.

A mixture has parameters (x_1, x_2, logit w_1), as in `coordinates`. A Dirichlet is a product of
independent betas in stick-breaking coordinates. In the logit of a beta the integrand is analytic, also
for α < 1, so the trapezoid rule converges geometrically. The nodes follow each component, which makes
the cost independent of N.

Arrays have the axes (start, owner of the nodes, component evaluated, stick, node), or some of them.
"""

import numpy as np

from leveltwo.minimiser.coordinates import mean_and_total
from leveltwo.simplex import Array

_TAIL = 21.0  # the nodes reach to where the density has fallen by exp(−_TAIL)
_STRAIGHT = 500.0  # beyond this logit exp nears overflow, and a log density is a straight line
_OWN = np.arange(2)


def _on_grid(values: Array) -> Array:
    """Add the sticks' terms on their product grid."""
    if values.shape[-2] == 1:
        return values[..., 0, :]
    return (values[..., 0, :, None] + values[..., 1, None, :]).reshape(*values.shape[:-2], -1)


class Overlap:
    """The conditional entropy of each mixture in a batch, on ``size`` nodes for each stick."""

    def __init__(self, parameters: Array, size: int) -> None:
        mean, total = mean_and_total(parameters[:, :-1].reshape(len(parameters), 2, -1))
        alpha = mean * total
        a, b = alpha[..., :-1, None], np.cumsum(alpha[..., :0:-1], axis=-1)[..., ::-1, None]
        deviation = np.sqrt(1 / a + 1 / b)
        width, reach = 2 * np.minimum(deviation, 1.2), np.sqrt(2 * _TAIL) * deviation
        low, high = -np.arcsinh((reach + _TAIL / a) / width), np.arcsinh((reach + _TAIL / b) / width)
        spacing = (high - low) / (size - 1)
        t = low + spacing * np.arange(size)

        # Log densities relative to their peaks, in terms that do not cancel when a and b are huge.
        mode, share = np.log(a / b), (a / (a + b))[:, None]
        delta = (width * np.sinh(t))[:, :, None] + (mode[:, :, None] - mode[:, None])
        self._delta, capped = delta, np.minimum(delta, _STRAIGHT)
        self._shift = np.log1p(share * np.expm1(capped)) + (delta - capped)
        self._shape = (a + b)[:, None] * (share * delta - self._shift)

        mass = np.exp(self._shape[:, _OWN, _OWN]) * np.cosh(t) * (width * spacing)
        normaliser = mass.sum(axis=-1, keepdims=True)
        self._mass = mass = mass / normaliser
        log_density = self._shape - np.log(normaliser)[:, None]
        log_odds = log_density[:, _OWN, 1 - _OWN] - log_density[:, _OWN, _OWN]
        logit = parameters[:, -1:] * np.array([1.0, -1.0])
        log_odds[:, :, 0] -= logit[..., None]
        odds = _on_grid(log_odds)
        self.weights: Array = 1 / (1 + np.exp(-logit))
        weighted = mass[:, :, 0] * self.weights[..., None]
        if mass.shape[2] == 2:
            weighted = (weighted[..., None] * mass[:, :, 1, None]).reshape(odds.shape)
        self._alpha, self._weighted, self._odds = alpha, weighted, odds
        self._surprise = np.maximum(odds, 0) + np.log(1 + np.exp(-abs(odds)))
        self.value: Array = np.vecdot(weighted, self._surprise).sum(axis=-1)

    def derivatives(self) -> tuple[Array, Array]:
        """Gradient and Hessian. With A_j = log(w_j·q_j) and r_j the posterior of component j,

        ∇ = Σ_j w_j·E_j[−log r_j·∇A_j]
        ∇² = Σ_j w_j·E_j[−log r_j·(∇A_j∇A_jᵀ + ∇²A_j)] − E[r_1·r_2·∇(A_1 − A_2)∇(A_1 − A_2)ᵀ].
        """
        starts, _, classes = self._alpha.shape
        # Scores by (z, s), one term for each stick: α_k·log θ_k for z_k, and Σ α_k·log θ_k for s.
        scores = np.zeros((starts, 2, 2, classes, *self._delta.shape[-2:]))
        for k in range(classes - 1):
            scores[..., k, :k, :] = -self._shift[..., :k, :]
            scores[..., k, k, :] = (self._delta - self._shift)[..., k, :]
        scores[..., :-1, :, :] *= self._alpha[:, None, :, :-1, None, None]
        scores[..., -1, :, :] = self._shape
        scores -= np.vecdot(scores[:, _OWN, _OWN], self._mass[:, :, None])[:, None, ..., None]
        grid = _on_grid(scores)

        contrast = np.ones((starts, 2, 2 * classes + 1, grid.shape[-1]))
        contrast[:, :, :classes], contrast[:, :, classes:-1] = grid[:, :, 0], -grid[:, :, 1]
        both = self._weighted * np.exp(self._odds - 2 * self._surprise)
        hessian = -((contrast * both[:, :, None]) @ contrast.mT).sum(axis=1)

        own, load = grid[:, _OWN, _OWN], self._weighted * self._surprise
        amount, first = load.sum(axis=-1), np.vecdot(own, load[:, :, None])
        # Taking the mean load off each node supplies the Fisher information's share of ∇²A.
        second = (own * (load - self._weighted * (amount / self.weights)[..., None])[:, :, None]) @ own.mT
        second += first[..., None] * np.eye(classes)
        second[..., :-1, -1] += first[..., :-1]
        second[..., -1, :-1] += first[..., :-1]
        by_logit = self.weights[:, ::-1] * np.array([1.0, -1.0])
        for j in range(2):
            block = slice(j * classes, (j + 1) * classes)
            hessian[:, block, block] += second[:, j]
            hessian[:, block, -1] += by_logit[:, j, None] * first[:, j]
            hessian[:, -1, block] = hessian[:, block, -1]
        hessian[:, -1, -1] += np.vecdot(amount, by_logit**2 - self.weights * self.weights[:, ::-1])
        return np.column_stack([first.reshape(starts, -1), np.vecdot(amount, by_logit)]), hessian
