"""Draws the travel agency. `offers` draws what can be booked, and `trip` how the bookings add up."""

from banco.envs.contract.picture import Chart, Scene
from banco.envs.worlds.viaggi.picture import offers, trip


def picture(scene: Scene) -> list[Chart]:
    """Returns the charts that the request and the calls make relevant."""
    if "tappe" in scene.params:  # a tour has hundreds of offers, so only those of the latest call are drawn
        return [*trip.charts(scene), *offers.of_latest_call(scene)]
    return [*trip.charts(scene), *offers.charts(scene)]
