"""What only Slack needs, with the real SDK against the fake. The shared dialogues are in test_scenarios.py."""

import asyncio
import json
import logging
import os
import time
from pathlib import Path

import aiohttp
import jsonschema
import pytest
from aiohttp import web
from slack_sdk.errors import SlackApiError

from clozebot.bot.library import demo_passage
from clozebot.bot.platforms import slack as slack_front
from clozebot.bot.platforms.front import COMMAND, SHORTCUT, SetupError
from clozebot.bot.platforms.slack import manifest, replies
from samples import PASSAGE, make_test
from slack_fake import listening, open_fake
from slack_users import CHANNEL
from slack_world import clear_proxies, front_for, open_world
from talking import until
from worlds import departures

BEES = "bees.txt", PASSAGE.encode()
MAKE, POST = "Make 2 gaps", "Post to this channel"


@pytest.fixture(autouse=True)
def quick_timers(monkeypatch):
    monkeypatch.setattr(slack_front, "PING_SECONDS", 0.5)
    monkeypatch.setattr(replies, "PROGRESS_SECONDS", 0.1)


@pytest.fixture
async def world(database_path, generator, monkeypatch):
    async with open_world(database_path, generator, monkeypatch) as opened:
        yield opened


@pytest.fixture
def slack(world):
    return world.slack


@pytest.fixture
async def idle_slack(monkeypatch):
    """With no bot connected."""
    clear_proxies(monkeypatch)
    async with open_fake() as fake:
        yield fake


@pytest.fixture
def ana(world):
    return world.person("ana")


async def draft_in_channel(teacher):
    """In an ephemeral message, where `make` leaves it in a modal."""
    await teacher.answer_to(teacher.user.shortcut(PASSAGE))
    return await teacher.press(MAKE)


async def settle(world):
    """Wait until the bot has dealt with all that was sent, so that a test can say what did not happen."""
    await world.person("bystander").command("help")
    await world.restart()  # stopping lets the replies in progress go out


def test_the_manifest_is_valid():
    if not (shared := os.environ.get("CLOZEBOT_TEST_DATA")):
        pytest.skip("CLOZEBOT_TEST_DATA is not set, so Slack's manifest schema is not at hand")
    jsonschema.validate(manifest(), json.loads(Path(shared, "specs/slack-manifest.schema.json").read_bytes()))


def test_the_manifest_uses_the_names_that_screens_give():
    features = manifest()["features"]
    assert (features["slash_commands"][0]["command"], features["shortcuts"][0]["name"]) == (f"/{COMMAND}", SHORTCUT)


async def test_every_scope_in_the_manifest_is_used(slack, teacher):
    slack.joined.add(CHANNEL)
    await teacher.command("make", file=BEES)
    await teacher.command("export", "moodle")
    await teacher.paste("help")
    await teacher.user.mention("hello")
    assert slack.used_scopes == set(manifest()["oauth_config"]["scopes"]["bot"])


# Ways in


async def test_the_home_tab_is_drawn_but_not_for_the_messages_tab(world, ana):
    await ana.user.open_app("messages")
    await settle(world)
    assert ana.history == []
    await ana.answer_to(ana.user.open_app("home"))
    assert ana.user.home and "Practice" in ana.screen.buttons


async def test_a_quiz_runs_in_the_home_tab(slack, teacher, ana):
    await draft_in_channel(teacher)
    await teacher.press(POST)
    await ana.answer_to(ana.user.open_app())
    await ana.press("Tests", "Open 1")
    assert "Right" in await ana.press("Start", "A")
    assert slack.calls["views.publish"] == len(ana.history)


async def test_the_home_tab_opens_the_form_and_posting_from_there_explains(world, teacher):
    await teacher.answer_to(teacher.user.open_app())
    await teacher.user.press(teacher.screen.buttons["Make a test"])
    await until(lambda: teacher.user.has_form)
    assert "A poor ✓" in await teacher.answer_to(teacher.user.submit(passage=PASSAGE))
    assert "/cloze tests in the class's channel" in await teacher.press(POST)
    assert world.posts == []


async def test_posting_from_a_direct_message_explains_and_keeps_the_draft(world, teacher):
    await teacher.paste(PASSAGE)
    assert "/cloze tests in the class's channel" in await teacher.press(MAKE, POST)
    assert "A poor ✓" in teacher.user.direct_messages[0].text
    assert world.posts == []


