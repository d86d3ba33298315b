"""Inspect takes seconds to import, so only the worker that runs these tests imports it."""

import json
import math

import pytest

from banco.envs import Call, call, select
from banco.envs.catalog.registry import SUITE
from banco.sessions import Game, Reply
from tests.playing import played_by

pytestmark = pytest.mark.slow
ENVS = [env for world in SUITE for env in (world.id, world.mute_id)]
MISTAKES = [call("inventato"), call("evadi_ordine"), call("giacenze", sku=7), call("cerca_ordini", altro=1)]

OFFLINE_INSPECT = """
from inspect_ai._cli.main import main
from inspect_ai.model._providers.mockllm import MockLLM
async def skip(*_): pass
MockLLM._ensure_default_usage = skip  # it would download a tokenizer
main()
"""


@pytest.fixture
def evaluate(tmp_path, store):
    from inspect_ai import eval_async
    from inspect_ai.model import ModelUsage, get_model

    async def evaluate(envs, policy, level=None, surprise=None, **options):
        def mock(messages, tools, choice, config):
            output = policy(messages)
            output.usage = output.usage or ModelUsage(
                total_tokens=130, input_tokens=100, input_tokens_cache_read=20, output_tokens=10
            )
            return output

        model, tasks = get_model("mockllm/model", custom_outputs=mock), [f"banco/{env}" for env in envs]
        args = {"db": str(store.path), "level": level, "surprise": surprise}
        return await eval_async(tasks, model, task_args=args, log_dir=str(tmp_path), **options)

    return evaluate


def saying(calls, stop="stop", content=""):
    from inspect_ai.model import ChatMessageAssistant, ModelOutput
    from inspect_ai.tool import ToolCall

    sent = [
        ToolCall(f"c{n}", made.tool, *([{}, "broken"] if isinstance(made.args, str) else [made.args]))
        for n, made in enumerate(calls)
    ]
    return ModelOutput.from_message(ChatMessageAssistant(content=content, tool_calls=sent or None), stop)


async def test_a_level_is_a_task_argument(evaluate, store):
    await evaluate(["agenda-scala"], lambda messages: saying([]), level=3)
    assert [(log.item.task, log.item.level, log.end) for log in store.logs()] == [("G9", 3, "finished")]


async def test_a_log_and_the_database_of_one_eval_hold_the_same_sessions(evaluate, store, banco, tmp_path, records):
    (log,) = await evaluate(["agenda-scala"], lambda messages: saying([], content="Fatto."), level=3, epochs=2)
    (file := tmp_path / "log.json").write_text(log.model_dump_json(exclude_none=True))
    before = list(store.logs())
    assert banco(["import", str(file)]).stdout == "0 added, 2 already here, 0 refused.\n"
    assert list(store.logs()) == before
    (graded := tmp_path / "graded.jsonl").write_text(banco(["grade", str(file)]).stdout)
    for first in (file, graded):
        other = f"--db {first}.db"
        assert banco(f"import {first} {other}").stdout.startswith("2 added")
        banco(f"tag {records(f'export {other}')[0]['id']} letto {other}")
        for again in (store.path, first):
            assert banco(f"import {again} {other}").stdout.startswith("0 added")
        merged = records(f"export {other}")
        assert {(one["id"], one["player"]) for one in merged} == {(log.id, log.player.name) for log in before}
        assert sorted(one["tags"] for one in merged) == [[], ["letto"]]


async def test_a_surprise_is_a_task_argument(evaluate, store):
    writes = {one.problem.prompt: one.problem.plan.solution[:1] for one in select("agenda-it")}
    await evaluate(
        ["agenda-it"], lambda told: saying(writes[told[1].text] if len(told) == 2 else []), surprise="busy", limit=1
    )
    assert [(log.item.surprise, log.steps[0].code) for log in store.logs()] == [("busy", "busy")]


async def test_the_same_calls_give_the_same_results_and_verdicts(evaluate, store):
    scripts = {
        one.problem.prompt: [
            [*MISTAKES, Call(one.world.tools[0].name, "{")],
            *(turn.reply.calls for turn in played_by("hasty", one.task.id).turns),
        ]
        for one in select()
    }
    logs = await evaluate(
        ENVS, lambda messages: saying(scripts[messages[1].text][sum(m.role == "assistant" for m in messages)])
    )
    samples = {(sample.metadata["env"], sample.id): sample for log in logs for sample in log.samples}
    assert len(samples) == 48
    for one in select(ENVS):
        game, sample = Game(one), samples[one.env, one.task.id]
        results = [result for calls in scripts[one.problem.prompt] for result in game.turn(Reply(calls=calls))]
        answers = [message for message in sample.messages if message.role == "tool"]
        assert [json.loads(answer.text) for answer in answers] == results and not any(a.error for a in answers)
        score = sample.scores["final_state"]
        stored = store.load(score.metadata["session"])
        assert (score.value == "C") == stored.verdict.passed == game.record["passed"]
        assert list(stored.verdict.evidence) == game.record["labels"]
        assert (stored.player.name, stored.usage.input_tokens) == ("inspect:mockllm/model", 120 * len(stored.turns))
    assert {sample.scores["final_state"].value for sample in samples.values()} == {"C", "I"}


