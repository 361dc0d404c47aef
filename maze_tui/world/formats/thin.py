"""Thin walls, drawn with `+` or `o`, `-` and `|`, at any cell width."""

import re
from itertools import pairwise

from maze_tui.language import _
from maze_tui.world.formats.legend import DRAWN, IN_PICTURES, START, Legend
from maze_tui.world.formats.token_grid import FileLine, TokenGrid
from maze_tui.world.maze import GOAL


def fit(text: str, legend: Legend) -> int:
    if "-" in legend or "|" in legend:
        return 0
    post = _post(legend)
    drawn = len(re.findall(f"{post}|[-|]", text))
    begins_right = re.match(rf"\s*({post}[- ]|\|)", text) or text.rstrip().endswith("|")
    letters = sum(map(str.isalpha, re.sub(post, "", text)))
    is_prose = re.search(r"[^\W\d]{3}", text) and letters >= drawn
    return len(text) if begins_right and not is_prose else 0


def read(lines: list[FileLine], legend: Legend) -> TokenGrid:
    post = _post(legend)
    edges = [index for index, line in enumerate(lines) if re.search(f"-|{post}", line.text)]
    if 0 not in edges or len(lines) == 1:
        raise lines[0].error(_("the top wall is missing. Draw it as +---+---+."))
    if len(lines) - 1 not in edges:
        raise lines[-1].error(_("the bottom wall is missing. Draw it as +---+---+."))
    reader = _Reader(_post_columns([lines[index] for index in edges], post), IN_PICTURES | legend)
    for above, below in pairwise(edges):
        if below - above != edges[1] or below - above == 1:
            raise lines[below].error(
                _("lines of walls and lines of cells must take turns. One is missing or extra.")
            )
        reader.read_row(lines[above : below + 1], is_last=below == edges[-1])
    return reader.drawn


def _post(legend: Legend) -> str:
    return "[+{}]".format("".join(letter for letter in "oO" if letter not in legend))


def _post_columns(edges: list[FileLine], post: str) -> list[int]:
    found = [{each.start() for each in re.finditer(post, line.text)} for line in edges]
    posts = sorted(set().union(*found))
    widths = {right - left for left, right in pairwise(posts)}
    if len(widths) == 1 and min(widths) > 1:
        return posts
    askew = (line for line, columns in zip(edges, found, strict=True) if columns - found[0])
    raise next(askew, edges[0]).error(_("the corners do not line up. Make all cells equally wide."))


class _Reader:
    """A reader of rows of thin walls, whose corners stand in the columns `posts`."""

    def __init__(self, posts: list[int], legend: Legend) -> None:
        self.posts, self.cols, self.legend = posts, len(posts) - 1, legend
        self.ends = {token for token, meaning in legend.items() if meaning.tile in (START, GOAL)}
        self.gaps: list[int] = []
        self.drawn = TokenGrid([], IN_PICTURES, gaps=self.gaps)

    def read_row(self, lines: list[FileLine], is_last: bool) -> None:
        """Read one row. `lines` go from the wall above it to the wall below it."""
        first = len(self.drawn.rows) * self.cols
        cells = [""] * self.cols
        self._read_edge(lines[0], first, cells, is_border=first == 0)
        for line in lines[1:-1]:
            self._read_cells(line, first, cells)
        if is_last:
            self._read_edge(lines[-1], first, cells, is_border=True)
        self.drawn.rows.append((lines[1], [self._token(lines[1], marks) for marks in cells]))

    def _padded(self, line: FileLine) -> str:
        left, right = self.posts[0], self.posts[-1] + 1
        if stray := (line.text[:left] + line.text[right:]).strip()[:20]:
            raise line.error(
                _("{text!r} stands outside the walls. Move it inside, or remove it.", text=stray)
            )
        return line.text.ljust(right)

    def _read_edge(self, line: FileLine, first: int, cells: list[str], is_border: bool) -> None:
        text = self._padded(line)
        if any(text[post] not in "+oO-| " for post in self.posts):
            raise line.error(_("a letter stands on a corner. Move it into a cell."))
        for col, (left, right) in enumerate(pairwise(self.posts)):
            cell, piece = first + col, text[left + 1 : right]
            marks = piece.replace("-", "").strip()
            if is_border and marks in self.ends:
                cells[col] += marks
            elif marks or piece != piece[::-1]:
                raise line.error(
                    _("{text!r} is neither a wall nor an opening. Use all - or spaces.", text=piece)
                )
            elif is_border and "-" not in piece:
                self.gaps.append(cell)
            elif not is_border and "-" in piece:
                self.drawn.walls.add((cell - self.cols, cell))

    def _read_cells(self, line: FileLine, first: int, cells: list[str]) -> None:
        text = self._padded(line)
        for index, post in enumerate(self.posts):
            col = min(index, self.cols - 1)
            cell, found = first + col, text[post]
            is_border = index in (0, self.cols)
            if is_border and found in self.ends:
                cells[col] += found
            elif found not in "| ":
                raise line.error(
                    _(
                        "{text!r} stands where | or a space belongs, in column {column}.",
                        text=found,
                        column=post + 1,
                    )
                )
            elif is_border and found == " ":
                self.gaps.append(cell)
            elif not is_border and found == "|":
                self.drawn.walls.add((cell - 1, cell))
        for col, (left, right) in enumerate(pairwise(self.posts)):
            cells[col] += text[left + 1 : right]

    def _token(self, line: FileLine, marks: str) -> str:
        """The one mark that counts, of all that a cell holds."""
        marks = marks.strip()
        if len(marks) < 2 and marks != "|":
            return marks or " "
        if "|" in marks:
            raise line.error(_("a | is not in line with the corners above it. Move it under one."))
        if marks in self.legend or not set(marks) <= self.legend.keys():
            return marks
        telling = {self.legend[mark]: mark for mark in marks if self.legend[mark] != DRAWN[" "]}
        if len(telling) > 1:
            raise line.error(_("one cell holds {text!r}. Give each cell one mark.", text=marks))
        return next(iter(telling.values()), " ")
