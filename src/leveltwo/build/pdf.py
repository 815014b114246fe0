"""The whole book as one PDF, printed by the reader's own browser. It has what is open on each page."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from bs4 import BeautifulSoup

from leveltwo.build.publishing import BuildFailed

NAME = "leveltwo.pdf"
_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
_OPTIONS = """--headless --disable-background-networking --no-pdf-header-footer
    --generate-pdf-document-outline --virtual-time-budget=120000"""  # milliseconds in which MathJax works


def browser() -> str:
    named = os.environ.get("LEVELTWO_CHROMIUM")
    for path in filter(None, map(shutil.which, [named] if named else _BROWSERS)):
        return path
    raise ValueError("--pdf needs Chromium or Chrome. Install one, or put its path in LEVELTWO_CHROMIUM.")


def write(html: Path, chapters: list[str], program: str) -> None:
    """Print ``html/leveltwo.pdf``, and link the front page to it."""
    front = html / f"{chapters[0]}.html"
    pages: list[Any] = [
        BeautifulSoup((html / f"{name}.html").read_bytes(), "html.parser") for name in chapters
    ]
    articles = "".join(_article(page.article, name) for page, name in zip(pages, chapters, strict=True))
    contents = "".join(
        f'<li class="to-{head.name}"><a href="#{head.parent["id"]}">{head.decode_contents()}</a></li>'
        for page in pages
        for head in page.select("article section > :is(h1, h2)")
    )
    for script in pages[0].select("script:not([src*=mathjax], [src*=formulas], :-soup-contains(MathJax))"):
        script.decompose()
    title = pages[0].title.text.rpartition("— ")[2]
    (whole := html / "whole.html").write_text(
        f'<!DOCTYPE html><html lang="en" data-theme="light" class="whole">{pages[0].head}<body>'
        f'<main class="bd-main"><div class="bd-content"><nav><h1>{title}</h1>'
        "<p>This copy has what is open on each page of the book. The controls, the downloads and whatever "
        "the text calls folded are in the web version.</p><h2>Contents</h2>"
        f"<ul>{contents}</ul></nav>{articles}</div></main></body></html>",
        encoding="utf-8",
    )
    places = f"--user-data-dir={html.parent / 'browser'}", f"--print-to-pdf={html / NAME}", whole.as_uri()
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)  # or it would not start
    run = subprocess.run([program, *_OPTIONS.split(), *as_root, *places], capture_output=True, text=True)
    if run.returncode or not (html / NAME).exists():
        raise BuildFailed(f"{program} could not print the book:\n{run.stderr[-1000:]}")
    whole.unlink()
    link = f'</h1><p><a href="{NAME}">The whole book as one PDF</a></p>'.encode()
    start, mark, rest = front.read_bytes().partition(b"<article")
    front.write_bytes(start + mark + rest.replace(b"</h1>", link, 1))


def _article(article: Any, chapter: str) -> str:
    """Without its folds, whose anchors stay. Each id and each link gets the chapter's name in front."""
    for fold in article.select("details:not(details *), .headerlink"):
        for part in fold.select("[id]"):
            fold.insert_before(BeautifulSoup().new_tag("span", id=part["id"]))
        fold.decompose()
    for part in article.select("[id]:not(svg *)"):
        part["id"] = f"{chapter}--{part['id']}"
    for link in article.select("a[href]"):
        if not (address := urlsplit(link["href"])).scheme:
            link["href"] = f"#{Path(address.path).stem or chapter}--{address.fragment}"
    article["id"] = f"{chapter}--"
    return str(article)
