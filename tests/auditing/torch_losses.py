"""Batched losses in the styles that research code has, written from the formulas."""

import torch
from torch.nn import functional


def kl_to_uniform(alpha):
    ones = torch.ones(1, alpha.shape[1], dtype=torch.float32)
    total = alpha.sum(1, keepdim=True)
    normalisers = total.lgamma() - alpha.lgamma().sum(1, keepdim=True) - ones.sum().lgamma()
    return normalisers + ((alpha - ones) * (alpha.digamma() - total.digamma())).sum(1, keepdim=True)


def each(evidence, onehot, weight=1.0):
    """Sensoy et al.'s Brier form, of shape (B, 1)."""
    alpha = functional.relu(evidence) + 1
    total = alpha.sum(1, keepdim=True)
    mean = alpha / total
    fit = ((onehot - mean) ** 2 + mean * (1 - mean) / (total + 1)).sum(1, keepdim=True)
    return fit + weight * kl_to_uniform((alpha - 1) * (1 - onehot) + 1)


def mean(evidence, onehot, weight=1.0):
    return each(evidence, onehot, weight).mean()


def guarded(evidence, labels, weight=1.0):
    """With a cast, a squeeze, a scatter in place and an assertion, which `vmap` cannot follow."""
    onehot = torch.zeros(evidence.shape, dtype=torch.float32).scatter_(1, labels.squeeze().unsqueeze(1), 1)
    losses = each(evidence.float(), onehot, weight)
    assert torch.isfinite(losses).all().item()
    return losses.sum()
