"""What a reader and a runner would make of our text."""

import re
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import strategies as st

_PIECES = [
    *"`|\\*_~[]()<>&#@:!$-+=.'\"{}^ \t\n\r",
    *["\x00", "\x1b[2J", "\x85", "\u2028", "\u202e", "\ufffe", "\u200d", "é", "日本", "😀", "word", "12"],
    *["@octocat", "@org/team", "#12", "GH-7", "a/b#3", "deadbeef", "1234567", ":tada:", "$x$", "&#64;me"],
    *["https://a.example/x", "www.a.example", "www.", "me@a.example", "![i](//a.example/i.png)", "[^1]"],
    *[
        "<img src=x>",
        "</details>",
        "</summary>",
        "</table>",
        "<!--",
        "]]>",
        "```",
        "~~~",
        "`" * 90,
        "`" * 300,
    ],
    *["\n\n", "\n# ", "\n- ", "\n1. ", "1)", "\n---\n", "\n> [!NOTE]\n", "\\|", "    ", "[a]: //a.example"],
    *["::error::x", "\n::add-mask::x", "\r::stop-commands::x", "##[error]x", "#\u200d#[group]", "#[", "##"],
]
awkward_text = st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), min_size=1, max_size=12).map("".join)

# What GitHub acts on after rendering, anywhere but in code.
ACTIVE = re.compile(r"@|#\d|\bGH-\d|\b[0-9a-f]{7,40}\b|://|www\.|:[\w+-]+:|\$[^$\s]*\$", re.I | re.ASCII)


def has_workflow_command(text):
    """As a runner reads a log, supposing that it passes over every invisible character."""
    visible = re.sub(r"[\u200b-\u200f\xad\u2060\ufeff]", "", text)
    return "##[" in visible or any(line.lstrip().startswith("::") for line in re.split(r"[\r\n]", visible))


class Page(HTMLParser):
    """Markdown as GitHub's parser renders it, with raw HTML left in."""

    def __init__(self, markdown):
        super().__init__()
        self.text = self.unfolded = self.outside_code = ""
        self.layout, self.links, self._open = [], [], []
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE))
        assert not self._open

    def handle_starttag(self, tag, attributes):
        if tag == "br":
            return self.handle_data("\n")
        self._open.append(tag)
        if tag == "a":
            self.links.append(dict(attributes)["href"])
        if tag != "code":
            self.layout.append(tag)
        return None

    def handle_endtag(self, tag):
        if tag != "br":
            assert self._open.pop() == tag
            self.outside_code += " "

    def handle_comment(self, data):
        self.layout.append("comment")

    def handle_data(self, data):
        self.text += data
        if "details" not in self._open or "summary" in self._open:
            self.unfolded += data
        if "code" not in self._open:
            self.outside_code += data
