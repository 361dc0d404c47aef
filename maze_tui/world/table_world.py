"""A world that is given by its transition table, as Gymnasium's are."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

from maze_tui.errors import InputError
from maze_tui.language import _
from maze_tui.world.maze import MAX_CELLS, Maze
from maze_tui.world.mdp import Move, World
from maze_tui.world.rules import check_gamma, check_reward

MAX_ACTIONS = 100
ROUNDING = 1e-5  # how far from 1 probabilities may add up: some tables hold 32-bit floats


class Outcome(NamedTuple):
    """One way in which an action can turn out, without its state and action."""

    probability: float
    next_state: int
    reward: float
    ended: bool
    at_goal: bool
    direction: int


def check_table_size(states: int, actions: int) -> None:
    if states > MAX_CELLS or actions > MAX_ACTIONS:
        raise InputError(
            _(
                "this world is over the limit of {states:,} states and {actions} actions",
                states=MAX_CELLS,
                actions=MAX_ACTIONS,
            )
        )


@dataclass(frozen=True)
class TableWorld(World):
    """A world that is its transition table, with perhaps a map to draw it on."""

    # By state and action. An action with no outcomes does not exist.
    outcomes: tuple[tuple[tuple[Outcome, ...], ...], ...] = field(repr=False)
    start_chances: tuple[tuple[int, float], ...] = field(repr=False)
    names: tuple[str, ...]  # of the actions
    discount: float
    grid: Maze | None = field(default=None, repr=False)  # the map to draw it on, if one is known
    name: str = field(default="world", compare=False)

    def __post_init__(self) -> None:
        check_table_size(len(self.outcomes), len(self.names))
        check_gamma(self.discount)
        if not self._is_distribution(self.start_chances):
            raise InputError(_("the chances of the start states do not add up to 1"))
        for state, row in enumerate(self.outcomes):
            for action, outcomes in zip(range(len(self.names)), row, strict=True):
                chances = tuple((each.next_state, each.probability) for each in outcomes)
                if outcomes and not self._is_distribution(chances):
                    raise InputError(
                        _(
                            "P[{state}][{action}] must lead to states of this world, "
                            "with chances that add up to 1",
                            state=state,
                            action=action,
                        )
                    )
                for outcome in outcomes:
                    check_reward("reward", outcome.reward)
        object.__setattr__(self, "start", self.start_chances[0][0])

    def _is_distribution(self, chances: tuple[tuple[int, float], ...]) -> bool:
        is_valid = all(0 <= state < len(self.outcomes) and chance > 0 for state, chance in chances)
        return is_valid and abs(sum(chance for _state, chance in chances) - 1) <= ROUNDING

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the cached tables behind: they are quicker to rebuild than to send."""
        return type(self), tuple(getattr(self, each.name) for each in fields(self))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.outcomes, self.start_chances, self.discount))

    @property
    def action_names(self) -> tuple[str, ...]:
        return self.names

    @property
    def starts(self) -> tuple[tuple[int, float], ...]:
        return self.start_chances

    @property
    def gamma(self) -> float:
        return self.discount

    def with_gamma(self, gamma: float) -> "TableWorld":
        return self if gamma == self.discount else replace(self, discount=gamma)

    @cached_property
    def table(self) -> list[dict[int, tuple[Move, ...]]]:
        return [
            {
                action: tuple(
                    Move(state, action, reward, next_state, ended, at_goal, direction, chance)
                    for chance, next_state, reward, ended, at_goal, direction in outcomes
                )
                for action, outcomes in enumerate(row)
                if outcomes
            }
            for state, row in enumerate(self.outcomes)
        ]
