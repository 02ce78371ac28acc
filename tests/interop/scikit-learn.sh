#!/usr/bin/env bash
# The clusterer against scikit-learn's KMeans, and the SVM against the LIBSVM and LIBLINEAR that it holds.
set -euo pipefail
source tests/interop/python.bash
python=$(peer_python scikit-learn scikit-learn==1.7.2)
"$python" tests/interop/clustering.py "$KERNWERK_RELEASE/kernwerk"
"$python" tests/interop/svm_optima.py "$KERNWERK_RELEASE/kernwerk"
