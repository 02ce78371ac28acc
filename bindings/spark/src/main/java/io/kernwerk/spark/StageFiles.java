package io.kernwerk.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;

/**
 * Saves and loads estimators and models. The metadata has Spark's layout, by which a Pipeline finds a stage's class;
 * Spark's own code for it is private.
 */
final class StageFiles {
    private static final int VERSION = 2;
    /** A stage that sets none of these is saved as version 1, whose readers would ignore them. */
    private static final List<String> PARAMS_OF_VERSION_2 =
            List.of("distanceMeasure", "initialCenters", "numNearest", "nearestCol", "distancesCol");

    private static final String METADATA = "metadata/part-00000";
    private static final String DATA = "data/model";
    private static final ObjectMapper JSON = new ObjectMapper();

    /** What is stored beside the parameters. An estimator has no attributes and no data. */
    record Stored(String uid, JsonNode attributes, byte[] data) {}

    private StageFiles() {}

    static ObjectNode newAttributes() {
        return JSON.createObjectNode();
    }

    static MLWriter writer(Params stage, ObjectNode attributes, byte[] data) {
        return new MLWriter() {
            @Override
            public void saveImpl(String path) {
                Configuration hadoop = sc().hadoopConfiguration();
                try {
                    ObjectNode metadata = sparkMetadata(stage).put("sparkVersion", sc().version());
                    boolean needsVersion2 = PARAMS_OF_VERSION_2.stream().anyMatch(metadata.get("paramMap")::has);
                    ObjectNode kernwerk = metadata.putObject("kernwerk")
                            .put("version", needsVersion2 ? 2 : 1)
                            .setAll(attributes);
                    if (data != null) {
                        kernwerk.put("dataCrc32", checksum(data));
                        write(new Path(path, DATA), hadoop, data);
                    }
                    write(new Path(path, METADATA), hadoop, (metadata + "\n").getBytes(StandardCharsets.UTF_8));
                } catch (IOException cause) {
                    throw new UncheckedIOException("cannot save to " + path + ": " + cause.getMessage(), cause);
                }
            }
        };
    }

    static <T extends Params> MLReader<T> reader(Class<T> type, Function<Stored, T> make) {
        return new MLReader<>() {
            @Override
            public T load(String path) {
                Configuration hadoop = sc().hadoopConfiguration();
                try {
                    JsonNode metadata = JSON.readTree(read(new Path(path, METADATA), hadoop));
                    checkClassAndVersion(metadata, type, path);
                    JsonNode attributes = metadata.get("kernwerk");
                    byte[] data = readData(path, attributes, hadoop);
                    T stage = make.apply(new Stored(metadata.required("uid").asText(), attributes, data));
                    restoreParams(stage, metadata);
                    return stage;
                } catch (IOException cause) {
                    throw new UncheckedIOException("cannot load " + path + ": " + cause.getMessage(), cause);
                }
            }
        };
    }

    private static ObjectNode sparkMetadata(Params stage) throws IOException {
        ObjectNode metadata = JSON.createObjectNode()
                .put("class", stage.getClass().getName())
                .put("timestamp", System.currentTimeMillis())
                .put("uid", stage.uid());
        ObjectNode explicit = metadata.putObject("paramMap");
        ObjectNode defaults = metadata.putObject("defaultParamMap");
        for (Param<?> listed : stage.params()) {
            Param<Object> param = stage.getParam(listed.name());
            if (stage.isSet(param)) {
                explicit.set(param.name(), toJson(param, stage.get(param).get()));
            }
            if (stage.hasDefault(param)) {
                defaults.set(param.name(), toJson(param, stage.getDefault(param).get()));
            }
        }
        return metadata;
    }

    private static JsonNode toJson(Param<Object> param, Object value) throws IOException {
        return JSON.readTree(param.jsonEncode(value));
    }

    /** Returns null for an estimator. */
    private static byte[] readData(String path, JsonNode attributes, Configuration hadoop) throws IOException {
        if (!attributes.has("dataCrc32")) {
            return null;
        }
        byte[] data = read(new Path(path, DATA), hadoop);
        if (checksum(data) != attributes.get("dataCrc32").asLong()) {
            throw new IOException(DATA + " is damaged or cut short");
        }
        return data;
    }

    private static void restoreParams(Params stage, JsonNode metadata) {
        for (Param<?> listed : stage.params()) {
            Param<Object> param = stage.getParam(listed.name());
            JsonNode explicit = metadata.required("paramMap").get(param.name());
            JsonNode byDefault = metadata.required("defaultParamMap").get(param.name());
            if (explicit != null) {
                stage.set(param, param.jsonDecode(explicit.toString()));
            }
            if (byDefault != null) {
                stage.setDefault(param, param.jsonDecode(byDefault.toString()));
            }
        }
    }

    private static void checkClassAndVersion(JsonNode metadata, Class<?> type, String path) {
        String found = metadata.path("class").asText();
        if (!found.equals(type.getName())) {
            throw new IllegalArgumentException(path + " holds a " + found + ", not a " + type.getName());
        }
        int version = metadata.required("kernwerk").required("version").asInt();
        if (version > VERSION) {
            throw new IllegalArgumentException(path + " has format version " + version
                    + ", and this release reads up to " + VERSION + "; use a newer Kernwerk");
        }
    }

    private static long checksum(byte[] data) {
        CRC32 sum = new CRC32();
        sum.update(data);
        return sum.getValue();
    }

    private static void write(Path file, Configuration hadoop, byte[] bytes) throws IOException {
        try (OutputStream out = file.getFileSystem(hadoop).create(file)) {
            out.write(bytes);
        }
    }

    private static byte[] read(Path file, Configuration hadoop) throws IOException {
        try (InputStream in = file.getFileSystem(hadoop).open(file)) {
            return in.readAllBytes();
        }
    }
}
