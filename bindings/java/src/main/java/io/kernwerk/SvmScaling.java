package io.kernwerk;

import java.nio.file.Path;

/** The range of each feature, and what it is stretched over, as in LIBSVM's svm-scale. It never changes. */
public final class SvmScaling implements AutoCloseable {
    static {
        NativeLibrary.load();
    }

    private final NativeHandle handle;

    private SvmScaling(long address) {
        handle = new NativeHandle(address);
    }

    /** Finds the scaling that stretches each feature of the rows from {@code lower} to {@code upper}. */
    public static SvmScaling fit(SvmRows rows, double lower, double upper) {
        return fit(rows, lower, upper, 0, 0);
    }

    /** Also stretches the labels, unless their two limits are equal. */
    public static SvmScaling fit(SvmRows rows, double lower, double upper, double labelLower, double labelUpper) {
        return new SvmScaling(nativeFit(rows, lower, upper, labelLower, labelUpper));
    }

    /** Reads a range file of svm-scale. */
    public static SvmScaling load(Path path) {
        return new SvmScaling(nativeLoad(path.toFile().getPath()));
    }

    /** Returns a scaled copy. A feature that had one value, or none, in the fitted rows is dropped. */
    public SvmRows apply(SvmRows rows) {
        return handle.call(address -> nativeApply(address, rows));
    }

    /** Writes a range file, whole or not at all. */
    public void save(Path path) {
        handle.run(address -> nativeSave(address, path.toFile().getPath()));
    }

    @Override
    public void close() {
        handle.close();
    }

    private static native long nativeFit(
            SvmRows rows, double lower, double upper, double labelLower, double labelUpper);

    private static native long nativeLoad(String path);

    private static native SvmRows nativeApply(long handle, SvmRows rows);

    private static native void nativeSave(long handle, String path);
}
