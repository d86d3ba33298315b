"""A site's pages, links and figures."""

import gzip
import re

import pytest

from banco.sessions.studies.participation import Participation
from banco.tui.output.html.site import addresses, introduction, list_pages
from tests.tui.output.site.crawling import SitePage, crawl, files, listed


@pytest.fixture
def site(banco, tmp_path):
    banco("run M1 M8 -p bot:hasty -p bot:oracle --twins --reps 2 --name prima")
    banco(["report", "--site", str(tmp_path / "site")])
    return tmp_path / "site"


def test_every_figure_leads_to_exactly_its_sessions(banco, records, store, tmp_path, monkeypatch):
    monkeypatch.setattr(list_pages, "PAGE_SIZE", 3)
    banco("run M1 M8 G8 -p bot:hasty -p bot:oracle --twins --seeds 0-1 --reps 2")
    banco("run M1 M8 G8 -p bot:hasty --seeds 0-1 --lang en")
    banco(["report", "--site", str(tmp_path / "site")])
    pages, logs = crawl(tmp_path / "site"), {log.id: log for log in store.logs()}
    assert set(pages) == {name for name in files(tmp_path / "site") if name.endswith(".html")}
    assert "banco replay" not in pages[addresses.INDEX].text + pages[addresses.REPORT].text

    def ids(player, task=None, mute=False, lang="it"):
        return {
            log.id
            for log in logs.values()
            if (log.player.name, log.item.mute, log.item.lang) == (player, mute, lang) and task in (None, log.item.task)
        }

    def lists_on(address):
        return [listed(pages, target) for target, _ in pages[address].links_to("lists/")]

    tallies = 0
    for address, page in pages.items():
        for target, text in page.links_to("lists/") if not address.startswith("lists/") else []:
            behind = listed(pages, target)
            if (match := re.fullmatch(r"(\d+)/(\d+)", text)) and address != addresses.REPORT:
                assert (sum(logs[one].outcome for one in behind), len(behind)) == tuple(map(int, match.groups()))
                tallies += 1
            elif match := re.fullmatch(r"(\d+) sessions?", text):
                assert len(behind) == int(match[1]), (address, text)
    assert tallies > 30
    for player in ("bot:hasty", "bot:oracle"):
        for mute in (False, True):
            for address in (addresses.INDEX, addresses.REPORT, addresses.player(player)):
                assert ids(player, mute=mute) in lists_on(address) and ids(player, "M8", mute) in lists_on(address)
            assert ids(player, "M8", mute) in lists_on(addresses.task("magazzino-it", "M8"))
    assert ids("bot:hasty", "M8", lang="en") in lists_on(addresses.task("magazzino-it", "M8"))
    mistakes = records("report --json")[0]["mistakes"]
    assert mistakes
    for mistake in mistakes:
        assert set(mistake["sessions"]) in lists_on(addresses.task(mistake["world"], mistake["task"]))
    assert all(
        one in pages[addresses.session(one)].html or "refresh" in pages[addresses.session(one)].html for one in logs
    )
    assert max(len(page.links_to("sessions/")) for address, page in pages.items() if address.startswith("lists/")) == 3


def test_a_figure_that_counts_part_of_a_group_lists_only_that_part(banco, store, tmp_path):
    banco("run M1 M8 -p bot:hasty --paired --feedback full,cause,none --name paired")
    paired = {log.id for log in store.logs() if log.item.task == "M8" and log.item.feedback == "full"}
    banco("run M1 M8 -p bot:hasty --feedback full,cause,none --name apart")
    banco("run M8 -p bot:hasty --level 1 --name levels")
    banco(["report", "--site", str(tmp_path / "site")])
    pages = crawl(tmp_path / "site")
    assert paired in [listed(pages, target) for target, _ in pages[addresses.REPORT].links_to("lists/")]


def test_worlds_tasks_and_demos_explain_themselves(site):
    task = SitePage(site, "tasks/magazzino-it/m8.html")
    for text in (
        "In English",
        "Evadi gli ordini",
        "wrong-order",
        "the right answer",
        "0/2",
        "2/2",
        "a typical session",
    ):
        assert text in task.text
    assert '<figure class="picture"' in task.html and "not read" not in task.text
    assert ("demos/en/m8/1.html", "See it step by step →") in task.links_to("d")
    world = SitePage(site, "worlds/magazzino-it.html")
    assert "Sei l'assistente" in world.text and "evadi_ordine · changes the world" in world.text
    assert '<figure class="picture"' in world.html
    slide = SitePage(site, "demos/en/m8/1.html")
    assert "Try it" not in slide.text and slide.fetched == ["style.css", "demos/keys.js"]


def test_selectors_limit_the_whole_site(banco, site):
    banco(["report", "M8", "--player", "bot:hasty", "--site", str(site), "--title", "Mine"])
    pages = crawl(site)
    assert "limited to M8, bot:hasty" in pages[addresses.INDEX].text
    assert [name for name in files(site) if "m1" in re.split(r"[/.]", name) or "oracle" in name] == []
    assert not any("bot:oracle" in page.text for page in pages.values())
    assert len(list(site.glob("sessions/*"))) == 4


