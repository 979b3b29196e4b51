"""The `#` lines of Life 1.05, Life 1.06 and macrocell."""

import re

from ..._cells import Cells
from ..._document import Document
from ..._text.lines import Source
from ..comments import comment_text
from .rule_string import RuleString, parse_rule


class HashLines:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._name: str | None = None
        self._comments: list[str] = []
        self._generation = 0
        self._rule_line = 0
        self.rule = RuleString()

    @staticmethod
    def signature(source: Source, pattern: str) -> int | None:
        """Where the text after the line that names the format starts, if there is such a line."""
        found = re.search(rf"^[ \t]*{pattern}.*\n?", source.text, re.IGNORECASE | re.MULTILINE)
        return found.end() if found else None

    def add_all(self, start: int) -> None:
        text = self._source.text
        index = text.count("\n", 0, start)
        while (mark := text.find("#", start)) >= 0:
            index += text.count("\n", start, mark)
            start = self._source.line_end(mark)
            self.add(text[mark:start].rstrip(), index)

    def add(self, line: str, index: int) -> None:
        kind, value = line[1:2].upper(), line[2:].strip()
        if line[2:3].isalpha() and not re.match(r"#R[BS][0-9/]", line, re.IGNORECASE):
            kind = ""  # a word, not a mark
        if kind == "R" or (kind == "N" and not value):
            self.rule, self._rule_line = parse_rule(value, self._source, index), index
        elif kind == "G":
            self._generation = self._source.generation(value, index)
        elif kind == "P":
            raise self._source.line_error(index, "only Life 1.05 has '#P' lines.")
        elif self._name is None and (name := re.match(r"#(?:N|D Name:)[ \t](.+)", line)):
            self._name = name[1].strip()
        else:
            self._comments.append(comment_text(line))

    def document(self, cells: Cells) -> Document:
        document = Document(
            cells, generation=self._generation, name=self._name, comments=tuple(self._comments)
        )
        return self.rule.applied(document, self._source, self._rule_line)
