"""Inspect on a trivial task of four turns, with its mock model: `inspect_loop.py FOLDER SAMPLES`.

Prints the seconds that `eval` took, so its imports are not held against it.
"""

import sys
import time

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool
from inspect_ai.util import store


@tool
def add():
    async def execute(units: int) -> str:
        """Adds stock.

        Args:
            units: How many.
        """
        store().set("stock", store().get("stock", 0) + units)
        return "ok"

    return execute


@scorer(metrics=[accuracy()])
def final_state():
    async def score(state, target):
        return Score(value=state.store.get("stock") == 3)

    return score


def policy(messages, *_):
    done = sum(message.role == "tool" for message in messages) == 3
    output = (
        ModelOutput.from_content("mock", "done") if done else ModelOutput.for_tool_call("mock", "add", {"units": 1})
    )
    output.usage = ModelUsage(input_tokens=100, output_tokens=10)  # or the mock would download a tokenizer
    return output


samples = [Sample(f"Add 3 units, for the time number {number}.") for number in range(int(sys.argv[2]))]
task, began = Task(samples, solver=[use_tools(add()), generate()], scorer=final_state()), time.perf_counter()
(log,) = eval(task, get_model("mockllm/model", custom_outputs=policy), log_dir=sys.argv[1], display="none")
print(time.perf_counter() - began)
assert log.results.scores[0].metrics["accuracy"].value == 1
