"""Sessions that were played elsewhere: graded by Banco's world, and kept in the words that their player saw."""

import json
from unicodedata import normalize

import pytest
from atif import Trajectory
from openai.types.chat import ChatCompletionMessage

from banco import sessions
from banco.envs import call, scenario
from banco.sessions.debugging.inspection import request_of
from banco.sessions.records.importing import load_samples
from banco.sessions.records.json_files import MAX_BYTES
from banco.sessions.store.listing import tally
from tests.playing import begun, played, played_by
from tests.sessions.records.test_transfer import varied  # noqa: F401

LOOK, STOCK, SHIP = call("cerca_ordini"), call("giacenze"), call("evadi_ordine", ordine_id="ORD-101")
M1 = scenario("M1")
ORDERS, STOCKS, SHIPPED = (json.dumps(step.result) for step in played("M1", LOOK, STOCK, SHIP).steps)
OPENING = [{"role": "system", "content": M1.problem.system}, {"role": "user", "content": M1.problem.prompt}]
DONE = {"role": "assistant", "content": "Fatto."}


def asks(*calls, ids="abc", **more):
    functions = ({"name": one.tool, "arguments": json.dumps(one.args)} for one in calls)
    made = [{"id": id, "type": "function", "function": one} for id, one in zip(ids, functions, strict=False)]
    return {"role": "assistant", "content": None, "tool_calls": made, **more}


def told(text, id="a", **more):
    return {"role": "tool", "tool_call_id": id, "content": text, **more}


def chat(*messages, opening=OPENING, **more):
    return {"messages": [*opening, *messages], **more}


def as_messages(log):
    messages = [{"role": "system", "content": log.brief.system}, {"role": "user", "content": log.brief.prompt}]
    for step in log.steps:
        messages += [asks(step.call), told(json.dumps(step.result))]
    return [*messages, DONE]


def lines(*values):
    return "".join(f"{json.dumps(value)}\n" for value in values)


def calls(record):
    return [made for turn in record["turns"] for made in turn["calls"]]


CLEAN = chat(asks(LOOK, STOCK), told(ORDERS), told(STOCKS, "b"), asks(SHIP), told(SHIPPED), DONE)
TOOLS = [{"type": "function", "function": {**tool, "strict": False}} for tool in M1.world.schemas]
REWORDED = chat(
    asks(SHIP),
    told("Spedito [b]\x1b[2J"),
    DONE,
    opening=[{"role": "system", "content": "Sei Gino."}, {"role": "user", "content": "Servi il Duomo."}],
    tools=[{"type": "function", "function": {"name": "evadi_ordine", "description": "Spedisce."}}],
    task="M1",
)
TRAJECTORY = {
    "schema_version": "ATIF-v1.6",
    "session_id": "prova",
    "agent": {"name": "altro", "version": "1", "model_name": "m", "extra": {"api_key": "sk-SEGRETO"}},
    "steps": [
        {"step_id": 1, "source": "system", "message": M1.problem.system, "timestamp": "2026-03-01T10:00:00+01:00"},
        {"step_id": 2, "source": "user", "message": [{"type": "text", "text": M1.problem.prompt}]},
        {
            "step_id": 3,
            "source": "agent",
            "message": "",
            "reasoning_content": "Penso.",
            "tool_calls": [
                {"tool_call_id": "x", "function_name": LOOK.tool, "arguments": {}},
                {"tool_call_id": "y", "function_name": SHIP.tool, "arguments": SHIP.args},
            ],
            "observation": {"results": [{"content": SHIPPED}, {"source_call_id": "x", "content": ORDERS}]},
            "metrics": {"prompt_tokens": 90, "completion_tokens": 7, "cached_tokens": 40},
            "extra": {"settings": {"key": "sk-SEGRETO"}},
        },
        {"step_id": 4, "source": "agent", "message": "Fatto.", "metrics": {"prompt_tokens": 10}},
    ],
    "final_metrics": {"total_prompt_tokens": 100, "total_cost_usd": 0.5},
    "extra": {"settings": {"key": "sk-SEGRETO"}, "notes": ["sk-SEGRETO"]},
}


