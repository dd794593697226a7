"""An MCP client that talks to `clozebot mcp` over its standard input and output."""

import os
from contextlib import AsyncExitStack

from benchmarks.speed.inputs import as_json_lines
from benchmarks.speed.interface import Interface, require
from benchmarks.speed.through_commands import CLOZEBOT
from mcp import Client, StdioServerParameters

from clozebot.tools import ClozeTest
from clozebot.tools.plugin import Checked, Generated


class Mcp(Interface):
    async def open(self, resources: AsyncExitStack) -> None:
        server = StdioServerParameters(command=CLOZEBOT, args=["mcp"], env=dict(os.environ))
        self._client = await resources.enter_async_context(Client(server))

    async def generate(self, passage: str) -> ClozeTest:
        return Generated.model_validate(await self._call("generate_cloze", passage=passage)).test

    async def judge(self, tests: list[ClozeTest]) -> list[ClozeTest]:
        return Checked.model_validate(await self._call("judge_item", test=as_json_lines(tests))).tests

    async def solve(self, tests: list[ClozeTest], solver: str) -> list[ClozeTest]:
        return Checked.model_validate(await self._call("solve_item", test=as_json_lines(tests), solver=solver)).tests

    async def _call(self, tool: str, **arguments: str) -> object:
        with self.timing():
            result = await self._client.call_tool(tool, arguments)
        require(not result.is_error, str(result.content))
        return result.structured_content
