"""The whole book as one PDF. `make test-all` and `make pdf` print it."""

import re
from unicodedata import normalize

import pypdf
import pytest

from .test_pages import CHAPTERS


@pytest.fixture(scope="module")
def pdf(html):
    assert (html.parent / "leveltwo.pdf").exists(), "this test needs the PDF: run `make pdf` first"
    return pypdf.PdfReader(html.parent / "leveltwo.pdf", strict=True)


def test_it_is_short_and_the_front_page_links_to_it(html, pdf):
    assert len(CHAPTERS) < len(pdf.pages) < 130
    assert (html / "leveltwo.pdf").read_bytes() == (html.parent / "leveltwo.pdf").read_bytes()
    assert 'href="leveltwo.pdf"' in (html / "index.html").read_text(encoding="utf-8")


def test_links_reach_each_chapter_and_none_leads_to_a_file(pdf):
    links = [link.get_object() for page in pdf.pages for link in page.annotations or []]
    targets = {link["/Dest"] for link in links if "/Dest" in link}
    assert targets <= set(pdf.named_destinations)
    assert {name.removeprefix("/").partition("--")[0] for name in targets} == set(CHAPTERS)
    assert not [link for link in links if "/A" in link and link["/A"]["/URI"].startswith("file:")]


@pytest.fixture(scope="module")
def texts(pdf):
    """Of each page, without ligatures, its number, or spaces, which extraction guesses."""
    return [
        re.sub(rf"\s|^{n}$", "", normalize("NFKC", page.extract_text()), flags=re.M)
        for n, page in enumerate(pdf.pages, 1)
    ]


def headings(outline):
    for item in outline:
        yield from headings(item) if isinstance(item, list) else [item]


def test_the_contents_have_the_pages_of_the_bookmarks(pdf, texts):
    assert "Pitfalls" in texts[0] and "didnotwriteit" in texts[0] and texts[1].startswith("Contents")
    chapters = pdf.outline[2:]
    listed = [x for item in chapters for x in (item if isinstance(item, list) else [item])]
    expected = [
        f"{x.title}{pdf.get_destination_page_number(x) + 1}" for x in listed if not isinstance(x, list)
    ]
    assert len(expected) > 100 and texts[1] == "Contents" + re.sub(r"\s", "", "".join(expected))


def test_no_bookmark_is_doubled_and_no_heading_ends_a_page(pdf, texts):
    for heading in headings(pdf.outline):
        assert not re.fullmatch(r"(.+?)\s*\1", heading.title)
        assert not texts[pdf.get_destination_page_number(heading)].endswith(heading.title.replace(" ", ""))


def test_it_has_the_added_hypotheses_and_points_to_no_button(texts):
    whole = "".join(texts)
    assert "Addedhypothesis:everycoordinateof" in whole and "Addedhypothesis:themeanstaysthesame" in whole
    assert not re.findall(r"(?i).{20}(?:button|Unfoldthe|Brokenhypothesis|foldedcell|slider)", whole)
