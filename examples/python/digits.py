"""Clusters and classifies the handwritten digits that come with scikit-learn."""

from kernwerk import SVC, KMeans
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score

X, y = load_digits(return_X_y=True)

clusters = KMeans(10, random_state=0).fit(X)
print(f"k-means: mean squared distance {clusters.inertia_ / len(X):.0f}")

accuracy = cross_val_score(SVC(), X, y).mean()
print(f"SVM: accuracy {accuracy:.2f}")
