"""Merges the studies and run plans of another database into this one, before and after its sessions are imported.

A session that is stored as `imported` fills no cell of a run and no assignment of a study. So once the sessions are in,
those that filled one in the other database take it here too, unless it is already filled.
"""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

from banco.envs.contract.errors import warn
from banco.sessions.core.log import Log, Player
from banco.sessions.store import latest, places, plans, runs, studies
from banco.sessions.store.database import Store
from banco.sessions.store.search import index

if TYPE_CHECKING:
    from sqlite_utils import Database

_NAME_LENGTH = 34
"""Leaves room for a number within the 40 characters of a study's name."""
_RUN_SESSIONS = "FROM sessions WHERE run = ? AND NOT imported"
_Progress = tuple[str, int, int] | None
"""How far an assignment has got: its session's id and turns, and whether it is unfinished."""


class DatabaseMerge:
    """One merge of the database `other` into `store`.

    Call `begin`, store each of the other's sessions as `renamed` returns it, and then call `finish` or `abandon`.
    """

    def __init__(self, store: Store, other: Store) -> None:
        self._here, self._other = store, other
        self._study_names: dict[str, str] = {}
        """The local name of each of the other's studies."""
        self._codes: dict[tuple[str, str], str] = {}
        """The local code of each of the other's participants, by the other's study name and code."""
        self._run_names: dict[str, str] = {}
        """The local name of each run whose cells are shared, including the run that holds a study's sessions."""
        self._new_plans: list[dict[str, Any]] = []
        self._shared_plans: list[tuple[str, plans.Plan]] = []
        """The other's plan of each run that is also here, with the run's local name. Either copy may have grown."""
        self._clashes: set[tuple[str, str]] = set()
        """The local name of a run, and a player whose name has other settings there. Its sessions fill no cell."""
        self._progress_before: dict[tuple[str, str, int], _Progress] = {}
        """The local progress of each assignment, by the other's study name, the code and the position."""
        self._released: list[str] = []
        """The ids of the local sessions that have given up their cells until the import ends."""

    def begin(self) -> None:
        """Stores the studies first, so that a participant can be withdrawn even if the import is cut short."""
        with self._here.editing() as db:
            for study in self._other.query("SELECT * FROM studies ORDER BY rowid"):
                self._merge_study(db, study)
            for run in self._other.query("SELECT * FROM runs ORDER BY rowid"):
                self._name_run(run)
            self._rename_earlier_copies(db)
            self._copy_unstored_tries(db)
            self._release_unfinished(db)
            self._apply_withdrawals(db)

    def renamed(self, log: Log) -> Log:
        """Gives one of the other's sessions the names that its run and its participant have here."""
        log.provenance = replace(log.provenance, run=self._local_run(log.provenance.run))
        log.player = self._local_player(log.player)
        for attempt in log.attempts:
            attempt.actor = self._local_player(attempt.actor)
        return log

    def finish(self) -> None:
        """Stores the plans last, so that a resume never plays again what an interrupted import had yet to bring."""
        with self._here.editing() as db:
            db.table("runs").insert_all(self._new_plans, ignore=True)
            for name, plan in self._shared_plans:
                runs.grow(self._here, name, plan)
            _take_cells(db.conn, self._released + self._imported_run_sessions())
            self._forget_undone_deletions(db)
            self._merge_drafts(db)
            self._copy_removed_marks(db)

    def abandon(self) -> None:
        """Gives the released sessions their cells back, after an import that failed."""
        with self._here.writing() as connection:
            _take_cells(connection, self._released)

    def _merge_study(self, db: "Database", study: sqlite3.Row) -> None:
        """Copies a study with its participants and assignments, or merges it into its copy here."""
        name = study["name"]
        people = self._other.query("SELECT * FROM participants WHERE study = ? ORDER BY rowid", [name])
        assignments = self._other.query("SELECT * FROM assignments WHERE study = ? ORDER BY rowid", [name])
        local_name = self._local_study(study["link"], people)
        is_new = local_name is None
        if local_name is None:
            local_name = _free_name(
                name, studies.names(self._other), lambda candidate: self._is_another_study(candidate, assignments)
            )
            if local_name != name:
                warn(f"Another study here is named {name}, so this one is imported as {local_name}.")
            sql = "INSERT INTO studies VALUES (?1, ?2, json_set(?3, '$.name', ?1), ?4)"
            db.execute(sql, [local_name, study["created"], study["design"], study["link"]])
        self._study_names[name] = local_name
        self._run_names[studies.run_name(name)] = studies.run_name(local_name)

        # A code that both copies of a single link have made may stand for two places, so only a new study takes those.
        copied = [person for person in people if is_new or not person["place"]]
        codes = {person["code"] for person in copied}
        db.table("participants").insert_all(
            ({"study": local_name, **{key: person[key] for key in ("code", "link", "place")}} for person in copied),
            ignore=True,
        )
        db.table("assignments").insert_all(
            ({**row, "study": local_name, "thinking": 0, "draft": None} for row in assignments if row["code"] in codes),
            ignore=True,
        )
        for person in people:
            code = self._codes[name, person["code"]] = self._local_code(db, local_name, person)
            db.execute(
                """UPDATE participants SET practised = max(practised, :practised),
                       consented = coalesce(min(consented, :consented), consented, :consented),
                       seen = coalesce(max(seen, :seen), seen, :seen)
                   WHERE study = :study AND code = :code AND withdrawn IS NULL""",
                {**person, "study": local_name, "code": code},
            )
        for row in assignments:
            code = self._codes[name, row["code"]]
            progress = _progress(self._here, local_name, code, row["task"])
            self._progress_before[name, row["code"], row["position"]] = progress
            if row["surprise"] and not progress:
                # The other copy may have opened the task, and lowered its seed to one at which the surprise is fair.
                sql = "UPDATE assignments SET seed = min(seed, ?) WHERE study = ? AND code = ? AND task = ?"
                db.execute(sql, [row["seed"], local_name, code, row["task"]])

    def _local_code(self, db: "Database", local_name: str, person: sqlite3.Row) -> str:
        """Returns the code that one of the other's participants has here, and gives them one if they are new.

        Two copies of a single link give the same codes to different people, who are told apart by their own links.
        """
        if not (seen := person["seen"] or person["consented"] or person["withdrawn"]):
            return str(person["code"])
        if (known := studies.by_link(self._here, person["link"])) and known.study == local_name:
            return known.code
        if not studies.single_link(self._here, local_name):
            return str(person["code"])
        code = places.give(db.conn, local_name, person["place"] or person["code"], person["link"], seen)
        if code != person["code"]:
            warn(f"The other database's {person['code']} is {code} here, as both copies of {local_name} gave codes.")
        return code

    def _local_study(self, link: str | None, people: list[sqlite3.Row]) -> str | None:
        """Returns the name of the local study that has this single link or these participants. Links are random."""
        for (name,) in self._here.query("SELECT name FROM studies WHERE link = ?", [link]):
            return str(name)
        for person in people:
            for (name,) in self._here.query("SELECT study FROM participants WHERE link = ?", [person["link"]]):
                return str(name)
        return None

    def _is_another_study(self, name: str, assignments: list[sqlite3.Row]) -> bool:
        """Returns whether a different study has this name here.

        A study that was imported as records has only its sessions here. It differs if any of them was not assigned.
        """
        columns = ("env", "task", "seed", "lang", "feedback")
        assigned = {(f"human:{name}/{row['code']}", *(row[column] for column in columns)) for row in assignments}
        sql = f"SELECT player, {', '.join(columns)} FROM sessions WHERE run = ?"
        played = self._here.query(sql, [studies.run_name(name)])
        return name in studies.names(self._here) or not assigned.issuperset(map(tuple, played))

    def _name_run(self, run: sqlite3.Row) -> None:
        """Chooses a run's local name. An unfinished run whose name has another plan here gets a new name."""
        name = run["name"]
        if local := self._same_run(run):
            self._run_names[name] = local["name"]
            if local["plan"] != run["plan"]:
                self._share_plan(local, run)
            return
        if self._is_local_run(name) and not latest.is_unfinished(self._other, name):
            return
        reserved = [row["name"] for row in self._other.query("SELECT name FROM runs")]
        local_name = self._run_names[name] = _free_name(name, reserved, self._is_local_run)
        self._new_plans.append({**run, "name": local_name})
        if local_name != name:
            warn(f"Run {name} has another plan here, so this one, which is unfinished, is imported as {local_name}.")

    def _same_run(self, run: sqlite3.Row) -> sqlite3.Row | None:
        """Returns the local copy of one of the other's runs, or None.

        Any two of its name, its time and its first plan show that it is the same run: it may have been renamed, or
        started on both machines.
        """
        sql = """SELECT name, plan, name = ?1 AND created = ?2 AS is_same FROM runs
                 WHERE name = ?1 OR created = ?2 ORDER BY created = ?2 DESC"""
        for local in self._here.query(sql, [run["name"], run["created"]]):
            if local["is_same"] or plans.origin(local["plan"]) == plans.origin(run["plan"]):
                return local
        return None

    def _share_plan(self, local: sqlite3.Row, run: sqlite3.Row) -> None:
        """Notes what the other's copy of a run will add to the local one, and tells the user."""
        name, ours, theirs = local["name"], json.loads(local["plan"]), json.loads(run["plan"])
        self._shared_plans.append((name, theirs))
        if joining := [player for player in theirs["players"] if player not in ours["players"]]:
            warn(f"Run {name} gains {', '.join(joining)} from the other database.")
        for player in plans.clashes(ours, theirs):
            self._clashes.add((name, player))
            warn(
                f"{player} has other settings in the other copy of run {name}: its sessions are kept, but not resumed."
            )

    def _is_local_run(self, name: str) -> bool:
        sql = f"SELECT 1 FROM runs WHERE name = ? UNION ALL SELECT 1 {_RUN_SESSIONS} LIMIT 1"
        return bool(self._here.query(sql, [name, name]))

    def _rename_earlier_copies(self, db: "Database") -> None:
        """Gives the new names to sessions that were imported earlier as records, so they are not stored twice."""
        same_codes = all(code == local_code for (_, code), local_code in self._codes.items())
        if same_codes and all(name == local_name for name, local_name in self._run_names.items()):
            return
        for session_id, run, player in self._other.query("SELECT id, run, player FROM sessions"):
            sql = "SELECT number FROM sessions WHERE id = ? AND imported AND run IS ? AND player = ?"
            for (number,) in self._here.query(sql, [session_id, run, player]):
                names = [self._local_run(run), self._local_name(player)]
                if names != [run, player]:
                    db.execute("UPDATE sessions SET run = ?, player = ? WHERE number = ?", [*names, number])
                sql = "SELECT DISTINCT actor FROM attempts JOIN sessions ON session = number WHERE id = ?"
                for (actor,) in self._other.query(sql, [session_id]):
                    if self._local_name(actor) != actor:
                        sql = "UPDATE attempts SET actor = ? WHERE session = ? AND actor = ?"
                        db.execute(sql, [self._local_name(actor), number, actor])

    def _copy_unstored_tries(self, db: "Database") -> None:
        """Copies every unstored try of a person, and each deleted result of a shared run whose cell is empty here."""
        filled = """SELECT 1 FROM sessions WHERE run = :run AND player = :player AND env = :env AND task = :task
                    AND seed = :seed AND level = :level AND surprise IS :surprise AND repetition IS :repetition
                    AND lang = :lang AND feedback = :feedback AND NOT imported"""
        tries = []
        for stored in self._other.query("SELECT * FROM unstored_tries"):
            row = {**stored, "player": self._local_name(stored["player"]), "run": self._run_names.get(stored["run"])}
            is_shared = row["run"] and (row["run"], row["player"]) not in self._clashes
            if Player(row["player"]).is_person or (is_shared and not db.execute(filled, row).fetchall()):
                tries.append(row)
        db.table("unstored_tries").insert_all(tries, ignore=True)

    def _release_unfinished(self, db: "Database") -> None:
        """Marks as imported the local sessions that went further in the other database, so it can replace them."""
        unfinished = f"SELECT id, turns, kos, seconds {_RUN_SESSIONS} AND passed IS NULL AND owner IS NULL"
        went_further = "SELECT 1 FROM sessions WHERE id = ? AND (passed NOT NULL OR (turns, kos, seconds) > (?, ?, ?))"
        for run in set(self._run_names.values()):
            for row in self._here.query(unfinished, [run]):
                if self._other.query(went_further, tuple(row)):
                    db.execute("UPDATE sessions SET imported = 1 WHERE id = ?", [row["id"]])
                    self._released.append(row["id"])

    def _apply_withdrawals(self, db: "Database") -> None:
        """Withdraws here each participant who has withdrawn in the other database."""
        withdrawals = "SELECT code, withdrawn FROM participants WHERE study = ? AND withdrawn NOT NULL"
        for name, local_name in self._study_names.items():
            already_withdrawn = {code for code, _ in self._here.query(withdrawals, [local_name])}
            for other_code, day in self._other.query(withdrawals, [name]):
                code = self._codes[name, other_code]
                if code in already_withdrawn:
                    continue
                if self._here.query("SELECT 1 FROM sessions WHERE player = ?", [f"human:{local_name}/{code}"]):
                    warn(f"{code} has withdrawn from {local_name} in the other database, so is erased here too.")
                studies.remove_participant(db.conn, local_name, code)
                db.table("participants").update((local_name, code), {"withdrawn": day})
            db.table("unstored_tries").delete_where(
                """player IN (SELECT 'human:' || study || '/' || code FROM participants
                              WHERE study = ? AND withdrawn NOT NULL)""",
                [local_name],
            )

    def _imported_run_sessions(self) -> list[str]:
        """Returns the ids of the imported sessions that filled a cell of a shared run in the other database."""
        sql = "SELECT 1 FROM sessions WHERE id = ? AND imported AND run = ?"
        return [
            session_id
            for name, local_name in self._run_names.items()
            for session_id, player in self._other.query(f"SELECT id, player {_RUN_SESSIONS}", [name])
            if (local_name, player) not in self._clashes and self._here.query(sql, [session_id, local_name])
        ]

    def _forget_undone_deletions(self, db: "Database") -> None:
        """Drops the trace of a deleted session that the import has brought back, or it would count as two tries."""
        sql = """DELETE FROM unstored_tries AS tried WHERE run NOT NULL AND EXISTS (
                     SELECT 1 FROM sessions WHERE NOT imported AND (run, player, env, task, seed, started)
                     = (tried.run, tried.player, tried.env, tried.task, tried.seed, tried.at)
                     AND (level, surprise, lang, feedback, repetition)
                     IS (tried.level, tried.surprise, tried.lang, tried.feedback, tried.repetition))"""
        db.execute(sql)

    def _merge_drafts(self, db: "Database") -> None:
        """Keeps an unsent turn only if its session is still at the same point. If both sides have one, ours is kept."""
        set_draft = "UPDATE assignments SET thinking = ?, draft = ? WHERE study = ? AND code = ? AND position = ?"
        for name, local_name in self._study_names.items():
            for row in self._other.query("SELECT * FROM assignments WHERE study = ?", [name]):
                code = self._codes[name, row["code"]]
                progress, key = (
                    _progress(self._here, local_name, code, row["task"]),
                    [local_name, code, row["position"]],
                )
                if progress != self._progress_before[name, row["code"], row["position"]]:
                    db.execute(set_draft, [0, None, *key])
                if progress and progress == _progress(self._other, name, row["code"], row["task"]):
                    db.execute(f"{set_draft} AND NOT thinking AND draft IS NULL", [row["thinking"], row["draft"], *key])

    def _copy_removed_marks(self, db: "Database") -> None:
        """Copies the list of removed marks, except those that still exist here: an import never removes a mark."""
        sql = """INSERT OR IGNORE INTO removed_marks SELECT :session, :mark, :at WHERE NOT EXISTS (
                     SELECT 1 FROM sessions JOIN marks ON session = number
                     WHERE sessions.id = :session AND marks.id = :mark)"""
        for row in self._other.query("SELECT * FROM removed_marks"):
            db.execute(sql, dict(row))

    def _local_run(self, run: str | None) -> str | None:
        return run and self._run_names.get(run, run)

    def _local_player(self, player: Player) -> Player:
        return replace(player, name=self._local_name(player.name)) if player.is_person else player

    def _local_name(self, player: str) -> str:
        """Returns a participant's name here. Any other player keeps their name."""
        for name, local_name in self._study_names.items():
            if player.startswith(prefix := f"human:{name}/"):
                code = player.removeprefix(prefix)
                return f"human:{local_name}/{self._codes.get((name, code), code)}"
        return player


def _free_name(name: str, reserved: list[str], is_taken: Callable[[str], bool]) -> str:
    """Returns `name` or, if that is taken, the first numbered form of it that is neither taken nor reserved."""
    if not is_taken(name):
        return name
    candidates = (f"{name[:_NAME_LENGTH]}-{number}" for number in count(2))
    return next(candidate for candidate in candidates if candidate not in reserved and not is_taken(candidate))


def _progress(store: Store, study: str, code: str, task: str) -> _Progress:
    sql = f"SELECT id, turns, passed IS NULL {_RUN_SESSIONS} AND player = ? AND task = ?"
    params = [studies.run_name(study), f"human:{study}/{code}", task]
    return next((tuple(row) for row in store.query(sql, params)), None)


def _take_cells(connection: sqlite3.Connection, ids: list[str]) -> None:
    """Makes these sessions fill their cells. The unique index skips any whose cell another session fills."""
    with index.ignoring_changes(connection):
        sql = "UPDATE OR IGNORE sessions SET imported = 0 WHERE id = ?"
        connection.executemany(sql, [(session_id,) for session_id in ids])
