"""Defines every key in one place, so that it means the same on every screen. Help and the palette use these texts."""

from textual.binding import Binding, BindingType
from textual.events import Key
from textual.widget import Widget

# Each action has its key, its label in the footer, and its description in the help page.
# To use one, put `bind("name")` in the `BINDINGS` of a screen or widget, and give it an `action_name` method.
ACTIONS = {
    "step": ("space", "step", "Play one turn, or show the next step"),
    "run": ("r", "run", "Keep playing without stopping"),
    "pause": ("r", "pause", "Stop at once"),
    "back": ("left", "back", "Go back one step"),
    "forward": ("right", "forward", "Go forward one step"),
    "faster": ("plus", "faster", "Play faster"),
    "slower": ("minus", "slower", "Play slower"),
    "finish": ("z", "I'm done", "End the session, with an optional final reply"),
    "queue": ("ctrl+n", "queue", "Queue this call, to send several in one turn"),
    "edit": ("e", "edit", "Change the pending call in its form"),
    "drop": ("d", "drop", "Drop the pending call, or the last queued one"),
    "again": ("a", "again", "Ask the player for this turn again"),
    "message": ("s", "say", "Send the player a message"),
    "take_over": ("t", "take over", "Play it yourself"),
    "hand_back": ("t", "hand back", "Let the player continue"),
    "player": ("p", "player", "Choose who plays"),
    "probe": ("ctrl+r", "probe", "Test a model with one small real request"),
    "breakpoints": ("b", "breaks", "Set breakpoints"),
    "fork": ("f", "fork", "Continue from the turn under the cursor, as a new session"),
    "how_often": ("h", "how often", "Run several continuations from the turn under the cursor"),
    "where_lost": ("W", "where lost", "Find the turn at which a failed session was lost, by playing continuations"),
    "try_fix": ("F", "try a fix", "Edit the model's prompts, and test the edit from the turn under the cursor"),
    "test_edit": ("ctrl+g", "play", "Play continuations with and without the edit"),
    "halt": ("ctrl+g", "stop", "Stop the continuations that are in play"),
    "save": ("ctrl+s", "save", "Save the edit as a set-up file"),
    "suite": ("ctrl+l", "suite", "Start the suite with and without the edit, as a run"),
    "outcome": ("ctrl+o", "compare", "Compare the suite's two players"),
    "lineage": ("l", "forks", "Show the tree of forks with their verdicts"),
    "inspect": ("i", "inspect", "See a turn's request, raw reply, tokens and notes"),
    "replay": ("c", "replay", "Replay beside the twin"),
    "compare": ("C", "compare", "Compare this player or run against another"),
    "behind": ("B", "sessions", "List the sessions behind this mistake"),
    "everything": ("A", "all", "Show or hide the rest: the other tables, or the mistakes that no report counts"),
    "swap": ("X", "swap", "Swap A and B"),
    "other": ("o", "other", "Choose the session on the other side"),
    "twin": ("m", "twin", "Go to the other twin, base or muto"),
    "feedback": ("m", "feedback", "Choose how much a ko tells: base, muto, cause or code"),
    "language": ("G", "language", "Go to the other language, Italian or English"),
    "set_apart": ("m", "set apart", "Show the results in the next language or amount of feedback"),
    "next": ("n", "next", "Go to the next task, difference, match or table"),
    "harder": ("greater_than_sign", "next level", "Go one level up"),
    "easier": ("less_than_sign", "level down", "Go one level down"),
    "surprise": ("asterisk", "surprise", "Choose a surprise: none, busy, stale or lost"),
    "next_ko": ("k", "ko", "Go to the next ko"),
    "next_wrong": ("exclamation_mark", "wrong", "Go to the next wrong call"),
    "gloss": ("g", "English", "Show or hide the English beside the Italian"),
    "raw": ("j", "JSON", "Show results as JSON or as tables"),
    "changes": ("equals_sign", "changes", "Show the exact list of changed fields, or the world's picture"),
    "pin": ("f5", "pin", "Keep the result under the cursor in view, or unpin it"),
    "world": ("w", "state", "Show the whole state"),
    "reveal": ("x", "reveal", "Show or hide the trap, the goal, withheld explanations, or notes"),
    "brief": ("v", "prompt", "Read the system prompt, the request and the tools"),
    "blind": ("u", "blind", "Play blind, seeing only what a model would, or in the open view"),
    "search": ("slash", "search", "Search or filter"),
    "copy": ("y", "copy", "Copy to the clipboard"),
    "page": ("H", "HTML page", "Save what is shown as an HTML page"),
    "save_task": ("E", "task file", "Export this session as a task file, with its accepted writes as the solution"),
    "note": ("number_sign", "note", "Attach a note to this turn, or to the session"),
    "tag": ("T", "tag", "Tag the session, or this turn"),
    "unmark": ("D", "remove mark", "Remove a note or a tag"),
    "reviewed": ("R", "reviewed", "Mark the session as reviewed, or as unreviewed again"),
    "unreviewed": ("U", "unreviewed", "Open the next unreviewed session of the list"),
    "samples": ("S", "samples", "Load a few sessions that a small local model played"),
    "new_run": ("N", "new run", "Play many sessions at once, as a run"),
    "add_to_run": ("plus", "add", "Add players or repetitions to this run"),
    "delete": ("delete", "delete", "Delete, after asking"),
    "close": ("escape", "back", "Leave this form or screen"),
}
APP: list[BindingType] = [
    Binding("question_mark,f1", "help", "help", tooltip="Show this help", key_display="?"),
    Binding("ctrl+t", "toggle_dark", "theme", show=False, tooltip="Switch between light and dark"),
    Binding("q", "quit", "quit", show=False, tooltip="Quit; what was played is already stored"),
]
# A presenter's remote control sends the page keys.
CLICKER: list[BindingType] = [
    Binding("pagedown", "clicker(1)", show=False, priority=True, tooltip="Go forward one step, as a clicker does"),
    Binding("pageup", "clicker(-1)", show=False, priority=True, tooltip="Go back one step, as a clicker does"),
]
READING: list[BindingType] = [
    Binding("shift+up", "read_request(-1)", show=False, priority=True, tooltip="Scroll a long request or rules up"),
    Binding("shift+down", "read_request(1)", show=False, priority=True, tooltip="Scroll a long request or rules down"),
]
SCROLLING: list[BindingType] = [
    Binding("pageup", "read(-1)", show=False, priority=True, tooltip="Scroll the feedback up, even from a form"),
    Binding("pagedown", "read(1)", show=False, priority=True, tooltip="Scroll the feedback down, even from a form"),
    *READING,
]
NEXT_STEP = Binding(
    "space", "step", show=False, tooltip="Take the suggested next step, shown above the keys", id="step"
)
EDITING: list[BindingType] = [Binding("f1", "help", "help", tooltip="Show this help")]  # `?` would be typed
PICKING: list[BindingType] = [
    Binding("down", "pick(1)", show=False, tooltip="Put the next value on offer in the field"),
    Binding("up", "pick(-1)", show=False, tooltip="Put the previous value on offer in the field"),
]
MARK_PLACES: list[BindingType] = [Binding("up", "place(-1)"), Binding("down", "place(1)")]
LEAVING_A_SEARCH: list[BindingType] = [
    Binding("escape", "to_list", "cancel", tooltip="Go back to the list, with the filters as they were"),
]
CHECKLIST: list[BindingType] = [Binding("enter", "screen.confirm")]

