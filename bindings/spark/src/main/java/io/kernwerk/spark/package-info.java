/**
 * Kernwerk on Apache Spark: the Spark ML estimators {@link io.kernwerk.spark.KernwerkKMeans},
 * {@link io.kernwerk.spark.KernwerkSvc} and {@link io.kernwerk.spark.KernwerkSvr}, and
 * {@link io.kernwerk.spark.KernwerkNQueens}. A task uses the GPU that Spark assigns it, and the CPU otherwise.
 */
// Kryo cannot write records, so those that Spark moves as data name JavaSerializer as their default serializer.
package io.kernwerk.spark;
