"""Quick versions of the simulations that `scripts/simulate.py` runs in full."""

from dataclasses import replace

import pytest

from tests.analysis.simulated import SHAPES, called_different, intervals_held, noise_advised


@pytest.mark.parametrize("name", ["scattered misses", "rare misses", "a few bad days", "small and busy"])
def test_the_intervals_of_a_sample_hold_the_truth(name, tmp_path):
    held = intervals_held(replace(SHAPES[name], size=min(SHAPES[name].size, 1000)), tmp_path, trials=10)
    assert min(held.values()) >= 9, held


@pytest.mark.parametrize("share", [0.1, 0.4])
def test_random_labels_get_no_advice(share):
    assert noise_advised(share, trials=5) == 0


@pytest.mark.parametrize("days", [4, 30])
def test_equally_good_responders_are_seldom_called_different(days):
    assert called_different(days, size=600, trials=200) <= 16
