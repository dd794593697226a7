"""What holds on Discord alone. The fake also fails any test in which the bot breaks one of Discord's rules."""

import asyncio
import logging
import re
import time
from functools import partial
from unittest.mock import AsyncMock
from urllib.parse import parse_qs, urlsplit

import discord
import pytest

import discord_objects as objects
from clozebot.bot.platforms.discord import DiscordFront
from clozebot.bot.platforms.front import SHORTCUT, SetupError
from discord_fake import open_fake
from discord_world import open_world, point_at
from samples import PASSAGE, make_test
from storage_faults import locked
from talking import until
from worlds import departures

FILE = ("bees.txt", PASSAGE.encode())
RESPOND = "POST /interactions/{interaction_id}/{interaction_token}/callback"
EDIT_REPLY = "PATCH /webhooks/{webhook_id}/{webhook_token}/messages/@original"
POST = "POST /channels/{channel_id}/messages"
SET_COMMANDS = "PUT /applications/{application_id}/commands"


@pytest.fixture
async def world(database_path, generator, monkeypatch, caplog):
    async with open_world(database_path, generator, monkeypatch) as opened:
        yield opened
    # discord.py and the front log the exceptions that they catch. The core's own are shown to the user.
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not [record for record in errors if not record.name.startswith("clozebot.bot.conversation")]


@pytest.fixture
def fake(world):
    return world.fake


@pytest.fixture
async def idle_fake(monkeypatch):
    """No bot has connected to it."""
    async with open_fake() as opened:
        point_at(opened, monkeypatch)
        yield opened


@pytest.fixture
async def job(world, teacher):
    """The interaction through which the teacher's unfinished job shows its progress."""
    world.generator.may_finish.clear()
    await teacher.make(wait=False)
    await until(lambda: "50%" in teacher.screen.text)
    return world.fake.interactions[-1]


async def settle(world):
    """Let the bot finish with every event sent so far."""
    await world.person("latecomer").command("help")
    await world.restart()


def messages_in(fake, channel):
    return [message for message in fake.messages if message.channel is channel and message.author is fake.bot]


async def test_a_slow_command_is_acknowledged_in_time_and_stays_private(world):
    ana = world.person("ana")
    with locked(world.database_path):
        command = await ana.send_command("stats")
        assert await until(lambda: command.response) == objects.THINKING
    await until(lambda: ana.history)
    assert "not answered" in ana.screen.text and world.posts == []


async def test_slow_presses_edit_a_private_message_and_never_the_post(world, fake, ana):
    ben = world.person("ben")
    with locked(world.database_path):
        answer = await ana.send_press(ana.screen.buttons["A"])
        start = await ben.send_press(world.posts[0].buttons["Start"])
        await until(lambda: answer.response and start.response)
    await until(lambda: "Right" in answer.source.text and ben.history)
    assert "Question 1 of 3" in ben.screen.text and len(world.posts) == 1


@pytest.mark.parametrize("is_slow", [False, True])
async def test_a_refusal_leaves_the_question_in_place(world, fake, ana, is_slow):
    question, seen = fake.messages[-1], len(ana.history)
    if is_slow:
        with locked(world.database_path):
            ana.account.name = "Ana B."  # which her next press has to store, and so wait for the lock
            press = await ana.send_press("next:gone")
            assert await until(lambda: press.response) == objects.SILENT
    else:
        await ana.send_press("next:gone")
    await until(lambda: ana.history[seen:])
    assert "not yours" in ana.screen.text and "Question 1 of 3" in question.text and len(world.posts) == 1


async def test_a_form_that_is_too_late_to_open_becomes_a_button(world, fake, teacher):
    with locked(world.database_path):
        command = await teacher.send_command("make", "2")
        await until(lambda: command.response)
    await until(lambda: teacher.history)
    press = await teacher.send_press(teacher.screen.buttons["Open the form"])
    await until(lambda: press.modal)
    assert "2 gaps" in await teacher.answer_to(fake.submit(press, PASSAGE))
    assert len(fake.messages) == 1


async def test_a_slow_download_is_acknowledged_in_time(fake, teacher):
    fake.may_download.clear()
    command = await teacher.send_command("make", file=FILE)
    assert await until(lambda: command.response) == objects.THINKING
    fake.may_download.set()
    await until(lambda: "A poor ✓" in command.original.text)
    assert command.original.reader is teacher.account


