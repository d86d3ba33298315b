"""Literal and list arguments, from the schema to the person's form."""

from dataclasses import replace
from datetime import date
from typing import Annotated, Literal

import pytest

from banco.envs import BancoError, Count, Plan, State, Task, call, register, writes
from tests.toy_world import TOY
from tests.tui.cli.test_own_world import forget  # noqa: F401
from tests.tui.driving import playing


@writes("Prenota dei libri.")
def riserva(
    state: State,
    titoli: Annotated[list[str], "I titoli"],
    sala: Literal["città", "ragazzi"],
    copie: list[Count] | None = None,
    piano: Literal[1, 2] = 1,
    giorni: list[date] | None = None,
):
    kept = {"titoli": sorted(titoli), "sala": sala, "copie": copie, "piano": piano}
    return state.put("prestiti", "R", kept), kept


RIGHT = call("riserva", titoli=["Canti", "Cuore"], sala="città", copie=[1, 2])
WORLD = replace(TOY, tools=[riserva], tasks=[Task("B9", "riserva", "Riserva.", lambda state: Plan([RIGHT]))])


def result(**args):
    return WORLD.apply(WORLD.start, call("riserva", **RIGHT.args | args)).result


def test_the_schema_lists_values_items_and_formats():
    properties = riserva.schema["parameters"]["properties"]
    assert properties["titoli"] == {"type": "array", "items": {"type": "string"}, "description": "I titoli"}
    assert properties["sala"] == {"type": "string", "enum": ["città", "ragazzi"]}
    assert properties["piano"] == {"type": "integer", "enum": [1, 2]}
    assert "AAAA-MM-GG" in properties["giorni"]["description"]


def test_values_are_read_as_leniently_as_any_other():
    assert result(sala="CITTA", copie=["1", 2.0], piano="1") == result() != result(piano=2)


@pytest.mark.parametrize(
    ("args", "english"),
    [
        ({"sala": "bar"}, 'must be one of città, ragazzi; received: "bar"'),
        ({"piano": True}, "must be one of 1, 2"),
        ({"titoli": "Cuore"}, "a list of at most 1000 items, each non-empty text"),
        ({"titoli": ["a"] * 1001}, "a list of at most 1000 items"),
        ({"copie": [1, 0]}, "each a whole number from 1"),
    ],
)
def test_a_wrong_value_gets_a_ko_with_a_gloss(args, english):
    assert english in WORLD.apply(WORLD.start, call("riserva", **RIGHT.args | args)).ko.in_words("en")


@pytest.mark.parametrize("hint", [list, list[list[str]], Literal["a", 1], Literal[True], list[dict]])
def test_other_shapes_are_refused(hint):
    def tool(state, value: hint): ...

    with pytest.raises(BancoError, match="needs one of these types"):
        writes("Prova.")(tool)


async def test_a_person_types_a_list_with_commas_or_as_json(forget):  # noqa: F811
    register(WORLD)
    async with playing("B9") as ui:
        await ui.press("enter")
        assert "città / ragazzi" in ui.text and "I titoli […, …]" in ui.text
        await ui.press("escape")
        await ui.call("riserva", "Cuore, Canti", "città", "[1, 2]", "2", "2026-05-04,")
        (step,) = ui.log.steps
        typed = {"titoli": ["Cuore", "Canti"], "sala": "città", "copie": [1, 2], "piano": 2, "giorni": ["2026-05-04"]}
        assert step.ok and step.call.args == typed
