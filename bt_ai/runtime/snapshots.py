"""The header that every snapshot has, and the checks made when one is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from bt_ai.errors import SnapshotError
from bt_ai.language import editions
from bt_ai.language.diagnostics import LoadError

VERSION = 2
"""Version 2 names the fields of a node's state, and adds locals and messages."""


class _Loaded(Protocol):
    """An agent's spec or a scenario's."""

    @property
    def sources(self) -> Mapping[str, str]: ...


Spec = TypeVar("Spec", bound=_Loaded)


def envelope(what: str, files: Iterable[str] = ()) -> dict[str, Any]:
    """`files` are those that were loaded. If any is bundled, their edition is noted."""
    header, edition = {"format": f"bt-ai {what}", "version": VERSION}, editions.edition_of(files)
    return header | {"edition": edition} if edition else header


def spec_for(data: Any, what: str, loaded: Spec, read: Callable[[], Spec]) -> Spec | None:
    """The files read again in the snapshot's edition, or None if `loaded` will do."""
    with reading(data, what):
        wanted = str(data.get("edition", editions.FIRST))
    if editions.edition_of(loaded.sources) in (None, wanted):
        return None
    if wanted not in editions.KNOWN:
        raise SnapshotError(
            f"the snapshot was taken with the bundled files of bt-ai {wanted}. Upgrade bt-ai."
        )
    try:
        with editions.reading(wanted):
            return read()
    except LoadError:  # the user's files need today's, so the snapshot must fit those
        return None


@contextmanager
def reading(data: Any, what: str) -> Iterator[None]:
    """Checks the envelope, and turns whatever a damaged snapshot causes into a SnapshotError."""
    if isinstance(data, str | bytes):
        raise SnapshotError("this is text, not a snapshot. Pass it through json.loads first.")
    if not isinstance(data, dict) or str(data.get("format")) != f"bt-ai {what}":
        raise SnapshotError(f"this is not a snapshot of a {what}. Pass what snapshot() returned.")
    if str(data.get("version")) not in map(str, range(1, VERSION + 1)):
        raise SnapshotError(
            f"the snapshot has format version {data.get('version')!r}, and this bt-ai reads "
            f"versions up to {VERSION}. Upgrade bt-ai."
        )
    try:
        yield
    except SnapshotError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as e:
        raise SnapshotError(f"the snapshot is damaged ({type(e).__name__}: {e})") from e
