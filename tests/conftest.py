import os
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import beliefnet as bn
from beliefnet.cli import main
from tests import serving

# The tests already fill the cores, and idle BLAS threads spin. Workers and servers start after this, and inherit it.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(params=["compiled", "pgmpy"])
def engine(request):
    return request.param


@pytest.fixture(autouse=True)
def _default_memory_limit():
    yield
    bn.set_memory_limit()


@pytest.fixture
def public_data():
    """A folder of other people's files, which the project does not hold."""
    if "BELIEFNET_TEST_DATA" not in os.environ:
        pytest.skip("BELIEFNET_TEST_DATA does not name the folder of public test files")
    return Path(os.environ["BELIEFNET_TEST_DATA"])


@pytest.fixture
def run(capsys):
    """Run the command line, and return its exit code, output and errors."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def browser():
    if not serving.chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield serving.launch(playwright, "--disable-gpu", "--disable-software-rasterizer")  # emulating a GPU is slow
