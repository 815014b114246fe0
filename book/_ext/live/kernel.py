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
from numbers import Number
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import mpmath
import sympy

_BUDGET = 100_000  # characters of output for one cell. More would stall the page
_COST = {"text": 5, "math": 1000}  # in characters, of passing on one output and of typesetting it
_LONGEST_FORMULA = 5000  # characters of LaTeX. A longer one is shown as text
_CONSTANT = sympy.Basic | Number | str | range | ModuleType | None
_INSTALLED = {"leveltwo", "numpy", "scipy", "pandas", "matplotlib", "sklearn", "IPython"}


def _latex(text: str) -> SimpleNamespace:
    return SimpleNamespace(_repr_latex_=lambda: text)


def _math(text: str) -> SimpleNamespace:
    return _latex(rf"$\displaystyle {text.strip('$')}$")


def _copied(value: Any, copies: dict[int, tuple[Any, Any]]) -> bool:
    """Copy each dictionary, list and set in a value. False if it has anything else that a cell can change."""
    if type(value) in (dict, list, set) and id(value) not in copies:
        copies[id(value)] = value, value.copy()
        return all(_copied(part, copies) for part in (value.items() if isinstance(value, dict) else value))
    if isinstance(value, tuple | frozenset):
        return all(_copied(part, copies) for part in value)
    if isinstance(value, FunctionType):
        is_a_librarys = value.__module__ != "__main__"
        return is_a_librarys or not (value.__closure__ or value.__defaults__ or value.__kwdefaults__)
    if isinstance(value, type):
        return value.__module__ != "__main__"
    return id(value) in copies or isinstance(value, _CONSTANT)


def _explained(error: BaseException) -> str:
    """The traceback, with only the reader's own lines, each once."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename[:5] == "Cell "]
    places = [f"{frame.filename}, line {frame.lineno}:\n    {frame.line}\n" for frame in frames]
    text = "".join([*dict.fromkeys(places), *traceback.format_exception_only(error)])
    name = (error.name or "").partition(".")[0] if isinstance(error, ImportError) else ""
    if name == "IPython" or (name and name not in sys.modules):
        text += "This page has only SymPy, mpmath, IPython's display and most of the standard library. "
        if name in _INSTALLED | sys.stdlib_module_names:
            text += f"The book's own install has {name}: run `make lab` in a clone"
        else:
            text += f"If {name} is spelled right, add it with pip to the book's own install"
        text += ', as "Reproduce this book" explains.'
    return text


class Kernel(io.TextIOBase):
    def __init__(self, send: Callable[[str, str], None]) -> None:
        self._send, self._left = send, _BUDGET
        self._variables = {"__name__": "__main__", "__builtins__": builtins}
        self._before: list[tuple[int, dict[int, tuple[Any, Any]]]] = []  # what each cell starts from
        self._remember()

    def _remember(self) -> bool:
        self._before.append((mpmath.mp.prec, {}))
        return _copied(self._variables, self._before[-1][1])

    def install(self) -> None:
        """Offer what a notebook has for showing formulas."""
        module = ModuleType("IPython.display")
        vars(module).update(display=lambda *values: self.display(*values), Latex=_latex, Math=_math)
        sys.modules.update({"IPython": ModuleType("IPython"), "IPython.display": module})
        vars(sys.modules["IPython"])["display"] = module
        vars(builtins)["display"] = module.display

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

    def run(self, index: int, code: str) -> str:
        """Run a cell on what those above it left, as if it and those below had never run.

        It is "kept" if later runs can start from what it leaves. If that has a matrix, say, it only "ran".
        """
        del self._before[index + 1 :]
        mpmath.mp.prec, contents = self._before[index]
        for container, copy in contents.values():
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(copy)
        self._left, name = _BUDGET, f"Cell {index + 1}"
        linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
        sys.stdin = io.StringIO()  # nobody can answer input()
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
            return "failed"
        return "kept" if self._remember() else "ran"
