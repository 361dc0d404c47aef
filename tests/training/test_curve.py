"""The record of each episode."""

from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_tui.training import curve


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 60)), max_size=6))
def test_the_curves_sums_are_right_across_its_blocks_as_it_grows_and_is_cut(edits):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(curve, "BLOCK_EPISODES", 4)
        kept, lengths = curve.Curve.empty(), []
        for added, cut in edits:
            new = [1 + (added + n) % 5 for n in range(added)]
            kept.extend(new, new, new)
            lengths = (lengths + new)[:cut]
            kept.steps_in(1000)
            kept.cut(cut)
            ends = list(accumulate(lengths))
            assert [kept.steps_in(n) for n in range(len(ends) + 2)] == [0, *ends, sum(lengths)]
            for step in range(sum(lengths) + 2):
                assert kept.episodes_by(step) == sum(end <= step for end in ends)