def test_a_site_with_its_own_title_still_names_its_language(banco, tmp_path):
    banco("run M7 -p bot:oracle --lang en")
    banco(["report", "M7", "--lang", "en", "--site", str(tmp_path / "en"), "--title", "Mine"])
    assert "limited to M7, in English" in SitePage(tmp_path / "en", "index.html").text


def test_addresses_survive_a_new_player_and_more_repetitions(banco, site):
    before = files(site)
    titles = {
        name: re.search("<h1>(.*)</h1>", (site / name).read_text("utf-8"))[1] for name in before if "lists/" in name
    }
    banco("run M1 M8 -p bot:shortcut -p bot:hasty --twins")
    banco(["report", "--site", str(site)])
    assert before < files(site)
    assert all(f"<h1>{title}</h1>" in (site / name).read_text("utf-8") for name, title in titles.items())


def test_a_deleted_session_is_gone_after_a_rebuild(banco, store, site):
    gone = next(log.id for log in store.logs() if not log.outcome)
    banco(f"delete {gone} --yes")
    banco(["report", "--site", str(site)])
    assert_no_trace(site, gone)


def assert_no_trace(site, gone):
    crawl(site)
    for name in files(site):
        content = (site / name).read_bytes()
        assert gone not in name and gone.encode() not in (gzip.decompress(content) if name.endswith(".gz") else content)


def test_a_withdrawn_participant_is_gone_after_a_rebuild(banco, pilot, tmp_path):
    participation = Participation(pilot, "pilota", "P01")
    participation.consent()
    theirs = participation.open_task().log.id
    participation.play([], "Fatto.")
    banco(["report", "--site", str(tmp_path / "site")])
    assert addresses.session(theirs) in crawl(tmp_path / "site")
    banco("study withdraw pilota P01 --yes")
    banco(["report", "--site", str(tmp_path / "site")])
    assert_no_trace(tmp_path / "site", theirs)


def test_an_empty_database_gives_a_whole_site(banco, store, tmp_path):
    assert "Published 0 sessions" in banco(["report", "--site", str(tmp_path / "site")]).stderr
    assert "demos/en/index.html" in crawl(tmp_path / "site")


def test_the_title_and_the_introduction_stay_text(banco, site, tmp_path):
    text = "# Perché\r\n\r\n**Ours**, [here](https://example.org). <script>alert(1)</script> [x](javascript:alert(1))"
    (tmp_path / "intro.md").write_bytes(text.encode("utf-8-sig"))
    banco(["report", "--site", str(site), "--title", "<b>Mine</b> & co", "--intro", str(tmp_path / "intro.md")])
    index = SitePage(site, "index.html")
    assert "<h2>Perché</h2>" in index.html and "<strong>Ours</strong>" in index.html
    assert "<script>alert(1)</script> [x](javascript:alert(1))" in index.text and "<script" not in index.html
    assert ("https://example.org", "here") in index.links_to("https:")
    for address in ("index.html", "demos/en/m8/1.html", "tasks/magazzino-it/m8.html", "downloads.html"):
        assert "<b>Mine</b> & co" in SitePage(site, address).text


def test_only_the_authors_own_images_are_shown():
    html = introduction.as_html("![far](https://example.org/a.png) ![also](//example.org/a.png) ![near](logo.png)")
    assert html == '<p>far also <img src="logo.png" alt="near" /></p>\n'


@pytest.mark.parametrize(
    "content, error",
    [(None, "Cannot read"), ("è".encode("utf-16"), "UTF-8"), (b"a\0b\0", "UTF-8"), (b"a" * 100_001, "Shorten")],
    ids=["missing", "utf-16", "no-mark", "long"],
)
def test_a_bad_introduction_is_refused_before_anything_is_written(banco, store, tmp_path, content, error):
    if content:
        (tmp_path / "intro.md").write_bytes(content)
    assert error in banco(["report", "--site", str(tmp_path / "site"), "--intro", str(tmp_path / "intro.md")], 2).stderr
    assert not (tmp_path / "site").exists()


def test_a_mistaken_command_changes_nothing(banco, site, tmp_path):
    before = files(site)
    assert "no database" in banco(["report", "--site", str(site), "--db", str(tmp_path / "typo.db")], 1).stderr
    assert "A site is HTML" in banco(["report", "--site", str(site), "--json"], 2).stderr
    assert files(site) == before
    assert "--site DIR" in banco("report --title Mine", 2).stderr


def test_names_never_share_a_file_on_any_system():
    names = [
        "m8",
        "M8",
        "a/b",
        "a-b",
        "a_b",
        "a:b",
        "..",
        "",
        "con",
        "CON",
        "index",
        "é",
        "É",
        "ß",
        "ss",
        "SS",
        "\ud800",
    ]
    names += ["x" * 300, "x" * 301, "a.", "a "]
    for address_of in (addresses.player, addresses.world, lambda name: addresses.task("w", name)):
        stems = [address_of(name).rpartition("/")[2].removesuffix(".html") for name in names]
        assert len(set(stems)) == len(names) and not {"con", "index"} & set(stems)
        assert all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", stem) for stem in stems)
