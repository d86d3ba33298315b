"""Decides which session the calls to one `banco mcp` process belong to.

Most clients list the tools and make all their calls over one connection, which is then one session. Others list the
tools, disconnect, and start the server anew for each call. MCP tells a server nothing about conversations, so Banco
treats a request to list the tools (a "listing") as the start of a session, which the later calls of the same client
process then join.

Where a client's calls cannot be sorted into conversations, each connection plays a world of its own, and the sessions
get no grade. That is so when two conversations of one client may overlap, and when no listing was seen.
"""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

import psutil

from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError, warn
from banco.sessions.core.fault_rules import INCOMPLETE_LOG
from banco.sessions.core.log import GRADED
from banco.sessions.core.session import Session
from banco.sessions.core.stored_text import digest
from banco.sessions.core.turns import Reply
from banco.sessions.records.foreign.names import MCP_NAMES
from banco.sessions.store import mcp_clients
from banco.sessions.store.database import Store
from banco.sessions.store.mcp_clients import Listing

_IN_PIECES = (
    "The client started the server anew between calls, and Banco cannot tell which calls belong together: "
    "keep one connection open for each conversation."
)
_UNFINISHED = "No grade: the agent did not call {}. Tell it to, in its prompt, and start a new session."


class Connection:
    """The connection of this server process.

    It plays `session`, unless its call belongs to an earlier process's session.
    """

    def __init__(self, session: Session, store: Store) -> None:
        self.session, self._store = session, store
        self._client, self._last_call = _client_process(), time.time()
        self._calls = 0
        self._listed_first = self._joined_session_is_over = self._may_be_partial = False
        self._joined: Listing | None = None
        self._earlier_calls = 0

    @property
    def _session_key(self) -> str:
        """A hash of the item and the player, which must match for two connections to share a session."""
        log = self.session.log
        return digest(json.dumps([log.item.address, log.problem, log.player.name]))

    @property
    def is_new(self) -> bool:
        """Whether no call has arrived yet."""
        return not self._calls

    def tools_listed(self) -> None:
        """Notes that the client has listed the tools."""
        self._listed_first |= self.is_new

    def read(self) -> bool:
        """Notes that the agent asks for the task, and returns False if its session is over."""
        with self._turn() as session:
            if session and self._joined:  # a second reader is likely to be a second conversation
                self._joined = self._joined._replace(was_read=True, shared=self._joined.was_read)
            return session is not None

    def call(self, call: Call) -> Session | None:
        """Plays one call, and returns the session that it ran in, or None if that is over."""
        with self._turn() as session:
            if session:
                session.play([call], seconds=self._seconds())
                if self._calls == 1 and not self._joined:
                    self._may_be_partial |= any(earlier.made_progress for earlier in self._fragments())
                    mcp_clients.add_fragment(self._store, self._client, self._session_key, session.log.id)
            return session

    def finish(self, summary: str) -> None:
        """Ends the session when the agent calls the tool for finishing.

        There is no grade if the conversation's earlier calls may have gone to another server process.
        """
        with self._turn() as session:
            if session is None:
                return
            earlier = self._fragments() if self._calls == 1 and not self._joined else []
            if not (earlier or self._may_be_partial):
                session.play(text=summary, seconds=self._seconds())
                return
            for fragment in earlier:
                if fragment.is_open and (piece := self._claim(fragment.session)):
                    _end_ungraded(piece)
            session.propose(Reply(summary), seconds=self._seconds())
            _end_ungraded(session)

    def close(self) -> None:
        """Stores what the disconnect means, and tells the user why there is no verdict."""
        session, log = self.session, self.session.log
        unfinished = _UNFINISHED.format(MCP_NAMES[log.item.lang].finish)
        if self._joined_session_is_over:
            warn("This client's session is over. To start another, have it list the tools again.")
        elif self._joined:
            return  # its client will be back
        elif self.is_new and self._listed_first:
            self._start_listing()
            warn("The client listed the tools and disconnected. Any calls that it makes from now on are one session.")
        elif not log.attempts:
            warn(f"Nothing was played or stored. {_IN_PIECES if self._may_be_partial else unfinished}")
        elif self._may_be_partial and not session.over:
            _end_ungraded(session)
        elif not session.over:
            why = "Its goal was lost before the client disconnected." if log.lost else unfinished
            self._store.add_note(log, len(log.turns), why)  # most clients hide a server's stderr
            session.stop("interrupted")
            warn(f"Session {log.id} is stored. {why}")

    @contextmanager
    def _turn(self) -> Iterator[Session | None]:
        """Yields the session to play, or None if it is over.

        The block is one transaction, so parallel servers take turns.
        """
        with self._store.writing():
            self._calls += 1
            if self._calls == 1 and not self._listed_first:
                self._join()
            elif self._calls == 2:
                self._become_own_session()
            yield None if self._joined_session_is_over or self.session.over else self.session
            if self._joined and not self._joined_session_is_over:
                self._leave(self._joined)

    def _join(self) -> None:
        """Takes up the session that the client's listing began, if there was one."""
        listing = mcp_clients.listing(self._store, self._client, self._session_key)
        if listing is None or listing.shared:
            self._may_be_partial = listing is not None
            return
        self._joined = listing
        self._resume(listing)
        self._earlier_calls = len(self.session.log.attempts)
        if self._earlier_calls:
            self._last_call = datetime.fromisoformat(self.session.log.attempts[-1].at).timestamp()

    def _leave(self, listing: Listing) -> None:
        """Releases the session before the result is sent, since the next server may start at once."""
        log = self.session.log
        if log.attempts and not self.session.over:
            self.session.stop("interrupted")
        self._joined = listing._replace(session=log.id if log.attempts else None)
        mcp_clients.keep_listing(self._store, self._joined)

    def _become_own_session(self) -> None:
        """Makes this connection a session by itself, since a second call shows that the client stays connected."""
        self._may_be_partial = False
        mcp_clients.forget_fragments(self._store, self._client, self._session_key)
        if not self._listed_first:
            mcp_clients.forget_listing(self._store, self._client, self._session_key)
        listing, self._joined = self._joined, None
        if listing and not self._joined_session_is_over:
            self._resume(listing)
            # The earlier calls may have been another conversation's.
            if self._earlier_calls and not self._joined_session_is_over:
                _end_ungraded(self.session)

    def _resume(self, listing: Listing) -> None:
        if listing.session:
            session = self._claim(listing.session)
            self.session, self._joined_session_is_over = session or self.session, session is None

    def _claim(self, session_id: str) -> Session | None:
        """Claims a stored session. Returns None if it has ended, was deleted, or is being played in the app."""
        try:
            return Session(self._store.claim(session_id), self._store.save, self.session.scenario)
        except BancoError:
            return None

    def _start_listing(self) -> None:
        """Records a new listing. It is marked as shared if the last listing's conversation may still be calling."""
        with self._store.writing():
            last = mcp_clients.listing(self._store, self._client, self._session_key)
            shared = last is not None and (last.shared or not self._has_ended(last))
            mcp_clients.keep_listing(self._store, Listing(self._client, self._session_key, shared=shared))

    def _has_ended(self, listing: Listing) -> bool:
        return any(log.end in GRADED for log in self._store.logs("id = ?", [listing.session]))

    def _fragments(self) -> list[mcp_clients.Fragment]:
        """Returns earlier one-call sessions that this call may continue.

        With no listing they may be any client's, since a wrapper can hide which it is.
        """
        return mcp_clients.fragments(self._store, self._client if self._listed_first else None, self._session_key)

    def _seconds(self) -> float:
        """Returns the time since the last call, and restarts the clock."""
        began, self._last_call = self._last_call, time.time()
        return max(0.0, self._last_call - began)


def _end_ungraded(session: Session) -> None:
    """Ends a session with no grade, because its calls may be only part of a conversation."""
    session.stop("error", (INCOMPLETE_LOG, _IN_PIECES))
    warn(f"Session {session.log.id} has no grade. {_IN_PIECES}")


def _client_process() -> str:
    """Identifies the program that started this server, passing over wrappers such as `uv run` and `sh -c`."""
    own_arguments, process = " ".join(sys.argv[1:3]), psutil.Process()
    with suppress(psutil.Error):
        while parent := process.parent():
            process = parent
            if own_arguments not in " ".join(process.cmdline()):
                break
        return f"{process.pid}@{process.create_time():.0f}"  # the system reuses a process's number
    return str(process.pid)
