"""Assigns tasks, order, language, feedback, seeds and levels to participants, before anyone plays."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import gcd
from urllib.parse import urlsplit

from banco.envs.catalog.fairness import why_not
from banco.envs.catalog.parsing import known_feedback, known_language, known_surprise, level_range
from banco.envs.catalog.registry import BUILT_IN, Scenario, at_levels, select, with_surprises
from banco.envs.contract.dice import Dice
from banco.envs.contract.errors import UsageError
from banco.envs.contract.tasks import Task

MAX_PARTICIPANTS = 1_000
USUAL_LOAD = 8
_MOST_AWAY_MINUTES = 365 * 24 * 60
_TRIED_SEEDS = range(1, 13)
"""A task is left out if the study's surprise applies to none of these seeds."""
_MOST_STEPS = 300
_TWINS = ("full", "none")


@dataclass(frozen=True)
class Design:
    """The settings of a study, as its file or the command line gives them.

    A new field must also be added to `_File` in `design_file.py`, or its value in a file is ignored.
    """

    name: str
    participants: int
    tasks: Sequence[str] = ()
    per_person: int | None = None
    twins: bool | None = None
    """Whether to assign the feedback `full` and `none`. The default is yes, unless `feedback` is set."""
    variants: bool = True
    seed: int = 0
    contact: str | Mapping[str, str] = ""
    consent: str | Mapping[str, str] = ""
    """Added to the consent page, such as an ethics approval or a payment. Like `contact`, it may be set by language."""
    gloss: bool = False
    """Whether Italian tasks show their English gloss, which no model is given."""
    levels: str = ""
    """Such as "3" or "1-5". Left empty, variants are at level 1 where a task has one."""
    surprise: str = ""
    """The surprise to set in every task. Only items to which it applies are assigned."""
    lang: Sequence[str] = ()
    """The languages, of which each participant gets one. Left empty, it is the language of the tasks' world."""
    feedback: Sequence[str] = ()
    """The amounts of feedback, among which each participant's tasks are shared."""
    single_link: bool = False
    """Whether everyone is sent the same link, which gives each newcomer a code when they consent."""
    away_minutes: int = 60
    """With a single link, how long an unfinished participant may be away before a newcomer can take their place."""
    completion_code: str = ""
    """Shown to whoever finishes, as proof for a recruiting site."""
    return_url: str = ""
    """The web address that is offered to whoever finishes."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,39}", self.name):
            raise UsageError("A study's name is up to 40 letters, digits and the signs . - _ with no spaces.")
        if not 1 <= self.participants <= MAX_PARTICIPANTS:
            raise UsageError(f"participants is a number from 1 to {MAX_PARTICIPANTS:,}.")
        if self.surprise:
            known_surprise(self.surprise)
        object.__setattr__(self, "lang", tuple(dict.fromkeys(map(known_language, names_in(self.lang)))))
        object.__setattr__(self, "feedback", tuple(dict.fromkeys(map(known_feedback, names_in(self.feedback)))))
        if self.twins is None:
            object.__setattr__(self, "twins", not self.feedback)
        if self.twins and self.feedback and set(self.feedback) != set(_TWINS):
            raise UsageError("twins stands for the feedback full and none: leave out either twins or feedback.")
        if not 1 <= self.away_minutes <= _MOST_AWAY_MINUTES:
            raise UsageError(f"away_minutes is a number from 1 to {_MOST_AWAY_MINUTES:,}, which is a year.")
        object.__setattr__(self, "completion_code", _checked_code(self.completion_code.strip()))
        object.__setattr__(self, "return_url", _checked_url(self.return_url.strip()))

    @property
    def amounts(self) -> Sequence[str]:
        """The amounts of feedback that the study assigns. It is empty if the selected environments decide."""
        return self.feedback or (_TWINS if self.twins else ())


def _checked_code(code: str) -> str:
    """Returns a completion code, or raises an error if a participant could not copy it faithfully."""
    if "://" in code:
        raise UsageError("completion_code holds a web address: give that as return_url.")
    if len(code) > 100 or not code.isprintable():
        raise UsageError("completion_code is up to 100 visible characters on one line, such as C1A2B3C4.")
    return code


def _checked_url(url: str) -> str:
    """Returns a return address, or raises an error unless it is an http or https address that suits everyone."""
    if not url:
        return url
    if "{" in url:
        raise UsageError("return_url cannot hold a {placeholder}: Banco keeps no recruiter's id to put in its place.")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        valid = False
    if not (valid and url.isprintable() and re.fullmatch(r'[^\s\\<>"]{1,2000}', url)):
        raise UsageError("return_url is an http or https address with no spaces or password: https://example.org/done.")
    return url


def names_in(typed: str | Iterable[str]) -> list[str]:
    """Returns the names in a text or in a list of texts, where commas or spaces separate them, in lower case."""
    return (typed if isinstance(typed, str) else " ".join(typed)).replace(",", " ").lower().split()


def assign(design: Design) -> list[list[Scenario]]:
    """Returns each participant's tasks, in order.

    Participants come in groups that get the same tasks, order and seeds. A group plays each of its items once in every
    language and amount of feedback, which balances both within each task. A person keeps one language, and meets the
    amounts in turn. Groups take successive blocks of the task list, so that tasks are played equally often, and each
    time a block comes round it takes the next row of a Williams square, which balances position and what came before.
    A task takes each of its levels once before it takes any again.
    """
    chosen = select(design.tasks)
    if design.twins and any(scenario.mute for scenario in chosen):
        raise UsageError("A study with twins assigns them itself: select base tasks, or turn twins off.")
    if design.feedback and any(scenario.mute for scenario in chosen):
        raise UsageError("A study with feedback assigns it itself: select base tasks, since muto is the feedback none.")
    if len({scenario.task for scenario in chosen}) < len(chosen):
        raise UsageError("A task is selected in both twins, but nobody may meet a task twice.")
    levels_by_task = _levels_by_task(design, chosen)
    chosen = [scenario for scenario in chosen if scenario.task in levels_by_task]
    languages = _languages(design, chosen)
    per_person = min(USUAL_LOAD, len(chosen)) if design.per_person is None else design.per_person
    if not 1 <= per_person <= len(chosen):
        raise UsageError(f"per_person is a number from 1 to {len(chosen)}, the tasks selected: nobody meets one twice.")
    dice = Dice(f"study {design.name} {design.seed}")
    tasks, blocks = _interleaved(chosen, dice), len(chosen) // gcd(len(chosen), per_person)
    people: list[list[Scenario]] = []
    played: Counter[Task] = Counter()
    for group in range(design.participants):
        block = [tasks[(group * per_person + slot) % len(tasks)] for slot in range(per_person)]
        for slot, scenario in enumerate(block):
            levels = levels_by_task[scenario.task]
            # The shift spreads one person's tasks over the levels.
            shift = tasks.index(scenario) * max(1, len(levels) // per_person)
            block[slot] = levels[(_level_index(design, played[scenario.task], len(levels)) + shift) % len(levels)]
            played[scenario.task] += 1
        order = _williams(per_person, group // blocks + group % blocks)
        items = [_random_variant(block[slot], dice) if design.variants else block[slot] for slot in order]
        # The language changes from each person to the next, so that it is even however many take part.
        for amounts, lang in product(_feedback_orders(design.amounts, per_person), languages):
            pairs = zip(items, amounts, strict=True)
            people.append([item.in_language(lang).with_feedback(amount) for item, amount in pairs])
        if len(people) >= design.participants:
            break
    return people[: design.participants]


def _languages(design: Design, chosen: Sequence[Scenario]) -> Sequence[str]:
    """Returns the study's languages, and raises unless a participant can read everything in each of them."""
    languages = design.lang or sorted({scenario.lang for scenario in chosen})
    if not design.lang and len(languages) > 1:
        raise UsageError("These tasks are in different languages, but a participant reads only one: set lang to en.")
    for name, text in (("contact", design.contact), ("consent", design.consent)):
        if isinstance(text, str):
            if name == "consent" and text.strip() and len(languages) > 1:
                raise UsageError('Give the consent in each language: write consent.it = "…" and consent.en = "…".')
        elif missing := [lang for lang in languages if not text.get(lang, "").strip()]:
            raise UsageError(f"{name} lacks one of the languages of the study: add {name}.{missing[0]}.")
    return languages


