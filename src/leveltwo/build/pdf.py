"""The whole book as one PDF, printed by the reader's own browser. It has what is open on each page."""

import os
import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from bs4 import BeautifulSoup

from leveltwo.build import processes
from leveltwo.build.publishing import PDF, say

_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "${PROGRAMFILES}/Google/Chrome/Application/chrome.exe",
    "${PROGRAMFILES(X86)}/Google/Chrome/Application/chrome.exe",
    "${LOCALAPPDATA}/Google/Chrome/Application/chrome.exe",
    "${PROGRAMFILES}/Microsoft/Edge/Application/msedge.exe",
    "${PROGRAMFILES(X86)}/Microsoft/Edge/Application/msedge.exe",
)
# Lines of a browser's log that would bury the cause: complaints about D-Bus, and stack traces.
_NOISE = re.compile(r"(?im)^(.*(dbus|to the bus)|#\d| |Traceback|\[end of stack).*\n")
_BOOK = """<!DOCTYPE html><html lang="en" data-theme="light" class="whole">
<title>leveltwo: an executable companion to Bengs, Hüllermeier and Waegeman (2022)</title>{head}<body>
<main class="bd-main"><div class="bd-content"><header class="title-page"><h1>leveltwo</h1>
<p class="subtitle">An executable companion to</p>
<p class="paper"><cite>Pitfalls of Epistemic Uncertainty Quantification through Loss Minimisation</cite></p>
<p>the NeurIPS 2022 paper of Viktor Bengs, Eyke Hüllermeier and Willem Waegeman</p>
<p class="authors">Written by the leveltwo developers</p>
<p class="imprint">This companion is independent. The paper's authors did not write it, and have not endorsed
it.<br>This copy has the text, the printed proofs and the results. The web version adds the controls, each
claim's formal statement and checks, and the code behind the figures and tables.<br>
<a href="#reproduce--this-build">This build</a> names the commit and the versions.</p></header>
<nav><h1>Contents</h1><ul>{contents}</ul></nav>{articles}</div></main></body></html>"""


def browsers() -> list[Path]:
    """The one in LEVELTWO_CHROMIUM, or else all that are installed, each under one of its names."""
    named = os.environ.get("LEVELTWO_CHROMIUM")
    paths = filter(None, map(shutil.which, [named] if named else map(os.path.expandvars, _BROWSERS)))
    if found := {os.path.realpath(path): Path(path).absolute() for path in paths}:
        return list(found.values())
    raise ValueError(
        "--pdf needs Chromium, Chrome or Edge, and found none"
        f"{f' at {named}' if named else ''}. Install one, or put its path in LEVELTWO_CHROMIUM."
    )


def write(work: Path, chapters: list[str], programs: list[Path]) -> str:
    """Print ``work/leveltwo.pdf`` with the first browser that can, and offer it on the front page.

    If none can, leave the pages as they were, and return why each failed.
    """
    html = work / "html"
    pdf = work / PDF
    causes = ""
    whole, front = html / "whole.html", html / f"{chapters[0]}.html"
    book = _one_page(html, chapters)
    for program in programs:
        say(f"Printing the PDF with {program}")
        if not (failure := _print(program, whole, book, pdf)):
            shutil.copy(pdf, html)
            link = f'</h1><p><a href="{PDF}">The whole book as one PDF</a></p>'.encode()
            start, mark, rest = front.read_bytes().partition(b"<article")
            front.write_bytes(start + mark + rest.replace(b"</h1>", link, 1))
            causes = ""
            break
        pdf.unlink(missing_ok=True)
        causes += f"{program}:\n{_NOISE.sub('', failure.output())[-1000:]}"
    whole.unlink()
    return causes


def _print(program: Path, page: Path, book: str, pdf: Path) -> processes.Job | None:
    """A browser cannot number the contents, so it prints twice: first to learn where each link leads.

    The numbers have their own column, and so move nothing. Returns the job that failed, if one did.
    """
    import pypdf

    numbers = ""
    for _ in "draft", "final":
        page.write_text(f"{book}<style>{numbers}</style>", encoding="utf-8")
        pdf.unlink(missing_ok=True)
        with processes.started("pdf", [[program, page, pdf]]) as printer:
            if failure := processes.wait(printer):
                return failure
        printed = pypdf.PdfReader(pdf)
        numbers = "".join(
            f'nav [href="#{name[1:]}"] {{ --page: {printed.get_destination_page_number(place)} }}'
            for name, place in printed.named_destinations.items()
        )
    return None


def _one_page(html: Path, chapters: list[str]) -> str:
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
    return _BOOK.format(head=pages[0].head, contents=contents, articles=articles)


def _article(article: Any, chapter: str) -> str:
    """The article without its folds and its words for the screen, whose anchors stay.

    Ids and links get the chapter's name in front.
    """
    for fold in article.select("details:not(details *), .headerlink, .on-screen"):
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