@pytest.mark.parametrize("has_file", [False, True])
async def test_the_shortcut_takes_a_messages_text_or_file(world, slack, teacher, has_file):
    sending = teacher.user.shortcut("Read this", slack.upload(*BEES)) if has_file else teacher.user.shortcut(PASSAGE)
    assert "Shall I make a test" in await teacher.answer_to(sending)
    assert "A poor ✓" in await teacher.press(MAKE)
    assert world.posts == []


async def test_slacks_entities_and_links_are_undone(teacher):
    typed = "R&D <b> &lt; at https://example.com/a?b=1&c=2 or example.org or tom@example.com told @here and @tess so."
    await teacher.paste(f"{PASSAGE} {typed}")
    assert typed in await teacher.press(MAKE)


async def test_a_mention_gets_one_public_button_and_nothing_private(world, slack, ana):
    slack.joined.add(CHANNEL)
    await ana.user.mention(PASSAGE)
    await settle(world)
    [post] = world.posts
    assert list(post.buttons) == ["Open"] and "Tomas" not in post.text and ana.history == []
    assert "Shall I make a test" in await ana.force(post.buttons["Open"])
    assert "/cloze practice" in await ana.force(post.buttons["Open"])
    assert world.posts == [post]


async def test_a_mention_in_a_thread_is_answered_there(world, slack, ana):
    slack.joined.add(CHANNEL)
    await ana.user.mention("hello", thread="1600000000.000100")
    await until(lambda: world.posts)
    await ana.force(world.posts[0].buttons["Open"])
    assert [message.thread for message in slack.messages] == ["1600000000.000100"] * 2


async def test_messages_of_bots_and_edits_are_ignored(world, slack, ana):
    await ana.user.message("help", bot_id="B0OTHER")
    await ana.user.message("help", user=slack.bot_user, bot_id="B0BOT")
    await ana.user.message("help", subtype="message_changed")
    await settle(world)
    assert slack.calls["chat.postMessage"] == 0


# Forms


async def test_a_slow_handler_is_acknowledged_before_it_ends(slack, teacher):
    slack.may_answer.clear()
    await teacher.user.command("teachers")
    await until(lambda: slack.calls["users.info"])
    assert slack.violations == [] and teacher.history == []
    slack.may_answer.set()
    await until(lambda: teacher.history)


async def test_a_slow_download_is_acknowledged_before_it_ends(slack, teacher):
    slack.may_answer.clear()
    await teacher.send_command("make", file=BEES)
    assert slack.violations == [] and teacher.screen.is_progress
    slack.may_answer.set()
    await until(lambda: "A poor ✓" in teacher.screen.text)


async def test_a_refused_form_stays_open_with_its_text(teacher):
    assert "too short" in await teacher.make("Far too short.", "2")
    assert [teacher.user.modal.value(name) for name in ("passage", "count")] == ["Far too short.", "2"]
    assert "2 gaps" in await teacher.answer_to(teacher.user.submit(passage=PASSAGE))


async def test_a_form_refused_after_the_acknowledgement_comes_back_with_its_text(slack, teacher):
    slack.may_answer.clear()
    await teacher.open_form()
    await teacher.user.submit(file=slack.upload("bees.txt", b"Far too short."), count="2")
    slack.may_answer.set()
    await until(lambda: "too short" in teacher.screen.text)
    assert teacher.user.modal.value("count") == "2"
    assert "too short" in await teacher.answer_to(teacher.user.submit(passage="Still too short."))
    assert "2 gaps" in await teacher.answer_to(teacher.user.submit(passage=PASSAGE))


async def test_a_form_opened_before_a_restart_can_be_submitted_and_posted(world, teacher):
    await teacher.open_form("2")
    await world.restart()
    assert "2 gaps" in await teacher.answer_to(teacher.user.submit(passage=PASSAGE))
    assert "is posted" in await teacher.press(POST)


async def test_an_expired_trigger_leaves_a_button_that_opens_the_form(slack, ana):
    slack.trigger_age_seconds = 4
    await ana.command("make", "2")
    assert slack.refusals == ["expired_trigger_id"]
    slack.trigger_age_seconds = 0
    await ana.user.press(ana.screen.buttons["Open the form"])
    await until(lambda: ana.user.has_form)
    assert ana.user.modal.value("count") == "2"


async def test_a_second_form_in_one_modal_keeps_nothing_of_the_first(ana):
    await ana.make()
    await ana.user.press("make")
    await until(lambda: ana.user.has_form)
    assert not any(map(ana.user.modal.value, ana.user.modal.inputs))


# Files


