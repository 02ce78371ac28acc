//! The clusterer.

use kernwerk::cluster::{Clusterer, Clustering, Distance, Options, Rows};

use crate::{
    data::{Blobs, blobs, cosine_distance, in_half_precision, squared_distance, stretch},
    support::{Backend, CPU, Random, Trial, both, slow},
};

pub fn cases() -> Vec<Trial> {
    let mut cases = both!(
        batches_queries_threads_and_devices_change_no_bit,
        blobs_are_found_and_a_range_finds_their_number,
        shards_merge_and_the_first_format_loads,
        a_decay_forgets_old_rows,
        cosine_and_half_precision_rows_are_converted_however_they_are_cut,
        the_second_format_keeps_the_distance_and_the_decay,
        odd_streams_end_at_once,
        a_rejected_batch_changes_nothing,
    );
    cases.extend(slow(both!(slow_a_long_stream_is_counted_exactly_in_bounded_memory)));
    cases
}

fn cluster(points: &[f32], options: Options, backend: Backend) -> Clustering {
    let mut clusterer = Clusterer::new(&options, &backend.run()).unwrap();
    clusterer.push(points, None, &backend.run()).unwrap();
    clusterer.clustering(&backend.run()).unwrap().clone()
}

fn batches_queries_threads_and_devices_change_no_bit(backend: Backend) {
    for dim in [1, 19, 130] {
        let points = blobs(45_000, dim, 9, 1.5, 1).points;
        let options = Options::new(dim, 7).seed(5);
        let run = backend.run().threads(3);
        let mut clusterer = Clusterer::new(&options, &run).unwrap();

        let mut random = Random(2);
        let mut rest = &points[..];
        while !rest.is_empty() {
            // From no rows to more than a block.
            let rows = random.below(200).pow(2) / 3;
            let batch = rest.split_off(..rest.len().min(rows * dim)).unwrap();
            clusterer.push(batch, None, &run).unwrap();
            if random.below(4) == 0 {
                clusterer.clustering(&run).unwrap();
            }
        }

        let found = clusterer.clustering(&run).unwrap().clone();
        backend.assert_ran();
        assert!(found == cluster(&points, options, CPU), "{dim} dimensions");
        assert_eq!(found.weights().iter().sum::<f64>(), 45_000.0);
    }
}

fn blobs_are_found_and_a_range_finds_their_number(backend: Backend) {
    let Blobs { points, true_cost } = blobs(30_000, 16, 25, 4.0, 3);
    let run = backend.run();
    let mut clusterer = Clusterer::new(&Options::new(16, 5).up_to(40), &run).unwrap();
    clusterer.push(&points, None, &run).unwrap();
    clusterer.refine(&points, None, 10, &run).unwrap();
    let found = clusterer.clustering(&run).unwrap().clone();
    assert!(found.k() == 25 && found.cost() < true_cost, "{} centres cost {}", found.k(), found.cost());

    let mut labels = vec![0; 30_000];
    let mut distances = vec![0.0; 30_000];
    clusterer.assign(&points, &mut labels, Some(&mut distances), &run).unwrap();
    backend.assert_ran();

    let mut cost = 0.0;
    for ((point, &label), &reported) in points.chunks(16).zip(&labels).zip(&distances) {
        let nearest = found.centres().chunks(16).map(|centre| squared_distance(point, centre)).fold(f64::MAX, f64::min);
        let labelled = squared_distance(point, &found.centres()[label as usize * 16..]);
        assert!((labelled - nearest).abs() + (f64::from(reported) - nearest).abs() < 1e-3);
        cost += nearest;
    }
    assert!((cost / found.cost() - 1.0).abs() < 1e-5);
    assert!(found.representatives().iter().map(|&row| labels[row as usize]).eq(0..25));
}

