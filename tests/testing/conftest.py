import pytest

from support.outside import Outside


@pytest.fixture
def outside(pytester, monkeypatch):
    return Outside(pytester, monkeypatch)


@pytest.fixture(params=["py_trees", "crowd"])
def arena(bt, request):
    return bt.stage("ripoff", empty=True, set={"rules.waves": []}, engine=request.param)
