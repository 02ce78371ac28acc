package io.kernwerk;

/** How the cost of an error grows with its distance from the margin or, in regression, from the tube. */
public enum SvmLoss {
    /** With the distance, as in LIBSVM. */
    HINGE,
    /** With its square, as LIBLINEAR does by default. */
    SQUARED_HINGE
}
