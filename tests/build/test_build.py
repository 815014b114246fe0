"""The real pipeline, on a book of two short chapters."""

import errno
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pypdf
import pytest

from leveltwo.build import BuildFailed, build, processes
from leveltwo.build.publishing import publish, workspace

ROOT = Path(__file__).parents[2]
HEAD = (ROOT / "book" / "index.md").read_text(encoding="utf-8").partition("# Can")[0]
CHAPTER = """# Double

```{code-cell} ipython3
:tags: [parameters]

level = 2  # a comment
```

```{code-cell} ipython3
import pathlib, time
from myst_nb import glue
if level == "wait":
    import joblib
    joblib.Parallel(2)(joblib.delayed(abs)(n) for n in range(2))  # its workers stay, idle
    pathlib.Path("started").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.1)
    level = 5
if level == "noisy":
    import os, sys, warnings
    print("10%\\r\\x1b[32m100%\\x1b[0m", file=sys.stderr)
    warnings.warn("Building the " + "font cache")
    level = 21
if level == "full":
    pathlib.Path("/dev/full").write_text("x")
if level == "die":
    import os
    os._exit(1)
if level == "die later":
    import os
    level = 5
    crash = type("Crash", (), {"__del__": lambda self, die=os._exit: die(1)})()
if level == "quit":
    raise SystemExit(0)
if level == "exit":
    exit(1)
    level = 5
glue("twice", f"{2 * level + 0 / level:g}", display=False)
```

Twice is {glue:text}`twice`. See [](index.md).
"""
COMMAND = (
    "import sys, pathlib, leveltwo.build, leveltwo.cli;"
    "leveltwo.build.sources = lambda: pathlib.Path(sys.argv[1]); "
    "sys.exit(leveltwo.cli.main(sys.argv[2:]))"
)
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, a terminal or /dev/full")


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def text(page):
    return re.sub(r"<[^>]*>", "", page.read_text(encoding="utf-8"))


def command(root, out, *arguments):
    return [sys.executable, "-c", COMMAND, root, "build", "--out", out, *arguments]


def waiting_build(root, out, folder, **options):
    """A build whose chapter has begun, and goes on when the folder has a file named go."""
    arguments = command(root, out, "--only", "double", "-p", "level", "wait")
    process = subprocess.Popen(arguments, cwd=folder, **options)
    while not (folder / "started").exists():
        assert process.poll() is None
        time.sleep(0.1)
    return process


def assert_they_end(family):
    """The limit only keeps a failure from hanging."""
    assert len(family) >= 4  # the job, its kernel and two workers
    _, alive = psutil.wait_procs(family, timeout=30)
    for process in alive:
        with suppress(psutil.NoSuchProcess):
            assert process.status() == psutil.STATUS_ZOMBIE, process.cmdline()


@pytest.fixture
def out(built, tmp_path):
    return shutil.copytree(built / "out", tmp_path / "out {of} {")  # papermill reads braces as a template


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("book")
    (root / "book").mkdir()
    (root / "_config.yml").write_text("title: Small\nexecute:\n  execute_notebooks: force\n")
    (root / "_toc.yml").write_text(
        "format: jb-book\nroot: book/index\nparts:\n- chapters:\n  - file: book/double\n"
    )
    (root / "book" / "index.md").write_text(
        HEAD + "# Front\n\n```{code-cell}\nimport time\ntime.time()\n```\n"
    )
    (root / "book" / "double.md").write_text(HEAD + CHAPTER)
    build(root / "out", None, {}, root)
    return root


def test_only_reruns_one_chapter_and_the_prose_follows_without_standard_error(built, out, capsys):
    build(out, "double", {"level": "noisy"}, built)
    page, notebook = text(out / "html" / "double.html"), (out / "notebooks" / "double.ipynb").read_text()
    assert "Twice is 42. See Front." in page
    assert "Building the font cache" not in page + notebook
    said = capsys.readouterr().err
    assert re.search(r"(?s)'double' wrote this to standard error.*:\n100%\n.*Building the font cache", said)
    cells = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]
    assert cells[1] == "level = 'noisy'  # a comment" and len(cells) == 4
    assert cells[3].endswith("See [Front](index.ipynb).")
    assert '"execution"' not in notebook and '"papermill"' not in notebook
    assert (out / "html" / "_sources" / "double.ipynb").read_text() == notebook
    assert (out / "notebooks" / "index.ipynb").read_text() == (
        built / "out" / "notebooks" / "index.ipynb"
    ).read_text()


