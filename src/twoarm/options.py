"""An option is one field of a model, and is also a flag, a keyword and a key of a YAML file.

The field gives its type and default, and the field's docstring is its help. A message names an
option through `spell`, so that its reader sees what they would have to type.
"""

import inspect
import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import UnionType
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

Model = TypeVar("Model", bound=BaseModel)
Function = TypeVar("Function", bound=Callable[..., Any])
Interface: TypeAlias = Literal["python", "command", "yaml"]
_interface: ContextVar[Interface] = ContextVar("interface", default="python")


@dataclass(frozen=True)
class Metavar:
    """What stands for an option's value in the command's help: `Annotated[str, Metavar("X")]`."""

    text: str
    #: Whether the flag hands on what was typed, because the field reads more than its own type.
    is_text: bool = False


@contextmanager
def called_from(interface: Interface) -> Iterator[None]:
    """Within the block, messages spell options as this interface does."""
    token = _interface.set(interface)
    try:
        yield
    finally:
        _interface.reset(token)


def spell(name: str, value: Any = None) -> str:
    """An option as the user would type it: `--skip-row 9`, `skip_row=9` or `skip_row: 9`.

    A tuple is the values of one flag, and a list is a flag that is repeated.
    """
    interface = _interface.get()
    if interface == "command":
        return _as_flags("--" + name.replace("_", "-"), value)
    if value is None:
        return f"`{name}`"
    if interface == "python":
        return f"{name}={value!r}"
    return f"{name}: {json.dumps(value, ensure_ascii=False)}"


def _as_flags(flag: str, value: Any) -> str:
    if value is None or value is True:
        return flag
    if isinstance(value, list):
        return " ".join(_as_flags(flag, item) for item in value)
    return command_line([flag, *map(str, value if isinstance(value, tuple) else [value])])


def command_line(words: Iterable[str]) -> str:
    """The words, quoted for this system's shell."""
    return " ".join(map(_quoted_for_windows if os.name == "nt" else shlex.quote, words))


def _quoted_for_windows(word: str) -> str:
    """Double quotes suit both cmd and PowerShell, unless PowerShell would expand what they hold."""
    if re.search(r'[$`"“”„]', word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return word if re.fullmatch(r"[\w./\\:=+-]+", word) else f'"{word}"'


def parse_options(model: type[Model], given: Mapping[str, Any]) -> Model:
    """Check options against a model, and report all of their problems in one ValueError."""
    try:
        return model.model_validate(dict(given))
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            names = [step for step in problem["loc"] if step in given or step in model.model_fields]
            place = f"{spell(str(names[0]))}: " if names else ""
            problems.append(place + problem["msg"].removeprefix("Value error, "))
        raise ValueError("\n".join(dict.fromkeys(problems))) from None


def fields_of(*models: type[BaseModel]) -> dict[str, FieldInfo]:
    """The options of several models. The first to declare a name speaks for it."""
    fields: dict[str, FieldInfo] = {}
    for model in models:
        fields |= {name: field for name, field in model.model_fields.items() if name not in fields}
    return fields


def with_keywords(*models: type[BaseModel]) -> Callable[[Function], Function]:
    """Spell out a function's `**options` for `help()`: in its signature, and at `{options}`."""

    def decorate(function: Any) -> Any:
        signature = inspect.signature(function)
        own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        lines = []
        for name, field in fields_of(*models).items():
            if name not in signature.parameters and not field.is_required():
                default = field.get_default(call_default_factory=True)
                own.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default))
                lines += [f"{name} : {_type_name(field.annotation)}", f"    {field.description}"]
        function.__signature__ = signature.replace(parameters=own)
        function.__doc__ = (inspect.getdoc(function) or "").replace("{options}", "\n".join(lines))
        return function

    return decorate


def plain_type(annotation: Any) -> Any:
    """An option's type as a command takes it: no constraints, no None, and text for choices."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, UnionType):
        return plain_type(parts[0])
    if origin in (list, tuple):
        return origin[tuple(map(plain_type, parts))]
    return {Literal: str, dict: list[str]}.get(origin, annotation)


def _type_name(annotation: Any) -> str:
    return inspect.formatannotation(plain_type(annotation))
