package io.kernwerk;

/** How far a point is from a centre. A cost is the weighted sum of these. */
public enum ClusterDistance {
    /** The squared Euclidean distance. */
    EUCLIDEAN,
    /** 1 less the cosine of the angle, as in spherical k-means. Centres have length 1, and a zero row is an error. */
    COSINE
}
