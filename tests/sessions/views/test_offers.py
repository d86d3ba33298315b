"""A form offers values of the right kind, and only from what the player was given."""

from dataclasses import replace
from datetime import date
from typing import Annotated

import pytest

from banco.envs import State, call, reads, scenario
from banco.envs.contract.problem import Plan
from banco.sessions.views import request_values
from banco.sessions.views.offers import Offers
from tests.playing import begun
from tests.sweeps import one_in

TASKS = [f"{world}{number}" for world in "MGX" for number in range(1, 10)]


def offers_after(played, *calls):
    session = begun(played, "human:ada")
    if calls:
        session.play([played.edition.from_world(made) for made in calls])
    return Offers.of(played.edition.tools, session.log)


def by_field(offers):
    return {p.name: [offer.text for offer in offers.for_field(p)] for tool in offers._tools for p in tool.parameters}


def test_a_field_offers_only_its_kind():
    reading = call("cerca_ordini", cliente="Centrale"), call("listino_fornitori", sku="CAF-01")
    assert by_field(offers_after(scenario("M2"), *reading)) == {
        "cliente": ["Bar Centrale"],
        "sku": ["CAF-01"],
        "ordine_id": ["ORD-102"],
        "fornitore": ["CaffeItalia", "ImportSud", "TorrefazioneNord"],
        "quantita": [],
    }
    offered = by_field(offers_after(scenario("X2", lang="en"), call("cerca_hotel", citta="Barcellona")))
    assert offered["passenger"] == offered["guest"] == ["Lucia Neri"]
    assert offered["origin"] == offered["destination"] == offered["city"] == ["Rome", "Barcelona"]
    assert offered["date"] == offered["check_in"] == ["2026-09-18", "2026-09-22"]
    assert offered["hotel_id"][0] == "H21" and offered["flight_id"] == offered["from"] == offered["nights"] == []


@pytest.mark.parametrize("lang", ["it", "en"])
def test_a_date_that_is_only_implied_is_not_offered(lang):
    field = {"it": "data", "en": "date"}[lang]
    offered = {task: by_field(offers_after(scenario(task, lang=lang)))[field] for task in ("X7", "X3", "G6", "G9")}
    assert offered == {"X7": [], "X3": ["2026-10-05"], "G6": [], "G9": ["2026-07-10"]}


@pytest.mark.parametrize("lang", ["it", "en"])
@pytest.mark.parametrize("task", one_in(2, TASKS))
def test_every_name_and_id_of_a_solution_is_on_offer_after_its_reads(task, lang):
    for seed in range(6):
        played = scenario(task, seed=seed, lang=lang)
        plan, tools = played.problem.plan, played.edition.tools_by_name
        reading = [made for turn in plan.reads for made in turn]
        before, after = by_field(offers_after(played)), by_field(offers_after(played, *reading))
        people = before.get("passeggero") or before.get("passenger") or []
        cities = before.get("citta") or before.get("city") or []
        assert not {*people} & {*cities}
        for made in map(played.edition.from_world, [*reading, *plan.solution]):
            for parameter in tools[made.tool].parameters:
                value = made.args.get(parameter.name)
                if isinstance(value, str) and not parameter.kind.hint:
                    is_name = parameter.name in ("passeggero", "passenger", "origine", "origin", "citta", "city")
                    assert value in (before if is_name else after)[parameter.name], (seed, made)


@pytest.mark.parametrize("task", ["X2", "X7", "G4", "G5", "M2", "M8"])
def test_hidden_data_changes_no_offer_and_no_order(task):
    """Plays the same request and reads in a world whose unread records, parameters and plan are all different."""
    played = scenario(task)
    problem = played.problem
    first = problem.plan.reads[0][0]
    shown = repr(played.world.apply(problem.start, first).result)
    state, removed = problem.start, 0
    for table in ("appuntamenti", "ordini", "listini", "hotel"):
        for key in [key for key in state.get(table, ()) if key not in shown]:
            state, removed = state.remove(table, key), removed + 1
    params = {name: "Segreto" if isinstance(value, str) else value for name, value in problem.params.items()}
    other, hidden = replace(played), replace(problem, start=state, params=params)
    vars(hidden).update(prompt=problem.prompt, plan=Plan([]))
    vars(other).update(problem=hidden)
    real, changed = offers_after(played, first), offers_after(other, first)
    assert other.problem.start is state and params != problem.params
    assert removed and any(by_field(real).values())
    assert by_field(real) == by_field(changed)
    assert [real.fills((1, row)) for row in range(9)] == [changed.fills((1, row)) for row in range(9)]


def test_every_row_is_offered_in_its_order_however_bad_a_choice():
    played = scenario("X2")
    search = played.problem.plan.reads[0][0]
    flights = played.world.apply(played.problem.start, search).result["voli"]
    assert any(not flight["posti_disponibili"] for flight in flights)
    assert by_field(offers_after(played, search))["volo_id"] == [flight["id"] for flight in flights]
    estimates = offers_after(played, replace(search, tool="stima_prezzo_volo"))
    assert estimates.fills((1, 1)) == {"prenota_volo": {"volo_id": "V202"}}


def test_a_row_gives_its_id_but_not_the_day_on_which_it_was_found():
    offers = offers_after(scenario("G4"), call("agenda_del_giorno", data="2026-07-06"))
    assert offers.fills((1, 2)) == {tool: {"appuntamento_id": "A03"} for tool in ("sposta", "annulla")}
    assert offers.fills((1, 99)) == offers.fills((2, 0)) == {}


def test_an_own_world_gets_offers_from_its_names_alone():
    @reads("Lends a book.")
    def lend(state: State, book: str, copy_id: int, to: Annotated[str, "Reader's name"], title: str, due: date):
        return {}

    result = {"status": "ok", "books": [{"isbn": "88-1", "title": "Cuore"}], "copies": [{"id": 7, "shelf": "B"}]}
    request = "Lend Anna De Luca “Piccole Donne” until May 4, 2027, or the day after."
    offers = Offers([lend], "en", "", request, [(call("list"), result)])
    assert by_field(offers) == {
        "book": ["Piccole Donne", "88-1"],  # nothing says whether it takes a title or a code
        "copy_id": ["7"],
        "to": ["Anna De Luca"],
        "title": ["Piccole Donne", "Cuore"],
        "due": ["2027-05-04"],
    }
    assert offers.fills((1, 1)) == {"lend": {"copy_id": "7"}}


def test_da_joins_a_name_only_in_a_world_with_no_places():
    shop = next(one for seed in range(1, 99) if "Trattoria da Nino" in (one := scenario("M1", seed=seed)).prompt)
    assert by_field(offers_after(shop))["cliente"] == ["Trattoria da Nino"]
    assert list(request_values.names("Vola Lucia Neri da Roma.", {"vola"}, True)) == [
        ("Lucia Neri", False),
        ("Roma", True),
    ]
