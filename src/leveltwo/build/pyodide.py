"""The Python that runs in the page: Pyodide, as its makers publish it on npm. book/_ext/live packs it."""

import hashlib
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from platformdirs import user_cache_path

from leveltwo.build.publishing import say

_RELEASE = "pyodide@314.0.8"
FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
_SHA256 = "ea874bc218ae27c127993b8f70cc922598f025b63c9a66a5a78d6536e4490efc"  # of those files, end to end
_REMEDY = f"unpack what `npm pack {_RELEASE}` gives elsewhere, and name that folder in LEVELTWO_PYODIDE."


def runtime() -> dict[str, bytes]:
    """The checked files, from LEVELTWO_PYODIDE or else the user's cache, which one download fills."""
    named = os.environ.get("LEVELTWO_PYODIDE")
    folder = Path(named or user_cache_path("leveltwo") / _RELEASE)
    if not named and not _checked(folder):
        _download(folder)
    if files := _checked(folder):
        return files
    raise ValueError(
        f"--live needs {_RELEASE}, but its {', '.join(FILES)} in {folder} are missing or differ. "
        f"Name the folder that has them in LEVELTWO_PYODIDE; `npm pack {_RELEASE}` fetches an archive of it."
    )


def _checked(folder: Path) -> dict[str, bytes]:
    """Empty unless the hash is right."""
    files = {name: (folder / name).read_bytes() for name in FILES if (folder / name).is_file()}
    return files if hashlib.sha256(b"".join(files.values())).hexdigest() == _SHA256 else {}


def _download(folder: Path) -> None:
    if not (npm := shutil.which("npm")):
        raise ValueError(f"--live needs npm to download Pyodide. Install Node.js, or {_REMEDY}")
    say(f"Downloading {_RELEASE} into {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    command = [npm, "pack", _RELEASE, "--ignore-scripts", "--loglevel=error", "--fetch-retries=1"]
    packing = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if packing.returncode:
        raise ValueError(f"npm could not download {_RELEASE}:\n{packing.stderr}Try again, or {_REMEDY}")
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        for member in archive:
            if (name := Path(member.name).name) in FILES and (file := archive.extractfile(member)):
                (folder / name).write_bytes(file.read())
