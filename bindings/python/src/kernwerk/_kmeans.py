"""k-means with scikit-learn's interface."""

import ctypes
import functools
import sys
import warnings
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics.pairwise import cosine_distances, euclidean_distances
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from . import _native as native
from ._arrays import from_tensor, pointer
from ._cluster_rows import ClusterRows, Origin
from ._cluster_stream import ClusterStream
from ._errors import check
from ._pickling import with_version, without_version
from ._run import Run
from ._weights import row_weights

METRICS = {"euclidean": native.KW_CLUSTER_EUCLIDEAN, "cosine": native.KW_CLUSTER_COSINE}
RESULTS = ("cluster_centers_", "inertia_", "labels_", "n_iter_")
DEFAULT_MAX_ITER = 300
DEFAULT_TOL = 1e-4
# What n_init="auto" means for init="random" or a function.
DEFAULT_RANDOM_STARTS = 10


class _Solution(NamedTuple):
    """What one call to kw_cluster_fit found."""

    centres: NDArray[np.float32]
    centre_weights: NDArray[np.float64]
    labels: NDArray[np.int32]
    cost: float
    iterations: int


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """k-means clustering. It takes the place of `sklearn.cluster.KMeans`, and adds `partial_fit`.

    Parameters
    ----------
    n_clusters : int
    init : "k-means++", "random", an array of centres, or a function of (X, n_clusters, random_state)
        The default is the library's own search, which starts from k-means||. The others get plain Lloyd's iteration.
    n_init : "auto" or int
        The number of runs, of which the best is kept. For the default `init`, "auto" means from 8 for small problems
        to 1 for large ones.
    max_iter : int
        Maximum number of Lloyd's iterations over all rows in one descent.
    tol : float
        It stops when moving the centres to their means would save no more than this share of the inertia. The default
        stands for the library's, which is 4e-4 for large problems and far less for small ones.
    verbose : int
        If it is not 0, `fit` prints a line for each call to the library.
    random_state : None, int or RandomState
    copy_x : bool
        X is never changed, with either value.
    algorithm : "lloyd"
    metric : "euclidean" or "cosine"
        With "cosine", a distance is 1 less the cosine of the angle, and centres have length 1.
    device : None, "auto", "cpu", "cuda" or "cuda:N"
        None follows KERNWERK_DEVICE.
    n_threads : None or int
        None means one for each core.

    Attributes
    ----------
    cluster_centers_, inertia_, n_features_in_, feature_names_in_
        After `partial_fit`, `inertia_` is an upper bound for all rows so far.
    labels_, n_iter_
        Only after `fit`.
    """

    _stream: ClusterStream | None

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = DEFAULT_MAX_ITER,
        tol: float = DEFAULT_TOL,
        verbose: int = 0,
        random_state: int | np.random.RandomState | None = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
        metric: str = "euclidean",
        device: str | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.metric = metric
        self.device = device
        self.n_threads = n_threads

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "KMeans":
        """Finds the centres of X, and forgets any earlier rows."""
        self._check_parameters()
        # A fit that fails or is interrupted must not leave the last centres with the new features.
        self._forget("_n_centres", *RESULTS)

        rows = ClusterRows.from_input(self, X, reset=True)
        if rows.shape[0] < self.n_clusters:
            raise ValueError(f"n_samples={rows.shape[0]} should be >= n_clusters={self.n_clusters}")
        weights = row_weights(sample_weight, rows.shape[0])
        origin = self._origin_for(rows)
        points = rows.whole(origin)

        random = check_random_state(self.random_state)
        starts = self._starts(rows, weights, random)
        solutions = (self._solve(points, weights, start, origin, random) for start in starts)
        best = min(solutions, key=lambda solution: solution.cost)

        self._begin(rows, origin)
        self._centre_weights = best.centre_weights
        self.cluster_centers_ = self._in_units_of_x(best.centres)
        self.labels_ = best.labels
        self.inertia_ = best.cost
        # The library does not count a pass that only finds the centres converged.
        self.n_iter_ = max(best.iterations, 1)
        if best.iterations >= self.max_iter:
            message = f"k-means stopped at max_iter={self.max_iter}, so it may not have converged"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "KMeans":
        """Adds rows to a summary of bounded size. After `fit`, that starts with the fitted centres and their weights."""
        self._check_parameters()
        self._check_streaming_parameters()
        is_first = not self.__sklearn_is_fitted__()
        rows = ClusterRows.from_input(self, X, reset=is_first)
        weights = row_weights(sample_weight, rows.shape[0])
        origin = self._origin_for(rows) if is_first else self._origin

        with Run(self.device, self.n_threads) as run:
            stream = self._new_stream(rows.shape[1], run) if is_first or self._stream is None else self._stream
            stream.push(rows.whole(origin), weights, run)

        if is_first:
            self._begin(rows, origin)
        elif self._stream is None:
            self._inertia_before_stream = self.inertia_
        self._stream = stream
        self._forget(*RESULTS)
        return self

    # `fit` sets these two. A stream's are found when they are first read, since that takes far longer than a batch.

    @functools.cached_property
    def cluster_centers_(self) -> NDArray[Any]:
        centres, _ = self._cluster_the_stream()
        return self._in_units_of_x(centres)

    @functools.cached_property
    def inertia_(self) -> float:
        _, cost = self._cluster_the_stream()
        return self._inertia_before_stream + cost

    def predict(self, X: Any) -> NDArray[np.int32]:
        """The index of each row's nearest centre."""
        labels, _ = self._nearest(self._new_rows(X))
        return labels

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the inertia of X."""
        rows = self._new_rows(X)
        weights = row_weights(sample_weight, rows.shape[0])
        if weights is not None and weights.min() < 0:
            raise ValueError("sample_weight must not be negative")
        _, distances = self._nearest(rows)
        return -float(distances.sum(dtype=np.float64) if weights is None else weights @ distances)

    def transform(self, X: Any) -> NDArray[Any]:
        """The distance from each row to each centre."""
        rows = self._new_rows(X)
        origin = self._origin
        centres = self.cluster_centers_ if origin is None else self.cluster_centers_ - origin
        # The engine is built to avoid most of these distances. For BLAS, all of them are one product.
        measure = euclidean_distances if self._fitted_metric == "euclidean" else cosine_distances
        result = np.empty((rows.shape[0], len(centres)), np.result_type(rows.result_dtype, centres.dtype))
        for block, values in rows.blocks_on_host(origin):
            result[block] = measure(values, centres)
        return result

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> NDArray[np.int32]:
        """Fits, and gives `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Fits, and gives the distance from each row to each centre."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    def _forget(self, *attributes: str) -> None:
        for name in attributes:
            self.__dict__.pop(name, None)

    def _check_parameters(self) -> None:
        check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1, max_val=sys.maxsize)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1, max_val=sys.maxsize)
        check_scalar(self.tol, "tol", Real, min_val=0)
        if self.n_init != "auto":
            check_scalar(self.n_init, "n_init", Integral, min_val=1, max_val=sys.maxsize)
        if isinstance(self.init, str) and self.init not in ("k-means++", "random"):
            raise ValueError(f"init must be 'k-means++', 'random', an array or a function, not {self.init!r}")
        if self.algorithm != "lloyd":
            raise ValueError(f"algorithm must be 'lloyd', not {self.algorithm!r}")
        if self.metric not in METRICS:
            raise ValueError(f"metric must be 'euclidean' or 'cosine', not {self.metric!r}")

    def _check_streaming_parameters(self) -> None:
        defaults: dict[str, Any] = {
            "init": "k-means++",
            "n_init": "auto",
            "max_iter": DEFAULT_MAX_ITER,
            "tol": DEFAULT_TOL,
        }
        for name, default in defaults.items():
            if not np.array_equal(getattr(self, name), default):
                raise ValueError(f"partial_fit cannot honour {name}; leave it at {default!r}")
        if self.__sklearn_is_fitted__() and (self.n_clusters, self.metric) != (self._n_centres, self._fitted_metric):
            raise ValueError("n_clusters or metric has changed since the earlier rows; call fit, or use a clone")

    def _origin_for(self, rows: ClusterRows) -> Origin:
        # Moving the rows would change their angles.
        return rows.find_origin() if self.metric == "euclidean" else None

    def _starts(self, rows: ClusterRows, weights: NDArray[Any] | None, random: np.random.RandomState) -> list[Any]:
        """The starting centres of each call to the library. With None, it seeds and restarts by itself."""
        runs = range(DEFAULT_RANDOM_STARTS if self.n_init == "auto" else int(self.n_init))
        if callable(self.init):
            return [self.init(rows.matrix, self.n_clusters, random_state=random) for _ in runs]
        if not isinstance(self.init, str):
            if self.n_init not in ("auto", 1):
                message = f"init gives the centres, so there is one run and not n_init={self.n_init}"
                warnings.warn(message, RuntimeWarning, stacklevel=3)
            return [self.init]
        if self.init == "random":
            chances = None if weights is None else weights / weights.sum()
            return [rows.take(random.choice(rows.shape[0], self.n_clusters, replace=False, p=chances)) for _ in runs]
        return [None]

    def _solve(
        self,
        points: native.kw_cluster_rows,
        weights: NDArray[Any] | None,
        start: Any,
        origin: Origin,
        random: np.random.RandomState,
    ) -> _Solution:
        options = native.kw_cluster_fit_options(
            k=self.n_clusters, distance=METRICS[self.metric], max_iterations=self.max_iter
        )
        if self.tol != DEFAULT_TOL:
            options.tolerance = ctypes.pointer(ctypes.c_double(min(self.tol, 1)))
        if start is None:
            options.seed = _draw_seed(random)
            options.restarts = 0 if self.n_init == "auto" else self.n_init
        else:
            # The seed stays 0, so that the same centres always lead to the same result.
            start = check_array(from_tensor(start), accept_sparse="csr", input_name="init")
            if start.shape != (self.n_clusters, points.dim):
                raise ValueError(f"init has the shape {start.shape}, but must have {(self.n_clusters, points.dim)}")
            options.start = ctypes.pointer(ClusterRows(start).whole(origin))

        info = native.kw_cluster_fit_info()
        labels = np.empty(points.rows, np.uint32)
        centres = np.empty((self.n_clusters, points.dim), np.float32)
        centre_weights = np.empty(self.n_clusters, np.float64)
        outputs = pointer(labels), pointer(centres), pointer(centre_weights)
        with Run(self.device, self.n_threads) as run:
            check(native.kw_cluster_fit(points, pointer(weights), options, run, info, *outputs, None))
        if self.verbose:
            print(f"inertia {info.cost} after {info.iterations} iterations on {native.kw_last_device().decode()}")
        return _Solution(centres[: info.k], centre_weights[: info.k], labels.view(np.int32), info.cost, info.iterations)

    def _begin(self, rows: ClusterRows, origin: Origin) -> None:
        """Records what holds for all later rows."""
        self._origin = origin
        self._centres_dtype = rows.result_dtype
        self._n_centres = self.n_clusters
        self._fitted_metric = self.metric
        self._inertia_before_stream = 0.0
        self._stream = None

    def _new_stream(self, dim: int, run: native.kw_run) -> ClusterStream:
        seed = _draw_seed(check_random_state(self.random_state))
        options = native.kw_cluster_options(dim=dim, k=self.n_clusters, seed=seed, distance=METRICS[self.metric])
        stream = ClusterStream(options)
        if self.__sklearn_is_fitted__():
            centres = ClusterRows(self.cluster_centers_[: len(self._centre_weights)])
            stream.push(centres.whole(self._origin), self._centre_weights, run)
        return stream

    def _cluster_the_stream(self) -> tuple[NDArray[np.float32], float]:
        if not self.__sklearn_is_fitted__() or self._stream is None:
            raise NotFittedError("this KMeans has no centres yet; call fit or partial_fit")
        with Run(self.device, self.n_threads) as run:
            return self._stream.centres(run)

    def _in_units_of_x(self, centres: NDArray[np.float32]) -> NDArray[Any]:
        """The library's centres as `cluster_centers_`."""
        if len(centres) < self._n_centres:
            message = (
                f"Number of distinct clusters ({len(centres)}) found smaller than n_clusters ({self._n_centres}), "
                "since there are no more distinct rows"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
            # Of equally near centres the first wins, so the repeats get no rows.
            centres = np.resize(centres, (self._n_centres, centres.shape[1]))
        return centres.astype(self._centres_dtype, copy=False) if self._origin is None else centres + self._origin

    def _new_rows(self, X: Any) -> ClusterRows:
        check_is_fitted(self)
        return ClusterRows.from_input(self, X, reset=False)

    def _nearest(self, rows: ClusterRows) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """For each row, the index of its nearest centre and the library's distance to it."""
        labels = np.empty(rows.shape[0], np.uint32)
        distances = np.empty(labels.shape, np.float32)
        native_centres = ClusterRows(self.cluster_centers_).whole(self._origin)
        metric = METRICS[self._fitted_metric]
        with Run(self.device, self.n_threads) as run:
            for block, points in rows.blocks(self._origin):
                outputs = pointer(labels[block]), pointer(distances[block])
                check(native.kw_cluster_nearest(points, native_centres, metric, 1, run, *outputs))
        return labels.view(np.int32), distances

    @property
    def _n_features_out(self) -> int:
        """For `get_feature_names_out`."""
        return self._n_centres

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_n_centres")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = with_version(self.__dict__)
        if state.get("_stream") is not None:
            with Run(self.device, self.n_threads) as run:
                state["_stream"] = state["_stream"].save(run)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(without_version(state))
        if state.get("_stream") is not None:
            self._stream = ClusterStream(state["_stream"])


def _draw_seed(random: np.random.RandomState) -> int:
    return random.randint(np.iinfo(np.int32).max)
