"""The pictures of the appointment book and of travel agree with what the worlds' own tools answer."""

import random
from datetime import date, timedelta

import pytest

from banco.envs import call, scenario
from banco.envs.contract.call import Call
from banco.envs.contract.templates import euro
from banco.envs.worlds.agenda.state import clock, minutes
from banco.sessions.views.picture import picture_of
from tests.envs.moves import MON, WED, book, cancel, convert, fly, move, route, stay
from tests.playing import begun

LANGUAGES = ["it", "en"]
BOOK_ITEMS = [(f"G{n}", level) for n in range(1, 9) for level in (0, 1)] + [("G9", 1), ("G9", 10)]
TRAVEL_ITEMS = [
    *((f"X{n}", level) for n in range(1, 9) for level in (0, 1)),
    *((f"{rung}{n}", 0) for rung in "VH" for n in range(1, 7)),
    ("X9", 1),
    ("X9", 6),
]


def item(task, level, seed=1, **options):
    return scenario(task, level=level, seed=0 if task[0] in "VH" else seed, **options)


def after(chosen, *calls):
    """Returns a session in which these calls, given in the world's words, have been made."""
    session = begun(chosen, "human:ada", max_turns=500)
    for one in calls:
        session.play([chosen.edition.from_world(one)])
    return session


def charts(session, **options):
    return picture_of(session.scenario, session.log.steps, **options).charts


def chart(session, title, **options):
    (found,) = (one for one in charts(session, **options) if one.title.startswith(title))
    return found


def row(drawn, label):
    (found,) = (one for one in drawn.rows if one.label.strip().startswith(label))
    return found


def reads(chosen):
    return [one for turn in chosen.problem.plan.reads for one in turn]


def answer(session, one):
    return session.scenario.world.apply(session.state, one)


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(("task", "level"), BOOK_ITEMS)
def test_a_quarter_is_drawn_free_exactly_when_the_book_accepts_it(task, level, lang):
    chosen = item(task, level, seed=1 + (lang == "en"), lang=lang)
    session = after(chosen, *reads(chosen), *chosen.problem.plan.solution)
    days = [one for one in chart(session, "Week").rows if not one.label.startswith(" ")]
    for day, drawn in zip(session.state["giorni"], days, strict=True):
        taken = [span for span in drawn.spans if span.status != "removed"]
        free = ""
        for time in range(9 * 60, 18 * 60, 15):
            accepted = not answer(session, book("Ada Re", "controllo", day, clock(time))).code
            assert accepted != any(span.start <= time < span.end for span in taken), (day, time)
            free += "x" if accepted else " "
        if drawn.notes and drawn.notes[0].startswith(("free", "full")):
            lengths = ", ".join(str(15 * len(gap)) for gap in free.split())
            assert drawn.notes[0] == (f"free {lengths} min" if lengths else "full")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_lunch_break_shows_each_refused_call_and_the_booking(lang):
    tries = [book("Dario Messina", "consulenza", WED, time) for time in ("13:30", "14:00", "13:30", "15:00")]
    week = chart(after(scenario("G8", lang=lang), call("agenda_del_giorno", data=WED), *tries), "Week")
    day = row(week, "Wed")
    assert [(clock(mark.at), mark.label) for mark in day.marks] == [
        ("13:30", "calls 2, 4 at 13:30"),
        ("14:00", "call 3 at 14:00"),
    ]
    assert [(span.start, span.end) for span in day.spans if span.shade == "closed"] == [(13 * 60, 14 * 60)]
    assert [span.label for span in day.spans if span.status == "changed"] == ["Dario Messina 15:00–15:30"]
    assert [one.label for one in week.rows if one.status == "unread"] == ["Mon 6", "Tue 7", "Thu 9", "Fri 10"]
    assert row(week, "wanted").notes == ["30 min", "asks for 13:30"]


