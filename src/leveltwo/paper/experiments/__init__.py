"""The table of Appendix G, and the book's further experiments."""
