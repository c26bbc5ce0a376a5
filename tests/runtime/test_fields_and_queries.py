"""Fields of the user's own objects, and queries over lists, on a lone Brain."""

import json
import os
from types import SimpleNamespace as Thing

import pytest

import bt_ai

SPRITES = [
    Thing(name=name, position=(x, 0), hp=hp)
    for name, x, hp in zip("abc", (9, 2, 5), (3, 8, 1), strict=True)
]


def value_of(text, leaves=(), head=""):
    agent = Thing(
        position=(0, 0), foes=SPRITES, gun=Thing(ammo=4, fire=print), kit={"keys": 2}, os=os
    )
    text = f"agent: a\n{head}\nremember: {{x: {json.dumps(text)}}}\ntree: idle"
    brain = bt_ai.loads(text, leaves=leaves).brain(agent)
    brain.tick(0.25)
    return brain.blackboard["x"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("self.gun.ammo + self.kit.keys", 6),
        ("best(self.foes).name", "b"),
        ("best(self.foes, lowest=it.hp).name", "c"),
        ("best(self.foes, where=it.hp > 2, within=5).name", "b"),
        ("best(self.foes, where=it.hp > 9).hp < 5", False),
        ("count(self.foes, where=it.hp < 5)", 2),
        ("select(self.foes, within=2)", SPRITES[1:2]),
        ("ring(self, 2, 4)", [(2, 0), (0, 2), (-2, 0), (0, -2)]),
        ("dt * 4", 1),
    ],
)
def test_values(text, value):
    assert value_of(text) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("self.gun.amo", "Did you mean 'ammo'"),
        ("self.gun.fire", "cannot be read"),
        ("self.os.environ", "of a module cannot be read"),
        ("best(wolf)", "a kind needs a world"),
        ("best([1, 2], within=3)", "needs positions"),
        ("places.exit * 1", "needs a scenario"),
    ],
)
def test_what_cannot_be_read_is_an_error_of_the_tick(text, message):
    with pytest.raises(bt_ai.TickError, match=message):
        value_of(text)


def test_a_private_field_is_refused_at_load():
    with pytest.raises(bt_ai.LoadError, match="private"):
        value_of("self.gun.__class__")


@pytest.mark.parametrize("name", ["best", "select", "count", "pick", "round", "ring", "append"])
def test_a_users_sense_wins_over_a_new_function(name):
    assert value_of(f"{name}(5)", [bt_ai.sense(name=name)(lambda agent, n: n + 1)]) == 6


@pytest.mark.parametrize("text", ["dt", "it", "places.exit", "paths.hall", "dt or it"])
def test_quoted_text_that_was_no_expression_stays_text(text):
    assert value_of(text) == text


def test_a_param_names_a_kind_for_a_users_sense():
    @bt_ai.sense
    def asked(agent, kind: bt_ai.Kind):
        return kind

    head = "params: {enemy: blue, wolf: 3}"
    assert value_of("[asked(enemy), asked(wolf), asked('enemy')]", [asked], head) == [
        "blue",
        "wolf",
        "enemy",
    ]


@pytest.mark.parametrize("text", ["dt", "round(1)", "self.gun.ammo"])
def test_a_leaf_that_takes_anything_still_gets_as_text_what_was_no_expression(text):
    got = []
    say = bt_ai.action(name="say")(lambda agent, **named: got.append(named["words"]))
    bt_ai.loads(f"agent: a\ntree: {{say: {{words: {text}}}}}", leaves=[say]).brain().tick()
    assert got == [text]


def test_a_python_leaf_can_give_why_its_own_reason():
    @bt_ai.condition
    def loaded(agent):
        return bt_ai.Explained(False, "the clip is empty")

    @bt_ai.action
    def reload(agent):
        yield bt_ai.Explained(None, "1 of 2 shells")
        return bt_ai.Explained(False, "it jammed")

    brain = bt_ai.loads(
        "agent: a\ntree: {selector: [loaded, reload]}", leaves=[loaded, reload]
    ).brain()
    brain.tick()
    assert brain.why().splitlines() == [
        "loaded failed: loaded was false: the clip is empty (<string>:2)",
        'reload is running: "1 of 2 shells" (<string>:2)',
    ]
    brain.tick()
    assert brain.why("reload") == 'reload failed: "it jammed" (<string>:2)'
