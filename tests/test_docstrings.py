"""`help()` tells a statistician all about each public name, and its example runs."""

import dataclasses
import doctest
import inspect
import re

import pytest

import twoarm
from twoarm import best
from twoarm.pipeline.sources import PROJECT

PUBLIC = {name: getattr(module, name) for module in (twoarm, best) for name in module.__all__}
del PUBLIC["best"]  # The module, whose names are listed one by one.
FUNCTIONS = [name for name, public in PUBLIC.items() if inspect.isfunction(public)]
RECORDS = [name for name, public in PUBLIC.items() if dataclasses.is_dataclass(public)]


def documented(*docstrings):
    """The names that head an item of a NumPy-style section."""
    headings = re.findall(r"^([*\w][*\w, ]*?)(?: : .*)?\n    ", "\n".join(docstrings), re.M)
    return {name.strip("* ") for heading in headings for name in heading.split(",")}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_names_its_parameters_result_and_source(name):
    text, signature = inspect.getdoc(PUBLIC[name]), inspect.signature(PUBLIC[name])
    assert set(signature.parameters) - documented(text) == set()
    assert "\nReturns\n" in text
    assert "\nReferences\n" in text
    assert all(len(str(parameter)) < 100 for parameter in signature.parameters.values())


@pytest.mark.parametrize("name", RECORDS)
def test_a_class_names_its_fields_and_gives_them_types(name):
    record = PUBLIC[name]
    fields = [field for field in dataclasses.fields(record) if not field.name.startswith("_")]
    inherited = [inspect.getdoc(parent) or "" for parent in record.__mro__]
    assert {field.name for field in fields} - documented(*inherited) == set()
    assert [
        field.name for field in fields if str(field.type) in ("Any", "typing.Any", "PerDataSet")
    ] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, monkeypatch):
    monkeypatch.chdir(PROJECT)
    tests = doctest.DocTestFinder().find(PUBLIC[name], name, globs={})
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    outcomes = [runner.run(test, out=report.append) for test in tests]
    assert sum(outcome.attempted for outcome in outcomes) > 0
    assert not any(outcome.failed for outcome in outcomes), "".join(report)
