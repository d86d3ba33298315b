from textual.app import App
from textual.widgets import Static


class Minimal(App):
    def compose(self):
        yield Static("first frame")


Minimal().run()
