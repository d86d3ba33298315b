import re

import pytest

from banco.envs.catalog.registry import worlds
from banco.sessions.players.vendors import VENDORS
from banco.sessions.store.database import Store
from banco.tui.cli import main
from tests import commands
from tests.manual import ROOT
from tests.manual.reader import Reader
from tests.mock_provider import MockProvider, Say
from tests.release.command import fill

PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]


def test_the_command_reference_is_current():
    assert commands.PAGE.read_text("utf-8") == commands.reference(), "run `python -m tests.commands`"


def test_the_command_reference_names_every_flag_of_every_command():
    entries = re.split(r"^- \*\*`", commands.PAGE.read_text("utf-8"), flags=re.MULTILINE)[1:]
    shared = entries[-1].partition("\n## ")[2]
    for (path, command), entry in zip(commands.leaves(main), entries, strict=True):
        flags = {flag for option in commands.options(command) for flag in (*option.opts, *option.secondary_opts)}
        assert entry.startswith(path) and flags <= set(re.findall(r"--?[a-z][a-z-]*", entry + shared)), path


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text("utf-8")):
        target = (ROOT / page).parent / path if path else ROOT / page
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8", "replace"), re.MULTILINE)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)], target


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"]({page})" not in (ROOT / "README.md").read_text("utf-8")] == []


def test_every_picture_is_shown_and_every_file_that_is_named_exists():
    manual = "".join((ROOT / page).read_text("utf-8") for page in PAGES)
    assert {file.name for file in ROOT.glob("docs/pictures/*")} == set(re.findall(r"pictures/([\w.]+)", manual))
    named = re.findall(r"(?<![\w/])(?:envs|graders|sessions|tui|tests)/[\w/.-]*[\w/]", manual)
    assert len(named) > 5 and [name for name in named if not (ROOT / name).exists()] == []


def test_a_cloud_model_is_named_as_the_app_offers_it():
    files = [*(ROOT / page for page in PAGES), *ROOT.glob("tui/**/*.py")]
    clouds = "|".join(name for name, vendor in VENDORS.items() if vendor.needs_key)
    named = {pair for file in files for pair in re.findall(rf"\b({clouds})[:/](\w[\w./-]*\w)", file.read_text("utf-8"))}
    assert named and named <= {(name, vendor.example) for name, vendor in VENDORS.items()}


def model(request):
    """Reads once, and stops. At M8 it also ships an order: the right one only under the manual's set-up."""
    if request.turn == 0:
        return Say(calls=[(request.tools[0], {})])
    if request.turn == 1 and "Miramare" in request.user[0] and "ship_order" in request.tools:
        return Say(calls=[("ship_order", {"order_id": "ORD-106" if "read all" in request.system else "ORD-105"})])
    if request.turn == 1 and "Miramare" in request.user[0]:
        return Say(calls=[("evadi_ordine", {"ordine_id": "ORD-106" if "leggi tutti" in request.system else "ORD-105"})])
    return Say("Fatto.")


SHOWN = {
    "docs/reports.md": ["Italian minus English", "Recovery after the first ko"],
    "README.md": ["Hotel Miramare", "bot:hasty (script)", "Published"],
    "docs/baseline.md": ["Taking part is unpaid.", "P02  en  http://127.0.0.1:"],
    "docs/studies.md": ["P04", "panel"],
    "docs/debugging.md": ["B is better: +100"],
    "docs/debugger.md": ['"forked_at": 1', "B is better: +100"],
    "docs/playing.md": ["Ship the orders", "Evadi gli ordini"],
    "docs/demos.md": ["wrong-order", "▄▄▄", "demos  http://127.0.0.1:"],
    "docs/benchmark.md": ["Ships before it checks the stock", "anthropic:claude-haiku-5-5"],
    "docs/runs.md": ["distinct mistakes", "Ships before it reads the priorities"],
    "docs/publishing.md": ["Published 32 sessions", "Published 4 sessions", "Published 48 sessions"],
    "docs/importing.md": ["non-standard prompt", '"passed": false'],
    "docs/logs.md": ['"passed": true'],
    "docs/worlds.md": ["proved unique"],
    "docs/api-keys.md": ["smol", "haiku"],
    "docs/sharing.md": ["ORD-105", "Leaderboard"],
    "docs/task-files.md": ["solution checked"],
    "docs/database.md": ["short-stock", "ORD-105"],
    "CHANGELOG.md": ["banco.db.format-1.bak", "unearned"],
    "docs/extending.md": ["Sei l'assistente", "36 chiamate"],
    "docs/own-task.md": ["Serve Hotel Miramare", "[[solution]]"],
    "docs/own-world.md": ["bicicletta più urgente", "officina-muto-it"],
}
"""Some of what a page's examples print or draw."""
STORED = {"docs/extending.md": [("inspect:mockllm/model", 7, "finished"), ("python:mio", 0, "finished")]}
AGENT_PAGES = ["docs/own-agent.md", "docs/agents.md"]
"""These pages have tests of their own, because their examples need a model that solves their task."""
EXAMPLES = [
    page
    for page in PAGES
    if re.search(r"^```(?!text)\w", (ROOT / page).read_text("utf-8"), re.MULTILINE) and page not in AGENT_PAGES
]


