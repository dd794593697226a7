"""People at a Slack client: what they see, and the payloads that their acts send to the app."""

import asyncio
from dataclasses import dataclass, field

from slack_blocks import Seen, nodes, render

TEAM = "T0SCHOOL"
CHANNEL = "C0CLASS"
# An acknowledgement travels through the user's client, so an API call made at the same moment lands first.
_ACK_LAG_SECONDS = 0.05


@dataclass(eq=False)
class Message:
    channel: str
    ts: str
    reader: User | None
    """None if the whole channel can read it."""
    is_ephemeral: bool = False
    thread: str | None = None
    blocks: list = field(default_factory=list)


@dataclass(eq=False)
class View:
    id: str
    reader: User
    content: dict = field(default_factory=dict)
    typed: dict = field(default_factory=dict)
    """By block id and action id. A client keeps these for as long as the view is open."""

    @property
    def blocks(self):
        return self.content["blocks"]

    @property
    def inputs(self):
        return {block["element"]["action_id"]: block for block in nodes(self.blocks, "input")}

    def value(self, name):
        block = self.inputs[name]
        return self.typed.get((block["block_id"], name), block["element"].get("initial_value"))


class User:
    """Each act returns once the app has acknowledged it."""

    def __init__(self, slack, name, *, is_admin=False, team=TEAM, installed_team=TEAM):
        """`team` is their own workspace, and `installed_team` the one whose copy of the app they reach."""
        self.slack, self.name, self.is_admin = slack, name, is_admin
        self.team, self.installed_team = team, installed_team
        self.id, self.direct_channel = f"U0{name.upper()}", f"D0{name.upper()}"
        self.channel = CHANNEL
        """Where they type commands."""
        self.seen: list[Seen] = []
        """All that was shown to them alone, edits and field errors included. A blank form is not."""
        self.on_seen = lambda seen: None
        self.modal = self.home = None
        self.files = {}
        """Those shared in their direct messages, by name."""
        self.time_zone = "Europe/Berlin"

    @property
    def direct_messages(self):
        return [render(message.blocks) for message in self.slack.messages if message.channel == self.direct_channel]

    @property
    def has_form(self):
        return bool(self.modal and self.modal.inputs)

    def see(self, seen):
        self.seen.append(seen)
        self.on_seen(seen)

    def close_modal(self):
        self.modal = None

    async def command(self, text):
        self.close_modal()
        self.slack.need("commands")
        [command] = self.slack.manifest["features"]["slash_commands"]
        payload = {
            "command": command["command"],
            "text": self.slack.typed(text, is_escaped=command.get("should_escape")),
            "team_id": self.installed_team,
            "channel_id": self.channel,
            "user_id": self.id,
            "user_name": self.name,
            "trigger_id": self.slack.trigger(self),
            "response_url": self.slack.response_url(self, self.channel),
        }
        await self.slack.socket.send("slash_commands", payload)

    async def press(self, value):
        """On the newest thing in sight with that button. With none, it is forged on the newest thing of all."""
        visible = [message for message in self.slack.messages if message.reader in (self, None)]
        visible.sort(key=lambda message: message.reader is self)
        surfaces = [surface for surface in (self.modal, self.home, *reversed(visible)) if surface]
        found = ((on, button) for on in surfaces for button in nodes(on.blocks, "button") if button["value"] == value)
        surface, button = next(found, (surfaces[0], {"type": "button", "action_id": value, "value": value}))
        await self.press_on(surface, button)

    async def press_on(self, surface, button):
        if surface is not self.modal:
            self.close_modal()
        if isinstance(surface, View):
            source = {"container": {"type": "view", "view_id": surface.id}, **self._view_fields(surface)}
        else:
            container = {"type": "message", "channel_id": surface.channel, "message_ts": surface.ts}
            source = {
                "container": container | {"is_ephemeral": surface.is_ephemeral} | _thread_field(surface.thread),
                "channel": {"id": surface.channel},
                "response_url": self.slack.response_url(self, surface.channel, surface),
            }
            if not surface.is_ephemeral:
                source["message"] = {"type": "message", "ts": surface.ts, "blocks": surface.blocks}
        await self._interact("block_actions", actions=[button | {"block_id": "auto"}], **source)

    async def submit(self, **entries):
        """Fill in the open form. An entry is text, or a file from `upload`."""
        view = self.modal
        for name, entry in entries.items():
            if isinstance(entry, str):
                assert len(entry) <= view.inputs[name]["element"].get("max_length", 3000), "the client refuses that"
                self.slack.typed(entry)
            view.typed[view.inputs[name]["block_id"], name] = entry
        fields = self._view_fields(view)
        await self._apply(view, await self._interact("view_submission", response_urls=[], **fields))

    async def resend_submission(self, envelope):
        await self._apply(self.modal, await self.slack.socket.resend(envelope))

    async def shortcut(self, text, file=None):
        """Use the app's message shortcut on a message."""
        self.slack.need("commands")
        [shortcut] = self.slack.manifest["features"]["shortcuts"]
        await self._interact(
            "message_action",
            callback_id=shortcut["callback_id"],
            channel={"id": self.channel},
            response_url=self.slack.response_url(self, self.channel),
            message=self._message(text, file),
        )

    async def message(self, text, file=None, **fields):
        """Write in the app's Messages tab."""
        self.close_modal()
        tabs = self.slack.manifest["features"]["app_home"]
        assert tabs["messages_tab_enabled"] and not tabs["messages_tab_read_only_enabled"]
        event = self._message(text, file) | {"channel": self.direct_channel, "channel_type": "im"} | fields
        await self.slack.event("message.im", event, self.installed_team)

    async def mention(self, text, thread=None):
        assert self.channel in self.slack.joined, "Slack offers to invite the app instead"
        event = self._message(text) | {"type": "app_mention", "channel": self.channel} | _thread_field(thread)
        event["text"] = f"<@{self.slack.bot_user}> {event['text']}"
        await self.slack.event("app_mention", event, self.installed_team)

    async def open_app(self, tab="home"):
        event = {"type": "app_home_opened", "user": self.id, "channel": self.direct_channel, "tab": tab}
        await self.slack.event("app_home_opened", event, self.installed_team)

    def _message(self, text, file=None):
        message = {"type": "message", "user": self.id, "text": self.slack.typed(text), "ts": self.slack.timestamp()}
        return message | ({"subtype": "file_share", "files": [file]} if file else {})

    def _view_fields(self, view):
        values = {}
        for name, block in view.inputs.items():
            kind, value = block["element"]["type"], view.value(name)
            entry = {"files": [value] if value else []} if kind == "file_input" else {"value": value or None}
            values[block["block_id"]] = {name: {"type": kind, **entry}}
        # In a shared channel a view belongs to the user's own workspace, and names the app's separately.
        teams = {"team_id": self.team, "app_installed_team_id": self.installed_team}
        content = {"private_metadata": "", "callback_id": ""} | view.content
        return {"team": {"id": self.team}, "view": content | teams | {"id": view.id, "state": {"values": values}}}

    async def _interact(self, kind, **fields):
        payload = {
            "type": kind,
            "team": {"id": self.installed_team},
            "user": {"id": self.id, "username": self.name, "team_id": self.team},
            "trigger_id": self.slack.trigger(self),
        }
        return await self.slack.socket.send("interactive", payload | fields)

    async def _apply(self, view, ack):
        await asyncio.sleep(_ACK_LAG_SECONDS)
        match ack:
            case None:
                pass
            case {"response_action": "errors", "errors": errors}:
                for block in view.inputs.values():
                    if block["block_id"] in errors:
                        self.see(Seen(errors[block["block_id"]], {}))
            case {"response_action": "update", "view": content}:
                if not self.slack.find_view_faults(content, "modal"):
                    self.slack.draw_view(view, content)
            case _:
                self.close_modal()


def _thread_field(thread):
    return {"thread_ts": thread} if thread else {}
