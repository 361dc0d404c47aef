"""The page on why Δθ is added and not subtracted."""

import math
from dataclasses import dataclass

from maze_tui.drawing.arrows import ARROWS
from maze_tui.drawing.header import BAR, draw_title
from maze_tui.drawing.text_buffer import BAD, FAINT, GOOD, PLAIN, STRONG, Line, Span, TextBuffer
from maze_tui.language import N_, _, ngettext
from maze_tui.learners.causes import PolicyGradientUpdate
from maze_tui.learners.updates import Update
from maze_tui.studies.adding import TRIAL_EPISODES, EpisodeUpdate, MeanUpdates, RuleResults
from maze_tui.text import brief, cells_in, fitted, padded
from maze_tui.world.layout import layout_of
from maze_tui.world.maze import ACTION_NAMES
from maze_tui.world.mdp import World

WIDEST_EVIDENCE = 100
_RULES = {
    "add": (N_("add (the book)"), N_("learns")),
    "subtract": (N_("subtract every episode"), N_("punishes short ones most")),
    "baseline": (N_("subtract only long episodes"), N_("this works too")),
}


@dataclass
class AddingEvidence:
    """The page's numbers. Each part is None until it has been worked out."""

    world: World
    state: int
    episodes: int | None = None  # that had finished when `update` was read
    has_reached_goal: bool = False  # in the last of those
    update: EpisodeUpdate | None = None
    mean_updates: MeanUpdates | None = None
    trials: RuleResults | None = None


