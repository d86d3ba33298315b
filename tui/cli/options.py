"""Options that several commands share. `banco --help` loads this, so it imports no world until one is named."""

from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

import click
from click.core import ParameterSource

if TYPE_CHECKING:
    from banco.envs.contract.surprises import Surprise
    from banco.sessions.store.database import Store

F = TypeVar("F", bound=Callable[..., Any])
LARGEST = 2**31 - 1
"""Keeps every whole number well inside what SQLite stores."""


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    """Combines several option decorators into one."""

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


class _IntegerOption(click.Option):
    def get_help_extra(self, ctx: click.Context) -> Any:
        """Leaves the allowed range out of `--help`, where `LARGEST` would only distract."""
        return {name: text for name, text in super().get_help_extra(ctx).items() if name != "range"}


def number(name: str, least: int, help_text: str, default: int | None = None) -> Callable[[F], F]:
    """Returns an option that takes a whole number between `least` and `LARGEST`."""
    return click.option(
        name, cls=_IntegerOption, type=click.IntRange(least, LARGEST), metavar="N", default=default, help=help_text
    )


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    """Keeps the value in `context.meta`, so that the option works both before and after the command's name."""
    if value is not None:
        context.meta[f"banco.{option.name}"] = value


def _range(context: click.Context, option: click.Parameter, value: str | None) -> range | None:
    if value is None:
        return None
    from banco.envs.catalog import parsing

    return parsing.seed_range(value) if option.name == "seeds" else parsing.level_range(value)


def _known(option: click.Parameter, typed: str) -> str:
    """Returns the language or the amount of feedback that a value of --lang or --feedback names."""
    from banco.envs.catalog import parsing

    known = parsing.known_language if "--lang" in option.opts else parsing.known_feedback
    return known(typed.strip().lower())