def _feedback_orders(amounts: Sequence[str], tasks: int) -> list[list[str | None]]:
    """Returns, for each member of a group, the amount of feedback of each task. None leaves a task's own.

    Each member takes a row of a Williams square forwards and then backwards, as in base, muto, muto, base, so that no
    amount comes earlier on average or always follows the same other.
    """
    if not amounts:
        return [[None] * tasks]
    rows = (_williams(len(amounts), member) for member in range(len(amounts)))
    cycles = [[*row, *reversed(row)] for row in rows]
    return [[amounts[cycle[position % len(cycle)]] for position in range(tasks)] for cycle in cycles]


def _levels_by_task(design: Design, chosen: Sequence[Scenario]) -> dict[Task, list[Scenario]]:
    """Maps each task to its scenarios at the study's levels, with the study's surprise."""
    if design.levels:
        scenarios = at_levels(chosen, level_range(design.levels))
    else:
        scenarios = [
            scenario.at_level(1) if design.variants and 1 in scenario.levels else scenario for scenario in chosen
        ]
    for fixed in (scenario for scenario in scenarios if design.variants and not scenario.has_variants):
        name = fixed.task.id if fixed.task.definition else fixed.world.id
        raise UsageError(f"{name} has no variants: give --no-variants, or variants = false in the file.")
    if design.surprise:
        if design.variants:
            surprise = known_surprise(design.surprise)
            scenarios = [replace(scenario, seed=_TRIED_SEEDS[0], surprise=surprise) for scenario in scenarios]
            scenarios = [_first_fair(scenario, _TRIED_SEEDS) or scenario for scenario in scenarios]
        scenarios = with_surprises(scenarios, [design.surprise])
    return {scenario.task: [same for same in scenarios if same.task is scenario.task] for scenario in scenarios}


