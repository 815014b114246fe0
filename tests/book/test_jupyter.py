"""A downloaded chapter, in a real Jupyter window with no extension for MyST."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from .conftest import PATIENCE

RAW = r"\{[a-z:-]+\}`?|:::|\$|\(eq-|\\[a-z]{3,}|<div|\]\("


@pytest.fixture(scope="module")
def jupyter(html, tmp_path_factory):
    """The address of a server on a folder with the downloads, and with settings of its own."""
    home = tmp_path_factory.mktemp("jupyter")
    folder = shutil.copytree(html / "_sources", home / "downloads")
    settings = {
        "labconfig/page_config.json": {"disabledExtensions": {"jupyterlab-myst": True}},
        "@jupyterlab/notebook-extension/tracker.jupyterlab-settings": {"windowingMode": "none"},  # draw all
        "@jupyterlab/apputils-extension/notification.jupyterlab-settings": {"fetchNews": "false"},
    }
    for name, values in settings.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(json.dumps(values))
    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_SETTINGS_DIR"]
    command = [sys.executable, "-m", "notebook", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    with subprocess.Popen(command, cwd=folder, env=os.environ | dict.fromkeys(places, str(home))) as server:
        while not (found := list(home.glob("jpserver-*-open.html"))):
            assert server.poll() is None
            time.sleep(0.1)
        about = json.loads(found[0].with_name(f"jpserver-{server.pid}.json").read_text())
        yield f"{about['url']}notebooks/{{}}.ipynb?token={about['token']}"
        server.terminate()


@pytest.fixture
def window(browser, jupyter):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(PATIENCE)

    def open_notebook(name):
        page.goto(jupyter.format(name))
        page.wait_for_selector(".jp-MarkdownOutput h1")
        return page

    yield open_notebook
    page.close()


def prose(page):
    """What a reader sees of the Markdown, in cells and in outputs, once the maths is set."""
    text = """() => [...document.querySelectorAll('.jp-RenderedMarkdown')].map(part => {
        const copy = part.cloneNode(true);
        copy.querySelectorAll('pre, code, mjx-container').forEach(e => e.remove());
        return copy.textContent; }).join('\\n')"""
    page.wait_for_function(f"() => !({text})().includes('$')")
    return page.evaluate(text)


@pytest.mark.parametrize("name", ["setting", "theorem-2"])
def test_a_download_reads_in_plain_jupyter(window, name):
    page = window(name)
    expect(page.locator("strong", has_text="Solution.").last).to_be_attached(timeout=PATIENCE)
    assert not re.findall(RAW, prose(page))
    assert page.locator("mjx-container").count() > 50 and page.locator("mjx-merror").count() == 0
    assert all(text.strip() for text in page.locator(".jp-RenderedMarkdown a").all_text_contents())


def test_the_sentences_follow_a_rerun(window):
    page = window("theorem-2")
    expect(page.get_by_text("Now take λ = 0.1, which is above")).to_be_attached(timeout=PATIENCE)
    page.locator(".cm-line", has_text="lam = 0.1").click()
    page.keyboard.press("End")
    page.keyboard.type("e-2")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator("[data-command='runmenu:run-all'], [data-command='notebook:run-all-cells']").click()
    expect(page.get_by_text("so A2 fails at λ = 0.001.")).to_be_attached(timeout=PATIENCE)
    assert "Now take λ = 0.001, which is not above" in prose(page) and "take λ = 0.1," not in prose(page)


def test_a_link_in_a_download_leads_to_another_notebook(html):
    targets = set()
    for path in (html / "_sources").glob("*.ipynb"):
        targets.update(re.findall(r'href=\\"([\w.-]+)#', path.read_text(encoding="utf-8")))
    assert "claims.ipynb" in targets
    assert all((html / "_sources" / target).exists() for target in targets)
