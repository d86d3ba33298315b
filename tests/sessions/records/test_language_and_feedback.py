"""Records and other harnesses' logs in English, and with each amount of feedback."""

import json
import re

import pytest

from banco.envs import call, scenario
from banco.envs.contract.results import FEEDBACKS, LANGUAGES
from banco.sessions.records.foreign.names import MCP_NAMES
from tests.playing import begun
from tests.sessions.records.test_other_harnesses import as_messages, asks, calls, lines, told

WRONG, SHIP = call("evadi_ordine", ordine_id="ORD-9"), call("evadi_ordine", ordine_id="ORD-101")
SHIP_IN_ENGLISH = call("ship_order", order_id="ORD-101")
DONE = {"role": "assistant", "content": "Done."}
M1 = {"env": "magazzino-it", "task": "M1"}
every_way = pytest.mark.parametrize(("lang", "feedback"), [(lang, one) for lang in LANGUAGES for one in FEEDBACKS])


def play(lang, feedback, made=(WRONG, SHIP), task="M1", store=None, **choices):
    chosen = scenario(task, lang=lang, feedback=feedback, **choices)
    session = begun(chosen, "script:test", *([store.save] if store else []))
    for one in chosen.problem.plan.solution if made is None else made:
        session.play([chosen.edition.from_world(one)])
    session.play(text="Done.")
    return session.log


def reading(record):
    return record["lang"], record["feedback"], record["passed"], record.get("other_words", [])


def turns(*made):
    return [{"calls": [{"tool": one.tool, "args": one.args}]} for one in made]


def rewritten(log, rewrite):
    """Returns a log's messages with each result put into other words."""
    return [{**one, "content": rewrite(one["content"])} if one["role"] == "tool" else one for one in as_messages(log)]


@pytest.fixture
def graded(records):
    return lambda value, flags="": records(f"grade - {flags}", input=lines(value))[0]


@pytest.fixture
def refusal(banco):
    return lambda value, flags="": banco(f"grade - {flags}", status=1, input=lines(value)).stderr


@pytest.mark.parametrize("form", ["", "--format atif"])
def test_an_export_comes_back_whole(store, banco, records, tmp_path, form):
    for lang in LANGUAGES:
        for feedback in FEEDBACKS:
            play(lang, feedback, store=store)
    before = records("export")
    exported = banco(f"export {form}").stdout
    assert banco(f"import - --db {tmp_path}/other.db", input=exported).stdout.startswith("8 added")
    assert records(f"export --db {tmp_path}/other.db") == before
    assert [reading(record) for record in records("grade -", input=exported)] == list(map(reading, before))
    assert records("regrade --json") == []


def test_the_same_calls_in_another_language_or_feedback_get_another_id(graded):
    ids = {graded({**M1, "turns": [], "lang": lang, "feedback": one})["id"] for lang in LANGUAGES for one in FEEDBACKS}
    assert len(ids) == 8 and graded({**M1, "turns": []})["id"] in ids


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_format_has_neither_key(graded, version):
    old = {**M1, "format": version, "turns": turns(WRONG, SHIP)}
    assert graded(old | {"lang": "en", "feedback": "good", "language": "en"}) == graded(old)


