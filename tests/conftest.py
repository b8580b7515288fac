import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from fijibridge.cli.main import main

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("FIJIBRIDGE_DATA", ROOT.parent / "shared" / "data")).resolve()


@pytest.fixture(scope="session")
def samples():
    """Small files as ImageJ saves them."""
    return ROOT / "tests" / "data" / "imagej-files"


@pytest.fixture(scope="session")
def dataset():
    """Finds a data set whose terms keep it out of the repository, or skips the test."""

    def find(name):
        folder = DATA / name
        if not folder.is_dir():
            pytest.skip(f"the data set {name} is not in the folder that FIJIBRIDGE_DATA names")
        return folder

    return find


@pytest.fixture(scope="session")
def isbi(dataset):
    """The ISBI 2012 labels and probabilities, 20 x 512 x 512."""
    import tifffile

    return tuple(tifffile.imread(dataset("isbi2012") / name) for name in ("labels.tif", "probabilities.tif"))


@pytest.fixture(scope="session")
def fiji():
    """The Fiji that live tests run against."""
    if not os.environ.get("FIJIBRIDGE_FIJI"):
        pytest.skip("live test: FIJIBRIDGE_FIJI names no Fiji")
    return os.environ["FIJIBRIDGE_FIJI"]


@pytest.fixture
def cli():
    """Runs a command in this process. An exception that would print a traceback fails the test."""
    return lambda *arguments: CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False
    )


@pytest.fixture
def cli_json(cli):
    """Runs a command that must succeed, and returns its strict JSON."""

    def run(*arguments):
        result = cli(*arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))

    return run