async def test_a_login_page_is_not_taken_for_the_file(slack, ana):
    slack.scopes.remove("files:read")
    assert "files:read" in await ana.answer_to(ana.user.message("", slack.upload(*BEES)))
    assert slack.calls["file"] == 1


async def test_a_file_on_another_host_is_never_asked_for(slack, ana):
    requests = []

    async def serve(request):
        requests.append(request)
        return web.Response(text=PASSAGE)

    other = web.Application()
    other.router.add_get("/bees.txt", serve)
    async with listening(other) as address:
        linked = slack.upload(*BEES) | {"url_private": f"{address}/bees.txt"}
        assert "would not give me that file" in await ana.answer_to(ana.user.message("", linked))
    assert requests == []


async def test_a_file_is_capped_whatever_size_it_claims(slack, ana):
    file = slack.upload("bees.txt", bytes(11 * 2**20))
    assert "over 10 MB" in await ana.answer_to(ana.user.message("", file))
    assert slack.calls["file"] == 0
    assert "over 10 MB" in await ana.answer_to(ana.user.message("", file | {"size": 5}))


# Long jobs and lapsed ways back


async def test_the_latest_status_follows_a_throttled_one(world, teacher, ana, monkeypatch):
    monkeypatch.setattr(replies, "PROGRESS_SECONDS", 1)
    world.generator.may_finish.clear()
    await teacher.make(wait=False)
    await until(lambda: "50%" in teacher.screen.text)
    await ana.paste(PASSAGE)
    assert "1 test ahead" in await ana.press(MAKE, wait=False)
    await teacher.press("Cancel")
    await until(lambda: "50%" in ana.screen.text)
    world.generator.may_finish.set()
    await until(lambda: "Start" in ana.screen.buttons)


async def test_a_long_job_leaves_its_response_url_a_use_for_the_result(world, slack, teacher):
    def crawl(passage, count, *, progress, **_):
        for step in range(30):
            progress("Choosing gaps", step / 30)
            time.sleep(0.05)
        return make_test()

    world.generator.real = crawl
    assert "A poor ✓" in await draft_in_channel(teacher)
    assert sum(shown.is_progress for shown in teacher.history) >= 3
    assert max(url.uses for url in slack.response_urls) <= 5 and teacher.user.direct_messages == []


async def test_the_result_for_a_closed_modal_is_announced_in_a_direct_message(world, teacher):
    world.generator.may_finish.clear()
    await teacher.make(wait=False)
    teacher.user.close_modal()
    world.generator.may_finish.set()
    [message] = await until(lambda: teacher.user.direct_messages)
    assert "/cloze tests" in message.text
    await teacher.command("tests")
    assert "A poor ✓" in await teacher.press("Open 1")


@pytest.mark.parametrize("error", ["used_url", "expired_url"])
async def test_the_result_for_a_lapsed_response_url_is_announced_in_a_direct_message(world, slack, teacher, error):
    world.generator.may_finish.clear()
    await teacher.answer_to(teacher.user.shortcut(PASSAGE))
    await teacher.press(MAKE, wait=False)
    if error == "used_url":
        slack.response_urls[-1].uses = 5
    else:
        world.pass_time(minutes=31)
    world.generator.may_finish.set()
    [message] = await until(lambda: teacher.user.direct_messages)
    assert "/cloze tests" in message.text and error in slack.refusals


async def test_the_owner_of_an_interrupted_job_gets_one_direct_message(world, teacher):
    world.generator.may_finish.clear()
    await teacher.make(wait=False)
    await world.restart()
    await settle(world)
    [message] = teacher.user.direct_messages
    assert "restarted" in message.text


async def test_fifteen_questions_take_one_message_and_no_api_call(world, slack, teacher, ana):
    keys = [f"word{letter}" for letter in "abcdefghijklmno"]
    world.generator.test = make_test(" ".join(f"Then came {key}." for key in keys), keys, {})
    await draft_in_channel(teacher)
    await teacher.press(POST)
    slack.calls.clear()
    await ana.start_posted()
    for gap in range(15):
        world.pass_time(minutes=10)
        await ana.press("ABCD"[gap % 4], "Next question" if gap < 14 else "See my score")
    assert "15 of 15 right" in ana.screen.text
    assert list(slack.calls) == ["response_url"]  # so no users.info, and nothing under a shared rate limit
    assert sum(message.reader is ana.user for message in slack.messages) == 1


# Redelivery


