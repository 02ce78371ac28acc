//! How long a cancellation can take: the longest silence of a long job's progress, and the time to return after it.

mod support;

use std::{
    cell::Cell,
    ops::ControlFlow,
    time::{Duration, Instant},
};

use kernwerk::{
    ErrorKind, Result, Run, blocks,
    cluster::{self, original},
    field, lac, nqueens, svm,
};

const PATIENCE: Duration = Duration::from_secs(2);

fn measure(name: &str, job: impl Fn(&Run) -> Result<()>) {
    for device in support::devices().into_iter().filter(|_| support::selected(&format!("cancel {name}"))) {
        nqueens::Count::new(8).run(&Run::new().device(device)).unwrap();
        let start = Instant::now();
        let last = Cell::new(start);
        let silence = Cell::new(Duration::ZERO);
        let listen = |_| {
            silence.set(silence.get().max(last.replace(Instant::now()).elapsed()));
            if start.elapsed() < PATIENCE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let run = Run::new().device(device).progress(&listen);
        let error = std::iter::repeat_with(|| job(&run)).find_map(Result::err).unwrap();
        assert_eq!(error.kind(), ErrorKind::Cancelled, "{error}");
        let silence = silence.get().as_secs_f64();
        let leaving = last.get().elapsed().as_secs_f64();
        println!("cancel {name:<27} {:<7} silence {silence:>9.3} s  leaving {leaving:>8.3} s", device.to_string());
    }
}

fn main() {
    let values: Vec<f32> = (0..64_000_000u64).map(|at| (at.wrapping_mul(at | 1) % 1_000_003) as f32 / 1e6).collect();
    let labels: Vec<_> = values[..400_000].iter().map(|&value| f64::from(value > 0.5)).collect();
    let problem =
        svm::Problem::new(svm::Matrix::dense(&values[..64 * labels.len()], labels.len(), 64).unwrap(), &labels);
    let wide = svm::Problem::new(svm::Matrix::dense(&values[..], 4000, 16_000).unwrap(), &labels[..4000]);
    let ones = vec![1.0; 3_000_000];
    let many = svm::Problem::new(svm::Matrix::dense(&values[..20 * ones.len()], ones.len(), 20).unwrap(), &ones);
    let mut one_class = svm::Params::default();
    one_class.task = svm::Task::OneClass;
    let [mut training, mut tests] = [lac::Rows::new(), lac::Rows::new()];
    for (rows, count) in [(&mut training, 100_000), (&mut tests, 5000)] {
        for row in values.chunks(60).take(count) {
            rows.push(row.iter().enumerate().map(|(column, value)| format!("{column}={value:.1}"))).unwrap();
        }
    }
    let mut classifier = lac::Classifier::new();
    classifier.add(training, &(0..100_000).map(|row| row % 4).collect::<Vec<_>>()).unwrap();
    let mut long_rules = lac::Params::default();
    long_rules.max_items = 4;

    measure("nqueens", |run| nqueens::Count::new(26).run(run).map(drop));
    measure("svm", |run| svm::train(&problem, &Default::default(), run).map(drop));
    measure("svm wide", |run| svm::train(&wide, &Default::default(), run).map(drop));
    measure("svm one-class", |run| svm::train(&many, &one_class, run).map(drop));
    measure("streamcluster first pass", |run| {
        let options = original::Options::new(1000, 2000, 128, 1_000_000, 50_000);
        original::stream_cluster(original::Input::Generated(1_000_000), &options, run).map(drop)
    });
    measure("streamcluster", |run| {
        let options = original::Options::new(10, 20, 128, 200_000, 5000);
        original::stream_cluster(original::Input::Generated(1_000_000), &options, run).map(drop)
    });
    for k in [1000, 20_000] {
        measure(&format!("cluster, k = {k}"), |run| {
            let mut clusterer = cluster::Clusterer::new(&cluster::Options::new(128, k), run)?;
            clusterer.push(&values, None, run).and_then(|()| clusterer.clustering(run).map(drop))
        });
    }
    for (dim, k) in [(128, 50_000), (4000, 4000), (2, 65_536)] {
        measure(&format!("fit, {dim} values, k = {k}"), |run| {
            cluster::fit(cluster::Rows::new(&values, dim)?, None, &cluster::FitOptions::new(k), run).map(drop)
        });
    }
    measure("field", |run| field::Field::new(&field::Options::new(8192, 8192), run)?.step(1 << 30, run));
    measure("lac", |run| classifier.predict(&tests, &long_rules, run).map(drop));
    measure("sync", |run| blocks::Manifest::of_bytes(bytemuck::cast_slice(&values), 0, run).map(drop));
}
