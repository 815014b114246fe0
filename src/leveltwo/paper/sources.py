"""The source of a claim, cut from its module so that it runs by itself."""

import ast
import inspect
import pkgutil
import textwrap
from functools import cache
from importlib import import_module
from types import ModuleType

from leveltwo.paper import appendix
from leveltwo.paper.verdicts import Entry

_LINE_LENGTH = 100  # a longer import is broken


def source(claim: Entry) -> str:
    """Empty for a claim that is not one of the book's own, such as an altered copy."""
    for info in pkgutil.iter_modules(appendix.__path__):
        module = import_module(f"{appendix.__name__}.{info.name}")
        for statement in _statements(module):
            if _claim_of(statement, module) is claim:
                return _cut(module, statement)
    return ""


@cache
def _statements(module: ModuleType) -> list[ast.stmt]:
    return ast.parse(inspect.getsource(module)).body


def _claim_of(statement: ast.stmt, module: ModuleType) -> Entry | None:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) if isinstance(value := getattr(module, name), Entry):
            return value
    return None


def _binds(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.Import() | ast.ImportFrom():
            return {alias.asname or alias.name for alias in statement.names}
        case ast.FunctionDef() | ast.ClassDef():
            return {statement.name}
        case ast.Assign():
            return set().union(*map(_names, statement.targets))
    return set()


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _cut(module: ModuleType, last: ast.stmt) -> str:
    """Walks back from the claim, and keeps what binds a needed name. Other claims are imported."""
    lines, statements = inspect.getsource(module).splitlines(), _statements(module)
    needed = _binds(last)
    imports, definitions = [], []
    claims: list[str] = []
    for statement in reversed(statements[: statements.index(last) + 1]):
        if not (names := _binds(statement) & needed):
            continue
        needed -= names
        if isinstance(statement, ast.ImportFrom):
            aliases = [ast.unparse(x) for x in statement.names if (x.asname or x.name) in names]
            imports.append(_import(str(statement.module), aliases))
        elif isinstance(statement, ast.Import):
            imports.append(ast.unparse(statement))
        elif statement is not last and _claim_of(statement, module):
            claims += names
        else:
            first = min(part.lineno for part in [statement, *getattr(statement, "decorator_list", [])])
            text = "\n".join(lines[first - 1 : statement.end_lineno])
            definitions.append(text if isinstance(statement, ast.Assign) else f"\n{text}\n")
            needed |= _names(statement.value if isinstance(statement, ast.Assign) else statement)
    others = [_import(module.__name__, sorted(claims))] if claims else []
    return "\n".join([*reversed(imports), *others, "", *reversed(definitions)])


def _import(module: str, names: list[str]) -> str:
    line = f"from {module} import {', '.join(names)}"
    if len(line) <= _LINE_LENGTH:
        return line
    rows = textwrap.wrap(", ".join(names), _LINE_LENGTH, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([f"from {module} import (", *rows, ")"])
