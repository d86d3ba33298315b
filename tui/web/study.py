"""Serves a participant's own link. It draws what the study's flow shows, and hands the posted forms to the flow.

The whole study has one address, so Back and reload always lead to where the participant is now.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from banco.envs.contract.errors import BancoError
from banco.sessions.store.erasure import deleting
from banco.sessions.studies.flow import Flow
from banco.sessions.studies.live_flows import LiveFlows
from banco.sessions.studies.views import Card, Task
from banco.tui.web.desk import form
from banco.tui.web.desk.view import Desk, words
from banco.tui.web.site import Handler, Visit


def routes(flows: LiveFlows, study: str, database: Path) -> Handler:
    """Returns the handler of the personal links of a study."""

    def answer(visit: Visit) -> web.Response | Awaitable[web.Response]:
        if visit.path:
            raise web.HTTPNotFound
        flow = flows.get(study, visit.link.code)
        if visit.method == "POST":
            return _act(visit, flow) if "revision" in visit.form else _press(visit, flow, database)
        view = flow.show()
        return _card_page(visit, flow, view) if isinstance(view, Card) else _task_page(visit, flow, view)

    return answer


def _card_page(visit: Visit, flow: Flow, card: Card) -> web.Response:
    labels = flow.texts.buttons
    return visit.page(
        "study_card.html",
        title=card.title,
        text=card.text,
        token=card.token,
        buttons={name: labels[name] for name in card.buttons},
        link=card.link and (card.link, labels["return"]),
        desk=card.session and Desk(card.session),
        study=flow.texts.titles["study"],
    )


def _task_page(visit: Visit, flow: Flow, task: Task) -> web.Response:
    own = words(flow.texts.lang)
    hint = task.hint and own["hints"][task.hint]
    return visit.page(
        "study_task.html",
        desk=Desk(task.session, task.draft, hint),
        title=task.title,
        token=task.token,
        instructions=flow.instructions,
        notice=own["stale"] if visit.query.get("stale") == form.revision_of(task.draft) else "",
    )


def _press(visit: Visit, flow: Flow, database: Path) -> web.Response | Awaitable[web.Response]:
    """Takes a card's button. A withdrawal is answered once another thread has erased it from the files."""

    async def erase() -> web.Response:
        try:
            await asyncio.to_thread(deleting.erase, database)
        except BancoError as error:
            flow.notice_failed_erasure(error)
        return visit.redirect(visit.url())

    card, button = flow.peek(), visit.form.get("do", "")
    erases = button == "erase" or (isinstance(card, Card) and card.name == "not_erased")
    is_taken = flow.press(visit.form.get("token", ""), button, erase=False)
    return erase() if is_taken and erases else visit.redirect(visit.url())


def _act(visit: Visit, flow: Flow) -> web.Response:
    """Takes a task's form. One from an older page does nothing."""
    token, button = visit.form.get("token", ""), visit.form.get("do", "")
    task, seconds = flow.task(token), _seconds(visit)
    submission = task and form.submit(task.session, task.draft, visit.form)
    if button == "save":
        saved = task and submission and flow.report(token, submission.draft, seconds)
        return web.json_response(
            form.spellings(task.session, submission.draft) if task and submission and saved else {}
        )
    if not submission:
        view = flow.peek()
        if isinstance(view, Task) and form.was_taken(view.draft, visit.form):
            flow.notice_repeat()
        elif isinstance(view, Task):
            # The notice names the revision, so that it does not come back on a reload after the next action.
            return visit.redirect(visit.url(stale=form.revision_of(view.draft)))
    elif not submission.turns:
        flow.keep(token, submission.draft, seconds)
        if button == "pause":
            flow.press(token, button)
    else:
        calls, reply = submission.turns[-1]
        if calls:
            flow.send(token, calls, submission.draft, seconds)
        else:
            flow.finish(token, reply, seconds)  # it sends the queue first
    return visit.redirect(visit.url())


def _seconds(visit: Visit) -> float | None:
    """Returns the thinking time that the page's script has measured, if it has."""
    with suppress(KeyError, ValueError):
        return float(visit.form["seconds"])
    return None
