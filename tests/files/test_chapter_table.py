"""Each line that `your-predictions` tells a reader to type, and its recipes for saving predictions."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats
from sklearn.datasets import load_iris
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

CHAPTER = (Path(__file__).parents[2] / "book/your-predictions.md").read_text(encoding="utf-8")
LINES = re.findall(r"\| `leveltwo measure (.*)` \|", CHAPTER)
P = np.array([[[0.7, 0.2, 0.1]], [[0.2, 0.5, 0.3]]])  # two members, one point
SOFTMAX = stats.entropy(P.mean(axis=0)[0]) - stats.entropy(P, axis=-1).mean()
SIGMOID = stats.entropy([0.45, 0.55]) - (stats.entropy([0.7, 0.3]) + stats.entropy([0.2, 0.8])) / 2
ALPHA = np.array([13, 1, 1])
DIRICHLET = stats.entropy(ALPHA) - ALPHA / 15 @ (special.digamma(16) - special.digamma(ALPHA + 1))
LOGITS = [",".join(map(str, row)) for row in np.log(P[:, 0])]
FILES = {
    "probs.npy": (P, SOFTMAX),
    "logits.npy": (np.log(P), SOFTMAX),
    "labels.npy": (P, SIGMOID),
    "maps.npy": (np.tile(P[..., None, None], (4, 5)), SOFTMAX),
    "tokens.npy": (np.tile(np.log(P)[:, :, None], (4, 1)), SOFTMAX),
    "table.csv": ("point,member,cat,dog,fox\na,0,0.7,0.2,0.1\na,1,0.2,0.5,0.3\n", SOFTMAX),
    "logits.csv": (f"point,member,cat,dog,fox\na,0,{LOGITS[0]}\na,1,{LOGITS[1]}\n", SOFTMAX),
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


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Calls one of the chapter's recipes, and returns the array that it saved."""
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", CHAPTER, re.DOTALL)[1], recipes := {})

    def run(recipe, *arguments, **options):
        recipes[recipe](*arguments, **options)
        return np.load("predictions.npy")

    return run


@pytest.mark.parametrize(
    "ensemble",
    [
        BaggingClassifier(bootstrap_features=True, random_state=0),
        BaggingClassifier(KNeighborsClassifier(1), max_samples=3, max_features=2, random_state=0),
        RandomForestClassifier(5, random_state=0),
    ],
)
def test_the_saved_members_average_to_scikit_learns_own_prediction(saved, ensemble):
    x, y = load_iris(return_X_y=True)
    ensemble.fit(x, np.array(["a", "b", "c"])[y])
    assert saved("save_from_sklearn", ensemble, x).mean(axis=0) == approx(ensemble.predict_proba(x))


@pytest.mark.torch
def test_dropout_can_be_kept_on_in_a_transformer(saved):
    import torch

    torch.manual_seed(0)
    model = torch.nn.TransformerEncoderLayer(4, 2, 8, batch_first=True).eval()
    assert not np.allclose(*saved("save_from_torch", [model] * 2, torch.randn(2, 3, 4), dropout=True))


@pytest.mark.torch
def test_copies_of_a_network_agree_and_stay_as_they_were(saved):
    import torch

    torch.manual_seed(0)
    layers = torch.nn.Linear(4, 16), torch.nn.BatchNorm1d(16), torch.nn.Dropout(), torch.nn.Linear(16, 3)
    model, x = torch.nn.Sequential(*layers), torch.randn(8, 4)
    first, second = saved("save_from_torch", [model] * 2, x)
    assert (first == second).all()
    assert not np.allclose(*saved("save_from_torch", [model] * 2, x, dropout=True))
    assert model.training and model[0].weight.requires_grad and not model[1].running_mean.any()
    assert first == approx(model.eval()(x).detach().numpy())


