//! K-means in one call.

use std::{cell::RefCell, ops::ControlFlow};

use kernwerk::{
    ErrorKind, Progress,
    cluster::{Distance, Fit, FitOptions, Rows, fit, nearest},
};

use crate::{
    data::{Blobs, blobs, cosine_distance, in_half_precision, ranked, squared_distance, stretch},
    support::{Backend, CPU, Random, Trial, both},
};

pub fn cases() -> Vec<Trial> {
    both!(
        devices_threads_limits_and_precision_change_no_bit,
        labels_weights_and_cost_are_those_of_the_centres,
        every_blob_gets_a_centre_and_a_range_finds_their_number,
        rare_distant_rows_get_centres_and_cost_the_others_no_precision,
        clusters_of_very_unequal_size_all_get_centres,
        values_at_the_limit_survive_momentum,
        starting_centres_get_plain_lloyd_steps,
        empty_clusters_are_refilled,
        restarts_and_the_tolerance_lower_the_cost,
        cosine_clusters_directions,
        weights_count_as_repeats,
        too_few_distinct_rows_give_fewer_centres,
        progress_rises_and_can_cancel,
        faults_name_their_cause,
    )
}

fn fitted(points: &[f32], dim: usize, options: FitOptions<'_>, backend: Backend) -> Fit {
    let found = fit(Rows::new(points, dim).unwrap(), None, &options, &backend.run()).unwrap();
    backend.assert_ran();
    found
}

/// The weighted means of the rows with each label.
fn means(points: &[f32], dim: usize, labels: &[u32], weights: impl Fn(usize) -> f64) -> Vec<f32> {
    let k = *labels.iter().max().unwrap() as usize + 1;
    let mut sums = vec![0.0; k * dim];
    let mut totals = vec![0.0; k];
    for (row, (point, &label)) in points.chunks(dim).zip(labels).enumerate() {
        totals[label as usize] += weights(row);
        for (sum, &value) in sums[label as usize * dim..].iter_mut().zip(point) {
            *sum += weights(row) * f64::from(value);
        }
    }
    sums.iter().enumerate().map(|(index, sum)| (sum / totals[index / dim]) as f32).collect()
}

fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= 1e-6 * expected.abs().max(1e-3), "{found} is not {expected}");
    }
}

fn devices_threads_limits_and_precision_change_no_bit(backend: Backend) {
    let mut random = Random(1);
    for (rows, dim, k, distance) in [
        (30_000, 3, 9, Distance::Euclidean),
        (12_000, 70, 140, Distance::Euclidean),
        (9_000, 150, 20, Distance::Cosine),
    ] {
        let (bits, points) = in_half_precision(&blobs(rows, dim, 3 * k, 0.8, 2).points);
        let weights: Vec<f64> = (0..rows).map(|_| random.below(4) as f64 * random.unit()).collect();
        let weights = (dim != 70).then_some(&weights[..]);
        let options = FitOptions::new(k).seed(3).distance(distance);
        let rows = Rows::new(&points, dim).unwrap();
        let expected = fit(rows, weights, &options, &CPU.run().threads(1)).unwrap();

        assert!(fit(rows, weights, &options, &backend.run().threads(3)).unwrap() == expected, "{dim} dimensions");
        let tight = backend.run().memory_limit(3 << 20);
        assert!(
            fit(Rows::from_f16(&bits, dim).unwrap(), weights, &options, &tight).unwrap() == expected,
            "{dim}, tight"
        );
        backend.assert_ran();
        assert!(fit(rows, weights, &options.seed(4), &backend.run()).unwrap() != expected);
    }
}

