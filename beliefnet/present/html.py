"""Documents as HTML fragments with inline styles, which follow a light or a dark page and fit a narrow one."""

import html
from collections.abc import Sequence

from beliefnet.present.document import Bar, Block, Document, Heading, Item, Span, Table, printable

RULE = "border:0;border-bottom:1px solid #8884;vertical-align:middle;background:none"
PADDING = "padding:.25em clamp(.25em,3vw - .6em,.7em)"  # in full from about 640 pixels
CHARACTER_EMS = 0.58  # in a wide sans-serif
LONGEST_UNBROKEN = 16  # characters, of a word or a figure in a table


def escape(text: str) -> str:
    return html.escape(printable(text))


def render_html(document: Document) -> str:
    # The classes keep a notebook from typesetting a name such as $a$.
    blocks = "".join(map(_block, document))
    return f'<div class="beliefnet tex2jax_ignore mathjax_ignore" style="overflow-wrap:break-word">{blocks}</div>'


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f'<p style="font-weight:600;margin:.6em 0 .3em">{escape(block.text)}</p>'
    if isinstance(block, Item):
        indent = f"{1.6 * block.depth:g}em"
        return f'<p style="margin:.3em 0 .3em {indent}"><b>{escape(block.mark)}</b> {escape(block.text)}</p>'
    if isinstance(block, Table):
        head = _row("th", block, block.headings) if any(block.headings) else ""
        body = "".join(_row("td", block, row) for row in block.rows)
        style = f"border-collapse:collapse;margin:.5em 0;font-variant-numeric:tabular-nums;{_font_size(block)}"
        table = f'<table style="{style}"><thead>{head}</thead><tbody>{body}</tbody></table>'
        return f'<div style="overflow-x:auto">{table}</div>'
    return f'<p style="margin:.3em 0">{escape(block)}</p>'


def _font_size(table: Table) -> str:
    """Shrink the type, to a limit, where a screen is too narrow for the table even with every cell wrapped."""

    def characters(cell: str | Bar | Span, side: str) -> int:
        if not isinstance(cell, str):
            return 7 if isinstance(cell, Span) else 3
        is_whole = side == ">" and len(cell) <= LONGEST_UNBROKEN
        return len(cell) if is_whole else min(LONGEST_UNBROKEN, max(map(len, cell.split()), default=0))

    widths = [characters(heading, "<") for heading in table.headings] or [0] * len(table.alignment)
    for row in table.rows:
        widths = list(map(max, widths, map(characters, row, table.alignment)))
    ems = CHARACTER_EMS * sum(widths) + 0.6 * len(widths)
    return f"font-size:clamp(.67em,(100vw - 40px)/{max(ems, 1):.1f},.92em)"


def _row(tag: str, table: Table, cells: Sequence[str | Bar]) -> str:
    sides = {"<": "text-align:left", ">": "text-align:right"}
    rendered = (
        f'<{tag} style="{RULE};{PADDING};{sides[side]}{_wrapping(cell, tag == "td" and side == ">")}">'
        f"{_cell(cell)}</{tag}>"
        for cell, side in zip(cells, table.alignment, strict=True)
    )
    return f"<tr>{''.join(rendered)}</tr>"


def _wrapping(content: str | Bar | Span, is_figure: bool) -> str:
    """Headings and text wrap between words. A figure stays whole, and only a very long word is broken."""
    if not isinstance(content, str):
        return ""
    if len(content) <= LONGEST_UNBROKEN:
        return ";white-space:nowrap" if is_figure else ""
    has_long_word = any(len(word) > LONGEST_UNBROKEN for word in content.split())
    return ";overflow-wrap:anywhere;min-width:6em" if has_long_word and not is_figure else ""


def _giving_way(least: float, most: float) -> str:
    """Return a width in ems that shrinks when the table is short of room, as a plain `width` would not."""
    return f"display:grid;grid-template-columns:minmax({least}em,{most}em);max-width:{most}em"


def _cell(content: str | Bar | Span) -> str:
    if isinstance(content, str):
        return escape(content)
    if isinstance(content, Span):
        place = "position:absolute;height:100%;left:"
        bar = f'<div style="{place}{content.low:.1%};width:{content.high - content.low:.1%};background:#3b7dd8"></div>'
        mark = f'<div style="{place}{content.mark:.1%};width:2px;background:currentColor"></div>'
        return f'<div style="position:relative;{_giving_way(4, 12)};height:1em">{bar}{mark}</div>'
    filled = f'<div style="width:{content.share:.1%};height:100%;background:#3b7dd8"></div>'
    return f'<div style="{_giving_way(1.5, 7)};height:.8em;background:#8883">{filled}</div>'
