"""Printing the PDF with stand-ins for the browser, and publishing it."""

import hashlib
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pypdf
import pytest

from leveltwo.build import pdf, worker
from leveltwo.build.publishing import publish, workspace

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a shell, and links")

PAGE = '<head><title>A — Book</title></head><article><section id="a"><h1>A</h1></section></article>'
PLACES = "leveltwo.pdf", "html/leveltwo.pdf"
PRINT = 'cp "$here/good.pdf" "$pdf"'
HELPER = 'sleep 600 & echo $$ $! > "$here/draft"; mv "$here/draft" "$here/pids"'
NO_SANDBOX = """exec >&2
echo '[1:1:FATAL:zygote_host_impl_linux.cc(132)] No usable sandbox!'
for i in $(seq 50); do
    echo '[1:2:ERROR:dbus/bus.cc:405] Failed to connect to the bus: Could not parse server address'
    echo "#$i 0x55d0c0a1b2c3 base::debug::CollectStackTrace()"
done
exit 133"""


def browser(path, script=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        '#!/bin/sh\nhere=$(dirname "$0")\n'
        f'for a; do case "$a" in --print-to-pdf=*) pdf="${{a#*=}}"; esac; done\n{script}\n'
    )
    path.chmod(0o755)
    return path


@pytest.fixture
def work(tmp_path):
    (tmp_path / "html").mkdir()
    (tmp_path / "html" / "index.html").write_text(PAGE, encoding="utf-8")
    pypdf.PdfWriter().write(tmp_path / "no-pages.pdf")
    (good := pypdf.PdfWriter()).add_blank_page(100, 100)
    good.write(tmp_path / "good.pdf")
    return tmp_path


def print_with(work, *scripts):
    return pdf.write(work, ["index"], [browser(work / f"browser-{n}", s) for n, s in enumerate(scripts)])


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def assert_printed(work):
    assert {(work / place).read_bytes() for place in PLACES} == {(work / "good.pdf").read_bytes()}
    assert names(work / "html") == ["index.html", "leveltwo.pdf"]
    assert 'href="leveltwo.pdf"' in (work / "html" / "index.html").read_text(encoding="utf-8")


def assert_not_printed(work):
    assert names(work / "html") == ["index.html"] and not (work / "leveltwo.pdf").exists()
    assert (work / "html" / "index.html").read_text(encoding="utf-8") == PAGE


