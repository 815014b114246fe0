"""The live cells and the proofs' controls in Firefox, which Mozilla's Marionette drives."""

import random
import shutil
import socket
from types import SimpleNamespace

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from leveltwo.paper.appendix.index import CLAIMS

from .conftest import PATIENCE
from .test_live import IDLE, built_cells
from .test_proof_controls import PROOFS, SHAKE, agrees_with_at


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    assert path, "these tests need firefox-esr or firefox on the PATH"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = str(tmp_path_factory.mktemp("firefox"))
    offline = {"network.dns.disabled": True}
    driver = Marionette(bin=path, port=port, headless=True, prefs=offline, workspace=folder, gecko_log=folder)
    driver.start_session()
    yield driver
    driver.cleanup()


def wait_until(firefox, condition):
    Wait(firefox, timeout=PATIENCE / 1000).until(lambda _: firefox.execute_script(f"return {condition}"))


def test_a_live_cell_stops_and_then_gives_what_the_build_gave(firefox, html):
    firefox.navigate((html / "theorem-2.html").as_uri())
    wait_until(firefox, "!!document.querySelector('.live-bar')")
    cells = firefox.find_elements(By.CSS_SELECTOR, ".cell.live")
    run, stop, reset, _ = cells[-1].find_elements(By.CSS_SELECTOR, ".live-bar button")

    cells[-1].find_element(By.TAG_NAME, "textarea").send_keys("\ndisplay(entropy / 2)\nwhile True: pass")
    run.send_keys(" ")
    wait_until(firefox, "!!document.querySelector('.live-output mjx-mfrac')")
    stop.send_keys(" ")
    assert cells[-1].find_element(By.CLASS_NAME, "live-status").text == "Stopped."
    reset.send_keys(" ")
    run.send_keys(" ")
    wait_until(firefox, IDLE)
    shown = [cell.find_element(By.CLASS_NAME, "live-output").get_property("textContent") for cell in cells]
    assert shown == [printed for _, printed in built_cells(html, "theorem-2")]


@pytest.mark.parametrize("id", PROOFS)
def test_the_controls_agree_with_at(firefox, html, id):
    def evaluate(function, *arguments):
        return firefox.execute_script(f"return ({function})(...arguments)", arguments)

    firefox.navigate((html / f"{CLAIMS[id].chapter}.html").as_uri())
    wait_until(firefox, "!!document.querySelector('.proof-panel')")
    source, verdicts = random.Random(0), set()
    for _ in range(10):
        evaluate(SHAKE, [[source.random(), source.random()] for _ in range(12)])
        if "at least" not in firefox.find_element(By.CSS_SELECTOR, ".proof-panel [role=status]").text:
            verdicts |= {row.holds for row in agrees_with_at(SimpleNamespace(evaluate=evaluate), id).lines}
    assert True in verdicts
