"""A page as its reader gets it."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self._texts = html, [], []
        self.feed(html[html.index("<body>") :])
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self._texts.append("" if tag in ("a", "b", "span", "wbr") else " ")

    def handle_data(self, data):
        self._texts.append(data)

    def part(self, start, end):
        return Page("<body><i " + self.html.partition(start)[2].partition(end)[0])

    def in_order(self, *texts):
        at = 0
        for text in texts:
            assert text in self.text[at:], f"{text!r} does not follow {self.text[:at][-200:]!r}"
            at = self.text.index(text, at) + len(text)

    def assert_stands_alone(self):
        assert not {"script", "img", "link", "iframe", "object", "form"} & dict(self.tags).keys()
        assert not [name for _, attrs in self.tags for name in attrs if name == "src" or name.startswith("on")]
        ids = [f"#{attrs['id']}" for _, attrs in self.tags if "id" in attrs]
        assert len(ids) == len(set(ids))
        assert {attrs["href"] for _, attrs in self.tags if "href" in attrs} <= {*ids, "#closed"}
        assert "url(" not in self.html.replace("url(#", "") and "@import" not in self.html
