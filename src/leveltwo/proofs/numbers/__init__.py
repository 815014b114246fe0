"""The checker's second opinion, which tries a statement at seeded values of its variables.

It shares no code with the algebra, so a mistake in one is unlikely to be repeated in the other. It can only
withhold a proof, and never grant one.
"""
