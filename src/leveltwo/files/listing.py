"""How names and line numbers are listed, in ``--columns`` and in a message."""

import csv
import os
import re
import shlex
from collections.abc import Sequence

_SHOWN = 12


def split(columns: str) -> list[str]:
    """A name that holds a comma is quoted, as in the file."""
    return [name.strip() for name in next(csv.reader([columns], skipinitialspace=True), [])]


def listed(chosen: Sequence[str], names: Sequence[str]) -> str:
    """The value for ``--columns``, quoted for a shell. A long run of neighbours is written FIRST..LAST."""
    place = {name: k for k, name in enumerate(names)}
    runs: list[list[str]] = []
    for name in chosen:
        if runs and place[runs[-1][-1]] == place[name] - 1:
            runs[-1].append(name)
        else:
            runs.append([name])
    parts = [part for run in runs for part in (run if len(run) <= _SHOWN else [f"{run[0]}..{run[-1]}"])]
    quoted = ['"' + part.replace('"', '""') + '"' if re.search('[,"]', part) else part for part in parts]
    return _for_a_shell(",".join(quoted))


def _for_a_shell(word: str) -> str:
    """In double quotes, since cmd.exe keeps single ones, unless this system's shell would look inside."""
    if shlex.quote(word) == word:
        return word
    if os.name != "nt" and re.search(r'["$`\\!]', word):
        return shlex.quote(word)
    return '"' + word.replace('"', r"\"") + '"'


def option(chosen: Sequence[str], names: Sequence[str]) -> str:
    value = listed(chosen, names)
    return f"--columns={value}" if value.lstrip("'\"").startswith("-") else f"--columns {value}"


def some(items: Sequence[object]) -> str:
    shown = items if len(items) <= _SHOWN else [*items[:6], "…", *items[-3:]]
    return ", ".join(map(str, shown))


def lines(numbers: Sequence[int]) -> str:
    return f"line {numbers[0]}" if len(numbers) == 1 else f"{len(numbers):,} lines ({some(numbers)})"