# A study's participant has buttons in Italian, and no help page or palette.
STUDY: list[BindingType] = [Binding("ctrl+c", "quit", priority=True)]
DESK: list[BindingType] = [
    Binding("f1", "instructions"),
    Binding("f2", "rules"),
    Binding("f3", "pause"),
    Binding("f4", "next_panel"),
    Binding(ACTIONS["pin"][0], "pin"),
    Binding(ACTIONS["finish"][0], "finish"),
]
CARD: list[BindingType] = [
    Binding("left", "app.focus_previous"),
    Binding("right", "app.focus_next"),
    Binding("up", "read(-3)"),
    Binding("down", "read(3)"),
    Binding("pageup", "read(-8)"),
    Binding("pagedown", "read(8)"),
    Binding("escape", "back"),
]


class NoticesTyping(Widget):
    """A widget that is shown each typed character before it can act as a shortcut."""

    def take_typing(self, key: Key, character: str, is_stray: bool) -> bool:
        """Returns whether the key should go no further. A stray one is a letter or a digit that is no shortcut."""
        raise NotImplementedError

    def on_key(self, event: Key) -> None:
        if event.character and event.is_printable:
            is_stray = event.character.isalnum() and event.key not in self.screen.active_bindings
            if self.take_typing(event, event.character, is_stray):
                event.stop()


def enter(action: str, label: str, tooltip: str) -> Binding:
    """Returns a binding for Enter, with the label that one list gives it."""
    return Binding("enter", action, label, tooltip=tooltip, id=action)


def bind(*actions: str, show: bool = True, **labels: str) -> list[BindingType]:
    """Returns the bindings of `actions`. A keyword adds an action with a different label, as in `run="resume"`."""
    labelled = {action: ACTIONS[action][1] for action in actions} | labels
    return [
        Binding(ACTIONS[action][0], action, label, show=show, tooltip=ACTIONS[action][2], id=action)
        for action, label in labelled.items()
    ]


def tabs(*names: str) -> list[BindingType]:
    """Returns bindings that select the named tabs with the keys 1, 2, 3 and so on."""
    return [
        Binding(str(number), f"tab({name.lower()!r})", name, show=False, tooltip=f"Go to {name}")
        for number, name in enumerate(names, 1)
    ]