@pytest.mark.parametrize("act", ["message", "mention"])
async def test_a_redelivered_event_counts_once_even_after_a_restart(world, slack, ana, act):
    slack.joined.add(CHANNEL)
    await getattr(ana.user, act)("help")
    envelope = slack.socket.last_envelope
    await slack.socket.resend(envelope)
    await world.restart()
    await slack.socket.resend(envelope)
    await settle(world)
    assert len(ana.history + world.posts) == 1


async def test_a_redelivered_form_makes_one_test_and_leaves_it_in_view(world, slack, teacher):
    await teacher.make()
    envelope = slack.socket.last_envelope
    await teacher.user.resend_submission(envelope)
    await world.restart()
    await teacher.user.resend_submission(envelope)
    await settle(world)
    assert world.generator.calls == 1
    assert teacher.user.modal and "A poor ✓" in teacher.screen.text


async def test_the_retry_of_an_event_missed_while_stopped_is_handled(world, slack, ana):
    await world.stop()
    await until(lambda: not slack.socket.connections)
    await ana.user.message("help")
    await world.start()
    await until(lambda: ana.history)
    assert slack.socket.last_envelope["retry_attempt"] == 1


# Workspaces, roles and posts


async def test_another_workspace_reaches_neither_a_posted_test_nor_a_quiz(world, teacher, ana):
    await draft_in_channel(teacher)
    await teacher.press(POST)
    await ana.start_posted()
    namesake = world.person("ana", is_admin=True, team="T0OTHER", installed_team="T0OTHER")
    assert "no tests" in await namesake.command("tests")
    assert "not yours" in await namesake.start_posted()
    assert "not yours" in await namesake.force(ana.screen.buttons["A"])


async def test_an_admin_from_outside_a_shared_channel_is_a_student(world, teacher):
    await draft_in_channel(teacher)
    await teacher.press(POST)
    guest = world.person("gus", is_admin=True, team="T0OTHER")
    assert "Question 1" in await guest.start_posted()
    assert "Only teachers" in await guest.force(teacher.screen.buttons["Back to the draft"])
    await guest.user.press("make")
    await until(lambda: guest.user.has_form)
    assert "✓" not in await guest.answer_to(guest.user.submit(passage=f"{demo_passage()} They were poor."))
    assert "Only teachers" in await guest.force(guest.screen.buttons["Start"].replace("start", "post"))


async def test_a_role_that_slack_will_not_tell_is_not_guessed(slack, teacher):
    slack.scopes.remove("users:read")
    assert "missing_scope" in await teacher.command("teachers")


async def test_a_failed_post_leaves_the_test_unposted(world, slack, teacher, ana):
    await teacher.make()
    action = teacher.screen.buttons[POST]
    world.pass_time(minutes=31)
    assert "not_in_channel" in await teacher.force(action)
    assert "no tests" in await ana.command("tests")
    slack.joined.add(CHANNEL)
    assert "is posted" in await teacher.force(action)
    assert len(world.posts) == 1


# The connection


@pytest.mark.parametrize("method", ["chat.postMessage", "response_url"])
async def test_a_rate_limit_is_waited_out(slack, ana, method):
    slack.rate_limit(method)
    assert "/cloze practice" in await (ana.command if method == "response_url" else ana.paste)("help")
    assert slack.calls[method] == 2 and slack.refusals == ["ratelimited"]


async def test_a_job_outlives_a_dropped_socket_and_a_refresh(world, slack, teacher, ana, caplog):
    world.generator.may_finish.clear()
    await teacher.make(wait=False)
    slack.socket.drop()
    await until(lambda: slack.socket.greetings == 2)
    await slack.socket.refresh()
    await until(lambda: slack.socket.greetings == 3 and len(slack.socket.connections) == 1)
    assert "/cloze practice" in await ana.command("help")
    world.generator.may_finish.set()
    await until(lambda: "A poor ✓" in teacher.screen.text)
    assert "Another process" not in caplog.text


@pytest.mark.parametrize("moment", ["start", "refresh"])
async def test_a_socket_address_that_failed_is_replaced(world, slack, ana, monkeypatch, moment):
    monkeypatch.setattr(slack_front, "TOKEN_CHECK_SECONDS", 0.2)
    slack.socket.handshakes_to_fail = moment == "start"
    await world.restart()
    if moment == "refresh":
        slack.socket.handshakes_to_fail = 1
        await slack.socket.refresh()
        await until(lambda: slack.socket.greetings == 3)
    assert "/cloze practice" in await ana.command("help")


