"""A site's folder keeps what its author put there, and is mended after a build that did not finish."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pytest

from banco.envs.contract.errors import BancoError
from banco.tui.output.html.site import folder as site_folder
from banco.tui.output.html.site.folder import MANIFEST, WORKSPACE, replacing
from tests.tui.output.site.crawling import files


def build(folder, *addresses):
    with replacing(folder) as draft:
        for address in addresses:
            put(draft / address, "Banco's")


def put(file, text="mine"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@pytest.mark.parametrize("name", ["index.html", ".git/HEAD", "notes/a.txt"])
def test_a_folder_that_banco_did_not_make_is_left_alone(tmp_path, name):
    put(tmp_path / "site" / name)
    with pytest.raises(BancoError, match="not a site that Banco made"):
        build(tmp_path / "site", "index.html")
    assert files(tmp_path / "site") == {name} and (tmp_path / "site" / name).read_text() == "mine"
    with pytest.raises(BancoError, match="is not a folder"):
        build(tmp_path / "site" / name, "index.html")


def test_a_rebuild_deletes_its_old_files_and_keeps_the_authors(tmp_path):
    build(site := tmp_path / "site", "index.html", "a/old.html", "b/c/old.html")
    for name in (mine := {"CNAME", ".git/HEAD", "a/mine.html"}):
        put(site / name)
    build(site, "index.html")
    assert files(site) == {MANIFEST, "index.html", *mine} and not (site / "b").exists()
    for wanted in ("a/mine.html", "a/mine.html/page.html"):
        with pytest.raises(BancoError, match="html, which Banco did not write"):
            build(site, wanted)
    assert files(site) == {MANIFEST, "index.html", *mine} and (site / "a/mine.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["a", WORKSPACE, MANIFEST])
@pytest.mark.parametrize("address", ["a/page.html", "index.html"])
def test_a_link_out_of_the_folder_is_not_followed(tmp_path, name, address):
    build(site := tmp_path / "site", "a/page.html")
    put(tmp_path / "outside/page.html")
    if (site / name).exists():
        (site / name).rename(tmp_path / "moved")
    (site / name).symlink_to(tmp_path / "outside")
    with pytest.raises(BancoError, match="is a link"):
        build(site, address)
    assert files(tmp_path / "outside") == {"page.html"} and (tmp_path / "outside/page.html").read_text() == "mine"


def test_a_link_that_is_not_symbolic_is_not_followed(tmp_path, monkeypatch):
    """This is how Python sees a junction on Windows."""
    build(site := tmp_path / "site", "a/page.html")
    (site / "a").rename(tmp_path / "outside")
    (site / "a").symlink_to(tmp_path / "outside")
    monkeypatch.setattr(Path, "is_symlink", lambda _: False)
    with pytest.raises(BancoError, match="is a link"):
        build(site, "index.html")
    assert files(tmp_path / "outside") == {"page.html"}


def test_a_folder_that_the_finder_has_opened_is_still_empty(tmp_path):
    put(tmp_path / "site/.DS_Store")
    build(tmp_path / "site", "index.html")
    assert files(tmp_path / "site") == {MANIFEST, ".DS_Store", "index.html"}


def test_a_page_that_another_program_holds_is_named_and_keeps_no_old_page(tmp_path, monkeypatch):
    build(site := tmp_path / "site", "index.html", "a/withdrawn.html")
    replace = os.replace

    def refuse_as_windows_does(source, target):
        if Path(target).name == "index.html":
            raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse_as_windows_does)
    with pytest.raises(BancoError, match=r"site/index.html: Access is denied. Close any program"):
        build(site, "index.html")
    assert files(site) == {MANIFEST, "index.html"}


def test_neither_a_linked_page_nor_an_edited_manifest_reaches_other_files(tmp_path):
    build(site := tmp_path / "site", "index.html")
    for file in (others := [tmp_path / "outside.txt", site / ".git/HEAD"]):
        put(file)
    (site / "index.html").unlink()
    (site / "index.html").symlink_to(others[0])
    put(site / MANIFEST, f"index.html\r\n../outside.txt\r\na/../../outside.txt\r\n{others[0]}\r\n.git/HEAD\r\n")
    build(site, "index.html")
    assert [file.read_text() for file in others] == ["mine", "mine"] and (site / "index.html").read_text() == "Banco's"


def test_two_builds_cannot_share_a_folder(tmp_path):
    with replacing(site := tmp_path / "site") as draft:
        put(draft / "index.html")
        with pytest.raises(BancoError, match="Another Banco"):
            build(site, "other.html")
    assert files(site) == {MANIFEST, "index.html"}


def test_a_full_disk_leaves_the_old_site(tmp_path):
    build(site := tmp_path / "site", "index.html")
    with pytest.raises(BancoError, match="No space left"), replacing(site) as draft:
        put(draft / "index.html", "half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert files(site) == {MANIFEST, "index.html"} and (site / "index.html").read_text() == "Banco's"


@pytest.mark.parametrize("before", [[], ["index.html", "a/old.html"]])
def test_the_next_build_mends_one_that_was_killed_at_any_step(tmp_path, monkeypatch, before):
    if before:
        build(tmp_path / "site", *before)
    numbers, replace = itertools.count(), os.replace

    def copy_as_a_kill_would_leave_it(*paths):
        shutil.copytree(tmp_path / "site", tmp_path / f"killed-{next(numbers)}")
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(site_folder.os, "replace", copy_as_a_kill_would_leave_it)
        build(tmp_path / "site", "index.html", "a/withdrawn.html", "b/kept.html")
    copies = list(tmp_path.glob("killed-*"))
    assert len(copies) == 5
    for copy in copies:
        build(copy, "index.html", "b/kept.html")
        assert files(copy) == {MANIFEST, "index.html", "b/kept.html"}
