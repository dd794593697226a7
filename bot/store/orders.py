"""Stored passages that wait to become tests, so that none has to be pasted twice."""

import json
from typing import Literal, NamedTuple

from clozebot.bot.classroom.people import Member
from clozebot.bot.classroom.recipes import Recipe
from clozebot.bot.store.database import MEMBER_ID, Database, new_id
from clozebot.tools.cloze import Passage
from clozebot.tools.generate import default_gap_count

State = Literal["offered", "started", "interrupted"]
_KEPT_OFFERS = 20


class Order(NamedTuple):
    id: str
    passage: Passage
    recipe: Recipe

    @property
    def gaps(self) -> int | None:
        """None where the target words alone are to be the gaps."""
        return self.recipe.gaps or (None if self.recipe.words else default_gap_count(self.passage))


class Orders:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, member: Member, passage: Passage, recipe: Recipe) -> Order:
        await self._database.make_room("orders", member, rows=_KEPT_OFFERS, condition="state = 'offered'")
        order = Order(new_id(), passage, recipe)
        sql = f"INSERT INTO orders (id, member, passage, count, level, recipe) VALUES (?, {MEMBER_ID}, ?, ?, ?, ?)"
        await self._database.run(sql, order.id, *member, passage.model_dump_json(), *_columns(recipe))
        return order

    async def mark(self, order: Order, state: State) -> None:
        sql = "UPDATE orders SET state = ?, count = ?, level = ?, recipe = ? WHERE id = ?"
        await self._database.run(sql, state, *_columns(order.recipe), order.id)

    async def get(self, member: Member, order_id: str) -> Order | None:
        return await self._newest(member, "id = ?", order_id)

    async def unfilled(self, member: Member) -> Order | None:
        """The member's newest order that was started, and neither filled nor cancelled."""
        return await self._newest(member, "state != ?", "offered")

    async def started(self, platform: str) -> list[tuple[Member, Order]]:
        sql = """SELECT workspace, user, o.id, passage, count, level, recipe
                 FROM orders o JOIN members m ON m.id = o.member WHERE platform = ? AND state = 'started'"""
        rows = await self._database.run(sql, platform)
        return [(Member(platform, workspace, user), _order(*row)) for workspace, user, *row in rows]

    async def _newest(self, member: Member, condition: str, value: str) -> Order | None:
        sql = f"""SELECT id, passage, count, level, recipe FROM orders
                  WHERE member = {MEMBER_ID} AND {condition} ORDER BY rowid DESC"""
        rows = await self._database.run(sql, *member, value)
        return _order(*rows[0]) if rows else None


def _columns(recipe: Recipe) -> tuple[int, str | None, str]:
    rest = {"options": recipe.options, "mix": recipe.mix, "words": recipe.words}
    return recipe.gaps or 0, recipe.level, json.dumps(rest)


def _order(order_id: str, passage: str, count: int, level: str | None, rest: str) -> Order:
    recipe = Recipe(count or None, level, **json.loads(rest))
    return Order(order_id, Passage.model_validate_json(passage), recipe._replace(words=tuple(recipe.words)))