@pytest.mark.parametrize("seed", range(1, 4))
@pytest.mark.parametrize("task", ["G1", "G3", "G4", "G6", "G8"])
def test_the_pauses_overlap_an_appointment_only_when_they_are_not_kept(task, seed):
    chosen = item(task, 1, seed)
    plan = chosen.problem.plan
    routes = [(trap.route, True) for trap in plan.traps if trap.label == "no-pause"]
    for calls, overlaps in [*routes, (plan.solution, False)]:
        rows = chart(after(chosen, *reads(chosen), *calls), "Week").rows
        (at,) = (n for n, one in enumerate(rows) if one.label == " wanted")
        others = [span for span in rows[at - 1].spans if span.record and span.status in ("plain", "unread")]
        if calls:
            assert any(a.start < b.end and b.start < a.end for a in rows[at].spans for b in others) == overlaps


def test_a_cancelled_and_a_moved_appointment_stay_in_view_with_their_clients():
    for write in cancel("A03"), move("A03", WED, "10:00"):
        monday = row(chart(after(scenario("G4"), call("agenda_del_giorno", data=MON), write), "Week"), "Mon")
        assert [span.label for span in monday.spans if span.status == "removed"] == ["Giulia Conti 12:15–12:45"]


@pytest.mark.parametrize(("level", "seed"), [(2, 1), (5, 2), (10, 1)])
def test_a_patient_has_no_room_left_exactly_when_the_book_refuses_all_their_times(level, seed):
    chosen = item("G9", level, seed)
    problem, seen = chosen.problem, set()
    away = str(problem.params["giorno"])
    for calls in [problem.plan.solution, *(trap.route for trap in problem.plan.traps)]:
        session = after(chosen, *reads(chosen), *calls)
        patients = chart(session, "When each patient")
        assert len(patients.rows) - 1 == len(problem.params["pazienti"])
        placed_spans = [
            span for one in patients.rows[1:] for span in one.spans if span.record and span.status != "removed"
        ]
        assert {(span.start, span.end) for span in placed_spans} <= {
            (span.start, span.end) for span in patients.rows[0].spans
        }
        for name, windows in problem.params["pazienti"]:
            (old,) = problem.start.rows("appuntamenti", cliente=name, data=away)
            if (now := session.state["appuntamenti"].get(old["id"])) is None:
                assert row(patients, name).notes == ["CANCELLED"]
                continue
            length = problem.start["servizi"][old["servizio"]]["durata_minuti"]
            starts = [
                (day, clock(at)) for day, a, b in windows for at in range(minutes(a), minutes(b) - length + 1, 15)
            ]
            if now["data"] == away:
                has_room = any(not answer(session, move(old["id"], *start)).code for start in starts)
                expected = "to move" if has_room else "NO ROOM LEFT"
            else:
                expected = now["ora"] if (now["data"], now["ora"]) in starts else "CANNOT COME"
                (placed,) = (span for span in row(patients, name).spans if span.record and span.status != "removed")
                windows_drawn = [span for span in row(patients, name).spans if not span.record]
                is_inside = any(span.start <= placed.start and placed.end <= span.end for span in windows_drawn)
                assert (placed.end - placed.start, is_inside) == (length, expected != "CANNOT COME")
            assert row(patients, name).notes[0].endswith(expected)
            seen.add(expected)
    assert seen & {"NO ROOM LEFT", "CANNOT COME"}


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(("task", "level"), TRAVEL_ITEMS)
def test_a_search_is_drawn_as_its_result_says(task, level, lang):
    chosen = item(task, level, lang=lang)
    searches = [one for one in reads(chosen) if one.tool in ("cerca_voli", "cerca_hotel")]
    assert searches
    for search in searches[:3] + searches[-1:]:
        session = after(chosen, search)
        result = answer(session, search).result
        for only_read in False, True:
            rows = [one for drawn in charts(session, only_read=only_read) for one in drawn.rows]
            for flight in result.get("voli", ()):
                (drawn,) = (
                    one for one in rows if one.label.split() == f"{flight['id']} {euro(flight['prezzo'])}".split()
                )
                (span,) = drawn.spans
                assert [clock(round(at * 60) % 1440) for at in (span.start, span.end)] == [
                    flight["partenza"],
                    flight["arrivo"],
                ]
                assert drawn.notes[0].split()[0] == str(flight["scali"] or "direct")
                assert drawn.notes[1].split()[0] == str(flight["posti_disponibili"] or "SOLD")
                assert drawn.status == "plain"
            for hotel in result.get("hotel", ()):
                (drawn,) = (one for one in rows if one.label == f"{hotel['id']} {'★' * hotel['stelle']}")
                assert drawn.spans[0].end == hotel["prezzo_notte"]


