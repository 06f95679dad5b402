"""Holding a dialogue in a terminal."""

import typer

from beliefnet.dialogues.interview import Interviewer, Prompt
from beliefnet.present.document import Document, printable
from beliefnet.present.text import render_text


class Terminal(Interviewer):
    """The dialogue goes to standard error, which leaves standard output to the result."""

    def tell(self, document: Document) -> None:
        typer.echo(f"\n{render_text(document, 80)}\n", err=True)

    def _hear(self, prompt: Prompt) -> str:
        text = prompt.text + f" ({', '.join(prompt.choices)})" * bool(prompt.choices)
        return str(typer.prompt(printable(text), default=prompt.default, show_default=bool(prompt.default), err=True))

    def _object(self, reason: str) -> None:
        self.tell([reason])
