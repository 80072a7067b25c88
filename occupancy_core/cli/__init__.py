"""The `occupancy` command. Each module here holds the subcommand of the same name."""

import importlib
import pkgutil
import sys

import typer

from occupancy_core.results import InputError

commands = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@commands.callback()
def occupancy() -> None:
    """Occupancy estimates from casual wildlife records."""


for module in pkgutil.iter_modules(__path__):
    if not module.name.startswith("_"):
        command = getattr(importlib.import_module(f"{__name__}.{module.name}"), module.name)
        commands.command()(command)


def main() -> None:
    try:
        commands()
    except InputError as error:
        sys.exit(f"Error: {error}")