async def test_a_second_connection_is_warned_of(world, slack, caplog):
    async with aiohttp.ClientSession() as session, session.ws_connect(slack.socket_url()):
        await world.restart()
        await until(lambda: "Another process" in caplog.text)


async def test_a_good_start_warns_of_nothing(world, caplog):
    await settle(world)
    assert [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING] == []


async def test_bolt_leaves_our_log_level_alone(world, caplog):
    caplog.set_level(logging.INFO, "clozebot")
    await world.person("ana").command("help")
    assert logging.getLogger("clozebot").level == logging.INFO


async def test_bolts_own_variables_change_nothing(world, ana, monkeypatch, tmp_path):
    home = tmp_path / "home"
    monkeypatch.setenv("HOME", str(home))
    for name in ("CLIENT_ID", "CLIENT_SECRET", "BOT_TOKEN", "APP_TOKEN"):
        monkeypatch.setenv(f"SLACK_{name}", "someone-elses")
    await world.restart()
    assert "/cloze practice" in await ana.paste("help")
    assert "/cloze practice" in await ana.command("help")
    assert world.slack.refusals == [] and not home.exists()


# Tokens and scopes


async def test_check_says_who_the_bot_is_without_connecting(idle_slack):
    assert await front_for(idle_slack).check() == "logged in as clozebot in School"
    assert idle_slack.socket.greetings == 0


async def test_check_names_the_missing_scopes(idle_slack):
    idle_slack.scopes -= {"files:read", "users:read"}
    with pytest.raises(SetupError, match="lacks files:read, users:read"):
        await front_for(idle_slack).check()


@pytest.mark.parametrize("name", ["bot_token", "app_token"])
@pytest.mark.parametrize("fault", ["missing", "wrong", "swapped", "revoked"])
async def test_a_bad_token_names_its_variable(idle_slack, conversation, name, fault):
    good = getattr(idle_slack, name)
    [other] = {idle_slack.bot_token, idle_slack.app_token} - {good}
    if fault == "revoked":
        idle_slack.revoked.add(good)
    front = front_for(idle_slack, **{name: {"missing": "", "wrong": f"{good}0", "swapped": other}.get(fault, good)})
    for attempt in (front.check, lambda: front.run(conversation)):
        with pytest.raises(SetupError, match=f"CLOZEBOT_SLACK_{name.upper()}") as raised:
            await asyncio.wait_for(attempt(), 10)
        assert good not in str(raised.value) and other not in str(raised.value)


@pytest.mark.parametrize("name", ["bot_token", "app_token"])
async def test_a_token_revoked_while_serving_stops_the_front(idle_slack, conversation, monkeypatch, name):
    monkeypatch.setattr(slack_front, "TOKEN_CHECK_SECONDS", 0.1)
    front = front_for(idle_slack)
    running = asyncio.create_task(front.run(conversation))
    await until(lambda: front.is_connected)
    idle_slack.revoked.add(getattr(idle_slack, name))
    if name == "app_token":  # it is needed only to connect
        idle_slack.socket.drop()
    with pytest.raises(SetupError, match=f"CLOZEBOT_SLACK_{name.upper()}"):
        await asyncio.wait_for(running, 10)
    assert not front.is_connected


async def test_an_outage_is_not_blamed_on_a_token(idle_slack):
    idle_slack.failing["auth.test"] = "service_unavailable"
    with pytest.raises(SlackApiError):
        await front_for(idle_slack).check()


# Files, time zones and removal


async def test_an_app_installed_before_it_sent_files_says_what_to_do(slack, teacher):
    slack.scopes.remove("files:write")
    await teacher.make()
    assert "new manifest" in await teacher.command("export", "moodle") and teacher.files == {}


async def test_a_due_time_is_in_the_zone_of_the_teachers_profile(teacher):
    await teacher.make()
    assert "18:00 (Berlin time)" in await teacher.fill_in("Due time or test", due="Friday 18:00")


async def test_an_uninstalled_app_deletes_the_workspace_later_unless_it_is_installed_again(world, slack, ana, store):
    await ana.command("practice", "A2")
    await slack.event("app_uninstalled", {"type": "app_uninstalled"})
    await until(lambda: departures(world.database_path))
    await world.restart()
    assert departures(world.database_path) == []

    await world.stop()
    slack.failing["auth.test"] = "account_inactive"
    for days, is_kept in ((0, True), (31, False)):
        world.clock.move_on(days=days)
        with pytest.raises(SetupError):
            await world.start()
        assert bool(await store.erasure.workspaces("slack")) is is_kept
