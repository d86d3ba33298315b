"""Reads a site from its index, as a visitor's browser would."""

import posixpath
import re
from collections import deque
from html.parser import HTMLParser
from urllib.parse import unquote


class SitePage(HTMLParser):
    """`links` has the address, the fragment and the text of each link."""

    def __init__(self, folder, address):
        super().__init__()
        self.address, self.html = address, (folder / address).read_text("utf-8")
        self.links, self.fetched, self.ids, self._texts, self._open = [], [], [], [], None
        self.feed(self.html)
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.ids += [attrs["id"]] if "id" in attrs else []
        self._texts.append("" if tag in ("a", "b", "span", "i") else " ")
        if tag == "a":
            self._open = attrs["href"], len(self._texts)
        elif (target := attrs.get("href") or attrs.get("src")) and target != "data:,":
            self.fetched.append(self._resolve(target)[0])

    def handle_endtag(self, tag):
        if tag == "a":
            target, start = self._open
            self.links.append((*self._resolve(target), " ".join("".join(self._texts[start:]).split())))

    def handle_data(self, data):
        self._texts.append(data)

    def _resolve(self, target):
        path, _, fragment = target.partition("#")
        if ":" in path or path.startswith("/"):
            return path, fragment
        address = posixpath.normpath(posixpath.join(posixpath.dirname(self.address), unquote(path)))
        return address if path else self.address, fragment

    def links_to(self, prefix):
        return [(address, text) for address, _, text in self.links if address.startswith(prefix)]


def files(folder):
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}


def crawl(folder):
    """Returns every page that can be reached, by its address. No link may be broken, or leave the folder."""
    present, pages, waiting = files(folder), {}, deque(["index.html"])
    while waiting:
        if (address := waiting.popleft()) not in pages:
            page = pages[address] = SitePage(folder, address)
            targets = {*page.fetched, *(target for target, _, _ in page.links)}
            assert targets <= present, (address, targets - present)
            assert len(page.ids) == len(set(page.ids)), address
            waiting += [target for target in targets if target.endswith(".html")]
    for page in pages.values():
        for target, fragment, _ in page.links:
            assert not fragment or fragment in pages[target].ids, (page.address, target, fragment)
    return pages


def listed(pages, address):
    """Returns the ids in a list of sessions, using only the pages that its first one links to."""
    parts = dict.fromkeys([address, *(target for target, _ in pages[address].links_to("lists/"))])
    ids = [text for part in parts for _, text in pages[part].links_to("sessions/")]
    assert len(set(ids)) == len(ids) == int(re.search(r"([\d,]+) sessions?:", pages[address].text)[1].replace(",", ""))
    return set(ids)
