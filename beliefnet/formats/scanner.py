"""Reading the formats that are made of words, braces and semicolons."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NoReturn

from beliefnet.formats.draft_nodes import fault, tokens

QUOTED = r'"(?:[^"\\]++|\\.)*+"'
STAND_IN = "\0"  # followed by a number, in the place of a quoted string
C_COMMENT = r"(?<!:)//[^\n]*|/\*.*?(?:\*/|\Z)"
STATEMENT = re.compile(r"\s*+([^{};=]*+)(?:=([^{};]*+))?([{};]|\Z)")
EQUALS_OR_BRACKET = re.compile(r"[()]|(?<![=!<>])=(?!=)")
DEEPEST = 50


def split_words(text: str) -> list[str]:
    for mark in ",;|(){}":
        if mark in text:
            text = text.replace(mark, " ")
    return text.split()


@dataclass
class Section:
    """`heading { key = value; … }`, which may hold further sections. Keys are in lower case."""

    heading: str
    line: int
    fields: dict[str, str] = field(default_factory=dict)
    sections: list["Section"] = field(default_factory=list)

    @property
    def keyword(self) -> str:
        return "".join(split_words(self.heading)[:1]).lower()


class Scanner:
    """A text with its comments blanked and each quoted string replaced by one plain word.

    Patterns can then ignore both. Line breaks are kept, so that errors can give the line.
    """

    def __init__(self, text: str, comment: str) -> None:
        self.position = 0
        self.text = text
        self._counted = 0, 1  # a position, and its line
        if STAND_IN in text:
            self.fail("this is not text. If it is UTF-16, save it as UTF-8", text.index(STAND_IN))
        self._numbers: dict[str, int] = {}
        if '"' in text or "%" in text or ("/" in text and ("//" in text or "/*" in text)):  # one letter is found fast
            self.text = re.sub(f'{QUOTED}|"|{comment}', self._mask, text, flags=re.DOTALL)
        self._strings = list(self._numbers)

    def _mask(self, match: re.Match[str]) -> str:
        found = match[0]
        if found == '"':
            self.fail("a quotation mark is never closed", match.start())
        word = f"{STAND_IN}{self._numbers.setdefault(found[1:-1], len(self._numbers))}" if found[0] == '"' else ""
        return f" {word} " + "\n" * found.count("\n")

    def unquote(self, words: str) -> str:
        """Return the text that a word or words stand for."""
        if STAND_IN not in words:
            return words.strip()
        return re.sub(rf"{STAND_IN}(\d+)", lambda match: _unescape(self._strings[int(match[1])]), words.strip())

    def words(self, listed: str) -> list[str]:
        words = split_words(listed)
        return list(map(self.unquote, words)) if STAND_IN in listed else words

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Move past the pattern, if it comes next."""
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def expect(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        if not (match := pattern.match(self.text, self.position)):
            self.fail_for_lack_of(what)
        self.position = match.end()
        return match

    def fail_for_lack_of(self, what: str) -> NoReturn:
        rest = self.text[self.position :].lstrip()
        found = f"`{self.unquote(rest[:200].splitlines()[0])[:60]}`" if rest else "the end of the file"
        self.fail(f"expected {what}, but found {found}", len(self.text) - len(rest))

    def take_body(self) -> str | None:
        """Move past the next `}` and any `;` after it, if no `{` comes first, and return what was before it."""
        end = self.text.find("}", self.position)
        if end < 0 or "{" in (body := self.text[self.position : end]):
            return None
        self.position = end + (2 if self.text.startswith(";", end + 1) else 1)
        return body

    def unread(self, fields: dict[str, str], understood: re.Pattern[str], owner: str) -> Iterator[tuple[str, str]]:
        """Yield each other key that holds something, with the name of what it belongs to."""
        for key, value in fields.items():
            if not understood.fullmatch(key) and any(self.words(value)):
                yield f"`{self.unquote(key)}`", owner

    def sections(self, single: Collection[str] = ()) -> list[Section]:
        """Read the whole text as sections, in which no key in `single` may have two values."""
        open_sections = [Section("", 1)]
        while True:
            statement = self.expect(STATEMENT, "one `key = value;`")
            words, value, ending = statement.groups()
            if value and "=" in value and _runs_on(value):
                self.fail("expected one `key = value;`, but found two. Is a semicolon missing?", statement.start(1))
            if ending == "{":
                if len(open_sections) > DEEPEST:
                    self.fail(f"braces are nested more than {DEEPEST} deep")
                open_sections[-1].sections.append(Section(words, self.line(statement.start(1))))
                open_sections.append(open_sections[-1].sections[-1])
                continue
            if not ending and len(open_sections) > 1:
                self.fail(f"the file ends inside `{self.unquote(open_sections[-1].heading)[:60]}`. Is it cut short?")
            if value is not None and len(open_sections) > 1:
                key, fields = words.strip().lower(), open_sections[-1].fields
                if key in fields and key in single and tokens(fields[key]) != tokens(value):
                    self.fail(f"`{key}` is given twice, with different values", statement.start(1))
                fields[key] = value
            elif words.strip():
                self.fail(f"`{self.unquote(words)[:60]}` is neither `key = value;` nor a section", statement.start(1))
            if not ending:
                return open_sections[0].sections
            if ending == "}" and not open_sections.pop().heading and not open_sections:
                self.fail("this `}` closes nothing")

    def line(self, position: int | None = None) -> int:
        """Count on from the last place counted, so that a whole file takes one pass."""
        position = self.position if position is None else position
        known, line = self._counted if position >= self._counted[0] else (0, 1)
        line += self.text.count("\n", known, position)
        self._counted = position, line
        return line

    def fail(self, cause: str, position: int | None = None) -> NoReturn:
        raise fault(self.line(position), cause)


def _runs_on(value: str) -> bool:
    """Say whether a value holds the next statement's `=`, as against a comparison in an expression."""
    depth = 0
    for sign in EQUALS_OR_BRACKET.findall(value):
        if sign == "=" and depth <= 0:
            return True
        depth += (sign == "(") - (sign == ")")
    return False


def _unescape(quoted: str) -> str:
    """Netica also continues a string on the next line after a backslash, and may mark where it resumes with a bar."""
    return re.sub(
        r'\\(["\\n]|\n[ \t]*(?:\\\|)?)', lambda match: {"n": "\n", '"': '"', "\\": "\\"}.get(match[1], ""), quoted
    )


def quoted(text: str) -> str:
    """Write a string, without the characters that not every program can escape."""
    return '"' + re.sub(r"[\x00-\x1f\\]", " ", text).replace('"', "'") + '"'
