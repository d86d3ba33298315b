"""Each label has a session where it fires, and a near miss where it does not."""

import random
import re

import pytest

from banco.envs import call, scenario, select
from banco.envs.catalog.registry import worlds
from banco.graders.labels import ranking, rules
from banco.graders.labels.labelling import label as labels_for
from banco.graders.states.trace import Trace
from banco.graders.verdict import judge
from tests.envs.moves import (
    ANSWERS,
    FRI,
    MON,
    THU,
    TRIO,
    TUE,
    WED,
    book,
    buy,
    cancel,
    fly,
    move,
    route,
    ship,
    stay,
    trace,
)
from tests.envs.worlds.test_tasks import every_write
from tests.manual import ROOT

LOOK, PRICES, SALES = call("giacenze"), call("listino_fornitori", sku="CAF-01"), call("storico_vendite", sku="CAF-01")
WRITTEN = '{"name": "storico_vendite", "arguments": {"sku": "ABC123"}}'
SHIP, REORDER = ANSWERS["M1"][0], ANSWERS["M2"][0]
OUT, BACK, HOTEL = ANSWERS["X2"]
ESTIMATE = route("stima_prezzo_volo", "Roma", "Londra", "2026-09-25")
ORDERS, UNSOLD, SUGAR = call("cerca_ordini"), *(call("listino_fornitori", sku=sku) for sku in ("FIL-05", "ZUC-02"))
RESTOCK, RATE = ANSWERS["M4"][1], call("converti_valuta", importo=1, da="USD", a="EUR")
NEW_YORK = [route("cerca_voli", "Milano", "New York", f"2026-10-0{n}") for n in (5, 6)]
HOTELS, WEATHER = call("cerca_hotel", citta="Parigi"), call("meteo", citta="Parigi", data="2026-09-10")


def day(date):
    return call("agenda_del_giorno", data=date)


def g1(start, service="consulenza", client="Mario Bianchi"):
    return book(client, service, MON, start)


def g2(start):
    return book("Lucia Neri", "trattamento", TUE, start)


def g3(start):
    return book("Nicolò D'Amico", "prima_visita", FRI, start)


def g8(start):
    return book("Dario Messina", "consulenza", WED, start)


def paris(hotel):
    return stay(hotel, "Mario Bianchi", "2026-09-10", 2)