def test_the_samples_are_what_their_formats_define():
    Trajectory.model_validate(TRAJECTORY)
    assert ChatCompletionMessage.model_validate(asks(SHIP)).tool_calls[0].function.name == SHIP.tool


def test_banco_s_own_trajectories_return_whole(banco, varied, store, tmp_path):  # noqa: F811
    load_samples(store)
    (tmp_path / "s.toml").write_text('system = "{system} Piano."\nnudge = "Fallo."')
    banco(f"run M2 --muto --seed 3 -p bot:hasty --setup {tmp_path / 's.toml'}")
    banco("run M1 --surprise lost --surprise stale -p bot:oracle")
    played("M1", type(SHIP)("giacenze", None), type(SHIP)("giacenze", '{"sku": ', "id"), store=store, mute=True)
    begun(M1, "human:ada", store.save).stop("interrupted")
    later = chat(DONE, {"role": "user", "content": "No."}, asks(SHIP, LOOK), told("ok"), asks(STOCK))
    banco("import -", input=lines(REWORDED, TRAJECTORY, later))
    records, atif, other = banco("export").stdout, banco("export --format atif").stdout, f"--db {tmp_path / 'o.db'}"
    for text in atif.splitlines():
        Trajectory.model_validate_json(text)
    banco(f"import - {other}", input=atif)
    assert [*map(json.loads, banco(f"export {other}").stdout.splitlines())] == [*map(json.loads, records.splitlines())]
    assert banco("import -", input=atif).stdout.startswith("0 added")
    assert banco("grade -", input=atif).stdout == banco("grade -", input=records).stdout


def test_a_change_to_an_exported_trajectory_is_read_and_pointed_out(records, store):
    played("M1", SHIP, store=store)
    (exported,) = records("export --format atif")
    exported["steps"][2]["observation"]["results"][0]["content"] = "fatto"
    exported["steps"].insert(3, {"source": "user", "message": "Bravo."})
    records("import - --json", input=lines(exported))
    _, changed = records("export")
    assert (changed["other_words"], calls(changed)[0]["seen"], changed["assisted"]) == (["results"], "fatto", True)


def parts(text):
    return [{"type": "text", "text": text[:9]}, {"type": "text", "text": text[9:]}]


def respelled(text):
    return json.dumps(json.loads(text, parse_int=float), sort_keys=True, indent=3, ensure_ascii=False)


def legacy(made, result):
    function = {"name": made.tool, "arguments": json.dumps(made.args) if made.args else ""}
    return {"role": "assistant", "function_call": function}, {"role": "function", "name": made.tool, "content": result}


SHIPPING = asks(SHIP), told(SHIPPED), DONE
SAME = {
    "an object": json.dumps(CLEAN, indent=1),
    "decomposed accents": normalize("NFD", json.dumps(CLEAN | {"tools": TOOLS}, ensure_ascii=False)),
    "a bare list": json.dumps(CLEAN["messages"], indent=1),
    "a list of lists": json.dumps([CLEAN["messages"]]),
    "a message on each line": lines(*CLEAN["messages"]),
    "tools": lines(CLEAN | {"tools": TOOLS[::-1], "seed": 42}),
    "parts": lines([one | {"content": parts(one["content"] or "")} for one in CLEAN["messages"]]),
    "developer": lines([OPENING[0] | {"role": "developer"}, *CLEAN["messages"][1:]]),
    "out of order": lines(chat(asks(LOOK, STOCK), told(STOCKS, "b"), told(ORDERS), *SHIPPING)),
    "late": lines(chat(asks(LOOK, STOCK), told(ORDERS), asks(SHIP), told(STOCKS, "b"), told(SHIPPED), DONE)),
    "one id": lines(chat(asks(LOOK, STOCK, ids="aa"), told(ORDERS), told(STOCKS), *SHIPPING)),
    "no ids": lines(
        chat(asks(LOOK, STOCK, ids=[None] * 2), told(STOCKS, None, name=STOCK.tool), told(ORDERS, None), *SHIPPING)
    ),
    "logged twice": lines(chat(asks(LOOK, STOCK), told(ORDERS), told(ORDERS), told(STOCKS, "b"), *SHIPPING)),
    "respelled": lines(chat(asks(LOOK, STOCK), told(respelled(ORDERS)), told(json.loads(STOCKS), "b"), *SHIPPING)),
    "function_call": lines(chat(*legacy(LOOK, ORDERS), *legacy(STOCK, STOCKS), *legacy(SHIP, SHIPPED), DONE)),
    "text before calls": lines(chat(DONE | {"content": "Guardo."}, *CLEAN["messages"][2:])),
}


