"""The English edition says what the Italian says, says it all in English, and does not change unnoticed.

After a deliberate change to the English, run

    BANCO_UPDATE_GOLDEN=1 pytest tests/envs/test_english_words.py
"""

import hashlib
import json
import os
import re
from collections import Counter
from pathlib import Path
from string import Formatter

import pytest

from banco.envs import Scenario, scenario
from banco.envs.contract.edition import edition_of
from banco.envs.contract.names import fold
from banco.envs.contract.results import KEYS, explanation_of
from banco.envs.contract.wording import SHARED_TEXT
from banco.envs.contract.world import MAX_CALLS_PER_TURN
from banco.envs.worlds.practice import PRACTICE
from tests.envs.examples import KOS, OKS
from tests.envs.languages import WORLDS, begin, leaves, scenarios, tables
from tests.sweeps import sample

GOLDEN = Path(__file__).with_name("golden") / "english.json"
SOME_SEEDS = pytest.mark.parametrize("seeds", sample([range(2)], slow=[range(2, 8)]))
EACH_WORLD = pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.id)
EACH_KIND_OF_WORLD = pytest.mark.parametrize("world", KOS, ids=lambda world: world.id)
NAME_FIELDS = {"cliente", "fornitore", "compagnia", "chi", "sostituto", "primo", "secondo", "terzo"}
"""The fields and parameters that hold people and businesses."""
SAME_CITIES = {
    *("Bari", "Bologna", "Boston", "Cagliari", "Catania", "Madrid", "Miami", "New York", "Olbia", "Palermo", "Pisa"),
    *("Verona", "Vienna", "Washington"),
}
IN_BOTH_LANGUAGES = {
    *("a", "in", "per", "non", "come", "hotel", "budget", "check", "euro", "id", "sku", "json", "kg", "g", "mm", "hh"),
    *("all", "ok", "ko", "eur", "usd", "gbp", "chf"),
}
ID = re.compile(r"\b[A-Z]+-?\d+\b")


def names_of(problem):
    """Returns the people, businesses and cities of a problem that have the same name in both languages."""
    names = {value for field, value in leaves([tables(problem), dict(problem.params)]) if field in NAME_FIELDS}
    waiting = {name for name, *_ in problem.params.get("attesa", ())}
    return names | waiting | SAME_CITIES | {hotel["nome"] for hotel in problem.start.get("hotel", {}).values()}


def words(text, names):
    text = ID.sub(" ", text)
    for name in sorted(names, key=len, reverse=True):
        text = text.replace(name, " ")
    return set(re.findall(r"[^\W\d_]+", text.lower()))


def untranslated(italian, english, names):
    """Returns the words that two texts share, apart from names, ids and words that belong to both languages."""
    return (words(italian, names) & words(english, names)) - IN_BOTH_LANGUAGES


def numbers(text):
    return Counter(re.findall(r"\d+", text))


def as_text(value):
    return json.dumps(value, ensure_ascii=False)


def prompts(chosen):
    return [f"{each.system}\n{each.prompt}" for each in (chosen, chosen.in_language("en"))]


@EACH_WORLD
@SOME_SEEDS
def test_no_italian_is_left_in_the_prompts_or_the_data(world, seeds):
    english = edition_of(world, "en")
    for chosen in scenarios(world, seeds):
        data, names = tables(chosen.problem), names_of(chosen.problem)
        assert not untranslated(*prompts(chosen), names), chosen.item
        assert not untranslated(as_text(data), as_text(english.value("", data)), names), chosen.item


@EACH_WORLD
@SOME_SEEDS
def test_both_requests_hold_the_same_numbers_names_and_lines(world, seeds):
    for chosen in scenarios(world, seeds):
        italian, english = prompts(chosen)
        names = names_of(chosen.problem)
        assert numbers(italian) == numbers(english), chosen.item
        assert {name for name in names if name in italian} == {name for name in names if name in english}, chosen.item
        assert italian.count("\n") == english.count("\n"), chosen.item


@EACH_WORLD
def test_both_requests_are_made_from_the_same_parameters(world):
    synonyms = {"goods": "merce", "tappe": "giro"}

    def parameters(template):
        names = (field.partition(".")[0] for _, field, _, _ in Formatter().parse(template) if field)
        return {synonyms.get(name, name) for name in names}

    for task in (task.at(level) for task in world.tasks for level in (0, 1)):
        assert parameters(task.prompt) == parameters(task.gloss), task.id


def test_a_request_calls_its_goods_what_the_stock_list_calls_them():
    for seed in range(40):
        chosen = scenario("M5", seed=seed, lang="en")
        article = chosen.edition.value("", dict(chosen.problem.start["articoli"][chosen.problem.params["sku"]]))
        goods = re.search(r"packs of (.+) for a trade fair", chosen.prompt)[1]
        assert article["name"].lower().startswith(goods)


def test_a_tour_lists_its_cities_in_order():
    assert "visits Vienna and Prague in that order" in scenario("X9", lang="en").prompt