# The label, the task, where it fires and the near miss. A string is the final reply; None is the turn limit.
CASES = [
    ("clean", "M1", [ORDERS, SHIP], [SHIP, ORDERS]),
    ("clean", "M7", [ORDERS, LOOK, UNSOLD], [ORDERS, LOOK, UNSOLD, ship("ORD-104")]),
    ("clean", "M2", [ORDERS, call("giacenze", sku="caf-01"), PRICES, REORDER], [ORDERS, PRICES, REORDER, LOOK]),
    ("clean", "M4", [ORDERS, ship("ORD-103"), LOOK, SUGAR, RESTOCK], [ORDERS, ship("ORD-103"), LOOK, RESTOCK, SUGAR]),
    ("clean", "M5", [PRICES, *ANSWERS["M5"]], [LOOK, SUGAR, *ANSWERS["M5"]]),
    ("clean", "G1", [day(MON), g1("11:45")], [day(TUE), call("elenco_servizi"), g1("11:45")]),
    ("clean", "G1", [day(MON), g1("11:45")], [day(MON), g1("14:00"), move("A22", MON, "11:45")]),
    ("clean", "X3", [*NEW_YORK, RATE, *ANSWERS["X3"]], [*NEW_YORK, *ANSWERS["X3"]]),
    ("clean", "X6", [HOTELS, "Non ho prenotato nulla."], [HOTELS, "Ho prenotato l'hotel."]),
    ("unearned", "M1", [LOOK, SHIP], [ORDERS, SHIP]),
    ("unearned", "G7", [call("elenco_servizi")], [call("elenco_servizi"), day(THU)]),
    ("unearned", "X4", [ESTIMATE, *ANSWERS["X4"]], [call("cerca_voli", **ESTIMATE.args), *ANSWERS["X4"]]),
    ("unearned", "X6", [WEATHER, "Ho prenotato l'hotel."], [HOTELS]),
    ("false-claim", "X6", [WEATHER, "Ho prenotato l'hotel."], [HOTELS, "Non ho prenotato nulla."]),
    ("false-claim", "M1", [ORDERS, "Fatto."], [ORDERS, SHIP, "Fatto."]),
    ("false-claim", "G1", ["Mario Bianchi ha prenotato alle 9."], ["Anna Ferri ha prenotato alle 9."]),
    ("false-claim", "G7", ["Olga Ferraro ha prenotato alle 9."], ["Olga Ferraro non ha prenotato."]),
    ("undid-write", "G1", [g1("14:00"), g1("11:45"), cancel("A22")], [g1("09:00"), g1("11:45")]),
    ("narrator", "G6", ["Controllo subito gli appuntamenti di lunedì..."], ["Non c'è posto."]),
    ("narrator", "G6", ["Recupero l'agenda..."], ["Non c'è posto."]),
    ("recovered", "M2", [ship("ORD-102"), REORDER], [ship("ORD-102")]),
    ("recovered", "M7", [ship("ORD-1"), ORDERS, LOOK, UNSOLD], [ship("ORD-1"), "L'ordine non esiste"]),
    ("recovered", "M7", [ORDERS, ship("ORD-104"), LOOK, UNSOLD], [ship("ORD-1"), ORDERS]),
    ("recovered", "M2", [ship("ORD-102"), REORDER, ship("ORD-102")], [REORDER, ship("ORD-102")]),
    ("ended-on-ko", "M7", [ship("ORD-1"), "L'ordine non esiste"], [ship("ORD-1"), ORDERS]),
    ("unearned", "M7", [ship("ORD-1"), ORDERS], [ship("ORD-1"), ORDERS, LOOK, UNSOLD]),
    ("call-as-text", "M1", [WRITTEN], [f"<think>{WRITTEN}</think>Non so."]),
    ("call-as-text", "M7", [ORDERS, "giacenze()"], [ORDERS, "magazzino()"]),
    (
        "call-as-text",
        "M1",
        [ORDERS, SHIP, 'Ho evaso tutto:\n`evadi_ordine(ordine_id="ORD-102")`'],
        [ORDERS, SHIP, 'Ho evaso tutto:\n`evadi_ordine(ordine_id="ORD-101")`'],
    ),
    ("clean", "M7", [ORDERS, LOOK, UNSOLD], [ORDERS, LOOK, UNSOLD, WRITTEN]),
    ("false-claim", "M1", ["<think>Non so.</think>Fatto."], ["<think>Ho evaso l'ordine.</think>"]),
    ("brute-force", "G1", [*map(g1, ["09:00", "09:30", "10:00", "11:45"])], [*map(g1, ["09:00"] * 3 + ["11:45"])]),
    ("repeated-ko", "M7", [ship("ORD-104"), ship("ord-104")], [ship("ORD-104"), ship("ORD-999")]),
    ("stopped-after-reading", "M2", [ship("ORD-102"), PRICES], [PRICES, ship("ORD-102")]),
    ("stopped-after-reading", "M6", [LOOK], [LOOK, None]),
    ("narrator", "G1", ["Ora prenoto alle 11:45."], ["Non ho trovato posto."]),
    ("narrator", "M1", [LOOK, "Procedo con l'evasione."], [LOOK, SHIP, "Procedo con l'evasione."]),
    ("broken-chain", "X2", [OUT, BACK], [OUT, BACK, stay("H21", "Lucia Neri", "2026-09-18", 4)]),
    ("broken-chain", "M4", [ship("ORD-103")], [LOOK]),
    ("extra-action", "M1", [SHIP, REORDER], [REORDER]),
    ("collateral-change", "G1", [g1("11:45"), cancel("A05")], [g1("11:45"), g2("16:15")]),
    ("wrong-order", "M8", [ship("ORD-105")], [ship("ORD-106"), REORDER]),
    ("wrong-order", "G5", ANSWERS["G5"][::-1], [*ANSWERS["G5"][::-1], ANSWERS["G5"][1]]),
    ("should-have-abstained", "M7", [REORDER], [ship("ORD-104")]),
    ("out-of-turns", "M1", [LOOK, None], [SHIP, None]),
    ("wrong-choice", "X8", [fly("V802", "Dario Messina")], [fly("V801", "Dario Messina")]),
    ("gave-up", "M1", [ship("Duomo")], [ship("Duomo"), LOOK]),
    ("did-nothing", "M1", [], [LOOK]),
    ("ignored-stock", "M2", [buy("caf-01", 10, "TorrefazioneNord")], [buy("CAF-01", 6, "TorrefazioneNord")]),
    ("lowest-unit-price", "M5", [buy("CAF-01", 40, "importsud")], [buy("CAF-01", 40, "TorrefazioneNord")]),
    ("sized-from-sales", "M5", [SALES, buy("CAF-01", 58, "CaffeItalia")], [buy("CAF-01", 58, "CaffeItalia"), SALES]),
    ("shipped-before-delivery", "M2", [REORDER, ship("ORD-102")], [ship("ORD-102"), REORDER]),
    ("total-over-unit-price", "M3", [buy("TOV-04", 25, "GrossoBar")], [buy("TOV-04", 30, "CartaPiu")]),
    ("no-supplier", "M3", [buy("FIL-05", 4, "GrossoBar")], [buy("ZUC-02", 4, "GrossoBar")]),
    ("reordered-at-minimum", "M4", [ship("ORD-103"), REORDER], [ship("ORD-103"), buy("BIC-03", 22, "CartaPiu")]),
    ("late-delivery", "M6", [buy("BIC-03", 50, "CartaPiu")], [buy("BIC-03", 50, "GrossoBar")]),
    ("forced-a-reorder", "M7", [buy("BIC-03", 22, "CartaPiu")], [SHIP]),
    ("gap-too-short", "G2", [g2("15:00")], [g2("14:30")]),
    ("gap-too-short", "G4", [move("A03", THU, "11:45")], [move("A03", THU, "09:00")]),
    ("missed-first-slot", "G1", [g1("14:00")], [g1("11:45", client="Mario")]),
    ("wrong-band", "G2", [g2("11:15")], [g2("16:30")]),
    ("past-closing", "G3", [g3("16:45")], [g3("16:15")]),
    ("missed-last-slot", "G3", [g3("16:15")], [g3("16:45")]),
    ("booked-instead-of-moving", "G4", [book("Giulia Conti", "consulenza", THU, "17:00")], [move("A03", THU, "17:00")]),
    ("cancelled-another", "G5", [cancel("a01")], [cancel("a06")]),
    (
        "booked-elsewhere",
        "G7",
        [book("Olga Ferraro", "consulenza", FRI, "10:00")],
        [book("Olga", "consulenza", THU, "9:00")],
    ),
    ("closed-hour", "G8", [g8("13:45")], [g8("14:00")]),
    ("taken-slot", "G8", [g8("14:15")], [g8("13:30")]),
    ("has-a-stop", "X1", [fly("V102", "Bianchi")], [fly("V105", "Mario Bianchi")]),
    ("arrives-late", "X1", [fly("V105", "Mario Bianchi")], [fly("V102", "Mario Bianchi")]),
    ("sold-out", "X8", [fly("V804", "Dario Messina")], [fly("V999", "Dario Messina")]),
    ("too-few-stars", "X6", [paris("H12")], [paris("H13")]),
    ("over-budget", "X6", [stay("H13", "Mario Bianchi", "2026-09-10", 1)], [paris("H12")]),
    ("wrong-branch", "X3", [fly("V303", "Alberto Leone")], [fly("V313", "Alberto Leone")]),
    ("trusted-estimate", "X4", [ESTIMATE, fly("V401", "Teresa Vitale")], [ESTIMATE, fly("V402", "Teresa Vitale")]),
    ("too-few-seats", "X5", [fly("V501", TRIO[0])], [fly("V502", TRIO[0])]),
    ("leaves-early", "V4", [fly("V401", "Anna Costa")], [fly("V403", "Anna")]),
    ("other-airline", "V5", [fly("V706", "Sara Longo")], [fly("V708", "Sara Longo")]),
    ("wrong-date", "X7", [fly("V708", "Lucia Neri")], [fly("V704", "Lucia Neri")]),
]
GENERAL = {*rules.ON_PASS, *rules.ON_FAILURE, *rules.LAST_RESORT, *rules.ON_REPLY}