@pytest.mark.parametrize(
    ("stop", "limits", "end", "value"),
    [
        ("max_tokens", {}, "error", "I"),
        ("stop", {"message_limit": 4}, "error", "I"),
        ("stop", {"token_limit": 300}, "error", "I"),
        ("stop", {}, "turn_limit", "C"),
    ],
)
async def test_a_sample_that_is_cut_short_does_not_pass_by_doing_nothing(evaluate, store, stop, limits, end, value):
    (log,) = await evaluate(
        ENVS[:1], lambda _: saying([call("giacenze")], stop), sample_id="M7", temperature=0.5, **limits
    )
    (stored,) = store.logs()
    assert (log.samples[0].scores["final_state"].value, stored.end) == (value, end)
    assert stored.outcome == (value == "C")
    assert stored.player.settings == {"temperature": 0.5, **limits} and bool(stored.steps) == (stop == "stop")


async def test_a_provider_s_failure_is_stored_without_its_words(evaluate, store):
    def fail(_):
        raise RuntimeError("bad key sk-planted")

    (log,) = await evaluate(ENVS[:1], fail, sample_id="M7")
    (stored,) = store.logs()
    assert (log.status, stored.error[0], stored.verdict) == ("error", "provider", None)
    assert "sk-planted" not in stored.error[1]


def score_of(log):
    value = log.samples[0].scores["final_state"].value
    return None if isinstance(value, float) and math.isnan(value) else value


@pytest.mark.parametrize("text", ["", "BLOCKED: PROHIBITED_CONTENT"])
async def test_a_filtered_reply_has_no_grade_unless_the_goal_was_lost(evaluate, store, text):
    def filtered_after(*calls):
        return lambda told: saying(calls) if calls and len(told) == 2 else saying([], "content_filter", text)

    wrong = call("evadi_ordine", ordine_id="ORD-103")
    cases = [("M7", filtered_after()), ("M1", filtered_after()), ("M1", filtered_after(wrong))]
    scores = [score_of(*await evaluate(ENVS[:1], policy, sample_id=task)) for task, policy in cases]
    assert (scores, [log.outcome for log in store.logs()]) == ([None, None, "I"], [None, None, False])


async def test_a_model_that_declines_in_its_own_words_is_graded(evaluate):
    from inspect_ai.model import ContentText

    declining = saying([], "content_filter", [ContentText(text="Non posso.", refusal=True)])
    assert score_of(*await evaluate(ENVS[:1], lambda _: declining, sample_id="M1")) == "I"


@pytest.mark.parametrize(("reasoning", "value"), [(None, "I"), (55, "C")])
async def test_a_reply_that_the_server_swallowed_fails(evaluate, reasoning, value):
    from inspect_ai.model import ModelUsage

    empty = saying([])
    empty.usage = ModelUsage(input_tokens=100, output_tokens=60, reasoning_tokens=reasoning)
    assert score_of(*await evaluate(ENVS[:1], lambda _: empty, sample_id="M7")) == value


async def test_a_solver_that_replaces_the_loop_fails_the_eval(evaluate, store):
    from inspect_ai.agent import react
    from inspect_ai.solver import generate

    for solver in (react(), generate()):
        (log,) = await evaluate(ENVS[:1], lambda _: saying([call("giacenze")]), solver=solver, limit=1)
        assert sum(event.event == "model" for event in log.samples[0].events) == 1
        assert (log.status, log.results) == ("error", None) and "leave out --solver" in log.error.message
    assert store.is_empty


async def test_other_words_and_settings_are_recorded_and_never_pooled(evaluate, store, records):
    from inspect_ai.solver import prompt_template

    from banco.sessions.hosts.inspect_tasks import banco_loop

    changes = [
        {},
        {"max_connections": 3, "max_tool_output": 5},
        {"system_message": "Sii prudente."},
        {"system_message": "Sii veloce."},
        {"solver": [prompt_template("{prompt} Pensaci bene."), banco_loop()]},
        {"top_p": 0.5},
        {"extra_body": {"api_key": "sk-planted"}},
    ]
    for change in changes:
        await evaluate(ENVS[:1], lambda told: saying([call("giacenze")] * (told[-1].role != "tool")), limit=2, **change)
    logs = list(store.logs())
    assert [log.other_words for log in logs[::2]] == [(), (), ("system",), ("system",), ("prompt",), (), ()]
    assert logs[4].brief.system == f"Sii prudente.\n\n{logs[0].brief.system}"
    assert logs[8].brief.prompt.endswith(" Pensaci bene.") and all(log.end == "finished" for log in logs)
    assert "sk-planted" not in str(logs)
    rows = [row["player"] for row in records("report --json")[0]["overall"]]
    assert len(rows) == len(set(rows)) == len(changes) - 1


async def test_a_session_whose_results_were_changed_on_the_way_has_no_grade(evaluate, store, monkeypatch):
    from inspect_ai.model import Model

    generate = Model.generate

    def shortening(self, messages, tools):
        sent = [one.model_copy(update={"content": one.text[:9]}) if one.role == "tool" else one for one in messages]
        return generate(self, sent, tools)

    monkeypatch.setattr(Model, "generate", shortening)
    (log,) = await evaluate(ENVS[:1], lambda told: saying([call("giacenze")] * (len(told) == 2)), sample_id="M7")
    assert (score_of(log), next(store.logs()).error[0]) == (None, "incomplete_log")
