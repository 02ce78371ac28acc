package io.kernwerk;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Classifies each row by the rules that its own items form in the training rows. A row is a set of items, and an item
 * is any text without a NUL, so one from a table should name its column. Rows may be added between predictions.
 */
public final class LazyClassifier implements AutoCloseable {
    static {
        NativeLibrary.load();
    }

    /** How a class's rules make its score. */
    public enum Score {
        /** The sum of their confidences, divided by one more than their number. */
        AVERAGE,
        /** The sum of their confidences. */
        SUM
    }

    /** What counts as a rule, and how rules vote. Objects are immutable. */
    public static final class Params {
        // The native library reads these by name. They change only in a fresh copy.
        // [[[cog java.fields(LAC) ]]]
        private int maxItems = 3;
        private int minCount = 1;
        private LazyClassifier.Score score = LazyClassifier.Score.AVERAGE;
        private double minSupport = 0;
        private double minConf = 0;
        // [[[end]]]

        private Params() {}

        /** Returns the default of each option. */
        public static Params defaults() {
            return new Params();
        }

        // [[[cog java.methods(LAC, "Params") ]]]
        /** Maximum number of items per rule. It must be 1 to 6. The default is 3. */
        public int maxItems() {
            return maxItems;
        }

        /** Returns a copy with this value of {@link #maxItems()}. */
        public Params withMaxItems(int maxItems) {
            return with(copy -> copy.maxItems = maxItems);
        }

        /**
         * Minimum number of training rows that have a rule's items and class. It must be at least 1. The default is
         * 1.
         */
        public int minCount() {
            return minCount;
        }

        /** Returns a copy with this value of {@link #minCount()}. */
        public Params withMinCount(int minCount) {
            return with(copy -> copy.minCount = minCount);
        }

        /** How a class's rules make its score. The default is LazyClassifier.Score.AVERAGE. */
        public LazyClassifier.Score score() {
            return score;
        }

        /** Returns a copy with this value of {@link #score()}. */
        public Params withScore(LazyClassifier.Score score) {
            return with(copy -> copy.score = Objects.requireNonNull(score, "score"));
        }

        /**
         * Raises the minimum count to this share, rounded down, of the training rows that share an item with the
         * test row. It must be from 0 to 1. The default is 0.
         */
        public double minSupport() {
            return minSupport;
        }

        /** Returns a copy with this value of {@link #minSupport()}. */
        public Params withMinSupport(double minSupport) {
            return with(copy -> copy.minSupport = minSupport);
        }

        /** Minimum confidence of a rule. It must be from 0 to 1. The default is 0. */
        public double minConf() {
            return minConf;
        }

        /** Returns a copy with this value of {@link #minConf()}. */
        public Params withMinConf(double minConf) {
            return with(copy -> copy.minConf = minConf);
        }

        // [[[end]]]

        private Params with(Consumer<Params> change) {
            Params copy = new Params();
            // [[[cog java.copy(LAC) ]]]
            copy.maxItems = maxItems;
            copy.minCount = minCount;
            copy.score = score;
            copy.minSupport = minSupport;
            copy.minConf = minConf;
            // [[[end]]]
            change.accept(copy);
            return copy;
        }
    }

    /** The outcome of {@link LazyClassifier#tune}. */
    public static final class Tuned {
        private final Params params;
        private final double accuracy;

        /** Called by the native library. */
        private Tuned(Params start, int maxItems, double minConf, int scoreOrdinal, double accuracy) {
            this.params = start.withMaxItems(maxItems).withMinConf(minConf).withScore(Score.values()[scoreOrdinal]);
            this.accuracy = accuracy;
        }

        /** Returns the best parameters. */
        public Params params() {
            return params;
        }

        /** Returns their accuracy in the cross-validation, from 0 to 1. */
        public double accuracy() {
            return accuracy;
        }
    }

    /** What was predicted for some rows. */
    public static final class Predictions {
        private final int[] classes;
        private final double[] probabilities;
        private final double[] points;
        private final long[] rules;

        /** Called by the native library. The last three arrays hold a value for each class, row after row. */
        private Predictions(int[] classes, double[] probabilities, double[] points, long[] rules) {
            this.classes = classes;
            this.probabilities = probabilities;
            this.points = points;
            this.rules = rules;
        }

        /** Returns the class of each row. */
        public int[] classes() {
            return classes.clone();
        }

        /** Returns a row's probability for each class. */
        public double[] probabilities(int row) {
            int start = startOf(row);
            return Arrays.copyOfRange(probabilities, start, start + classCount());
        }

        /** Returns for each class the sum of the confidences of a row's rules. */
        public double[] points(int row) {
            int start = startOf(row);
            return Arrays.copyOfRange(points, start, start + classCount());
        }

        /** Returns for each class the number of a row's rules. */
        public long[] rules(int row) {
            int start = startOf(row);
            return Arrays.copyOfRange(rules, start, start + classCount());
        }

        private int startOf(int row) {
            return Objects.checkIndex(row, classes.length) * classCount();
        }

        private int classCount() {
            return rules.length / classes.length;
        }
    }

    /** Training rows that have these items tend to have a class. */
    public static final class Rule {
        private final List<String> items;
        private final int count;
        private final double confidence;

        /** Called by the native library, with a NUL between the items. */
        private Rule(String items, int count, double confidence) {
            this.items = List.of(items.split("\0", -1));
            this.count = count;
            this.confidence = confidence;
        }

        /** Returns the items. */
        public List<String> items() {
            return items;
        }

        /** Returns the number of training rows that have the items and the class. */
        public int count() {
            return count;
        }

        /** Returns their share of the training rows that have the items. */
        public double confidence() {
            return confidence;
        }
    }

