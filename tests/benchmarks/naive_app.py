"""A plain Textual app: a Static redrawn whole, a DataTable, and training in a thread worker."""

import sys
import time

from textual.app import App
from textual.containers import Horizontal
from textual.widgets import DataTable, Footer, Header, Static

import maze_tui
from maze_tui.world.formats.writing import picture


class Naive(App):
    CSS = "#maze { width: 34; } #status { height: 1; }"
    BINDINGS = (("space", "pause", "pause"), ("q", "quit", "quit"))

    def __init__(self, flat_out):
        super().__init__()
        self.flat_out, self.paused = flat_out, False
        self.training = maze_tui.Run(seed=1, episodes=10_000_000, engine="python")

    def compose(self):
        yield Header()
        yield Static(id="status")
        with Horizontal():
            yield Static(id="maze", markup=False)
            yield DataTable()
        yield Footer()

    def on_mount(self):
        table = self.query_one(DataTable)
        table.add_columns("state", "up", "right", "down", "left")
        for state in range(8):
            table.add_row(f"S{state}", *["0.000"] * 4)
        self.show()
        self.set_interval(0.1 if self.flat_out else 0.2, self.show_if_running)
        self.run_worker(self.train, thread=True)

    def train(self):
        while self.is_running:
            if not self.paused:
                self.training.advance(1000 if self.flat_out else 1)
            if self.paused or not self.flat_out:
                time.sleep(0.2)

    def show_if_running(self):
        if not self.paused:
            self.show()

    def show(self):
        run, word = self.training, "paused" if self.paused else "running"
        self.query_one("#status").update(f"{word} · episode {run.episodes} · move {run.steps}")
        lines = picture(run.maze, {run.position.state: "@"}).splitlines()
        tall = [line for index, line in enumerate(lines) for _ in range(3 if index % 2 else 1)]
        self.query_one("#maze").update("\n".join(tall))
        table = self.query_one(DataTable)
        for state, row in enumerate(table.rows):
            for column, p in zip(list(table.columns)[1:], run.learner.policy(state), strict=True):
                table.update_cell(row, column, f"{p:.3f}")

    def action_pause(self):
        self.paused = not self.paused
        self.show()


if __name__ == "__main__":
    Naive(flat_out="max" in sys.argv).run()
