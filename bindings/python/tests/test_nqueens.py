"""count_queens against the known counts."""

import pytest
from kernwerk import count_queens


def test_known_counts(device):
    assert count_queens(12, device=device) == 14200
    assert count_queens(12, distinct=True, device=device) == 1787


@pytest.mark.parametrize("n", [0, -1, 29, 2**32 + 8])
def test_a_size_out_of_range_is_named(n):
    with pytest.raises(ValueError, match=str(n)):
        count_queens(n)
