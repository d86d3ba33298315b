import json

import pytest

from banco.sessions.record.reader import MAX_LINE_BYTES

SHIP = {"tool": "evadi_ordine", "args": {"ordine_id": "ORD-101"}}


def line(*turns, task="M1", **more):
    return json.dumps({"env": "magazzino-it", "task": task, "turns": [{"calls": one} for one in turns], **more})


def test_a_stored_record_gets_its_verdict_again_and_always_the_same_bytes(banco, records):
    played = banco("run -p bot:hasty --muto --json").stdout
    graded = banco("grade -", input=played).stdout
    assert banco("grade -", input=played).stdout == graded == banco("grade -", input=graded).stdout
    for before, after in zip(map(json.loads, played.splitlines()), map(json.loads, graded.splitlines()), strict=True):
        assert all(before[key] == after[key] for key in ("id", "end", "passed", "first_wrong_call", "diagnosis"))
        assert [turn["calls"] for turn in before["turns"]] == [turn["calls"] for turn in after["turns"]]


def test_it_reads_a_windows_file_and_stores_nothing(records, tmp_path):
    first, second = records("grade -", input=f"\ufeff{line([SHIP])}\r\n\r\n{line([SHIP], passed=False)}".encode())
    assert first == second
    assert (first["end"], first["passed"], list(tmp_path.iterdir())) == ("finished", True, [])


@pytest.mark.parametrize("end", ["error", "interrupted", None])
def test_a_record_with_no_grade_stays_so(records, end):
    (record,) = records("grade -", input=line([], task="M7", end=end))
    assert (record["end"], record["passed"], bool(record["error"])) == (end, None, end == "error")


@pytest.mark.parametrize(("before", "end"), [([[]], "finished"), ([[{"tool": "giacenze"}]] * 12, "turn_limit")])
def test_turns_after_the_end_are_not_played(records, before, end):
    (record,) = records("grade -", input=line(*before, [SHIP]))
    assert (record["end"], record["passed"], len(record["turns"])) == (end, False, len(before))


@pytest.mark.parametrize("args", ['{"sku": ', "\ud800", None, [1], {"sku": float("nan")}, {"sku": "\ud800"}])
def test_broken_arguments_get_a_ko(records, args):
    (record,) = records("grade -", input=line([{"tool": "giacenze", "args": args}, {"tool": "\ud800"}, SHIP]))
    calls = record["turns"][0]["calls"]
    assert [call["result"]["esito"] for call in calls] == ["ko", "ko", "ok"]
    assert not isinstance(args, str) or calls[0]["args"] == args


def test_an_empty_input_is_pointed_out(banco):
    assert "no record" in banco("grade -", input="\n").stderr


BAD = {
    "Not JSON": "{",
    "JSON object": "[]",
    "UTF-8": b"\xff",
    "digits": "9" * 5000,
    "Nested more": "[" * 100_000,
    "100 levels": "[" * 101 + "]" * 101,
    "MiB": "x" * (MAX_LINE_BYTES * 2 + 9),
    "Did you mean": line(task="M9"),
    "turns[0].calls[0].tool": line([{}]),
    "at most 1000": line([SHIP] * 1001),
    'no "calls"': line(turns=[{"text": "", "tool_calls": [SHIP]}]),
    "newer Banco": line(format=99),
}


@pytest.mark.parametrize("why", BAD)
def test_a_bad_line_is_reported_and_the_rest_are_graded(banco, why):
    good, bad = line([SHIP]).encode(), BAD[why]
    result = banco("grade -", 1, input=b"\n".join([good, b"", bad if isinstance(bad, bytes) else bad.encode(), good]))
    (message,) = result.stderr.splitlines()
    assert message.startswith("banco: line 3: ")
    assert why in message
    assert [json.loads(record)["passed"] for record in result.stdout.splitlines()] == [True, True]
