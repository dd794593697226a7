"""The three tools for other people's agents, over MCP and as LangChain tools. Importing this loads neither."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, Field

from clozebot.tools.cloze import LETTERS, ClozeTest, Level
from clozebot.tools.devices import Device
from clozebot.tools.formats.findings import summary
from clozebot.tools.formats.limits import MAX_GAPS
from clozebot.tools.formats.plain_text import as_text, describe
from clozebot.tools.generate import generate_cloze
from clozebot.tools.generate.wishes import DEFAULT_OPTIONS, MIN_OPTIONS
from clozebot.tools.judge import judge_tests
from clozebot.tools.llm import LLM
from clozebot.tools.progress import Progress, silent
from clozebot.tools.solve import solve_tests

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

current_progress: ContextVar[Progress] = ContextVar("current_progress", default=silent)
"""Who hears the running call. It is no parameter, since every parameter goes into a tool's schema."""

GivenTest = Annotated[
    ClozeTest | str,
    Field(
        description="A test object from generate_cloze, or a test as typed: gaps such as ___ or (1), "
        "options such as 'A. cat B. dog C. hen', and perhaps a key such as 'Answers: 1. B'"
    ),
]


class Generated(BaseModel):
    summary: str
    test: ClozeTest
    text: str = Field(description="The test for people to read. It ends with the answer key.")


class Checked(BaseModel):
    summary: str
    tests: list[ClozeTest]


@dataclass(frozen=True)
class Plugin:
    """Each method's signature and docstring are the tool's schema and description."""

    llm: LLM | None = None
    cache: Path | None = None
    device: Device = None

    @property
    def tools(self) -> list[Callable[..., BaseModel]]:
        return [self.generate_cloze, self.judge_item, self.solve_item]

    def generate_cloze(
        self,
        passage: Annotated[str, Field(description="English prose of 40 to 6,000 words, exactly as written")],
        count: Annotated[int | None, Field(description="Gaps; by default one per 40 words", ge=1, le=MAX_GAPS)] = None,
        level: Annotated[Level | None, Field(description="The hardest CEFR level for an option")] = None,
        words: Annotated[list[str] | None, Field(description="Words of the passage that must become gaps")] = None,
        options: Annotated[
            int, Field(description="Options at each gap", ge=MIN_OPTIONS, le=len(LETTERS))
        ] = DEFAULT_OPTIONS,
        mix: Annotated[Literal["long", "exam"], Field(description="exam adds grammar and vocabulary items")] = "long",
    ) -> Generated:
        """Make a multiple-choice cloze test whose gaps need the whole passage. It may have fewer gaps than asked for.
        In the result, each ___ of `text` has one entry in `gaps`, whose `answer` counts from 0."""
        progress = current_progress.get()
        test = generate_cloze(
            passage,
            count,
            words=words or (),
            level=level,
            options=options,
            mix=mix,
            llm=self.llm,
            cache=self.cache,
            device=self.device,
            progress=progress,
        )
        return Generated(summary=describe(test), test=test, text=as_text(test))

    def judge_item(self, test: GivenTest) -> Checked:
        """Judge the items of a cloze test. Each gap gets a `category` (inference-* needs the whole passage), a `clue`,
        and `also_right`, the options other than the key that may be right too, counted from 0."""
        tests = judge_tests(test, llm=self.llm, cache=self.cache, device=self.device, progress=current_progress.get())
        return Checked(summary=summary(tests), tests=tests)

    def solve_item(
        self,
        test: GivenTest,
        solver: Annotated[Literal["mlm", "ngram"], Field(description="mlm is far more accurate")] = "mlm",
    ) -> Checked:
        """Answer a cloze test without reading its key. Each gap gets a `choice`, counted from 0, and its `evidence`.
        `disputed` marks a given key that is probably wrong."""
        progress = current_progress.get()
        tests = solve_tests(test, solver=solver, cache=self.cache, device=self.device, progress=progress)
        return Checked(summary=summary(tests), tests=tests)


def langchain_tools(*, llm: LLM | None = None, cache: Path | None = None, device: Device = None) -> "list[BaseTool]":  # noqa: UP037  # unquoted, `inspect.signature` would fail on it
    """`generate_cloze`, `judge_item` and `solve_item`. Each returns JSON, or a refusal that the model can act on."""
    from clozebot.tools.plugin.for_langchain import as_langchain_tool

    return [as_langchain_tool(tool) for tool in Plugin(llm, cache, device).tools]
