from pathlib import Path

import pytest

from bt_ai import UsageError
from bt_ai.session.commands import Reload, Seek, Step
from support.sessions import GUARD, do, update_until


def test_saving_a_file_swaps_the_tree_and_keeps_the_state(yard):
    session = yard.open(ticks=55, watch_files=True)
    scene = session.frame.scene
    draft = Path("guard.yaml").read_text(encoding="utf-8").replace("name: rest", "name: doze")
    yard.write("draft.tmp", draft).replace("guard.yaml")
    update_until(session, lambda: session.frame.scene is not scene)
    assert session.frame.archetype_of(GUARD).branches == ("chase", "doze")
    assert "chase is running: distance" in session.why(GUARD, 1)
    assert session.why(GUARD, 5) == "doze is new, and has not been ticked yet"
    assert do(session, Step(2)).record_of(GUARD).blackboard == {"alarms": 1}
    assert do(session, Seek(3)).frame.branch_of(GUARD) == "rest"


def test_a_broken_save_shows_its_error_and_keeps_the_old_tree_until_it_is_mended(yard):
    session = yard.open(ticks=5, watch_files=True)
    yard.edit("guard.yaml", "< sight", "< sihgt")
    update_until(session, lambda: "Did you mean 'sight'?" in session.status.load_error)
    assert "guard.yaml:11" in session.take_notices()[-1].text
    assert do(session, Step(50)).frame.branch_of(GUARD) == "chase"
    yard.edit("guard.yaml", "< sihgt", "< sight / 10")
    update_until(session, lambda: not session.status.load_error)
    session.take_notices()
    assert do(session, Step()).frame.branch_of(GUARD) == "rest"


def test_a_reload_in_the_past_decides_the_same_moment_anew(yard):
    session = do(yard.open(ticks=100), Seek(51))
    yard.edit("guard.yaml", "< sight", "< sight - 10")
    assert do(session, Reload(), Step()).frame.branch_of(GUARD) == "rest"


def test_a_broken_save_in_the_past_keeps_the_future(yard):
    session = do(yard.open(ticks=20), Seek(5))
    yard.edit("guard.yaml", "tree:", "tree: [")
    session.send(Reload())
    session.run_until_idle()
    assert (session.status.last, bool(session.status.load_error)) == (20, True)


def test_a_session_gives_the_text_of_its_own_files_as_they_are_now_and_of_no_others(yard):
    session = yard.open()
    (file,) = (name for name in session.frame.scene.sources if name.endswith("guard.yaml"))
    yard.edit("guard.yaml", ": rest", ": doze")
    assert "doze" in session.source(file)
    with pytest.raises(UsageError, match="not one of"):
        session.source(str(yard.write("other.yaml", "secret")))
