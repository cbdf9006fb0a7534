"""Do the lessons hold for any student? Runs each solution with other seeds and names, and times its slowest cell.

python -m tests.benchmarks.lessons [STUDENTS] [LESSON]...
"""

import collections
import contextlib
import io
import json
import sys
import time
import traceback
import warnings

from workbench.cli.notebook_copies import NOTEBOOKS


def main(students=10, *lessons):
    warnings.simplefilter("ignore")
    for path in sorted(NOTEBOOKS.glob("lessons/*.ipynb")):
        if lessons and int(path.name[0]) not in lessons:
            continue
        cells = ["".join(c["source"]) for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == "code"]
        failed, seconds = collections.defaultdict(list), []
        for student in range(students):
            names, seed = {}, 101 * (student + 1)
            seconds.append([])
            for cell in cells:
                own = cell.replace("\nseed = 1\n", f"\nseed = {seed}\n").replace('"Teacher"', f'"{seed}"')
                began = time.process_time()
                try:
                    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                        exec(own, names)
                except Exception as error:
                    line = own.splitlines()[traceback.extract_tb(error.__traceback__)[1].lineno - 1]
                    failed[f"{line.strip()}: {error!r}"].append(seed)
                seconds[-1].append(time.process_time() - began)
        print(f"{path.stem}: {sum(seconds[-1]):.1f} s of CPU, and {max(seconds[-1]):.1f} s in its slowest cell")
        for claim, seeds in failed.items():
            print(f"  failed for {len(seeds)} of {students} (seeds {seeds}): {claim}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
