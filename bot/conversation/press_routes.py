"""Which handler a button or a form goes to. Buttons outlast releases, so an action is never given a new meaning."""

from collections.abc import Awaitable

from clozebot.bot.conversation.handlers import Handlers
from clozebot.bot.conversation.home import home
from clozebot.bot.conversation.refusals import found, not_yours
from clozebot.bot.conversation.requests import Request, Submit
from clozebot.bot.conversation.screens import Screen

Answer = Awaitable[Screen | None]


def route_press(to: Handlers, request: Request, action: str) -> Answer:
    parts = action.split(":")
    answers = (route(to, request, parts) for route in (_studying, _everyones, _making, _drafting, _teaching))
    return found(next(filter(None, answers), None))


def route_form(to: Handlers, request: Request, form: Submit) -> Answer:
    action, values, upload = form
    match action.split(":"):
        case ["make"]:
            return to.making.make(request, values.get("passage", ""), upload, values)
        case ["recipe", order]:
            return to.making.follow_recipe(request, order, values)
        case ["assess"]:
            return to.making.assess_text(request, values.get("passage", ""), upload)
        case ["judge" | "solve" as task]:
            return to.checking.submit(request, task, values.get("test", ""), upload)
        case ["import"]:
            return to.importing.submit(request, values.get("test", ""), upload)
        case ["object", quiz, gap]:
            return to.objecting.send(request, quiz, _number(gap), values.get("comment", ""))
        case ["type", test, gap]:
            return to.editing.type_word(request, test, _number(gap), values)
        case ["add", test]:
            return to.editing.add(request, test, values.get("word", ""))
        case ["rename", test]:
            return to.editing.rename(request, test, values.get("title", ""))
        case ["due", test]:
            return to.assigning.submit(request, test, values)
    raise not_yours()


def _studying(to: Handlers, request: Request, parts: list[str]) -> Answer | None:
    match parts:
        case ["answer", quiz, gap, slot]:
            return to.quizzing.answer(request, quiz, _number(gap), _number(slot))
        case ["next", quiz]:
            return to.quizzing.next(request, quiz)
        case ["page", quiz, page]:
            return to.quizzing.next(request, quiz, _number(page))
        case ["start", test]:
            return to.quizzing.start(request, test)
        case ["resume"]:
            return to.quizzing.resume(request)
        case ["retry", quiz]:
            return to.quizzing.retry(request, quiz)
        case ["why", quiz, gap]:
            return to.quizzing.why(request, quiz, _number(gap))
        case ["object", quiz, gap]:
            return to.objecting.form(request, quiz, _number(gap))
        case ["practice", *level]:
            return to.practising.practice(request, "".join(level))
        case ["stats"]:
            return to.practising.stats(request)
        case ["review"]:
            return to.reviewing.next(request)
        case ["recall", quiz, gap, turn, slot]:
            return to.reviewing.answer(request, quiz, _number(gap), _number(turn), _number(slot))
        case ["reminders", wanted]:
            return to.reviewing.set_reminders(request, are_wanted=wanted == "1")
    return None


def _everyones(to: Handlers, request: Request, parts: list[str]) -> Answer | None:
    match parts:
        case ["help"]:
            return home(to.store, request)
        case ["tests", *page]:
            return to.shelf.list(request, _page(page))
        case ["open", test]:
            return to.shelf.open(request, test)
        case ["asked", mention]:
            return to.asking.open_mention(request, mention)
        case ["mydata"]:
            return to.own_data.menu(request)
        case ["download"]:
            return to.own_data.download(request)
        case ["forget"]:
            return to.own_data.confirm(request)
        case ["forget", "here" | "everywhere" as where]:
            return to.own_data.delete(request, everywhere=where == "everywhere")
    return None


def _making(to: Handlers, request: Request, parts: list[str]) -> Answer | None:
    match parts:
        case ["make", *recipe]:
            return to.making.command(request, "".join(recipe), None)
        case ["generate", order, gaps]:
            return to.making.generate(request, order, _number(gaps))
        case ["recipe", order]:
            return to.making.recipe_form(request, order)
        case ["cancel", order]:
            return to.making.cancel(request, order)
        case ["assess"]:
            return to.making.assess_text(request, "", None)
        case ["assess", order]:
            return to.making.assess(request, order)
        case ["abort", subject]:
            return to.errands.cancel(request, subject)
        case ["judge" | "solve" as task]:
            return to.checking.command(request, task, "", None)
        case ["judge" | "judge-locally" | "solve" | "ngram" as task, check]:
            return to.checking.run(request, task, check)
        case ["stop", check]:
            return to.checking.cancel(request, check)
        case ["checked", check, page]:
            return to.checking.show(request, check, _number(page))
        case ["import"]:
            return to.importing.command(request, "", None)
        case ["import", check]:
            return to.importing.from_check(request, check)
    return None


