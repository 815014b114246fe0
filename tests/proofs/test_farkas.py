from types import SimpleNamespace

import numpy as np
import pytest
from sympy import QQ

from leveltwo.proofs.kernel import farkas
from leveltwo.proofs.numbers import suggestions


@pytest.mark.parametrize(("bound", "contradictory"), [(1, True), (3, False)])
def test_a_wrong_suggestion_of_the_linear_programme_proves_nothing(monkeypatch, bound, contradictory):
    def takes_every_fact(cost, **_):
        return SimpleNamespace(success=True, x=np.ones(len(cost)))

    monkeypatch.setattr(suggestions, "milp", takes_every_fact)
    from_two, up_to_bound = {"x": QQ(1), 1: QQ(-2)}, {"x": QQ(-1), 1: QQ(bound)}
    assert farkas.contradictory([(from_two, False), (up_to_bound, False)], 1) == contradictory
