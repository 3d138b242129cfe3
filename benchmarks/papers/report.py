"""Markdown tables and saved figures."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

NOT_GIVEN = "not given"


@dataclass(frozen=True)
class Report:
    folder: Path

    def table(self, title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        lines = [" | ".join(map(str, row)) for row in (header, ["---"] * len(header), *rows)]
        click.echo(f"## {title}\n\n" + "".join(f"| {line} |\n" for line in lines))

    @contextmanager
    def figure(self, name: str, panels: int) -> Iterator[list]:
        from matplotlib.figure import Figure

        figure = Figure((4.4 * panels, 4.6), layout="constrained")
        yield [part.add_subplot() for part in figure.subfigures(1, panels, squeeze=False).flat]
        figure.savefig(self.folder / f"{name}.png", dpi=80)
