"""How a file was saved makes no difference, and files find each other from any folder."""

import pytest

import bt_ai
from bt_ai.runtime.brain import spec_of

TEXT = """agent: café
params:
  größe: 2.5
blackboard:
  x: 0
tree:
  sequence:
    - name: étape
      set:
        x: -größe * 2
"""
SAVED = {
    "utf-8 with a mark": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16 with no mark": TEXT.encode("utf-16-le"),
    "big-endian utf-16": TEXT.encode("utf-16-be"),
    "utf-32": TEXT.encode("utf-32"),
    "cp1252": TEXT.encode("cp1252"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "markers": f"%YAML 1.2\n---\n{TEXT}...\n---\n".encode(),
    "empty sections": f"uses:\nremember:\nsubtrees: {{}}\nbody: ~\ndoc:\n{TEXT}".encode(),
    "tabs after colons": TEXT.replace(": ", ":\t").replace("\ntree", "\n\t\ntree").encode(),
    "pasted spaces": TEXT.replace(" ", "\u00a0").replace("2.5", "2.5\u00a0\u200b").encode(),
    "a typographic minus": TEXT.replace("-g", "\u2212g").encode(),
    "decomposed accents": TEXT.replace("  größe", "  gro\u0308ße").encode(),
    "capitals": TEXT.replace("tree", "TREE").replace("name", "Name").replace("set", "SET").encode(),
    "a code fence": f"```yaml\n{TEXT}```\n".encode(),
    "smart quotes": TEXT.replace("étape", "“étape”").encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_file_loads_however_it_was_saved(tmp_path, data):
    (tmp_path / "a.yaml").write_bytes(data)
    tree = bt_ai.load(tmp_path / "a.yaml")
    brain = tree.brain()
    brain.tick()
    assert (tree.name, brain.branch, brain.blackboard) == ("café", "étape", {"x": -5})


def test_of_merged_mappings_own_keys_win_and_then_the_first_source():
    text = """
        agent: a
        blackboard:
          base: &base {hp: 1, mp: 1}
          a: &a {<<: *base}
          b: &b {<<: *base, hp: 2, xp: 2}
          both: {<<: [*a, *b], mp: 3}
          twice: {<<: *a, <<: *b}
        tree: idle
    """
    blackboard = bt_ai.loads(text).brain().blackboard
    assert blackboard["both"] == {"hp": 1, "mp": 3, "xp": 2}
    assert blackboard["twice"] == {"hp": 1, "mp": 1, "xp": 2}


def test_quoted_words_are_text_and_quoted_expressions_are_not():
    text = 'agent: a\nblackboard: {x: 2, mode: ""}\ntree: {set: {x: "max(x, 5)", mode: "on guard"}}'
    brain = bt_ai.loads(text).brain()
    brain.tick()
    assert brain.blackboard == {"x": 5, "mode": "on guard"}


def test_files_are_found_beside_the_file_that_names_them(tmp_path, monkeypatch):
    files = {
        "lib/my leaves.py": "import bt_ai\n@bt_ai.sense\ndef seven(agent):\n    return 7",
        "lib/moves.yaml": "uses: [./my leaves.py]\nsubtrees: {put: {tree: {set: {x: seven * k}}}}",
        "base.yaml": "agent: base\nuses: lib\\moves.yaml\nparams: {k: 1}\n"
        "blackboard: {x: 0}\ntree: put",
        "more/big.yaml": "agent: big\nextends: ../base.yaml\nparams: {k: 3}",
    }
    tmp_path /= "my game"
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path / "lib")
    tree = bt_ai.load("../more/big.yaml")
    brain = tree.brain()
    brain.tick()
    assert (tree.name, spec_of(tree).kind, brain.blackboard) == ("big", "base", {"x": 21})


def test_a_variant_may_extend_a_bundled_agent_but_not_invent_its_params():
    variant = "agent: mine\nextends: ripoff/tank.yaml\nparams: {attack_radius: 9}"
    assert bt_ai.loads(variant).brain().params["attack_radius"] == 9
    with pytest.raises(bt_ai.LoadError, match="Did you mean 'attack_radius'"):
        bt_ai.loads(variant.replace("attack_radius", "atack_radius"))


def test_a_file_that_extends_itself_is_refused(tmp_path):
    (tmp_path / "a.yaml").write_text("agent: a\nextends: a.yaml", encoding="utf-8")
    with pytest.raises(bt_ai.LoadError, match=r"a.yaml:2:10: error: a.yaml extends itself"):
        bt_ai.load(tmp_path / "a.yaml")