async def test_a_form_submitted_after_a_restart_works(world, fake, teacher):
    opener = await teacher.open_form()
    await world.restart()
    world.pass_time(minutes=30)
    assert "C full ✓" in await teacher.answer_to(fake.submit(opener, PASSAGE, "3"))


async def test_the_form_takes_a_file(fake, teacher):
    assert "C full ✓" in await teacher.answer_to(fake.submit(await teacher.open_form("3"), file=FILE))
    assert "both" in await teacher.answer_to(fake.submit(await teacher.open_form(), PASSAGE, file=FILE))


@pytest.mark.parametrize("is_forwarded", [False, True])
@pytest.mark.parametrize("contents", [{"text": PASSAGE}, {"text": "Read this", "file": FILE}], ids=["text", "file"])
async def test_the_shortcut_and_a_direct_message_take_a_passage(world, fake, teacher, contents, is_forwarded):
    message = await fake.say(world.person("ben").account, fake.channel, **contents)
    if is_forwarded:
        contents = {"text": "", "forwarded": message}
        message = await fake.say(teacher.account, fake.channel, **contents)
    assert "Shall I make" in await teacher.answer_to(fake.use_shortcut(teacher.account, SHORTCUT, message))
    assert "A poor ✓" in await teacher.press("Make 2 gaps")
    assert "Shall I make" in await teacher.answer_to(teacher.send_message(**contents))
    assert world.posts == []


async def test_a_file_that_discord_withholds_is_asked_for_again(world, fake, teacher):
    message = await fake.say(teacher.account, fake.channel, file=FILE)
    world.pass_time(minutes=25 * 60)
    assert "Upload it again" in await teacher.answer_to(fake.use_shortcut(teacher.account, SHORTCUT, message))


async def test_a_redelivered_message_or_mention_is_answered_once(world, fake):
    ana = world.person("ana")
    events = [await ana.send_message(PASSAGE), await fake.say(ana.account, fake.channel, f"<@{fake.bot.id}>")]
    for _ in ("at once", "after a restart"):
        for event in events:
            await fake.deliver(event)
        await settle(world)
    assert len(ana.history) == len(world.posts) == 1


@pytest.mark.parametrize("through", ["command", "form"])
async def test_a_redelivered_order_makes_one_test_and_shows_it(world, fake, teacher, through):
    fake.may_download.clear()  # so that the second delivery is the first to be acknowledged
    if through == "form":
        order = await fake.submit(await teacher.open_form(), file=FILE)
    else:
        order = await teacher.send_command("make", file=FILE)
    await fake.deliver(order)
    await until(lambda: order.response)
    fake.may_download.set()
    await until(lambda: "A poor ✓" in order.original.text)
    await settle(world)
    assert world.generator.calls == 1 and not messages_in(fake, teacher.direct_channel)


async def test_a_redelivered_press_scores_once(world, fake, ana):
    press = await ana.send_press(ana.screen.buttons["A"])
    await fake.deliver(press)
    await settle(world)
    assert "Right" in press.source.text and not messages_in(fake, ana.direct_channel)
    assert "1 of 1 (100%)" in await ana.command("stats")


@pytest.mark.parametrize("form", ["<@{user}>", "<@!{user}>", "<@&{role}>"])
async def test_a_mention_gets_one_public_button_and_nothing_private(world, fake, ana, form):
    seen, mention = len(ana.history), form.format(user=fake.bot.id, role=fake.channel.server.bot_role)
    await fake.say(ana.account, fake.channel, f"{mention} stats")
    await settle(world)
    [doorway] = world.posts[1:]
    assert list(doorway.buttons) == ["Open"] and "Tomas" not in doorway.text and len(ana.history) == seen
    assert "You have answered 0 of 3" in await ana.force(doorway.buttons["Open"])
    assert len(world.posts) == 2


@pytest.mark.parametrize("takes_direct_messages", [True, False])
async def test_a_mention_where_the_bot_may_not_post_is_explained_if_it_can_be(world, fake, takes_direct_messages):
    ana = world.person("ana")
    ana.account.takes_direct_messages = takes_direct_messages
    fake.channel.bot_permissions = objects.VIEW_CHANNEL
    await fake.say(ana.account, fake.channel, f"<@{fake.bot.id}>")
    await settle(world)
    assert ["Send Messages" in shown.text for shown in ana.history] == [True] * takes_direct_messages


