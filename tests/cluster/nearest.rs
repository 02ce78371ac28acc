//! The nearest centres are exactly those of a plain comparison, whatever the screen makes of the data.

use kernwerk::{
    ErrorKind,
    cluster::{Distance, Rows, nearest},
};

use crate::{
    data::{blobs, cosine_distance, in_half_precision, ranked, stretch},
    support::{Backend, Random, Trial, both},
};

pub fn cases() -> Vec<Trial> {
    both!(
        every_shape_matches_a_plain_comparison,
        data_that_defeats_low_precision_matches_too,
        parts_of_any_size_and_half_precision_change_nothing,
        cosine_ignores_lengths,
        faults_name_their_cause,
    )
}

fn assert_exact(points: &[f32], centres: &[f32], dim: usize, counts: &[usize], what: &str, backend: Backend) {
    let expected: Vec<_> = points.chunks(dim).map(|point| ranked(point, centres)).collect();
    let rows = Rows::new(points, dim).unwrap();
    let centres = Rows::new(centres, dim).unwrap();
    for &count in counts.iter().filter(|&&count| count <= centres.len()) {
        let found = nearest(rows, centres, Distance::Euclidean, count, &backend.run()).unwrap();
        backend.assert_ran();
        let found: Vec<_> = found.distances().iter().copied().zip(found.labels().iter().copied()).collect();
        for (row, (found, expected)) in found.chunks(count).zip(&expected).enumerate() {
            assert_eq!(found, &expected[..count], "{what}: row {row}, {} centres of {dim} values", centres.len());
        }
    }
}

fn every_shape_matches_a_plain_comparison(backend: Backend) {
    // Around the sizes of vectors, panels, tiles and stages.
    let shapes = [(1, 1), (2, 300), (4, 17), (5, 2), (9, 33), (16, 128), (63, 129), (65, 16), (130, 257), (200, 530)];
    for (dim, k) in shapes.into_iter().chain([(257, 40), (1030, 150)]) {
        let values = blobs(k + 261, dim, 40, 0.7, dim as u64).points;
        let (centres, points) = values.split_at(k * dim);
        assert_exact(points, centres, dim, &[1, 2, 5, 16, 256], "blobs", backend);
        assert_exact(&points[..dim], centres, dim, &[1, 3], "one row", backend);
    }
}

fn data_that_defeats_low_precision_matches_too(backend: Backend) {
    const DIM: usize = 24;
    const K: usize = 200;
    // More rows than a GPU ranks one by one when they are crowded with candidates.
    const ROWS: usize = 1500;
    type Value = fn(usize, usize, f32) -> f32;
    let recipes: [(&str, Value); 9] = [
        ("far from the origin", |_, _, normal| 1e6 + normal),
        ("two distant groups", |row, _, normal| if row % 2 == 0 { 1e4 + normal } else { normal - 1e4 }),
        ("an outlier", |row, _, normal| if row % 190 == 0 { 1e15 } else { normal }),
        ("one dominant column", |_, column, normal| if column == 3 { 1e4 * normal } else { normal }),
        ("ties", |_, _, normal| (normal / 2.0).round()),
        ("equal points", |_, _, _| 3.0),
        ("huge", |_, _, normal| 1e14 * normal),
        ("squares that underflow", |_, _, normal| 1e-22 * normal),
        ("all lengths", |row, _, normal| 10_f32.powi(row as i32 % 31 - 20) * normal),
    ];
    let mut random = Random(1);
    for (what, value) in recipes {
        let values: Vec<f32> =
            (0..(K + ROWS) * DIM).map(|index| value(index / DIM, index % DIM, random.normal() as f32)).collect();
        let (centres, points) = values.split_at(K * DIM);
        assert_exact(points, centres, DIM, &[1, 3], what, backend);
    }

    // Pairs of centres that differ in their last bits.
    let values = blobs(K + ROWS, DIM, 10, 1.0, 2).points;
    let (centres, points) = values.split_at(K * DIM);
    let twins = centres.iter().map(|value| f32::from_bits(value.to_bits() + random.below(4) as u32));
    assert_exact(points, &twins.chain(centres.iter().copied()).collect::<Vec<_>>(), DIM, &[1, 3], "twins", backend);
}

fn parts_of_any_size_and_half_precision_change_nothing(backend: Backend) {
    let (bits, points) = in_half_precision(&blobs(20_000, 40, 30, 1.0, 3).points);
    let centres = Rows::new(&points[..50 * 40], 40).unwrap();
    let whole = nearest(Rows::new(&points, 40).unwrap(), centres, Distance::Euclidean, 2, &backend.run()).unwrap();

    let tight = backend.run().memory_limit(1 << 20);
    assert!(nearest(Rows::from_f16(&bits, 40).unwrap(), centres, Distance::Euclidean, 2, &tight).unwrap() == whole);
    backend.assert_ran();
}

fn cosine_ignores_lengths(backend: Backend) {
    let mut values = blobs(340, 20, 10, 1.0, 4).points;
    stretch(&mut values, 20, 5);
    let (centres, points) = values.split_at(40 * 20);
    let rows = Rows::new(points, 20).unwrap();
    let found = nearest(rows, Rows::new(centres, 20).unwrap(), Distance::Cosine, 1, &backend.run()).unwrap();

    for ((point, &label), &distance) in points.chunks(20).zip(found.labels()).zip(found.distances()) {
        let least = centres.chunks(20).map(|centre| cosine_distance(point, centre)).fold(f64::MAX, f64::min);
        assert!(cosine_distance(point, &centres[label as usize * 20..][..20]) < least + 1e-6);
        assert!((f64::from(distance) - least).abs() < 1e-6);
    }
}

fn faults_name_their_cause(backend: Backend) {
    let good = [1.0, 2.0, 3.0, 4.0];
    let rows = |values, dim| Rows::new(values, dim).unwrap();
    let many: Vec<f32> = (0..600).map(|value| value as f32).collect();
    for (points, centres, distance, count, kind, cause) in [
        (rows(&good, 2), rows(&good, 4), Distance::Euclidean, 1, ErrorKind::InvalidArgument, "have 4 columns"),
        (rows(&good, 2), rows(&[], 2), Distance::Euclidean, 1, ErrorKind::InvalidArgument, "no centres"),
        (rows(&good, 2), rows(&good, 2), Distance::Euclidean, 0, ErrorKind::InvalidArgument, "at least 1"),
        (rows(&good, 2), rows(&good, 2), Distance::Euclidean, 3, ErrorKind::InvalidArgument, "there are 2"),
        (rows(&good, 2), rows(&many, 2), Distance::Euclidean, 257, ErrorKind::Limit, "256"),
        (rows(&[0.0, 1.0, 2.0, f32::NAN], 2), rows(&good, 2), Distance::Euclidean, 1, ErrorKind::InvalidData, "row 1"),
        (rows(&good, 2), rows(&[1.0, 1.0, 0.0, 0.0], 2), Distance::Cosine, 1, ErrorKind::InvalidData, "centres: row 1"),
    ] {
        let error = nearest(points, centres, distance, count, &backend.run()).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error} lacks {cause}");
    }
    assert!(nearest(rows(&[], 2), rows(&good, 2), Distance::Cosine, 2, &backend.run()).unwrap().labels().is_empty());
}
