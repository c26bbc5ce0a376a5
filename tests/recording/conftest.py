import pytest

from support.sessions import yard_in


@pytest.fixture
def yard(tmp_path, monkeypatch):
    yield from yard_in(tmp_path, monkeypatch)
