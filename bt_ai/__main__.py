"""Runs the command as `python -m bt_ai`."""

from bt_ai.cli.main import main

if __name__ == "__main__":
    main(prog_name="bt-ai")
