"""The tools panel, in which a person chooses tools, queues calls and sends a turn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.events import DescendantFocus, Key
from textual.message import Message
from textual.widgets import Button, Input, OptionList

from banco.envs.contract.call import Call
from banco.envs.contract.edition import Edition
from banco.envs.contract.tools import Parameter, Tool
from banco.sessions.core.log import Log
from banco.sessions.views import form_values
from banco.sessions.views.english import NO_ENGLISH, English
from banco.sessions.views.offers import Offers, RowAddress
from banco.sessions.views.safe_text import line, safe
from banco.tui.output.styled.basics import WARN, styled
from banco.tui.widgets.dialogs.basic import ChoiceDialog
from banco.tui.widgets.dialogs.modal import FormSubmitted
from banco.tui.widgets.forms.argument_form import ArgumentForm
from banco.tui.widgets.forms.call_queue import CallQueue
from banco.tui.widgets.forms.labels import ENGLISH, FormLabels
from banco.tui.widgets.keys import NoticesTyping, bind
from banco.tui.widgets.lists.option_lists import Menu

_HELP_ROWS = 3  # the least room for offers and descriptions


class ToolList(Menu):
    """The list of tools. It stops at its ends, so that Up from the first tool does not land on the finish entry."""

    def action_cursor_up(self) -> None:
        self.highlighted = max((self.highlighted or 0) - 1, 0)

    def action_cursor_down(self) -> None:
        self.highlighted = min((self.highlighted or 0) + 1, self.option_count - 1)


class ToolPanel(Vertical, NoticesTyping):
    """A list of tools, the form of the chosen one, and the queue of calls.

    It asks about a slip of the hand, but sends any value that is insisted on: judging a call is the world's job.
    """

    BINDINGS = bind("queue", "close", drop="unqueue")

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

    class QueueChanged(Message):
        """A call was queued, or taken off the queue."""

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
        self._offered_for = "", 0
        """The session and the number of its calls from which the form's offers were made."""
        self._asked: list[str] | None = None
        """The text of the fields when the panel last asked a question. Sending the same text again answers it."""
        self._row: RowAddress | None = None
        """A chosen row that several tools can take, until one of them is opened."""
        self._filling = False
        self._steps_before_send: int | None = None
        self._gloss = self.editing = False
        self._playable = True
        names = [Content.assemble(line(t.name), (" ✎" if t.writes and mark_writes else "", WARN)) for t in tools]
        self.list = ToolList(*names, styled(f"■ {labels.finish}", "bold"), compact=True)
        self.form = ArgumentForm(tools, labels)
        self._queued = CallQueue(labels.queued)
        self._heading = Button(id="heading", compact=True)
        self._heading.can_focus = self._heading.display = False
        self._send_button = Button(labels.send, "primary", id="send", compact=True)
        self._queue_button = Button(labels.queue, id="queue", compact=True)
        self._send_button.active_effect_duration = self._queue_button.active_effect_duration = (
            0  # a button ignores presses while its press animation runs
        )

    def compose(self) -> ComposeResult:
        yield self.list
        yield self._heading
        yield self.form
        yield Horizontal(self._send_button, self._queue_button, classes="buttons")
        yield self._queued

    def on_mount(self) -> None:
        self._reported_draft = self.draft
        self._fill()

    def on_resize(self) -> None:
        self._share_rows()

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        if event.widget is self.list or event.widget in self.form.fields:
            self._filling = event.widget is not self.list
            self._share_rows()
            self.form.draw_help()

    def take_typing(self, key: Key, character: str, is_stray: bool) -> bool:
        """Tells typing from shortcuts in the list. A capital starts the first field, as ids and names begin with one.

        A small letter or a digit is only ever a shortcut. After one that is none, the rest of the word is ignored, so
        that its other letters do not act as shortcuts.
        """
        if not (self._playable and self.list.has_focus):
            return False
        if character.isupper() and not self._ignores_typing:
            if self._parameters:
                self.screen.set_focus(self.form.fields[0])
                self.form.fields[0].post_message(Key(key.key, character))
            return True
        if is_stray:
            self.form.note = self._labels.not_typing
            self.refresh_bindings()
        return self._ignores_typing

    @property
    def _ignores_typing(self) -> bool:
        return self.form.note == self._labels.not_typing

    def _share_rows(self) -> None:
        """Keeps every field in view. In a low panel, the list and the form take turns, and a heading leads back."""
        height, entries = self.content_size.height, self.list.option_count
        if not height:
            return
        fields = len(self._parameters) if self._filling or any(self.form.values) else 0
        queue_rows = min(2 * len(self._queue) + 1, max(height - fields - 4, 2)) if self._queue else 0
        room = height - queue_rows - 2  # the buttons take a row, and so does the heading or the line under the list
        is_low = room < entries + len(self.form.fields) + _HELP_ROWS
        folded = is_low and self._filling
        self.list.display, self._heading.display = not folded, folded
        self.set_class(folded, "-folded")
        self.set_class(not (self._filling or fields), "-describing")  # an empty field would seem to have the focus
        self.list.styles.max_height = max(min(entries, room - fields - 2), 1)
        self._queued.styles.max_height = max(queue_rows, 2)

    @property
    def draft(self) -> dict[str, Any]:
        """Everything that is entered but not yet sent, as JSON data. The finish entry's name is the empty string."""
        return {
            "queue": [{"tool": call.tool, "args": call.args} for call in self._queue],
            "tool": self._tool_name,
            "values": {name: list(values) for name, values in self._values.items() if any(values)},
        }

    @property
    def has_queue(self) -> bool:
        return bool(self._queue)

    def restore(self, draft: Mapping[str, Any]) -> None:
        """Puts back a `draft`, before or after the panel is mounted."""
        self._queue = [Call(call["tool"], call["args"]) for call in draft.get("queue", ())]
        self._values = {name: list(values) for name, values in draft.get("values", {}).items()}
        names = [*(tool.name for tool in self._tools), ""]
        self._choose(names.index(draft["tool"]) if draft.get("tool") in names else 0)
        if self.is_mounted:
            self._fill()

    @property
    def _tool_name(self) -> str:
        return self._tool.name if self._tool else ""

    def before_leaving(self, leave: Callable[[], object]) -> None:
        """Calls `leave`, after asking for confirmation if queued calls would be lost."""
        if self._queue and self._playable:
            options = [("Stay", None), ("Leave, and drop them", leave)]
            ChoiceDialog("Queued calls are not sent yet", options).ask(self.app.call_later)
        else:
            leave()

    def _fill(self) -> None:
        self.form.fill(self._values.get(self._tool_name, []))
        self._redraw()

    def on_input_changed(self) -> None:
        self._values[self._tool_name] = self.form.values
        # Typing a final reply withdraws the question too, or an id that begins with the finish key would end the task.
        if self._asked is not None and self._asked != (self._texts if self._tool else self.form.values):
            self._asked, self.form.note = None, ""
        self.form.draw_help()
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
    def _texts(self) -> list[str]:
        """The fields in the world's spelling, which stays the same when leaving a field rewrites it."""
        return [reading.text for reading in self.form.readings]

    @property
    def _in_form(self) -> bool:
        return self.has_focus_within and not self.list.has_focus

    def show(self, playable: bool, gloss: bool, log: Log) -> None:
        """Updates the panel after a turn."""
        steps = log.steps
        if (log.id, len(steps)) != self._offered_for:
            self.form.offers, self._offered_for = Offers.of(self._tools, log), (log.id, len(steps))
        if self._steps_before_send is not None:
            self._refill_refused([step.call for step in steps[self._steps_before_send :] if not step.ok])
            self._steps_before_send = None
        if playable:
            self.form.draw_help()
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
        self._choose(next((i for i, tool in enumerate(self._tools) if tool.name == call.tool), 0))
        self._values[self._tool_name] = [safe(text, 500) for text in form_values.texts_of(call, self._parameters)]
        self._fill()
        (self.form.fields[0] if self._parameters else self.list).focus()

    def finish(self) -> None:
        """Opens the form for the final reply, and asks whether to end."""
        self._choose(len(self._tools))
        self._fill()
        self._open(0)
        self._asks_to_end()

    def use_row(self, row: RowAddress) -> None:
        """Puts a row's id in the open form, or in that of the only tool that takes it. Otherwise it asks for a tool."""
        if not self._playable:
            return
        fills = self.form.offers.fills(row)
        takers = [index for index, tool in enumerate(self._tools) if tool.name in fills]
        if not takers:
            self.form.note = self._labels.no_tool
            return
        stays = self._filling and self._tool_name in fills
        if not stays:
            self._choose(takers[0])
        if stays or len(takers) == 1:
            self._fill_from(row)
        else:
            self._row = row
            self._fill()
            self.list.focus()

    def _fill_from(self, row: RowAddress) -> None:
        """Fills the chosen tool's form from a row, and goes to its first empty field or else to its last."""
        given = self.form.offers.fills(row)[self._tool_name]
        texts = form_values.filled(self._parameters, self._values.get(self._tool_name, ()), given)
        self._row, self._values[self._tool_name] = None, texts
        self._fill()
        self._open(texts.index("") if "" in texts else len(texts) - 1)

    def _choose(self, index: int) -> None:
        with self.list.prevent(OptionList.OptionHighlighted):
            self.list.highlighted = index

    def _open(self, index: int) -> None:
        self.form.fields[index].focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "queue":
            return self._playable and not self.editing and self._tool is not None
        return (
            bool(self._queue)
            if action == "drop"
            else action != "close" or self.editing or self._in_form or self._row is not None or self._ignores_typing
        )

    @on(Button.Pressed, "#queue")
    def action_queue(self) -> None:
        self.post_message(FormSubmitted())
        if self._tool and not self._asks_about_fields():
            self._queue.append(self._call(self._tool))
            self._reset()

    def action_drop(self) -> None:
        self._queue.pop()
        self._redraw()

    def on_call_queue_removed(self, event: CallQueue.Removed) -> None:
        del self._queue[event.index : event.index + 1]
        self.post_message(FormSubmitted())
        self.list.focus()
        self._redraw()

    @on(Button.Pressed, "#heading")
    def action_close(self) -> None:
        if self.editing:
            self.post_message(self.Edited(None))
            self._reset()
        self._asked, self._row, self.form.note = None, None, ""
        self.list.focus()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        event.stop()
        self._fill()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        row, self._row, self.form.note = self._row, None, ""
        if row and self._tool_name in self.form.offers.fills(row):
            self._fill_from(row)
        elif self.form.fields[0].display:
            self.form.fields[0].focus()
        elif self._send_button.display:  # choosing a tool never spends a turn, even one with nothing to fill in
            self._send_button.focus()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        index = next(i for i, field in enumerate(self.form.fields) if field is event.input)
        if index < len(self._parameters) and self.form.readings[index].meanings:
            return  # the form is asking which is meant
        if index + 1 < len(self._parameters) and self._asked is None:
            self._open(index + 1)
        else:
            self._submit()

    @on(Button.Pressed, "#send")
    def _submit(self) -> None:
        """Sends the edit, the final reply, or the queue with the typed call, unless there is something to ask first."""
        self.post_message(FormSubmitted())
        tool, queue = self._tool, self._queue
        if tool is None and self.editing:
            self.post_message(self.Edited(None))
        elif tool is None:
            if self._asks_to_end():
                return
            if queue:  # queued calls are sent first, so that finishing never throws them away
                self.post_message(self.Sent(queue))
            self.post_message(self.Sent([], self.form.fields[0].value))
        elif queue and not self.editing and self._adds_nothing(tool):
            self.post_message(self.Sent(queue))
        elif self._asks_about_fields():
            return
        elif self.editing:
            self.post_message(self.Edited(self._call(tool)))
        else:
            self.post_message(self.Sent([*queue, self._call(tool)]))
        if not self.editing:
            self._queue, self._steps_before_send = [], self._offered_for[1]
        self._reset()

    def _call(self, tool: Tool) -> Call:
        return form_values.call_of(tool, self.form.readings)

    def _adds_nothing(self, tool: Tool) -> bool:
        """Returns whether the form is untouched, so that Send means the queue alone."""
        needs_values = any(parameter.required for parameter in tool.parameters)
        return not any(self.form.values) and (needs_values or self._queue[-1].tool == tool.name)

    def _asks_about_fields(self) -> bool:
        """Asks about an empty, unreadable or ambiguous field. Returns False if there is none, or the user insists."""
        question = form_values.question(self._parameters, self.form.readings)
        if question is None or (self._asked == self._texts and question.doubt != "ambiguous"):
            return False
        self._asked = self._texts
        self.form.note = getattr(self._labels, question.doubt).format(", ".join(question.names))
        self._open(question.first)
        return True

    def _asks_to_end(self) -> bool:
        """Asks whether to end, and names the forms that were filled in but not sent. Returns False the second time."""
        if self._asked is not None:
            return False
        unsent = ", ".join(name for name, texts in self._values.items() if name and any(texts))
        self._asked = self.form.values
        self.form.note = f"{self._labels.end} {self._labels.unsent.format(unsent) if unsent else ''}".strip()
        self._open(0)
        return True

    def _reset(self) -> None:
        self.editing, self._row = False, None
        self._values.pop(self._tool_name, None)
        self.list.focus()
        self._fill()

    def _redraw(self) -> None:
        usable = self._playable or self.editing
        self.form.show(self._tool, usable, self._english if self._gloss else NO_ENGLISH)
        self._send_button.label = self._labels.apply if self.editing else self._labels.send
        self._send_button.display, self._queue_button.display = usable, self.check_action("queue", ())
        self._heading.label = styled(f"‹ {line(self._tool_name or self._labels.finish)}", "bold")
        self._asked = None
        if self._row:
            fills = self.form.offers.fills(self._row)
            self.form.note = self._labels.which_tool.format(self.form.offers.id_of(self._row), " / ".join(fills))
        if self._queued.calls != tuple(self._queue):
            self._queued.calls = tuple(self._queue)
            self.post_message(self.QueueChanged())
        self._share_rows()
        self.refresh_bindings()
        self._report_draft()
