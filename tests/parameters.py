"""Writes docs/parameters.md from the declarations: python -m tests.parameters"""

import itertools
from pathlib import Path

import workbench as wb
from workbench.scenario.declare import as_text, expected

PAGE = Path(__file__).resolve().parents[1] / "docs" / "parameters.md"
HEAD = """# Parameters

This page is made from the declarations in `workbench/scenario/groups.py`. The defaults are the `patchy` preset. A value
is **stated** in Morales et al. (2005), **inferred** from it, **calibrated** to its results, **synthetic** where it
shapes the generated foothills, or **yours** where it describes your own data.
"""


def text():
    lines, scenario = [HEAD], wb.Scenario()
    for group, declarations in itertools.groupby(
        scenario.declarations().items(), lambda item: item[0].rpartition(".")[0]
    ):
        about = scenario.param[group].doc if group else "The run itself."
        lines += [
            f"## {group or 'Top level'}\n",
            f"{about}\n",
            "| Name | Meaning | Default | Takes | Source |",
            "| --- " * 5 + "|",
        ]
        for name, declared in declarations:
            source = declared.metadata["source"]
            meaning, takes = (
                declared.doc.removesuffix(f" ({source})"),
                expected(declared).removeprefix("a number from "),
            )
            cells = f"`{name.rpartition('.')[2]}`", meaning, as_text(declared.default) or "unset", takes, source
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
