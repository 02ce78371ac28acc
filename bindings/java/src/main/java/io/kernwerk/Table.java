package io.kernwerk;

import java.nio.file.Path;
import java.util.List;

/** Rows with named columns, from CSV or its kin, ARFF or .npy. It never changes, and threads may share it. */
public final class Table implements AutoCloseable {
    static {
        NativeLibrary.load();
    }

    final NativeHandle handle;

    private Table(long address) {
        handle = new NativeHandle(address);
    }

    /** Reads a file, which may be packed with gzip. */
    public static Table read(Path path, TableOptions options) {
        return read(path, options, RunOptions.defaults());
    }

    /** Reads a file with this run, which can cancel it. */
    public static Table read(Path path, TableOptions options, RunOptions run) {
        return new Table(nativeRead(path.toFile().getPath(), options, run));
    }

    /** Reads the bytes of such a file. */
    public static Table fromBytes(byte[] bytes, TableOptions options) {
        return new Table(nativeFromBytes(bytes, options, RunOptions.defaults()));
    }

    /** Returns the number of rows below the header. */
    public int size() {
        return handle.call(Table::nativeSize);
    }

    /** Returns the name of each column. */
    public List<String> names() {
        return NativeTexts.split(handle.call(Table::nativeNames));
    }

    /** Returns what was guessed, for the user to check. */
    public List<String> notes() {
        return NativeTexts.split(handle.call(Table::nativeNotes));
    }

    /** Frees the table. What was made from it goes on working. */
    @Override
    public void close() {
        handle.close();
    }

    private static native long nativeRead(String path, TableOptions options, RunOptions run);

    private static native long nativeFromBytes(byte[] bytes, TableOptions options, RunOptions run);

    private static native int nativeSize(long handle);

    private static native byte[] nativeNames(long handle);

    private static native byte[] nativeNotes(long handle);
}
