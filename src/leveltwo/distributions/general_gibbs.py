"""The Gibbs distribution of any loss and prior, which has no closed form."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from leveltwo import simplex
from leveltwo.distributions.dirichlet import Dirichlet
from leveltwo.integration import averages, cubature, sticks, tails
from leveltwo.integration.sticks import OfPoints
from leveltwo.simplex import Array, Seed

# First panels, in logits. Nodes are at most 0.03 apart in θ, and none falls on a round θ, where a loss may
# have a pole. The last panel is stretched to the reach of the prior.
_EDGES = np.array([-37, -17, -8, -4.1, -2.1, -0.95, 0.03, 1.05, 2.2, 4.2, 8, 17, 37])
_FAR_EDGES = (-250, 250)  # for the average of a function, which may be huge where the density is tiny
_REACH = 1e5  # in logits, for a flat prior; a density that has not died out by half of this has no integral
_BESIDE = np.array([1.3e-7, 0.7e-7])  # in logits from a well, where a loss may have a value of its own
_NOISE_MARGIN = 4.0  # a panel's error estimate is up to this many times the rounding of its values
_HIGHEST = 1e290  # of a log density, so that it stays finite
_WALK = 40  # Metropolis steps that spread the draws between the rule's nodes
_SHORTEST_MOVE = -3  # as a power of ten of the distance between two draws
_DEEP = np.array([180.0, 226.0])  # values of −log θ_k between which the density's power of θ_k is measured
_SAME = 1e-9  # two log densities, or powers, that differ by less are equal
_WITNESSES = 500  # points at which the cost is kept
_DRIFT_MARGIN = 100.0  # a cost has changed if it moved by this many times its rounding


@dataclass(frozen=True, eq=False)
class GeneralGibbs:
    """The density prior(θ)·exp(−cost(θ) / temperature) / Z on the simplex, for two or three classes.

    `minimise` returns it as the exact minimiser where that has no closed form. It has the methods of `Gibbs`.
    It goes on calling the loss, and raises a `ValueError` if that has changed at any of some fixed points.
    """

    cost: Callable[[Array], Array]  # from points (n, K) to (n,)
    temperature: float
    prior: Dirichlet
    noise: float  # the rounding of cost / temperature
    wells: (
        Array  # points (n, K) inside the simplex, at which the density may have a peak too narrow to be seen
    )
    _first_costs: Array = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_first_costs", self._witness())

    def _witness(self) -> Array:
        return self.cost(np.random.default_rng(0).dirichlet(np.full(len(self.prior.alpha), 0.5), _WITNESSES))

    def _require_same_loss(self) -> None:
        allowed = self.temperature * _DRIFT_MARGIN * self.noise
        if not np.allclose(self._witness(), self._first_costs, rtol=_SAME, atol=allowed):
            raise ValueError(
                "loss has changed since this distribution was fitted. The usual cause is late binding: a "
                "function reads a variable, such as a loop's, when it is called and not when it is defined. "
                "Bind the value, as in `lambda theta, g=g: ...`, and fit again."
            )

    def __repr__(self) -> str:
        return f"GeneralGibbs(mean={self.mean!r}, temperature={self.temperature!r})"

    def forget_rule(self) -> None:
        """Keep the summary and free the rule, which takes megabytes. It is rebuilt if it is needed again."""
        _ = self._summary
        vars(self).pop("rule", None)

    def energy(self, logs: Array) -> Array:
        """−log of the density before it is divided by Z, at the points exp(logs) of shape (n, K)."""
        cost, _ = sticks.evaluate(lambda points: self.cost(points)[:, None], logs)
        beta = self.prior.alpha
        log_prior = logs @ (beta - 1) - beta @ np.log(self.prior.mean) - self.prior.log_beta_rest()
        with np.errstate(over="ignore"):
            return np.asarray(np.maximum(cost[:, 0] / self.temperature, -_HIGHEST) - log_prior)

    def _locate(self, z: Array) -> tuple[Array, Array]:
        logs = sticks.log_points(z)
        return logs, logs.sum(axis=-1) - self.energy(logs)

    @property
    def _edges(self) -> list[Array]:
        reach = _REACH / min(self.prior.alpha.min(), 1)
        logits = np.log(np.divide(*sticks.betas(self.wells))).T
        return [
            np.unique([-reach, *_EDGES, *(z + gap), reach]) for z, gap in zip(logits, _BESIDE, strict=False)
        ]

    @property
    def _rounding(self) -> float:
        """Of the log density. A strong prior's terms are of the size of its α."""
        return float(self.noise + np.finfo(float).eps * self.prior.alpha.sum())

    @property
    def _tolerance(self) -> float:
        return max(averages.TOLERANCE, _NOISE_MARGIN * self._rounding)

    @property
    def error(self) -> float:
        """An estimate of the error of log Z."""
        return self.rule.error + self._rounding

    @cached_property
    def rule(self) -> cubature.Cubature:
        """Nodes in stick-breaking logits, with their mass, log Z and its error."""

        def integrand(z: Array) -> tuple[Array, Array]:
            return self._locate(z)[1], np.empty((len(z), 0))

        self._require_same_loss()
        rule = cubature.adapt(integrand, self._edges, self._tolerance)
        if rule.log_total <= cubature.LOWEST / 2:
            raise ValueError("loss is infinite almost everywhere, so no density has a finite objective.")
        if rule.mass @ (abs(rule.nodes).max(axis=-1) > self._edges[0][-1] / 2) > self._tolerance:
            theta = np.exp(sticks.log_points(rule.nodes[rule.mass.argmax()]))
            raise ValueError(
                f"loss falls so fast toward θ = {theta.round(3).tolist()} that Z = ∫ exp(−D/λ) is infinite, "
                "and the objective has no minimum; raise lam, or give a loss that is bounded below."
            )
        return rule

    @cached_property
    def _summary(self) -> dict[str, Array]:
        mass, logs = self.rule.mass, sticks.log_points(self.rule.nodes)
        points = np.exp(logs)
        mean = mass @ points
        offsets = points - mean
        # log(θ / mean) is taken from the offset, so that the two cancel cleanly in a narrow density.
        ratios = np.log1p(np.maximum(offsets / mean, np.nextafter(-1, 0)))
        return {
            "log_normaliser": np.array(self.rule.log_total),
            "mean": simplex.frozen(mean),
            "variance": simplex.frozen(mass @ offsets**2),
            "log_loss": simplex.frozen(-mass @ logs),
            "aleatoric": -(mass @ (points * logs)).sum(),
            "information": (mass @ (points * ratios - offsets)).sum(),
        }

    @property
    def mean(self) -> Array:
        """E θ_k, of shape (K,)."""
        return self._summary["mean"]

    @property
    def variance(self) -> Array:
        """Var θ_k, of shape (K,)."""
        return self._summary["variance"]

    def logpdf(self, theta: ArrayLike) -> Array:
        """The log density at ``theta`` of shape (..., K). It is −∞ wherever the loss is infinite."""
        points = simplex.as_probabilities(theta)
        simplex.matching(points, self.prior.alpha, ("theta", "the mean"))
        self._require_same_loss()
        cost = self.cost(points)
        logs = np.where(np.isinf(cost), 0, self.prior.logpdf(points)) - cost / self.temperature
        return np.asarray(logs - self._summary["log_normaliser"])[()]

    def differential_entropy(self) -> float:
        """−E log density, in nats."""
        self._require_same_loss()
        return float(self.rule.mass @ self.energy(sticks.log_points(self.rule.nodes)) + self.rule.log_total)

    def sample(self, size: int, *, rng: Seed = None) -> Array:
        """Independent draws of shape (size, K).

        Each starts at a node of the integration rule, chosen by its mass, and takes Metropolis steps.
        """
        generator, size = simplex.as_generator(rng), simplex.as_whole(size, "size", 0)
        self._require_same_loss()
        nodes, cumulative = self.rule.nodes, np.cumsum(self.rule.mass)

        def draw() -> Array:
            return np.asarray(nodes[np.searchsorted(cumulative, cumulative[-1] * generator.random(size))])

        z = draw()
        log_density = self._locate(z)[1]
        for _ in range(_WALK):
            # The difference of two draws is symmetric, and has the distribution's own scale and shape.
            trial = z + (draw() - draw()) * 10 ** generator.uniform(_SHORTEST_MOVE, 0, (size, 1))
            proposed = self._locate(trial)[1]
            accept = log_density - proposed < generator.exponential(size=size)
            z[accept], log_density[accept] = trial[accept], proposed[accept]
        return np.asarray(softmax(sticks.log_points(z), axis=-1))

    def average(self, function: OfPoints) -> tuple[Array, Array]:
        """E function(θ) and its error, by a rule that is adapted to both the density and the function.

        :meta private:
        """
        self._require_same_loss()
        tail = tails.examine(function, self.wells[0], self._rates(self.wells[0]), cost=self.cost)
        edges = [np.union1d(near, _FAR_EDGES) for near in self._edges]
        _, mean, error = averages.under_density(
            self._locate, edges, tail.convergent(function), self._tolerance
        )
        return tail.amend(mean, error)

    def _rates(self, centre: Array) -> Array:
        """The power at which the mass vanishes along each ray from ``centre``: α_k, for a Dirichlet."""
        cost, _ = sticks.evaluate(lambda points: self.cost(points)[:, None], tails.along_rays(centre, _DEEP))
        near, nearer = np.split(cost[:, 0], 2)
        with np.errstate(all="ignore"):
            rise = np.where(np.isinf(nearer), np.inf, (nearer - near) / self.temperature)
        rise = np.where(abs(rise) > _NOISE_MARGIN * self._rounding, rise, 0)
        return np.maximum(tails.rays(len(centre)) @ self.prior.alpha + rise / np.diff(_DEEP), _SAME)

    def expected_log_loss(self) -> Array:
        """E[−log θ_k], on the nodes of `rule`.

        :meta private:
        """
        return self._summary["log_loss"]

    def split_entropy(self) -> tuple[Array, Array]:
        """The expected entropy and the mutual information, on the nodes of `rule`.

        :meta private:
        """
        return self._summary["aleatoric"], self._summary["information"]
