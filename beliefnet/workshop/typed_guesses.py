"""Reading a guess as people type it: in figures or words, with units, and on a phone's keyboard."""

import re
import unicodedata

from beliefnet.model.errors import BeliefNetError, QuestionError
from beliefnet.model.odds import read_number, read_probability

LONGEST_GUESS = 300
LOOKALIKES = str.maketrans("−–—‐‑∶⁄∕÷’‘٪٫٬。·∼≈", "-----:///''%.'..~~")  # noqa: RUF001
HEDGE = r"^(?:(?:about|around|roughly|maybe|approximately|approx\.?|~) ?)+| (?:or so)$"
CURRENCY = r"(?:us|[ac])?\$|dollars?|bucks?|euros?|pounds?|quid|francs?|rupees?|yen|usd|eur|gbp|chf|cad|aud|inr|jpy|kr"
UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SMALL = {word: n for n, word in enumerate(f"{UNITS} seventeen eighteen nineteen".split())} | {"nothing": 0, "a": 1}
ROUND = {word: 10 * n for n, word in enumerate(TENS.split(), start=2)}
SCALES = {"billion": 1e9, "bn": 1e9, "million": 1e6, "m": 1e6, "thousand": 1e3, "k": 1e3, "hundred": 1e2}
PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "tenth": 10}
EVEN_ODDS = ("half", "even", "evens", "even odds", "50-50", "fifty-fifty", "fifty fifty")


def refuse_long(typed: str) -> None:
    if len(typed) > LONGEST_GUESS:
        raise QuestionError(f"That is too long for a guess, which has at most {LONGEST_GUESS} characters.")


def _plain(typed: str) -> str:
    """Return a guess in lower case and a keyboard's plainest signs, without hedges or a closing full stop."""
    refuse_long(typed)

    def plain(sign: str) -> str:
        kind, simpler = unicodedata.category(sign), unicodedata.normalize("NFKC", sign)
        if kind == "No":  # so that 1½ never becomes 11/2, nor 10² 102
            return f" {simpler}" if "\N{FRACTION SLASH}" in simpler else sign
        return {"Cf": "", "Sc": "$", "Nd": str(unicodedata.decimal(sign, 0))}.get(kind, simpler)

    text = " ".join("".join(map(plain, typed)).translate(LOOKALIKES).lower().split())
    if not (text := re.sub(HEDGE, "", text.rstrip(".!? "))):
        raise QuestionError("Type a number as your guess.")
    if re.match(r"[<>≤≥]|(less|more) than |under |over |at (least|most) ", text):
        raise QuestionError(f"'{typed.strip()}' is a limit. Give the one figure that is your best guess.")
    return text


def _number(text: str) -> float:
    """Read figures or words. A comma before exactly three digits marks thousands, unless it follows a lone zero."""
    text = text.strip()
    for word, scale in SCALES.items():
        ending = "(?: and)?(?: (.+))?" if len(word) > 2 else "()"
        if parts := re.fullmatch(rf"(.+?)(?:(?<=\d)| ){word}{ending}", text):
            rest = _number(parts[2]) if parts[2] else 0
            if 0 <= rest < scale:
                return read_number(_number(parts[1]) * scale + rest)
    tens, _, units = text.replace("-", " ").partition(" ")
    if tens in ROUND and (not units or (units != "a" and 0 < SMALL.get(units, 0) < 10)):
        return ROUND[tens] + SMALL.get(units, 0)
    if text in SMALL:
        return SMALL[text]
    grouped = re.fullmatch(r"-?[1-9]\d{0,2}([ ,'.])\d{3}((?:\1\d{3})*(?:(?!\1)[.,]\d+)?)", text)
    if grouped and (grouped[1] != "." or grouped[2]):  # 1.500 is one and a half
        text = text.replace(grouped[1], "")
    return read_number(text)


def _is_number(text: str) -> bool:
    try:
        _number(text)
    except BeliefNetError:
        return False
    return text != "a"


