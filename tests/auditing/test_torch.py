import json
from functools import partial
from importlib import import_module

import numpy as np
import pytest
from pytest import approx

import leveltwo as lt

from .published import PUBLISHED, V, expected_log, h, least_risk, sensoy, verdicts

pytestmark = pytest.mark.torch
SMALL = {"thetas": [0.7, 0.3], "sizes": [10, 1000]}


@pytest.fixture(scope="module")
def torch():
    return import_module("torch")


@pytest.fixture(scope="module")
def written():
    return import_module(".torch_losses", __package__)


@pytest.mark.parametrize(("style", "labels"), [("each", "onehot"), ("mean", "onehot"), ("guarded", "index")])
@pytest.mark.parametrize("weight", [1, 1e-7])
def test_every_style_gives_the_minimiser_in_float64(torch, written, style, labels, weight):
    loss = lt.from_torch(partial(getattr(written, style), weight=weight), inputs="evidence", labels=labels)
    exact = partial(sensoy, weight=weight)
    assert loss([4.0, 2.0], 1) == approx(exact(np.array([4.0, 2.0]), 1), rel=1e-12)
    report = lt.audit(loss, **SMALL)
    assert report.curves[-1].alpha == approx(lt.audit(exact, alpha_min=1, **SMALL).curves[-1].alpha, rel=1e-3)
    assert verdicts(report)[1:] == (V, V) and report.alpha_range == (1, 1e12)
    assert "detach" not in report.method and torch.get_default_dtype() == torch.float32


def test_it_is_called_in_batches_and_with_gradients(written):
    seen = []

    def loss(evidence, onehot):
        seen.append(evidence.requires_grad)
        return written.mean(evidence, onehot, 0.01)

    theta = [0.7, *[0.3 / 99] * 99]
    report = lt.audit(
        lt.from_torch(loss, inputs="evidence", labels="onehot"), classes=100, thetas=theta, sizes=[1e6]
    )
    assert report.curves[0].alpha[:2] == approx([79.100, 1.004], rel=5e-4)
    assert any(seen) and len(seen) < report.calls / 10


@pytest.mark.parametrize("activation", ["exp", "softplus", "clamped"])
def test_a_loss_of_logits(torch, written, activation):
    forward, back = {
        "exp": (torch.exp, lambda a: (a - 1).log()),
        "softplus": (torch.nn.functional.softplus, lambda a: a - 1 + (-(1 - a).expm1()).log()),
        "clamped": (lambda z: z.clamp(-10, 10).exp(), lambda a: (a - 1).log()),
    }[activation]
    loss = lt.from_torch(lambda z, y: written.mean(forward(z), y), inputs=back, labels="onehot")
    report = lt.audit(loss, alpha_min=1, **SMALL)
    assert report.curves[-1].alpha == approx(least_risk(sensoy, [7, 3], 1)[1], rel=1e-4)


def test_a_bounded_activation_sets_the_range(torch):
    def loss(z, y):
        alpha = 100 * z.sigmoid() + 1
        return (
            (torch.nn.functional.one_hot(y) * (alpha.sum(1, keepdim=True).digamma() - alpha.digamma()))
            .sum(1)
            .mean()
        )

    report = lt.audit(lt.from_torch(loss, inputs=lambda a: ((a - 1) / 100).logit()), **SMALL)
    assert report.alpha_range == (1, 101) and report.concentrates.verdict == V
    assert report.curves[-1].alpha[0] == approx(101)


def test_an_inverse_that_overflows_is_blamed(torch, written):
    def loss(z, y):
        return written.mean(torch.nn.functional.softplus(z), y)

    with pytest.raises(ValueError, match=r"inputs overflows.*expm1"):
        lt.audit(lt.from_torch(loss, inputs=lambda a: (a - 1).expm1().log(), labels="onehot"))


def test_every_cast_gives_float64(torch):
    single, seen = torch.ones(2), set()

    def loss(alpha, onehot):
        casts = alpha.type_as(single), alpha.to(single), alpha.type("torch.FloatTensor"), alpha.half()
        seen.update(cast.dtype for cast in (*casts, alpha.sum(1, dtype=torch.float32), torch.eye(2)))
        return (sum(casts) * onehot).sum(1)

    assert lt.from_torch(loss, labels="onehot")([1 / 3, 1], 0) == approx(4 / 3, rel=1e-15)
    assert seen == {torch.float64}


