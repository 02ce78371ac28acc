/**
 * Compute engines that use an NVIDIA GPU where there is one, and all CPU cores where there is not.
 *
 * <p>Any thread may call any object. Objects that hold native memory are {@link AutoCloseable}: closing twice is
 * harmless, a call in progress ends first, and a later call throws {@link IllegalStateException}.
 */
package io.kernwerk;
