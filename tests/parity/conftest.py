from dataclasses import replace

import pytest

from fijibridge import parity
from fijibridge.parity.recordings import write_recordings


@pytest.fixture(scope="session")
def recordings():
    """The packaged recordings, read once."""
    source = parity.recorded()
    return replace(source, answered=list(source.answered))


@pytest.fixture(scope="session")
def sample(recordings):
    """A twelfth of them, for tests of what surrounds the comparison."""
    return replace(recordings, answered=recordings.answered[::12])


@pytest.fixture(scope="session")
def sample_file(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("recordings") / "sample.jsonl.xz"
    write_recordings(path, sample.versions, sample.answered)
    return path


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
