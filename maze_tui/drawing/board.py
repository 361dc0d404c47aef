"""The cells of a map, joined by its walls. Each row is drawn once, until a cell in it changes."""

from collections.abc import Sequence
from functools import lru_cache

from maze_tui.drawing.cells import ROOM_FOR_LABEL, Kit, Look, PlainLook, cell_lines, paint_of
from maze_tui.drawing.paints import BARE, FINE_TEXTURES, PALETTES, Paint, Palette
from maze_tui.drawing.scales import Window
from maze_tui.drawing.sheet import FAINT, PLAIN, STRONG, Line, Sheet, Span, merged
from maze_tui.drawing.spots import Spot, spots_of
from maze_tui.language import _, chosen
from maze_tui.text import narrow_shapes, padded
from maze_tui.world.layout import Layout
from maze_tui.world.maze import BLOCK, CLIFF, DOWN, OFFSETS, RIGHT
from maze_tui.world.mdp import World

WALL = STRONG
ROOM_FOR_BLOCKS = 7  # lines of a cell, from which the walls are solid
# Indexed by the walls that meet: up 1, right 2, down 4, left 8.
_LINES, _BLOCKS = " ╹╺┗╻┃┏┣╸┛━┻┓┫┳╋", " " + "█▄" * 7 + "█"
_UPPER_HALVES = str.maketrans("▄█", "▀▀")
UPRIGHT, ACROSS = 5, 10


