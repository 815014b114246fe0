"""The whole book as one PDF. `make test-all` and `make pdf` print it."""

import re

import pytest

from .test_pages import CHAPTERS


@pytest.fixture(scope="module")
def pdf(html):
    assert (html.parent / "leveltwo.pdf").exists(), "this test needs the PDF: run `make pdf` first"
    return (html.parent / "leveltwo.pdf").read_bytes()


def test_it_is_short_and_the_front_page_links_to_it(html, pdf):
    assert len(CHAPTERS) < len(re.findall(rb"/Type /Page\b", pdf)) <= 120
    assert (html / "leveltwo.pdf").read_bytes() == pdf
    assert 'href="leveltwo.pdf"' in (html / "index.html").read_text(encoding="utf-8")


def test_links_reach_each_chapter_and_none_leads_to_a_file(pdf):
    targets = {name.decode().partition("--")[0] for name in re.findall(rb"/Dest /([\w-]+)", pdf)}
    assert targets == set(CHAPTERS)
    assert not re.findall(rb"/URI \(file:[^)]*", pdf)
