"""Runs the command line as `python -m router`, which is how child processes start."""

from router.cli import main

main(prog_name="fatwa-router")
