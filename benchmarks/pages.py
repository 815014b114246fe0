"""How long each page with proofs takes to set its formulas, beside the front page. It needs a built book."""

from pathlib import Path
from statistics import median

from leveltwo.build import pdf

HTML = Path(__file__).parents[1] / "_build" / "html"
_PAGES = (
    "index",
    "theorem-1",
    "theorem-2",
    "theorem-3",
    "setting",
    "dirichlet",
    "between-the-bounds",
    "measures",
    "claims",
)
_ROUNDS = 7
READY = "async () => { await MathJax.startup.promise; await document.fonts.ready; return performance.now(); }"


def run() -> list[dict[str, str | float]]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=pdf.browsers()[0])

        def load(name: str) -> tuple[float, int]:
            with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
                page.goto((HTML / f"{name}.html").as_uri())
                return page.evaluate(READY) / 1000, page.locator("mjx-container").count()

        rounds = [[load(name) for name in _PAGES] for _ in range(_ROUNDS)]  # in turns
    return [
        {"page": name, "seconds": median(seconds for seconds, _ in loads), "formulas": loads[0][1]}
        for name, loads in zip(_PAGES, zip(*rounds, strict=True), strict=True)
    ]
