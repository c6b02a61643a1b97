"""The command tree, to which the modules in `commands` add themselves."""

import typer


def _group(name: str, summary: str) -> typer.Typer:
    group = typer.Typer(help=summary, no_args_is_help=True)
    app.add_typer(group, name=name)
    return group


app = typer.Typer(
    help="Herbarium sheets in, Darwin Core records and similar sheets out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
train = _group("train", "Train a model on your own specimens.")
evaluate = _group("eval", "Measure a model on your own specimens.")
models = _group("models", "Fetch, list and export models.")
