"""Turns the transcript of an outside log into the turns, events and ending of a record."""

from collections.abc import Iterator

from banco.envs.contract.results import Language
from banco.sessions.core.json_values import Json, as_object, compact, without_none
from banco.sessions.records.foreign import names
from banco.sessions.records.foreign.transcript import MessageEntry, ReplyEntry, Transcript, join_turn_parts

_OUTPUT_LIMIT = ("length", "max_tokens", "max_output_tokens")
_CONTEXT_LIMIT = ("model_length", "model_context_window_exceeded")
_WHOLE_REPLY = ("stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed")
_FOR_CALLS = ("tool_calls", "tool_use", "function_call")
_SUMMARY = ("message", "answer", "result")


class Dialogue:
    """A transcript's entries, sorted into the system prompt, the request, attempts and events."""

    def __init__(self, transcript: Transcript, lang: Language) -> None:
        self.transcript, self.lang, self.mcp = transcript, lang, names.MCP_NAMES[lang]
        self.system: list[str] = []
        self.request: list[str] = []
        self.attempts: list[Json] = []
        self.events: list[Json] = []
        self.unheard: list[Json] = []
        """The messages that came after play was over. `record` sets this, and leaves them out of the record."""
        self.after_the_end: list[Json] = []
        """The calls that followed `mcp.finish`, after which Banco's MCP server runs nothing."""
        self.over_mcp = False
        self.known = names.known_tools(lang)
        self.offered = names.resolve_tool_names(transcript, self.known, lang)
        self._concluded = self._begun = False
        self._only_took_notes = False
        """Whether the last reply only took a note or asked for the task, and so is not a final reply."""
        self._ended_by_tool = False
        self._played = 0
        for entry in transcript.entries:
            if isinstance(entry, MessageEntry):
                self._add_message(entry)
            else:
                self._add_reply(entry)

    @property
    def prompt(self) -> str:
        return "\n\n".join(self.request)

    @property
    def asked(self) -> str:
        """The request alone, without the rules that the MCP server puts before it."""
        return self.prompt.rpartition(self.mcp.request)[2] if self.over_mcp else self.prompt

    @property
    def calls(self) -> Iterator[Json]:
        return (call for attempt in self.attempts for call in attempt["calls"])

    @property
    def tool_names(self) -> list[str]:
        """The names of the tools that were called, then of those that were offered."""
        return list(dict.fromkeys([*(call["tool"] for call in self.calls), *self.offered]))

    def record(self, tools: list[Json], limit: int, ended: bool) -> Json:
        """Returns the record's turns, events, brief and ending.

        `tools` and `limit` are used where the file gives none. `ended` is whether the file says that play was over.
        """
        ending = self._ending(ended, at_limit=self._played >= limit)
        for call in self.calls:
            call.setdefault("seen", "")
        self._assign_total_usage()
        brief = {"system": "\n\n".join(self.system), "prompt": self.prompt, "tools": self.transcript.tools or tools}
        heard = len(self.events) - (0 if ending["end"] == "interrupted" else self._trailing_messages())
        events, self.unheard = self.events[:heard], self.events[heard:]
        return {**ending, **self.transcript.facts, "turns": self.attempts, "events": events, "brief": brief}

    def _ending(self, ended: bool, at_limit: bool) -> Json:
        """Returns how the session ended, and marks a last turn that was not played."""
        if not self.attempts:
            return {"end": "finished" if ended else "interrupted"}
        last = self.attempts[-1]
        stop = (last.get("stop_reason") or "").lower()
        unanswered = not any("seen" in call for call in last["calls"])
        if stop in (*_OUTPUT_LIMIT, *_CONTEXT_LIMIT):
            if unanswered and not ended:
                message, kind = f"The reply was cut short ({stop}).", "output" if stop in _OUTPUT_LIMIT else "context"
                last |= {"status": "failed", "error": message, "proposed": last["calls"], "calls": []}
                return {"end": "error", "error": {"kind": f"{kind}_limit", "message": message}}
        elif stop in _FOR_CALLS and not (last["calls"] or self._ended_by_tool or self._only_took_notes):
            self.transcript.note_gap(f'Its last reply stopped for "{stop}", but the log shows no call in it.')
        elif unanswered and not self._ended_by_tool and stop not in ("", "unknown", *_WHOLE_REPLY, *_FOR_CALLS):
            self.transcript.note_gap(f'Its last reply did not come to its own end: it stopped at "{stop[:40]}".')
        # An empty reply is what a content filter or a failed request leaves, unless its stop reason says otherwise.
        is_reply = bool(last["text"].strip()) or self._ended_by_tool or stop in _WHOLE_REPLY
        if ended or at_limit or (not last["calls"] and is_reply and self._begun and not self._only_took_notes):
            return {"end": "finished"}
        if not last["calls"]:
            last["status"] = "discarded"
        elif unanswered:
            last |= {"proposed": last["calls"], "calls": []}
        return {"end": "interrupted"}

    def _add_message(self, heard: MessageEntry) -> None:
        """Adds a message to the prompts or, once play has begun, records it as help, as the debugger does."""
        if not self._begun:
            (self.request if heard.from_user else self.system).append(heard.text)
        elif heard.text.strip():
            turn, after = self._played + 1, len(self.attempts)
            self.events.append(without_none(kind="message", turn=turn, after=after, text=heard.text, at=heard.at))

    def _add_reply(self, reply: ReplyEntry) -> None:
        """Adds a reply as a turn, without the calls to the harness's own note-taking and finishing tools."""
        text, details = reply.text, reply.details
        if self._concluded:
            self.after_the_end += reply.calls
            self.attempts[-1]["usage"] = join_turn_parts(self.attempts[-1], details)["usage"]
            return
        played, ending, tasks = [], None, []
        for call in reply.calls:
            role = names.harness_role(call, self.known, self.lang)
            if self._concluded:
                self.after_the_end.append(call)
            elif role is None:
                played.append(call)
            elif role == "ending":
                ending, self._concluded = call, call["tool"] == self.mcp.finish
            elif call["tool"] == self.mcp.read:
                tasks.append(call.get("seen"))
            elif isinstance(thought := as_object(call["args"]).get("thought"), str):
                details = details | {"reasoning": join_turn_parts(details, {"reasoning": thought})["reasoning"]}
        self.over_mcp = self.over_mcp or self._concluded or bool(tasks)
        self._only_took_notes = bool(reply.calls) and not (played or ending)
        self._ended_by_tool = bool(ending) or (
            self._ended_by_tool and not reply.calls and not self._trailing_messages()
        )
        if ending:
            self._begun = True
            if played:
                self._add_attempt(text, played, details)
                text, details, played = "", without_none(at=details.get("at")), []
            text = "\n\n".join(filter(None, (text, _summary(ending, self.mcp.summary))))
        self._add_attempt(text, played, details)
        self.request += [task for task in dict.fromkeys(tasks) if task is not None and task not in self.request]

    def _add_attempt(self, text: str, calls: list[Json], details: Json) -> None:
        turn = {"text": text, "calls": calls, **details}
        if self.attempts and not (last := self.attempts[-1])["calls"]:
            if self._begun and not self._trailing_messages():  # one reply, stored as several messages
                turn = join_turn_parts(self.attempts.pop(), turn)
            else:  # it would have ended the session, but the session went on
                last["status"] = "discarded"
        self.attempts.append(turn)
        self._begun = self._begun or bool(calls or self.request)
        self._played += bool(calls)

    def _trailing_messages(self) -> int:
        """Returns how many messages have come since the last reply."""
        earlier = (n for n, event in enumerate(reversed(self.events)) if event["after"] < len(self.attempts))
        return next(earlier, len(self.events))

    def _assign_total_usage(self) -> None:
        """Puts on the last turn any usage that the file gives only for the whole session."""
        usages = [attempt.setdefault("usage", {}) for attempt in self.attempts]
        for name, total in self.transcript.totals.items():
            if usages and not any(name in usage for usage in usages):
                for usage in usages:
                    usage[name] = total if usage is usages[-1] else 0


def _summary(ending: Json, argument: str) -> str:
    """Returns the final reply that was passed to a finishing tool."""
    summary = next(filter(None, map(as_object(ending["args"]).get, (argument, *_SUMMARY))), "")
    return summary if isinstance(summary, str) else compact(summary)
