"""Closing in on the value at which a choice changes: by secants where they serve, and else by halving (Dekker 1969)."""

from collections.abc import Callable, Iterable

Gain = Callable[[float], float | None]  # by how much the new choice beats the old at a value that was tried, if known

MOST_SECANTS = 12  # since at a jump they make no headway


def narrowed(
    near: float, far: float, has_changed: Callable[[float], bool], gain: Gain, width: Callable[[float, float], float]
) -> tuple[float, float]:
    """Return a value short of the change and one past it, no further apart than the `width` that suits them."""
    tried, secants = [near, far], 0
    while abs(far - near) > (enough := width(near, far)):
        (low, high), margin = sorted((near, far)), enough / 2
        root = secant_root([near, far, *tried[-3:]], gain) if secants < MOST_SECANTS else None
        if root is not None and low - margin <= root <= high + margin:
            value, secants = min(max(root, low + margin), high - margin), secants + 1
        else:
            value = (low + high) / 2
        if not low < value < high:
            break  # no number lies between them
        tried.append(value)
        near, far = (near, value) if has_changed(value) else (value, far)
    return near, far


def secant_root(values: Iterable[float], gain: Gain) -> float | None:
    """Return where the gain would be zero, on the line through the two of these values where it is nearest that."""
    known = sorted((abs(each), each, value) for value in set(values) if (each := gain(value)) is not None)
    if len(known) < 2:
        return None
    (_, least, at), (_, other, other_at) = known[:2]
    return at - least * (other_at - at) / (other - least) if other != least else None
