import re
import shlex

import pytest

from banco.envs.catalog.registry import worlds
from banco.tui.cli import main
from tests import commands
from tests.manual import ROOT, blocks

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]


def test_the_command_reference_is_current():
    assert commands.PAGE.read_text("utf-8") == commands.reference(), "run `python -m tests.commands`"


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text("utf-8")):
        target = (ROOT / page).parent / path if path else ROOT / page
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)], target


def test_every_command_in_the_manual_has_the_flags_that_it_is_given():
    scripts = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", "")
    typed = [shlex.split(line, comments=True)[1:] for line in scripts.splitlines() if line.startswith("banco ")]
    assert len(typed) > 20
    for words in typed:
        command = main.commands[words[0]]
        command = command.commands[words[1]] if words[0] == "study" else command
        known = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, words


def test_no_world_is_named_outside_envs():
    names = [
        name for world in worlds() for name in (world.id, *(task.id for task in world.tasks), *world.tools_by_name)
    ]
    named = re.compile(rf"\b({'|'.join(names)})\b")
    sources = [file for folder in ("graders", "sessions", "tui") for file in (ROOT / folder).rglob("*.py")]
    assert len(sources) > 100 and [file for file in sources if named.search(file.read_text("utf-8"))] == []
