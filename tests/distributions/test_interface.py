import inspect
from typing import get_args

import pytest

import leveltwo as lt
from leveltwo.distributions import Distribution
from leveltwo.distributions.base import BaseDistribution

PUBLIC = {
    lt.Dirac: set(),
    lt.Dirichlet: {"from_evidence", "vacuity", "logpdf", "update", "differential_entropy", "kl"},
    lt.Mixture: {"logpdf"},
    lt.Gibbs: {"logpdf", "differential_entropy"},
}


def test_every_distribution_has_the_declared_interface():
    assert set(get_args(Distribution)) == set(BaseDistribution.__subclasses__())
    assert not any(inspect.isabstract(kind) for kind in get_args(Distribution))


@pytest.mark.parametrize("kind", PUBLIC)
def test_the_api_page_gets_only_the_public_methods(kind):
    members = {name: getattr(kind, name) for name in vars(kind) if not name.startswith("_")}
    shown = {name for name, member in members.items() if ":meta private:" not in inspect.getdoc(member)}
    assert shown == {"mean", "variance", "sample", *PUBLIC[kind]}
