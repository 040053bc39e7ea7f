"""From scikit-learn's and NumPy's sources of randomness to the library's seeds."""

import numbers

import numpy as np

RandomState = int | np.random.RandomState | np.random.Generator | None


def seed_from(random_state: RandomState) -> int:
    """A whole number is the seed itself, as under `--seed`."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**63))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int((random_state or np.random).randint(2**63, dtype=np.uint64))
    if not isinstance(random_state, numbers.Integral) or not 0 <= int(random_state) < 2**64:
        raise ValueError(f"{random_state!r} cannot be used to seed random numbers")
    return int(random_state)