def assert_the_browser_and_its_helper_end(work):
    """The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 30
    for pid in (work / "pids").read_text().split():
        with suppress(psutil.NoSuchProcess):
            while psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.05)


@pytest.mark.parametrize(
    "script",
    [
        ': > "$pdf"',
        pytest.param("", marks=pytest.mark.slow),
        pytest.param('echo "%PDF-1.4\n%%EOF" > "$pdf"', marks=pytest.mark.slow),
        pytest.param('head -c 300 "$here/good.pdf" > "$pdf"', marks=pytest.mark.slow),
        pytest.param('cp "$here/no-pages.pdf" "$pdf"', marks=pytest.mark.slow),
    ],
)
def test_an_exit_with_0_and_no_whole_pdf_is_a_failure(work, script):
    said = print_with(work, script)
    assert said == f"{work / 'browser-0'}:\nIt ended with status 0 and wrote no readable PDF.\n"
    assert_not_printed(work)


@pytest.mark.parametrize("then", ["exit", "wait"])
def test_printing_ends_though_the_browser_or_its_helper_would_not(work, then):
    assert not print_with(work, f"{HELPER}\n{PRINT}\n{then}")
    assert_printed(work)
    assert_the_browser_and_its_helper_end(work)


@pytest.mark.slow
def test_a_half_written_pdf_is_waited_for(work):
    assert not print_with(work, f'head -c 300 "$here/good.pdf" > "$pdf"; sleep 1; {PRINT}; sleep 600')
    assert_printed(work)


@pytest.mark.slow
def test_a_browser_that_neither_writes_nor_exits_is_stopped(work, monkeypatch):
    (impatient := work / "impatient.py").write_text(
        Path(worker.__file__).read_text().replace("_PRINT_SECONDS = ", "_PRINT_SECONDS = 2  # ")
    )
    monkeypatch.setattr(worker, "__file__", str(impatient))
    assert "stopped after 2 seconds" in print_with(work, f"{HELPER}\nwait")
    assert_not_printed(work)
    assert_the_browser_and_its_helper_end(work)


@pytest.mark.slow
def test_a_killed_build_leaves_no_browser(work):
    code = "from leveltwo.build import Path, pdf; pdf.write(Path.cwd(), ['index'], [Path.cwd() / 'b'])"
    browser(work / "b", f"{HELPER}\nwait")
    with subprocess.Popen([sys.executable, "-c", code], cwd=work) as build:
        while not (work / "pids").exists():
            assert build.poll() is None
            time.sleep(0.1)
        build.kill()
    assert_the_browser_and_its_helper_end(work)


def test_the_next_browser_prints(work):
    assert not print_with(work, NO_SANDBOX, PRINT, 'touch "$here/third"')
    assert_printed(work)
    assert not (work / "third").exists()


@pytest.mark.slow
def test_each_browsers_cause_is_named_without_the_noise(work):
    (broken := browser(work / "broken")).write_bytes(b"\0")
    said = pdf.write(work, ["index"], [browser(work / "first", NO_SANDBOX), broken]).splitlines()
    assert said == [
        f"{work / 'first'}:",
        "[1:1:FATAL:zygote_host_impl_linux.cc(132)] No usable sandbox!",
        "It ended with status 133 and wrote no readable PDF.",
        f"{broken}:",
        said[-1],
    ]
    assert "Exec format error" in said[-1]


@pytest.mark.slow
def test_a_long_tmpdir_has_room_for_a_socket_and_is_left_empty(work, monkeypatch):
    (long := work / ("x" * 120)).mkdir()
    monkeypatch.setenv("TMPDIR", str(long))
    bind = "import os, socket; socket.socket(socket.AF_UNIX).bind(os.environ['TMPDIR'] + '/SingletonSocket')"
    assert not print_with(work, f'"{sys.executable}" -c "{bind}" && {PRINT}')
    assert not names(long)


@pytest.mark.parametrize(("user", "has_sandbox"), [(0, False), (1000, True)])
def test_only_root_prints_without_a_sandbox(work, monkeypatch, user, has_sandbox):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setattr(worker.logging, "disable", lambda: None)  # the job runs in this process
    program = browser(work / "browser", f'echo "$@" > "$here/options"; {PRINT}')
    worker.print_pdf(program, work / "html" / "index.html", work / "leveltwo.pdf")
    assert ("--no-sandbox" not in (work / "options").read_text()) == has_sandbox


@pytest.mark.parametrize(
    "place",
    [
        "bin/google-chrome-stable",
        "bin/microsoft-edge",
        "local/Google/Chrome/Application/chrome.exe",
        "x86/Microsoft/Edge/Application/msedge.exe",
    ],
)
def test_a_browser_is_found_once_where_it_installs_itself(tmp_path, monkeypatch, place):
    monkeypatch.delenv("LEVELTWO_CHROMIUM", raising=False)
    for name, folder in {"PATH": "bin", "LOCALAPPDATA": "local", "PROGRAMFILES(X86)": "x86"}.items():
        (tmp_path / folder).mkdir()
        monkeypatch.setenv(name, str(tmp_path / folder))
    (tmp_path / "bin" / "chromium").symlink_to(browser(tmp_path / place))
    assert [path for path in pdf.browsers() if path.is_relative_to(tmp_path)] == [tmp_path / place]


def published(out, content=None):
    """A build, with a PDF of that content or with none."""
    with workspace(out) as work:
        (work / "html").mkdir()
        (work / "notebooks").mkdir()
        for place in PLACES if content else ():
            (work / place).write_text(content)
        publish(work, out)


def pdfs(folder):
    return {place: (folder / place).read_text() for place in PLACES if os.path.lexists(folder / place)}


@pytest.mark.parametrize("new", ["new", None])
class TestTheNextBuild:
    @pytest.fixture
    def out(self, tmp_path):
        published(tmp_path / "out", "old")
        return tmp_path / "out"

    def kept_by_the_next_build(self, out, new):
        published(out, new)
        assert pdfs(out) == (dict.fromkeys(PLACES, new) if new else {})
        return next(out.glob("kept/*"), None)

    def test_replaces_or_removes_our_pdf(self, out, new):
        assert not self.kept_by_the_next_build(out, new)

    @pytest.mark.parametrize("place", PLACES)
    def test_keeps_an_annotated_copy(self, out, new, place):
        (out / place).write_text("mine")
        assert pdfs(self.kept_by_the_next_build(out, new)) == {place: "mine"}

    @pytest.mark.parametrize("place", PLACES)
    @pytest.mark.parametrize("target", ["file", "folder", "nothing"])
    def test_keeps_a_link_and_does_not_follow_it(self, out, tmp_path, new, place, target):
        (tmp_path / "file").write_text("old")
        (tmp_path / "folder").mkdir()
        (out / place).unlink()
        (out / place).symlink_to(tmp_path / target)
        assert (self.kept_by_the_next_build(out, new) / place).readlink() == tmp_path / target
        assert (tmp_path / "file").read_text() == "old"
        assert not names(tmp_path / "folder") and not (tmp_path / "nothing").exists()

    def test_keeps_a_folder_of_that_name(self, out, new):
        (out / "leveltwo.pdf").unlink()
        (out / "leveltwo.pdf").mkdir()
        (out / "leveltwo.pdf" / "notes").write_text("mine")
        assert (self.kept_by_the_next_build(out, new) / "leveltwo.pdf" / "notes").read_text() == "mine"

    @pytest.mark.parametrize("listed", [True, False])
    def test_deletes_only_a_pdf_that_a_version_1_manifest_vouches_for(self, out, new, listed):
        (out / "html" / "leveltwo.pdf").unlink()
        files = {"html/leveltwo.pdf": hashlib.sha256(b"old").hexdigest()} if listed else {}
        (out / ".leveltwo-manifest.json").write_text(json.dumps({"version": 1, "files": files}))
        kept = self.kept_by_the_next_build(out, new)
        assert not kept if listed else pdfs(kept) == {"leveltwo.pdf": "old"}
