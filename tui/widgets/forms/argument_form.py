"""The form for one tool call: a line for each parameter and, below them, the values on offer."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.events import DescendantBlur
from textual.widgets import Label

from banco.envs.contract.tools import Parameter, Tool
from banco.sessions.views import form_values
from banco.sessions.views.english import NO_ENGLISH, English
from banco.sessions.views.form_values import Reading
from banco.sessions.views.offers import Offer, Offers, RowAddress
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import DIM, OK, WARN, lines, styled
from banco.tui.widgets.forms.field import Field
from banco.tui.widgets.forms.form_help import FormHelp
from banco.tui.widgets.forms.labels import FormLabels
from banco.tui.widgets.forms.rows import RowOffered
from banco.tui.widgets.keys import PICKING

_ALIGNED, _LONGEST_LABEL = 12, 15  # a longer label than the first pushes only its own field to the right


class ArgumentForm(VerticalScroll, inherit_bindings=False):
    """It has fields for the tool with the most parameters and hides the spare ones, so nothing is ever remounted.

    An offer gets into a field only by an arrow key or a click, so what is sent is what was typed or picked.
    """

    BINDINGS = PICKING

    def __init__(self, tools: Sequence[Tool], labels: FormLabels) -> None:
        super().__init__(id="form", can_focus=False)
        count = max(1, *(len(tool.parameters) for tool in tools))
        self.fields = [Field() for _ in range(count)]
        self.offers = Offers(tools)
        self._labels, self._english = labels, NO_ENGLISH
        self._field_labels = [Label() for _ in range(count)]
        self._lines = [Horizontal(*pair) for pair in zip(self._field_labels, self.fields, strict=True)]
        self._help = FormHelp()
        self._tool: Tool | None = None
        self._note = self._typed = self._picked_text = ""
        self._picked: int | None = None
        """The index of the offer that has replaced `_typed`, the text from which the offers were listed."""
        self._row: RowAddress | None = None

    def compose(self) -> ComposeResult:
        yield from self._lines
        yield self._help

    @property
    def values(self) -> list[str]:
        return [field.value for field in self.fields]

    @property
    def readings(self) -> list[Reading]:
        """What each of the tool's fields means."""
        return [self.offers.read(p, text) for p, text in zip(self._parameters, self.values, strict=False)]

    @property
    def note(self) -> str:
        """A question or a remark, which is shown above the offers."""
        return self._note

    @note.setter
    def note(self, text: str) -> None:
        self._note = text
        self.draw_help()

    @property
    def _parameters(self) -> Sequence[Parameter]:
        return self._tool.parameters if self._tool else ()

    @property
    def _current(self) -> tuple[Parameter, Field] | None:
        """The argument that has the focus, with its field."""
        pairs = zip(self._parameters, self.fields, strict=False)
        return next((pair for pair in pairs if pair[1] is self.screen.focused), None)

    def fill(self, values: Sequence[str]) -> None:
        """Puts `values` into the first fields, and empties the rest."""
        for index, field in enumerate(self.fields):
            field.value = values[index] if index < len(values) else ""

    def show(self, tool: Tool | None, editable: bool, english: English) -> None:
        """Shows the form of `tool` or, for None, the form for the final reply."""
        self._tool, self._english, self._picked = tool, english, None
        names = [line(p.name, _LONGEST_LABEL) for p in tool.parameters] if tool else [self._labels.reply]
        width = max((len(name) for name in names if len(name) <= _ALIGNED), default=0)
        for index, row in enumerate(self._lines):
            row.display = self.fields[index].display = editable and index < len(names)
        for index, name in enumerate(names):
            self._field_labels[index].update(styled(name.ljust(width)))
            parameter = tool.parameters[index] if tool else None
            is_required = parameter is not None and parameter.required
            self.fields[index].placeholder = (
                line(parameter.kind.hint) if parameter and is_required else self._labels.optional
            )
        self.note = ""

    def _on_offer(self) -> list[Offer]:
        """Returns the whole texts that the focused field can be given. An ambiguous value offers its meanings."""
        if not (current := self._current):
            return []
        parameter, field = current
        if field.value != self._picked_text or self._picked is None:
            self._typed, self._picked = field.value, None
        if meanings := self.offers.read(parameter, self._typed).meanings:
            return list(map(Offer, meanings))
        kept, last = form_values.split_last_item(parameter, self._typed)
        offers = self.offers.for_field(parameter, last)
        if [offer.text for offer in offers] == [last]:  # the field is complete, so the arrows lead to other values
            offers = self.offers.for_field(parameter)
        return [Offer(kept + offer.text, offer.row) for offer in offers]

    def draw_help(self) -> None:
        """Shows the note, the offers and the descriptions that suit the focused field."""
        tool, labels, english, offers = self._tool, self._labels, self._english, self._on_offer()
        note, keys = styled(self._note, f"bold {WARN}"), labels.pick if offers else ""
        about = [styled(tool.description if tool else labels.finish_help, DIM)]
        glosses = english.argument_glosses(tool.name) if tool else {}
        if tool:
            about.append(styled(english.tool_gloss(tool.name), "italic"))
        if not (current := self._current):
            for parameter in self._parameters:
                about.append(styled(f"{parameter.name}: ") + styled(form_values.hint(parameter), DIM))
                about.append(styled(glosses.get(parameter.name, ""), "italic"))
        else:
            parameter, field = current
            about[:0] = [styled(form_values.hint(parameter)), styled(glosses.get(parameter.name, ""), "italic")]
            reading = self.offers.read(parameter, field.value)
            if reading.meanings:
                note = styled(labels.ambiguous, f"bold {WARN}")
            elif not note and reading.text != field.value:
                note = styled(f"= {reading.text}", f"bold {OK}")
            if not keys and form_values.format_of(parameter) in ("integer", "number"):
                keys = labels.calculate
        self._help.show(note, [line(offer.text) for offer in offers], self._picked, lines(filter(None, about)))
        if not self.has_focus_within and self.offers.has_rows and any(field.display for field in self.fields):
            keys = labels.rows
        if isinstance(self.parent, Vertical) and (self.parent.border_subtitle or "") != keys:
            self.parent.border_subtitle = keys
        row = offers[self._picked].row if self._picked is not None and offers else None
        if row != self._row:
            self._row = row
            self.post_message(RowOffered(row))

    def action_pick(self, step: int) -> None:
        """Puts the next or the previous offer in the field. Between the last and the first comes what was typed."""
        if count := len(offers := self._on_offer()):
            texts = [offer.text for offer in offers]
            start = texts.index(self._typed) if self._typed in texts else count
            self._pick(((start if self._picked is None else self._picked) + step) % (count + 1))

    def _pick(self, index: int) -> None:
        if current := self._current:
            offers, field = self._on_offer(), current[1]
            self._picked = index if index < len(offers) else None
            field.value = self._picked_text = self._typed if self._picked is None else offers[index].text
            field.cursor_position = len(field.value)
            self.draw_help()

    def on_form_help_picked(self, event: FormHelp.Picked) -> None:
        """Fills the field and moves to the next. A click on an offer never sends the form."""
        if current := self._current:
            self._pick(event.index)
            if (following := self.fields.index(current[1]) + 1) < len(self._parameters):
                self.fields[following].focus()

    def on_descendant_focus(self) -> None:
        self._picked = None
        self.draw_help()

    def on_descendant_blur(self, event: DescendantBlur) -> None:
        """Rewrites a field that is left in the world's spelling."""
        for field, reading in zip(self.fields, self.readings, strict=False):
            if field is event.widget:
                field.value = reading.text
        self.draw_help()
