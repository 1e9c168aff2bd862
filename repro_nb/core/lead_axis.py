"""The axis on which the leads of conclusions are drawn, in a chart and in the inspector."""

import math
from collections.abc import Sequence

_LINEAR_WITHIN = (0.01, 5)
"""The least and the most, in percent."""
_SIZES = (100, 10, 1, 1000, 0.1, 30, 3, 0.3, 0.01, 0.03)
"""Of ticks. Those that come first have the first claim to room."""


class LeadAxis:
    """Linear as far as the closest comparison reaches, and logarithmic beyond.

    So a large lead does not press a close interval onto zero. Intervals are in percent.
    """

    def __init__(self, intervals: Sequence[tuple[float, float]]) -> None:
        least, most = _LINEAR_WITHIN
        reaches = [max(-low, high) for low, high in intervals if low or high]
        self._linear = max(least, min([most, *reaches]))
        ends = [0, *(math.asinh(end / self._linear) for each in intervals for end in each)]
        self._first, self._length = min(ends), max(ends) - min(ends) or 1

    def place(self, lead: float) -> float:
        """In percent of the axis' length."""
        return round(100 * (math.asinh(lead / self._linear) - self._first) / self._length, 2)

    def places(self, interval: tuple[float, float]) -> tuple[float, float, float]:
        """Of its lower end, its middle and its upper end."""
        low, high = interval
        return self.place(low), self.place((low + high) / 2), self.place(high)

    def ticks(self, room: float) -> dict[str, float]:
        """Labels with their places, at least `room` apart."""
        found = {"no lead": self.place(0)}
        for tick in (sign * size for size in _SIZES for sign in (1, -1)):
            at = self.place(tick)
            if 0 <= at <= 100 and all(abs(at - other) >= room for other in found.values()):
                found[f"{tick:+g}%"] = at
        return found
