"""Running a page's examples, which make its pictures."""

import contextlib
import re
import tempfile
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parent
PICTURES = DOCS / "pictures"


def code_of(page: Path) -> str:
    """Give a page's Python examples, as one script."""
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))


def pictures_of(page: Path) -> list[str]:
    """List the files in ``pictures`` that a page shows. Its examples must save each one, under that name."""
    return re.findall(r"\]\(pictures/([^)]+)\)", page.read_text(encoding="utf-8"))


def run_examples(page: Path, folder: Path) -> dict[str, Any]:
    """Run a page's examples in a folder, and give the names that they defined."""
    names: dict[str, Any] = {}
    with contextlib.chdir(folder):
        exec(compile(code_of(page), f"the examples of {page.name}", "exec"), names)
    return names


def make_pictures(page: Path) -> None:
    """Run a page's examples, and keep the pictures that it shows, in few enough colours to be small."""
    from PIL import Image

    with tempfile.TemporaryDirectory() as folder:
        run_examples(page, Path(folder))
        PICTURES.mkdir(exist_ok=True)
        for name in pictures_of(page):
            with Image.open(Path(folder, name)) as picture:
                width = picture.width // 2  # 150 dpi is enough for a screen
                picture.thumbnail((width, picture.height), Image.Resampling.LANCZOS)
                picture.convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(PICTURES / name, optimize=True)
