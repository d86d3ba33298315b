"""The flow that both interfaces draw: its order, its stale actions, its clock and what it keeps in memory."""

import math
import random

import pytest

from banco.envs import call
from banco.sessions.records.record import to_record
from banco.sessions.store.database import Store
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.sessions.studies.findings import findings
from banco.sessions.studies.flow import Flow
from banco.sessions.studies.live_flows import KEPT_SECONDS, LiveFlows
from banco.sessions.studies.stopwatch import IDLE_SECONDS
from banco.sessions.studies.views import Card, Task
from banco.sessions.views.session import facts
from tests.sessions.studies.test_sitting import ready
from tests.sessions.studies.test_withdrawal import withdraw_elsewhere
from tests.sweeps import one_in
from tests.tui.screens.test_desk import full, locked

QUEUED = {"queue": [{"tool": "queued", "args": {}}]}


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def press(flow, *buttons):
    for button in buttons:
        assert flow.press(flow.show().token, button)
    return flow.show()


def at_work(store, interface="browser", clock=None, code="P01"):
    ready(store, code)
    flow = Flow(store, "pilota", code, interface, clock or Clock())
    press(flow, "start")
    return flow


def tools(store):
    return [step.call.tool for log in store.logs() for step in log.steps]


def times(store):
    return [turn.seconds for turn in next(store.logs()).turns]


@pytest.mark.parametrize("interface", ["terminal", "browser"])
@pytest.mark.parametrize("lang", ["it", "en"])
def test_a_study_goes_from_consent_to_thanks_and_a_double_click_skips_nothing(store, interface, lang):
    registry.create(store, Design("pilota", 1, ["M8", "G8"], lang=[lang]))
    flow, seen = Flow(store, "pilota", "P01", interface), []
    while getattr(view := flow.show(), "name", "") != "thanks":
        if isinstance(view, Card):
            seen.append(view.name)
            assert [flow.press(view.token, view.buttons[0]) for _ in range(2)] == [True, False]
        else:
            seen.append("practice" if view.hint else "task")
            assert [flow.finish(view.token) for _ in range(2)] == [True, False]
    assert seen == ["consent", "instructions", "practice", *["next_task", "task"] * 2]
    assert [to_record(log)["interface"] for log in store.logs()] == [interface] * 2
    assert ("F5" in flow.instructions) == ("close" in view.buttons) == (interface == "terminal")


def test_only_a_button_of_the_card_works_so_nothing_starts_before_consent(pilot):
    flow = Flow(pilot, "pilota", "P01", "browser")
    token = flow.show().token
    assert not any(flow.press(token, button) for button in ("start", "practise", "erase", "pause", ""))
    assert not (flow.send(token, [call("x")]) or flow.finish(token) or flow.keep(token, QUEUED))
    assert press(flow, "decline").name == "declined" and not flow.participation.person.consented and pilot.is_empty
    assert press(flow, "reopen").name == "consent"


def test_a_call_is_queued_once_and_finishing_sends_it_first(pilot):
    flow = at_work(pilot)
    token = flow.show().token
    assert [flow.keep(token, QUEUED) for _ in range(2)] == [True, False]
    assert flow.finish(flow.show().token, "fatto")
    assert [(len(turn.steps), turn.reply.text) for turn in next(pilot.logs()).turns] == [(1, ""), (0, "fatto")]


def test_a_paused_task_takes_no_turn(pilot):
    flow = at_work(pilot)
    token = flow.show().token
    assert press(flow, "pause").name == "paused" and not flow.send(token, [call("x")])
    assert press(flow, "leave").name == "goodbye" and not flow.send(token, [call("x")])
    assert tools(pilot) == []


@pytest.mark.durable
def test_a_call_is_one_durable_commit_and_showing_it_is_none(pilot):
    flow, statements = at_work(pilot), []
    pilot._db.set_trace_callback(statements.append)
    flow.send(flow.show().token, [call("x")], {"tool": "y"})
    assert flow.show().draft == {"tool": "y"}
    assert statements.count("COMMIT") == 1 and pilot.query("PRAGMA synchronous")[0][0] == 2


def test_after_a_kill_the_open_form_is_good_and_the_sent_one_is_stale(pilot):
    with Store() as killed:
        flow = at_work(killed)
        sent = flow.show().token
        flow.send(sent, [call("a")], QUEUED)
        unsent = flow.show().token
    flow = Flow(pilot, "pilota", "P01", "browser")
    assert not flow.send(sent, [call("a")]) and flow.show().name == "next_task"
    assert flow.task(unsent).draft == QUEUED and flow.send(unsent, [call("b")])
    assert tools(pilot) == ["a", "b"]