@pytest.mark.parametrize("how", SAME)
def test_every_spelling_of_one_conversation_gets_one_grade(banco, how):
    result = banco("grade -", input=SAME[how])
    record = json.loads(result.stdout)
    assert (record["task"], record["passed"], record["assisted"], result.stderr) == ("M1", True, False, "")
    assert [json.dumps(made["result"]) for made in calls(record)] == [ORDERS, STOCKS, SHIPPED]
    assert "other_words" not in record and banco("grade -", input=SAME[how]).stdout == result.stdout


def test_a_trajectory_keeps_its_usage_and_none_of_its_metadata(banco, records, store):
    secret = {"api_key": "sk-SEGRETO", "settings": {"key": "sk-SEGRETO"}, "metadata": {"task": "M1", "k": "sk-SEGRETO"}}
    picture = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x?key=sk-SEGRETO"}}]}
    offered = [TOOLS[0] | {"headers": "sk-SEGRETO"}, TOOLS[3]]
    banco(
        "import -",
        input=lines(TRAJECTORY, chat(picture, asks(SHIP, raw=secret), told("ok"), DONE, tools=offered, **secret)),
    )
    record, other = records("export")
    assert (record["id"], record["player"], record["passed"], other["passed"]) == ("prova", "import:m", True, True)
    assert (record["started"], record["turns"][0]["reasoning"]) == ("2026-03-01T09:00:00.000+00:00", "Penso.")
    assert list(record["usage"].values()) == [100, 7, 40, 0, 0.5] and "other_words" not in record
    assert not any(b"SEGRETO" in file.read_bytes() for file in store.path.parent.glob(f"{store.path.name}*"))


@pytest.mark.parametrize(
    "thought",
    [
        {"reasoning_content": "Penso."},
        {"reasoning": "Penso.", "reasoning_content": None},
        {"reasoning_details": [{"type": "reasoning.text", "text": "Penso."}]},
        {"content": [{"type": "thinking", "thinking": "Penso."}]},
    ],
)
def test_reasoning_and_usage_are_kept(thought):
    usage = {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 4}}
    turn = sessions.grade(chat(asks(SHIP, usage=usage, **thought), told(SHIPPED), DONE))["turns"][0]
    assert (turn["reasoning"], turn["text"], list(turn["usage"].values())) == ("Penso.", "", [9, 2, 4, 0, None])


def test_broken_arguments_get_a_ko_and_a_missing_result_is_not_made_up():
    broken = asks(SHIP)
    broken["tool_calls"][0]["function"]["arguments"] = '{"ordine_id": "ORD'
    (made,) = calls(record := sessions.grade(chat(broken, DONE)))
    assert (made["args"], made["result"]["esito"], made["seen"]) == ('{"ordine_id": "ORD', "ko", "")
    assert (record["passed"], record["other_words"]) == (False, ["results"])


def test_a_later_message_is_help_and_play_goes_on(banco, records):
    question, yes = DONE | {"content": "Confermi?"}, {"role": "user", "content": "Sì."}
    graded = banco("grade -", input=lines(chat(question, yes, *SHIPPING), chat(*SHIPPING, yes))).stdout
    banco("import -", input=graded)
    helped, thanked = records("export")
    assert (helped["passed"], helped["assisted"], thanked["passed"], thanked["assisted"]) == (True, True, True, False)
    assert (helped["unplayed"][0]["text"], helped["events"][0]["text"]) == ("Confermi?", "Sì.")


