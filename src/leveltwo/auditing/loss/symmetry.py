"""Which classes a loss treats alike. Those that also have equal counts can share one parameter."""

import numpy as np

from leveltwo.auditing.loss.blackbox import BlackBox, Labels
from leveltwo.auditing.loss.conditioning import EPSILON, Conditioning, scatter, trial_point
from leveltwo.simplex import Array

_SCALES = (0.1, 3.0, 3e2, 3e4, 3e6, 3e9)  # the sizes of α at which classes are exchanged
_NUDGE = (0.05, 0.3)  # in log α; each class moves by its own amount, since exchanging equal α shows nothing
_DIFFERENT = 30  # times the rounding error
_TIED = 1e-12  # relative. Sums in another order differ by less
FEW_GROUPS = 10  # up to this many distinct counts, a data set is fitted as it is
_LEAST_BINS = 4  # into which the counts of like classes are pooled


class Symmetry:
    """``kinds`` numbers the classes. Two share a number if exchanging them leaves the loss as it is.

    ``ties_matter`` if it still favours one of them where their α are equal, as ``argmax`` does.
    """

    def __init__(self, box: BlackBox, conditioning: Conditioning) -> None:
        self._box, self._conditioning = box, conditioning
        self._labels = np.arange(box.classes)
        self.kinds = np.zeros(box.classes, dtype=np.intp)
        self.ties_matter = False
        for scale in _SCALES:
            self.holds_near(trial_point(box.classes, (conditioning.low, conditioning.high), scale))

    @property
    def count(self) -> int:
        """In how many different ways the loss treats the classes."""
        return int(self.kinds.max()) + 1

    def holds_near(self, alpha: Array) -> bool:
        """Exchange classes at a point near α. If that changes the loss, tell them apart from now on."""
        conditioning, rng = self._conditioning, np.random.default_rng(0)
        inward = np.where(alpha * np.e > conditioning.high, -1, 1) * rng.uniform(*_NUDGE, len(alpha))
        point = np.maximum(alpha, conditioning.low) * np.exp(inward)
        (terms,) = self._box.terms(point[None], self._labels)
        some = np.array([point.argmin(), point.argmax()])
        noise = scatter(self._box, point, conditioning.run * inward, some)
        errors = np.append(np.full(len(point), noise[:-1].max()), noise[-1])
        tolerance = _DIFFERENT * np.maximum(errors, EPSILON * abs(terms))

        def unchanged(cycle: Labels, labels: Labels) -> bool:
            source = self._labels.copy()
            source[cycle] = np.roll(cycle, 1)
            (moved,) = self._box.terms(point[source][None], labels)
            before = np.append(source[labels], -1)
            return bool((abs(moved - terms[before]) <= tolerance[before]).all())

        before = self.kinds.copy()
        for kind in np.unique(before):
            (members,) = np.nonzero(before == kind)
            # One exchange and one rotation generate every reordering.
            if len(members) == 1 or all(unchanged(cycle, self._labels) for cycle in (members[:2], members)):
                continue
            leaders = [members[0]]
            for k in members[1:]:
                pairs = (np.array([leader, k]) for leader in leaders)
                like = next((p[0] for p in pairs if unchanged(p, p) and unchanged(p, self._labels)), None)
                if like is None:
                    leaders.append(k)
                self.kinds[k] = self.count if like is None else self.kinds[like]
        (tied,) = self._box.terms(np.full((1, len(point)), point.max()), self._labels)[:, :-1]
        first_of_kind = np.unique(self.kinds, return_index=True)[1][self.kinds]
        uneven = abs(tied - tied[first_of_kind]) > tolerance[:-1] + _TIED * abs(tied)
        news = bool((self.kinds != before).any() or (uneven.any() and not self.ties_matter))
        self.ties_matter |= bool(uneven.any())
        return not news

    def groups(self, *keys: Array) -> Labels:
        """Number the classes from 0, alike where they are of one kind and equal in every key."""
        rows = list(zip(self.kinds.tolist(), *(key.tolist() for key in keys), strict=True))
        numbers = {row: number for number, row in enumerate(sorted(set(rows)))}
        return np.array([numbers[row] for row in rows])

    def pooled(self, counts: Array, theta: Array) -> Array:
        """The counts, or, if too many differ, with near ones replaced by their mean.

        Only classes of one kind and one θ* are pooled, so a count moves by a fraction of its sampling error.
        """
        if self.groups(counts).max() < FEW_GROUPS:
            return counts
        sets, result = self.groups(theta), counts.copy()
        sizes = np.bincount(sets)
        bins = max((FEW_GROUPS - (sizes == 1).sum()) // max((sizes > 1).sum(), 1), _LEAST_BINS)
        for members in (sets == number for number in range(len(sizes))):
            if len(np.unique(counts[members])) > bins:
                root = np.sqrt(counts[members])  # on this scale the sampling error is even
                place = np.digitize(root, np.linspace(root.min(), root.max(), bins + 1)[1:-1])
                result[members] = np.bincount(place, counts[members])[place] / np.bincount(place)[place]
        return result
