"""Statements at a reader's own numbers. It shows values, and has no part in any verdict."""
