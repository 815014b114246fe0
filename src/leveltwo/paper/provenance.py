"""Where the book's sources come from, and what this installation is made of."""

import json
import os
import platform
import re
import subprocess
from importlib import metadata
from typing import Any

from leveltwo.locations import sources

_PACKAGES = (
    "leveltwo",
    "numpy",
    "scipy",
    "sympy",
    "matplotlib",
    "pandas",
    "scikit-learn",
    "jupyter-book",
    "papermill",
)
# A remote on a public host, by HTTPS or SSH. A user, a token or a port is matched, and left out.
_PUBLIC_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://)?(?:[^/]*@)?(?P<host>github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)"
    r"(?::\d+/(?=.+/)|[:/])(?P<path>\w[\w.-]*(?:/\w[\w.-]*?)+)(?:\.git)?/?",
    re.ASCII,
)


def benchmark_record() -> dict[str, Any]:
    """The current benchmark results, with the machine they were measured on."""
    return dict(json.loads((sources() / "benchmarks" / "record.json").read_text(encoding="utf-8")))


def versions() -> dict[str, str]:
    """The commit, and the versions of Python and of the packages that the results depend on."""
    return {"commit": _commit(), "Python": platform.python_version()} | {
        p: metadata.version(p) for p in _PACKAGES
    }


def repository() -> str | None:
    """The repository's public address, from the clone's origin, from pip, or from GitHub Actions."""
    remotes = [_git("config", "remote.origin.url") or "", _installed_from().get("url", "")]
    if (sources() / "pyproject.toml").exists():  # a wheel may be running in another project's workflow
        server = os.environ.get("GITHUB_SERVER_URL", "https://github.com")
        remotes.append(f"{server}/{os.environ.get('GITHUB_REPOSITORY', '')}")
    found = next(filter(None, map(_PUBLIC_REMOTE.fullmatch, remotes)), None)
    return f"https://{found['host']}/{found['path']}" if found else None


def _commit() -> str:
    if (sources() / ".git").exists():
        described = _git("describe", "--always", "--exclude=*", "--abbrev=12", "--dirty= with changes")
        return described or "unknown: git could not be read"
    return str(_installed_from().get("vcs_info", {}).get("commit_id", "unknown: not installed from git"))


def _git(*arguments: str) -> str | None:
    """Asks the sources' own repository, and never one that they merely lie in."""
    command = ["git", "--git-dir=.git", *arguments]
    try:
        return subprocess.run(
            command, cwd=sources(), check=True, capture_output=True, text=True
        ).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def _installed_from() -> dict[str, Any]:
    """Pip's record of an install from version control. Any other names a local path or an archive."""
    origin = json.loads(metadata.distribution("leveltwo").read_text("direct_url.json") or "{}")
    return dict(origin) if "vcs_info" in origin else {}
