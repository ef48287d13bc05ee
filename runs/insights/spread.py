"""How times are spread, in a form that can be added to, taken from and merged.

The histogram is one large integer with 32 bits for each bucket. Merging two is then one addition,
however many times they hold.
"""

import struct
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

MOST_EXACT = 100
LONGEST_MS = 10**12
_BITS = 32


def _bucket_starts() -> Iterator[int]:
    """A bucket is at most 2% wide, so its middle is within 1% of all that it holds."""
    start = 0
    while start <= 2 * LONGEST_MS:
        yield start
        start = max(start + 1, start * 102 // 100)


_STARTS = list(_bucket_starts())  # stored histograms depend on these


@dataclass
class Spread:
    histogram: int = 0
    exact: bytes | None = b""  # the times themselves, until there are too many

    def merge(self, histogram: bytes, exact: bytes | None) -> None:
        """With another, as `stored` gave it."""
        lowest = int.from_bytes(histogram[:2], "little")
        self.histogram += int.from_bytes(histogram[2:], "little") << lowest * _BITS
        if self.exact is not None:
            fits = exact is not None and len(self.exact) + len(exact) <= MOST_EXACT * 8
            self.exact = self.exact + (exact or b"") if fits else None

    def change(self, added: Sequence[int], removed: Sequence[int]) -> None:
        self.histogram += _histogram_of(added) - _histogram_of(removed)
        if self.exact is not None:
            left = Counter((*_unpacked(self.exact, "Q"), *added)) - Counter(removed)
            fits = left.total() <= MOST_EXACT
            self.exact = struct.pack(f"<{left.total()}Q", *left.elements()) if fits else None

    def stored(self) -> tuple[bytes, bytes | None]:
        lowest, counts = self._trimmed()
        return lowest.to_bytes(2, "little") + counts, self.exact

    def percentiles(self, *percents: int) -> list[int | None]:
        """Each lies between the two nearest times, as SQL's `percentile_cont` has it."""
        if not self.histogram:
            return [None for _ in percents]
        times = sorted(_unpacked(self.exact or b"", "Q"))
        lowest, counts = self._trimmed()
        so_far = list(accumulate(_unpacked(counts, "I")))

        def time_at(rank: int) -> float:
            if times:
                return times[rank]
            bucket = lowest + bisect_right(so_far, rank)
            return (_STARTS[bucket] + _STARTS[bucket + 1] - 1) / 2

        def percentile(percent: int) -> int:
            rank, part = divmod((so_far[-1] - 1) * percent, 100)
            below = time_at(rank)
            return round(below + (time_at(rank + 1) - below) * part / 100 if part else below)

        return [percentile(percent) for percent in percents]

    def _trimmed(self) -> tuple[int, bytes]:
        """The first bucket that is not empty, and the counts from there on."""
        lowest = max((self.histogram & -self.histogram).bit_length() - 1, 0) // _BITS
        counts = self.histogram >> lowest * _BITS
        return lowest, counts.to_bytes(-(-counts.bit_length() // _BITS) * 4, "little")


def _histogram_of(times: Iterable[int]) -> int:
    return sum(1 << (bisect_right(_STARTS, time) - 1) * _BITS for time in times)


def _unpacked(packed: bytes, code: str) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // struct.calcsize(code)}{code}", packed)
