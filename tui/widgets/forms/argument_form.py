"""The form for one tool call: the tool's description, and a labelled field for each parameter."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Label, Static

from banco.envs.contract.call import Call
from banco.envs.contract.tools import Parameter, Tool
from banco.sessions.views import form_values
from banco.sessions.views.english import English
from banco.sessions.views.safe_text import line, safe
from banco.tui.output.styled.basics import DIM, lines, styled
from banco.tui.widgets.forms.field import Field
from banco.tui.widgets.forms.labels import FormLabels


class ArgumentForm(VerticalScroll):
    """It has fields for the tool with the most parameters and hides the spare ones, so nothing is ever remounted."""

    def __init__(self, tools: Sequence[Tool], labels: FormLabels) -> None:
        super().__init__(id="form", can_focus=False)
        self._labels = labels
        count = max(1, *(len(tool.parameters) for tool in tools))
        self._description = Static(id="about")
        self._field_labels = [Label() for _ in range(count)]
        self.fields = [Field() for _ in range(count)]
        self.completions: list[str] = []
        """The values that text fields offer. The fields share this list, so change it in place."""

    def compose(self) -> ComposeResult:
        yield self._description
        for label, field in zip(self._field_labels, self.fields, strict=True):
            yield label
            yield field

    @property
    def values(self) -> list[str]:
        return [field.value for field in self.fields]

    def fill(self, values: Sequence[str]) -> None:
        """Puts `values` into the first fields, and empties the rest."""
        for index, field in enumerate(self.fields):
            field.value = values[index] if index < len(values) else ""

    def read_call(self, tool: Tool) -> Call:
        """Returns the call that is typed in. Completions are accepted, and empty optional arguments are left out."""
        for field in self.fields:
            field.accept()
        arguments = {
            parameter.name: form_values.value_of(parameter.kind.schema, text)
            for parameter, text in zip(tool.parameters, self.values, strict=False)
            if text or parameter.required
        }
        return Call(tool.name, arguments)

    def show(self, tool: Tool | None, editable: bool, english: English) -> None:
        """Shows the form of `tool` or, for None, the form for the final reply."""
        labels = self._labels
        description = [
            styled(line(tool.name if tool else labels.finish), "bold"),
            styled(tool.description if tool else labels.finish_help, DIM),
        ]
        if tool and (gloss := english.tool_gloss(tool.name)):
            description.append(styled(gloss, "italic"))
        self._description.update(lines(description))
        glosses = english.argument_glosses(tool.name) if tool else {}
        used = len(tool.parameters) if tool else 1
        for index, (label, field) in enumerate(zip(self._field_labels, self.fields, strict=True)):
            label.display = field.display = editable and index < used
            if index >= used:
                continue
            if tool:
                parameter = tool.parameters[index]
                schema = parameter.kind.schema
                label.update(self._label(parameter, glosses.get(parameter.name, "")))
                field.completions = schema.get("enum", self.completions) if schema.get("type") == "string" else ()
            else:
                label.update(Content.assemble(line(labels.reply), (f" ({labels.optional})", DIM)))
                field.completions = ()

    def _label(self, parameter: Parameter, gloss: str) -> Content:
        notes = "" if parameter.required else f" ({self._labels.optional})"
        if hint := form_values.hint(parameter):
            notes += f" {safe(hint)}"
        return lines(filter(None, [Content.assemble(line(parameter.name), (notes, DIM)), styled(gloss, "italic")]))