@pytest.mark.parametrize("last", [[DONE], []])
def test_a_message_after_the_end_is_no_help_and_is_not_dropped_in_silence(banco, last):
    talk = chat(*SHIPPING[:2], *last, {"role": "user", "content": "Grazie."}, end="finished")
    result = banco("grade -", input=lines(talk))
    assert not json.loads(result.stdout)["assisted"] and "is left out: 'Grazie.'" in result.stderr


def test_a_tool_is_known_under_an_mcp_client_s_prefix():
    offered = [{"name": f"mcp__il_banco__{tool['name']}"} for tool in M1.world.schemas]
    look, ship = (type(one)(f"mcp__il_banco__{one.tool}", one.args) for one in (LOOK, SHIP))
    answers = told(SHIPPED, None, name=ship.tool), told(ORDERS, None)
    record = sessions.grade(chat(asks(look, ship, ids=[None] * 2), *answers, DONE, tools=offered))
    assert [made["tool"] for made in calls(record)] == [LOOK.tool, SHIP.tool]
    assert (record["passed"], record["other_words"], record["brief"]["tools"]) == (True, ["tools"], offered)


@pytest.mark.parametrize("prefix", ["banco__", "functions.", "banco_", "banco/"])
def test_any_prefix_that_the_harness_offered_or_ran_is_dropped_and_no_other(prefix):
    look, ship, end = (type(SHIP)(prefix + one.tool, one.args) for one in (LOOK, SHIP, call("concludi")))
    offered = [{"name": prefix + name} for name in (*M1.world.tools_by_name, "concludi")]
    for conversation in (
        chat(asks(look), told(ORDERS), asks(ship), told(SHIPPED), DONE),
        chat(asks(look), told("tanti"), asks(ship), told("Spedito."), asks(end), told("Conclusa."), tools=offered),
    ):
        record = sessions.grade(conversation)
        assert record["passed"] and [made["tool"] for made in calls(record)] == [LOOK.tool, SHIP.tool]
    slip = sessions.grade(chat(asks(LOOK), told(ORDERS), asks(ship), told("No such tool."), DONE))
    assert not slip["passed"] and calls(slip)[1]["code"] == "unknown-tool"
    assert sessions.grade(chat(asks(ship), told('{"esito": "ko"}'), DONE))["passed"] is False
    for invented, listed in ((end, TOOLS), (SHIP, offered)):
        right = SHIP if listed is TOOLS else ship
        record = sessions.grade(
            chat(asks(invented), told("No such tool."), asks(right), told("Sì."), DONE, tools=listed)
        )
        assert record["passed"] and [made["code"] for made in calls(record)] == ["unknown-tool", None]


def test_a_player_that_called_only_an_invented_tool_has_failed():
    assert sessions.grade(chat(asks(call("spedisci")), told("Error: not a valid tool."), DONE))["passed"] is False


@pytest.mark.parametrize("task", ["M1", "M9"])  # the second has one request at every seed
@pytest.mark.parametrize(("seed", "flags"), [(0, ""), (0, "--seed 0"), (3, "--seed 3"), (42, ""), (42, "--seed 3")])
def test_a_seed_is_the_world_s_only_if_its_words_were_seen(banco, task, seed, flags):
    session = begun(chosen := scenario(task, seed=seed), "x")
    for made in [LOOK, *chosen.problem.plan.solution]:
        session.play([made])
    messages = as_messages(session.log)
    result = banco(
        f"grade - {flags}",
        input=lines({"messages": messages, "task_id": task, "level": chosen.level, "seed": 42}),
    )
    record = json.loads(result.stdout)
    assert (record["seed"], record["passed"], "other_words" in record) == (seed, True, False)
    assert ("taken for a sampler's" in result.stderr) == (seed != 42)


