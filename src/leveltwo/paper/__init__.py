"""The paper's figures, its experiment and its claims, and the book's further experiments."""

from leveltwo.paper.appendix.index import claim, claims
from leveltwo.paper.experiments.digits import digits_experiment
from leveltwo.paper.experiments.lattices import lattice_minimiser, thresholds
from leveltwo.paper.experiments.schedules import along_schedule
from leveltwo.paper.experiments.table import compare, published, sweep
from leveltwo.paper.parameters import checked
from leveltwo.paper.provenance import benchmark_record, versions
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
