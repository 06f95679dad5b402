"""Reading the formats that are made of words, braces and semicolons."""

import re
from typing import NoReturn

from beliefnet.model.errors import FileError

QUOTED = r'"(?:[^"\\]|\\.)*+"'
STAND_IN = "\0"  # followed by a number, in the place of a quoted string
WORD = r"[^\s,;|(){}]+"


class Scanner:
    """A text with its comments blanked and each quoted string replaced by one plain word.

    Patterns can then ignore both. Line breaks are kept, so that errors can give the line.
    """

    def __init__(self, text: str, comment: str) -> None:
        self.position = 0
        self.text = text
        if STAND_IN in text:
            self.fail("this is not text. If it is UTF-16, save it as UTF-8", text.index(STAND_IN))
        self._numbers: dict[str, int] = {}
        if any(opener in text for opener in ('"', "//", "/*", "%", "#")):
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

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Move past the pattern, if it comes next."""
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def expect(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        if not (match := self.take(pattern)):
            rest = self.text[self.position :].lstrip()
            found = f"`{self.unquote(rest[:200].splitlines()[0])[:60]}`" if rest else "the end of the file"
            self.fail(f"expected {what}, but found {found}", len(self.text) - len(rest))
        return match

    def fail(self, cause: str, position: int | None = None) -> NoReturn:
        line = self.text.count("\n", 0, self.position if position is None else position) + 1
        raise FileError(f"line {line}: {cause.removesuffix('.')}.")


def _unescape(quoted: str) -> str:
    return re.sub(r'\\(["\\n])', lambda match: "\n" if match[1] == "n" else match[1], quoted)