fn shards_merge_and_the_first_format_loads(backend: Backend) {
    let Blobs { points, true_cost } = blobs(40_000, 8, 10, 5.0, 4);
    let run = backend.run();
    let mut whole = Clusterer::new(&Options::new(8, 10), &run).unwrap();
    for (seed, shard) in (0..).zip(points.chunks(8 * 13_000)) {
        let mut part = Clusterer::new(&Options::new(8, 10).seed(seed), &run).unwrap();
        part.push(shard, None, &run).unwrap();
        whole.merge(&part.save(&run).unwrap(), &run).unwrap();
    }

    let found = whole.clustering(&run).unwrap().clone();
    let saved = whole.save(&run).unwrap();
    assert_eq!(whole.rows(), 40_000);
    assert!(found.cost() < 1.001 * true_cost);
    assert!(*Clusterer::load(&saved, &run).unwrap().clustering(&run).unwrap() == found);

    let stored = include_bytes!("fixtures/version_1.summary");
    let mut loaded = Clusterer::load(stored, &run).unwrap();
    assert_eq!(loaded.rows(), 3);
    assert_eq!(loaded.clustering(&run).unwrap().centres(), [1.0, 2.0, 100.0, -5.0]);

    for offset in 0..stored.len() {
        let mut damaged = *stored;
        damaged[offset] ^= 4;
        assert!(whole.merge(&damaged, &run).is_err());
        assert!(Clusterer::load(&stored[..offset], &CPU.run()).is_err());
    }
}

fn a_decay_forgets_old_rows(backend: Backend) {
    const HALF_LIFE: f64 = 2000.0;
    let old = blobs(50_000, 8, 5, 30.0, 8).points;
    let recent = blobs(70_001, 8, 5, 30.0, 9);
    let points = [old, recent.points.clone()].concat();
    let options = Options::new(8, 5).half_life(HALF_LIFE as u64);
    let run = backend.run();

    let mut clusterer = Clusterer::new(&options, &run).unwrap();
    points.chunks(8 * 7001).for_each(|batch| clusterer.push(batch, None, &run).unwrap());
    let found = clusterer.clustering(&run).unwrap().clone();
    assert!(found == cluster(&points, options, CPU));

    let weight = |age: usize| (-(age as f64) / HALF_LIFE).exp2();
    let nearest =
        |point| found.centres().chunks(8).map(|centre| squared_distance(point, centre)).fold(f64::MAX, f64::min);
    let cost: f64 = points.chunks(8).rev().enumerate().map(|(age, point)| weight(age) * nearest(point)).sum();
    let total_weight: f64 = (0..120_001).map(weight).sum();
    assert!((found.weights().iter().sum::<f64>() / total_weight - 1.0).abs() < 1e-9);
    assert!((found.cost() / cost - 1.0).abs() < 1e-4, "{} is not {cost}", found.cost());
    assert!(recent.points.chunks(8).map(nearest).sum::<f64>() < 1.01 * recent.true_cost);

    clusterer.refine(&points, None, 3, &run).unwrap();
    assert!((clusterer.clustering(&run).unwrap().cost() / cost - 1.0).abs() < 1e-4);
    assert!((cluster(&points, Options::new(8, 1).half_life(1), backend).weights()[0] - 2.0).abs() < 1e-12);
}

fn cosine_and_half_precision_rows_are_converted_however_they_are_cut(backend: Backend) {
    let mut points = blobs(40_000, 16, 12, 6.0, 10).points;
    stretch(&mut points, 16, 11);
    let (bits, points) = in_half_precision(&points);
    let options = Options::new(16, 12).distance(Distance::Cosine);
    let run = backend.run();

    let mut clusterer = Clusterer::new(&options, &run).unwrap();
    for batch in bits.chunks(16 * 33_333) {
        clusterer.push_rows(Rows::from_f16(batch, 16).unwrap(), None, &run).unwrap();
    }
    let error = clusterer.push(&[0.0; 16], None, &run).unwrap_err().to_string();
    assert!(error.contains("row 40000 of the stream") && error.contains("all zeros"), "{error}");
    let found = clusterer.clustering(&run).unwrap().clone();
    assert!(found == cluster(&points, options, CPU));

    let mut labels = vec![0; 40_000];
    let mut distances = vec![0.0; 40_000];
    clusterer.assign(&points, &mut labels, Some(&mut distances), &run).unwrap();
    let distance =
        |(point, &label): (&[f32], &u32)| cosine_distance(point, &found.centres()[label as usize * 16..][..16]);
    let cost: f64 = points.chunks(16).zip(&labels).map(distance).sum();
    assert!((found.cost() / cost - 1.0).abs() < 1e-4 && cost < 0.02 * 40_000.0, "{} and {cost}", found.cost());
    assert!((distances.iter().map(|&distance| f64::from(distance)).sum::<f64>() / cost - 1.0).abs() < 1e-4);
}

