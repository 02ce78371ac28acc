package io.kernwerk;

/** What a support vector machine learns. The order is that of LIBSVM's {@code -s}. */
public enum SvmTask {
    /** Classification with a cost C for errors. */
    C_SVC,
    /** Classification in which nu bounds the share of errors. */
    NU_SVC,
    /** +1 for rows like the training rows, -1 for outliers. */
    ONE_CLASS,
    /** Regression that ignores errors below epsilon. */
    EPSILON_SVR,
    /** Regression in which nu bounds the share of support vectors. */
    NU_SVR
}