def draw_evidence(buffer: TextBuffer, evidence: AddingEvidence) -> None:
    """Draw the page. It takes more lines than `buffer` has, if it must."""
    draw_title(
        buffer, _("Why is Δθ added, not subtracted?"), right=buffer.line(("θ ← θ + η·Δθ ", BAR))
    )
    page, is_tall = buffer.part(min(buffer.width - 2, WIDEST_EVIDENCE), 0), buffer.height >= 32
    for draw in _draw_update, _draw_mean_updates, _draw_trials:
        if is_tall:
            page.add()
        draw(page, evidence, is_tall)
    above = max(0, (buffer.room - len(page.lines)) // 3) if is_tall else 0
    margin = (" " * ((buffer.width - page.width) // 2), PLAIN)
    buffer.lines += [[]] * above + [[margin, *line] for line in page.lines]


def _cell(buffer: TextBuffer, text: str, width: int, style: str = PLAIN, align: str = "<") -> Span:
    return padded(buffer.spell(text), width, align), style


def _sign_style(number: float) -> str:
    return f"bold {GOOD}" if number > 0 else f"bold {BAD}" if number < 0 else STRONG


def _signed(number: float, decimals: int) -> str:
    return f"{number:+.{decimals}f}".replace("-", "−") if round(number, decimals) else " 0"


def _draw_update(page: TextBuffer, evidence: AddingEvidence, is_tall: bool) -> None:
    """Draw the book's formula with one episode's numbers, from left to right."""
    inside, update, state = page.inside_frame(), evidence.update, evidence.state
    writes = [each for each in update.writes if each.state == state] if update else []
    title = _("1  Only moves taken more than expected go up")
    if update and update.weight < 0:
        title = _("1  Subtracting sends the moves taken most down")
    if update and writes:
        _draw_formula(inside, evidence.world, writes, update.rule)
    elif update:
        inside.wrap(_("That episode made no move from S{state}: N(s) = 0, so Δθ = 0.", state=state))
    elif evidence.has_reached_goal:  # the settings have changed since
        inside.wrap(_("Press e to see the next episode's update."))
    elif evidence.episodes is not None:
        said = N_("Episode {episode:,} did not reach a goal, so it did not change θ.")
        inside.wrap(_(said, episode=evidence.episodes))
    inside.fill_to(max(4, len(inside.lines)))
    where = (
        _("S{state}, episode {episode:,}", state=state, episode=update.episode) if update else ""
    )
    page.add_framed(title, _airy(inside.lines, is_tall), [where])


def _draw_formula(buffer: TextBuffer, world: World, writes: list[Update], rule: str) -> None:
    causes = [each.cause for each in writes if isinstance(each.cause, PolicyGradientUpdate)]
    first, layout = causes[0], layout_of(world)
    operator, factor_name, factor = "÷", "T", f"{first.length:,}"
    if rule != "add":
        operator, factor_name, factor = "×", _("weight"), f"{first.weight:.2g}"
    largest = max(abs(each.after - each.before) for each in writes)
    decimals = min(6, max(4, -math.floor(math.log10(largest or 1))))
    headings = ["", "", _("taken"), "", _("expected"), "", factor_name, "", "Δθ", "θ", ""]
    rows = [[(heading, FAINT) for heading in headings]]
    for write, cause in zip(writes, causes, strict=True):
        delta = cause.weight * (cause.taken - cause.expected)
        heading = layout.headings[write.action] if layout else None
        name = f"{'' if heading is None else ARROWS[heading]} {_(world.action_names[write.action])}"
        terms = ["(", f"{cause.taken:,.0f}", "-", f"{cause.expected:,.5g}", f") {operator}", factor]
        old, new = (fitted(each, decimals + 3, decimals) for each in (write.before, write.after))
        mark = "▲" if write.after > write.before else "▼" if write.after < write.before else " "
        style = _sign_style(delta)
        is_tiny = delta and not round(delta, decimals)
        results = [
            (f"{delta:+.0e}" if is_tiny else _signed(delta, decimals), style),
            (old, FAINT),
            (f"→ {new} {mark}", style),
        ]
        rows.append([*((text, PLAIN) for text in [name.strip(), *terms, "="]), *results])
    rows.append([(text, FAINT) for text in ["", "", "N(s,a)", "", "π·N(s)"]])
    *lines, symbols = _in_columns(buffer, rows)
    for line in lines:
        buffer.add(*line)
    fallen = [(w, p) for w, p in zip(writes, causes, strict=True) if p.taken and w.after < w.before]
    note = _("one way out: taken equals expected") if len(writes) == 1 else ""
    if fallen and first.weight > 0:
        write, cause = max(fallen, key=lambda pair: pair[1].taken)
        note = ngettext(
            "{action} was taken {count:,} time, yet falls",
            "{action} was taken {count:,} times, yet falls",
            int(cause.taken),
            action=_(world.action_names[write.action]),
        )
    buffer.add_apart(symbols, buffer.line((note, FAINT)))


def _in_columns(buffer: TextBuffer, rows: list[list[Span]]) -> list[Line]:
    """Align the rows: the first column to the left, and the others to the right."""
    rows = [[(buffer.spell(text.replace("-", "−")), style) for text, style in row] for row in rows]
    widths = [
        max(cells_in(row[index][0]) for row in rows if index < len(row))
        for index in range(len(rows[0]))
    ]
    gap = max(0, min(2, (buffer.width - sum(widths)) // (len(widths) - 1)))
    return [
        [
            (padded(text, width + gap, ">") if index else padded(text, width), style)
            for index, ((text, style), width) in enumerate(zip(row, widths, strict=False))
        ]
        for row in rows
    ]


def _bar(buffer: TextBuffer, share: float, width: int, style: str) -> Span:
    eighths = max(1, round(share * width * 8)) if share > 1e-6 else 0
    whole, rest = divmod(eighths, 8)
    text = (
        "█" * whole + " ▏▎▍▌▋▊▉"[rest].strip()
        if buffer.has_shapes
        else "#" * math.ceil(eighths / 8)
    )
    return text.ljust(width), style.removeprefix("bold ")


def _draw_mean_updates(page: TextBuffer, evidence: AddingEvidence, is_tall: bool) -> None:
    inside, mean_updates = page.inside_frame(), evidence.mean_updates
    label, column = 26, (inside.width - 26) // 2
    if mean_updates:
        name, sums = (
            _(ACTION_NAMES[mean_updates.action]),
            (mean_updates.plain, mean_updates.divided),
        )
        subject = _("mean push on {action} at S{state}", action=name, state=mean_updates.state)
        headings = (_("without ÷ T"), _("with ÷ T (the book)"))
        inside.add(
            _cell(inside, subject, label, FAINT),
            *(_cell(inside, h, column, FAINT) for h in headings),
        )
        rows = [
            (
                _("short episodes, T ≤ {length}", length=mean_updates.usual_length),
                [each[0] for each in sums],
            ),
            (
                _("long episodes, T > {length}", length=mean_updates.usual_length),
                [each[1] for each in sums],
            ),
            (_("together"), [sum(each) for each in sums]),
        ]
        for index, (text, numbers) in enumerate(rows):
            if index == 2:
                inside.add(" " * label, *[("─" * (column - 3) + "   ", FAINT)] * 2)
            line = [_cell(inside, text, label, STRONG if index == 2 else PLAIN)]
            for number, both, decimals in zip(numbers, sums, (3, 4), strict=True):
                style = _sign_style(round(number, decimals))
                line.append(_cell(inside, _signed(number, decimals), 8, style))
                line.append(_bar(inside, abs(number) / max(map(abs, both)), column - 11, style))
                line.append(("   ", PLAIN))
            inside.add(*line)
        likelier = _("{action} becomes likelier", action=name)
        inside.add(
            " " * label, _cell(inside, _("nothing is learnt"), column, FAINT), (likelier, GOOD)
        )
    inside.fill_to(6)
    note = _("exact, in the book's maze at its first π")
    page.add_framed(
        _("2  ÷ T lets short episodes outvote long ones"), _airy(inside.lines, is_tall), [], [note]
    )


def _draw_trials(page: TextBuffer, evidence: AddingEvidence, is_tall: bool) -> None:
    inside, trials, notes = page.inside_frame(), evidence.trials, []
    for rule, (name, result) in _RULES.items():
        line = [_cell(inside, _(name), 28)]
        if trials:
            moves, width = trials.moves[rule], inside.width - 28 - 7 - 26
            style = _sign_style(-1 if rule == "subtract" else 1)
            line.append(_cell(inside, f"{brief(moves)} ", 7, style, ">"))
            line.append(_bar(inside, moves / max(trials.moves.values()), width, style))
            line.append((f"  {_(result)}", FAINT))
        inside.add(*line)
    if is_tall:
        inside.add()
    inside.add((_("Subtracting only the longer-than-usual episodes is called a baseline."), FAINT))
    if trials:
        said = N_("expected moves after {episodes} episodes; shortest {shortest}")
        notes = [_(said, episodes=TRIAL_EPISODES, shortest=trials.shortest)]
    seeds = (
        [
            ngettext(
                "median of {count} run in the book's maze",
                "median of {count} runs in the book's maze",
                trials.seeds,
            )
        ]
        if trials
        else [_("running")]
    )
    page.add_framed(_("3  Try it"), _airy(inside.lines, is_tall), notes, seeds)


def _airy(lines: list[Line], is_tall: bool) -> list[Line]:
    return [[], *lines, []] if is_tall else lines
