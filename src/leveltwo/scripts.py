"""Functions from a reader's Python file."""

import runpy
import sys
from pathlib import Path
from typing import Any


def names_a_function(value: object) -> bool:
    """Whether it has the form FILE.py:FUNCTION."""
    return isinstance(value, str) and ".py:" in value


def functions_in(path: Path, *names: str | None) -> list[Any]:
    if not path.is_file():
        raise ValueError(f"{path} is not a file.")
    sys.path.insert(0, str(path.resolve().parent))  # it may import its neighbours, as a script would
    try:
        defined = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise ValueError(f"Running {path} raised {type(error).__name__}: {error}") from None
    for name in names:
        if name is not None and not callable(defined.get(name)):
            own = [
                key for key, value in defined.items() if getattr(value, "__module__", None) == "<run_path>"
            ]
            raise ValueError(f"{path} has no function {name!r}; it defines {', '.join(own) or 'none'}.")
    return [defined.get(name or "") for name in names]
