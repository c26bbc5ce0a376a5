"""Every node, leaf and subtree that could be added to an agent's tree, and a search of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bt_ai.authoring.editing import words
from bt_ai.authoring.editing.agent_files import AgentFiles
from bt_ai.authoring.inventory import Inventory
from bt_ai.declarations.leaves import Leaf
from bt_ai.language.agent.grammar import CORE_NODES
from bt_ai.language.agent.spec import AgentSpec


class Offer(NamedTuple):
    """A node, leaf or subtree that the editor's palette offers, with its documentation."""

    word: str
    origin: str
    """`core`, `subtree`, `yours`, or a pack's name."""
    doc: str
    signature: str = ""

    @property
    def holds_nodes(self) -> bool:
        return words.is_parent(self.word)


def leaves_on_offer(agent: AgentSpec) -> list[tuple[Leaf, str]]:
    """The agent's own leaves and then those of all installed packs, each with its origin."""
    installed = Inventory()
    installed.add_installed()
    # A pack that brings no entities or rules of its own suits any game, so it comes first.
    packs = sorted(installed.packs, key=lambda pack: bool(pack.rules or pack.playable))
    found = {name: (leaf, "yours") for name, leaf in agent.leaves.items()}
    for pack in (*agent.packs, *packs):
        for name, leaf in pack.leaves.items():
            if name not in found or found[name] == (leaf, "yours"):
                found[name] = (leaf, pack.name)
    return [(leaf, origin) for leaf, origin in found.values() if not leaf.is_private]


def offers(agent: AgentSpec, files: AgentFiles) -> list[Offer]:
    found = {word: Offer(word, "core", core.doc) for word, core in CORE_NODES.items()}
    for name, home in files.subtrees.items():
        params = home.get(("subtrees", name, "params"))
        signature = f"{name}({', '.join(params.keys)})" if params else ""
        found[name] = Offer(name, "subtree", home.written(("subtrees", name, "doc")), signature)
    for leaf, origin in leaves_on_offer(agent):
        if leaf.as_node and (leaf.name not in found or origin == "yours"):
            found[leaf.name] = Offer(
                leaf.name, origin, " ".join(leaf.doc.split()), leaf.signature()
            )
    return list(found.values())


def search(among: Iterable[Offer], text: str) -> Sequence[Offer]:
    """The offers that match, best first: by the whole word, its start, a part, or its doc."""
    sought = text.strip().casefold()

    def rank(offer: Offer) -> int:
        word, joined = offer.word.casefold(), sought.replace(" ", "_")
        about = f"{word} {offer.origin} {offer.doc}".casefold()
        tests = (word == joined, word.startswith(joined), joined in word)
        return [*tests, all(part in about for part in sought.split()), True].index(True)

    return sorted((offer for offer in among if rank(offer) < 4), key=rank)