def test_a_module_with_float32_weights_and_a_distribution(torch):
    class Weighted(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("weights", torch.linspace(1, 2, 25))

        def forward(self, alpha, y):
            weight = torch.nn.functional.one_hot(y, 25).float() @ self.weights
            fit = alpha.sum(1).digamma() - alpha.gather(1, y[:, None]).squeeze(1).digamma()
            return (weight * fit - 0.01 * torch.distributions.Dirichlet(alpha).entropy()).sum()

    module = Weighted()
    report = lt.audit(lt.from_torch(module), classes=25, thetas=[0.04] * 25, sizes=[1000])
    assert report.curves[0].alpha == approx(1 + 4 * np.linspace(1, 2, 25), rel=1e-4)
    assert report.name == "Weighted" and module.weights.dtype == torch.float32
    assert torch.distributions.Distribution._validate_args


def test_a_penalty_beside_a_mean():
    def loss(alpha, onehot):
        return (onehot * (alpha.sum(1, keepdim=True).digamma() - alpha.digamma())).sum(1).mean()

    report = lt.audit(lt.from_torch(loss, labels="onehot"), penalty=lambda a: -h(a), **SMALL)
    assert report.passed and report.curves[-1].alpha == approx([701, 301], rel=1e-3)


def test_a_detach_is_noticed(torch):
    def loss(alpha, onehot):
        fit = (onehot * (alpha.sum(1, keepdim=True).digamma() - alpha.digamma())).sum(1)
        return fit - 0.01 * torch.distributions.Dirichlet(alpha.detach()).entropy()

    report = lt.audit(lt.from_torch(loss, labels="onehot"), **SMALL)
    assert "detach" in report.method and report.curves[-1].alpha == approx([71, 31], rel=1e-3)


def test_a_loss_that_leaves_pytorch_has_no_gradient_to_use(torch):
    def through_numpy(logits, labels):
        pairs = zip(np.exp(logits.numpy()), labels.tolist(), strict=True)
        return torch.tensor([expected_log(alpha, y) - 0.01 * h(alpha) for alpha, y in pairs])

    loss = lt.from_torch(through_numpy, inputs=torch.log)
    with torch.no_grad():
        report = lt.audit(loss, **SMALL)
    assert report.curves[-1].alpha == approx(least_risk(PUBLISHED["reverse KL"][0], [7, 3], 0)[1], rel=1e-3)


@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        (lambda a, y: (a.sum(), a), "returned a tuple"),
        (lambda a, y: a * y, r"returned shape \(7, 2\)"),
        (lambda a, y: (a * y).sum() + a.mean(), "neither the sum nor the mean"),
        (lambda a, y: (a * y).sum(1) / a.mean(), "neither the sum nor the mean"),
        (lambda a, y, epoch: a, "missing 1 required positional argument: 'epoch'"),
        (lambda a, y: (y * (a - 1).log()).sum(1), r"returned NaN at alpha=.*set alpha_min"),
    ],
)
def test_a_faulty_loss_is_named(loss, cause):
    with pytest.raises(ValueError, match=cause):
        lt.audit(lt.from_torch(loss, labels="onehot"))


@pytest.mark.parametrize(
    ("inputs", "shown"), [("evidence", "alpha - 1"), ("alpha", "alpha"), (None, "log(alpha)")]
)
def test_the_first_line_says_what_the_loss_gets(torch, inputs, shown):
    def loss(x, y):
        return -(x.log_softmax(1) * y).sum(1)

    report = lt.audit(
        lt.from_torch(loss, inputs=inputs or torch.log, labels="onehot"), thetas=[0.7, 0.3], sizes=[1]
    )
    assert f"(x={shown}, y=label)" in str(report).splitlines()[0]


@pytest.mark.parametrize("options", ["alpha,index", "evidence,index", "to_logits,index", "evidence,onehot"])
def test_the_command_refuses_deep_evidential_regression(cli, tmp_path, options):
    path = tmp_path / "der.py"
    path.write_text(
        "import torch\n"
        "from torch.nn.functional import softplus\n"
        "def to_logits(alpha): return alpha.log()\n"
        "def loss(out, y):\n"
        "    gamma, y = out[:, :1], y.reshape(len(out), -1)\n"
        "    nu, a, beta = softplus(out[:, 1:2]), softplus(out[:, 2:3]) + 1, softplus(out[:, 3:])\n"
        "    t = torch.distributions.StudentT(2 * a, gamma, (beta * (1 + nu) / (nu * a)).sqrt())\n"
        "    return (0.01 * (y - gamma).abs() * (2 * nu + a) - t.log_prob(y.float())).mean()\n"
    )
    code, out, err = cli("audit", f"{path}:loss", "--torch", options, "--classes", "4")
    assert (code, out) == (2, "") and "not one for classes" in err


def test_evidence_means_a_prior_of_one(written):
    with pytest.raises(ValueError, match=r"alpha - 0\.1"):
        lt.audit(lt.from_torch(written.mean, inputs="evidence"), alpha_min=0.1)


def test_command(cli, tmp_path):
    path = tmp_path / "train.py"
    path.write_text(
        "import torch\n"
        "from torch.distributions import Dirichlet, kl_divergence\n"
        "def to_logits(alpha): return alpha.log()\n"
        "def criterion(z, y):\n"
        "    a = z.exp()\n"
        "    target = 1 + 100 * torch.nn.functional.one_hot(y, a.shape[1]).float()\n"
        "    return kl_divergence(Dirichlet(a), Dirichlet(target)).mean()\n"
    )
    code, out, _ = cli(
        "audit", f"{path}:criterion", "--torch", "to_logits,index", "--sizes", "10", "--format", "json"
    )
    assert code == 1 and json.loads(out)["curves"][0]["alpha"] == approx([71, 31], rel=1e-4)
    assert cli("audit", f"{path}:criterion", "--torch", "evidence")[0] == 2


@pytest.mark.parametrize("convert", ["alpha.to(torch.float32, copy=True)", "alpha.double()", "alpha.half()"])
def test_a_copy_stays_a_copy_and_one_hot_may_count_for_itself(torch, convert):
    def loss(alpha, y):
        eval(convert, {"torch": torch, "alpha": alpha}).zero_()
        return (alpha * torch.nn.functional.one_hot(y, -1)).sum(1)

    assert lt.from_torch(loss)([2.0, 3.0, 5.0], 1) == 3