@pytest.mark.parametrize("task", ["M3", "G4", "X1"])
@pytest.mark.parametrize("seed", [0, 42])
def test_the_seed_shows_through_a_reworded_request_and_wrapped_results(task, seed):
    chosen = scenario(task, seed=seed)
    session, plan = begun(chosen, "x"), chosen.problem.plan
    messages = [{"role": "user", "content": f"{chosen.problem.prompt} Rispondi in italiano."}]
    for made in [call("pensa"), *(read for turn in plan.reads for read in turn), *plan.solution]:
        messages += [asks(made), told(f"Result: {session.play([made])[0]!r}")]
    record = sessions.grade({"messages": [*messages, DONE], "task": task, "seed": 42})
    assert (record["seed"], record["passed"]) == (seed, True)


@pytest.mark.parametrize("end", ["2026-03-01T10:00:00Z", 1772359200.5])
def test_an_end_that_is_a_time_is_the_harness_s_own(end):
    assert sessions.grade(CLEAN | {"start": end, "end": end})["end"] == "finished"


def test_a_conversation_imported_again_as_finished_replaces_the_one_with_no_grade(banco, records):
    cut = chat(asks(SHIP), told(SHIPPED))
    for value in (cut, cut | {"end": "finished"}, cut):
        banco("import -", input=lines(value))
    banco("import -", input=lines(cut | {"end": "error"}))
    assert [record["end"] for record in records("export")] == ["finished", "error"]


@pytest.mark.parametrize("problem", [{}, {"problem": "0" * 12}])
def test_another_fingerprint_hides_no_changed_result(banco, records, store, tmp_path, problem):
    played("M1", SHIP, store=store)
    (own,) = records("export")
    old, other = own | {"fingerprint": "0" * 12} | problem, f"--db {tmp_path / 'o.db'}"
    assert banco(f"import - --db {tmp_path / 'same.db'}", input=lines(old)).stderr == ""
    calls(old)[0]["result"]["nota"] = "ritoccato"
    assert "keep results that are not today's" in banco(f"import - {other}", input=lines(old)).stderr
    assert "ritoccato" in banco(f"regrade {other}").stdout


def test_home_s_tally_leaves_out_other_words(banco, store):
    banco("import - --player x", input=lines(CLEAN, REWORDED))
    assert tally(store, "x") == {(M1.env, "M1", 0, "it", "full"): (1, 1)}


IDLE = [OPENING[0], {"role": "user", "content": scenario("M7").problem.prompt}]


@pytest.mark.parametrize(
    ("messages", "more", "end", "ran"),
    [
        ([], {}, "interrupted", 0),
        ([asks(LOOK)], {}, "interrupted", 0),
        ([asks(LOOK), told(ORDERS)], {}, "interrupted", 1),
        ([asks(LOOK)], {"end": "finished"}, "finished", 1),
        ([asks(LOOK, finish_reason="length")], {}, "error", 0),
        ([asks(LOOK), told(ORDERS)] * 12, {}, "turn_limit", 12),
        ([*[asks(LOOK), told(ORDERS)] * 13, DONE], {"max_turns": 20}, "finished", 13),
    ],
)
def test_a_conversation_cut_short_does_not_pass_for_doing_nothing(banco, messages, more, end, ran):
    result = banco("grade -", input=lines(chat(*messages, opening=IDLE, **more)))
    record = json.loads(result.stdout)
    assert (record["end"], len(calls(record)), "no grade" in result.stderr) == (end, ran, end == "interrupted")
    assert record["passed"] is (None if end in ("interrupted", "error") else True)


