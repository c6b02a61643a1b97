"""The command tree, to which the modules in `commands` add themselves."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

_SECTIONS = {
    "With no server": ("read", "parse", "embed", "quadrats", "names"),
    "The server, on its own machine": ("serve", "keys", "backup", "restore", "move"),
    "Through the server": ("ingest", "export", "search", "identify", "mislabels", "duplicates", "suggest", "map"),
    "Managing, through the server": ("collections", "specimens", "indexes", "jobs"),
    "Models": ("models", "train", "eval"),
}


class _Sections(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in _SECTIONS.items():
            summaries = [(f"{name:11}", self.commands[name].get_short_help_str(200)) for name in names]
            with formatter.section(title):
                formatter.write_dl(summaries)


app = typer.Typer(
    cls=_Sections,
    help="Herbarium sheets in, Darwin Core records and similar sheets out.",
    epilog="Begin with `vasculum read scans/ -o records.xlsx`, or with `vasculum serve`. "
    "For a server on another machine, set VASCULUM_URL and VASCULUM_KEY.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"vasculum {version('vasculum')}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def group(name: str, summary: str) -> typer.Typer:
    commands = typer.Typer(help=summary, no_args_is_help=True)
    app.add_typer(commands, name=name)
    return commands


train = group("train", "Train a model on your own specimens.")
evaluate = group("eval", "Measure a model on your own specimens.")
models = group("models", "Fetch, list and export models.")
