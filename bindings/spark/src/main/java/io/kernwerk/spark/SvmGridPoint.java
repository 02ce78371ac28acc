package io.kernwerk.spark;

import java.io.Serializable;

/**
 * A cross-validated point of a grid search.
 *
 * @param cost the cost of an error, C
 * @param gamma the kernel's gamma
 * @param score the accuracy from 0 to 1, or the mean squared error of a regression
 */
public record SvmGridPoint(double cost, double gamma, double score) implements Serializable {}