class Board:
    def __init__(
        self, world: World, layout: Layout, window: Window, states: range, kit: Kit
    ) -> None:
        self.ground, self.window, self.kit = layout.ground, window, kit
        ground, spots = self.ground, spots_of(world, layout, states[0])
        self.cells = [row * ground.cols + col for row in window.rows for col in window.cols]
        self.index_of = {cell: index for index, cell in enumerate(self.cells)}
        self.states = [states[cell] for cell in self.cells]
        self.spots = [spots.get(cell) or Spot(ground.tiles[cell]) for cell in self.cells]
        if kit.height > 1 and kit.width < ROOM_FOR_LABEL:
            self.spots = list(map(self._thinned, self.cells, self.spots))
        has_labels = kit.width >= ROOM_FOR_LABEL and kit.height > 1 and window.scale.lanes
        self.labels = [f"S{state}" * has_labels for state in self.states]
        is_large = kit.height >= ROOM_FOR_BLOCKS and kit.has_shapes
        self._pieces = _BLOCKS if is_large else _LINES
        self._drawn: dict[int, tuple[Sequence[PlainLook], list[Line]]] = {}
        self._is_wall = lru_cache(maxsize=None)(self._parts)
        self._top = self._narrowed([self._top_line()])

    def lines(self, looks: Sequence[PlainLook]) -> list[Line]:
        """`looks` has one for each of `cells`."""
        lines, count = list(self._top), len(self.window.cols)
        for index, row in enumerate(self.window.rows):
            wanted = looks[index * count : (index + 1) * count]
            if row not in self._drawn or self._drawn[row][0] != wanted:
                self._drawn[row] = (wanted, self._narrowed(self._row(row, index * count, wanted)))
            lines += self._drawn[row][1]
        return lines

    def _thinned(self, cell: int, spot: Spot) -> Spot:
        """Along a cliff of narrow cells, the words would run into each other."""
        col = cell % self.ground.cols
        if spot.tile != CLIFF or not col or self.ground.tiles[cell - 1] != CLIFF:
            return spot
        return spot._replace(names=("",), pays=spot.pays * (col % 3 == 0))

    def _narrowed(self, lines: list[Line]) -> list[Line]:
        if self.kit.has_shapes:
            return [merged(line) for line in lines]
        return [[(narrow_shapes(text), style) for text, style in merged(line)] for line in lines]

    def _tiles(self, row: int, col: int, side: int) -> list[tuple[int, str]]:
        """(row, col) and the cell on that `side` of it, unless they are outside."""
        ground, (down, right) = self.ground, OFFSETS[side]
        return [
            (r * ground.cols + c, ground.tiles[r * ground.cols + c])
            for r, c in [(row, col), (row + down, col + right)]
            if 0 <= r < ground.rows and 0 <= c < ground.cols
        ]

    def _parts(self, row: int, col: int, side: int) -> bool:
        inside = self._tiles(row, col, side)
        if len(inside) < 2:
            return bool(inside)
        return (inside[0][0], inside[1][0]) in self.ground.walls

    def _joins(self, row: int, col: int, side: int) -> bool:
        """Whether paint runs across the lane. Without thin walls, floor is laid as tiles."""
        tiles = [tile for _cell, tile in self._tiles(row, col, side)]
        if len(set(tiles)) == 1 and tiles[0] in (BLOCK, CLIFF):
            return True
        return bool(self.ground.walls) and BLOCK not in tiles

    def _corner(self, row: int, col: int) -> str:
        """At the bottom right of (row, col)."""
        is_wall = self._is_wall
        up, down = is_wall(row, col, RIGHT), is_wall(row + 1, col, RIGHT)
        return self._pieces[
            up + 2 * is_wall(row, col + 1, DOWN) + 4 * down + 8 * is_wall(row, col, DOWN)
        ]

    def _top_line(self) -> Line:
        scale, rows, cols = self.window
        if scale.height:
            return self._lane(rows.start - 1, [BARE] * len(cols))
        walls = (self._is_wall(rows.start - 1, col, DOWN) for col in cols)
        return [
            (" ", PLAIN),
            *((("▁" if wall else " ") * (scale.width + 1), WALL) for wall in walls),
        ]

    def _fill(self, paint: Paint, seam: str) -> Span:
        """What runs across an open lane."""
        if paint.seam and self.kit.has_shapes and self.kit.height >= 3:
            return seam, paint.seam
        return paint.texture if paint is self.kit.palette.block else " ", paint.style

    def _lane(self, row: int, paints: Sequence[Paint]) -> Line:
        """The line under `row`. The wind's strength is written in the bottom wall."""
        (scale, rows, cols), ground = self.window, self.ground
        line, is_last = [(self._corner(row, cols.start - 1), WALL)], row == ground.rows - 1
        for col, paint in zip(cols, paints, strict=True):
            wind = ground.rules.wind[col] if ground.rules.wind and is_last else 0
            joins = self._joins(row, col, DOWN)
            wall_style = paint.paper if self._pieces is _BLOCKS and not is_last else WALL
            letter, style = self._fill(paint, "▁") if joins else (" ", PLAIN)
            if self._is_wall(row, col, DOWN):
                gust = f"{'↑' if wind > 0 else '↓'}{abs(wind)}"[-scale.width :] * bool(wind)
                wall = padded(gust, scale.width, "^").replace(" ", self._pieces[ACROSS])
                line.append((wall, WALL if gust else wall_style))
            else:
                line.append((letter * scale.width, style))
            if scale.lanes or col == cols[-1]:
                corner = self._corner(row, col)
                is_open = joins and all(self._joins(r, col, RIGHT) for r in (row, row + 1))
                if corner == " " and not paint.style and row >= rows.start:
                    line.append(("·", FAINT))
                elif corner != " " or not is_open:
                    line.append((corner, wall_style if corner == "▄" else WALL))
                else:
                    line.append((letter, style))
        if is_last and self._pieces is _BLOCKS:
            return [(text.translate(_UPPER_HALVES), style) for text, style in line]
        return line

    def _row(self, row: int, first: int, looks: Sequence[PlainLook]) -> list[Line]:
        (scale, rows, cols), kit = self.window, self.kit
        side = self._pieces[UPRIGHT] if scale.height else "▕"
        edge = (side if self._is_wall(row, cols.start - 1, RIGHT) else " ", WALL)
        lines, paints = [[edge] for _line in range(kit.height)], []
        for index, (col, plain) in enumerate(zip(cols, looks, strict=True), first):
            spot, look = self.spots[index], Look(*plain)
            paint = paint_of(kit.palette, spot, look.shade)
            paints.append(paint)
            face = cell_lines(kit, spot, self.labels[index], look)
            is_walled = self._is_wall(row, col, RIGHT)
            if not scale.height:
                spans = [*face[0], (side if is_walled else paint.texture, paint.style)]
                if self._is_wall(row, col, DOWN):
                    spans = [_underlined(*span) for span in spans]
                lines[0] += spans
                continue
            lane = [(side, WALL)] if is_walled else []
            if not is_walled and scale.lanes:
                lane = [self._fill(paint, "▕") if self._joins(row, col, RIGHT) else (" ", PLAIN)]
            for line, spans in zip(lines, face, strict=True):
                line += spans + lane
        if scale.height and scale.lanes:
            lines.append(self._lane(row, paints))
        elif scale.height and row == rows[-1]:
            lines.append(self._lane(row, [BARE] * len(cols)))
        return lines


def _underlined(text: str, style: str) -> Span:
    """A wall under a cell is never faint, and shows in plain text too."""
    return text.replace(" ", "_") if not style else text, f"underline {style.removeprefix('dim ')}"


_board = lru_cache(maxsize=4)(Board)


def board_for(
    sheet: Sheet,
    world: World,
    layout: Layout,
    window: Window,
    state: int,
    is_greedy: bool = True,
    palette: Palette | None = None,
) -> Board:
    names = zip(layout.headings, world.action_names, strict=True)
    headings = tuple(sheet.spell(_(name)) if way is None else way for way, name in names)
    width, height = window.scale.width, max(1, window.scale.height)
    usual = FINE_TEXTURES if height == 1 and not sheet.colours else PALETTES[sheet.colours]
    kit = Kit(width, height, palette or usual, headings, is_greedy, sheet.has_shapes, chosen())
    return _board(world, layout, window, layout.states_with(state), kit)