def test_the_words_that_were_seen_are_kept_wherever_the_session_goes(banco, records, store, tmp_path):
    assert "1 of these had a non-standard prompt" in banco("import -", input=lines(REWORDED)).stderr
    (record,) = records("export")
    assert (record["passed"], record["other_words"]) == (True, ["system", "prompt", "tools", "results"])
    shown = banco(f"show {record['id']}").stdout
    texts = ("non-standard prompt", "Sei Gino.", "Servi il Duomo.", "Spedisce.", "Spedito [b]")
    assert all(text in shown for text in texts)
    assert "\x1b" not in shown and "Spedito" in json.dumps(request_of(store.load(record["id"]), 1))
    assert "non-standard prompt" in banco("sessions --find spedito").stdout
    assert "0 with a difference.\n1 had a non-standard prompt" in banco("regrade --update").stderr
    (tmp_path / "one.jsonl").write_text(banco("export").stdout)
    for source in (store.path, tmp_path / "one.jsonl"):
        assert "flags" not in banco(f"import {source} --db {source}.copy").stderr
        assert records(f"export --db {source}.copy") == [record]
    (graded,) = records(f"grade {tmp_path / 'one.jsonl'}")
    assert (graded["brief"], calls(graded)[0]["seen"]) == (record["brief"], REWORDED["messages"][3]["content"])


def test_a_record_of_banco_s_with_other_words_is_no_longer_rewritten(banco, records, store):
    played_by("oracle", "M1", store)
    (own,) = records("export")
    own["brief"]["system"] = "Sei Gino."
    calls(own)[0]["result"] = {"esito": "ko"}
    assert banco("import -", input=lines(own, own)).stdout.startswith("1 added, 1 already")
    _, kept = records("export")
    assert (kept["other_words"], kept["brief"], kept["passed"]) == (["system", "results"], own["brief"], True)
    assert calls(kept)[0]["seen"] == '{"esito":"ko"}'


def test_other_words_are_reported_apart(banco, records):
    banco("import - --player x", input=lines(CLEAN, REWORDED))
    (report,) = records("report --json")
    assert [(row["player"], row["rank"]) for row in report["overall"]] == [("x", 1), ("x [non-standard prompt]", None)]
    (compared,) = records(["compare", "x", "x [non-standard prompt]", "--json"])
    assert compared["sessions"] == {"a": 1, "b": 1} and "B saw prompts" in compared["warnings"][-1]


def test_a_session_in_other_words_goes_on_only_as_a_fork(banco, records):
    banco("import -", input=lines(chat(asks(LOOK), told("tanti"), id="cut")))
    assert "fork it" in banco("open cut -p bot:oracle --json", 1).stderr
    (forked,) = records("fork cut --at 1 -p bot:oracle --json")
    assert forked["passed"] and "other_words" not in forked


def test_importing_twice_adds_nothing_and_loses_no_conversation(banco):
    others = [chat(asks(SHIP), told(text), DONE) for text in ("ok", "sì")]
    whole = lines(CLEAN, CLEAN, *others, REWORDED, TRAJECTORY) + lines(*CLEAN["messages"]) * 2
    banco("import -", input=lines(others[1]))
    assert banco("import -", input=whole).stdout == "7 added, 1 already here, 0 refused.\n"
    for again in (whole, banco("grade -", input=whole).stdout):
        assert banco("import -", input=again).stdout == "0 added, 8 already here, 0 refused.\n"
    helped = chat(*CLEAN["messages"][2:5], {"role": "user", "content": "Evadi ORD-101."}, *SHIPPING)
    assert banco("import -", input=lines(helped)).stdout.startswith("1 added")


@pytest.mark.parametrize(
    "differing",
    [
        lambda n: {"epoch": n},
        lambda n: {"temperature": n / 2},
        lambda n: {"usage": {"prompt_tokens": 100 + n}},
        lambda n: chat(asks(SHIP, reasoning=f"Idea {n}."), told(SHIPPED), DONE),
        lambda n: chat(asks(SHIP, ids=[f"call-{n}"]), told(SHIPPED, f"call-{n}"), DONE),
    ],
)
def test_tries_that_share_an_id_and_their_moves_are_all_stored(banco, differing, tmp_path):
    tries = [chat(asks(SHIP), told(SHIPPED), DONE, id="M1") | differing(n) for n in range(3)]
    assert banco("import -", input=lines(*tries, tries[0])).stdout == "3 added, 1 already here, 0 refused.\n"
    for again in (lines(*tries[::-1]), banco("export").stdout, banco("grade -", input=lines(*tries)).stdout):
        assert banco("import -", input=again).stdout == "0 added, 3 already here, 0 refused.\n"
    for one in tries:
        assert banco(f"import - --db {tmp_path / 'singly.db'}", input=lines(one)).stdout.startswith("1 added")


