"""`clozebot mcp`: the plugin's tools over standard input and output."""

import asyncio
import inspect
import itertools
from argparse import Namespace
from collections.abc import Awaitable, Callable
from functools import wraps
from importlib.metadata import version

from pydantic import BaseModel

from clozebot.bot.conversation.jobs import Cancelled
from clozebot.bot.logs import start_logging
from clozebot.bot.settings import load_settings
from clozebot.bot.threads import in_daemon_thread
from clozebot.tools import ClozebotError
from clozebot.tools.cache import code_version
from clozebot.tools.plugin import Plugin, current_progress

try:
    from mcp.server.mcpserver import Context, MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations
except ImportError as error:
    raise ClozebotError('MCP support is not installed. In the clone, run: pip install ".[mcp]"') from error

_REPORT_SECONDS = 1


def run(arguments: Namespace) -> None:
    settings = load_settings()
    server = MCPServer("clozebot", version=version("clozebot"))
    start_logging()
    code_version()  # now, or an upgrade on disk would put this code's results under the new code's name
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=settings.llm is not None)
    for tool in Plugin(settings.llm, settings.verdict_cache, settings.models_device).tools:
        server.add_tool(_with_progress(tool), description=inspect.getdoc(tool), annotations=hints)
    server.run("stdio")


def _with_progress(tool: Callable[..., BaseModel]) -> Callable[..., Awaitable[BaseModel]]:
    """The tool on a thread, with a report every second, which also keeps a client from timing out."""

    @wraps(tool)
    async def call(context: Context, **arguments: object) -> BaseModel:
        words, is_wanted = "Starting", True

        def report(stage: str, done: float) -> None:
            nonlocal words
            if not is_wanted:
                raise Cancelled
            words = f"{stage} {done:.0%}" if done else stage

        def work() -> BaseModel:
            current_progress.set(report)
            return tool(**arguments)

        result = in_daemon_thread(work)
        try:
            # The protocol wants a number that only grows, and the stages ahead are not known.
            for beat in itertools.count():
                await context.report_progress(beat, message=words)
                if (await asyncio.wait([result], timeout=_REPORT_SECONDS))[0]:
                    break
            return result.result()
        except ClozebotError as error:
            raise ToolError(str(error)) from error
        finally:
            is_wanted = False
            result.add_done_callback(lambda ended: ended.exception())

    # The server reads the schema from these, and fills in the parameter whose type is Context.
    signature = inspect.signature(tool)
    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
    call.__dict__["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), context])
    call.__annotations__ = {**tool.__annotations__, "context": Context}
    return call