fn labels_weights_and_cost_are_those_of_the_centres(backend: Backend) {
    // Whole numbers make ties.
    let points: Vec<f32> = blobs(3000, 12, 5, 1.0, 5).points.iter().map(|value| value.round()).collect();
    let found = fitted(&points, 12, FitOptions::new(30).tolerance(0.0), backend);
    let clustering = found.clustering();

    let mut cost = 0.0;
    let mut sizes = [0.0; 30];
    for (point, &label) in points.chunks(12).zip(found.labels()) {
        assert_eq!(ranked(point, clustering.centres())[0].1, label);
        cost += squared_distance(point, &clustering.centres()[label as usize * 12..]);
        sizes[label as usize] += 1.0;
    }
    assert!((clustering.cost() / cost - 1.0).abs() < 1e-6);
    assert_eq!(clustering.weights(), sizes);
    assert!(clustering.representatives().iter().map(|&row| found.labels()[row as usize]).eq(0..30));
    assert_close(clustering.centres(), &means(&points, 12, found.labels(), |_| 1.0));
}

fn every_blob_gets_a_centre_and_a_range_finds_their_number(backend: Backend) {
    for (rows, dim, k, spread) in [(40_000, 10, 300, 12.0), (20_000, 128, 60, 0.5), (6_000, 16, 500, 8.0)] {
        let Blobs { points, true_cost } = blobs(rows, dim, k, spread, 6);
        let cost = fitted(&points, dim, FitOptions::new(k), backend).clustering().cost();
        assert!(cost < true_cost, "{k} centres cost {cost}, and the true ones {true_cost}");
    }
    let points = blobs(10_000, 16, 25, 4.0, 7).points;
    assert_eq!(fitted(&points, 16, FitOptions::new(5).up_to(40), backend).clustering().k(), 25);
}

fn rare_distant_rows_get_centres_and_cost_the_others_no_precision(backend: Backend) {
    let Blobs { mut points, true_cost } = blobs(200_000, 6, 4, 9.0, 8);
    for (row, value) in [(17, 1e15), (50_001, -3e9), (99_999, 4e5), (150_000, 2e3), (199_999, -1e3)] {
        points[6 * row..][..6].fill(value);
    }
    let found = fitted(&points, 6, FitOptions::new(9), backend);
    assert!(found.clustering().cost() < true_cost, "{}", found.clustering().cost());
    assert_close(found.clustering().centres(), &means(&points, 6, found.labels(), |_| 1.0));

    // Three rows have a fifth of the cost. Halving the others would save less.
    let Blobs { mut points, true_cost } = blobs(300_000, 32, 1, 0.0, 9);
    [7, 100_000, 200_000].into_iter().for_each(|row| points[32 * row] = 900.0);
    for seed in 0..3 {
        assert!(fitted(&points, 32, FitOptions::new(2).seed(seed), backend).clustering().cost() < true_cost);
    }
}

fn clusters_of_very_unequal_size_all_get_centres(backend: Backend) {
    // The first has most of the rows, and many have only one.
    let mut points = Vec::new();
    let mut true_cost = 0.0;
    for rank in 1..=120 {
        let blob = blobs((30_000.0 / f64::from(rank).powi(2)).max(1.0) as usize, 32, 1, 20.0, rank as u64);
        points.extend(blob.points);
        true_cost += blob.true_cost;
    }
    assert!(fitted(&points, 32, FitOptions::new(120), backend).clustering().cost() < true_cost);
}

fn values_at_the_limit_survive_momentum(backend: Backend) {
    let mut random = Random(16);
    let corner = |_| ([-0.999e15, 0.999e15][random.below(2)] * (1.0 - 0.3 * random.unit())) as f32;
    let points: Vec<f32> = (0..3000 * 8).map(corner).collect();
    for seed in 0..4 {
        let found = fitted(&points, 8, FitOptions::new(200).seed(seed).restarts(1), backend);
        assert!(found.clustering().centres().iter().all(|value| value.abs() <= 1e15));
    }
}

fn starting_centres_get_plain_lloyd_steps(backend: Backend) {
    let points = blobs(2000, 20, 8, 0.5, 9).points;
    let start = Rows::new(&points[..20 * 20], 20).unwrap();
    let mut centres = points[..20 * 20].to_vec();
    for steps in 1..=4 {
        let labels: Vec<u32> = points.chunks(20).map(|point| ranked(point, &centres)[0].1).collect();
        centres = means(&points, 20, &labels, |_| 1.0);
        let found = fitted(&points, 20, FitOptions::new(20).start(start).max_iterations(steps), backend);
        assert_eq!(found.iterations(), steps);
        assert_close(found.clustering().centres(), &centres);
    }
}

