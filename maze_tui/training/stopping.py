"""When a run stops by itself."""

from maze_tui.training.moment import Moment
from maze_tui.training.verdict import Verdict

STALL_MOVES = 1_000_000
EPISODE_LIMIT = 100_000
MOVE_LIMIT = 20_000_000
MAX_EPISODES = 10_000_000  # the most that can be asked for
ALWAYS_CHECKED = 64  # with more states, an exact solve costs more than an episode does
MOVES_PER_SOLVE = 8  # for each state, in those larger mazes


def reason_to_stop(now: Moment, steps: int, change: float) -> str | None:
    """For the episode that is just closing, at `steps`, and changes the table by `change`."""
    learner = now.learner
    if not learner.learns:
        return "limit" if now.episodes + 1 >= MAX_EPISODES else None
    passes_test = not learner.settles or (change < now.threshold and now.current[-1].at_goal)
    stalled = steps - now.changed_at >= STALL_MOVES
    at_limit = (
        now.episodes + 1 - now.forked_in >= EPISODE_LIMIT or steps - now.forked_at >= MOVE_LIMIT
    )
    if not (passes_test or stalled or at_limit):
        return None
    verdict = Verdict(now.maze, learner.policy)
    solved = (
        verdict.solved if stalled or at_limit or _solve_is_due(now) else verdict.solved_by_route
    )
    if solved and passes_test:
        return "rule"
    if stalled and not solved:
        return "stall"
    return "limit" if at_limit else None


def _solve_is_due(now: Moment) -> bool:
    states = len(now.maze.states)
    period = MOVES_PER_SOLVE * states
    return states <= ALWAYS_CHECKED or now.began // period != now.steps // period
