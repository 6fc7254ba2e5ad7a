"""Pairing expectations with calls. `candidates[i]` lists, ascending, the calls that expectation i accepts."""

from bisect import bisect_left


def best_assignment(candidates: list[list[int]]) -> dict[int, int]:
    """{expectation: call} for as many expectations as can each have a call of their own."""
    call_of: dict[int, int] = {}
    owner: dict[int, int] = {}
    for expectation in range(len(candidates)):
        call, reached_from = _free_call(expectation, candidates, owner)
        while call is not None:  # each expectation on the way takes the next call and gives up its own
            taker = owner[call] = reached_from[call]
            given_up = call_of.get(taker)
            call_of[taker] = call
            call = given_up
    return call_of


def _free_call(
    start: int, candidates: list[list[int]], owner: dict[int, int]
) -> tuple[int | None, dict[int, int]]:
    """Searches breadth first, through the owners of the calls that are taken."""
    reached_from: dict[int, int] = {}
    queue = [start]
    for expectation in queue:
        for call in candidates[expectation]:
            if call not in reached_from:
                reached_from[call] = expectation
                if call not in owner:
                    return call, reached_from
                queue.append(owner[call])
    return None, reached_from


def longest_in_order(candidates: list[list[int]]) -> int:
    """The length of the longest common subsequence, by Hunt and Szymanski's method."""
    earliest_end: list[int] = []  # [n]: the first call at which n + 1 expectations can have been met
    for calls in candidates:
        for call in reversed(calls):
            length = bisect_left(earliest_end, call)
            earliest_end[length : length + 1] = [call]
    return len(earliest_end)
