"""Real faults for a database file."""

import sqlite3
from contextlib import closing, contextmanager


@contextmanager
def locked(path, *, for_readers_too=False):
    """As when someone leaves a transaction open in another program."""
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE;" * for_readers_too + "BEGIN EXCLUSIVE")
        yield


def ask(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql).fetchall()


def is_sound(path):
    return ask(path, "PRAGMA integrity_check") == [("ok",)] and not ask(path, "PRAGMA foreign_key_check")
