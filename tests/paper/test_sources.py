from dataclasses import replace

import pytest

from leveltwo.paper import claim
from leveltwo.paper.entries import CLAIMS
from leveltwo.paper.sources import source


@pytest.mark.parametrize("id", [id for id, entry in CLAIMS.items() if not entry.comparison])
def test_the_source_runs_by_itself_and_states_the_claim(id):
    entry, names = CLAIMS[id], {}
    exec(source(entry), names)
    (rebuilt,) = [value for value in names.values() if getattr(value, "id", None) == id]
    assert rebuilt is not entry and rebuilt.theorem == entry.theorem
    assert [step.text for step in rebuilt.steps] == [step.text for step in entry.steps]


def test_an_altered_claim_does_not_show_the_source_of_the_original():
    entry = claim("brier-strict")
    assert source(entry) in entry._repr_markdown_()
    assert "SymPy source" not in replace(entry, statement="Another")._repr_markdown_()


@pytest.mark.parametrize("id", ["theorem-1-exists", "theorem-2-proof", "theorem-3-proof"])
@pytest.mark.claims
def test_each_step_of_a_printed_proof_says_where_it_stands(id):
    steps = [step for item in claim(id).proof for step in getattr(item, "steps", [item])]
    assert all(step.source and step.source in claim(id)._repr_markdown_() for step in steps)