@pytest.mark.parametrize(
    ("keys", "flags", "expected"),
    [
        ({"lang": "EN-gb", "feedback": " Cause"}, "", ("en", "cause")),
        ({"lang": "en.", "feedback": "code."}, "", ("en", "code")),
        ({"feedback": "muto"}, "", ("it", "none")),
        ({}, "--lang en --feedback code", ("en", "code")),
        ({"env": None}, "--feedback none", ("it", "none")),
        ({"env": None, "feedback": "cause"}, "--muto", ("it", "cause")),
        ({"env": "magazzino-muto-it"}, "--feedback cause", ("it", "none")),
        ({"feedback": "Well done, agent.", "language": "python", "lingua": "italiano"}, "", ("it", "full")),
        ({"feedback": {"score": 1}, "lang": None}, "", ("it", "full")),
    ],
)
def test_a_record_says_how_it_was_played_before_a_flag_does(graded, keys, flags, expected):
    assert reading(graded({**M1, "turns": [], **keys}, flags))[:2] == expected


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"language": "en"}, '"language" would not be read: write "lang": "en"'),
        ({"Lingua": "inglese"}, 'write "lang": "en"'),
        ({"lang": "en", "locale": "it_IT"}, 'write "lang": "it"'),
        ({"feedback_level": "code"}, 'write "feedback": "code"'),
        ({"twin": "cause"}, 'write "feedback": "cause"'),
        ({"feedback": "cuase"}, "Unknown feedback 'cuase'"),
        ({"feedback": "cause only"}, "If the key is your own, rename it."),
        ({"lang": "fr"}, "Unknown language 'fr'"),
        ({"env": "magazzino-muto-it", "feedback": "cause"}, 'mute twin, whose feedback is none, but "feedback" is'),
        ({"turns": turns(SHIP_IN_ENGLISH)}, 'add "lang": "en"'),
        ({"lang": "en", "turns": [{"calls": [{"tool": "ship_order", "order_id": "ORD-101"}]}]}, 'under "args"'),
    ],
)
def test_a_record_that_would_be_misread_is_refused(refusal, keys, words):
    assert words in refusal({**M1, "turns": [], **keys})


def test_the_two_flags_for_feedback_must_agree(banco):
    assert "give one of them" in banco("grade - --muto --feedback code", status=2, input="").stderr


@every_way
def test_a_log_tells_its_own_language_and_feedback(graded, lang, feedback):
    log = play(lang, feedback)
    record = graded(as_messages(log))
    assert reading(record) == (lang, feedback, True, []) and record["env"] == log.item.env
    assert record["id"] == graded(as_messages(log), f"--lang {lang} --feedback {feedback}")["id"]


@every_way
def test_the_feedback_shows_through_a_wrapper_or_a_bare_text(graded, lang, feedback):
    log = play(lang, feedback)
    wrapped = rewritten(log, lambda text: f"Tool result: {text}")
    bare = rewritten(log, lambda text: f"Error: {[*json.loads(text).values()][-1]}" if '"ko"' in text else text)
    assert reading(graded(wrapped)) == reading(graded(bare)) == (lang, feedback, True, ["results"])


@pytest.mark.parametrize("task", ["M4", "G1", "G5", "G6", "V1", "H1", "X1"])
def test_an_english_variant_is_recognised_and_its_wrapped_writes_count(graded, task):
    log = play("en", "full", None, task, seed=3)
    record = graded({"messages": rewritten(log, lambda text: f"Result: {text}"), "seed": 42}, "--seed 3")
    assert (record["task"], record["seed"], record["lang"], record["passed"]) == (task, 3, "en", True)


def test_a_surprise_s_ko_tells_the_feedback_too(graded):
    log = play("en", "code", (SHIP, SHIP), surprise="busy")
    assert reading(graded(as_messages(log), "--surprise busy")) == ("en", "code", True, [])


def test_a_record_s_own_results_tell_its_feedback(graded):
    results = [{"tool": one.call.tool, "args": one.call.args, "result": one.result} for one in play("it", "code").steps]
    assert reading(graded({**M1, "turns": [{"calls": results}]})) == ("it", "code", True, [])


def test_what_was_read_from_the_kos_is_said_and_so_is_what_was_not(banco):
    logs = lines(*({"messages": as_messages(play("it", "code", made))} for made in ((WRONG, SHIP), (SHIP,))))
    first = banco("import -", input=logs).stderr
    assert "read from the kos: 1 as code." in first and "1 of these have no ko that tells it" in first
    assert banco("grade - --feedback code", input=logs).stderr == ""
    assert "--feedback was not used for 1 of these" in banco("grade - --feedback cause", input=logs).stderr


