"""The report's notes, as a site's visitor reads them."""

import pytest

from banco.tui.output.html.site import addresses
from tests.tui.output.site.crawling import SitePage


@pytest.mark.parametrize("others", [["--lang en"], ["--lang en --feedback cause"], ["--lang en", "--feedback cause"]])
def test_notes_give_their_facts_and_name_no_flag(banco, tmp_path, others):
    for flags in ("--seeds 0-1", "--level 1", *others):
        banco(f"run M1 -p bot:hasty {flags}")
    banco(["report", "--site", str(tmp_path / "site")])
    for address in (addresses.INDEX, addresses.REPORT):
        text = SitePage(tmp_path / "site", address).text
        assert "pools the published tasks with variants." in text and "pools levels 0, 1." in text
        assert "Set apart: 1 in" in text and "by bot:hasty." in text
        assert "--" not in text
