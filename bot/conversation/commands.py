"""The commands, as every front offers them."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from clozebot.bot.classroom.recipes import OPTION_COUNTS
from clozebot.bot.conversation.requests import Command, Upload
from clozebot.bot.library import LEVELS
from clozebot.tools.export import FORMATS
from clozebot.tools.generate import wishes


class OptionKind(Enum):
    NUMBER = auto()
    TEXT = auto()
    CHOICE = auto()
    FILE = auto()
    PERSON = auto()


class Option(NamedTuple):
    """Every option may be left out. Numbers, text and choices arrive as the command's argument, in this order."""

    name: str
    summary: str
    kind: OptionKind
    choices: tuple[str, ...] = ()
    is_named: bool = False
    """It stands in the argument as name=value."""

    @property
    def usage(self) -> str:
        if self.is_named:
            return f"[{self.name}={'|'.join(self.choices) or '…'}]"
        return f"[{'|'.join(self.choices) if 0 < len(self.choices) <= _LISTED_CHOICES else self.name}]"


class CommandInfo(NamedTuple):
    name: str
    summary: str
    options: tuple[Option, ...] = ()
    is_for_teachers: bool = False

    @property
    def usage(self) -> str:
        return " ".join([self.name, *(option.usage for option in self.options if option.kind is not OptionKind.FILE)])


_LISTED_CHOICES = 5
_PASSAGE_FILE = Option("file", "A .txt, .md, .docx or .pdf file (without one, a form opens)", OptionKind.FILE)
_TEST_FILE = Option("file", "A test with its options (without one, a form opens)", OptionKind.FILE)
_ITEM = Option("number", "The item's number", OptionKind.NUMBER)
_CHANGE_A_LIST = (
    Option("change", "What to do", OptionKind.CHOICE, ("add", "remove")),
    Option("person", "Whom to add or remove", OptionKind.PERSON),
)
_FOR_EVERYONE = (
    CommandInfo(
        "make",
        "Make a test from a passage or a file",
        (
            Option("gaps", "How many gaps (default: one per 40 words)", OptionKind.NUMBER),
            _PASSAGE_FILE,
            Option("level", "The hardest CEFR level for an option", OptionKind.CHOICE, wishes.LEVELS),
            Option("options", "Options for each gap (default: 4)", OptionKind.CHOICE, OPTION_COUNTS, is_named=True),
            Option("mix", "Long-inference items only, or an exam's mix", OptionKind.CHOICE, wishes.MIXES),
            Option("words", "Words to test, with commas between them", OptionKind.TEXT, is_named=True),
        ),
    ),
    CommandInfo("assess", "See how well a passage suits a test, and its best excerpt", (_PASSAGE_FILE,)),
    CommandInfo("judge", "Check a test: what each item needs, and second right answers", (_TEST_FILE,)),
    CommandInfo("solve", "Answer a test, and check its key", (_TEST_FILE,)),
    CommandInfo(
        "practice",
        "Take a quiz near your level",
        (Option("level", "From A2, the easiest, to C1", OptionKind.CHOICE, LEVELS),),
    ),
    CommandInfo("resume", "Go on with your unfinished quiz"),
    CommandInfo("why", "See why an answer was wrong", (_ITEM,)),
    CommandInfo("review", "Try your misses again when they are due"),
    CommandInfo("tests", "List your tests, and those posted here"),
    CommandInfo("stats", "See your own results"),
    CommandInfo("mydata", "Download or delete your data"),
    CommandInfo(
        "ask",
        "Say what you want in your own words (needs an LLM)",
        (Option("words", "What you want", OptionKind.TEXT), Option("file", "A passage or a test", OptionKind.FILE)),
    ),
    CommandInfo("help", "See what I can do"),
)
_FOR_TEACHERS = (
    CommandInfo("import", "Bring in a test of your own", (_TEST_FILE,)),
    CommandInfo(
        "edit",
        "Change an item of the test that you opened last",
        (_ITEM, Option("option", "The option to swap, or old = new", OptionKind.TEXT)),
    ),
    CommandInfo(
        "assign",
        "Post your test here, with a due time",
        (
            Option("due", "Such as Friday 18:00", OptionKind.TEXT),
            Option("mode", "Feedback at once, or held until the close", OptionKind.CHOICE, ("practice", "test")),
            Option("zone", "Your time zone, such as Europe/Berlin (remembered)", OptionKind.TEXT, is_named=True),
        ),
    ),
    CommandInfo(
        "report",
        "See how the class did",
        (Option("part", "Go straight to one part", OptionKind.CHOICE, ("students", "items", "chart", "csv")),),
    ),
    CommandInfo(
        "regrade",
        "Accept another option, or void an item",
        (_ITEM, Option("option", "The option to accept too", OptionKind.TEXT)),
    ),
    CommandInfo(
        "export",
        "Get your test as files",
        (Option("format", "For paper or another system", OptionKind.CHOICE, FORMATS),),
    ),
    CommandInfo(
        "library",
        "Search your own, posted and shared tests",
        (Option("words", "Words of the title or the passage, or a level", OptionKind.TEXT),),
    ),
    CommandInfo("students", "List students, add one, or delete one's data", _CHANGE_A_LIST),
    CommandInfo("teachers", "List, name or remove teachers (admins only)", _CHANGE_A_LIST),
    CommandInfo("usage", "See the LLM tokens spent here"),
)
COMMANDS = (*_FOR_EVERYONE, *(info._replace(is_for_teachers=True) for info in _FOR_TEACHERS))
"""Discord allows 25."""
_OTHER_NAMES = {
    "": "help",
    "practise": "practice",
    "generate": "make",
    "teacher": "teachers",
    "student": "students",
    "progress": "stats",
}


def parse_command(line: str, upload: Upload | None = None) -> Command:
    """Split a typed command, without its prefix, into a name and the rest."""
    name, argument, *_ = *line.split(maxsplit=1), "", ""
    return Command(_OTHER_NAMES.get(name.lower(), name.lower()), argument.strip(), upload)


def argument_from(name: str, values: Mapping[str, str]) -> str:
    """For a front whose commands have a field for each option."""
    given = (option for option in _options(name) if option.name in values)
    return " ".join(f"{option.name}=" * option.is_named + values[option.name] for option in given)


def is_command(command: Command) -> bool:
    return any(command.name == info.name for info in COMMANDS)


def takes(command: Command, kind: OptionKind) -> bool:
    return any(option.kind is kind and not option.is_named for option in _options(command.name))


def takes_argument(command: Command) -> bool:
    """Whether the argument is absent, or is a number or a choice that the command knows."""
    choices = {choice.lower() for option in _options(command.name) for choice in option.choices}
    is_number = command.argument.isdecimal() and takes(command, OptionKind.NUMBER)
    return is_number or command.argument.lower() in {"", *choices}


def _options(name: str) -> list[Option]:
    return [option for info in COMMANDS if info.name == name for option in info.options]
