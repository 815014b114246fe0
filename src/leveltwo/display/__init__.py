"""Figures and tables for the book."""

from leveltwo.display.appendix_g import paper_layout
from leveltwo.display.figures import audit_figure, coin_density, panels, simplex_density, sweep_figure
from leveltwo.display.ledger import ledger_table
from leveltwo.display.tables import table

__all__ = [
    "audit_figure",
    "coin_density",
    "ledger_table",
    "panels",
    "paper_layout",
    "simplex_density",
    "sweep_figure",
    "table",
]
