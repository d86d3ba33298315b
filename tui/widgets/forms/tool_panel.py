"""The tools panel, in which a person chooses tools, queues calls and sends a turn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Button, Input, OptionList, Static

from banco.envs.contract.call import Call
from banco.envs.contract.edition import Edition
from banco.envs.contract.tools import Parameter, Tool
from banco.sessions.core.log import Step
from banco.sessions.views import form_values
from banco.sessions.views.english import NO_ENGLISH, English
from banco.sessions.views.safe_text import line, safe
from banco.tui.output.styled.basics import WARN, styled
from banco.tui.widgets.dialogs.basic import ChoiceDialog
from banco.tui.widgets.dialogs.modal import FormSubmitted
from banco.tui.widgets.forms.argument_form import ArgumentForm
from banco.tui.widgets.forms.call_queue import CallQueue
from banco.tui.widgets.forms.labels import ENGLISH, FormLabels
from banco.tui.widgets.keys import bind
from banco.tui.widgets.lists.option_lists import Menu


class ToolPanel(Vertical):
    """A list of tools, the form of the chosen one, and the queue of calls.

    It never refuses a value, because judging a call is the world's job.
    """

    BINDINGS: ClassVar[list[BindingType]] = bind("queue", "close", drop="unqueue")

    @dataclass
    class Sent(Message):
        """The user sent a turn. A turn with no calls is the final reply."""

        calls: list[Call]
        text: str = ""

    @dataclass
    class Edited(Message):
        """The user finished editing a model's pending call."""

        call: Call | None
        """None if the edit was cancelled."""

    @dataclass
    class DraftChanged(Message):
        """The queue, the chosen tool or the text in a field has changed."""

        draft: dict[str, Any]

    def __init__(
        self,
        tools: Sequence[Tool],
        mark_writes: bool,
        labels: FormLabels = ENGLISH,
        gloss: Edition | None = None,
    ) -> None:
        super().__init__(id="tools", classes="panel")
        self.border_title = labels.title
        self._tools, self._labels, self._english = tools, labels, English(gloss=gloss)
        self._queue: list[Call] = []
        self._values: dict[str, list[str]] = {}
        self._reported_draft: dict[str, Any] | None = None
        self._seen: Sequence[Step] = ()
        self._steps_before_send: int | None = None
        self._gloss = self.editing = False
        self._playable = True
        names = [Content.assemble(line(t.name), (" ✎" if t.writes and mark_writes else "", WARN)) for t in tools]
        self.list = Menu(*names, styled(f"■ {labels.finish}", "bold"), compact=True)
        self.form = ArgumentForm(tools, labels)
        self._queued = CallQueue(labels.queued)
        self._empty_warning = Static(styled(labels.empty_warning, WARN), id="doubt")
        self._empty_warning.display = False
        self._send_button = Button(labels.send, "primary", id="send", compact=True)
        self._queue_button = Button(labels.queue, id="queue", compact=True)
        self._send_button.active_effect_duration = self._queue_button.active_effect_duration = (
            0  # a button ignores presses while its press animation runs
        )

    def compose(self) -> ComposeResult:
        yield self.list
        yield self.form
        yield self._empty_warning
        yield Horizontal(self._send_button, self._queue_button, classes="buttons")
        yield self._queued

    def on_mount(self) -> None:
        self._reported_draft = self.draft
        self._fill()
        for field in self.form.fields:
            field.report_completions(self, self._show_completion_hint)

    def _show_completion_hint(self, completion: str) -> None:
        self.border_subtitle = self._labels.completion_hint if completion else None

    @property
    def draft(self) -> dict[str, Any]:
        """Everything that is entered but not yet sent, as JSON data. The finish entry's name is the empty string."""
        return {
            "queue": [{"tool": call.tool, "args": call.args} for call in self._queue],
            "tool": self._tool_name,
            "values": {name: list(values) for name, values in self._values.items() if any(values)},
        }

    def restore(self, draft: Mapping[str, Any]) -> None:
        """Puts back a `draft`, before or after the panel is mounted."""
        self._queue = [Call(call["tool"], call["args"]) for call in draft.get("queue", ())]
        self._values = {name: list(values) for name, values in draft.get("values", {}).items()}
        names = [*(tool.name for tool in self._tools), ""]
        with self.list.prevent(OptionList.OptionHighlighted):
            self.list.highlighted = names.index(draft["tool"]) if draft.get("tool") in names else 0
        if self.is_mounted:
            self._fill()

    @property
    def _tool_name(self) -> str:
        return self._tool.name if self._tool else ""

    def before_leaving(self, leave: Callable[[], object]) -> None:
        """Calls `leave`, after asking for confirmation if queued calls would be lost."""

        def answered(sure: bool | None) -> None:
            if sure:
                self.app.call_later(leave)

        if self._queue and self._playable:
            options = [(styled("Stay"), False), (styled("Leave, and drop them"), True)]
            question = ChoiceDialog("Queued calls are not sent yet", options)
            self.app.push_screen(question, answered)
        else:
            leave()

    def _fill(self) -> None:
        self.form.fill(self._values.get(self._tool_name, []))
        self._redraw()

    def on_input_changed(self) -> None:
        self._values[self._tool_name] = self.form.values
        self._empty_warning.display = False
        self._report_draft()

    def _report_draft(self) -> None:
        if self.draft != self._reported_draft:
            self._reported_draft = self.draft
            self.post_message(self.DraftChanged(self.draft))

    @property
    def _tool(self) -> Tool | None:
        """The chosen tool, or None for the last entry, which finishes the session."""
        index = self.list.highlighted or 0
        return self._tools[index] if index < len(self._tools) else None

    @property
    def _parameters(self) -> Sequence[Parameter]:
        return self._tool.parameters if self._tool else ()

    @property
    def _in_form(self) -> bool:
        return self.has_focus_within and not self.list.has_focus

    def show(self, playable: bool, gloss: bool, seen: Sequence[Step]) -> None:
        """Updates the panel after a turn.

        Completions come only from `seen`, the steps that the player has been shown.
        """
        self._seen = list(seen)
        self.form.completions[:] = dict.fromkeys(
            text for step in reversed(seen) for text in form_values.completions(step.result)
        )
        if self._steps_before_send is not None:
            self._refill_refused([step.call for step in seen[self._steps_before_send :] if not step.ok])
            self._steps_before_send = None
        if (playable, gloss) != (self._playable, self._gloss):
            self._playable, self._gloss = playable, gloss
            self._redraw()

    def _refill_refused(self, refused: Sequence[Call]) -> None:
        """Puts the arguments of refused calls back into their forms, so that they can be corrected."""
        for tool in self._tools:
            for call in refused:
                if call.tool == tool.name and not any(self._values.get(tool.name, ())):
                    self._values[tool.name] = form_values.texts_of(call, tool.parameters)
        if refused:
            self._fill()

    def edit(self, call: Call) -> None:
        """Opens the form on a pending call."""
        self.editing = True
        with self.list.prevent(OptionList.OptionHighlighted):
            self.list.highlighted = next((i for i, tool in enumerate(self._tools) if tool.name == call.tool), 0)
        self._values[self._tool_name] = [safe(text, 500) for text in form_values.texts_of(call, self._parameters)]
        self._fill()
        (self.form.fields[0] if self._parameters else self.list).focus()

    def finish(self) -> None:
        """Opens the form for the final reply."""
        self.list.highlighted = len(self._tools)
        self._fill()
        self.form.fields[0].focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "queue":
            return self._playable and not self.editing and self._tool is not None
        return bool(self._queue) if action == "drop" else action != "close" or self.editing or self._in_form

    @on(Button.Pressed, "#queue")
    def action_queue(self) -> None:
        self.post_message(FormSubmitted())
        if self._tool and not (self._is_blank and self._warn_once()):
            self._queue.append(self.form.read_call(self._tool))
            self._reset()

    def action_drop(self) -> None:
        self._queue.pop()
        self._redraw()

    def on_call_queue_removed(self, event: CallQueue.Removed) -> None:
        del self._queue[event.index : event.index + 1]
        self.post_message(FormSubmitted())
        self.list.focus()
        self._redraw()

    def action_close(self) -> None:
        if self.editing:
            self.post_message(self.Edited(None))
            self._reset()
        self._empty_warning.display = False
        self.list.focus()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        event.stop()
        self._fill()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if self.form.fields[0].display:
            self.form.fields[0].focus()
        elif self._send_button.display:  # choosing a tool never spends a turn, even one with nothing to fill in
            self._send_button.focus()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        index = next(i for i, field in enumerate(self.form.fields) if field is event.input)
        if index + 1 < len(self._parameters):
            self.form.fields[index + 1].focus()
        else:  # a held Enter runs through the fields that are left
            self._submit(skipped=not event.value and any(p.required for p in self._parameters[index:]))

    @on(Button.Pressed, "#send")
    def _send_pressed(self) -> None:
        self._submit(skipped=False)

    def _submit(self, skipped: bool) -> None:
        """Sends the edit, the final reply, or the queue with the typed call.

        `skipped` means a required field is empty.
        """
        self.post_message(FormSubmitted())
        tool, queue = self._tool, self._queue
        if self.editing:
            self.post_message(self.Edited(self.form.read_call(tool) if tool else None))
        elif tool is None:  # queued calls are sent first, so that finishing never throws them away
            if queue:
                self.post_message(self.Sent(queue))
            self.post_message(self.Sent([], self.form.fields[0].value))
        elif queue and (self._is_blank or (queue[-1].tool == tool.name and not self.form.read_call(tool).args)):
            self.post_message(self.Sent(queue))
        elif (self._is_blank or skipped) and self._warn_once():
            return
        else:
            self.post_message(self.Sent([*queue, self.form.read_call(tool)]))
        if not self.editing:
            self._queue, self._steps_before_send = [], len(self._seen)
        self._reset()

    @property
    def _is_blank(self) -> bool:
        """Whether the tool has required parameters and nothing at all is typed."""
        return any(p.required for p in self._parameters) and not any(self.form.values)

    def _warn_once(self) -> bool:
        """Shows the warning about an empty argument. Returns True the first time, so that a second press sends it."""
        first, self._empty_warning.display = not self._empty_warning.display, True
        return first

    def _reset(self) -> None:
        self.editing = False
        self._values.pop(self._tool_name, None)
        self.list.focus()
        self._fill()

    def _redraw(self) -> None:
        usable = self._playable or self.editing
        self.form.show(self._tool, usable, self._english if self._gloss else NO_ENGLISH)
        self._send_button.label = self._labels.apply if self.editing else self._labels.send
        self._send_button.display, self._queue_button.display = usable, self.check_action("queue", ())
        self._empty_warning.display = False
        self._queued.calls = tuple(self._queue)
        self.set_class(bool(self._queue), "-queued")
        self.refresh_bindings()
        self._report_draft()