fn empty_clusters_are_refilled(backend: Backend) {
    let points = [0.0, 1.0, 10.0, 11.0, 50.0, 51.0];
    let start = Rows::new(&[1e6, 50.0, 50.0], 1).unwrap();
    let found = fitted(&points, 1, FitOptions::new(3).start(start), backend);
    assert_eq!(found.clustering().centres()[1], 50.5);
    assert_eq!(found.clustering().k(), 3);
    assert!(found.clustering().weights().iter().all(|&weight| weight > 0.0));
}

fn restarts_and_the_tolerance_lower_the_cost(backend: Backend) {
    let points = blobs(4000, 30, 1, 0.0, 10).points;
    let rough = FitOptions::new(60).restarts(1).tolerance(0.5);
    let once = fitted(&points, 30, rough, backend);
    assert!(fitted(&points, 30, rough.restarts(6), backend).clustering().cost() < once.clustering().cost());

    let exact = fitted(&points, 30, rough.tolerance(0.0), backend);
    assert!(exact.clustering().cost() < once.clustering().cost() && exact.iterations() > once.iterations());
}

fn cosine_clusters_directions(backend: Backend) {
    let mut points = blobs(5000, 16, 12, 6.0, 11).points;
    let plain = fitted(&points, 16, FitOptions::new(12), backend);
    stretch(&mut points, 16, 12);
    let found = fitted(&points, 16, FitOptions::new(12).distance(Distance::Cosine), backend);
    let centres = found.clustering().centres();

    let mut pairs: Vec<_> = plain.labels().iter().zip(found.labels()).collect();
    pairs.sort();
    pairs.dedup();
    assert_eq!(pairs.len(), 12);
    assert!(centres.chunks(16).all(|centre| (squared_distance(centre, &[0.0; 16]) - 1.0).abs() < 1e-6));

    let distance = |(point, &label): (&[f32], &u32)| cosine_distance(point, &centres[label as usize * 16..][..16]);
    let cost: f64 = points.chunks(16).zip(found.labels()).map(distance).sum();
    assert!((found.clustering().cost() / cost - 1.0).abs() < 1e-5);

    let rows = Rows::new(&points, 16).unwrap();
    let assigned = nearest(rows, Rows::new(centres, 16).unwrap(), Distance::Cosine, 1, &backend.run()).unwrap();
    assert!(assigned.labels() == found.labels());

    let opposite = fitted(&[2.0, 0.0, -5.0, 0.0], 2, FitOptions::new(1).distance(Distance::Cosine), backend);
    assert_eq!(opposite.clustering().cost(), 2.0);
}

fn weights_count_as_repeats(backend: Backend) {
    let weighted = |points: &[f32], weights: &[f64], k| {
        fit(Rows::new(points, 1).unwrap(), Some(weights), &FitOptions::new(k), &backend.run()).unwrap()
    };
    let found = weighted(&[0.0, 4.0, 1e3, 20.0, 30.0], &[3.0, 1.0, 0.0, 0.5, 0.5], 2);
    assert_eq!(found.clustering().centres(), [1.0, 25.0]);
    assert_eq!(found.clustering().weights(), [4.0, 1.0]);
    assert_eq!(found.clustering().cost(), 37.0);
    assert_eq!(found.labels(), [0, 0, 1, 1, 1]);

    assert_eq!(weighted(&[1.0, 2.0], &[1e50, 1e-50], 2).clustering().centres(), [1.0, 2.0]);

    // One row outweighs all the others, so a sample has no other.
    let mut points = blobs(20_000, 1, 1, 0.0, 13).points;
    points[5] = 100.0;
    let weights: Vec<f64> = (0..20_000).map(|row| if row == 5 { 1e12 } else { 1.0 }).collect();
    let found = weighted(&points, &weights, 3);
    assert!(found.clustering().k() == 3 && found.clustering().cost() < 0.4 * 20_000.0);
}

