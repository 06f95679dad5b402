"""Documents as HTML fragments with inline styles, which follow a light or a dark page."""

import html
from collections.abc import Sequence

from beliefnet.present.document import Bar, Block, Document, Heading, Item, Span, Table, printable

RULE = "border:0;border-bottom:1px solid #8884;padding:.25em .7em;vertical-align:middle;background:none"


def escape(text: str) -> str:
    return html.escape(printable(text))


def render_html(document: Document) -> str:
    # The classes keep a notebook from typesetting a name such as $a$.
    return f'<div class="beliefnet tex2jax_ignore mathjax_ignore">{"".join(map(_block, document))}</div>'


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f'<p style="font-weight:600;margin:.6em 0 .3em">{escape(block.text)}</p>'
    if isinstance(block, Item):
        indent = f"{1.6 * block.depth:g}em"
        return f'<p style="margin:.3em 0 .3em {indent}"><b>{escape(block.mark)}</b> {escape(block.text)}</p>'
    if isinstance(block, Table):
        head = _row("th", block, block.headings) if any(block.headings) else ""
        body = "".join(_row("td", block, row) for row in block.rows)
        style = "border-collapse:collapse;margin:.5em 0;font-variant-numeric:tabular-nums;font-size:.92em"
        table = f'<table style="{style}"><thead>{head}</thead><tbody>{body}</tbody></table>'
        return f'<div style="overflow-x:auto">{table}</div>'
    return f'<p style="margin:.3em 0">{escape(block)}</p>'


def _row(tag: str, table: Table, cells: Sequence[str | Bar]) -> str:
    sides = {"<": "text-align:left", ">": "text-align:right;white-space:nowrap"}
    rendered = (
        f'<{tag} style="{RULE};{sides[side]}">{_cell(cell)}</{tag}>'
        for cell, side in zip(cells, table.alignment, strict=True)
    )
    return f"<tr>{''.join(rendered)}</tr>"


def _cell(content: str | Bar | Span) -> str:
    if isinstance(content, str):
        return escape(content)
    if isinstance(content, Span):
        place = "position:absolute;height:100%;left:"
        bar = f'<div style="{place}{content.low:.1%};width:{content.high - content.low:.1%};background:#3b7dd8"></div>'
        mark = f'<div style="{place}{content.mark:.1%};width:2px;background:currentColor"></div>'
        return f'<div style="position:relative;width:12em;height:1em">{bar}{mark}</div>'
    filled = f'<div style="width:{content.share:.1%};height:100%;background:#3b7dd8"></div>'
    return f'<div style="width:7em;height:.8em;background:#8883">{filled}</div>'