def test_a_forgotten_tab_never_takes_the_task_from_a_terminal(pilot):
    tab = at_work(pilot)
    token = tab.show().token
    with Store() as other:
        terminal = at_work(other, "terminal")
        after_restart = Flow(pilot, "pilota", "P01", "browser")
        for flow in (tab, after_restart):
            assert not flow.report(token, {"tool": "x"}) and not flow.send(token, [call("tab")])
        assert tab.show().name == "elsewhere" and terminal.send(terminal.show().token, [call("terminal")])
    assert tools(pilot) == ["terminal"]


@pytest.mark.parametrize(
    ("turns", "recorded", "said"),
    [((0, 2), "browser", "in a browser"), ((2, 0), "terminal", "in a terminal"), ((1, 1), "both", "terminal and a")],
)
def test_a_session_records_where_its_turns_came_from(pilot, turns, recorded, said):
    for interface, count in zip(("terminal", "browser"), turns, strict=True):
        flow = at_work(pilot, interface)
        for _ in range(count):
            flow.send(flow.show().token, [call("x")])
        flow.close()
    (log,) = pilot.logs()
    assert to_record(log)["interface"] == recorded and said in facts(log)["view"]


def test_the_report_counts_the_graded_sessions_of_each_interface(pilot):
    def finish(interface, code):
        flow = at_work(pilot, interface, code=code)
        flow.finish(flow.show().token)
        return findings(pilot, "pilota")

    methods = finish("terminal", "P01").methods
    assert "Every graded session was played in a terminal." in methods and "browser" not in methods
    finish("browser", "P01")
    at_work(pilot, "terminal", code="P02")
    found = finish("browser", "P02")
    assert found.interfaces == {"terminal": 1, "browser": 2, "both": 0, "unknown": 0}
    assert "1 in a terminal; 2 in a web browser." in found.methods and "when a page was served" in found.methods


def test_the_clock_runs_from_the_page_to_its_form_and_skips_pauses_absences_and_downtime(pilot):
    clock = Clock()
    with Store() as killed:
        flow = at_work(killed, clock=clock)
        token = flow.show().token
        clock.now += 10
        flow.keep(token, {"tool": "x"})
        clock.now += 50  # the browser is slow to ask for the next page
        flow.show()
        clock.now += 3
        flow.press(token, "pause")
        clock.now += 100
        press(flow, "resume")
        clock.now += 2
        flow.send(token, [call("x")])
        token = flow.show().token
        clock.now += IDLE_SECONDS + 1
        assert flow.send(token, [call("x")])
        token = flow.show().token
        for _ in range(3):
            clock.now += 200
            flow.report(token)
    clock.now += 40
    assert Flow(pilot, "pilota", "P01", "browser", clock).send(token, [call("x")], seconds=640)
    assert times(pilot) == [15, 0, 600]


def test_coming_back_after_an_absence_finds_the_task_paused(pilot):
    flow = at_work(pilot, clock=(clock := Clock()))
    clock.now += IDLE_SECONDS + 1
    assert flow.show().name == "paused" and isinstance(press(flow, "resume"), Task)


@pytest.mark.parametrize(
    ("reported", "counted"), [(4, 4), (999, 30), (0, 30), (-5, 30), (math.nan, 30), (math.inf, 30)]
)
def test_a_page_can_lower_its_own_time_and_nothing_else(pilot, reported, counted):
    flow = at_work(pilot, clock=(clock := Clock()))
    clock.now += 7
    token = flow.show().token  # a reload, after which the script counts from zero
    clock.now += 30
    flow.send(token, [call("x")], seconds=reported)
    assert times(pilot) == [7 + counted]


def test_a_report_that_arrives_late_loses_no_time(pilot):
    flow = at_work(pilot, clock=(clock := Clock()))
    token = flow.show().token
    clock.now += 20
    flow.report(token, seconds=1)
    flow.send(token, [call("x")], seconds=19)
    assert times(pilot) == [19]


@pytest.mark.parametrize("served", [False, True])
def test_the_wait_for_a_page_that_was_lost_on_the_way_is_not_counted(pilot, served):
    flow = at_work(pilot, clock=(clock := Clock()))
    token = flow.show().token
    clock.now += 5
    flow.keep(token, {"tool": "x"})
    if served:
        flow.show()
    clock.now += 60
    flow.notice_repeat()
    flow.show()
    clock.now += 2
    flow.send(token, [call("x")])
    assert times(pilot) == [7]


@pytest.mark.parametrize("fault", [locked, full])
def test_a_turn_that_failed_and_is_sent_again_is_stored_once(pilot, fault):
    flow = at_work(pilot)
    token, calls = flow.show().token, [call("x", text="y" * 50_000)]
    with fault(pilot):
        flow.send(token, calls, {"tool": "z"})
        assert flow.show().name == "not_saved"
    assert not flow.send(token, calls)
    press(flow, "retry")
    assert not flow.send(token, calls)
    assert press(flow, "start").draft == {"tool": "z"} and not flow.send(token, calls)
    assert tools(pilot) == ["x"]


