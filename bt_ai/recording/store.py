"""A recording: one SQLite file of scenes and chunks, each chunk written in its own transaction.

Its tables keep the names that they have in version 1: `stages` and `reels`.
"""

from __future__ import annotations

import functools
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from bt_ai.errors import Error, UsageError
from bt_ai.files import replacing
from bt_ai.frames.frame import SceneInfo
from bt_ai.frames.packing import MOST_BYTES, VERSION, FormatError
from bt_ai.frames.scene_codec import decode_scene, encode_scene
from bt_ai.outputs import RECORDING, check_output
from bt_ai.recording.history import Chunk, History

SUFFIX = ".btr"
MOST_FILE_BYTES = 8_000_000_000
_MOST_CHUNKS = 2_000_000
_IN_USE = (5, 32)
"""What Windows says, among other things, of replacing a file that is open."""
_SQLITE = b"SQLite format 3\0"
_APPLICATION = b"btai"
_TABLES = (
    "CREATE TABLE stages (id INTEGER PRIMARY KEY, crc INTEGER, data BLOB)",
    "CREATE TABLE reels (first INTEGER PRIMARY KEY, last INTEGER, stage INTEGER, crc INTEGER, "
    "data BLOB)",
)


class RecordingError(Error):
    """A recording cannot be read or written."""


def is_recording(name: str | Path) -> bool:
    """Whether a name is meant as a recording's, rather than a scenario's."""
    path = Path(name)
    try:
        return path.suffix.lower() == SUFFIX or (path.is_file() and _head(path)[:16] == _SQLITE)
    except (OSError, ValueError):
        return False


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100)


