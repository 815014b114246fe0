"""Where the book's sources are."""

from pathlib import Path


def sources() -> Path:
    """The folder with _toc.yml: inside the package for a wheel, and the checkout for an editable install."""
    package = Path(__file__).resolve().parent
    return package / "_sources" if (package / "_sources").is_dir() else package.parents[1]
