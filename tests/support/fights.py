"""Small open worlds for tests of the perception, combat and controls packs."""

from support.worlds import simulate

ENGINES = ("py_trees", "crowd")


def arena(folder, agents, spawn, more="", uses="perception, combat", **options):
    """An agent with no tree stands idle. `spawn` lists items; in each the first word is a name."""
    files = {
        name: f"uses: [{uses}]\n{text}" + "\ntree: idle" * ("tree:" not in text)
        for name, text in agents.items()
    }
    items = []
    for item in spawn:
        name, _, rest = item.partition(" ")
        which = f"agent: {name}.yaml" if name in agents else f"kind: {name}"
        items.append(f"{{{which}, {'heading: 0, ' * ('heading' not in rest)}{rest}}}")
    return simulate(folder, files, more, spawn=f"[{', '.join(items)}]", **options)


def once(*leaves):
    return f"tree: {{sequence: [{', '.join(leaves)}, idle]}}"


def keys(sim, id, *names):
    board = sim.entity(id).blackboard
    return board[names[0]] if len(names) == 1 else tuple(board[name] for name in names)