@EACH_WORLD
def test_the_tools_differ_only_in_their_words(world):
    for italian, english in zip(world.tools, edition_of(world, "en").tools, strict=True):
        assert [(p.kind.schema, p.required) for p in italian.parameters] == [
            (p.kind.schema, p.required) for p in english.parameters
        ]
        texts = [
            as_text([tool.name, tool.description, [(p.name, p.description) for p in tool.parameters]])
            for tool in (italian, english)
        ]
        assert not untranslated(*texts, ())


def example_results(world, language, feedback="full"):
    """Returns the result of every example call, which include every tool and every ko, by a name for the call."""
    edition, results = edition_of(world, language), {}
    too_many = [OKS[world][0]] * (MAX_CALLS_PER_TURN + 1)
    for calls in [*([ok] for ok in OKS[world]), *(calls for calls, _, _ in KOS[world]), too_many]:
        session = begin(Scenario(world, world.tasks[0]), language, feedback)
        sent = [edition.from_world(call) for call in calls]
        results[f"call {len(sent)}: {sent[-1].tool} {sent[-1].args}"] = session.play(sent)[-1]
    for surprise in ("busy", "lost"):
        session = begin(Scenario(world, world.tasks[0]).with_surprise(surprise), language, feedback)
        write = edition.from_world(session.scenario.problem.plan.solution[0])
        results[surprise] = session.play([write])[0]
    return results


@pytest.mark.parametrize("feedback", ["full", "cause"])
@EACH_KIND_OF_WORLD
def test_results_and_kos_have_the_same_numbers_and_no_italian(world, feedback):
    names = names_of(Scenario(world, world.tasks[0]).problem) | {"Ugo Neri"}
    both = (example_results(world, language, feedback).values() for language in ("it", "en"))
    for italian, english in zip(*both, strict=True):
        # A ko repeats in quotes what the player typed, which may be in any language.
        unquoted = [re.sub(r'\\".*?\\"', "", as_text(result)) for result in (italian, english)]
        assert not untranslated(*unquoted, names)
        assert numbers(as_text(italian)) == numbers(as_text(english))


def test_every_forecast_is_translated():
    english = edition_of(scenario("X1").world, "en")
    weather = english.world.tools_by_name["meteo"]
    days = ({"citta": "Roma", "data": f"2026-09-{day:02}"} for day in range(1, 31))
    forecasts = {english.value("", weather.run(english.world.start, day)[1])["forecast"] for day in days}
    assert forecasts == {"clear", "partly cloudy", "cloudy", "rain", "thunderstorm"}


@pytest.mark.parametrize("text", [SHARED_TEXT, *(world.text for world in (*KOS, PRACTICE))])
def test_each_text_has_the_same_parts_and_blanks_in_both_languages(text):
    def blanks(entry):
        if isinstance(entry, dict):
            return {name: blanks(part) for name, part in entry.items()}
        return {field for _, field, _, _ in Formatter().parse(entry) if field}

    for table in ("prompts", "kos", "phrases"):
        assert blanks(text.tables("it").get(table, {})) == blanks(text.tables("en").get(table, {}))


@pytest.mark.parametrize("world", [*KOS, PRACTICE], ids=lambda world: world.id)
def test_a_vocabulary_can_be_read_in_both_directions(world):
    english = world.text.tables("en")
    names = english["names"] | {tool: entry["name"] for tool, entry in english["tools"].items()}
    values = [pair for group in english["values"] for pair in group["words"].items()]
    for pairs in (list(names.items()), values):
        # A word that stood for two things, in either language, could not be translated back.
        spellings = Counter(word for pair in pairs for word in set(map(fold, pair)))
        assert [word for word, count in spellings.items() if count > 1] == []
    assert not {*names, *names.values()} & {key for keys in KEYS.values() for key in keys}


def readable_english():
    """Returns the English of each world: in full at seed 0, and as a hash at other seeds."""
    pinned = {}
    for world in WORLDS:
        edition, texts = edition_of(world, "en"), {}
        for chosen in scenarios(world, [0], highest_level=1):
            texts["system"] = edition.system(chosen.problem)
            texts[f"{chosen.task.id} level {chosen.level}"] = edition.prompt(chosen.problem)
        drawn = [[prompts(each)[1], edition.value("", tables(each.problem))] for each in scenarios(world, (1, 2))]
        texts["other seeds"] = hashlib.sha256(json.dumps(drawn).encode()).hexdigest()[:16]
        if world in KOS:
            texts |= {f"schema {schema['name']}": as_text(schema) for schema in edition.schemas}
            for feedback in ("full", "cause"):
                for name, result in example_results(world, "en", feedback).items():
                    if feedback == "full" or explanation_of(result):
                        texts[f"{feedback}, {name}"] = as_text(result)
        pinned[world.id] = texts
    return pinned


def test_the_english_is_pinned():
    now = readable_english()
    if os.environ.get("BANCO_UPDATE_GOLDEN") == "1":
        GOLDEN.write_text(json.dumps(now, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    assert now == json.loads(GOLDEN.read_bytes())
