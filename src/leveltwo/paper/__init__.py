"""The paper's figures, its experiment and its claims, and the book's further experiments."""

from leveltwo.paper.digits import digits_experiment
from leveltwo.paper.entries import claim, claims
from leveltwo.paper.experiment import compare, published, sweep
from leveltwo.paper.lattices import lattice_minimiser, thresholds
from leveltwo.paper.parameters import checked
from leveltwo.paper.provenance import benchmark_record, versions
from leveltwo.paper.schedules import along_schedule
from leveltwo.simplex import lattice

__all__ = [
    "along_schedule",
    "benchmark_record",
    "checked",
    "claim",
    "claims",
    "compare",
    "digits_experiment",
    "lattice",
    "lattice_minimiser",
    "published",
    "sweep",
    "thresholds",
    "versions",
]