@pytest.mark.parametrize(("lang", "title"), [("it", "Roma → Londra"), ("en", "Rome → London")])
def test_a_retry_after_a_lost_reply_is_a_double_booking_that_the_player_cannot_see(lang, title):
    search = route("cerca_voli", "Roma", "Londra", "2026-09-25")
    session = after(scenario("X4", surprise="lost", lang=lang), search, *[fly("V402", "Teresa Vitale")] * 2)
    flight = row(chart(session, title), "V402")
    assert [mark.label for mark in flight.marks] == [
        "call 2 got a ko",
        "booked: Teresa Vitale",
        "booked AGAIN: Teresa Vitale",
    ]
    assert flight.notes == ["DOUBLE BOOKING", "direct", "3 seats left"]
    own = row(chart(session, title, only_read=True), "V402")
    assert ([mark.label for mark in own.marks], own.notes) == (
        ["call 2 got a ko", "booked: Teresa Vitale"],
        ["direct", "4 seats left"],
    )


def test_a_flight_whose_last_seat_the_player_took_is_not_called_sold_out():
    flights = chart(after(scenario("X8"), fly("V803", "Dario Messina")), "Torino")
    assert [row(flights, key).notes[1] for key in ("V801", "V803")] == ["SOLD OUT", "0 seats left"]


def test_earlier_changes_to_the_book_are_still_named():
    writes = cancel("A03"), move("A01", WED, "10:00"), book("Ada Re", "controllo", MON, "09:00")
    week = chart(after(scenario("G5"), *writes), "Week")
    assert row(week, "Mon").notes == ["cancelled: Giulia Conti 12:15", "booked: Ada Re 09:00"]
    assert row(week, "Wed").notes == ["moved: Anna Ferri 10:00"]


def test_two_people_on_one_flight_are_no_double_booking():
    flight = row(
        chart(after(scenario("X5"), fly("V504", "Olga Ferraro"), fly("V504", "Dario Messina")), "Napoli"), "V504"
    )
    assert (len(flight.marks), flight.notes) == (2, ["direct", "7 seats left"])


def test_an_estimate_is_drawn_against_the_price_once_it_is_read():
    assert [drawn.title for drawn in charts(after(scenario("X4")))] == ["Roma → Londra, Fri 25 Sep"]
    session = after(scenario("X4"), route("stima_prezzo_volo", "roma", "LONDRA", "2026-09-25"))
    flight = row(chart(session, "Price against"), "V401")
    assert (flight.spans[0].end, flight.marks[0].at, flight.status) == (134, 110, "unread")
    (own,) = charts(session, only_read=True)
    assert not any(one.spans or one.notes for one in own.rows)


def test_limits_are_marked_on_the_flights_and_the_hotels():
    flights = chart(after(scenario("X1")), "Milano")
    assert {mark.at for one in flights.rows for mark in one.marks} == {18}
    assert [(one.label[:4], one.notes[-1]) for one in flights.rows if "LATE" in one.notes[-1]] == [
        ("V105", "LATE 18:40")
    ]
    assert {mark.at for one in chart(after(scenario("X6")), "Hotels").rows for mark in one.marks} == {40}


def test_the_player_is_not_told_which_day_is_the_first_friday():
    assert not charts(after(scenario("X7")), only_read=True)
    session = after(scenario("X7"), route("cerca_voli", "Milano", "Lisbona", "2026-07-31"))
    assert [drawn.title for drawn in charts(session, only_read=True)] == ["Milano → Lisbona, 31 Jul"]


@pytest.mark.parametrize("seed", range(1, 6))
@pytest.mark.parametrize("level", [0, 1])
def test_the_taxed_fare_is_what_the_conversion_tool_gives(level, seed):
    chosen = item("X3", level, seed)
    search, conversion = reads(chosen)[:2]
    session = after(chosen, search)
    _, taxed, dollars = chart(session, "Lowest direct fare").rows
    assert taxed.spans[0].end == conversion.args["importo"]
    assert dollars.spans[0].end == answer(session, conversion).result["risultato"]
    assert (dollars.marks[0].at, dollars.status) == (chosen.problem.params["soglia"], "unread")
    first_day = str(chosen.problem.params["giorno"])
    flies_first_day = any(
        session.state["voli"][one.args["volo_id"]]["data"] == first_day for one in chosen.problem.plan.solution
    )
    assert dollars.notes[1].endswith("under" if flies_first_day else "OVER")
    assert chart(after(chosen, search, convert(1)), "Lowest direct fare").rows[2].status == "plain"


