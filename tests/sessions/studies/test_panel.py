"""A study's single link gives out places, refills those of drop-outs, and never lets two people share a code."""

import json
import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from banco.envs.contract.errors import UsageError
from banco.sessions.store import studies
from banco.sessions.store.database import Store
from banco.sessions.studies import panel, registry
from banco.sessions.studies.design import Design, assign
from banco.sessions.studies.findings import findings
from banco.sessions.studies.participation import Participation
from tests.sweeps import one_in


def created(store, people=2, tasks=("M1", "M8"), **settings):
    design = Design("pilota", people, tasks, variants=False, single_link=True, **settings)
    registry.create(store, design)
    return design


def joins(store, design, lang=None):
    person = panel.join(store, design, panel.new_ticket(), lang)
    return person and person.code


def plays(store, code, tasks=None, text="Fatto."):
    """Does so many tasks, or all that are left."""
    participation = Participation(store, "pilota", code)
    participation.finish_practice()
    done, total = participation.progress()
    for _ in range(total - done if tasks is None else tasks):
        participation.open_task()
        participation.play([], text)


def goes_away(store, code, minutes=61):
    sql = "UPDATE participants SET seen = strftime('%Y-%m-%dT%H:%M:%f+00:00', 'now', ?) WHERE code = ?"
    store.query(sql, [f"-{minutes} minutes", code])


def withdraws(store, code):
    studies.withdraw(store, studies.participant(store, "pilota", code))


def assigned(store, code):
    sql = f"SELECT {', '.join(studies.ADDRESS)} FROM assignments WHERE code = ? ORDER BY position"
    return tuple(map(tuple, store.query(sql, [code])))


def test_newcomers_get_successive_codes_until_the_study_is_full(store):
    design, ticket = created(store), panel.new_ticket()
    assert panel.holder(store, design, ticket) is None
    first = panel.join(store, design, ticket)
    assert first.code == "P01" and first.consented
    assert [joins(store, design), joins(store, design)] == ["P02", None]
    assert panel.join(store, design, ticket) == panel.holder(store, design, ticket) == first
    assert ticket not in "".join(store._db.iterdump())


def test_simultaneous_newcomers_in_different_connections_never_share_a_code(store):
    design = created(store, 12)

    def arrive(ticket):
        with Store(store.path) as own:
            person = panel.join(own, design, ticket)
            return person and person.code

    tickets = [panel.new_ticket() for _ in range(14)]
    with ThreadPoolExecutor(6) as pool:
        codes = list(pool.map(arrive, [ticket for ticket in tickets for _ in range(2)]))
    assert codes[::2] == codes[1::2]
    assert Counter(codes[::2]) == {None: 2, **{f"P{number:02}": 1 for number in range(1, 13)}}


def test_a_withdrawal_frees_the_place_under_a_new_code_and_leaves_no_time(store):
    design, ticket = created(store, 4), panel.new_ticket()
    plays(store, panel.join(store, design, ticket).code, 1)
    withdraws(store, "P01")
    assert [joins(store, design), joins(store, design)] == ["P05", "P02"]
    assert assigned(store, "P05") == assigned(store, "P01") != assigned(store, "P02")
    again = panel.join(store, design, ticket)
    assert (again.code, again.consented, again.seen) == ("P01", None, None)


def test_only_a_long_absence_of_someone_unfinished_frees_a_place(store):
    design = created(store, away_minutes=30)
    plays(store, joins(store, design))
    goes_away(store, "P01", 5000)
    goes_away(store, joins(store, design), 29)
    assert joins(store, design) is None
    goes_away(store, "P02", 31)
    plays(store, "P02", 1)
    assert joins(store, design) is None, "they came back in time"
    goes_away(store, "P02", 31)
    assert [joins(store, design), joins(store, design)] == ["P03", None]


def test_someone_who_comes_back_after_being_replaced_keeps_their_own_data(store):
    design = created(store)
    plays(store, joins(store, design), 1)
    goes_away(store, "P01")
    plays(store, joins(store, design))
    plays(store, "P01")
    assert Counter(player for (player,) in store.query("SELECT player FROM sessions")) == {
        "human:pilota/P01": 2,
        "human:pilota/P03": 2,
    }
    methods = findings(store, "pilota").methods
    assert "4 graded sessions by 2 of them" in methods
    assert "Of the 1 replaced in this way, 0 had withdrawn, 1 came back and finished, and 0 did not" in methods
    assert "One person finished 0 of the places, several finished 1, and nobody finished 1" in methods
    withdraws(store, "P03")
    assert joins(store, design) == "P02", "the first holder has finished the place"


def test_opening_a_task_keeps_a_place_but_being_let_go_by_the_server_does_not(store):
    design = created(store, 1)
    participation = Participation(store, "pilota", joins(store, design))
    goes_away(store, "P01")
    participation.open_task()
    assert joins(store, design) is None
    goes_away(store, "P01")
    participation.leave()
    assert joins(store, design) == "P02"


def test_a_code_that_is_open_in_the_terminal_goes_to_no_newcomer(store):
    design = created(store, 1)
    studies.note_activity(store, studies.participant(store, "pilota", "P01"))
    assert joins(store, design) is None
    goes_away(store, "P01")
    assert joins(store, design) == "P02"


def test_the_link_of_one_language_fills_only_its_places(store):
    design = created(store, 4, lang="it,en")
    assert [joins(store, design, "en") for _ in range(3)] == ["P02", "P04", None]
    assert joins(store, design) == "P01"


def test_joining_and_leaving_cannot_make_codes_without_end(store, monkeypatch):
    monkeypatch.setattr(panel, "CODES_PER_PLACE", 2)
    design = created(store)
    for expected in ("P01", "P03", "P04", "P02"):
        assert joins(store, design) == expected
        goes_away(store, expected)
    assert joins(store, design) is None


