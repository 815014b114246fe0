"""Builds the book: book/*.md → jupytext → papermill → a staged copy → jupyter-book → the output folder."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml
from tqdm import tqdm

from leveltwo.build import notebooks, processes
from leveltwo.build.publishing import publish, unchanged
from leveltwo.paper.provenance import sources

_SLOWEST = "claims"  # it starts first, so that the other chapters run beside it


class BuildFailed(RuntimeError):
    pass


def build(out: Path, only: str | None, parameters: dict[str, Any], root: Path | None = None) -> Path:
    """Write ``out/html`` and ``out/notebooks``, or leave both as they were. Returns the front page."""
    root, out = root or sources(), out.resolve()
    toc = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    pages = [toc["root"], *(chapter["file"] for part in toc["parts"] for chapter in part["chapters"])]
    chapters = {Path(page).name: notebooks.read(root / f"{page}.md") for page in pages}
    if only is not None and (only := Path(only).stem) not in chapters:
        raise ValueError(f"There is no chapter {only!r}; choose one of {', '.join(chapters)}.")
    wanted = [only] if only else list(chapters)
    known = sorted({name for chapter in wanted for name in notebooks.parameters(chapters[chapter])})
    if unknown := [name for name in parameters if name not in known]:
        raise ValueError(
            f"Unknown parameter {unknown[0]!r}; {only or 'the book'} takes {', '.join(known) or 'none'}."
        )
    for folder in (out, out / "html", out / "notebooks"):
        if folder.exists() and not folder.is_dir():
            raise ValueError(f"{folder} is a file; choose another --out.")
    if out.is_relative_to(root / "book"):
        raise ValueError(f"{out} is among the book's sources; choose another --out.")

    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".building-", dir=out, ignore_cleanup_errors=True) as name:
        work = Path(name)
        (work / "notebooks").mkdir()
        for chapter in chapters.keys() - wanted:
            if unchanged(out, f"notebooks/{chapter}.ipynb"):
                shutil.copy(out / "notebooks" / f"{chapter}.ipynb", work / "notebooks")
        todo = {c: nb for c, nb in chapters.items() if not (work / "notebooks" / f"{c}.ipynb").exists()}
        if len(todo) > len(wanted):
            print(
                f"{len(todo) - 1} other chapters have no earlier run in {out}, so they run too.",
                file=sys.stderr,
            )
        _execute(todo, parameters, work)
        _render(root, work)
        publish(work, out)
    return out / "html" / "index.html"


def _execute(chapters: dict[str, Any], parameters: dict[str, Any], work: Path) -> None:
    # A kernel of our own, since the user's "python3" may belong to another environment.
    kernel = work / "jupyter" / "kernels" / "python3"
    kernel.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(
        json.dumps({"argv": argv, "display_name": "Python 3", "language": "python"})
    )
    commands, given = {}, {}
    for chapter, notebook in sorted(chapters.items(), key=lambda item: item[0] != _SLOWEST):
        given[chapter] = {
            name: parameters[name] for name in notebooks.parameters(notebook) if name in parameters
        }
        notebooks.write(notebook, path := work / f"{chapter}.ipynb")
        commands[chapter] = [sys.executable, "-m", "papermill", str(path), str(path), "--no-progress-bar"]
        commands[chapter] += ["--parameters_yaml", yaml.safe_dump(given[chapter])] * bool(given[chapter])
    with (
        tqdm(total=len(commands), desc="Running chapters", unit=" chapters") as bar,
        processes.running(commands, work, {"JUPYTER_PATH": str(work / "jupyter")}) as finished,
    ):
        for chapter, succeeded, log in finished:
            executed = notebooks.read(work / f"{chapter}.ipynb")
            if not succeeded:
                raise BuildFailed(
                    f"The chapter {chapter!r} failed{notebooks.failure(executed) or f':{log[-2000:]}'}"
                )
            notebooks.write(
                notebooks.for_readers(executed, given[chapter]), work / "notebooks" / f"{chapter}.ipynb"
            )
            bar.set_postfix_str(chapter, refresh=False)
            bar.update()


def _render(root: Path, work: Path) -> None:
    """The staged copy has the chapters at its top, for short addresses, and does not execute them again."""
    stage = work / "stage"
    shutil.copytree(
        root / "book",
        stage,
        ignore=shutil.ignore_patterns("*.md", ".*", "__pycache__"),
        copy_function=shutil.copyfile,
    )
    shutil.copytree(work / "notebooks", stage, dirs_exist_ok=True)
    for name in ("_toc.yml", "_config.yml"):
        text = (root / name).read_text(encoding="utf-8").replace(" book/", " ")
        (stage / name).write_text(
            text.replace("execute_notebooks: force", "execute_notebooks: 'off'"), encoding="utf-8"
        )
    print("Writing the pages", file=sys.stderr)
    entry = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", entry, "build", str(stage), "-W", "-n", "--keep-going", "-q"]
    with processes.running({"pages": command}, work, {"NO_COLOR": "1"}) as finished:
        _, succeeded, log = next(finished)
    if not succeeded:
        warnings = [line for line in log.splitlines() if "WARNING" in line or "ERROR" in line]
        raise BuildFailed("Jupyter Book could not write the pages:\n" + ("\n".join(warnings) or log[-2000:]))
    (stage / "_build" / "html").rename(work / "html")
