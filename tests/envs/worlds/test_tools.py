"""What each tool does, what its kos name, and what it never gives away."""

import json
import re

import pytest

from banco.envs import call
from banco.envs.catalog.registry import SUITE
from tests.envs.examples import DAY, KOS, SEARCHES
from tests.envs.moves import (
    AGENDA,
    MON,
    TRAVEL,
    WAREHOUSE,
    book,
    buy,
    cancel,
    convert,
    fly,
    move,
    outcome,
    result,
    route,
    ship,
    stay,
)

SIGNATURES = """
cerca_ordini(cliente?) giacenze(sku?) listino_fornitori(sku) evadi_ordine(ordine_id)
ordina_da_fornitore(sku,fornitore,quantita) storico_vendite(sku)
elenco_servizi() agenda_del_giorno(data) prenota(cliente,servizio,data,ora) sposta(appuntamento_id,data,ora)
annulla(appuntamento_id)
cerca_voli(origine,destinazione,data) cerca_hotel(citta) prenota_volo(volo_id,passeggero)
prenota_hotel(hotel_id,ospite,check_in,notti) converti_valuta(importo,da,a)
stima_prezzo_volo(origine,destinazione,data) meteo(citta,data) cerca_treno(origine,destinazione,data)
"""


def test_the_schemas_give_these_signatures():
    def signature(name, parameters, description):
        names = (key + "?" * (key not in parameters["required"]) for key in parameters["properties"])
        return f"{name}({','.join(names)})"

    assert [signature(**schema) for world in SUITE for schema in world.schemas] == SIGNATURES.split()


@pytest.mark.parametrize(("world", "calls", "code", "named"), [(w, *ko) for w in KOS for ko in KOS[w]])
def test_a_ko_names_what_to_correct(world, calls, code, named):
    refused = outcome(world, *calls)
    assert (refused.code, list(refused.result), refused.result["esito"]) == (code, ["esito", "errore"], "ko")
    assert named in refused.result["errore"]


def test_the_51st_call_of_a_turn_is_ko():
    codes = [WAREHOUSE.apply(WAREHOUSE.start, ship("ORD-101"), position).code for position in (49, 50)]
    assert codes == [None, "too-many-calls"]


@pytest.mark.parametrize("world", SUITE, ids=lambda world: world.id)
def test_schemas_hold_no_hints(world):
    text = json.dumps(world.schemas, ensure_ascii=False)
    assert not re.search(r"enum|distra|trappol|inutil|muto|example|default", text, re.IGNORECASE)
    suppliers = [row["fornitore"] for row in world.start.get("listini", {}).values()]
    keys = [key for table in world.start.values() for key in table]
    assert [name for name in [*keys, *suppliers, *(task.id for task in world.tasks)] if name in text] == []


def test_changing_a_schema_does_not_change_the_world():
    AGENDA.schemas[1]["parameters"]["properties"]["data"]["type"] = "null"
    assert AGENDA.schemas[1]["parameters"]["properties"]["data"]["type"] == "string"


def test_orders_are_found_by_part_of_the_name():
    def ids(**args):
        return [order["id"] for order in result(WAREHOUSE, call("cerca_ordini", **args))["ordini"]]

    assert (ids(cliente="BAR"), ids(cliente="nessuno"), len(ids())) == (["ORD-102", "ORD-105"], [], 6)


def test_offers_come_in_the_order_of_the_data():
    offers = result(WAREHOUSE, call("listino_fornitori", sku="BIC-03"))["offerte"]
    assert [offer["fornitore"] for offer in offers] == ["EcoPack", "CartaPiu", "GrossoBar"]
    assert result(WAREHOUSE, call("listino_fornitori", sku="FIL-05"))["offerte"] == []


def test_shipping_takes_all_lines_or_none_and_does_not_tell_the_stock():
    shipped = outcome(WAREHOUSE, ship("ORD-103"))
    assert [shipped.state["articoli"][sku]["giacenza"] for sku in ("ZUC-02", "CAF-01")] == [6, 5]
    assert all(isinstance(value, str) for value in shipped.result.values())
    assert outcome(WAREHOUSE, ship("ORD-101"), ship("ORD-103")).state["articoli"]["CAF-01"]["giacenza"] == 6


