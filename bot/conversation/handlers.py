"""Everything that answers a request, put together."""

from clozebot.bot.conversation.asking import Asking
from clozebot.bot.conversation.budget import Budget
from clozebot.bot.conversation.checking import Checking
from clozebot.bot.conversation.errands import Errands
from clozebot.bot.conversation.homework import Homework
from clozebot.bot.conversation.jobs import JobQueue
from clozebot.bot.conversation.making import Making
from clozebot.bot.conversation.objecting import Objecting
from clozebot.bot.conversation.own_data import OwnData
from clozebot.bot.conversation.practising import Practising
from clozebot.bot.conversation.quizzing import Quizzing
from clozebot.bot.conversation.reviewing import Reviewing
from clozebot.bot.conversation.roles import Roles
from clozebot.bot.conversation.shelf import Shelf
from clozebot.bot.conversation.teaching.assigning import Assigning
from clozebot.bot.conversation.teaching.desk import Desk
from clozebot.bot.conversation.teaching.drafting import Drafting
from clozebot.bot.conversation.teaching.editing import Editing
from clozebot.bot.conversation.teaching.exporting import Exporting
from clozebot.bot.conversation.teaching.importing import Importing
from clozebot.bot.conversation.teaching.reporting import Reporting
from clozebot.bot.conversation.teaching.roster import Roster
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.conversation.upkeep import Upkeep
from clozebot.bot.store import Store


class Handlers:
    def __init__(self, store: Store, tools: Toolbox, jobs: JobQueue | None = None) -> None:
        jobs = jobs or JobQueue()
        self.store, self.roles, self.errands = store, Roles(store), Errands(jobs)
        self.budget = Budget(store, self.roles, tools.llm, tools.daily_tokens)
        self.upkeep = Upkeep(store, jobs)
        homework = Homework(store, self.roles)

        self.quizzing = Quizzing(store, self.roles)
        self.practising = Practising(store)
        self.reviewing = Reviewing(store)
        self.objecting = Objecting(store)
        self.own_data = OwnData(store, jobs)

        self.desk = Desk(store, self.roles)
        self.assigning = Assigning(store, self.desk)
        self.drafting = Drafting(store, tools, self.desk, self.assigning)
        self.editing = Editing(store, tools, self.errands, self.desk, self.drafting)
        self.reporting = Reporting(store, self.desk)
        self.exporting = Exporting(tools, self.desk)
        self.roster = Roster(store, self.roles, self.own_data)

        self.shelf = Shelf(store, self.roles, self.drafting)
        self.making = Making(store, tools, jobs, self.shelf, homework, self.budget)
        self.checking = Checking(store, tools, jobs, self.desk, homework, self.budget)
        self.importing = Importing(store, self.roles, self.checking, self.drafting)
        self.asking = Asking(store, self.making, self.checking, homework, self.budget)