@pytest.mark.slow
@pytest.mark.parametrize("page", EXAMPLES)
def test_every_example_runs(page, tmp_path, monkeypatch):
    if page == "CHANGELOG.md":
        fill(tmp_path)
    with MockProvider(model) as server:
        shown = Reader(tmp_path, monkeypatch, server).follow((ROOT / page).read_text("utf-8"))
    assert not server.rejections and [text for text in SHOWN[page] if text not in shown] == [], shown
    if page in STORED:
        with Store() as store:
            assert [(log.player.name, log.item.seed, log.end) for log in store.logs()] == STORED[page]


def solver_of_m1(request):
    """Finds the order, and ships the one that it was told of, so it passes only if results really reach it."""
    if request.turn == 0 and "Duomo" in request.user[0]:
        return Say(calls=[("cerca_ordini", {"cliente": "Duomo"})], tokens=(100, 10))
    if request.turn == 1:
        return Say(calls=[("evadi_ordine", {"ordine_id": re.search(r"ORD-\d+", request.results[0])[0]})], tokens=(1, 1))
    return Say("Fatto.", tokens=(1, 1))


def agent_sections():
    """Returns the text under each heading of the pages on agents."""
    pages = "\n".join((ROOT / page).read_text("utf-8") for page in AGENT_PAGES)
    return dict(part.split("\n", 1) for part in re.split(r"^#+ ", pages, flags=re.MULTILINE)[1:])


def follow_own_agent(headings, tmp_path, monkeypatch):
    """Follows those sections of the page, and returns what was shown and the finished sessions."""
    sections = agent_sections()
    with MockProvider(solver_of_m1, only_streams=False) as server:
        shown = Reader(tmp_path, monkeypatch, server).follow("".join(sections[heading] for heading in headings))
    assert not server.rejections
    with Store() as store:
        return shown, [log for log in store.logs() if log.end == "finished"]


AGENT_SECTIONS = {
    "function": [
        "Debug your own agent",
        "Write the agent",
        "Run it",
        "Stop it at the wrong call",
        "Fix it, and prove the fix",
    ],
    "shell": ["Calls from a shell", "Debugging an agent", "Starting the agent yourself", "Running an agent"],
    "loop": ["A plain loop on the openai SDK"],
    "framework": ["An agent framework, over MCP"],
}


def test_every_example_of_an_own_agent_is_in_a_section_that_is_run():
    with_examples = {heading for heading, text in agent_sections().items() if re.search(r"```(?!text)\w", text)}
    assert with_examples == {heading for headings in AGENT_SECTIONS.values() for heading in headings}


def test_the_function_fails_until_it_is_fixed(tmp_path, monkeypatch):
    _, logs = follow_own_agent(AGENT_SECTIONS["function"], tmp_path, monkeypatch)
    assert (len(logs), sum(not log.verdict.passed for log in logs)) == (44, 7)


@pytest.mark.slow
def test_the_shell_agent_passes_in_a_run_that_can_be_resumed(tmp_path, monkeypatch):
    shown, logs = follow_own_agent(AGENT_SECTIONS["shell"], tmp_path, monkeypatch)
    assert [(log.verdict.passed, log.turns[-1].reply.text) for log in logs] == [(True, "Ho evaso ORD-101.")] * 5
    assert "cmd:sh agent.sh" in shown and "export BANCO_SESSION=" in shown


@pytest.mark.slow
def test_the_loop_on_the_openai_sdk_passes_and_reports_its_usage(tmp_path, monkeypatch):
    _, (log,) = follow_own_agent(AGENT_SECTIONS["loop"], tmp_path, monkeypatch)
    assert log.verdict.passed and log.turns[-1].reply.text == "Fatto."
    assert (log.usage.input_tokens, log.usage.output_tokens) == (102, 12)


@pytest.mark.slow
def test_the_agent_framework_passes_over_mcp(tmp_path, monkeypatch):
    _, (log,) = follow_own_agent(AGENT_SECTIONS["framework"], tmp_path, monkeypatch)
    assert log.verdict.passed and log.turns[-1].reply.text == "Fatto."


@pytest.mark.parametrize(
    ("language", "example"),
    [
        ("sh", "banco tasks --nothing\nbanco tasks"),
        ("sh", "banco show nothing | cat"),
        ("sh", "banco run M1 --player local:x --base-url http://127.0.0.1:1/v1"),
        ("sh", "banco run M1 --player bot:noop\n```\n\n```output\npassed 1 of 1"),
        ("python", "assert False"),
        ("toml", "unused = true"),
        ("sql", "SELECT * FROM sessions;"),
        ("yaml", "unknown: language"),
    ],
)
def test_an_example_that_does_not_work_is_noticed(language, example, tmp_path, monkeypatch):
    with MockProvider() as server, pytest.raises(AssertionError):
        Reader(tmp_path, monkeypatch, server).follow(f"Save `x.toml`:\n\n```{language}\n{example}\n```\n")


def test_no_world_is_named_outside_envs():
    names = [
        name for world in worlds() for name in (world.id, *(task.id for task in world.tasks), *world.tools_by_name)
    ]
    named = re.compile(rf"\b({'|'.join(names)})\b")
    sources = [file for folder in ("graders", "sessions", "tui") for file in (ROOT / folder).rglob("*.py")]
    assert len(sources) > 100 and [file for file in sources if named.search(file.read_text("utf-8"))] == []