class RecordingWriter:
    """Writes a History's chunks of frames to a recording file, as its sink.

    Once a write fails it keeps what it has, writes no more, and says why.
    """

    def __init__(
        self, path: Path, chunks: Iterable[Chunk], most_bytes: int = MOST_FILE_BYTES
    ) -> None:
        """The file takes the place of an earlier one only once it holds all of `chunks`."""
        self.path, self.failure = path, ""
        self._room = most_bytes
        self._scenes: dict[SceneInfo, int] = {}
        self._last = -1
        check_target(path)
        try:
            with replacing(path) as draft, closing(_connect(Path(draft.name))) as self._database:
                self._database.execute("PRAGMA page_size = 16384")  # each page costs a write
                self._database.execute("PRAGMA journal_mode = OFF")
                self._database.execute(f"PRAGMA application_id = {int.from_bytes(_APPLICATION)}")
                self._database.execute(f"PRAGMA user_version = {VERSION}")
                with self._database:
                    for table in _TABLES:
                        self._database.execute(table)
                    for chunk in chunks:
                        self._insert(chunk)
                        self._last = chunk.last
                # One left by a killed run would be played back into the new file.
                Path(f"{path.resolve()}-journal").unlink(missing_ok=True)
            self._database = _connect(path)
        except (sqlite3.Error, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            if getattr(error, "winerror", None) in _IN_USE and path.exists():
                reason = f"{reason}. If it is open in a debugger, close it or choose another name."
            raise RecordingError(f"cannot write {path}: {reason}") from None

    def write(self, chunk: Chunk) -> None:
        with self._transaction():
            if not self.failure:
                self._delete_after(chunk.first - 1)
                self._insert(chunk)
        if not self.failure:
            self._last = chunk.last

    def cut(self, tick: int) -> None:
        with self._transaction():
            if not self.failure:
                self._delete_after(tick)

    def close(self) -> None:
        self._database.close()

    def _delete_after(self, tick: int) -> None:
        if tick < self._last:
            self._database.execute("DELETE FROM reels WHERE first > ?", (tick,))
            self._database.execute("UPDATE reels SET last = ? WHERE last > ?", (tick, tick))

    def _insert(self, chunk: Chunk) -> None:
        if chunk.scene not in self._scenes:
            data = encode_scene(chunk.scene)
            row = self._database.execute(
                "INSERT INTO stages VALUES (NULL, ?, ?)", self._sized(data)
            )
            self._scenes = {
                **dict(list(self._scenes.items())[-8:]),
                chunk.scene: row.lastrowid or 0,
            }
        values = (chunk.first, chunk.last, self._scenes[chunk.scene], *self._sized(chunk.read()))
        self._database.execute("INSERT INTO reels VALUES (?, ?, ?, ?, ?)", values)

    def _sized(self, data: bytes) -> tuple[int, bytes]:
        self._room -= len(data)
        if self._room < 0:
            raise sqlite3.DataError("it has reached the largest size that a recording may have")
        return zlib.crc32(data), data

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._database:
                yield
        except sqlite3.Error as error:
            self.failure = (
                f"cannot write {self.path}: {error}. It is whole up to tick {self._last}."
            )


def check_target(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise RecordingError(f"cannot record to {path}: it is not an ordinary file")
    try:
        check_output(path, RECORDING)
    except UsageError as error:
        raise RecordingError(str(error)) from None


def uri_of(path: PurePath) -> str:
    """SQLite refuses a URI with an authority, so a Windows share's server goes in the path."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{'' if rest.startswith('/') else '//'}{rest}?mode=rw"


def _connect(path: Path) -> sqlite3.Connection:
    # Even a reader asks to write, to roll back a killed run's journal. SQLite settles for less.
    database = sqlite3.connect(uri_of(path.resolve()), uri=True, check_same_thread=False)
    try:
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 3 * MOST_BYTES)
        database.execute("PRAGMA trusted_schema = OFF")
        database.execute("PRAGMA synchronous = OFF")
    except sqlite3.Error:
        database.close()
        raise
    return database


def save(history: History, path: Path) -> None:
    history.seal()
    RecordingWriter(path, history.chunks).close()


class Recording:
    """A recording file that is open for reading.

    Its `history` reads each chunk when it is needed.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._check_head()
        with self._reading():
            self._database = _connect(self.path)
        try:
            with self._reading():
                self.history = History(self._chunks())
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def _check_head(self) -> None:
        try:
            head = _head(self.path) if self.path.is_file() or not self.path.exists() else b"?"
        except OSError as error:
            raise RecordingError(f"cannot read {self.path}: {error.strerror}") from None
        if len(head) < 100 and _SQLITE.startswith(head[:16]):
            raise RecordingError(f"{self.path} is empty or cut short. Copy or record it again.")
        if head[:16] != _SQLITE or head[68:72] != _APPLICATION:
            fix = f"Make one with: bt-ai run SCENARIO --record FILE{SUFFIX}"
            raise RecordingError(f"{self.path} is not a bt-ai recording. {fix}")
        if (version := int.from_bytes(head[60:64])) > VERSION:
            raise RecordingError(
                f"{self.path} has format version {version}, and this bt-ai reads up to {VERSION}. "
                "Upgrade bt-ai."
            )

    def _chunks(self) -> list[Chunk]:
        written = {sql for (sql,) in self._database.execute("SELECT sql FROM sqlite_master")}
        if not written.issuperset(_TABLES):  # a view by the same name could compute for ever
            raise FormatError("its tables are not a recording's")
        scenes: dict[int, SceneInfo] = {}
        chunks: list[Chunk] = []
        query = "SELECT first, last, stage FROM reels ORDER BY first LIMIT ?"
        for first, last, scene in self._database.execute(query, (_MOST_CHUNKS + 1,)).fetchall():
            if (
                type(last) is not int
                or not (chunks[-1].last if chunks else -1) < first <= last < 2**53
            ):
                raise FormatError("its ticks are out of order")
            if scene not in scenes:
                scenes[scene] = decode_scene(self._blob("stages WHERE id", scene))
            read = functools.partial(self._blob, "reels WHERE first", first)
            chunks.append(Chunk(first, last, scenes[scene], 0, read))
        if not 0 < len(chunks) <= _MOST_CHUNKS:
            raise FormatError("it holds no ticks, or too many")
        return chunks

    def _blob(self, place: str, key: int) -> bytes:
        with self._reading():
            rows = self._database.execute(f"SELECT crc, data FROM {place} = ?", (key,)).fetchall()
            crc, data = rows[0] if rows else (0, None)
            if not isinstance(data, bytes) or zlib.crc32(data) != crc:
                raise FormatError("a part is missing, or fails its checksum")
            return data

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise RecordingError(f"cannot read {self.path}: {error}") from None
        except (sqlite3.Error, FormatError, UnicodeError) as error:
            fix = "Copy or record it again."
            raise RecordingError(f"{self.path} is damaged or cut short: {error}. {fix}") from None
