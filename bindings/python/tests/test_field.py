"""Field against steps that are worked out by hand."""

import pickle

import numpy as np
import pytest
from kernwerk import Field
from numpy.testing import assert_array_equal


def test_a_step_diffuses_and_evaporates(device):
    field = Field(4, 3, diffusion=0.5, evaporation=0.25, device=device)
    field.deposit([0, 0], 1, 32)
    field.step()
    field.wait()
    assert_array_equal(field.read(), [[3, 3, 0, 3], [24, 3, 0, 3], [3, 3, 0, 3]])
    assert_array_equal(field.sample([[0, 2]], [[1], [2]]), [[24, 0], [3, 0]])
    assert field.sample(0, 1) == 24
    assert field.sample([], []).shape == (0,)

    field.set_rates(diffusion=0, evaporation=0.5)
    field.step(3)
    assert field.sample(0, 1) == 3


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"edges": "torus"}, [4, 2, -1]),
        ({"edges": "keep"}, [6, 2, -1]),
        ({"edges": "sink"}, [0, 2, -1]),
    ],
)
def test_edges_neighbours_and_walls(device, options, expected):
    field = Field(3, 1, diffusion=1, evaporation=0, neighbours=4, walls=True, device=device, **options)
    field.set([0, 2], 0, [8, -1])
    field.step()
    assert_array_equal(field.read(), [expected])


def test_directions(device):
    field = Field(3, 3, device=device)
    field.write(np.asfortranarray([[0, 0, 0], [1, 1, 1], [2, 9, 2]]))
    assert field.directions(1, 1) == 90
    assert field.directions(1, 1, "minimum") == 225
    assert abs(field.directions(1, 1, "sobel") - 90) <= 1


def test_a_pickled_field_steps_as_the_original(device):
    field = Field(5, 4, edges="clamp", neighbours=4, device=device)
    field.write(np.random.default_rng(0).random((4, 5)))
    field.set_rates(0.3, 0.1)
    copy = pickle.loads(pickle.dumps(field))
    field.step(2)
    copy.step(2)
    assert_array_equal(copy.read(), field.read())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda field: field.sample(4, 0), ValueError, "outside the field"),
        (lambda field: field.sample(2**32, 0), ValueError, "4294967296 is outside the field"),
        (lambda field: field.sample(0.5, 0), TypeError, "must be integers"),
        (lambda field: field.deposit([0, 1], [0, 1, 2], 1), ValueError, "shape mismatch"),
        (lambda field: field.write(np.zeros((4, 3))), ValueError, r"the field has \(3, 4\)"),
        (lambda field: field.set_rates(2, 0), ValueError, "diffusion"),
        (lambda field: field.step(-1), ValueError, "steps == -1"),
        (lambda field: field.directions(0, 0, "up"), ValueError, "kind must be"),
        (lambda _: Field(4, 3, edges="wrap"), ValueError, "edges must be"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(Field(4, 3))
