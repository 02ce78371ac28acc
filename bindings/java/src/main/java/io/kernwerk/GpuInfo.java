package io.kernwerk;

/** A GPU that the driver shows. */
public final class GpuInfo {
    private final int index;
    private final String name;
    private final int computeMajor;
    private final int computeMinor;
    private final int multiprocessors;
    private final long memoryBytes;

    /** Called by the native library. */
    GpuInfo(int index, String name, int computeMajor, int computeMinor, int multiprocessors, long memoryBytes) {
        this.index = index;
        this.name = name;
        this.computeMajor = computeMajor;
        this.computeMinor = computeMinor;
        this.multiprocessors = multiprocessors;
        this.memoryBytes = memoryBytes;
    }

    /** Returns the N of "cuda:N". */
    public int index() {
        return index;
    }

    /** Returns the product's name. */
    public String name() {
        return name;
    }

    /** Returns the compute capability's major number. Kernwerk needs 7.5 or later. */
    public int computeMajor() {
        return computeMajor;
    }

    /** Returns the compute capability's minor number. */
    public int computeMinor() {
        return computeMinor;
    }

    /** Returns the number of streaming multiprocessors. */
    public int multiprocessors() {
        return multiprocessors;
    }

    /** Returns the size of its memory. */
    public long memoryBytes() {
        return memoryBytes;
    }

    @Override
    public String toString() {
        return "cuda:" + index + " (" + name + ")";
    }
}
