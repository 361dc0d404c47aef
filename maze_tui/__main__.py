"""What `python -m maze_tui` runs."""

from maze_tui.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
