"""The app's end of the pipe to the server."""

import os
from contextlib import suppress
from threading import Timer
from typing import Any

from textual import events, messages
from textual.app import App
from textual.drivers.web_driver import WebDriver
from textual.message import Message
from textual.widgets import Input, TextArea

_SECONDS_TO_QUIT = 2


class TabDriver(WebDriver):
    """Ends with the server, however that dies, and takes Ctrl+C to mean copy."""

    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._write = self._write_if_heard  # type: ignore[assignment]
        self._told: dict[str, object] = {}

    def tell(self, **facts: object) -> None:
        """Passes on to the page those that changed."""
        for name, value in facts.items():
            if name not in self._told or self._told[name] != value:
                self._told[name] = value
                self.write_meta({"type": "page", "message": [name, value]})

    def start_application_mode(self) -> None:
        super().start_application_mode()
        app = self._app
        app.call_later(app.post_message, events.AppFocus())  # a page that reconnects had the focus all along
        app.set_interval(0.2, lambda: self.tell(typing=isinstance(self._focused(), Input | TextArea)))

    def run_input_thread(self) -> None:
        """Its input ends when the server does. Every turn is stored by then, so an app that is stuck may be cut off."""
        super().run_input_thread()
        if not self.exit_event.is_set():
            last_resort = Timer(_SECONDS_TO_QUIT, os._exit, [1])
            last_resort.daemon = True
            last_resort.start()
            self._app.post_message(messages.ExitApp())

    def process_message(self, message: Message) -> None:
        if isinstance(message, events.Key) and message.key == "ctrl+c":
            self._app.call_later(self._copy)
        else:
            super().process_message(message)

    def _copy(self) -> None:
        if text := self._app.screen.get_selected_text() or getattr(self._focused(), "selected_text", ""):
            self.write_meta({"type": "page", "message": ["copy", text]})

    def _focused(self) -> object:
        return self._app.focused if self._app.screen_stack else None

    def _write_if_heard(self, data: bytes) -> None:
        with suppress(OSError):  # with the server gone, the app must still close in good order
            os.write(self.fileno, data)