async def test_bots_notices_and_other_peoples_talk_are_ignored(world, fake):
    ana, robot = world.person("ana"), world.person("robot")
    robot.account.is_bot = True
    await fake.say(robot.account, fake.channel, f"<@{fake.bot.id}> help")
    await fake.say(ana.account, fake.channel, f"<@{robot.account.id}> {PASSAGE}")
    await ana.send_message("", type=6)  # the notice that she pinned a message
    await ana.paste("help")  # the bot hears its own answer to this
    await settle(world)
    assert len(ana.history) == 1 and robot.history == world.posts == []


@pytest.mark.parametrize("place", ["another server", "direct messages"])
async def test_a_posted_test_and_a_quiz_cannot_be_reached_from_elsewhere(world, fake, teacher, ana, place):
    start, answer = world.posts[0].buttons["Start"], ana.screen.buttons["A"]
    for person, actions in ((ana, [start, answer]), (teacher, [start.replace("start", "draft") + ":0"])):
        person.channel = await fake.add_channel() if place == "another server" else person.direct_channel
        assert "no tests" in await person.command("tests")
        menu = fake.messages[-1]
        for action in actions:
            assert "not yours" in await person.answer_to(fake.press(person.account, menu, action))
    assert "no unfinished quiz" in await ana.command("resume")


async def test_direct_messages_are_a_personal_workspace(world):
    ana, ben = world.person("ana"), world.person("ben")
    ana.channel, ben.channel = ana.direct_channel, ben.direct_channel
    assert "poor" not in await ana.make()
    see_key = ana.screen.buttons["See the key"]
    assert "A poor ✓" in await ana.force(see_key)
    assert "Post to this channel" not in ana.screen.buttons
    assert "1. Tomas" in await ana.paste("tests")
    assert "belong to a server" in await ana.command("teachers")
    assert "no tests" in await ben.command("tests")
    assert "not yours" in await ben.force(see_key)
    assert not any(message.only_for for message in world.fake.messages)


async def test_manage_server_makes_a_teacher_for_as_long_as_it_is_held(world):
    ben = world.person("ben")
    ben.account.permissions |= objects.MANAGE_SERVER
    assert "A poor ✓" in await ben.make()
    ben.account.permissions = objects.EVERYDAY | objects.MANAGE_MESSAGES
    assert "Only teachers" in await ben.press("Post to this channel")


async def test_the_owner_of_an_interrupted_job_gets_one_direct_message(world, fake, teacher, job):
    await world.restart()
    await until(lambda: messages_in(fake, teacher.direct_channel))
    await settle(world)
    await settle(world)
    [notice] = messages_in(fake, teacher.direct_channel)
    assert "restarted" in notice.text and "/cloze help" in notice.text and not notice.buttons


@pytest.mark.parametrize("takes_direct_messages", [True, False])
async def test_a_job_that_outlives_its_token_is_kept(world, fake, teacher, job, takes_direct_messages):
    teacher.account.takes_direct_messages = takes_direct_messages
    world.pass_time(minutes=16)
    world.generator.may_finish.set()
    await until(lambda: POST in fake.requests)
    await settle(world)
    notices = [message.text for message in messages_in(fake, teacher.direct_channel)]
    assert ["/cloze tests" in text and "poor" not in text for text in notices] == [True] * takes_direct_messages
    await teacher.command("tests")
    assert "A poor ✓" in await teacher.press("Open 1")


async def test_progress_stops_once_its_token_has_lapsed(world, fake, teacher):
    """Discord bans an address that keeps earning 401s."""

    def many_stages(passage, count, *, progress):
        for step in range(10):
            progress(f"Step {step}", 0)
            time.sleep(0.06)
        return make_test()

    world.generator.may_finish.clear()
    await teacher.make(wait=False)
    world.generator.real = many_stages
    world.pass_time(minutes=16)
    world.generator.may_finish.set()
    await until(lambda: messages_in(fake, teacher.direct_channel))
    assert fake.refusals.count(50027) <= 2


async def test_a_crash_replaces_the_progress_that_a_press_began(world, fake, teacher):
    world.generator.error = RuntimeError("out of memory")
    await teacher.paste(PASSAGE)
    assert "went wrong" in await teacher.press("Make 2 gaps")
    assert not any("Cancel" in message.buttons for message in fake.messages)


