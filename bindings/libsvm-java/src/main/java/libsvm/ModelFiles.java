package libsvm;

import io.kernwerk.KernwerkException;
import io.kernwerk.SvmModel;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Reads and writes model files, and reports failures in LIBSVM's ways. */
final class ModelFiles {
    /** What LIBSVM writes for a node that ends a row as in C. The engine refuses its index. */
    private static final String END_NODE = " -1:0.0 ";

    private ModelFiles() {}

    static void save(String fileName, svm_model model) throws IOException {
        try (SvmModel converted = new ModelSnapshot(model).toModel()) {
            Interrupts.postponed(() -> {
                converted.save(Path.of(fileName));
                return null;
            });
        } catch (KernwerkException cause) {
            if (cause.kind() == KernwerkException.Kind.IO) {
                throw new IOException(cause.getMessage(), cause);
            }
            throw cause;
        }
    }

    /** Closes the reader. If its text is no model of LIBSVM's, this says why on stderr and returns null. */
    static svm_model load(BufferedReader reader, String source) throws IOException {
        byte[] file = readAll(reader);
        try (SvmModel model = Interrupts.postponed(() -> SvmModel.fromBytes(file))) {
            if (model.isOneAgainstRest() || model.kernel().type().ordinal() > svm_parameter.PRECOMPUTED) {
                return refuse(source, "an svm_model has no chi-square kernels and no one-against-the-rest");
            }
            if (!model.featureNames().isEmpty()) {
                return refuse(source, "an svm_model cannot hold the steps of a model for tables");
            }
            svm.warn(model.warnings());
            return Models.loaded(model);
        } catch (KernwerkException cause) {
            if (cause.kind() == KernwerkException.Kind.INVALID_DATA) {
                return refuse(source, cause.getMessage());
            }
            throw cause;
        }
    }

    private static byte[] readAll(BufferedReader reader) throws IOException {
        try (reader) {
            StringWriter text = new StringWriter();
            reader.transferTo(text);
            return text.toString().replace(END_NODE, " ").getBytes(StandardCharsets.UTF_8);
        }
    }

    private static svm_model refuse(String source, String cause) {
        System.err.println("kernwerk: cannot load " + source + ": " + cause);
        return null;
    }
}
