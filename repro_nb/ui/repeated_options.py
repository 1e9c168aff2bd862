"""An option that takes one value is refused a second, which the parser would silently prefer."""

from collections import Counter
from typing import Any

from typer.core import TyperGroup

from repro_nb.core.errors import ReproError

_CHOOSE_CELLS = ("--table", "--method", "--dataset", "--metric")


class Commands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        _check(self, ctx, args)
        return super().resolve_command(ctx, args)


def _check(command: Any, context: Any, arguments: list[str]) -> None:
    while isinstance(command, TyperGroup) and arguments:
        command, arguments = command.get_command(context, arguments[0]), arguments[1:]
    if command is None:
        return
    lenient = command.context_class(command, resilient_parsing=True, **command.context_settings)
    given = command.make_parser(lenient).parse_args(list(arguments))[2]
    for option, count in Counter(given).items():
        if count > 1 and not (option.multiple or option.is_flag):
            name = option.opts[0]
            adds = name in _CHOOSE_CELLS and command.name in ("load", "run", "lab")
            way = " To add cells to a study, repeat the command with --table and the next value."
            raise ReproError(f"{name} is given {count} times, and takes one value.{way * adds}")
