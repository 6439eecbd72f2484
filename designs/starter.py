"""Put your own algorithms here. tuiexp calls `trial` once for each trial."""

from time import process_time


def insertion_sort(items):
    for end in range(1, len(items)):
        item, place = items[end], end
        while place > 0 and items[place - 1] > item:
            items[place] = items[place - 1]
            place -= 1
        items[place] = item
    return items


def merge_sort(items):
    if len(items) < 2:
        return items
    left, right = merge_sort(items[: len(items) // 2]), merge_sort(items[len(items) // 2 :])
    merged = []
    while left and right:
        merged.append((left if left[-1] > right[-1] else right).pop())
    return left + right + merged[::-1]


ALGORITHMS = {"insertion": insertion_sort, "merge": merge_sort}


def trial(rng, algorithm="merge", n=100):
    """Sort random numbers, in plain Python.

    algorithm: a key of ALGORITHMS
    n: how many numbers
    """
    # Take all randomness from rng, and rivals get the same input in each round.
    items = rng.random(n).tolist()
    expected = sorted(items)

    start = process_time()
    result = ALGORITHMS[algorithm](items)
    seconds = process_time() - start

    if result != expected:
        raise ValueError("the result is not sorted")  # this trial fails; the run goes on
    # A time of your own replaces that of the whole call. Return any counts here too.
    return {"cpu_time": seconds}