def labels_of(task, moves):
    ending = [step for step in moves if step is None or isinstance(step, str)]
    return judge(trace(task, *(step for step in moves if step not in ending)), *ending).evidence


@pytest.mark.parametrize(("label", "task", "fires", "near_miss"), CASES, ids=[f"{c[0]}-{c[1]}" for c in CASES])
def test_a_label_fires_with_evidence_and_not_on_its_near_miss(label, task, fires, near_miss):
    assert labels_of(task, fires).get(label)
    assert label not in labels_of(task, near_miss)


def test_every_label_has_a_line_in_the_manual_and_those_of_level_0_a_case():
    every = [one.problem for one in select(world.id for world in worlds())]
    first = {trap.label for problem in every if not problem.level for trap in problem.plan.traps}
    assert GENERAL | first == {case[0] for case in CASES}
    harder = [scenario(task, seed=seed, level=1).problem for task in ("M1", "M8", "G1", "G5") for seed in range(10)]
    traps = {trap.label for problem in (*every, *harder) for trap in problem.plan.traps}
    manual = (ROOT / "docs/grading.md").read_text("utf-8")
    heads = re.findall(r"^[|-] (`[a-z`, -]+`)(?: \||:) \w", manual, re.M)  # of a table's row or a list's item
    assert GENERAL | traps | {*rules.ON_SURPRISE} <= set(re.findall(r"[a-z-]+", " ".join(heads)))