def networks():
    """Ordinary networks from 4 features to 3 classes, each with dropout of some kind."""
    import torch
    from torch import nn

    class Plain(nn.Module):
        def __init__(self, wrap=lambda layer: layer, drop=None):
            super().__init__()
            self.first, self.norm, self.last = wrap(nn.Linear(4, 32)), nn.BatchNorm1d(32), nn.Linear(32, 3)
            self.drop = drop or nn.Dropout()

        def forward(self, x):
            return self.last(self.drop(self.norm(self.first(x))))

    class Remembering(Plain):
        def forward(self, x):
            self.kept = super().forward(x)
            return self.kept

    class OwnTrain(Plain):
        def train(self, mode=True):
            super().train(mode)
            self.norm.eval()

    class Auxiliary(Plain):
        def forward(self, x):
            return (x, super().forward(x)) if self.training else super().forward(x)

    class Functional(Plain):
        def forward(self, x):
            return self.last(nn.functional.dropout(self.first(x), 0.5, self.training))

    class Recurrent(Plain):
        def forward(self, x):
            return self.last(self.drop(self.first(x))[0])

    class OwnDropout(nn.Module):
        def forward(self, x):
            return x * (torch.rand_like(x) < 0.5) if self.training else x

    class Attention(nn.Module):
        def __init__(self):
            super().__init__()
            self.dropout = 0.5

        def forward(self, x):
            share = self.dropout if self.training else 0
            return nn.functional.scaled_dot_product_attention(x, x, x, dropout_p=share)

    class Counting(Plain):
        def forward(self, x):
            self.norm.num_batches_tracked += 1  # as a quantiser's observers do, in evaluation too
            return super().forward(x)

    with pytest.warns(FutureWarning):
        normed = Plain(nn.utils.weight_norm)
    return {
        "weight_norm": normed,
        "spectral_norm": Plain(nn.utils.parametrizations.spectral_norm),
        "kept activation": Remembering(),
        "own train": OwnTrain(),
        "auxiliary head": Auxiliary(),
        "functional": Functional(drop=nn.Identity()),
        "recurrent": Recurrent(drop=nn.LSTM(32, 32, 2, dropout=0.5)),
        "attention": Plain(drop=Attention()),
        "changing buffer": Counting(),
        "own layer": Plain(drop=OwnDropout()),
    }


@pytest.mark.torch
@pytest.mark.parametrize("training", [True, False])
def test_ordinary_networks_are_sampled_and_stay_as_they_were(saved, training):
    import torch

    torch.manual_seed(0)
    x = torch.randn(5, 4)
    for name, model in networks().items():
        model(x)
        model.train(training)
        state = {key: value.clone() for key, value in model.state_dict().items()}
        modes, kept = [layer.training for layer in model.modules()], getattr(model, "kept", None)
        passes = saved("save_from_torch", [model] * 30, x, dropout=True)
        assert passes.shape == (30, 5, 3) and passes.std(axis=0).min() > 0, name
        [plain] = saved("save_from_torch", [model], x)
        with pytest.raises(RuntimeError):
            saved("save_from_torch", [model], x[:, :2], dropout=True)
        assert all(torch.equal(value, state[key]) for key, value in model.state_dict().items()), name
        assert [layer.training for layer in model.modules()] == modes, name
        assert getattr(model, "kept", None) is kept and all(p.requires_grad for p in model.parameters())
        model.eval()
        assert plain == approx(model(x).detach().numpy()), name


@pytest.mark.torch
def test_only_dropout_runs_as_in_training(saved):
    import torch

    class Tempered(torch.nn.Module):
        def forward(self, x):
            return x if self.training else x / 4

    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Dropout(0.5), Tempered())
    assert {*saved("save_from_torch", [model] * 9, torch.ones(5, 3), dropout=True).flat} == {0, 0.5}


@pytest.mark.torch
def test_a_network_without_dropout_is_not_passed_off_as_certain(saved):
    import torch

    with pytest.raises(ValueError, match="no dropout"):
        saved("save_from_torch", [torch.nn.Linear(4, 3)] * 2, torch.ones(5, 4), dropout=True)
