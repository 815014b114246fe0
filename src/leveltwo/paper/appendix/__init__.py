"""The claims, each beside its steps, with one module for each chapter of the book."""