fn the_second_format_keeps_the_distance_and_the_decay(backend: Backend) {
    let run = backend.run();
    let stored = include_bytes!("fixtures/version_2.summary");
    let mut loaded = Clusterer::load(stored, &run).unwrap();
    assert!(loaded.save(&run).unwrap() == stored);

    // It had (3, 0), (0, -2) and (5, 0) under cosine, with a half-life of one row.
    loaded.push(&[0.0, -9.0], None, &run).unwrap();
    let found = loaded.clustering(&run).unwrap();
    assert_eq!(found.centres(), [1.0, 0.0, 0.0, -1.0]);
    assert_eq!(found.weights(), [0.625, 1.25]);

    let first = include_bytes!("fixtures/version_1.summary");
    assert!(loaded.merge(first, &run).unwrap_err().to_string().contains("Euclidean"));
    assert!(Clusterer::load(first, &run).unwrap().save(&run).unwrap() == first);
}

fn odd_streams_end_at_once(backend: Backend) {
    assert_eq!(cluster(&[], Options::new(3, 4), backend).k(), 0);

    let one_point = cluster(&[2.5; 60_000], Options::new(2, 4), backend);
    assert_eq!(one_point.centres(), [2.5; 2]);
    assert_eq!(one_point.weights(), [30_000.0]);
    assert_eq!(one_point.cost(), 0.0);

    let three_points = cluster(&[1.0, -7.0, 1e9].repeat(9000), Options::new(1, 5).up_to(9), backend);
    assert_eq!(three_points.centres(), [1.0, -7.0, 1e9]);
    assert_eq!(three_points.cost(), 0.0);

    assert_eq!(cluster(&[0.0, 4.0].repeat(9000), Options::new(1, 1), backend).centres(), [2.0]);
}

fn a_rejected_batch_changes_nothing(backend: Backend) {
    let points = blobs(30_000, 4, 5, 3.0, 6).points;
    let options = Options::new(4, 5);
    let run = backend.run();
    let mut clusterer = Clusterer::new(&options, &run).unwrap();

    for bad in [f32::NAN, f32::INFINITY, 3e38] {
        let mut spoiled = points.clone();
        spoiled[4 * 27_000 + 2] = bad;
        assert!(clusterer.push(&spoiled, None, &run).unwrap_err().to_string().contains("row 27000 "));
    }
    assert!(clusterer.push(&points[..8], Some(&[1.0, -1.0]), &run).unwrap_err().to_string().contains("row 1"));
    assert!(clusterer.push(&points[..7], None, &run).is_err());

    clusterer.push(&points, None, &run).unwrap();
    assert!(*clusterer.clustering(&run).unwrap() == cluster(&points, options, backend));
}

fn slow_a_long_stream_is_counted_exactly_in_bounded_memory(backend: Backend) {
    let points = blobs(1_000_001, 2, 1, 0.0, 7).points;
    let run = backend.run();
    let mut clusterer = Clusterer::new(&Options::new(2, 1), &run).unwrap();
    for _ in 0..21 {
        clusterer.push(&points, None, &run).unwrap();
        assert!(clusterer.save(&run).unwrap().len() < 300_000);
    }
    assert_eq!(clusterer.clustering(&run).unwrap().weights(), [21_000_021.0]);
}
