"""Finished runs, kept in SQLite as they come, so that a sweep goes on where it stopped."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bt_ai.errors import UsageError
from bt_ai.sweep.grid import Job
from bt_ai.sweep.inputs import changed_input
from bt_ai.sweep.rows import Result, Results

_APPLICATION = 0x62747377  # "btsw"
_VERSION = 1
_CREATE = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS runs (
        plan TEXT, point TEXT, seed INTEGER, ticks INTEGER, over INTEGER, digest TEXT, metrics TEXT,
        PRIMARY KEY (plan, point, seed)
    ) WITHOUT ROWID;
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {_VERSION};
    COMMIT;
"""
# Added to version 1 as it is opened. An older bt-ai passes them over.
_EXTEND = """
    CREATE TABLE IF NOT EXISTS inputs (
        plan TEXT, name TEXT, hash TEXT, PRIMARY KEY (plan, name, hash)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS extras (
        plan TEXT, point TEXT, seed INTEGER, timed_out INTEGER, details TEXT,
        PRIMARY KEY (plan, point, seed)
    ) WITHOUT ROWID;
"""


class Store:
    """The kept runs of one plan, and the files that they read."""

    def __init__(self, database: sqlite3.Connection, plan: str) -> None:
        self._database, self._plan = database, plan

    def results(self, jobs: Iterable[Job]) -> Results:
        query = """
            SELECT point, seed, ticks, over, digest, metrics, timed_out, details
            FROM runs LEFT JOIN extras USING (plan, point, seed) WHERE plan = ?
        """
        rows = self._database.execute(query, [self._plan])
        kept = {
            (point, seed): Result(
                ticks, bool(over), digest, json.loads(metrics), "", bool(timed_out), details or ""
            )
            for point, seed, ticks, over, digest, metrics, timed_out, details in rows
        }
        return {job: kept[key] for job in jobs if (key := _key(job)) in kept}

    def add(self, job: Job, result: Result) -> None:
        """Keeps a run. A failure is not kept, since it may have been the machine's fault."""
        if result.error:
            return
        run = (self._plan, *_key(job))
        values = (result.ticks, result.over, result.digest, json.dumps(result.metrics))
        inputs = [(self._plan, json.dumps(name), hash) for name, hash in result.inputs.items()]
        with self._transaction() as database:
            database.execute("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", (*run, *values))
            extras = (*run, result.timed_out, result.details)
            database.execute("REPLACE INTO extras VALUES (?, ?, ?, ?, ?)", extras)
            database.executemany("REPLACE INTO inputs VALUES (?, ?, ?)", inputs)

    def changed_file(self) -> str | None:
        """A file that the kept runs read, and that is no longer as it was."""
        inputs: dict[str, set[str]] = {}
        query = "SELECT name, hash FROM inputs WHERE plan = ?"
        for name, hash in self._database.execute(query, [self._plan]):
            inputs.setdefault(json.loads(name), set()).add(hash)
        return changed_input(inputs)

    def forget(self) -> None:
        with self._transaction() as database:
            for table in ("runs", "extras", "inputs"):
                database.execute(f"DELETE FROM {table} WHERE plan = ?", [self._plan])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield self._database


@contextmanager
def open_store(path: Path, plan: str) -> Iterator[Store]:
    """The runs of the plan with this fingerprint."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchall():
                database.executescript(_CREATE)
            (application,) = database.execute("PRAGMA application_id").fetchone()
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if application != _APPLICATION:
                raise sqlite3.DatabaseError("it is not a store of sweeps")
            if version > _VERSION:
                raise sqlite3.DatabaseError("a newer bt-ai wrote it")
            database.executescript(_EXTEND)
            yield Store(database, plan)
    except sqlite3.Error as error:
        fix = "Name another file with --store."
        raise UsageError(f"cannot keep the runs in {path}: {error}. {fix}") from None


def _key(job: Job) -> tuple[str, int]:
    return json.dumps(dict(job.point), sort_keys=True), job.seed
