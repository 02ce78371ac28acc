package io.kernwerk;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Loads libkernwerk: the file that a property names, else the copy in the jar, else one on java.library.path. Every
 * class with native methods calls {@link #load} from its static initialiser.
 */
final class NativeLibrary {
    private static final String PATH_PROPERTY = "kernwerk.library";
    private static final String FOLDER_PROPERTY = "kernwerk.tmpdir";
    private static final String FILE_NAME = System.mapLibraryName("kernwerk");
    private static final int ABI_VERSION = 1;

    private static boolean loaded;

    private NativeLibrary() {}

    static synchronized void load() {
        if (loaded) {
            return;
        }
        String path = System.getProperty(PATH_PROPERTY);
        if (path != null) {
            loadInstalled(() -> System.load(new File(path).getAbsolutePath()));
        } else if (!loadPacked()) {
            loadInstalled(() -> System.loadLibrary("kernwerk"));
        }
        if (abiVersion() != ABI_VERSION) {
            throw new UnsatisfiedLinkError(
                    "libkernwerk has ABI version " + abiVersion() + ", and these classes need " + ABI_VERSION);
        }
        loaded = true;
    }

    private static void loadInstalled(Runnable loader) {
        try {
            loader.run();
        } catch (UnsatisfiedLinkError cause) {
            throw failure("for " + platform() + "; set -D" + PATH_PROPERTY + " to the path of " + FILE_NAME, cause);
        }
    }

    /** Each class loader gets a file of its own, since a JVM lets only one of them load a given file. */
    private static boolean loadPacked() {
        String folder = System.getProperty(FOLDER_PROPERTY, System.getProperty("java.io.tmpdir"));
        try (InputStream packed = NativeLibrary.class.getResourceAsStream(platform() + "/" + FILE_NAME)) {
            if (packed == null) {
                return false;
            }
            // Writing into the new file, not replacing it, keeps it private to this user.
            Path copy = Files.createTempFile(Path.of(folder).toAbsolutePath(), "kernwerk-", "-" + FILE_NAME);
            try {
                try (OutputStream output = Files.newOutputStream(copy)) {
                    packed.transferTo(output);
                }
                System.load(copy.toString());
            } finally {
                // Windows keeps a loaded file.
                if (!copy.toFile().delete()) {
                    copy.toFile().deleteOnExit();
                }
            }
            return true;
        } catch (IOException | InvalidPathException | UnsatisfiedLinkError cause) {
            throw failure("through the folder " + folder + "; set -D" + FOLDER_PROPERTY
                    + " to one where files may be written and run, or -D" + PATH_PROPERTY + " to an installed copy", cause);
        }
    }

    private static String platform() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
        return system + "-" + System.getProperty("os.arch").replace("amd64", "x86_64");
    }

    private static Error failure(String advice, Throwable cause) {
        Error error = new UnsatisfiedLinkError("cannot load Kernwerk's native library " + advice + " (" + cause + ")");
        error.initCause(cause);
        return error;
    }

    private static native int abiVersion();
}