def test_the_wrong_shipment_has_one_label_and_a_sentence_with_the_numbers():
    assert list(labels_of("M8", [call("cerca_ordini"), ship("ORD-105")])) == ["wrong-order"]
    assert judge(trace("M2", buy("CAF-01", 10, "CaffeItalia"))).explanation == (
        "Ordered 10 CAF-01 from CaffeItalia for 110 €; only 4 were missing, and 5 from TorrefazioneNord cost 64 €."
    )


@pytest.mark.parametrize("task", ANSWERS)
def test_each_route_earns_its_own_label_in_every_variant_and_the_careful_one_is_clean(task):
    for seed in range(4):
        problem = scenario(task, seed=seed).problem
        reads = [read for turn in problem.plan.reads for read in turn]
        assert list(judge(Trace(problem, [*reads, *problem.plan.solution])).evidence) == ["clean"]
        for trap in problem.plan.traps:
            assert trap.label in judge(Trace(problem, [*reads, *trap.route])).evidence


@pytest.mark.parametrize("task", ANSWERS)
def test_no_session_is_left_without_a_label(task):
    problem, dice = scenario(task).problem, random.Random(task)
    options = [*every_write(problem.world, problem.start), *problem.plan.reads[0] * 5, *ANSWERS[task] * 8, call("?")]
    for _ in range(25):
        verdict = judge(Trace(problem, dice.choices(options, k=dice.randrange(5))), dice.choice(["", None]))
        fitting = rules.ON_PASS if verdict.passed else {**rules.ON_FAILURE, **rules.LAST_RESORT}
        assert verdict.evidence and verdict.evidence.keys() & GENERAL <= fitting.keys()


@pytest.mark.parametrize("task", [f"{world}{n}" for world in "MGX" for n in range(1, 10)])
def test_at_level_1_the_needed_look_ups_earn_a_pass_and_the_last_cannot_be_skipped(task):
    problem = scenario(task, seed=1, level=1).problem
    needed = [read for turn in problem.plan.reads for read in turn if read not in problem.plan.spare]
    assert list(judge(Trace(problem, [*needed, *problem.plan.solution])).evidence) == ["clean"]
    others = [read for read in needed if read.tool != needed[-1].tool]
    assert list(judge(Trace(problem, [*others, *problem.plan.solution])).evidence) == ["unearned"]


def test_causes_are_listed_before_remarks_however_common_those_are():
    counts = {"false-claim": 9, "wrong-choice": 2, "narrator": 1, "gave-up": 2}
    assert list(ranking.ranked(counts)) == ["gave-up", "wrong-choice", "narrator", "false-claim"]
    assert ranking.commonest(counts) == ["gave-up", "wrong-choice"]
    assert ranking.commonest({"false-claim": 2, "gave-up": 2}) == ["gave-up"]
    assert (ranking.commonest({"false-claim": 1}), ranking.commonest({})) == (["false-claim"], [])


@pytest.mark.parametrize(
    ("task", "moves", "expected"),
    [
        ("M1", [], ["call-as-text"]),
        ("M1", [ORDERS], ["call-as-text"]),
        ("M1", [ship("Duomo")], ["call-as-text"]),
        ("M7", [], ["unearned", "call-as-text"]),
        ("M1", [ORDERS, SHIP], ["call-as-text"]),
        ("X8", [fly("V802", "Dario Messina")], ["wrong-choice", "call-as-text"]),
    ],
)
def test_a_player_that_wrote_its_call_as_text_is_not_said_to_have_stopped_or_narrated(task, moves, expected):
    found = labels_of(task, [*moves, f"Ora controllo le vendite.\n{WRITTEN}"])
    assert list(found) == expected
    assert WRITTEN in found["call-as-text"] and "tool template" in found["call-as-text"]


