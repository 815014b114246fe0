"""Each line that `your-predictions` tells a reader to type, on a file of the kind that it describes."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats

CHAPTER = (Path(__file__).parents[2] / "book/your-predictions.md").read_text(encoding="utf-8")
LINES = re.findall(r"\| `leveltwo measure (.*)` \|", CHAPTER)
P = np.array([[[0.7, 0.2, 0.1]], [[0.2, 0.5, 0.3]]])  # two members, one point
SOFTMAX = stats.entropy(P.mean(axis=0)[0]) - stats.entropy(P, axis=-1).mean()
SIGMOID = stats.entropy([0.45, 0.55]) - (stats.entropy([0.7, 0.3]) + stats.entropy([0.2, 0.8])) / 2
ALPHA = np.array([13, 1, 1])
DIRICHLET = stats.entropy(ALPHA) - ALPHA / 15 @ (special.digamma(16) - special.digamma(ALPHA + 1))
FILES = {
    "probs.npy": (P, SOFTMAX),
    "logits.npy": (np.log(P), SOFTMAX),
    "labels.npy": (P, SIGMOID),
    "maps.npy": (np.tile(P[..., None, None], (4, 5)), SOFTMAX),
    "tokens.npy": (np.tile(np.log(P)[:, :, None], (4, 1)), SOFTMAX),
    "table.csv": ("point,member,cat,dog,fox\na,0,0.7,0.2,0.1\na,1,0.2,0.5,0.3\n", SOFTMAX),
    "first.csv": ("cat,dog,fox\n0.7,0.2,0.1\n", SOFTMAX),
    "second.csv": ("cat,dog,fox\n0.2,0.5,0.3\n", SOFTMAX),
    "sigmoids.csv": ("vit,mlp\n0.7,0.2\n", SIGMOID),
    "alphas.csv": ("cat,dog,fox\n13,1,1\n", DIRICHLET),
    "votes.csv": ("cat,dog,fox\n12,0,0\n", DIRICHLET),
}


def test_the_table_covers_every_kind_of_file():
    assert FILES.keys() <= set(" ".join(LINES).split())


@pytest.mark.parametrize("line", LINES)
def test_the_line_gives_the_right_figure(cli, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    for name, (content, _) in FILES.items():
        if isinstance(content, str):
            Path(name).write_text(content)
        else:
            np.save(name, content)
    code, out, err = cli("measure", *line.split())
    assert code == 0, err
    assert pd.read_csv(io.StringIO(out))["epistemic"][0] == approx(FILES[line.split()[0]][1])
