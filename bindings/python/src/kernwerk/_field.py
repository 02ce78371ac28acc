"""Pheromone fields."""

import ctypes
import sys
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_scalar

from . import _native as native
from ._arrays import from_tensor, pointer
from ._device_array import DeviceMatrix
from ._errors import check
from ._pickling import with_version, without_version
from ._run import Run

EDGES = {
    "torus": native.KW_FIELD_TORUS,
    "clamp": native.KW_FIELD_CLAMP,
    "keep": native.KW_FIELD_KEEP,
    "sink": native.KW_FIELD_SINK,
}
DIRECTIONS = {"maximum": native.KW_FIELD_MAXIMUM, "minimum": native.KW_FIELD_MINIMUM, "sobel": native.KW_FIELD_SOBEL}


class Field:
    """A grid of float32 that diffuses and evaporates. It starts as zeros, and stays on its device between calls.

    Cell (x, y) is element [y, x] of an array of all cells. Coordinates and amounts are broadcast against each other.

    Parameters
    ----------
    width, height : int
    diffusion, evaporation : float
        The shares, from 0 to 1, that a cell gives to its neighbours and then loses in each step.
    edges : "torus", "clamp", "keep" or "sink"
        A neighbour outside the grid is the cell on the opposite side, the nearest cell, the cell itself, or zero.
    neighbours : 8 or 4
    walls : bool
        Makes the cells that hold -1 walls, which neither give, receive nor evaporate.
    device : None, "auto", "cpu", "cuda" or "cuda:N"
        None follows KERNWERK_DEVICE.
    n_threads : None or int
        None means one for each core.
    """

    def __init__(
        self,
        width: int,
        height: int,
        *,
        diffusion: float = 0.5,
        evaporation: float = 0.5,
        edges: str = "torus",
        neighbours: int = 8,
        walls: bool = False,
        device: str | None = None,
        n_threads: int | None = None,
    ) -> None:
        check_scalar(width, "width", Integral, min_val=1, max_val=sys.maxsize)
        check_scalar(height, "height", Integral, min_val=1, max_val=sys.maxsize)
        if edges not in EDGES:
            raise ValueError(f"edges must be one of {list(EDGES)}, not {edges!r}")
        if neighbours not in (4, 8):
            raise ValueError(f"neighbours must be 8 or 4, not {neighbours!r}")
        # What makes the same field again.
        self._arguments: dict[str, Any] = {
            "width": width,
            "height": height,
            "edges": edges,
            "neighbours": neighbours,
            "walls": walls,
            "device": device,
            "n_threads": n_threads,
        }

        options = native.kw_field_options(
            width=width, height=height, edges=EDGES[edges], neighbours=neighbours, walls=bool(walls)
        )
        self._field = native.kw_field()
        with Run(device, n_threads) as run:
            check(native.kw_field_create(options, run, self._field))
        self.set_rates(diffusion, evaporation)

    @property
    def shape(self) -> tuple[int, int]:
        """(height, width)"""
        return self._arguments["height"], self._arguments["width"]

    def set_rates(self, diffusion: float, evaporation: float) -> None:
        """Sets the rates of later steps."""
        check(native.kw_field_set_rates(self._field, diffusion, evaporation))
        self._arguments.update(diffusion=diffusion, evaporation=evaporation)

    def step(self, steps: int = 1) -> None:
        """Diffuses and then evaporates. On a GPU, steps are queued, and what reads the field waits for them."""
        check_scalar(steps, "steps", Integral, min_val=0, max_val=sys.maxsize)
        with Run() as run:
            check(native.kw_field_step(self._field, steps, run))

    def wait(self) -> None:
        """Waits for the queued steps, as a timer must."""
        check(native.kw_field_wait(self._field))

    def read(self, out: Any = None) -> Any:
        """A copy of all cells: a new array, or else `out`, which is a float32 array in C order on a GPU."""
        if out is None:
            values = np.empty(self.shape, np.float32)
            check(native.kw_field_read(self._field, pointer(values)))
            return values

        on_gpu = DeviceMatrix.borrow(out, bits=(32,))
        if on_gpu is None or on_gpu.shape != self.shape:
            raise ValueError(f"out must be a float32 array on a GPU, in C order and of the shape {self.shape}")
        check(native.kw_field_read_device(self._field, on_gpu.pointer(ctypes.c_float), None))
        # The array's owner may go on with it on any stream.
        self.wait()
        return out

    def write(self, values: ArrayLike) -> None:
        """Replaces all cells."""
        on_gpu = DeviceMatrix.borrow(values, bits=(32,))
        if on_gpu and on_gpu.shape == self.shape:
            check(native.kw_field_write_device(self._field, on_gpu.pointer(ctypes.c_float), None))
            self.wait()
            return

        cells = _floats(values)
        if cells.shape != self.shape:
            raise ValueError(f"the values have the shape {cells.shape}, but the field has {self.shape}")
        check(native.kw_field_write(self._field, pointer(cells)))

    def deposit(self, x: ArrayLike, y: ArrayLike, amounts: ArrayLike) -> None:
        """Adds each amount to its cell."""
        xs, ys, values = _broadcast(_coordinates(x), _coordinates(y), _floats(amounts))
        check(native.kw_field_deposit(self._field, pointer(xs), pointer(ys), pointer(values), xs.size))

    def set(self, x: ArrayLike, y: ArrayLike, values: ArrayLike) -> None:
        """Gives each cell its value. Of several for one cell, the last stays."""
        xs, ys, values = _broadcast(_coordinates(x), _coordinates(y), _floats(values))
        check(native.kw_field_set(self._field, pointer(xs), pointer(ys), pointer(values), xs.size))

    def sample(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.float32]:
        """The value of each cell."""
        xs, ys = _broadcast(_coordinates(x), _coordinates(y))
        values = np.empty(xs.shape, np.float32)
        check(native.kw_field_sample(self._field, pointer(xs), pointer(ys), pointer(values), xs.size))
        return values

    def directions(self, x: ArrayLike, y: ArrayLike, kind: str = "maximum") -> NDArray[np.int32]:
        """At each cell, the angle in degrees from the x axis towards the y axis.

        It leads to the largest ("maximum") or smallest ("minimum") neighbour, or up the gradient ("sobel").
        """
        if kind not in DIRECTIONS:
            raise ValueError(f"kind must be one of {list(DIRECTIONS)}, not {kind!r}")
        xs, ys = _broadcast(_coordinates(x), _coordinates(y))
        degrees = np.empty(xs.shape, np.int32)
        arrays = pointer(xs), pointer(ys), pointer(degrees)
        check(native.kw_field_directions_at(self._field, DIRECTIONS[kind], *arrays, xs.size))
        return degrees

    def __getstate__(self) -> dict[str, Any]:
        return with_version({"arguments": self._arguments, "cells": self.read()})

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = without_version(state)
        Field.__init__(self, **state["arguments"])
        self.write(state["cells"])


def _floats(values: ArrayLike) -> NDArray[np.float32]:
    return np.require(from_tensor(values), np.float32, ["C", "ALIGNED"])


def _coordinates(values: ArrayLike) -> NDArray[np.int32]:
    given = np.asarray(from_tensor(values))
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"coordinates must be integers, not {given.dtype}")
    narrowed = np.require(given, np.int32, ["C", "ALIGNED"])
    if given.dtype != np.int32 and not np.array_equal(given, narrowed):
        raise ValueError(f"the coordinate {given[given != narrowed][0]} is outside the field")
    return narrowed


def _broadcast(*arrays: NDArray[Any]) -> list[NDArray[Any]]:
    """The arrays in one shape, and in C order."""
    shape = np.broadcast(*arrays).shape
    return [array if array.shape == shape else np.full(shape, array) for array in arrays]
