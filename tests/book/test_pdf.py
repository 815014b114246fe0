"""The whole book as one PDF. `make test-all` and `make pdf` print it."""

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
