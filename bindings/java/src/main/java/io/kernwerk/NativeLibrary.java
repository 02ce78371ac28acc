package io.kernwerk;

import java.io.File;

/** Loads libkernwerk. Every class with native methods calls {@link #load} from its static initialiser. */
final class NativeLibrary {
    private static final String PATH_PROPERTY = "kernwerk.library";
    private static final int ABI_VERSION = 1;

    private static boolean loaded;

    private NativeLibrary() {}

    static synchronized void load() {
        if (loaded) {
            return;
        }
        String path = System.getProperty(PATH_PROPERTY);
        try {
            if (path == null) {
                System.loadLibrary("kernwerk");
            } else {
                System.load(new File(path).getAbsolutePath());
            }
        } catch (UnsatisfiedLinkError cause) {
            throw new UnsatisfiedLinkError("cannot load Kernwerk's native library; set -D" + PATH_PROPERTY
                    + " to the path of " + System.mapLibraryName("kernwerk") + " (" + cause.getMessage() + ")");
        }
        if (abiVersion() != ABI_VERSION) {
            throw new UnsatisfiedLinkError(
                    "libkernwerk has ABI version " + abiVersion() + ", and these classes need " + ABI_VERSION);
        }
        loaded = true;
    }

    private static native int abiVersion();
}
