package io.kernwerk.spark;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import io.kernwerk.SvmEvaluator;
import io.kernwerk.SvmModel;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.ml.linalg.Vector;

/** A support vector machine as the bytes of its model file. */
@DefaultSerializer(JavaSerializer.class)
record SvmFile(byte[] bytes) implements BatchPredictor.Source {
    @Override
    public BatchPredictor open() {
        try (SvmModel model = SvmModel.fromBytes(bytes)) {
            return new Evaluator(new SvmEvaluator(model, KernwerkTask.runOptions()));
        }
    }

    private record Evaluator(SvmEvaluator engine) implements BatchPredictor {
        @Override
        public int valuesIn(Vector vector) {
            return vector.numActives();
        }

        @Override
        public List<Double> predict(List<Vector> vectors) {
            return Arrays.stream(engine.predict(SparseRows.of(vectors).forEngine())).boxed().toList();
        }

        @Override
        public void close() {
            engine.close();
        }
    }
}
