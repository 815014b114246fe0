import itertools

import pytest
from pytest import approx

import leveltwo as lt

from .conftest import on
from .test_proof_controls import swipe_up


def shown(page, name):
    text = page.inner_text(f"[data-shows={name}]")
    return float(text.replace(",", "").replace("−", "-").replace("∞", "inf"))


@on("index", "between-the-bounds")
def test_the_coin_shows_the_packages_entropies(page):
    sliders = [(0, 1, 0), (15, 1, 18), (3, 16, 9), (9, 7, 13), (15, 16, 0), (6, 0, 4)]
    for loss, reduction, positions in itertools.product(("brier", "log_loss"), ("mean", "sum"), sliders):
        page.select_option("[name=loss]", loss)
        page.select_option("[name=reduction]", reduction)
        for name, position in zip(("n", "lam", "heads"), positions, strict=True):
            page.fill(f"[name={name}]", str(position))
        n, lam, heads = (shown(page, name) for name in ("n", "lam", "heads"))
        counts = [n * heads, n * (1 - heads)]
        q = lt.minimise(counts, getattr(lt, loss), lam=lam, reduction=reduction).distribution
        assert shown(page, "entropy") == approx(q.differential_entropy() if lam else -float("inf"), abs=6e-4)
        assert shown(page, "bayes") == approx(
            lt.Dirichlet([1, 1]).update(counts).differential_entropy(), abs=6e-4
        )


@on("between-the-bounds")
def test_the_curves_coincide_wherever_the_caption_says(page):
    page.select_option("[name=loss]", "log_loss")
    assert "averaged with λ = 1/N or summed with λ = 1" in page.inner_text("#fig-gibbs figcaption")
    cases = [
        ("mean", 3, 7, 10, 0.1),
        ("mean", 5, 5, 50, 0.02),
        ("sum", 9, 10, 1000, 1),
        ("mean", 9, 7, 1000, 0.1),
    ]
    coincide = []
    for reduction, n_position, lam_position, n, lam in cases:
        page.select_option("[name=reduction]", reduction)
        page.fill("[name=n]", str(n_position))
        page.fill("[name=lam]", str(lam_position))
        assert (shown(page, "n"), shown(page, "lam")) == (n, lam)
        coincide.append(page.get_attribute("path.ours", "d") == page.get_attribute("path.bayes", "d"))
    assert coincide == [True, True, True, False]


@on("dirichlet")
def test_the_triangle_shows_the_packages_figures(page):
    pictures = set()
    for positions in [(0, 0, 0), (4, 4, 4), (16, 0, 8), (16, 16, 16)]:
        for k, position in enumerate(positions):
            page.fill(f"[name=alpha{k}]", str(position))
        q = lt.Dirichlet([shown(page, f"alpha{k}") for k in range(3)])
        assert shown(page, "entropy") == approx(q.differential_entropy(), abs=6e-4)
        assert [float(m) for m in page.inner_text("[data-shows=mean]")[1:-1].split(",")] == approx(
            q.mean, abs=6e-4
        )
        pictures.add(page.evaluate("document.querySelector('.explorer canvas').toDataURL()"))
    assert len(pictures) == 4


def test_keyboard_and_touch(visit):
    page = visit("index.html", has_touch=True)
    page.press("[name=n]", "ArrowRight")
    assert shown(page, "n") == 2000
    page.tap("[name=n]", position={"x": 3, "y": 15})
    assert shown(page, "n") == 1


@pytest.mark.parametrize("chapter", ["index", "dirichlet", "between-the-bounds"])
def test_a_still_figure_without_javascript(visit, chapter):
    assert visit(f"{chapter}.html", java_script_enabled=False).is_visible("[class*=tag_explorer] figure img")


@pytest.mark.parametrize(("chapter", "name"), [("index", "lam"), ("dirichlet", "alpha0")])
def test_a_scroll_that_starts_on_a_slider_changes_nothing(visit, chapter, name):
    page = visit(f"{chapter}.html", has_touch=True, is_mobile=True, viewport={"width": 390, "height": 664})
    slider, before = page.locator(f"[name={name}]"), page.inner_text(".explorer")
    assert swipe_up(page, slider) and page.inner_text(".explorer") == before
    slider.tap(position={"x": 20, "y": 10})
    assert page.inner_text(".explorer") != before