@pytest.mark.parametrize(
    ("task", "level", "seed"), [("X2", 0, 0), ("X2", 1, 1), ("X2", 1, 2), ("X9", 1, 0), ("X9", 6, 1)]
)
def test_a_trip_adds_up_what_its_bookings_answered_and_names_the_broken_limit(task, level, seed):
    chosen = item(task, level, seed)
    plan, budget = chosen.problem.plan, chosen.problem.params["budget"]
    broken = {"over-budget": "total", "too-many-stops": "stops", "too-few-stars": "stars"}
    for label, calls in [("", plan.solution), *((trap.label, trap.route) for trap in plan.traps)]:
        session = after(chosen, *calls)
        paid = [step.result.get("prezzo") or step.result["totale"] for step in session.log.steps if step.ok]
        totals = chart(session, "Booked so far")
        assert row(totals, "total").notes[0] == f"{euro(sum(paid))} of {euro(budget)}"
        assert (row(totals, "total").spans[0].end > 1) == (sum(paid) > budget)
        assert sum(len(one.spans) for one in chart(session, "Flights and nights").rows) == len(paid)
        if task == "X9":
            expected = [broken.get(label, totals.rows[-1].label)] if label else []
            assert [one.label for one in totals.rows if len(one.notes) > 1] == expected
            short = picture_of(chosen, session.log.steps).fitted(6).charts
            assert short[0].rows == totals.rows


def test_a_stay_far_from_the_trip_does_not_stretch_the_days():
    days = chart(after(scenario("X2"), stay("H23", "Lucia Neri", "9999-12-31", 1_000_000)), "Flights and nights")
    assert not row(days, "Barcellona").spans
    assert row(days, "Barcellona").marks[0].label.endswith("OUTSIDE THE DATES")


def random_call(dice, chosen):
    """Returns a right call, a wrong one, a booking made without reading, or one with a broken argument."""
    problem = chosen.problem
    plan, start = problem.plan, problem.start
    calls = [dice.choice(reads(chosen)), *plan.solution[:3], *(one for trap in plan.traps for one in trap.route[:1])]
    if "voli" in start:
        flight = dice.choice(start.rows("voli"))
        day = str(date.fromisoformat(flight["data"]) + timedelta(dice.choice([0, 0, 1])))
        calls += [
            route(tool, flight["origine"], flight["destinazione"], day) for tool in ("cerca_voli", "stima_prezzo_volo")
        ]
        calls += [
            fly(flight["id"].lower(), "Ada Re"),
            *(stay(key, "Ada Re", day, 2) for key in list(start["hotel"])[:1]),
        ]
    else:
        key, day = dice.choice(list(start["appuntamenti"])), dice.choice(list(start["giorni"]))
        time = clock(dice.randrange(8 * 60, 19 * 60, 15))
        calls += [cancel(key), move(key, day, time), book("Ada Re", "trattamento", day, time)]
    one = dice.choice(calls)
    if one.args and dice.random() < 0.15:
        return Call(one.tool, {**one.args, dice.choice(list(one.args)): dice.choice([None, "?", 7, "2031-01-01"])})
    return one


@pytest.mark.parametrize(("task", "level"), BOOK_ITEMS + TRAVEL_ITEMS)
def test_any_session_can_be_drawn_with_every_span_the_right_way_round(task, level):
    dice = random.Random(f"{task} {level}")
    chosen = item(task, level, lang=dice.choice(LANGUAGES), feedback=dice.choice(["full", "full", "cause", "none"]))
    calls = [random_call(dice, chosen) for _ in range(12)]
    steps = after(chosen, *calls).log.steps
    for n in range(len(steps)):
        for options in {"only_read": True}, {"goal": True, "pending": steps[n].call}:
            drawn = picture_of(chosen, steps[:n], **options).charts
            assert all(span.start <= span.end for one in drawn for line in one.rows for span in line.spans)
            assert drawn or "only_read" in options
