"""Calling a reader's loss, and finding its precision, its range and its symmetry."""
