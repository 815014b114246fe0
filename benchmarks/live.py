"""Python in the page, beside this interpreter and beside the same page without it. It needs `make live`."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from pages import HTML, READY

from leveltwo.build import pdf

_PAGES = ("dirichlet", "theorem-1", "theorem-2", "theorem-3", "regression")
_RUNS, _LOADS = 3, 20
_TAGS = re.compile(r"<link [^>]*live/live[^>]*>|<script [^>]*live/live[^>]*></script>")
# Presses the last Run. Gives the seconds until the page's first output, and until that cell has finished.
_RUN = """() => new Promise((resolve, reject) => {
    const [began, bar] = [performance.now(), [...document.querySelectorAll(".live-bar")].at(-1)];
    let first;
    new MutationObserver(() => {
        const [seconds, status] = [(performance.now() - began) / 1000, bar.lastChild.textContent];
        if (document.querySelector(".live-output pre")) first ??= seconds;
        if (status.startsWith("Ran in")) resolve([first, seconds]);
        else if (!status.endsWith("…")) reject(new Error(status));
    }).observe(document.querySelector("article"), {childList: true, subtree: true});
    bar.firstChild.click();
})"""


def _opened(browser: Any, path: Path) -> Any:
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.goto(path.as_uri())
    return page


def _load(browser: Any, path: Path) -> float:
    with _opened(browser, path) as page:
        return page.evaluate(READY) / 1000


def _runs(browser: Any, path: Path) -> dict[str, float]:
    with _opened(browser, path) as page:
        page.wait_for_selector(".live-bar")
        boxes = page.locator(".live textarea")
        code = "\n".join(box.input_value() for box in boxes.all())
        first, whole = page.evaluate(_RUN)
        boxes.last.fill("print(1)")
        _, rerun = page.evaluate(_RUN)
    began = perf_counter()
    subprocess.run([sys.executable, "-X", "utf8", "-c", code], check=True, capture_output=True)
    return {"first_output": first, "all_cells": whole, "installed": perf_counter() - began, "rerun": rerun}


def run() -> list[dict[str, str | float]]:
    from playwright.sync_api import sync_playwright

    megabytes = sum(path.stat().st_size for path in (HTML / "_static" / "live").iterdir()) / 1e6
    results: list[dict[str, str | float]] = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        html = shutil.copytree(HTML, Path(folder, "html"))
        browser = playwright.chromium.launch(executable_path=pdf.browsers()[0])
        for name in _PAGES:
            live, still = html / f"{name}.html", html / f"{name}-still.html"
            still.write_text(_TAGS.sub("", live.read_text(encoding="utf-8")), encoding="utf-8")
            runs = [_runs(browser, live) for _ in range(_RUNS)]
            pairs = [(live, still)[:: (-1) ** turn] for turn in range(_LOADS)]  # each goes first in turn
            loads = [{path: _load(browser, path) for path in pair} for pair in pairs]
            ratio = median(seconds[live] / seconds[still] for seconds in loads)
            medians = {key: median(one[key] for one in runs) for key in runs[0]}
            results.append({"page": name, **medians, "load_ratio": ratio, "megabytes": megabytes})
    return results
