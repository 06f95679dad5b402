"""Documents as plain text. Tables are never cut to fit, so every name and figure shows whole."""

import textwrap

from beliefnet.present.document import Bar, Block, Document, Heading, Item, Span, Table, printable

BAR_WIDTH = 20
LONGEST_HANGING_MARK = 4
EIGHTHS = " ▏▎▍▌▋▊▉"


def render_text(document: Document, width: int = 100) -> str:
    lines: list[str] = []
    previous: Block | None = None
    for block in document:
        runs_on = isinstance(block, str | Item) and (type(block) is type(previous) or isinstance(previous, Heading))
        if lines and not runs_on:
            lines.append("")
        if isinstance(block, Table):
            lines += _table(block)
        elif isinstance(block, Item):
            mark = f"{'    ' * block.depth}{block.mark} "
            indent = " " * (len(mark) if len(block.mark) <= LONGEST_HANGING_MARK else 2)
            lines += textwrap.wrap(
                printable(block.text), width, initial_indent=printable(mark), subsequent_indent=indent
            )
        else:
            lines += textwrap.wrap(printable(block.text if isinstance(block, Heading) else block), width)
        previous = block
    return "\n".join(lines)


def _cell(content: str | Bar | Span) -> str:
    if isinstance(content, str):
        return printable(content)
    if isinstance(content, Span):
        low, high, mark = (round(share * BAR_WIDTH) for share in content)
        return "".join("│" if place == mark else "█" if low <= place <= high else " " for place in range(BAR_WIDTH + 1))
    whole, part = divmod(round(content.share * BAR_WIDTH * 8), 8)
    return ("█" * whole + EIGHTHS[part].strip()).ljust(BAR_WIDTH)


def _table(table: Table) -> list[str]:
    from rich.cells import cell_len  # a wide character takes two columns

    rows = [list(map(_cell, row)) for row in (table.headings, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if any(table.headings):
        rows.insert(1, ["─" * width if heading else "" for heading, width in zip(table.headings, widths, strict=True)])
    else:
        del rows[0]
    return [
        "  ".join(
            f"{cell:{side}{width - cell_len(cell) + len(cell)}}"
            for cell, side, width in zip(row, table.alignment, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