fn too_few_distinct_rows_give_fewer_centres(backend: Backend) {
    let three = fitted(&[1.0, -7.0, 1e9].repeat(9000), 1, FitOptions::new(5).up_to(9), backend);
    assert_eq!(three.clustering().centres(), [1.0, -7.0, 1e9]);
    assert_eq!(three.clustering().cost(), 0.0);
    assert_eq!(fitted(&[0.0; 40], 8, FitOptions::new(1_000_000), backend).clustering().centres(), [0.0; 8]);

    let points = blobs(700, 9, 1, 0.0, 14).points;
    assert!(fitted(&points, 9, FitOptions::new(700), backend).clustering().centres() == points);

    // Most of the distinct rows are too rare for any sample.
    let mut rare = vec![0.0; 60_000];
    (1..10).for_each(|value| rare[6000 * value] = value as f32);
    assert_eq!(fitted(&rare, 1, FitOptions::new(10), backend).clustering().cost(), 0.0);
}

fn progress_rises_and_can_cancel(backend: Backend) {
    let points = blobs(20_000, 16, 50, 1.0, 15).points;
    let rows = Rows::new(&points, 16).unwrap();
    let seen = RefCell::new(Vec::new());
    let watch = |progress: Progress| {
        seen.borrow_mut().push(progress.fraction);
        // A report is due only after a while.
        std::thread::sleep(std::time::Duration::from_millis(if seen.borrow().len() < 40 { 21 } else { 0 }));
        ControlFlow::Continue(())
    };
    fit(rows, None, &FitOptions::new(50), &backend.run().progress(&watch)).unwrap();
    let seen = seen.into_inner();
    assert!(seen.is_sorted() && seen.last() == Some(&1.0), "{seen:?}");
    assert!(seen.iter().any(|&fraction| 0.0 < fraction && fraction < 0.5), "{seen:?}");

    let cancel = |_| ControlFlow::Break(());
    let error = fit(rows, None, &FitOptions::new(50), &backend.run().progress(&cancel)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

fn faults_name_their_cause(backend: Backend) {
    let good = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let rows = |values, dim| Rows::new(values, dim).unwrap();
    let two = FitOptions::new(2);
    let mut late_fault = vec![1.0; 400_000];
    late_fault[300_001] = f32::INFINITY;
    late_fault[390_000] = f32::NAN;

    for (points, weights, options, cause) in [
        (rows(&[], 2), None, two, "no rows"),
        (rows(&good, 2), None, FitOptions::new(0), "k is 0"),
        (rows(&good, 2), None, two.up_to(1), "greater than"),
        (rows(&good, 2), None, two.tolerance(f64::NAN), "tolerance is NaN"),
        (rows(&good, 2), None, two.start(rows(&good, 3)), "have 3 columns, but the rows have 2"),
        (rows(&good, 2), None, two.start(rows(&good, 2)), "3 starting centres, but k is 2"),
        (rows(&good, 3), None, two.start(rows(&good, 3)).restarts(2), "one run"),
        (rows(&good, 1), None, two.start(rows(&[0.0, f32::NAN], 1)), "the starting centres: row 1"),
        (rows(&[1.0, 2.0, 0.0, 0.0], 2), None, two.distance(Distance::Cosine), "row 1 (counting from 0) is all zeros"),
        (rows(&late_fault, 2), None, two, "row 150000 holds inf in column 1"),
        (rows(&good, 2), Some(&[1.0, 1.0][..]), two, "2 weights for 3 rows"),
        (rows(&good, 2), Some(&[0.0; 3][..]), two, "weight 0"),
    ] {
        let error = fit(points, weights, &options, &backend.run()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error} lacks {cause}");
    }
    assert!(Rows::new(&good, 4).is_err() && Rows::from_f16(&[], 0).is_err());
}
