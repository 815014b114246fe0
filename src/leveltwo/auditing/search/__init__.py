"""The Dirichlet that minimises a loss on one data set, or why there is none."""