def _random_variant(template: Scenario, dice: Dice) -> Scenario:
    """Returns a random variant. In Banco's own worlds, `fair_variant` is left until the task is opened.

    Checking thousands of variants would take a minute, but a user's world may fail on any seed, and must do so now.
    """
    variant = replace(template, seed=dice.between(1, 999_999))
    return variant if variant.world in BUILT_IN else fair_variant(variant)


def fair_variant(drawn: Scenario) -> Scenario:
    """Returns the variant if its surprise, if any, applies to it, or else the nearest lower seed's to which it does.

    Every copy of a study therefore reaches the same seed, and of two copies' seeds the lower is the checked one. After
    many steps it turns to `_TRIED_SEEDS`, of which one was fair when the study was made.
    """
    lower = range(drawn.seed, 0, -1)[:_MOST_STEPS]
    return _first_fair(drawn, [*lower, *_TRIED_SEEDS]) or drawn.with_surprise(drawn.surprise)


def _first_fair(template: Scenario, seeds: Iterable[int]) -> Scenario | None:
    """Returns the variant at the first seed where the scenario's surprise, if it has one, applies."""
    for seed in seeds:
        variant = replace(template, seed=seed)
        if not (variant.surprise and why_not(variant.problem, variant.surprise)):
            return replace(variant)  # The copy does not hold the problem, of which a large study makes thousands.
    return None


def _level_index(design: Design, turn: int, size: int) -> int:
    """Returns a level's index. Each round deals every index once in a new order, so no level is tied to a position."""
    return Dice(f"study {design.name} {design.seed} levels {turn // size}").shuffled(range(size))[turn % size]


def _interleaved(chosen: Sequence[Scenario], dice: Dice) -> list[Scenario]:
    """Shuffles the tasks and alternates their worlds, so that every block holds some of each world."""
    worlds = list(dict.fromkeys(scenario.world for scenario in chosen))
    ranked = [
        (rank, index, scenario)
        for index, world in enumerate(worlds)
        for rank, scenario in enumerate(dice.shuffled(scenario for scenario in chosen if scenario.world is world))
    ]
    return [scenario for *_, scenario in sorted(ranked, key=lambda entry: entry[:2])]


def _williams(size: int, row: int) -> list[int]:
    """Returns a row of a Williams square: 0, 1, n-1, 2, n-2, … plus the row.

    An odd size also needs the mirrored square.
    """
    first_row = [(n + 1) // 2 if n % 2 else -(n // 2) for n in range(size)]
    order = [(row + offset) % size for offset in first_row]
    return order[::-1] if size % 2 and row // size % 2 else order