def test_a_log_that_mixes_amounts_is_reported_apart(graded):
    messages = as_messages(play("it", "code", (WRONG, WRONG, SHIP)))
    messages[3] = told('{"esito": "ko"}')
    assert reading(graded(messages)) == ("it", "full", True, ["results"])


def test_a_stated_feedback_is_kept_and_a_contradiction_refused(graded, refusal):
    log = {"messages": as_messages(play("en", "code"))}
    assert reading(graded(log | {"metadata": M1 | {"feedback": "cause"}})) == ("en", "cause", True, ["results"])
    assert graded(log | {"task": "M1", "language": "English"})["lang"] == "en"
    assert "its tools or its request are in en" in refusal(log | {"task": "M1", "lang": "it"})
    assert '"muto": true is the mute twin' in refusal(log | {"task": "M1", "muto": True, "feedback": "code"})


@pytest.mark.parametrize("prefix", ["", "mcp__banco__", "banco_", "functions."])
def test_english_tools_tell_the_language_of_a_reworded_request(graded, prefix):
    messages = as_messages(play("en", "full"))
    messages[1]["content"] = "Serve the Duomo."
    messages = json.loads(json.dumps(messages).replace('"name": "', f'"name": "{prefix}'))
    assert reading(graded(messages, "--task M1")) == ("en", "full", True, ["prompt"])


def test_a_flag_tells_the_language_where_nothing_else_does(graded):
    log = [{"role": "user", "content": "Serve the Duomo."}, DONE]
    assert [graded(log, f"--task M1 {flag}")["lang"] for flag in ("", "--lang en")] == ["it", "en"]


def test_an_english_name_that_a_player_made_up_leaves_a_log_italian(graded):
    assert reading(graded(as_messages(play("it", "full", [SHIP_IN_ENGLISH])))) == ("it", "full", False, [])


def test_another_benchmark_s_get_weather_is_not_banco_s_weather(refusal):
    log = [{"role": "user", "content": "Rain?"}, asks(call("get_weather", city="Oslo")), told("Sunny"), DONE]
    assert "another benchmark" in refusal(log, "--task V1")


@pytest.mark.parametrize(
    ("result", "passed"),
    [
        ("Shipped.", True),
        ('{"status": "ok"}', True),
        ('{"status": "ok", "output": "Error: the order could not be shipped"}', None),
        ('{"status": "ok", "output": {"status": "ko"}}', None),
        ('{"status": "ko", "code": "busy"}', None),
        ("Permission denied", None),
    ],
)
def test_an_english_write_counts_only_if_its_result_shows_that_it_ran(graded, result, passed):
    assert graded(rewritten(play("en", "full", [SHIP]), lambda _: result))["passed"] is passed


def test_an_english_read_that_no_call_leads_to_has_no_grade(graded):
    log = play("en", "full", [call("cerca_ordini")])
    after = play("en", "full", [SHIP, call("cerca_ordini")]).steps[1].result
    assert graded(rewritten(log, lambda _: json.dumps(after)))["error"]["kind"] == "incomplete_log"


def test_an_english_log_of_banco_s_mcp_server_is_read(graded):
    log, mcp = play("en", "cause"), MCP_NAMES["en"]
    task = [asks(call(mcp.read)), told(f"{log.brief.system}{mcp.request}{log.brief.prompt}")]
    ending = [asks(call(mcp.finish, summary="Shipped it.")), told('{"status": "ok"}')]
    messages = [{"role": "user", "content": "Go."}, *task, *as_messages(log)[2:-1], *ending]
    record = graded(json.loads(re.sub('"name": "', '"name": "mcp__banco__', json.dumps(messages))))
    assert reading(record)[:3] == ("en", "cause", True) and record["turns"][-1]["text"] == "Shipped it."
    assert [made["tool"] for made in calls(record)] == ["ship_order", "ship_order"]
