"""An error that the audit passes on as it is."""


class Unusable(ValueError):
    """A fault of a PyTorch loss as a whole, and not at one α."""