def test_a_withdrawal_needs_its_confirmation_and_reaches_an_open_page(pilot):
    flow = at_work(pilot)
    token = flow.show().token
    confirmation = press(flow, "pause", "withdraw").token
    assert press(flow, "stay").name == "paused" and not flow.press(confirmation, "erase")
    press(flow, "resume")
    withdraw_elsewhere()
    assert not flow.send(token, [call("x")]) and pilot.is_empty
    assert (flow.show().name, flow.show().buttons) == ("withdrawn", [])


def test_the_completion_code_and_the_way_back_are_only_for_those_who_finish(store):
    url = "https://example.org/done"
    registry.create(store, Design("pilota", 1, ["M8"], completion_code="C0DE{0}", return_url=url, single_link=True))
    flow = Flow(store, "pilota", "P01", "browser")
    before = [press(flow, button) for button in ("decline", "reopen", "accept")]
    flow.finish(press(flow, "practise").token)
    before += [flow.show(), press(flow, "leave")]
    flow.finish(press(flow, "reopen", "start").token)
    thanks, withdrawn = flow.show(), press(flow, "withdraw", "erase")
    assert "C0DE{0}" in thanks.text and "P01" in thanks.text and thanks.link == url
    assert not any(card.link or "C0DE" in card.text for card in [*before, withdrawn])
    assert "annulla" in before[0].text and "annulla" in withdrawn.text


def test_a_server_lets_go_of_old_flows_and_their_pages_still_work(pilot):
    ready(pilot, "P01")
    flows = LiveFlows(pilot, limit=1, clock=(clock := Clock()))
    token = press(flows.get("pilota", "P01"), "start").token
    flows.get("pilota", "P02")
    assert len(flows) == 1 and next(pilot.logs()).end == "interrupted"
    assert flows.get("pilota", "P01").send(token, [call("x")])
    flows.close()

    flows = LiveFlows(pilot, clock=clock)
    assert flows.get("pilota", "P01") is flows.get("pilota", "P01")
    clock.now += KEPT_SECONDS + 1
    flows.get("pilota", "P02")
    assert len(flows) == 1 and tools(pilot) == ["x"]


@pytest.mark.parametrize("seed", one_in(3, range(12)))
def test_every_call_is_stored_once_whatever_is_repeated_stale_or_killed(store, seed):
    """A server and a terminal share one participant. Any form that was ever made may be sent again at any time."""
    registry.create(store, Design("pilota", 1, ["M8", "G8", "M1"], levels="0"))
    ready(store, "P01")
    dice, stores, flows = random.Random(seed), {}, {}
    forms, taken = [], []

    def restart(interface):
        if interface in stores:
            stores[interface].close()  # like a kill, this gives the flow no chance to store anything
        stores[interface] = Store()
        flows[interface] = Flow(stores[interface], "pilota", "P01", interface)

    def submit(interface, token, action, name):
        flow = flows[interface]
        if action == "send":
            task = flow.task(token)
            queued = [item["tool"] for item in (task.draft or {}).get("queue", ())] if task else []
            if flow.send(token, [call(tool) for tool in (*queued, name)]):
                taken.append(name)
        elif action == "queue":
            task = flow.task(token)
            # A page that is sent twice would add its call to whatever the queue holds by then.
            queue = [*((task.draft or {}).get("queue", ()) if task else ()), {"tool": name, "args": {}}]
            if flow.keep(token, {"queue": queue}):
                taken.append(name)
        elif action == "finish":
            flow.finish(token)
        elif action == "report":
            flow.report(token)
        else:
            flow.press(token, action)

    for interface in ("browser", "terminal"):
        restart(interface)
    for number in range(250):
        interface, luck = dice.choices(["browser", "terminal"], [5, 1])[0], dice.random()
        if luck < 0.08:
            restart(interface)
        elif luck < 0.5 and forms:
            submit(*dice.choice(forms[-dice.choice([1, 5, 250]) :]))
        else:
            view = flows[interface].show()
            if isinstance(view, Card):
                action = dice.choice([view.buttons[0]] * 5 + [*view.buttons]).replace("erase", "stay")
            else:
                action = dice.choices(["send", "queue", "report", "pause", "finish"], [20, 8, 3, 3, 1])[0]
            forms.append((interface, view.token, action, f"call{number}"))
            if dice.random() < 0.8:  # the others stay open in a tab, and may be sent later
                submit(*forms[-1])
    for opened in stores.values():
        opened.close()

    last = Flow(store, "pilota", "P01", "browser")
    if last.show().name == "next_task":
        last.finish(press(last, "start").token)  # sends what is still queued
    assert len(taken) == len(set(taken)) > 10 and tools(store) == taken