def _drafting(to: Handlers, request: Request, parts: list[str]) -> Answer | None:
    match parts:
        case ["library", *page]:
            return to.shelf.library(request, _page(page))
        case ["draft", test, page]:
            return to.drafting.draft(request, test, _number(page))
        case ["draft", test, terms, page]:
            return to.drafting.draft(request, test, _number(page), terms)
        case ["judge-draft", test]:
            return to.checking.judge_draft(request, test)
        case ["more", test]:
            return to.drafting.more(request, test)
        case ["hard", test, *level]:
            return to.drafting.hard_words(request, test, "".join(level))
        case ["again", test]:
            return _again(to, request, test)
        case ["copy", test]:
            return to.drafting.copy(request, test)
        case ["copy", test, drawing]:
            return to.drafting.copy(request, test, drawing)
        case ["share", test, wanted]:
            return to.drafting.share(request, test, is_shared=wanted == "1")
        case ["delete", test]:
            return to.drafting.confirm_deletion(request, test)
        case ["delete", test, "yes"]:
            return to.drafting.delete(request, test)
        case ["export", test, *to_format]:
            return to.exporting.export(request, test, "".join(to_format))
        case ["item", test, gap]:
            return to.editing.item(request, test, _number(gap))
        case ["swap", test, gap, place]:
            return to.editing.suggest(request, test, _number(gap), _number(place))
        case ["use", test, gap, place, number]:
            return to.editing.use(request, test, _number(gap), _number(place), _number(number))
        case ["type", test, gap, *place]:
            return to.editing.word_form(request, test, _number(gap), _page(place) if place else None)
        case ["rekey", test, gap, place]:
            return to.editing.make_key(request, test, _number(gap), _number(place))
        case ["drop", test, gap]:
            return to.editing.drop(request, test, _number(gap))
        case ["add", test]:
            return to.editing.gap_form(request, test)
        case ["rename", test]:
            return to.editing.title_form(request, test)
        case ["undo", test]:
            return to.editing.undo(request, test)
    return None


def _teaching(to: Handlers, request: Request, parts: list[str]) -> Answer | None:
    match parts:
        case ["due", test]:
            return to.assigning.form(request, test)
        case ["post", test, *terms]:
            return to.assigning.post(request, test, "".join(terms) or "0")
        case ["close", test]:
            return to.assigning.confirm_close(request, test)
        case ["close", test, "yes"]:
            return to.assigning.close(request, test)
        case ["report", *test]:
            return to.reporting.overview(request, "".join(test))
        case ["scores", test, page]:
            return to.reporting.students(request, test, _number(page))
        case ["items", test, page]:
            return to.reporting.items(request, test, _number(page))
        case ["result", test, gap]:
            return to.reporting.item(request, test, _number(gap))
        case ["accept", test, gap, choice, holds]:
            return to.reporting.rule(request, test, _number(gap), _number(choice), holds=holds == "1")
        case ["void", test, gap, holds]:
            return to.reporting.rule(request, test, _number(gap), None, holds=holds == "1")
        case ["chart", test]:
            return to.reporting.chart(request, test)
        case ["csv", test]:
            return to.reporting.spreadsheets(request, test)
        case ["students", page]:
            return to.roster.list(request, _number(page))
        case ["expel", student]:
            return to.roster.confirm(request, student)
        case ["expel", student, "yes"]:
            return to.roster.remove(request, student)
        case ["usage"]:
            return to.budget.report(request)
    return None


async def _again(to: Handlers, request: Request, test_id: str) -> Screen:
    order = await to.making.order_again(request, (await to.desk.find(request, test_id)).test)
    return await to.making.recipe_form(request, order.id)


def _page(parts: list[str]) -> int:
    return _number("".join(parts) or "0")


def _number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise not_yours()
    return int(text)
