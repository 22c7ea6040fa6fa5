import matplotlib.pyplot as plt
import pytest

import harness
from harness import plots
from tests.support import chat, config

PLOTS = {
    plots.plot_patterns: lambda *played: harness.compare_patterns(*played, {"$x^$": ["nova"], "b": []}),
    plots.plot_history: harness.sweep_history,
    plots.plot_activation: lambda *played: harness.compare_responders(*played, {"$x^$": lambda _: "Hi"}),
    plots.plot_eagerness: harness.sweep_eagerness,
    plots.plot_timeline: harness.replay,
}


@pytest.mark.parametrize("plot", PLOTS, ids=lambda plot: plot.__name__)
@pytest.mark.parametrize("is_labelled", [True, False])
def test_a_plot_draws_on_labelled_axes_and_reads_no_name_as_maths(plot, is_labelled, family):
    ax = plot(PLOTS[plot](*(family if is_labelled else (chat("hi"), config()))))
    ax.figure.canvas.draw()
    plt.close(ax.figure)
    assert all((ax.get_xlabel(), ax.get_ylabel(), "profile" in ax.get_title("right")))


def test_points_and_intervals_are_the_tables(family):
    table = harness.compare_patterns(*family, ["nova", "novi"])
    figure, ax = plt.subplots()
    assert plots.plot_patterns(table, ax) is ax
    points, _, (bars,) = ax.containers[1]
    plt.close(figure)
    assert points.get_xdata().tolist() == table["recall"].tolist()
    assert [bar[0, 0] for bar in bars.get_segments()] == pytest.approx(table["recall_low"].tolist())
