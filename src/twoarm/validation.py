"""Checking what users write in YAML, with errors that give the place and the remedy."""

import difflib
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError


class Section(BaseModel):
    """A mapping in a config file. An unknown key is refused, since it is usually a typo."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,  # A command or a job validates with few of the models that it imports.
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and cls.model_config.get("extra") == "forbid":
            known = [field.alias or name for name, field in cls.model_fields.items()]
            if unknown := [key for key in given if key not in known]:
                raise ValueError(" ".join(unknown_key(str(key), known) for key in unknown))
        return given

    @field_validator("*", mode="wrap")
    @classmethod
    def _refuse_truth_as_number(cls, given: Any, validate: Callable[[Any], Any]) -> Any:
        value = validate(given)
        if _took_truth_as_number(given, value):
            raise ValueError("give a number, and not true or false.")
        return value


class Document(Section):
    """A whole config file."""

    format_version: Literal[1] = 1


Model = TypeVar("Model", bound=BaseModel)


def load_yaml(model: type[Model], path: str | Path) -> Model:
    """Read and check a YAML file."""
    return validated(model, read_yaml(path), source=path)


def read_yaml(path: str | Path) -> Any:
    """Read YAML 1.2. In the older 1.1, 010 is 8, 10:40 is 640, and no is false."""
    try:
        with Path(path).open("rb") as stream:
            return YAML(typ="safe", pure=True).load(stream)
    except YAMLError as error:
        # The library goes on to tell programmers how to allow duplicate keys.
        problem = str(error).partition("\n\nTo suppress")[0]
        raise ValueError(f"{path} is not valid YAML: {problem}") from None


def yaml_text(content: Any) -> str:
    """What `read_yaml` reads back as `content`, with the keys in their order."""
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(content, text)
    return text.getvalue()


def validated(model: type[Model], content: Any, *, source: str | Path) -> Model:
    """Check `content`, and report all of its problems in one ValueError."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = dict.fromkeys(_describe(problem, content) for problem in error.errors())
        raise ValueError("\n  ".join([f"{source} needs correcting:", *problems])) from None


def _took_truth_as_number(given: Any, value: Any) -> bool:
    if isinstance(given, Mapping) and isinstance(value, Mapping):
        given, value = list(given.values()), list(value.values())
    if isinstance(value, list | tuple):
        items = given if isinstance(given, list | tuple) else [given]
        return any(map(_took_truth_as_number, items, value))
    return isinstance(given, bool) and type(value) in (int, float)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence, with a space before it, that offers the nearest known name. Or else nothing."""
    spellings = {each.casefold(): each for each in known}
    nearest = difflib.get_close_matches(name.casefold(), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""


def unknown_key(key: str, known: list[str]) -> str:
    """Say that a key is unknown, and offer the nearest known one or else all of them."""
    hint = suggest(key, known) or f" The keys here are {', '.join(known)}."
    return f"unknown key {key!r}.{hint}"


def _describe(problem: ErrorDetails, content: Any) -> str:
    place = "".join(_steps(problem["loc"], content)).removeprefix(".") or "top level"
    if problem["type"] == "missing":
        return f"{place}: add the required key {problem['loc'][-1]!r}."
    if problem["type"] == "value_error":
        return f"{place}: {problem['msg'].removeprefix('Value error, ')}"
    return f"{place}: {problem['msg']} (got {problem['input']!r:.60})."


def _steps(location: tuple[int | str, ...], content: Any) -> Iterator[str]:
    """The parts of pydantic's location that the user wrote: it also names members of unions."""
    for step in location:
        if isinstance(content, Mapping) and step in content:
            yield f".{step}"
        elif isinstance(content, list) and isinstance(step, int) and step < len(content):
            yield f"[{step}]"
        else:
            continue
        content = content[step]
