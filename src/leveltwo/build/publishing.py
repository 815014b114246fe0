"""Moves a finished build into the output folder, without losing a file that the build did not write.

A manifest lists what the last build wrote, with hashes. Any other file is the reader's, and so is one
that has changed since. It stays where it is, or moves to ``kept/`` if the new build needs its name.
The PDF's two names are always needed, so that no PDF of older pages stays beside the new ones.
"""

import hashlib
import json
import os
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from filelock import FileLock, Timeout

from leveltwo.build.processes import uninterrupted

PDF = "leveltwo.pdf"  # among the pages, with a copy at the top of the output folder
NOTHING_PUBLISHED = "Earlier output is as it was."
_MANIFEST, _FOLDERS = ".leveltwo-manifest.json", ("html", "notebooks")
_LOCK, _UNFINISHED = ".leveltwo-lock", ".building-"


class BuildFailed(RuntimeError):
    """Its message gives the cause, and says what became of the output."""


def say(message: str) -> None:
    with suppress(OSError):  # a build may outlive its terminal
        print(message, file=sys.stderr)


@contextmanager
def workspace(out: Path) -> Iterator[Path]:
    """An empty folder to build in, once no other build is using ``out``."""
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / _LOCK)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        say(f"Waiting for another build into {out} to finish.")
        held = lock.acquire()
    with held:
        _clear(out)  # what a killed build left
        try:
            yield Path(tempfile.mkdtemp(prefix=_UNFINISHED, dir=out))
        finally:
            with uninterrupted():
                _clear(out)


def _places(out: Path, name: str) -> tuple[Path, Path]:
    """A folder's real path, behind any link of the reader's, and a scratch folder on the same disk."""
    target = (out / name).resolve()
    return target, target.with_name(f"{_UNFINISHED}{target.name}")


def _clear(out: Path) -> None:
    for name in _FOLDERS:
        target, beside = _places(out, name)
        if (beside / "old").exists() and not target.exists():  # stopped between its two renames
            (beside / "old").rename(target)
        _remove(beside)
    for folder in out.glob(f"{_UNFINISHED}*"):
        _remove(folder)


def _remove(top: Path) -> None:
    for folder, _, _ in os.walk(top):
        with suppress(OSError):
            Path(folder).chmod(stat.S_IRWXU)  # a read-only folder could not be emptied
    shutil.rmtree(top, ignore_errors=True)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() and not path.is_symlink() else ""


def _written(out: Path) -> dict[str, str]:
    try:
        return dict(json.loads((out / _MANIFEST).read_text())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}  # then every file counts as the reader's


def unchanged(out: Path, name: str) -> bool:
    return _written(out).get(name) == _digest(out / name)


def _leaves(base: Path) -> list[Path]:
    """Files, links and empty folders, relative to ``base``. Links are not followed."""

    def unreadable(error: OSError) -> NoReturn:
        raise error  # a folder that was skipped would be deleted with the reader's files in it

    found = []
    for top in filter(Path.exists, (base / name for name in _FOLDERS)):
        for folder, folders, files in os.walk(top, onerror=unreadable):
            here = Path(folder).relative_to(base)
            found += [here / name for name in files + [d for d in folders if Path(folder, d).is_symlink()]]
            found += [here] * (not folders and not files)
    return found


def _copy_modes(old: Path, new: Path) -> None:
    """A private or read-only folder stays so."""
    for folder, _, _ in os.walk(old, topdown=False):
        if (twin := new / Path(folder).relative_to(old)).is_dir():
            shutil.copymode(folder, twin)


def publish(work: Path, out: Path) -> None:
    """Replace the pages, the notebooks and the PDF in ``out`` with those in ``work``: all, or none."""
    files = {path.as_posix(): _digest(work / path) for path in _leaves(work)}
    written, kept = _written(out), out / "kept" / secrets.token_hex(4)
    for path in _leaves(out):
        source, target = out / path, work / path
        digest, folder = _digest(source), source.is_dir() and not source.is_symlink()
        if (digest and digest in (written.get(path.as_posix()), files.get(path.as_posix()))) or (
            folder and target.is_dir()
        ):
            continue
        if target.exists() or path == Path("html", PDF) or any(map(Path.is_file, target.parents)):
            kept.mkdir(stat.S_IRWXU, parents=True, exist_ok=True)
            target = kept / path
        (target if folder else target.parent).mkdir(parents=True, exist_ok=True)
        if not folder:
            shutil.copy2(source, target, follow_symlinks=False)
    (work / _MANIFEST).write_text(json.dumps({"version": 1, "files": files}))
    places = {name: _places(out, name) for name in _FOLDERS}
    for name, (_, beside) in places.items():
        beside.mkdir()
        shutil.move(work / name, beside / "new")
    renames = [(target, beside / "old") for target, beside in places.values() if target.exists()]
    if _digest(out / PDF) == written.get(f"html/{PDF}"):  # one entry of the manifest serves both copies
        renames += [(out / PDF, work / "old")]
    elif os.path.lexists(out / PDF):
        kept.mkdir(stat.S_IRWXU, parents=True, exist_ok=True)
        renames += [(out / PDF, kept / PDF)]
    renames += [(beside / "new", target) for target, beside in places.values()]
    if (work / PDF).exists():
        renames += [(work / PDF, out / PDF)]
    renames += [(work / _MANIFEST, out / _MANIFEST)]
    with uninterrupted():  # only renames are left, so a full disk has shown itself by now
        for done, (source, target) in enumerate(renames):
            try:
                source.replace(target)
            except OSError as error:
                for before, after in reversed(renames[:done]):
                    after.replace(before)
                _remove(kept)  # only copies are left in it
                place = target if source.parent.name.startswith(_UNFINISHED) else source
                raise BuildFailed(
                    f"{place} could not be replaced: {error.strerror}. Close any program that has it open, "
                    f"or choose another --out.\n{NOTHING_PUBLISHED}"
                ) from error
        for target, beside in places.values():
            _copy_modes(beside / "old", target)
            _remove(beside)
    if kept.exists():
        say(f"Files that this build did not write were in its way, and are now in {kept}.")
