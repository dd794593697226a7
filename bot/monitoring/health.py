"""Whether the bot can do its work."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from clozebot.bot.conversation.core import Conversation


class Platform(Protocol):
    name: str

    @property
    def is_connected(self) -> bool: ...


class Health(NamedTuple):
    database: bool
    platforms: dict[str, bool]

    @property
    def is_well(self) -> bool:
        """One platform is enough, since a restart would cut off the one that works."""
        return self.database and any(self.platforms.values())


async def check_health(platforms: Sequence[Platform], conversation: Conversation) -> Health:
    connected = {platform.name: platform.is_connected for platform in platforms}
    return Health(await conversation.upkeep.database_answers(), connected)
