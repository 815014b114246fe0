"""Runs a page's cells in the browser, and passes on what they print, display or raise."""

import ast
import builtins
import io
import linecache
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from types import ModuleType, SimpleNamespace
from typing import Any

import mpmath

_BUDGET = 100_000  # characters of output for one cell. More would stall the page
_COST = {"text": 5, "math": 1000}  # in characters, of passing on one output and of typesetting it
_LONGEST_FORMULA = 5000  # characters of LaTeX. A longer one is shown as text
_INSTALLED = {"leveltwo", "numpy", "scipy", "pandas", "matplotlib", "sklearn", "IPython"}


def _latex(text: str) -> SimpleNamespace:
    return SimpleNamespace(_repr_latex_=lambda: text)


def _contents(value: Any, found: dict[int, tuple[Any, Any]]) -> dict[int, tuple[Any, Any]]:
    """Each dictionary, list and set in a value, with a copy. A cell may change those of the cells above."""
    if type(value) in (dict, list, set) and id(value) not in found:
        found[id(value)] = value, value.copy()
        for part in value.values() if isinstance(value, dict) else value:
            _contents(part, found)
    return found


def _explained(error: BaseException) -> str:
    """The traceback, with only the reader's own lines."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename[:5] == "Cell "]
    places = [f"{frame.filename}, line {frame.lineno}:\n    {frame.line}\n" for frame in frames]
    text = "".join(
        [*dict.fromkeys(places), *traceback.format_exception_only(error)]
    )  # a recursion shows once
    name = (error.name or "").partition(".")[0] if isinstance(error, ImportError) else ""
    if name == "IPython" or (name and name not in sys.modules):
        text += (
            "This page has only SymPy, mpmath, most of the standard library, and display, Math and Latex. "
        )
        if name in _INSTALLED | sys.stdlib_module_names:
            text += f"The book's own install has {name}: run `make lab` in a clone"
        else:
            text += f"If {name} is spelled right, add it with pip to the book's own install"
        text += ', as "Reproduce this book" explains.'
    return text


class Kernel(io.TextIOBase):
    def __init__(self, send: Callable[[str, str], None]) -> None:
        self._send, self._left = send, _BUDGET
        self._variables = {"__name__": "__main__", "__builtins__": builtins, "display": self.display}
        self._before = [(mpmath.mp.prec, _contents(self._variables, {}))]  # what each cell starts from

    def install(self) -> None:
        """Offer what a notebook has for showing formulas. Nobody can answer input()."""
        module = ModuleType("IPython.display")
        vars(module).update(display=self.display, Latex=_latex, Math=self._math)
        sys.modules.update({"IPython": ModuleType("IPython"), "IPython.display": module})
        vars(sys.modules["IPython"])["display"] = module
        sys.stdin = io.StringIO()

    @staticmethod
    def _math(text: str) -> SimpleNamespace:
        return _latex(rf"$\displaystyle {text.strip('$')}$")

    def write(self, text: str, kind: str = "text") -> int:
        if self._left > 0:
            self._send(kind, text[: self._left])
            self._left -= len(text) + _COST[kind]
            if self._left <= 0:
                self._send("notice", "The output is too long, so the rest is left out.")
        return len(text)

    def display(self, *values: object) -> None:
        for value in values:
            latex = "" if isinstance(value, type) else getattr(value, "_repr_latex_", str)()
            if latex and len(latex) <= min(_LONGEST_FORMULA, self._left):
                self.write(re.sub(r"(?s)(?<!\\)(\$\$?)(.+?)(?<!\\)\1", r"\\(\2\\)", latex), "math")
            else:
                self.write(f"{value!r}\n")

    def run(self, index: int, code: str) -> bool:
        """Run a cell on what those above it left, as if it and those below had never run."""
        del self._before[index + 1 :]
        mpmath.mp.prec, contents = self._before[index]
        for container, copy in contents.values():
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(copy)
        self._left, name = _BUDGET, f"Cell {index + 1}"
        linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
        try:
            with redirect_stdout(self), redirect_stderr(self):
                tree = ast.parse(code, name)
                last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
                exec(compile(tree, name, "exec"), self._variables)
                if isinstance(last, ast.Expr):
                    value = eval(compile(ast.Expression(last.value), name, "eval"), self._variables)
                    if value is not None and not code.rstrip().endswith(";"):
                        self.display(value)
        except BaseException as error:
            self._send("error", _explained(error)[:_BUDGET])
            return False
        self._before.append((mpmath.mp.prec, _contents(self._variables, {})))
        return True
