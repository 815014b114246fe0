import io
from dataclasses import dataclass

import pandas as pd
import pytest


@dataclass
class Run:
    """One run of ``leveltwo measure``."""

    cli: object
    arguments: tuple

    def __post_init__(self):
        self.code, self.out, self.err = self.cli("measure", *self.arguments)

    def __iter__(self):
        return iter((self.code, self.out, self.err))

    def __getitem__(self, index):
        return tuple(self)[index]

    @property
    def table(self):
        assert self.code == 0, self.err
        return pd.read_csv(io.StringIO(self.out), dtype={"point": str, "class": str}, keep_default_na=False)

    def refused(self, *words):
        assert (self.code, self.out, self.err.count("leveltwo:")) == (2, "", 1), self.err
        assert all(word in self.err for word in words), self.err
        return self


@pytest.fixture
def measure(cli, tmp_path, monkeypatch):
    """Saves the content, or a list with one for each member, and measures it. In text, " / " ends a line."""
    monkeypatch.chdir(tmp_path)

    def run(content, *options, name="p.csv"):
        files = (
            {f"{i}{name}": c for i, c in enumerate(content)} if isinstance(content, list) else {name: content}
        )
        for file, data in files.items():
            if isinstance(data, str):
                data = (data.replace(" / ", "\n") + "\n" if " / " in data else data).encode()
            (tmp_path / file).write_bytes(data)
        return Run(cli, (*files, *options))

    return run
