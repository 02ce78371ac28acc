package io.kernwerk;

/** A figure of a {@link ModelReport}. The last three are for a regression. */
public enum ReportMetric {
    /** The share of rows that got their class. */
    ACCURACY,
    /** The mean recall of the classes that occur. */
    BALANCED_ACCURACY,
    /** The mean precision of the classes. */
    PRECISION,
    /** Their mean recall. */
    RECALL,
    /** Their mean F1. */
    F1,
    /** The mean area under the ROC curve of each class against the rest. */
    AUC,
    /** The root of the mean squared error. */
    RMSE,
    /** The mean absolute error. */
    MAE,
    /** The share of the variance that the predictions explain. */
    R2
}