@pytest.mark.slow
def test_chapters_that_share_a_kernel_share_no_variable_and_no_numbering(built, tmp_path):
    root = shutil.copytree(built, tmp_path / "sources")
    (root / "book" / "double.md").write_text(HEAD + "# Double\n\n```{code-cell}\n'time' in globals()\n```\n")
    build(tmp_path / "out", None, {}, root)
    cell = json.loads((tmp_path / "out" / "notebooks" / "double.ipynb").read_text())["cells"][-1]
    assert cell["outputs"][0]["data"]["text/plain"] == ["False"] and cell["execution_count"] == 1


@pytest.mark.slow
def test_without_live_a_plain_cell_gets_no_python_and_the_build_needs_none(built, tmp_path, monkeypatch):
    monkeypatch.setenv("LEVELTWO_PYODIDE", str(tmp_path / "nothing"))
    root = shutil.copytree(built, tmp_path / "sources")
    shutil.copytree(ROOT / "book" / "_ext" / "live", root / "book" / "_ext" / "live")
    (root / "_config.yml").write_text("sphinx:\n  local_extensions:\n    live: book/_ext\n")
    (root / "book" / "double.md").write_text(HEAD + "# Double\n\n```{code-cell}\n:tags: [plain]\n1\n```\n")
    page = build(tmp_path / "out", None, {}, root).with_name("double.html")
    assert "tag_plain" in page.read_text() and not re.search(r"\blive\b", page.read_text())
    assert not (page.parent / "_static" / "live").exists()


@pytest.mark.slow
def test_a_readers_file_changes_no_other_chapter(built, tmp_path):
    root = shutil.copytree(built, tmp_path / "sources")
    (tmp_path / "mine.py").write_text("import numpy\nnumpy.set_printoptions(precision=2)\nloss = abs\n")
    cells = (
        "```{code-cell}\n:tags: [parameters]\n\nloss = 'brier'\n```\n\n"
        "```{code-cell}\nfrom leveltwo.paper import checked\nchecked(loss=loss);\n```\n\n"
    )
    precision = "```{code-cell}\nimport numpy\nnumpy.get_printoptions()['precision']\n```\n"
    (root / "book" / "index.md").write_text(HEAD + "# Front\n\n" + cells + precision)
    (root / "book" / "double.md").write_text(HEAD + "# Double\n\n" + precision)
    build(tmp_path / "out", None, {"loss": f"{tmp_path / 'mine.py'}:loss"}, root)
    for name, digits in (("index", "2"), ("double", "8")):
        cell = json.loads((tmp_path / "out" / "notebooks" / f"{name}.ipynb").read_text())["cells"][-1]
        assert cell["outputs"][0]["data"]["text/plain"] == [digits]


@pytest.mark.slow
def test_a_failure_after_another_chapter_names_the_one_that_failed(built, out):
    with pytest.raises(BuildFailed, match="'double' failed in code cell 2"):
        build(out, None, {"level": 0}, built)


@pytest.mark.slow
def test_only_may_link_to_a_heading_that_a_kept_chapter_does_not_have_yet(built, out, tmp_path):
    root = shutil.copytree(built, tmp_path / "newer")
    (root / "book" / "index.md").write_text(HEAD + "# Front\n\nSee [more](double.md#more).\n")
    with pytest.raises(BuildFailed, match=r"the chapter 'index'.*not found.*more") as failure:
        build(out, "index", {}, root)
    assert "\x1b" not in str(failure.value) and ".building-" not in str(failure.value)
    (root / "book" / "double.md").write_text(HEAD + CHAPTER + "\n## More\n")
    build(out, "index", {}, root)
    assert "See more." in text(out / "html" / "index.html")


@pytest.mark.parametrize(
    ("level", "message"),
    [
        (0, r"(?s)'double' failed in code cell 2.*ZeroDivisionError"),
        ("die", r"(?s)'double' failed in code cell 2.*The kernel died"),
        ("die later", r"(?s)'double' failed.*The kernel died after the last cell"),
        ("quit", r"(?s)'double' failed in code cell 2.*called sys.exit"),
        ("exit", r"(?s)'double' failed in code cell 2.*called sys.exit or exit"),
        pytest.param("full", r"\AThe disk is full, [^\n]*\.\n[^\n]*\Z", marks=linux),
    ],
)
@pytest.mark.slow
def test_a_failure_is_named_and_changes_nothing(built, out, level, message):
    before = snapshot(out)
    with pytest.raises(BuildFailed, match=message) as failure:
        build(out, "double", {"level": level}, built)
    assert snapshot(out) == before and str(failure.value).endswith("\nEarlier output is as it was.")


