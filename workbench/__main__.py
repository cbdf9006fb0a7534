"""The command, as python -m workbench."""

from workbench.cli import main

main()
