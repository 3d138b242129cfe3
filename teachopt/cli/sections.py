"""`--help`, with each command's flags grouped by their purpose."""

import click

from teachopt.cli import options, question

_QUESTION = "What to find"


def _sections() -> dict[str, list[str]]:
    """Each heading with its flags. Listing those builds commands, so only `--help` does it."""
    return {
        "Limits on the lesson": question.flags.names,
        "Teaching one learner of your choice": ["learner", *question.goal_flags.names],
        "The learner's beliefs and mistakes": ["prior", *options.mistakes.names],
        "How to solve": [
            *("solver", "solvers", "repeat", "workers", "scheduler", "tolerance"),
            *options.solving.names,
        ],
        "How to read the file": options.reading.names,
        "What to print or save": [
            *("style", "output", "name", "file_format", "show", "explain", "plot"),
            *("save_class", "results", "report", "help"),
        ],
    }


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        headings = _sections()
        title_of = {name: title for title, names in headings.items() for name in names}
        sections: dict[str, list[tuple[str, str]]] = {t: [] for t in (_QUESTION, *headings)}
        for flag in self.get_params(ctx):
            if isinstance(flag, click.Option) and (record := flag.get_help_record(ctx)):
                name = "help" if "--help" in flag.opts else flag.name or ""
                sections[title_of.get(name, _QUESTION)].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)
