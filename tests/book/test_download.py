"""The buttons at the top of a page."""

import functools
import http.server
import importlib.util
import threading
from pathlib import Path

import pytest

from .conftest import on

ROOT = Path(__file__).parents[2]


def saved(page):
    page.locator(".dropdown-download-buttons > button").click()
    with page.expect_download() as started:
        page.locator(".btn-download-source-button").click()
    return started.value.suggested_filename, started.value.path().read_bytes()


@on("index", "theorem-2")
def test_the_notebook_is_saved_from_a_folder(page, html, chapter):
    notebook = html.parent / "notebooks" / f"{chapter}.ipynb"
    assert saved(page) == (notebook.name, notebook.read_bytes())


def test_the_notebook_is_saved_from_a_server(visit, html):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=html)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        download = saved(visit("symbols.html", f"http://127.0.0.1:{server.server_port}"))
        server.shutdown()
    assert download == ("symbols.ipynb", (html.parent / "notebooks" / "symbols.ipynb").read_bytes())


@pytest.mark.parametrize(
    ("address", "binder"),
    [
        ("https://github.com/owner/book", "gh/owner/book"),
        ("https://codeberg.org/owner/book", "git/https%3A%2F%2Fcodeberg.org%2Fowner%2Fbook"),
        (None, None),
    ],
)
def test_the_buttons_follow_the_address(address, binder):
    spec = importlib.util.spec_from_file_location("finish", ROOT / "book" / "_ext" / "finish.py")
    spec.loader.exec_module(finish := importlib.util.module_from_spec(spec))
    finish.repository = lambda: address
    finish.add_buttons(None, "theorem-2", "page.html", {"header_buttons": (buttons := [])}, tree=object())
    links = [address, f"https://mybinder.org/v2/{binder}/HEAD?urlpath=lab/tree/book/theorem-2.md"]
    assert [button["url"] for button in buttons] == (links if address else [])
