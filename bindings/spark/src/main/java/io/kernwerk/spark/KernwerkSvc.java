package io.kernwerk.spark;

import io.kernwerk.SvmTask;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;

/**
 * Classification by a support vector machine (C-SVC). Each pair of classes is trained in a task, and the pairs vote.
 *
 * <pre>{@code
 * Dataset<Row> classified = new KernwerkSvc().setCostGrid(1, 4, 16).setGamma(0.5).fit(train).transform(test);
 * }</pre>
 */
public final class KernwerkSvc extends KernwerkSvm<KernwerkSvc> {
    private static final long serialVersionUID = 1L;

    /** Makes a classifier with a random identifier. */
    public KernwerkSvc() {
        this(Identifiable.randomUID("kernwerkSvc"));
    }

    /** Makes a classifier with this identifier. */
    public KernwerkSvc(String uid) {
        super(uid);
    }

    /** Returns a reader of saved classifiers. */
    public static MLReader<KernwerkSvc> read() {
        return StageFiles.reader(KernwerkSvc.class, stored -> new KernwerkSvc(stored.uid()));
    }

    /** Reads a saved classifier. */
    public static KernwerkSvc load(String path) {
        return read().load(path);
    }

    @Override
    KernwerkSvmModel train(Dataset<?> dataset) {
        return trainFor(SvmTask.C_SVC, 0, dataset);
    }

    @Override
    KernwerkSvc self() {
        return this;
    }
}