@pytest.mark.parametrize(
    "conditions",
    [{}, {"feedback": "full,cause,none"}, {"lang": "it,en"}, {"lang": "it,en", "feedback": "full,code,none"}],
)
def test_random_drop_outs_leave_those_who_finish_as_balanced_as_the_design(store, conditions):
    design, dice, playing = created(store, 12, **conditions), random.Random(str(conditions)), []
    while (code := joins(store, design)) or playing:
        playing += filter(None, [code])
        if code and dice.random() < 0.5:
            continue
        code, fate = playing.pop(dice.randrange(len(playing))), dice.random()
        plays(store, code, None if fate < 0.6 else dice.randrange(2))
        withdraws(store, code) if fate > 0.9 else goes_away(store, code)
    status = registry.status(store, "pilota")
    finished = [assigned(store, row["code"]) for row in status if row["state"] == "finished"]
    assert len(status) > len(finished) == 12
    assert Counter(finished) == Counter(tuple(tuple(one.item.address) for one in tasks) for tasks in assign(design))
    cells = Counter((task, lang, feedback) for tasks in finished for _, task, *_, lang, feedback in tasks)
    assert len(cells) == 2 * len(design.amounts) * max(1, len(design.lang)) and len(set(cells.values())) == 1


@pytest.fixture
def other(tmp_path, empty_database):
    with Store(shutil.copyfile(empty_database, tmp_path / "other.db")) as opened:
        yield opened


def people(store):
    """Returns the place and the replies of everyone who has joined, by their personal link."""
    sql = (
        "SELECT text FROM attempts JOIN sessions ON session = number WHERE player = ?1 AND actor = ?1 AND NOT imported"
    )
    return {
        one.link: (one.place or one.code, bool(one.withdrawn), [row[0] for row in store.query(sql, [one.player.name])])
        for one in studies.participants(store, "pilota")
        if one.consented or one.withdrawn
    }


@pytest.mark.parametrize("seed", one_in(3, range(6)))
def test_merging_copies_that_both_admitted_people_keeps_everyone_apart(banco, store, other, seed):
    design, dice = created(other, 4), random.Random(seed)
    banco(f"import {other.path}")
    assert studies.single_link(store, "pilota") == studies.single_link(other, "pilota")
    for number in range(10):
        copy, fate = dice.choice([store, other]), dice.random()
        if code := joins(copy, design):
            plays(copy, code, 1, f"person {number}")
            if fate < 0.6:
                withdraws(copy, code) if fate < 0.3 else goes_away(copy, code)
    everyone = people(store) | people(other)
    for _ in range(2):
        banco(f"import {other.path}")
        banco(f"import {store.path} --db {other.path}")
        assert people(store) == people(other) == everyone
    for person in studies.participants(store, "pilota"):
        assert assigned(store, person.code) == assigned(store, person.place or person.code)
    leaver = next(link for link, (_, withdrawn, _) in everyone.items() if not withdrawn)
    withdraws(other, studies.by_link(other, leaver).code)
    banco(f"import {other.path}")
    assert people(store) == everyone | {leaver: (everyone[leaver][0], True, [])}


def test_a_first_import_brings_the_replacements_with_their_codes(banco, store, other):
    design = created(other)
    withdraws(other, joins(other, design))
    plays(other, joins(other, design), 1)
    goes_away(other, "P03")
    banco(f"import {other.path}")
    assert registry.status(store, "pilota") == registry.status(other, "pilota") and people(store) == people(other)
    assert joins(store, design) == "P04"


def test_the_commands_create_a_single_link_and_show_who_replaced_whom(banco, store):
    banco("study new pilota --participants 2 --single-link --away-minutes 5 --completion-code C1 --tasks M1")
    design = registry.design_of(store, "pilota")
    assert (design.away_minutes, design.completion_code) == (5, "C1")
    goes_away(store, joins(store, design), 6)
    joins(store, design)
    rows = [json.loads(line) for line in banco("study status pilota --json").stdout.splitlines()]
    assert [(row["place"], row["away"]) for row in rows] == [("P01", True), ("P02", False), ("P01", False)]
    shown = banco("study status pilota").output
    assert studies.single_link(store, "pilota") in shown and "in place of" in shown and "away" in shown


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "example.org", "//example.org", "https://", "ftp://example.org", "https://a b.org",
     "https://example.org/\x1b[2J", "https://me:pw@example.org", "https://[", "https://example.org:x",
     "https://example.org/?id={{%PROLIFIC_PID%}}", "https://example.org/\nx"],
)  # fmt: skip
def test_a_return_address_is_a_plain_web_address(url):
    with pytest.raises(UsageError, match="return_url"):
        Design("pilota", 1, return_url=url)


@pytest.mark.parametrize("code", ["A\nB", "A\x1bB", "A" * 101, "https://example.org/?cc=A"])
def test_a_completion_code_is_one_short_line(code):
    with pytest.raises(UsageError, match="completion_code"):
        Design("pilota", 1, completion_code=code)


def test_a_large_study_generates_one_problem_of_each_task(store, monkeypatch):
    from banco.envs.catalog import registry as catalog

    made, make = [], catalog._problem
    monkeypatch.setattr(catalog, "_problem", lambda *arguments: made.append(arguments) or make(*arguments))
    registry.create(store, Design("pilota", 100, ["M1", "M8"]))
    assert len(made) == 2


def test_a_new_study_with_a_single_link_lists_no_codes(banco, store):
    shown = banco("study new pilota --participants 3 --single-link --tasks M1").output
    assert "0 of 3 places" in shown and studies.single_link(store, "pilota") in shown and "not started" not in shown