def _refuse_range(text: str, typed: str, advice: str = "") -> None:
    bare = re.sub(rf"%|{CURRENCY}|^between |^from ", "", text)
    ends = re.split(r" to | or | and |(?<=[\d k])-", bare)
    if len(ends) == 2 and all(map(_is_number, ends)) and not _is_number(bare):
        raise QuestionError(f"'{typed.strip()}' reads as a range. Give the one figure that is your best guess.{advice}")


def _odds(text: str) -> float | None:
    """Read odds, which are for the claim unless they say "against". Return None for anything else."""
    marked = re.sub(r"^odds (?:of )?| odds\b", "", text)
    side = re.search(r" (against|on|for|in favou?r)$", marked)
    marked = marked[: side.start()] if side else marked
    said_to_be_odds = marked != text
    terms = re.split(r":| ?-?to-? ?|[/-]" if said_to_be_odds else r":| ?-?to-? ?", marked)
    if len(terms) != 2 or not all(map(_is_number, terms)):
        return None
    first, second = map(_number, terms)
    if not said_to_be_odds and ":" not in text:
        could_be_percentages = 10 <= first < second <= 100 and first + second != 100
        if could_be_percentages or 0 <= first < second < 1:
            raise QuestionError(
                f"'{text}' could be odds or a range. For odds, write {first:g}:{second:g}. Or give one figure."
            )
    if side and side[1] == "against":
        first, second = second, first
    return read_probability(f"{first:.17g}:{second:.17g}")


def read_chance(typed: str) -> float:
    """Read a guess at a probability.

    >>> [read_chance(typed) for typed in ("25%", "one in four", "1 to 3", "3 to 1 against")]
    [0.25, 0.25, 0.25, 0.25]
    """
    text = re.sub(r" ?(per ?cent|pct)\b", "%", _plain(typed))
    text = re.sub(r"^(?:an? )?(.+?) (?:chances?|likely)\b", r"\1", text)
    if text in EVEN_ODDS:
        return 0.5
    if text in ("1", "one", "a"):
        raise QuestionError("Write 1% or 100%, whichever you mean.")
    if (parts := re.fullmatch(r"(\d+) ?/ ?(\d+)", text)) and int(parts[1]) + int(parts[2]) == 100:
        raise QuestionError(f"If you mean odds, write {parts[1]}:{parts[2]}. If a fraction, write it as a percentage.")
    if (chance := _odds(text)) is not None:
        return chance
    _refuse_range(text, typed, "" if "%" in text else " For odds, write a colon, as in 1:6.")
    if parts := re.fullmatch(rf"(\w+)[ -]({'|'.join(PARTS)})s?", text):
        text = f"{SMALL.get(parts[1], parts[1])}/{PARTS[parts[2]]}"
    if len(terms := re.split(r"/|[ -]in[ -]| out of ", text)) == 2 and all(map(_is_number, terms)):
        text = "/".join(f"{_number(term):.17g}" for term in terms)
    elif text.count("%") == 1 and _is_number(figure := re.sub("^%|%$", "", text)):
        # No chance is thousands of percent, so here a comma marks decimals.
        text = f"{_number(figure.replace(',', '.'))!r}".removesuffix(".0") + "%"
    elif text == "half a%":
        return 0.005
    elif text in ("zero", "nothing"):
        return 0.0
    elif _is_number(text) and not re.search(r"\d", text):
        raise QuestionError(f"'{text}' is not a number between 0 and 1. For a percentage, write '{text} percent'.")
    return read_probability(text)


def read_amount(typed: str) -> float:
    """Read a guess at an amount, with or without its currency.

    >>> [read_amount(typed) for typed in ("1,500", "€1 500", "1.5k", "1500 dollars")]
    [1500.0, 1500.0, 1500.0, 1500.0]
    """
    text = _plain(typed)
    _refuse_range(text, typed)
    if re.search(r"%|per ?cent", text):
        raise QuestionError("This asks for an amount, and not a percentage.")
    bare = re.sub(rf"^(-?)(?:{CURRENCY}) ?| ?(?:{CURRENCY}|[.,]-)$", r"\1", text)
    if not _is_number(bare):
        raise QuestionError(f"'{typed.strip()}' is not a number. Write an amount such as 150, 1,500 or 1.5k.")
    return float(_number(bare))
