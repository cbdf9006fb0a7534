"""Everything public has a whole numpydoc docstring, whose example runs and prints what it says."""

import doctest
import inspect

import public_api
import pytest
from numpydoc.validate import validate

import workbench as wb

SUMMARY = {"GL06", "GL07", "GL08", "SS01", "SS03"}
ARGUMENTS = {"PR01", "PR02", "PR03", "PR04", "PR07", "PR10"}
RESULT_AND_EXAMPLE = {"RT01", "RT03", "EX01"}


def checks_for(value):
    if public_api.is_property(value) or (inspect.isclass(value) and issubclass(value, BaseException)):
        return SUMMARY
    if (
        inspect.isclass(value)
        and "Attributes\n" in inspect.getdoc(value)
        and "Parameters\n" not in inspect.getdoc(value)
    ):
        return SUMMARY | RESULT_AND_EXAMPLE  # a result, which users read but do not make
    return SUMMARY | ARGUMENTS | RESULT_AND_EXAMPLE


@pytest.mark.parametrize("module", public_api.MODULES)
def test_docstrings_are_whole(module):
    faults = []
    for name, value in public_api.public_objects(module).items():
        errors = validate(name)["errors"] if value.__doc__ else [("GL08", "It has no docstring")]
        wanted = checks_for(value) if value.__doc__ else SUMMARY
        faults += [f"{name}: {message}" for code, message in errors if code in wanted]
    assert not faults, "\n".join(faults)


@pytest.mark.slow
@pytest.mark.parametrize("module", public_api.MODULES)
def test_examples_in_docstrings_run(module, tmp_path, monkeypatch):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for name, value in public_api.public_objects(module).items():
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        runner.run(doctest.DocTestParser().get_doctest(inspect.getdoc(value) or "", {"wb": wb}, name, name, 0))
    assert runner.tries and not runner.failures
