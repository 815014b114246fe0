"""How a live build comes by its runtime. A script stands in for npm, and four short files for Pyodide."""

import hashlib
import os
import shutil
import tarfile

import pytest

from leveltwo.build import pyodide

CONTENTS = {name: name.encode() for name in pyodide.FILES}
pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in for npm is a shell script")


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    (folder := tmp_path / "package").mkdir()
    for name, data in CONTENTS.items():
        (folder / name).write_bytes(data)
    monkeypatch.setattr(pyodide, "_SHA256", hashlib.sha256("".join(CONTENTS).encode()).hexdigest())
    monkeypatch.setattr(pyodide, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.delenv("LEVELTWO_PYODIDE", raising=False)
    return folder


@pytest.fixture
def npm(package, tmp_path, monkeypatch):
    """Calling it puts an npm alone on the PATH, which packs the folder as it is then."""
    copy, program = shutil.which("cp"), tmp_path / "npm"
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(script=f'{copy} "{tmp_path}/pyodide.tgz" .'):
        with tarfile.open(tmp_path / "pyodide.tgz", "w:gz") as archive:
            archive.add(package, "package")
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        return program

    return install


def test_it_is_downloaded_once(npm):
    program = npm()
    assert pyodide.runtime() == CONTENTS
    program.unlink()
    assert pyodide.runtime() == CONTENTS


def test_a_damaged_cache_is_downloaded_again(npm, tmp_path):
    npm()
    pyodide.runtime()
    next(tmp_path.glob("cache/*/pyodide.asm.wasm")).write_bytes(b"")
    assert pyodide.runtime() == CONTENTS


def test_a_download_with_another_hash_is_refused_each_time(npm, package):
    (package / "pyodide.mjs").write_text("other")
    npm()
    for _ in range(2):
        with pytest.raises(ValueError, match="missing or differ"):
            pyodide.runtime()


def test_npms_own_error_is_passed_on(npm):
    npm("echo 'npm error code ENOTFOUND' >&2; exit 1")
    with pytest.raises(ValueError, match=r"(?s)ENOTFOUND.*LEVELTWO_PYODIDE"):
        pyodide.runtime()


@pytest.mark.parametrize("name", pyodide.FILES)
def test_a_named_folder_needs_no_npm_and_is_checked_too(npm, package, monkeypatch, name):
    monkeypatch.setenv("LEVELTWO_PYODIDE", str(package))
    assert pyodide.runtime() == CONTENTS
    (package / name).write_text("other")
    with pytest.raises(ValueError, match="missing or differ"):
        pyodide.runtime()


def test_with_neither_the_build_says_what_it_needs_and_writes_nothing(npm, cli, tmp_path):
    code, _, said = cli("build", "--live", "--out", tmp_path / "out")
    assert code == 2 and "needs npm" in said and "LEVELTWO_PYODIDE" in said
    assert not (tmp_path / "out").exists()
