"""Giving a public function the wrong kind of thing, one argument at a time."""

import inspect
import re

import pandas as pd

import workbench as wb

WRONG = {
    "object": object(),
    "text": "wrong",
    "negative": -1.5,
    "huge": 1e300,
    "ragged": [[], 1],
    "table": pd.DataFrame({"a": [1]}),
}
STARRED = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD


def is_named(argument, error):
    return re.search(rf"(?<![a-z]){argument.replace('_', '[_ ]')}(?![a-z])", str(error).lower())


def argument_faults(function, baseline, accepted=None):
    """List each wrong value that is not refused by a WorkbenchError that names its argument.

    `baseline` holds arguments with which the call must succeed. `accepted` gives, by argument, the kinds in WRONG that
    are in truth right for it, such as {"title": ["text"]}. Switches, whose default is True or False, are not tried.
    """
    function(**baseline)
    faults = []
    for argument, about in inspect.signature(function).parameters.items():
        if about.kind in STARRED or isinstance(about.default, bool):
            continue
        for kind, wrong in WRONG.items():
            if kind in (accepted or {}).get(argument, ()):
                continue
            call = f"{function.__qualname__}({argument}=<{kind}>)"
            try:
                function(**baseline | {argument: wrong})
            except wb.WorkbenchError as error:
                if not is_named(argument, error):
                    faults.append(f"{call} does not name it: {error!s:.90}")
            except Exception as error:
                faults.append(f"{call} raises {error!r:.90}")
            else:
                faults.append(f"{call} is accepted")
    return faults
