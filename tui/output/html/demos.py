"""Says what the pages of the demos show: their list, and each slide at an address of its own.

The caller decides how an address is written, so the same pages can be served or saved as files. `demos.html` and
`slide.html` extend the template that is named by `layout`, and find their style sheets and script through `static`.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.results import Language
from banco.envs.contract.tasks import Trap
from banco.sessions.core.languages import in_language_if_possible, in_other_language
from banco.sessions.demos import demo
from banco.sessions.demos.slides import Slide
from banco.sessions.views.english import English


@dataclass(frozen=True)
class Address:
    """A page of the demos. With no `demo`, it is their list."""

    lang: Language = "it"
    demo: str = ""
    trap: str = ""
    """The label of a trap. It is empty for a demo's first one."""
    slide: int = 1


class Demo:
    """One demo in one language. Its slides are built when they are first wanted, and then kept."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.name = scenario, demo.name_of(scenario)
        self._slides: dict[str, list[Slide]] = {}

    @cached_property
    def traps(self) -> Mapping[str, Trap]:
        """The traps, by their part of an address."""
        first, *others = demo.traps_of(self.scenario)
        return {"": first, **{trap.label: trap for trap in others}}

    @cached_property
    def request(self) -> str:
        """The request, in English if the task has it in English."""
        return English.of(self.scenario, gloss=True).request_gloss(self.scenario) or self.scenario.prompt

    @cached_property
    def other_language(self) -> Language | None:
        other = in_other_language(self.scenario)
        return other.lang if other else None

    def slides(self, trap: str) -> list[Slide]:
        if trap not in self._slides:
            self._slides[trap] = demo.slides(self.scenario, self.traps[trap])
        return self._slides[trap]


@dataclass(frozen=True)
class SlidePage:
    """A slide, with the addresses to which its page links."""

    demo: Demo
    at: Address

    @property
    def slide(self) -> Slide:
        return self.demo.slides(self.at.trap)[self.at.slide - 1]

    @property
    def steps(self) -> list[tuple[str, Address]]:
        """The title and the address of every slide of this trap."""
        slides = enumerate(self.demo.slides(self.at.trap), 1)
        return [(slide.title, replace(self.at, slide=number)) for number, slide in slides]

    @property
    def other_traps(self) -> list[tuple[str, Address]]:
        """The label of each other trap, and the address of its first slide after the request, which all share."""
        others = ((key, trap) for key, trap in self.demo.traps.items() if key != self.at.trap)
        return [(trap.label, replace(self.at, trap=key, slide=2)) for key, trap in others]

    @property
    def translation(self) -> Address | None:
        return replace(self.at, lang=lang) if (lang := self.demo.other_language) else None

    @property
    def list_of_demos(self) -> Address:
        return Address(self.at.lang)


class Demos:
    """The demos of the installed worlds, in both languages."""

    def __init__(self, tasks: Container[tuple[str, str]] | None = None) -> None:
        """`tasks` limits them to those with these ids of a world and a task."""
        self._languages: dict[Language, dict[str, Demo]] = {}
        self._scenarios = [
            one for one in demo.demo_scenarios() if tasks is None or (one.world.id, one.task.id) in tasks
        ]

    def find(self, name: str, lang: Language) -> Demo | None:
        """Returns the demo of this name, in capitals or not."""
        return self._in(lang).get(name.casefold())

    def of_task(self, world: str, task: str) -> Address | None:
        """Returns the first slide of a task's demo, in English if it has that."""
        found = self.find(task, "en")
        return Address("en", found.name) if found and found.scenario.world.id == world else None

    def page(self, at: Address) -> SlidePage | None:
        """Returns the slide at an address, or None if there is no such slide."""
        found = self.find(at.demo, at.lang)
        if found and at.trap in found.traps and 1 <= at.slide <= len(found.slides(at.trap)):
            return SlidePage(found, replace(at, demo=found.name))
        return None

    def sections(self, lang: Language) -> Mapping[str, Sequence[tuple[Demo, Address]]]:
        """Returns the list of demos under its headings: the featured ones, then the rest of each world."""
        sections: dict[str, list[tuple[Demo, Address]]] = {}
        for one in self._in(lang).values():
            world = one.scenario.world
            heading = "Start here" if one.name in world.featured_demos else world.title or world.id
            sections.setdefault(heading, []).append((one, Address(lang, one.name)))
        return sections

    def pages(self, lang: Language) -> Iterator[SlidePage]:
        """Yields every slide of every trap of every demo."""
        for one in self._in(lang).values():
            for trap in one.traps:
                for number in range(1, len(one.slides(trap)) + 1):
                    yield SlidePage(one, Address(lang, one.name, trap, number))

    def _in(self, lang: Language) -> dict[str, Demo]:
        if lang not in self._languages:
            found = (Demo(in_language_if_possible(scenario, lang)) for scenario in self._scenarios)
            self._languages[lang] = {one.name.casefold(): one for one in found}
        return self._languages[lang]
