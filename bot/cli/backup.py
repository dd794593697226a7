"""`clozebot backup`."""

from argparse import Namespace
from datetime import datetime
from pathlib import Path

from clozebot.bot.settings import load_settings
from clozebot.bot.store.backups import back_up


def run(arguments: Namespace) -> None:
    target = Path(arguments.path).expanduser()
    if target.is_dir():
        target /= f"clozebot-{datetime.now():%Y-%m-%d-%H%M%S}.sqlite3"
    back_up(load_settings().database, target)
    print(target)