def _one(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value is not None and "," in value:
        raise click.UsageError(f"{option.opts[0]} takes one value here. Only `banco run` takes a list.")
    return None if value is None else _known(option, value)


def _several(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = (name for value in values for name in value.replace(",", " ").split() or [""])
    return tuple(dict.fromkeys(_known(option, name) for name in names))


def lang_option(help_text: str) -> Callable[[F], F]:
    return click.option("--lang", metavar="it|en", callback=_one, help=help_text)


def feedback_option(help_text: str) -> Callable[[F], F]:
    return click.option("--feedback", metavar="full|cause|code|none", callback=_one, help=help_text)


def _remember_worlds(context: click.Context, option: click.Parameter, paths: tuple[str, ...]) -> None:
    context.meta.setdefault("banco.world_paths", []).extend(Path(path).expanduser().resolve() for path in paths)


def _loading_worlds(command: Callable[..., Any]) -> Callable[..., Any]:
    """Loads what --world names just before the command runs, when the flags on both sides of its name are known."""

    @wraps(command)
    def with_worlds(*arguments: Any, **flags: Any) -> Any:
        context = click.get_current_context()
        if context.invoked_subcommand is None and (paths := context.meta.get("banco.world_paths")):
            from banco.sessions.records.world_files import load

            context.meta["banco.loaded"] = load(*paths)
        return command(*arguments, **flags)

    return with_worlds


def _file(name: str, help_text: str) -> Callable[[F], F]:
    return click.option(name, metavar="FILE", expose_value=False, callback=_remember, help=help_text)


common = together(
    _file("--db", "The database. Default: BANCO_DB, else banco.db in your data directory."),
    _file("--config", "The file of named players. Default: BANCO_CONFIG, else config.toml in your config directory."),
    click.option(
        "--world",
        metavar="FILE",
        multiple=True,
        expose_value=False,
        callback=_remember_worlds,
        help="Load a .toml task file or a folder of them, or run a Python file that defines worlds. Repeatable.",
    ),
    _loading_worlds,
)
"""The options that every command takes. `db()` and `world_files()` read them."""


class ItemFlags(TypedDict, total=False):
    """The flags that choose which version of a task is played. They are keywords of `scenario` and `select`.

    `mute` chooses the task's mute twin, in which a refused call (a "ko") comes with no explanation. `lang` and
    `feedback` are None unless they were given.
    """

    mute: bool
    seed: int
    level: int | None
    surprise: "Surprise | None"
    lang: str | None
    feedback: str | None


def _as_item(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gathers the flags that an `ItemFlags` holds, and passes them to the command as `item`."""

    @wraps(command)
    def with_item(**flags: Any) -> Any:
        item = {"mute": flags.pop("muto", False)} | {name: flags.pop(name) for name in ("seed", "level")}
        item |= {name: flags.pop(name, None) for name in ("surprise", "lang", "feedback")}
        return command(item=item, **flags)

    return with_item


level = number("--level", 0, "The level of difficulty. Default: the task's lowest.")
_SURPRISES = click.Choice(["busy", "stale", "lost"], case_sensitive=False)
surprise = click.option("--surprise", type=_SURPRISES, help="Refuse the first correct write, once.")
surprises = click.option(
    "--surprise", "surprises", type=_SURPRISES, multiple=True, help="Refuse the first correct write, once. Repeatable."
)
muto = click.option("--muto", is_flag=True, help="Play the mute twin, where a refused call is not explained.")
lang = lang_option("The language to play in. Default: the world's own.")
feedback = feedback_option("How much a refusal tells. full is base, and none is muto.")
langs = click.option(
    "--lang",
    "langs",
    metavar="LIST",
    multiple=True,
    callback=_several,
    help="The languages to play in: it, en, or it,en.",
)
feedbacks = click.option(
    "--feedback",
    "feedbacks",
    metavar="LIST",
    multiple=True,
    callback=_several,
    help="How much a refusal tells: one or more of full,cause,code,none. full is base, and none is muto.",
)
variant = together(
    number("--seed", 0, "Play the variant with this seed. Default: 0, the task as written.", default=0),
    level,
    _as_item,
)
"""The command gets these flags, with its --muto and single --surprise, --lang and --feedback, as `item`."""
problem = together(variant, surprise)
item = together(muto, feedback, lang, problem)
file_defaults = together(
    click.option("--task", metavar="T", help="The task that was played, if Banco cannot tell it from FILE."),
    click.option("--muto", "mute", is_flag=True, help="The session was played in the mute twin."),
    number("--seed", 0, "The seed that it was played at."),
    number("--level", 0, "The level that it was played at."),
    click.option("--surprise", type=_SURPRISES, help="The surprise that it was played under."),
    click.option("--player", "-p", metavar="NAME", help="Who played. Default: import:MODEL, from the file."),
)
"""The options of `import` and `grade`, which supply what a file does not say."""
played_in = together(
    feedback_option("The feedback that it was played with."),
    lang_option("The language that it was played in."),
)
seeds = click.option("--seeds", metavar="A-B", callback=_range, help="Use every variant from seed A to seed B.")
levels = click.option("--levels", metavar="A-B", callback=_range, help="Use each task's levels from A to B.")
scope = together(
    click.option("--run", "runs", metavar="NAME", multiple=True, help="Only this run. Repeatable. Default: all."),
    click.option(
        "--seeds", "--seed", metavar="A-B", callback=_range, help="Only these seeds. 0 is the task as written."
    ),
    click.option("--levels", "--level", metavar="A-B", callback=_range, help="Only these levels."),
)
"""The options that choose which stored sessions a report covers."""
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one record a line.")


def formats(*names: str) -> Callable[[F], F]:
    """Returns --format, whose default is a table, and --json. The command gets the choice as `form`."""

    def merged(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def with_format(form: str, as_json: bool, **flags: Any) -> Any:
            return command(form="json" if as_json else form, **flags)

        return with_format

    choice = click.Choice(["table", "json", *names], case_sensitive=False)
    return together(
        click.option("--format", "form", type=choice, default="table", help="Default: table."),
        click.option("--json", "as_json", is_flag=True, help="The same as --format json."),
        merged,
    )


def db() -> str | None:
    """Returns the value of --db, if it was given."""
    return click.get_current_context().meta.get("banco.db")


def open_store(create: bool = False) -> "Store":
    """Opens the database. Only a command that adds to it may `create` it, since its path may be mistyped."""
    from banco.sessions.store.database import Store

    return Store(db(), create=create)


def world_files() -> list[str]:
    return list(dict.fromkeys(map(str, click.get_current_context().meta.get("banco.world_paths", ()))))


def command_line(*words: str) -> str:
    """Returns a `banco` command line to suggest, with the --db and --world of the running command."""
    from banco.sessions import shell

    file = db()
    file_flags = [*(["--db", file] if file else []), *(f"--world={world}" for world in world_files())]
    return shell.join(["banco", *words, *file_flags])


def selected(selectors: Iterable[str]) -> list[str]:
    """Returns the selectors or, if there are none, the ids of the worlds and tasks that --world loaded."""
    return list(selectors) or list(click.get_current_context().meta.get("banco.loaded", ()))


def refuse_together(*pairs: tuple[str, str]) -> None:
    """Raises a usage error if both parameters of any pair were given."""
    flags = on_command_line()
    for first, second in pairs:
        if first in flags and second in flags:
            raise click.UsageError(f"Choose either {flags[first]} or {flags[second]}.")


def on_command_line() -> dict[str | None, str]:
    """Returns the flags that the user gave, by the names of their parameters."""
    context = click.get_current_context()
    return {
        param.name: param.opts[0] if isinstance(param, click.Option) else "a selector"
        for param in context.command.params
        if context.get_parameter_source(param.name or "") is ParameterSource.COMMANDLINE
    }


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """Returns the flags that have a value."""
    return {name: value for name, value in flags.items() if value is not None}
