//! KMLib's kernel objects and evaluators.

use kernwerk::svm::{Evaluator, IndexBase, Kernel, KernelKind, KernelMatrix, Matrix, Model, Row};

use crate::{
    rows::{FORMULAS, Rows, SHAPES, Shape, assert_close, decisions, exact},
    support::{Backend, Random, Trial, both},
};

pub fn cases() -> Vec<Trial> {
    both!(
        products_are_exact_to_five_digits,
        one_long_row_and_large_values_change_nothing,
        supplied_vectors_predict_by_the_formula,
        far_rows_have_no_neighbours
    )
}

fn check_products(rows: &Rows, kernel: Kernel, backend: Backend, what: &dyn std::fmt::Debug) {
    let (count, row) = (rows.labels.len(), |at| rows.sparse.row(at));
    let signs: Vec<_> = rows.labels.iter().map(|&class| if class == 0.0 { -1.0 } else { 1.0 }).collect();
    let matrix = KernelMatrix::new(rows.matrix(), &signs, kernel, &backend.run()).unwrap();
    let wide = |values: &[f32]| values.iter().map(|&value| f64::from(value)).collect::<Vec<_>>();
    let diagonal: Vec<_> = (0..count).map(|at| exact(&kernel, row(at), row(at))).collect();
    assert_close(&wide(matrix.diagonal()), &diagonal, 1e-5, what);
    assert_close(
        &[matrix.product(0, count - 1).unwrap().into()],
        &[exact(&kernel, row(0), row(count - 1))],
        1e-5,
        what,
    );
    for wanted in [vec![count - 1], vec![count / 2, 0], (0..count).rev().collect()] {
        let mut found = vec![f32::NAN; wanted.len() * count];
        matrix.all_products(&wanted, &mut found).unwrap();
        backend.assert_ran();
        let pairs = wanted.iter().flat_map(|&i| (0..count).map(move |k| (i, k)));
        let expected: Vec<_> = pairs.map(|(i, k)| signs[i] * signs[k] * exact(&kernel, row(i), row(k))).collect();
        assert_close(&wide(&found), &expected, 1e-5, what);
    }
}

fn products_are_exact_to_five_digits(backend: Backend) {
    let mut random = Random(1);
    for kind in FORMULAS {
        // KMLib itself goes wrong just past a multiple of 64 rows.
        for (shape, count) in SHAPES.into_iter().zip([1, 65, 149, 85, 128, 130]) {
            let kernel = Kernel::new(kind, 0.7, 3, -0.4);
            check_products(&Rows::new(shape, count, 2, &mut random), kernel, backend, &(kind, shape));
        }
    }
}

fn one_long_row_and_large_values_change_nothing(backend: Backend) {
    let mut rows = Rows::new(Shape::Sparse(5, 3000), 70, 2, &mut Random(2));
    rows.sparse.indices.extend(1..=20_000);
    rows.sparse.values.extend([1e-4; 20_000]);
    rows.sparse.offsets.push(rows.sparse.values.len() as u64);
    rows.labels.push(1.0);
    let mut shifted = Rows::new(Shape::Dense(20), 70, 2, &mut Random(3));
    shifted.sparse.values.iter_mut().for_each(|value| *value = 300.0 + 10.0 * *value);
    for kind in FORMULAS {
        check_products(&rows, Kernel::new(kind, 0.5, 2, 1.0), backend, &kind);
        check_products(&shifted, Kernel::new(kind, 0.5, 2, 1.0), backend, &(kind, "shifted"));
    }
}

fn supplied_vectors_predict_by_the_formula(backend: Backend) {
    let mut random = Random(4);
    for (kind, shape) in FORMULAS.into_iter().flat_map(|kind| SHAPES.map(|shape| (kind, shape))) {
        let kernel = Kernel::new(kind, 0.3, 2, 0.5);
        let (vectors, mut queries) = (Rows::new(shape, 90, 2, &mut random), Rows::new(shape, 140, 2, &mut random));
        // A feature that no vector has.
        *queries.sparse.indices.last_mut().unwrap() = i32::MAX as u32;
        let weights: Vec<_> = (0..90).map(|_| random.normal()).collect();
        let model = Model::from_support_vectors(vectors.matrix(), &weights, 0.25, kernel).unwrap();
        let term = |query, at: usize| weights[at] * exact(&kernel, vectors.sparse.row(at), queries.sparse.row(query));
        let expected: Vec<_> = (0..140).map(|query| (0..90).map(|at| term(query, at)).sum::<f64>() - 0.25).collect();
        assert_close(&decisions(&model, queries.matrix(), backend), &expected, 1e-4, &(kind, shape));

        let ((indices, values), mut decision) = (queries.sparse.row(139), [0.0]);
        let row = Row::sparse(indices, values, IndexBase::One).unwrap();
        let label =
            Evaluator::new(&model, &backend.run()).unwrap().predict_row(row, Some(&mut decision), None).unwrap();
        backend.assert_ran();
        assert_close(&[decision[0], label], &[expected[139], expected[139].signum()], 1e-4, &(kind, shape));
    }
}

fn far_rows_have_no_neighbours(backend: Backend) {
    let kernel = Kernel::new(KernelKind::Rbf, 1.0, 0, 0.0);
    let vectors = Matrix::dense(&[0.5, 0.25, -0.5, 1.0][..], 2, 2).unwrap();
    let model = Model::from_support_vectors(vectors, &[1.0, -2.0], 0.5, kernel).unwrap();
    let far = Matrix::dense(&[1e10, 0.0, 1e25, -1e25, 1e300, 1e300][..], 3, 2).unwrap();
    assert_close(&decisions(&model, far, backend), &[-0.5; 3], 1e-12, &"far rows");
}
