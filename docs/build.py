"""Build the manual as a site that works offline: python docs/build.py"""

import inspect
import shutil
from pathlib import Path

import click
import examples
import public_api
from sphinx.cmd.build import build_main

REFERENCE, SITE = examples.DOCS / "reference", examples.DOCS / "site"


def _entry(module: str, name: str, value: object) -> str:
    if not inspect.isclass(value):
        return f".. autofunction:: {module}.{name}\n"
    listed = ", ".join(public_api.members(value))
    return f".. autoclass:: {module}.{name}\n" + (f"   :members: {listed}\n" if listed else "")


def write_reference() -> None:
    """Write a page for each public module, which Sphinx fills from the docstrings."""
    shutil.rmtree(REFERENCE, ignore_errors=True)
    REFERENCE.mkdir()
    for module in public_api.MODULES:
        title, exported = module.replace("workbench", "wb"), public_api.exported(module)
        parts = [f"{title}\n{'=' * len(title)}\n", f".. automodule:: {module}\n"]
        parts.append(".. autosummary::\n   :signatures: none\n\n" + "".join(f"   {name}\n" for name in exported))
        parts += [_entry(module, name, value) for name, value in exported.items()]
        (REFERENCE / f"{module}.rst").write_text("\n".join(parts), encoding="utf-8")


@click.command()
@click.option("--keep-pictures", is_flag=True, help="Use the pictures as they are, which is much quicker.")
@click.option("--pictures-of", "page", type=click.Path(exists=True), help="Only make this page's pictures again.")
def main(keep_pictures: bool, page: str | None) -> None:
    """Make the pictures from the examples, and build docs/site/index.html. Any warning is an error."""
    if page:
        return examples.make_pictures(Path(page).resolve())
    if not keep_pictures:
        for each in sorted(examples.DOCS.glob("*.md")):
            if examples.pictures_of(each):
                click.echo(f"Making the pictures of {each.name}")
                examples.make_pictures(each)
    write_reference()
    if build_main(["--fail-on-warning", "--fresh-env", "--quiet", str(examples.DOCS), str(SITE)]):
        raise SystemExit(1)
    click.echo(f"The manual is at {SITE / 'index.html'}")


if __name__ == "__main__":
    main()
