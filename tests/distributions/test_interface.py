import inspect
from typing import get_args

import pytest

import leveltwo as lt
from leveltwo.distributions import Distribution

PUBLIC = {
    lt.Dirac: set(),
    lt.Dirichlet: {"from_evidence", "vacuity", "logpdf", "update", "differential_entropy", "kl"},
    lt.Mixture: {"logpdf"},
    lt.Gibbs: {"logpdf", "differential_entropy"},
}


@pytest.mark.parametrize("kind", get_args(Distribution))
def test_every_distribution_has_the_interface(kind):
    assert {"mean", "variance", "sample", "average", "expected_log_loss", "split_entropy"} <= set(vars(kind))


@pytest.mark.parametrize("kind", PUBLIC)
def test_the_api_page_gets_only_the_public_methods(kind):
    members = {name: getattr(kind, name) for name in vars(kind) if not name.startswith("_")}
    shown = {name for name, member in members.items() if ":meta private:" not in inspect.getdoc(member)}
    assert shown == {"mean", "variance", "sample", *PUBLIC[kind]}
