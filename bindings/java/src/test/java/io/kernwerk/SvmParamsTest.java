package io.kernwerk;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class SvmParamsTest {
    private static final List<UnaryOperator<SvmParams>> CHANGES = List.of(
            params -> params.withTask(SvmTask.NU_SVR),
            params -> params.withKernel(SvmKernel.polynomial(0.5, 1, 2)),
            params -> params.withC(4),
            params -> params.withNu(0.25),
            params -> params.withEpsilon(0.75),
            params -> params.withTolerance(1e-5),
            params -> params.withShrinking(false),
            params -> params.withProbability(true),
            params -> params.withOneAgainstRest(true),
            params -> params.withClassWeight(7, 3),
            params -> params.withCacheBytes(1000),
            params -> params.withMaxIterations(50),
            params -> params.withSeed(9),
            params -> params.withLoss(SvmLoss.SQUARED_HINGE),
            params -> params.withBias(SvmBias.ABSENT),
            params -> params.withBiasScale(2),
            params -> params.withSortClasses(true));

    private static SvmParams allChanged() {
        SvmParams params = SvmParams.defaults();
        for (UnaryOperator<SvmParams> change : CHANGES) {
            params = change.apply(params);
        }
        return params;
    }

    @Test
    void eachGetterGivesWhatWasSet() {
        SvmParams params = allChanged();
        assertEquals(SvmTask.NU_SVR, params.task());
        assertEquals(SvmKernel.polynomial(0.5, 1, 2), params.kernel());
        assertEquals(4, params.c());
        assertEquals(0.25, params.nu());
        assertEquals(0.75, params.epsilon());
        assertEquals(1e-5, params.tolerance());
        assertFalse(params.shrinking());
        assertTrue(params.probability());
        assertTrue(params.oneAgainstRest());
        assertFalse(params.withOneAgainstRest(false).oneAgainstRest());
        assertEquals(Map.of(7, 3.0), params.classWeights());
        assertEquals(1000, params.cacheBytes());
        assertEquals(50, params.maxIterations());
        assertEquals(9, params.seed());
        assertEquals(SvmLoss.SQUARED_HINGE, params.loss());
        assertEquals(SvmBias.ABSENT, params.bias());
        assertEquals(2, params.biasScale());
        assertTrue(params.sortClasses());
        assertThrows(
                UnsupportedOperationException.class, () -> params.classWeights().clear());
    }

    @Test
    void everySettingCountsForEquality() {
        Set<SvmParams> distinct = new HashSet<>(Set.of(SvmParams.defaults()));
        for (UnaryOperator<SvmParams> change : CHANGES) {
            assertTrue(distinct.add(change.apply(SvmParams.defaults())));
            assertFalse(distinct.add(change.apply(SvmParams.defaults())));
        }
        assertNotEquals(SvmParams.defaults(), null);
    }

    @Test
    void theOrderOfClassWeightsDoesNotCount() {
        SvmParams first = SvmParams.defaults().withClassWeight(1, 2).withClassWeight(3, 4);
        SvmParams second =
                SvmParams.defaults().withClassWeight(3, 9).withClassWeight(1, 2).withClassWeight(3, 4);
        assertEquals(first, second);
        assertEquals(first.hashCode(), second.hashCode());
    }

    @Test
    void theTextNamesEverySetting() {
        assertEquals(
                "SvmParams{task=NU_SVR, kernel=POLYNOMIAL(gamma=0.5, coef0=1.0, degree=2), c=4.0, nu=0.25, epsilon=0.75, "
                        + "tolerance=1.0E-5, shrinking=false, probability=true, oneAgainstRest=true, classWeights={7=3.0}, "
                        + "cacheBytes=1000, maxIterations=50, seed=9, loss=SQUARED_HINGE, bias=ABSENT, biasScale=2.0, "
                        + "sortClasses=true}",
                allChanged().toString());
    }

    @Test
    void theLossAndTheBiasDecideTheWeights() {
        SvmRows rows = SvmRows.dense(new double[] {0, 2, 0, 0}, 2).withLabels(1, -1);
        SvmParams params = SvmParams.defaults()
                .withKernel(SvmKernel.linear())
                .withLoss(SvmLoss.SQUARED_HINGE)
                .withBias(SvmBias.REGULARISED)
                .withBiasScale(2)
                .withTolerance(1e-8);
        try (SvmModel linear = Svm.train(rows, params);
                SvmModel rbf = Svm.train(rows, SvmParams.defaults())) {
            SvmRow weights = linear.weights().row(0);
            assertEquals(1, weights.size());
            assertEquals(2, weights.feature(0));
            assertEquals(68.0 / 89, weights.value(0), 1e-6);
            assertEquals(64.0 / 89, linear.rho()[0], 1e-6);
            assertThrows(IllegalArgumentException.class, rbf::weights);
        }
    }

    @Test
    void aGeneratorDecidesTheFoldsAndIsMovedOn() {
        SvmRows rows = SvmTest.clouds(40, 2);
        Random random = new Random(5);
        SvmParams params = SvmParams.defaults().withTask(SvmTask.NU_SVR).withRandom(random);
        double[] first = Svm.crossValidate(rows, params, 3).predictions();
        assertFalse(Arrays.equals(first, Svm.crossValidate(rows, params, 3).predictions()));
        random.setSeed(5);
        assertArrayEquals(first, Svm.crossValidate(rows, params.withSeed(2), 3).predictions());
        assertEquals(Optional.of(random), params.random());
        assertNotEquals(params, params.withRandom(new Random(5)));
    }

    @Test
    void aCheckRefusesWhatTrainingWould() {
        SvmParams params = SvmParams.defaults().withTask(SvmTask.NU_SVC).withNu(0.9);
        Svm.check(params);
        Svm.check(params, 1, 1, 2, 2);
        SvmTest.assertRefused("nu is infeasible", () -> Svm.check(params, 1, 1, 1, 2));
        SvmTest.assertRefused("nu is 2", () -> Svm.check(params.withNu(2)));
    }
}
