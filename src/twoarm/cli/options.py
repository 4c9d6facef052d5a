"""A command's flags, made from the models that declare its options."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from twoarm.options import Metavar, fields_of, plain_type


def option(metavar: str, text: str) -> Any:
    """A flag of the command's own, such as one for an output."""
    return typer.Option(metavar=metavar, help=text, show_default=False)


def with_flags(*models: type[BaseModel]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command a flag for each field of the models. `**options` gets those that are used."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        signature = inspect.signature(command)
        own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        fields = {k: f for k, f in fields_of(*models).items() if k not in signature.parameters}

        def run(**given: Any) -> None:
            unused = [name for name in fields if given[name] is None or given[name] is False]
            command(**{name: value for name, value in given.items() if name not in unused})

        flags = [_flag(name, field) for name, field in fields.items()]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (own[0], *flags, *own[1:])]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        return run

    return decorate


def _flag(name: str, field: FieldInfo) -> inspect.Parameter:
    kind, text = plain_type(field.annotation), field.description or ""
    if isinstance(field.default, str) or type(field.default) in (int, float):
        shown = f"{field.default:.4g}" if isinstance(field.default, float) else field.default
        text += f" [default: {shown}]"
    mark = next((mark for mark in field.metadata if isinstance(mark, Metavar)), None)
    metavar = mark.text if mark else None
    if mark and mark.is_text:
        kind = str
    flag = typer.Option(
        f"--{name.replace('_', '-')}", metavar=metavar, help=text, show_default=False
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[kind if kind is bool else kind | None, flag],
    )
