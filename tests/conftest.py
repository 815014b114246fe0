import signal
from pathlib import Path

import mpmath
import pytest
from hypothesis import settings

from leveltwo.cli import main

mpmath.mp.dps = 80
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).parent
# These import Playwright or z3, which `make test` does not install.
NEED_MORE = (TESTS / "book", TESTS / "proofs" / "test_fuzz.py")
collect_ignore = ["auditing/torch_losses.py", "proofs/fuzzing.py"]  # helpers, with no test or example
collect_ignore += ["paper/test_typesetting.py"]  # it needs TeX, and runs only if it is named


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests marked browser, torch or slow")


def pytest_ignore_collect(collection_path, config):
    return True if collection_path in NEED_MORE and not config.option.all else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items, config):
    for item in items:
        examples = item.dtest.examples if isinstance(item, pytest.DoctestItem) else []
        if any("import torch" in line.source for line in examples):
            item.add_marker("torch")
        if item.path.parent == TESTS / "book":
            item.add_marker("browser")
        if group := shared_work(item):
            item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=shared_work)
    if not config.option.all:
        left_out = {item for item in items if any(map(item.get_closest_marker, ("browser", "torch", "slow")))}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]


def shared_work(item):
    """Tests that share costly work run in a row, in one process: a page's load, or a claim's check."""
    if "loaded" in item.fixturenames:
        return item.callspec.params["chapter"]
    if {"jupyter", "running", "firefox", "pdf"} & set(item.fixturenames):
        return item.path.stem
    if "built" in item.fixturenames:
        return "small-book"
    return "claims" if item.get_closest_marker("claims") or "leveltwo.paper." in item.name else ""


def pytest_terminal_summary(terminalreporter, config):
    if not config.option.all:
        terminalreporter.write_line(
            "Left out: the tests of the built pages, which need Chromium; those that need PyTorch; and the "
            "slow cases.\n`make test-all` runs them too."
        )


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and returns its exit code, standard output and standard error."""

    def run(*arguments):
        before = signal.getsignal(signal.SIGTERM)
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        signal.signal(signal.SIGTERM, before)
        return code, *capsys.readouterr()

    return run
