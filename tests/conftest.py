import os
import signal
from importlib.util import find_spec

import mpmath
import pytest
from hypothesis import settings

from leveltwo.cli import main

mpmath.mp.dps = 80
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """PyTorch is optional. Without it, what needs it is skipped, or fails if it is required."""
    if find_spec("torch") or os.environ.get("LEVELTWO_REQUIRE_TORCH"):
        return
    for item in items:
        examples = item.dtest.examples if isinstance(item, pytest.DoctestItem) else []
        if item.get_closest_marker("torch") or any("import torch" in line.source for line in examples):
            item.add_marker(pytest.mark.skip("PyTorch is not installed: .venv/bin/pip install torch"))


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
