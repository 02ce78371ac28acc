/**
 * Kernwerk on Apache Spark: the Spark ML estimators {@link io.kernwerk.spark.KernwerkKMeans},
 * {@link io.kernwerk.spark.KernwerkSvc} and {@link io.kernwerk.spark.KernwerkSvr}, and
 * {@link io.kernwerk.spark.KernwerkNQueens}. A task uses the GPU that Spark assigns it, and the CPU otherwise.
 */
package io.kernwerk.spark;