@linux
@pytest.mark.slow
def test_an_interrupt_changes_nothing(built, out, tmp_path):
    before = snapshot(out)
    with waiting_build(built, out, tmp_path) as process:
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 130
    assert_they_end(family)
    assert snapshot(out) == before


@linux
@pytest.mark.slow
def test_a_closed_terminal_leaves_nothing(built, out, tmp_path):
    before = snapshot(out)
    window, terminal = os.openpty()

    def open_in_the_terminal():
        os.login_tty(terminal)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may themselves run under nohup

    with waiting_build(built, out, tmp_path, preexec_fn=open_in_the_terminal) as process:
        family = psutil.Process(process.pid).children(recursive=True)
        os.close(terminal)
        os.close(window)  # the system sends SIGHUP, and every later write fails
        while process.poll() is None:
            process.send_signal(signal.SIGHUP)  # as a shell does too
            time.sleep(0.05)
    assert_they_end(family)
    assert snapshot(out) == before and not list(out.glob(".building-*"))


@linux
@pytest.mark.slow
def test_a_killed_build_leaves_no_process_and_the_next_clears_its_files(built, out, tmp_path):
    before = snapshot(out)
    with waiting_build(built, out, tmp_path) as process:
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert_they_end(family)
    assert list(out.glob(".building-*"))
    (out / ".building-html").mkdir()
    (out / "html").rename(out / ".building-html" / "old")  # as if killed between the two renames
    with workspace(out):
        pass
    assert snapshot(out) == before and not list(out.glob(".building-*"))


@pytest.mark.slow
def test_a_second_build_waits_and_both_results_stay(built, out, tmp_path):
    with (
        waiting_build(built, out, tmp_path) as first,
        subprocess.Popen(command(built, out, "--only", "index"), stderr=subprocess.PIPE, text=True) as second,
    ):
        said = second.stderr.readline()
        (tmp_path / "go").touch()
        second.communicate()
    assert "Waiting for another build" in said and first.returncode == second.returncode == 0
    assert "Twice is 10." in text(out / "html" / "double.html")
    assert text(out / "html" / "index.html") != text(built / "out" / "html" / "index.html")


def test_a_disk_that_fills_while_publishing_changes_neither_folder(built, out, monkeypatch):
    def move(source, target, move=shutil.move):
        if source.name == "notebooks":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return move(source, target)

    before = snapshot(out)
    monkeypatch.setattr(shutil, "move", move)
    with pytest.raises(OSError, match="No space"), workspace(out) as work:
        (work / "html").mkdir()
        (work / "notebooks").mkdir()
        publish(work, out)
    assert snapshot(out) == before


@pytest.mark.parametrize("annotated", [False, True])
@pytest.mark.parametrize("refused", range(7))
def test_what_cannot_be_renamed_leaves_the_last_build_whole(tmp_path, monkeypatch, refused, annotated):
    """As on Windows, when another program has it open."""

    def run(content):
        with workspace(tmp_path) as work:
            for name in ("html", "notebooks"):
                (work / name).mkdir()
                (work / name / "leveltwo.pdf").write_text(content)
            (work / "leveltwo.pdf").write_text(content)
            publish(work, tmp_path)

    def replace(source, target, replace=Path.replace):
        if next(calls) == refused:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    run("old")
    if annotated:
        (tmp_path / "leveltwo.pdf").write_text("mine")
    before, calls = snapshot(tmp_path), itertools.count()
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(BuildFailed, match="Access is denied") as failure:
        run("new")
    assert snapshot(tmp_path) == before and ".building-" not in str(failure.value)


@linux
def test_a_job_keeps_its_last_words_while_a_child_of_its_own_holds_the_pipe(tmp_path, monkeypatch):
    (script := tmp_path / "job.py").write_text(
        "import subprocess, sys\n"
        "print(subprocess.Popen(['sleep', '60']).pid, flush=True)\n"
        "sys.exit('The cause')"
    )
    monkeypatch.setattr(processes.worker, "__file__", str(script))
    with processes.started("chapters", [[]]) as jobs:
        child, *words = processes.wait(jobs).output().split()
    os.kill(int(child), signal.SIGKILL)
    assert words == ["The", "cause"]


