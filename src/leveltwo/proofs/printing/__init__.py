"""Statements as LaTeX and Markdown. It prints the very objects that were checked."""
