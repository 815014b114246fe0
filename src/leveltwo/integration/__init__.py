"""Averages of any function over the simplex, with an estimate of their error."""
