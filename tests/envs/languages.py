"""Scenarios and random calls for the tests that compare the two languages."""

from banco.envs import Call, Scenario
from banco.envs.catalog.registry import BUILT_IN
from banco.envs.contract.edition import edition_of
from banco.sessions.core.log import Player
from banco.sessions.core.session import Session
from tests.envs.random_play import any_json

WORLDS = list(BUILT_IN)


def scenarios(world, seeds, highest_level=3):
    """Yields each task of a world in Italian, at each seed and level. The highest levels are slow to draw."""
    for task in world.tasks:
        for level in Scenario(world, task).levels:
            if level <= highest_level:
                yield from (Scenario(world, task, seed=seed, level=level) for seed in seeds)


def begin(scenario, language="it", feedback="full"):
    return Session.start(scenario.in_language(language).with_feedback(feedback), Player("human:ada"), max_turns=500)


def leaves(value, field=""):
    """Yields each (field, value) of a result or a table, however deep it lies."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, name)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, field)
    else:
        yield field, value


def tables(problem):
    return {table: problem.start.rows(table) for table in problem.start}


class RandomCalls:
    """Draws the calls of a player of one language: right, tempting, made up, misspelled, foreign and broken ones."""

    def __init__(self, rng, problem, language):
        self.rng = rng
        own, other = (edition_of(problem.world, each) for each in (language, "en" if language == "it" else "it"))
        plan = problem.plan
        traps = [call for trap in plan.traps for call in trap.route]
        planned = [*(read for turn in plan.reads for read in turn), *plan.solution, *traps]
        self.solution = [own.from_world(call) for call in plan.solution]
        self.planned = [(own.from_world(call), other.from_world(call)) for call in planned]
        self.tools = own.tools
        self.values = {}
        for field, value in leaves([own.value("", tables(problem)), [call.args for call, _ in self.planned]]):
            self.values.setdefault(field, []).append(value)

    def draw(self):
        rng = self.rng
        call, foreign = rng.choice(self.planned)
        if rng.random() < 0.3:
            call = foreign = self.made_up()
        elif self.solution and rng.random() < 0.3:
            return rng.choice(self.solution)
        if rng.random() < 0.4 or not call.args:
            return call
        name, foreign_name = rng.choice(list(zip(call.args, foreign.args, strict=True)))
        others = {key: value for key, value in call.args.items() if key != name}
        changed = [self.misspelled(call.args[name]), foreign.args[foreign_name], any_json(rng), self.any_value(name)]
        return rng.choice(
            [
                *(Call(call.tool, {**call.args, name: value}) for value in changed * 2),
                foreign,
                Call(foreign.tool, call.args),
                Call(call.tool, foreign.args),
                Call(call.tool, {**call.args, foreign_name: foreign.args[foreign_name]}),
                Call(call.tool, others),
                Call(call.tool, any_json(rng)),
                Call(self.misspelled(call.tool), call.args),
            ]
        )

    def made_up(self):
        tool = self.rng.choice(self.tools)
        return Call(tool.name, {parameter.name: self.any_value(parameter.name) for parameter in tool.parameters})

    def any_value(self, name):
        """Returns a value that the world holds under this name or, if there is none, under an id or a currency."""
        values = self.values
        return self.rng.choice(values.get(name) or values.get("id", []) + values.get("per_euro", []) + ["EUR"] * 9)

    def misspelled(self, value):
        text = str(value)
        return self.rng.choice([text.upper(), text.lower(), f" {text} ", text.replace("_", " "), text[:-1], text + "e"])
