"""What the architecture page says of the layout, where import-linter cannot."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
FILES = [file for folder in ("envs", "graders", "sessions", "tui") for file in (ROOT / folder).rglob("*.py")]


def imports(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]


def test_no_module_imports_itself_by_any_route_even_for_types():
    modules = {
        ".".join(["banco", *file.relative_to(ROOT).with_suffix("").parts]).removesuffix(".__init__"): file
        for file in FILES
    }
    graph = {name: set() for name in modules}
    for name, file in modules.items():
        for node in imports(ast.parse(file.read_bytes())):
            for alias in node.names:
                named = [f"{node.module}.{alias.name}", node.module] if hasattr(node, "module") else [alias.name]
                graph[name].update([module for module in named if module in modules][:1])
    assert sum(map(len, graph.values())) > 500
    TopologicalSorter(graph).prepare()


def test_all_sql_is_in_the_store():
    sql = re.compile(
        r"\b(SELECT .*FROM|DELETE FROM|INSERT INTO|UPDATE \w+ SET|PRAGMA|import sqlite)|store\.(query|rows)\("
    )
    packages = {file.relative_to(ROOT).parts[:2] for file in FILES if sql.search(file.read_text("utf-8"))}
    assert packages == {("sessions", "store")}


def test_the_architecture_page_names_every_package_and_no_other():
    drawing = (ROOT / "docs/architecture.md").read_text("utf-8").split("```")[1]
    packages = {file.relative_to(ROOT).parts[1] for file in FILES if len(file.relative_to(ROOT).parts) > 2}
    assert set(re.findall(r"(\w+)/", drawing)) == packages | {"envs", "graders", "sessions", "tui"}
    assert len(list((ROOT / "sessions").glob("*.py"))) <= 4
