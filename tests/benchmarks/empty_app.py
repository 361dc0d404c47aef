"""The least that a Textual app can be: the floor for start-up time."""

from textual.app import App
from textual.widgets import Static


class Empty(App):
    def compose(self):
        yield Static("q quit")


if __name__ == "__main__":
    Empty().run()
