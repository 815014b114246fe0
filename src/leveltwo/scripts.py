"""Functions from a reader's Python file."""

import runpy
import sys
from importlib import import_module
from pathlib import Path
from typing import Any


def names_a_function(value: object) -> bool:
    """Whether it has the form FILE.py:FUNCTION."""
    return isinstance(value, str) and ".py:" in value


def functions_in(path: Path, *names: str | None) -> list[Any]:
    """``path`` is a file or, as in package.module, a module under the current folder. Either is run."""
    is_a_module = path.suffix != ".py" and not path.is_file()
    if not (is_a_module or path.is_file()):
        raise ValueError(f"{path} is not a file.")
    sys.path.insert(0, str(Path.cwd() if is_a_module else path.resolve().parent))  # as Python itself does
    arguments, sys.argv = sys.argv, [str(path)]  # ours are not for it
    try:
        defined = vars(import_module(str(path))) if is_a_module else runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise ValueError(
            f"Running {path} raised {type(error).__name__}: {error}. It is run with no arguments, on the "
            "CPU. A file with relative imports must be named as package.module, from the folder above."
        ) from None
    finally:
        sys.argv = arguments
    for name in names:
        if name is not None and not callable(defined.get(name)):
            own = [key for key, x in defined.items() if getattr(x, "__module__", 0) == defined["__name__"]]
            raise ValueError(f"{path} has no function {name!r}; it defines {', '.join(own) or 'none'}.")
    return [defined.get(name or "") for name in names]
