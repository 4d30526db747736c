import json
import subprocess
import sys

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def meat():
    return pd.read_csv("data/tecator.csv", float_precision="round_trip")


@pytest.fixture(scope="session")
def spectra(meat):
    return meat.filter(like="x_")


@pytest.fixture
def command():
    """Runs the package's own command line, and returns what it prints."""

    def run(*arguments):
        words = [sys.executable, "-m", "foldspan", *map(str, arguments)]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture
def numbers():
    """A result, or the JSON of one, without the facts about the machine."""

    def of(result):
        content = json.loads(result) if isinstance(result, str) else result.to_dict()
        return {key: value for key, value in content.items() if key != "run"}

    return of
