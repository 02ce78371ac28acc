package io.kernwerk;

/** How the constant term of a decision function is fitted. */
public enum SvmBias {
    /** It costs nothing, as in LIBSVM. */
    FREE,
    /** It is the weight of a constant feature, as with LIBLINEAR's {@code -B}. */
    REGULARISED,
    /** It is 0, as LIBLINEAR has it by default. */
    ABSENT
}
