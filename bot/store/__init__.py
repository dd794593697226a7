"""What the bot remembers, in one SQLite file."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from clozebot.bot.store.assignments import Assignments
from clozebot.bot.store.checks import Checks
from clozebot.bot.store.database import Database, open_database
from clozebot.bot.store.erasure import Erasure
from clozebot.bot.store.events import Events
from clozebot.bot.store.exchanges import Exchanges
from clozebot.bot.store.members import Members
from clozebot.bot.store.mentions import Mentions
from clozebot.bot.store.objections import Objections
from clozebot.bot.store.orders import Orders
from clozebot.bot.store.progress import Progress
from clozebot.bot.store.quizzes import Quizzes
from clozebot.bot.store.recent import Recent
from clozebot.bot.store.records import Records
from clozebot.bot.store.reviews import Reviews
from clozebot.bot.store.students import Students
from clozebot.bot.store.teachers import Teachers
from clozebot.bot.store.tests import Tests
from clozebot.bot.store.times import Clock, utc_now
from clozebot.bot.store.usage import Usage
from clozebot.bot.store.verdicts import Verdicts


class Store:
    def __init__(self, database: Database, verdicts: Verdicts) -> None:
        self.now = database.now
        self.members = Members(database)
        self.tests = Tests(database)
        self.assignments = Assignments(database)
        self.students = Students(database)
        self.objections = Objections(database)
        self.quizzes = Quizzes(database)
        self.progress = Progress(database)
        self.reviews = Reviews(database)
        self.orders = Orders(database)
        self.checks = Checks(database)
        self.teachers = Teachers(database)
        self.recent = Recent(database)
        self.exchanges = Exchanges(database)
        self.mentions = Mentions(database)
        self.usage = Usage(database)
        self.events = Events(database)
        self.verdicts = verdicts
        self.records = Records(database)
        self.erasure = Erasure(database, verdicts)


@asynccontextmanager
async def open_store(path: Path, clock: Clock = utc_now) -> AsyncIterator[Store]:
    """Raises StoreError."""
    async with open_database(path, clock) as database:
        yield Store(database, Verdicts(path))