    private final NativeHandle handle;
    private final RunOptions run;
    private final Params savedParams;

    /** Makes a classifier with no training rows, and the default run. */
    public LazyClassifier() {
        this(RunOptions.defaults());
    }

    /** Makes a classifier with no training rows. All its calls use {@code run}. */
    public LazyClassifier(RunOptions run) {
        this(nativeCreate(), run, Params.defaults());
    }

    /** Called by the native library. */
    private LazyClassifier(
            long address, RunOptions run, int maxItems, int minCount, int score, double minSupport, double minConf) {
        this(
                address,
                run,
                Params.defaults()
                        .withMaxItems(maxItems)
                        .withMinCount(minCount)
                        .withScore(Score.values()[score])
                        .withMinSupport(minSupport)
                        .withMinConf(minConf));
    }

    private LazyClassifier(long address, RunOptions run, Params savedParams) {
        this.handle = new NativeHandle(address);
        this.run = run;
        this.savedParams = savedParams;
    }

    /**
     * Makes a classifier with the table's rows, whose numbers it cuts into bins. The class is the label column, or else
     * the last. With {@code skipMissing}, a missing value gives no item.
     */
    public static LazyClassifier fromTable(Table table, boolean skipMissing, RunOptions run) {
        long address = table.handle.call(rows -> nativeFromTable(rows, skipMissing, run));
        return new LazyClassifier(address, run, Params.defaults());
    }

    /** Makes a classifier from the bytes of {@link #save}. */
    public static LazyClassifier load(byte[] bytes, RunOptions run) {
        return nativeLoad(bytes, run);
    }

    /** Returns the bytes of a file with the training rows, the bins, the classes' names and the parameters. */
    public byte[] save(Params params) {
        return handle.call(address -> nativeSave(address, params));
    }

    /** Returns the parameters that a loaded classifier was saved with, and otherwise the defaults. */
    public Params savedParams() {
        return savedParams;
    }

    /** Returns the name of each class. One that came with none has its number. */
    public List<String> classNames() {
        return NativeTexts.split(handle.call(LazyClassifier::nativeClassNames));
    }

    /** Turns a table's rows into the items of a classifier that was made from a table. */
    public List<List<String>> bin(Table table) {
        List<String> items =
                NativeTexts.split(handle.call(address -> table.handle.call(rows -> nativeBin(address, rows, run))));
        List<List<String>> rows = new ArrayList<>();
        int start = 0;
        for (int end = 0; end < items.size(); end++) {
            // An empty item ends each row.
            if (items.get(end).isEmpty()) {
                rows.add(items.subList(start, end));
                start = end + 1;
            }
        }
        return rows;
    }

    /** Judges such a classifier's predictions for the rows of the table that have a class. */
    public ModelReport report(Table table, Params params) {
        return handle.call(address -> table.handle.call(rows -> nativeReport(address, rows, params, run)));
    }

    /** Adds training rows, each with a class from 0. */
    public void add(List<? extends Collection<String>> rows, int... classes) {
        handle.run(address -> nativeAdd(address, encodeItems(rows), lengths(rows), classes));
    }

    /** Classifies rows. The CPU and the GPU give the same bits. */
    public Predictions predict(List<? extends Collection<String>> rows, Params params) {
        return handle.call(address -> nativePredict(
                address, encodeItems(rows), lengths(rows), Objects.requireNonNull(params, "params"), run));
    }

    /** Returns up to {@code most} rules that a row has for a class: the most confident first, then the commonest. */
    public List<Rule> explain(Collection<String> row, int classNumber, int most, Params params) {
        List<Rule> rules = new ArrayList<>();
        handle.run(address -> nativeExplain(
                address,
                encodeItems(List.of(row)),
                new int[] {row.size()},
                classNumber,
                most,
                Objects.requireNonNull(params, "params"),
                run,
                rules));
        return rules;
    }

    /** Returns {@code start} with the rule length, confidence and score that do best in a cross-validation. */
    public Tuned tune(Params start) {
        return handle.call(address -> nativeTune(address, Objects.requireNonNull(start, "start"), run));
    }

    @Override
    public void close() {
        handle.close();
    }

    /** Returns all items in UTF-8, each ended by a NUL. */
    private static byte[] encodeItems(List<? extends Collection<String>> rows) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Collection<String> row : rows) {
            for (String item : row) {
                if (item.indexOf('\0') >= 0) {
                    throw new IllegalArgumentException("an item holds a NUL");
                }
                bytes.writeBytes(item.getBytes(StandardCharsets.UTF_8));
                bytes.write('\0');
            }
        }
        return bytes.toByteArray();
    }

    private static int[] lengths(List<? extends Collection<String>> rows) {
        return rows.stream().mapToInt(Collection::size).toArray();
    }

    private static native long nativeCreate();

    private static native long nativeFromTable(long table, boolean skipMissing, RunOptions run);

    private static native LazyClassifier nativeLoad(byte[] bytes, RunOptions run);

    private static native byte[] nativeSave(long handle, Params params);

    private static native byte[] nativeClassNames(long handle);

    private static native byte[] nativeBin(long handle, long table, RunOptions run);

    private static native ModelReport nativeReport(long handle, long table, Params params, RunOptions run);

    private static native void nativeAdd(long handle, byte[] items, int[] lengths, int[] classes);

    private static native Predictions nativePredict(
            long handle, byte[] items, int[] lengths, Params params, RunOptions run);

    private static native void nativeExplain(
            long handle,
            byte[] items,
            int[] lengths,
            int classNumber,
            int maxRules,
            Params params,
            RunOptions run,
            List<Rule> rules);

    private static native Tuned nativeTune(long handle, Params params, RunOptions run);
}
