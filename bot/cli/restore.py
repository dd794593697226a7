"""`clozebot restore`."""

from argparse import Namespace
from datetime import datetime
from pathlib import Path

from clozebot.bot.settings import load_settings
from clozebot.bot.store.backups import restore


def run(arguments: Namespace) -> None:
    database = load_settings().database
    aside = database.with_stem(f"replaced-{datetime.now():%Y-%m-%d-%H%M%S-%f}")
    had_one = restore(Path(arguments.file).expanduser(), database, aside)
    print(
        f"Restored {database}." + f" The database that was there is now {aside}: delete it when you are sure." * had_one
    )