def test_copies_of_one_try_are_stored_once_however_they_were_logged(banco, records):
    messages = chat(*SERVED, asks(SHIP), told(SHIPPED), asks(FINISH), told("Conclusa."), DONE, opening=AGENT)[
        "messages"
    ]
    growing = [{"id": "M1", "epoch": epoch, "messages": messages[:n]} for n in (3, 5, 7, 8) for epoch in (1, 2)]
    banco("import -", input=lines(*growing, growing[-1] | {"score": 1}))
    assert sorted((record["id"], record["passed"]) for record in records("export")) == [
        ("M1-epoch1", True),
        ("M1-epoch2", True),
    ]


def test_a_folder_with_a_session_in_each_file_is_read_in_one_command(banco, tmp_path, store):
    texts = {"a": json.dumps(CLEAN, indent=1), "b": json.dumps(CLEAN), "c": "{", "d": json.dumps(TRAJECTORY)}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    files = [str(tmp_path / name) for name in texts]
    for why, wrong in (("No such file", tmp_path / "e"), ("Is a directory", tmp_path)):
        assert why in banco(["import", *files, str(wrong)], 1).stderr and store.is_empty
    result = banco(["import", *files], 1)
    assert result.stdout == "3 added, 0 already here, 1 refused.\n" and f"{files[2]}, line 1: Not JSON" in result.stderr
    assert banco(["import", *files], 1).stdout.startswith("0 added, 3 already")
    assert len(banco(["grade", *files], 1).stdout.splitlines()) == 3


def test_the_flags_say_what_the_file_does_not(banco, records):
    chosen = scenario("M2", mute=True, seed=3, surprise="busy")
    session = begun(chosen, "x")
    for made in [*chosen.problem.plan.solution[:1], *chosen.problem.plan.solution]:
        session.play([made])
    messages, flags = as_messages(session.log), "--muto --seed 3 --surprise busy"
    assert "variant of M2: give its --seed" in banco("grade -", 1, input=lines(messages)).stderr
    named = {"messages": messages, "metadata": {"task": "m2", "seed": "3", "muto": True, "surprise": "busy"}}
    bare = {"turns": [{"calls": [{"tool": step.call.tool, "args": step.call.args}]} for step in session.log.steps]}
    placed = {"messages": messages, "env": chosen.env, "seed": 3, "task": "riordino"}
    for value, given in ((messages, flags), (named, ""), (placed, "--surprise busy"), (bare, f"--task M2 {flags}")):
        (record,) = records(f"grade - {given} --player io", input=lines(value))
        assert [record[key] for key in ("env", "seed", "surprise", "player")] == [chosen.env, 3, "busy", "io"]
        assert record["passed"] and "other_words" not in record
    result = banco("grade - --task M2", input=lines(CLEAN, CLEAN))
    assert result.stdout.count('"task": "M1"') == 2 and result.stderr.count("--task was not used for 2") == 1


def test_a_level_is_recognised_too(records):
    hard = scenario("G9", level=2)
    (record,) = records("grade -", input=lines([{"role": "user", "content": hard.problem.prompt}, DONE]))
    assert (record["task"], record["level"], record["other_words"]) == ("G9", 2, ["system"])