def test_only_the_builds_own_files_are_deleted(tmp_path):
    def run(files):
        work = tmp_path / "work"
        for name, text in {"notebooks/a.ipynb": "new", **files}.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_text(text)
        publish(work, out)

    (out := tmp_path / "out").mkdir()
    run({"html/index.html": "old", "html/stale.html": "old"})
    (out / "html" / "CNAME").write_text("mine")
    (out / "html" / "empty").mkdir()
    (out / "notebooks" / "a.ipynb").write_text("edited")
    run({"html/index.html": "new"})
    assert sorted(path.name for path in (out / "html").iterdir()) == ["CNAME", "empty", "index.html"]
    assert [path.read_text() for path in out.rglob("a.ipynb") if "kept" in path.parts] == ["edited"]
    assert (out / "notebooks" / "a.ipynb").read_text() == (out / "html" / "index.html").read_text() == "new"


PUBLISH = """
import sys
from pathlib import Path
from leveltwo.build.publishing import publish, workspace
with workspace(out := Path(sys.argv[1])) as work:
    (work / "html").mkdir()
    (work / "notebooks").mkdir()
    publish(work, out)
"""


@pytest.mark.slow
def test_a_readers_folders_keep_their_modes_and_block_no_build(tmp_path):
    def run():
        bound_by_modes = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
        return subprocess.run([*bound_by_modes, sys.executable, "-c", PUBLISH, tmp_path]).returncode

    (data := tmp_path / "notebooks" / "data").mkdir(parents=True)
    (data / "a.csv").write_text("mine")
    data.chmod(0o500)
    assert run() == run() == 0
    assert data.stat().st_mode & 0o777 == 0o500 and not list(tmp_path.glob(".building-*"))
    data.chmod(0)
    assert run() != 0
    data.chmod(0o700)
    assert (data / "a.csv").read_text() == "mine"


def test_bad_usage_is_refused_before_anything_runs(cli, tmp_path):
    for arguments, words in [
        (("-p", "sede", "1"), "Unknown parameter 'sede'"),
        (("--only", "x"), "no chapter 'x'"),
        (("-p", "seed", "[1"), "seed is '[1'"),
    ]:
        code, _, err = cli("build", "--out", tmp_path / "out", *arguments)
        assert code == 2 and words in err
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_wheel_carries_the_book(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    code = "from leveltwo import paper as p; print(p.provenance.sources(), len(p.published()))"
    out = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert out.split()[:2] == [str(tmp_path / "leveltwo" / "_sources"), "40"]
    packed = tmp_path / "leveltwo" / "_sources"
    assert {p for p in snapshot(ROOT / "book") if not p.parent.name.startswith((".", "__"))} <= set(
        snapshot(packed / "book")
    )
    assert all((packed / name).exists() for name in ("_toc.yml", "_config.yml", "benchmarks/record.json"))


def test_a_pdf_without_a_browser_is_refused_before_anything_runs(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("LEVELTWO_CHROMIUM", str(tmp_path / "absent"))
    code, _, err = cli("build", "--pdf", "--out", tmp_path / "out")
    assert code == 2 and f"found none at {tmp_path / 'absent'}" in err and not (tmp_path / "out").exists()


@linux
@pytest.mark.slow
def test_a_failed_print_publishes_the_pages_and_leaves_no_pdf(built, out, tmp_path, monkeypatch):
    (good := pypdf.PdfWriter()).add_blank_page(100, 100)
    good.write(tmp_path / "good.pdf")
    (browser := tmp_path / "browser").write_text(
        f'#!/bin/sh\nfor a; do case $a in --print-to-pdf=*) cp "{tmp_path}/good.pdf" "${{a#*=}}"; esac; done'
    )
    browser.chmod(0o755)
    monkeypatch.setenv("LEVELTWO_CHROMIUM", str(browser))
    build(out, "double", {}, built, as_pdf=True)
    assert sorted(out.rglob("*.pdf")) == [out / "html" / "leveltwo.pdf", out / "leveltwo.pdf"]

    (tmp_path / "good.pdf").write_bytes(b"")
    arguments = command(built, out, "--pdf", "--only", "double", "-p", "level", "noisy")
    run = subprocess.run(arguments, capture_output=True, text=True)
    assert run.returncode == 1 and "status 0 and wrote no readable PDF" in run.stderr
    assert f"The new pages and notebooks are in {out}, with no PDF." in run.stderr
    assert "as it was" not in run.stderr
    assert "Twice is 42." in text(out / "html" / "double.html")
    assert not list(out.rglob("*.pdf")) and "one PDF" not in text(out / "html" / "index.html")