async def test_a_dismissed_quiz_is_resumed(fake, ana):
    await ana.press("A")
    fake.messages[-1].is_dismissed = True
    assert "Question 2 of 3" in await ana.command("resume")


async def test_a_draft_whose_message_is_gone_comes_in_a_new_private_one(world, fake, teacher, job):
    job.original.is_deleted = True
    world.generator.may_finish.set()
    await until(lambda: "A poor ✓" in teacher.screen.text)
    assert fake.messages[-1].only_for is teacher.account and world.posts == []


async def test_a_rate_limit_is_waited_out(world, fake, teacher):
    fake.rate_limits = {RESPOND: 0.1}
    await teacher.command("help")
    fake.rate_limits = {EDIT_REPLY: 0.1, POST: 1.0}
    assert "A poor ✓" in await teacher.make()
    assert "is posted" in await teacher.press("Post to this channel")
    assert fake.refusals == [429] * 3 and len(world.posts) == 1


async def test_a_dropped_socket_is_resumed_and_loses_no_press(fake, ana):
    fake.gateway.drop()
    assert "Right" in await ana.press("A")
    await until(lambda: fake.gateway.resumes)
    assert fake.gateway.identifies == 1


async def test_a_job_survives_a_session_that_cannot_be_resumed(world, fake, teacher, job, monkeypatch):
    monkeypatch.setattr(discord.Client, "before_identify_hook", AsyncMock())  # it would wait five seconds
    fake.gateway.drop(can_resume=False)
    await until(lambda: fake.gateway.identifies == 2)
    world.generator.may_finish.set()
    await until(lambda: "A poor ✓" in teacher.screen.text)
    assert "is posted" in await teacher.press("Post to this channel")
    assert not messages_in(fake, teacher.direct_channel)


async def test_a_bad_token_is_named_and_not_shown(idle_fake, conversation):
    front = DiscordFront("not.the.token")
    for attempt in (front.check, lambda: front.run(conversation)):
        with pytest.raises(SetupError, match="CLOZEBOT_DISCORD_TOKEN") as caught:
            await attempt()
        assert "not.the.token" not in str(caught.value)


async def test_a_token_revoked_while_running_stops_the_front(idle_fake, conversation):
    front = DiscordFront(idle_fake.token)
    running = asyncio.create_task(front.run(conversation))
    await until(lambda: front.is_connected)
    await idle_fake.revoke_token()
    with pytest.raises(SetupError, match="CLOZEBOT_DISCORD_TOKEN"):
        await asyncio.wait_for(running, 10)
    assert not front.is_connected


async def test_an_endpoint_url_that_would_divert_every_command_is_reported(idle_fake):
    idle_fake.interactions_endpoint_url = "https://example.com/interactions"
    with pytest.raises(SetupError, match="Interactions Endpoint URL"):
        await DiscordFront(idle_fake.token).check()


async def test_a_check_changes_nothing_and_warns_of_nothing(idle_fake, monkeypatch, caplog):
    monkeypatch.setattr(discord.VoiceClient, "warn_nacl", True)  # as in a new process
    assert "Cloze Bot" in await DiscordFront(idle_fake.token).check()
    assert all(request.startswith("GET") for request in idle_fake.requests) and not idle_fake.gateway.identifies
    assert not caplog.records


async def test_the_invite_link_asks_for_just_what_posting_needs(world, fake, teacher):
    link = urlsplit(re.search(r"https://\S+", await world.front().check())[0])
    query = {name: value for name, [value] in parse_qs(link.query).items()}
    assert link.netloc == "discord.com" and query["client_id"] == fake.application_id
    assert query["scope"].split() == ["bot", "applications.commands"]

    async def posts_with(permissions):
        before = len(world.posts)
        for parent in (None, fake.channel):
            teacher.channel = await fake.add_channel(fake.channel.server, parent=parent, bot_permissions=permissions)
            await teacher.command("tests")
            await teacher.press("Open 1", "Post to this channel")
        return len(world.posts) - before

    await teacher.make()
    asked = int(query["permissions"])
    assert await posts_with(asked) == 2
    for bit in (1 << n for n in range(asked.bit_length()) if asked >> n & 1):
        assert await posts_with(asked - bit) < 2


