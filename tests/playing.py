"""Sessions for tests to look at."""

from banco.envs import scenario
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.sessions.playing.session import Session, unsaved


def played(task, *calls, store=None, player="human:ada", mute=False, text="Fatto.", **fields):
    """One call a turn, then a final reply."""
    session = Session.start(scenario(task, mute=mute), player, store.save if store else unsaved, **fields)
    for made in calls:
        session.play([made])
    session.play(text=text)
    return session.log


def played_by(bot, task, store=None, mute=False, **fields):
    session = Session.start(scenario(task, mute=mute), f"bot:{bot}", store.save if store else unsaved, **fields)
    return Bot(STRATEGIES[bot], session.scenario.problem).play_out(session)
