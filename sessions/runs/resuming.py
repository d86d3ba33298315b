"""Loads a stored run so that it can go on, with any players or repetitions that the user adds."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from banco.envs.contract.errors import BancoError, UsageError, warn
from banco.sessions.players.config import confirm_agent, resolve
from banco.sessions.players.endpoint_choice import NamedPlayers, confirm_for_resume
from banco.sessions.players.spec import AGENTS, PlayerSpec
from banco.sessions.runs import stored_plan
from banco.sessions.runs.plan import Run, require_fit, require_priced, require_unattended
from banco.sessions.runs.progress import progress
from banco.sessions.store.database import Store

Configure = Callable[[Sequence[PlayerSpec]], list[PlayerSpec]]
"""Applies the settings that the user gave to the players that they named."""


def load_for_resume(
    store: Store,
    name: str,
    named: NamedPlayers,
    players: Sequence[str] = (),
    reps: int | None = None,
    *,
    configure: Configure = list,
    base_url: str | None = None,
    max_cost: float | None = None,
) -> Run:
    """Returns a stored run as it will go on. Nothing is stored until the result is given to `stored_plan.update`.

    Each of `players` joins the run, unless it is there already. They are brought up to `reps` repetitions or, if none
    is named, all the players are. A player with work left must have its endpoint or its code confirmed by the user.
    If it cannot play and the user has named only others, it is left out with a warning.
    """
    run = stored_plan.load(store, name)
    stored = {spec.name: spec for spec in run.players}
    chosen = configure([_resolve(text.strip(), stored, named) for text in players])
    old = {spec.name: spec for one in chosen for spec in _same_players(one, stored)}
    new = [spec for spec in chosen if not _same_players(spec, stored)]
    require_fit(new, run.scenarios, run.paired)
    joined = {spec.name: spec for spec in new}
    run = replace(run, players=[*run.players, *joined.values()], joined=frozenset(joined))
    asked_for = {*old, *joined}
    if reps is not None:
        run = _with_reps(run, reps, asked_for, stored)

    # A URL that is given for some models must not confirm the endpoint, and so send the key, of any other.
    with_url = [spec for spec in old.values() if spec.is_model] if any(s.is_model for s in chosen) else run.players
    confirmed = {spec.name: spec for spec in confirm_for_resume(with_url, base_url if with_url else None, named)}
    run = replace(run, players=confirm_for_resume([confirmed.get(s.name, s) for s in run.players], None, named))

    tallies = progress(store, run.name, stored_plan.as_json(run)).players
    playing: dict[str, PlayerSpec] = {}
    for spec in run.players:
        if tallies[spec.name].done >= tallies[spec.name].planned:
            continue
        try:
            playing[spec.name] = ready = _with_code(spec, chosen, named)
            ready.require_confirmed()
            # A cap that the run already has goes on holding its models, so it does not keep an agent from joining.
            if (max_cost, run.max_cost) != (None, None) and not (spec.is_agent and run.max_cost is not None):
                require_priced([ready])
            if asked_for and spec.name not in asked_for:
                require_unattended(ready)
                ready.require_ready()
        except BancoError as error:
            if not asked_for or spec.name in asked_for:
                raise
            playing.pop(spec.name, None)
            warn(f"{spec.name} has sessions left, and is passed over. {error}")
    if run.max_cost is not None and (agents := [spec.name for spec in playing.values() if spec.is_agent]):
        warn(f"The run's spending cap does not hold {', '.join(agents)}, whose requests Banco does not make.")
    stored_plan.require_same_problems(store, run)
    idle = frozenset(spec.name for spec in run.players) - playing.keys()
    run = replace(run, players=[playing.get(spec.name, spec) for spec in run.players], idle=idle)
    return run.with_limits(max_cost=max_cost)


def _resolve(text: str, stored: NamedPlayers, named: NamedPlayers) -> PlayerSpec:
    """Returns the player that a typed name means. The run's own need no config file, but code is never read from it."""
    if text in stored and text not in named and stored[text].provider not in AGENTS:
        return stored[text]
    return resolve(text, named)


def _same_players(chosen: PlayerSpec, stored: NamedPlayers) -> list[PlayerSpec]:
    """Returns the run's players that a named one stands for. Raises if it gives an old name to other settings.

    A setting that is not given stays as it is stored. So an agent that is named with no set-up stands for all of its.
    """
    if chosen.is_agent and not chosen.setup:
        same = [spec for spec in stored.values() if spec.plain_name == chosen.name]
    else:
        same = [stored[chosen.name]] if chosen.name in stored else []
    for spec in same:
        if changed := _changed_settings(spec, chosen):
            raise UsageError(
                f"{spec.name} is already in this run, with another {' and '.join(changed)}: to add a different player,"
                " give it a new name in the config file, or rename its set-up."
            )
    return same


def _changed_settings(stored: PlayerSpec, chosen: PlayerSpec) -> list[str]:
    """Returns the names of the settings that are given for `chosen` and that differ from the stored ones."""
    before = stored.player.settings
    given = {key: value for key, value in chosen.player.settings.items() if key not in ("code", "files")}
    if chosen.base_url and stored.is_model and stored.is_at(chosen.base_url):
        del given["base_url"]
    changed = [key for key, value in given.items() if before.get(key) != value]
    return [*changed, "set-up"] if chosen.setup and chosen.setup != stored.setup else changed


def _with_reps(run: Run, reps: int, players: set[str], stored: NamedPlayers) -> Run:
    """Brings these players up to `reps` repetitions or, if there are none, every player that has fewer."""
    before = {spec.name: run.reps_of(spec) for spec in run.players if spec.name in stored}
    with_more = [name for name, number in before.items() if number > reps and (name in players or not players)]
    if with_more and (players or min(before.values()) > reps):
        raise UsageError(
            f"{with_more[0]} already has {before[with_more[0]]:,} repetitions in run {run.name}, and a run never"
            " shrinks: give the new total, which is at least that."
        )
    if players:
        return replace(run, player_reps={**run.player_reps, **dict.fromkeys(players, reps)})
    return replace(run, reps=max(run.reps, reps), player_reps={name: max(before[name], reps) for name in before})


def _with_code(spec: PlayerSpec, chosen: Sequence[PlayerSpec], named: NamedPlayers) -> PlayerSpec:
    """Returns the user's own definition of a stored agent, or the player as it is if there is none."""
    if not (spec.stored and spec.is_agent):
        return spec
    local = next((one for one in chosen if one.plain_name == spec.plain_name), named.get(spec.plain_name))
    return confirm_agent(spec, local.as_on_disk()) if local else spec
