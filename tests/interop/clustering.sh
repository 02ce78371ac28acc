#!/usr/bin/env bash
# The clusterer's cost against scikit-learn's KMeans.
set -euo pipefail
source tests/interop/python.bash
python=$(peer_python scikit-learn scikit-learn==1.7.2)
"$python" tests/interop/clustering.py "$KERNWERK_RELEASE/kernwerk"
