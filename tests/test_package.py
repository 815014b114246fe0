import subprocess
import sys

import numpy as np
import pytest

import leveltwo as lt
from leveltwo.simplex import lattice

Q = lt.Dirichlet([5, 3, 2])


def fit(counts=(7, 3), loss=lt.brier, **options):
    return lt.minimise(counts, loss, **{"lam": 1, "reduction": "sum", **options})


def test_import_loads_numpy_and_scipy_alone():
    code = "import sys, leveltwo; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {
        "pandas",
        "sympy",
        "matplotlib",
        "sklearn",
        "joblib",
        "tqdm",
        "mpmath",
        "yaml",
        "torch",
    } & set(loaded)


def test_lattice_has_every_composition_once():
    expected = sorted(p for p in np.ndindex(6, 6, 6, 6) if sum(p) == 5)
    assert np.array_equal(np.round(lattice(4, 5) * 5), expected)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit([3, -1]), r"counts\[1\] is -1.*negative"),
        (lambda: fit([0, 0]), "all zero"),
        (lambda: fit([1, np.nan]), r"counts\[1\] is nan"),
        (lambda: fit([[1, 2], [3, 4]]), r"shape \(2, 2\)"),
        (lambda: fit([1]), "two or more classes"),
        (lambda: fit(lam=-1), "lam is -1.*negative"),
        (lambda: fit(lam=np.nan), "lam is nan"),
        (lambda: fit(reduction="avg"), "'sum' or 'mean'"),
        (lambda: fit(family="normal"), "family is 'normal'"),
        (lambda: fit(loss="square"), "give a function"),
        (lambda: fit([1, 2, 3, 4], family="mixture"), "two or three classes"),
        (lambda: fit([1, 2, 3, 4], family="any"), "two or three classes"),
        (lambda: lt.Dirichlet([1, 0]), r"alpha\[1\] is 0.*positive"),
        (lambda: lt.Dirichlet([[1, 2], [3]]), "rectangular"),
        (lambda: lt.Dirichlet([1j, 2]), "real numbers"),
        (lambda: Q.logpdf([0.5, 0.5]), r"\(2,\).*\(3,\)"),
        (lambda: Q.logpdf([0.5, 0.3, 0.3]), "sum of theta is 1.1"),
        (lambda: Q.update([1, -1, 0]), "negative"),
        (lambda: Q.kl(lt.Dirichlet([1, 1])), "same number of classes"),
        (lambda: lt.Dirichlet(np.ones((2, 3))).update(np.ones((4, 3))), "broadcast"),
        (lambda: Q.sample(-1), "size is -1"),
        (lambda: Q.sample(1, rng="x"), "rng is 'x'"),
        (lambda: lt.Mixture([0.5, 0.6], [Q, Q]), "sum of weights is 1.1"),
        (lambda: lt.Mixture([1], [Q, Q]), "one for each of 2"),
        (lambda: lt.Mixture([0.5, 0.5], [Q, lt.Dirichlet([1, 1])]), "one shape"),
        (lambda: lt.Gibbs([0.5, 0.5], temperature=0), "temperature is 0"),
        (lambda: lt.expected_loss([0.5, 0.5], lt.brier), "q is of type list"),
        (lambda: lt.quantised_entropy(lt.Dirichlet(np.ones(10))), "limit is 20,000,000"),
        (lambda: lt.quantised_entropy(Q, steps=10**9), "limit is 20,000,000"),
        (lambda: lt.quantised_entropy(Q, steps=10**9, rule="cells"), "limit for cells is 250"),
        (lambda: lt.quantised_entropy(Q, steps=2), "no interior node"),
        (lambda: lt.quantised_entropy(Q, base=1), "base is 1"),
        (lambda: lt.decompose(np.ones((2, 3, 4)) / 4), r"(?s)\(2, 3, 4\).*members,points,classes"),
        (lambda: lt.decompose(Q, logits=True), "leave them out"),
        (lambda: lt.decompose([[2, -1]], axes="members,classes"), "negative.*logits=True"),
        (lambda: lt.decompose([[-np.inf, -np.inf]], axes="members,classes", logits=True), "no class is left"),
        (lambda: lt.audit(len, classes=101), "2 to 100"),
        (lambda: lt.audit(len, thetas=[[1, 0]]), "inside the simplex"),
        (lambda: lt.audit(len, thetas=[[0.2, 0.3, 0.5]]), "classes is 2"),
        (lambda: lt.audit(len, sizes=[0]), "sizes is 0"),
        (lambda: lt.audit(len, alpha_min=-1), "alpha_min is -1"),
        (lambda: lt.audit(len, alpha_min=1e6), "limit is 1,000"),
        (lambda: lt.audit_learner(3), "learn is 3"),
        (lambda: lt.audit_learner(len, classes=101), "2 to 100"),
        (lambda: lt.from_torch(len, inputs="logits"), "inputs is 'logits'"),
        (lambda: lt.from_torch(len, labels="soft"), "labels is 'soft'"),
        (lambda: lt.from_torch(dict), "give an instance"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_distributions_do_not_share_the_callers_array():
    alpha = np.array([1.0, 3.0])
    q = lt.Dirichlet(alpha)
    alpha[0] = 99
    assert q.mean.tolist() == [0.25, 0.75]
    with pytest.raises(ValueError, match="read-only"):
        q.alpha[0] = 2