@pytest.mark.parametrize("name", ["View Channel", "Send Messages", "Embed Links"])
async def test_a_failed_post_explains_and_leaves_the_test_unposted(world, fake, teacher, name):
    await teacher.make()
    post, start = teacher.screen.buttons["Post to this channel"], teacher.screen.buttons["Try it myself"]
    fake.channel.bot_permissions -= getattr(objects, name.upper().replace(" ", "_"))
    assert name in await teacher.force(post)
    ana = world.person("ana")
    assert "no tests" in await ana.command("tests")
    assert "not yours" in await ana.force(start)
    fake.channel.bot_permissions = objects.EVERYDAY
    assert "is posted" in await teacher.force(post)
    assert len(world.posts) == 1


async def test_a_failed_post_in_a_thread_names_the_permission_for_threads(fake, teacher):
    permissions = objects.EVERYDAY & ~objects.SEND_IN_THREADS
    teacher.channel = await fake.add_channel(fake.channel.server, parent=fake.channel, bot_permissions=permissions)
    await teacher.make()
    assert "Send Messages in Threads" in await teacher.press("Post to this channel")


async def test_commands_are_registered_only_when_they_differ(world, fake):
    await world.restart()
    assert fake.requests.count(SET_COMMANDS) == 1
    changes = [
        lambda: fake.options_of("cloze", "practice")[0]["choices"].pop(),
        lambda: fake.options_of("cloze", "make")[0].update(description="Old words"),
        lambda: fake.commands.append({"id": "1", "type": 1, "name": "old", "description": "Dropped since"}),
    ]
    for count, change in enumerate(changes, 2):
        change()
        await world.restart()
        assert fake.requests.count(SET_COMMANDS) == count


async def test_a_class_costs_one_request_a_press_and_one_message_a_student(world, fake, ana):
    async def take(student):
        await student.start_posted()
        return await student.press("A", "Next question", "B", "Next question", "C", "See my score")

    students = [world.person(f"student {number}") for number in range(8)]
    fake.requests.clear()
    assert all("3 of 3 right" in text for text in await asyncio.gather(*map(take, students)))
    assert fake.requests.count(RESPOND) == 7 * len(students)
    assert set(fake.requests) <= {RESPOND, EDIT_REPLY}  # the second only where a busy machine made it defer
    assert all(sum(message.reader is each.account for message in fake.messages) == 1 for each in students)


async def test_four_answers_at_once_score_one(world, ana):
    actions = ana.screen.buttons
    presses = [await ana.send_press(actions[letter]) for letter in "DABC"]
    await settle(world)
    assert len({re.search(r"Right: A|you chose [BCD]", shown.text)[0] for shown in ana.history[-len(presses) :]}) == 1
    assert " of 1 (" in await ana.command("stats")


async def test_a_slow_quiz_needs_no_old_token_and_leaves_nothing_in_memory(world, fake, ana, monkeypatch):
    kept = []
    monkeypatch.setattr(discord.state.ConnectionState, "store_view", lambda _, view, *more: kept.append(view))
    await ana.open_form()
    for label in ("A", "Next question", "B", "Next question", "C", "See my score"):
        world.pass_time(minutes=16)
        await ana.press(label)
    assert "3 of 3 right" in ana.screen.text and fake.refusals == kept == []


async def test_files_come_in_a_private_message_of_their_own_also_in_a_direct_message(world, fake, teacher):
    await teacher.make()
    await teacher.command("export", "moodle")
    await until(lambda: teacher.files)
    await teacher.press("Back to the draft")
    await teacher.paste("mydata")
    await teacher.press("Download it")
    await teacher.received("my-clozebot-data.json")
    assert [message.reader for message in fake.messages if message.attachments] == [teacher.account] * 2


async def test_a_server_that_removes_the_bot_is_marked_for_deletion_and_an_outage_is_not(world, fake, ana):
    await ana.paste("practice A2")
    channel, marked = fake.channel, partial(departures, world.database_path)
    await fake.remove_bot(channel.server, is_outage=True)
    await settle(world)
    assert marked() == []
    await fake.remove_bot(channel.server)
    assert await until(marked) == [channel.server.id]
    await fake.add_bot(channel)
    await until(lambda: not marked())

    await world.stop()
    await fake.remove_bot(channel.server)
    await world.start()
    assert await until(marked) == [channel.server.id]
