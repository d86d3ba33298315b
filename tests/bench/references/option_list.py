from textual.app import App
from textual.widgets import OptionList


class Bare(App):
    def compose(self):
        yield OptionList(*(f"option {number}." for number in range(200)))


Bare().run()
