def cost(method, n, rng):
    return {"cost": {"a": 2 * n, "b": n + 10, "c": 3 * n + 9}[method] + int(rng.integers(4))}


def bowl(instance, rng, x=0.9, move="swap"):
    return {"cost": round(1 + (x - 0.3) ** 2 + (move == "swap") + 0.01 * rng.random(), 4)}


def search(method, rng, report):
    best = 100
    for step in range(1, 6):
        best -= int(rng.integers(1, 5)) * (2 if method == "a" else 1)
        report(best, step)
    return {"cost": best}


def total(items):
    return sum(items)


def largest(items):
    return sorted(items)[-1]