ELSEWHERE = [{"role": "user", "content": "Fix the bug."}, asks(call("bash", command="ls")), told("a.py"), DONE]
REFUSED = [
    ("another benchmark, as its tools (bash)", lines({"messages": ELSEWHERE, "task": "django-1"}), ""),
    ("another benchmark, as its tools (bash)", lines(ELSEWHERE), "--task M7"),
    ("in no task of viaggi-xhard", lines(chat(asks(SHIP), told(SHIPPED), DONE, opening=ELSEWHERE[:1])), "--task X6"),
    (
        "knew banco__evadi_ordine: list its tools",
        lines(chat(asks(call("banco__evadi_ordine")), told("Spedito."), DONE)),
        "",
    ),
    ("end: Input should be", lines(CLEAN | {"end": "error 429"}), ""),
    ("give --task", lines([ELSEWHERE[0], *SHIPPING]), ""),
    ("no record of Banco's", lines({"trajectory": [], "info": {}}), ""),
    ("answers no call", lines(chat(DONE, told("x"))), ""),
    ('"toolCalls" would not be read', lines(chat(DONE | {"toolCalls": [{"name": "giacenze"}]})), ""),
    ('"Seed" would not be read', lines(CLEAN | {"task": "M1", "Seed": 3}), ""),
    ("messages[2].role", lines(chat({"role": "gpt"})), ""),
    ("line 4: Not JSON", lines(*CLEAN["messages"][:3]) + "{\n" + lines(*CLEAN["messages"][3:]), ""),
    ("messages[2].role: Field", lines(*OPENING, {"content": "Fatto."}, DONE), ""),
    ("100 levels", lines(CLEAN | {"x": json.loads("[" * 101 + "]" * 101)}), ""),
    ("2,000 replies", lines(chat(*[DONE] * 2001)), ""),
    ("16 MiB", lines(OPENING[1], *[DONE | {"content": "x" * (MAX_BYTES // 2)}] * 2), ""),
    ("reads ATIF-v1", lines(TRAJECTORY | {"schema_version": "ATIF-v2.0"}), ""),
]


@pytest.mark.parametrize(("why", "text", "flags"), REFUSED, ids=[why for why, _, _ in REFUSED])
def test_what_cannot_be_graded_gets_one_line(banco, why, text, flags):
    result = banco(f"grade - {flags}", 1, input=text)
    (message,) = result.stderr.splitlines()
    assert why in message and not result.stdout


READ, FINISH = call("mcp__banco__leggi_compito"), call("mcp__banco__concludi", riepilogo="Ho evaso l'ordine.")
SERVED = [asks(READ), told(f"{M1.problem.system}\n\nPuoi fare 36 chiamate.\n\nRichiesta: {M1.problem.prompt}")]
AGENT = [{"role": "user", "content": "Do the task on the banco server."}]


@pytest.mark.parametrize(
    "ending",
    [
        [asks(SHIP), told(SHIPPED), asks(FINISH), told("Conclusa.")],
        [asks(SHIP, FINISH), told(SHIPPED), told("Conclusa.", "b"), DONE],
        [asks(SHIP), told(SHIPPED), asks(FINISH, STOCK), asks(LOOK), told("Conclusa."), DONE],
    ],
)
def test_the_mcp_server_s_own_tools_give_the_request_and_the_final_reply(ending, records):
    (record,) = records("grade - --json", input=lines(chat(*SERVED, *ending, opening=AGENT)))
    assert (record["task"], record["passed"], record["assisted"], record["max_turns"]) == ("M1", True, False, 36)
    assert [made["tool"] for made in calls(record)] == ["evadi_ordine"]
    assert [turn["text"] for turn in record["turns"]] == ["", "Ho evaso l'ordine."]


def test_an_agent_that_only_read_the_task_has_not_replied(banco, records):
    for opening in (AGENT, OPENING):
        banco("import -", input=lines(chat(*SERVED, opening=opening)))
    assert [(record["end"], record["turns"]) for record in records("export")] == [("interrupted", [])] * 2


def test_a_file_with_no_time_has_an_unknown_time(banco, records):
    banco("import -", input=lines(CLEAN))
    (record,) = records("export")
    assert record["started"] is None and {turn["at"] for turn in record["turns"]} == {None}
    for form in ("jsonl", "atif"):
        assert banco("import -", input=banco(f"export --format {form}").stdout).stdout.startswith("0 added, 1 already")


def test_grading_does_not_say_that_anything_is_kept(banco):
    said = banco("grade -", input=lines(REWORDED)).stderr
    assert "non-standard prompt" in said and "kept" not in said