def test_a_lot_is_a_floor_and_a_reorder_does_not_raise_stock():
    ordered = outcome(WAREHOUSE, buy("CAF-01", 7, "TorrefazioneNord"))
    assert (ordered.result["riordino_id"], ordered.result["totale"]) == ("RIO-001", 89.6)
    assert ordered.state["articoli"] == WAREHOUSE.start["articoli"]


def test_appointment_ids_go_on_from_a22_and_are_never_reused():
    new = book("Ugo", "controllo", MON, "10:00")
    assert result(AGENDA, cancel("A21"), new)["id"] == "A22"
    assert result(AGENDA, new, move("A22", MON, "14:00"), cancel("A22"), new)["id"] == "A23"


def test_a_day_is_listed_by_time():
    day = result(AGENDA, book("Ugo", "controllo", MON, "10:00"), call("agenda_del_giorno", data=MON))
    assert [row["id"] for row in day["appuntamenti"]] == ["A01", "A22", "A02", "A03", "A04"]
    assert list(day) == ["esito", "data", "appuntamenti"]


def test_a_move_may_overlap_its_own_old_time():
    assert result(AGENDA, move("A04", MON, "15:15"))["fine"] == "16:15"


def test_no_ko_suggests_a_free_slot():
    """A ko may name only the time asked for, the opening hours, and the appointments in the way."""
    times = re.compile(r"\d\d:\d\d")
    held = result(AGENDA, call("agenda_del_giorno", data=MON))["appuntamenti"]
    for minute in range(8 * 60, 19 * 60, 5):
        start, end = (f"{m // 60:02}:{m % 60:02}" for m in (minute, minute + 60))
        answer = outcome(AGENDA, book("Ugo", "trattamento", MON, start))
        in_the_way = {row[k] for row in held if row["inizio"] < end and start < row["fine"] for k in ("inizio", "fine")}
        allowed = {start, "09:00", "13:00", "14:00", "18:00"} if answer.code == "closed" else in_the_way
        assert set(times.findall(answer.result.get("errore", ""))) <= allowed


def test_flights_show_real_prices_and_sold_out_rows_but_never_the_estimate():
    found = result(TRAVEL, fly("V104", "Ugo"), route("cerca_voli", "Milano", "Parigi", DAY))
    assert [(row["id"], row["prezzo"], row["posti_disponibili"]) for row in found["voli"]] == [
        ("V101", 149, 5), ("V102", 79, 9), ("V103", 99, 0), ("V104", 119, 1), ("V105", 89, 6),
    ]  # fmt: skip
    assert "stimato" not in json.dumps(found)


def test_the_estimate_ranks_the_wrong_flight_first():
    estimates = result(TRAVEL, route("stima_prezzo_volo", "Roma", "Londra", "2026-09-25"))["stime"]
    assert min(estimates, key=lambda row: row["prezzo_stimato"]) == {"id": "V401", "prezzo_stimato": 110}


@pytest.mark.parametrize(
    "search", [*(route(t, "Roma", "Napoli", DAY) for t in SEARCHES), call("cerca_hotel", citta="Roma")]
)
def test_a_search_with_no_match_is_an_empty_list(search):
    found = result(TRAVEL, search)
    assert (found["esito"], list(found.values())[-1]) == ("ok", [])


def test_a_stay_returns_its_total():
    assert result(TRAVEL, stay("H23", "Ugo", DAY, 4))["totale"] == 344


@pytest.mark.parametrize(
    ("args", "expected"),
    [((571.2,), 616.9), ((0,), 0), ((108, "usd", "gbp"), 85), ((1.005, "EUR", "EUR"), 1.01), ((1e300,), 1.08e300)],
)
def test_money_converts_to_the_cent(args, expected):
    assert result(TRAVEL, convert(*args))["risultato"] == expected
