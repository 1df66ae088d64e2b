"""Results in the shape that release 1.1 stored."""


def as_in_1_1(result):
    old = {name: result[name] for name in ("revision", "status", "reason", "stacked")}
    kept = ("seat", "id", "bot", "place", "total", "net", "state")
    return old | {"standings": [{name: each[name] for name in kept} for each in result["standings"]]}
