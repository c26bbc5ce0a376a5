import pytest

from support.outside import Outside


@pytest.fixture
def outside(pytester):
    return Outside(pytester)


@pytest.fixture(params=["py_trees", "crowd"])
def arena(bt, request):
    return bt.stage("ripoff", empty=True, set={"rules.waves": []}, engine=request.param)