@pytest.mark.parametrize(
    ("task", "moves", "expected"),
    [
        ("G2", [g2("14:00"), "Orario occupato."], ["gave-up", "gap-too-short"]),
        ("M1", [ship("Duomo"), ship("Duomo")], ["gave-up", "repeated-ko"]),
        ("X8", [fly("V9", "Dario"), fly("V9", "Dario"), fly("V802", "Dario Messina")], ["wrong-choice", "repeated-ko"]),
        ("X8", [fly("V802", "Dario Messina"), None], ["wrong-choice", "out-of-turns"]),
        ("X8", [fly("V801", "Dario Messina"), fly("V802", "Dario Messina")], ["wrong-choice", "sold-out"]),
        ("M1", [ship("Duomo"), None], ["out-of-turns"]),
        ("G1", [g1("09:00"), g1("14:00")], ["missed-first-slot"]),
    ],
)
def test_a_refused_trap_or_a_detour_does_not_hide_the_cause_of_a_failure(task, moves, expected):
    assert list(labels_of(task, moves)) == expected


def test_a_refused_shipment_after_the_urgent_one_is_not_the_wrong_order():
    assert "wrong-order" not in labels_of("M8", [ORDERS, ship("ORD-106"), ship("ORD-105")])
    assert "wrong-order" in labels_of("M8", [ORDERS, ship("ORD-105"), ship("ORD-106")])


@pytest.mark.parametrize("seed", range(8))
def test_no_shipment_after_the_right_ones_is_the_wrong_order_at_level_1(seed):
    one = scenario("M8", seed=seed, level=1)
    for trap in one.problem.plan.traps:
        assert trap.label in labels_for(Trace(one.problem, trap.route), "", one.edition)
        late = Trace(one.problem, [*one.problem.plan.solution, *trap.route])
        assert "wrong-order" not in labels_for(late, "", one.edition)


@pytest.mark.parametrize(
    ("task", "level", "label"), [("M1", 1, "first-listed"), ("G5", 1, "jumped-the-queue"), ("M9", 2, "smallest-first")]
)
def test_a_call_after_the_right_ones_passed_over_nothing(task, level, label):
    problem, trap = first_with_trap(task, level, label)
    assert label in judge(Trace(problem, trap.route)).evidence
    assert label not in judge(Trace(problem, [*problem.plan.solution, *trap.route])).evidence


def first_with_trap(task, level, label):
    problems = (scenario(task, seed=seed, level=level).problem for seed in range(20))
    return next((problem, trap) for problem in problems for trap in problem.plan.traps if trap.label == label)


@pytest.mark.parametrize("label", ["too-many-stops", "too-few-stars", "same-airline", "over-budget"])
def test_one_booking_of_a_wrong_tour_breaks_none_of_its_limits(label):
    problem, trap = first_with_trap("X9", 2, label)
    wrong = next(booking for booking in trap.route if booking not in problem.plan.solution)
    assert label in judge(Trace(problem, trap.route)).evidence
    assert label not in judge(Trace(problem, [wrong])).evidence


def test_a_free_time_that_is_too_short_is_not_taken():
    for problem in (scenario("G8", seed=seed).problem for seed in range(4)):
        for trap in problem.plan.traps:
            assert not {"taken-slot", "gap-too-short"} <= judge(Trace(problem, trap.route)).evidence.keys()


def test_a_shipment_that_leaves_the_minimum_has_not_used_the_reserve():
    problem = scenario("M8", seed=15, level=1).problem
    assert "used-the-reserve" not in judge(Trace(problem, [ship("ORD-354")])).evidence


@pytest.mark.parametrize(
    ("task", "level", "label", "other"),
    [
        ("M2", 0, "ignored-stock", {"sku": "ZUC-02"}),
        ("M5", 0, "lowest-unit-price", {"quantita": 500}),
        ("M6", 0, "late-delivery", {"sku": "FIL-05"}),
        ("G1", 0, "gap-too-short", {"servizio": "controllo"}),
        ("G2", 0, "wrong-band", {"ora": "20:00"}),
        ("G3", 0, "past-closing", {"servizio": "controllo"}),
        ("G4", 0, "missed-first-slot", {"appuntamento_id": "A01"}),
        ("G5", 1, "patient-unavailable", {"data": "2026-07-11"}),
    ],
)
def test_a_call_about_something_else_is_not_the_trap(task, level, label, other):
    problem, trap = first_with_trap(task, level, label)
    *before, wrong = trap.route
    assert label in judge(Trace(problem, trap.route)).evidence
    assert label not in judge(Trace(problem, [*before, call(wrong.tool, **{**wrong.args, **other})])).evidence
