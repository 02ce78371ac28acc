//! Field steps, in this process, and on the CPU beside a copy of the grid.

mod support;

use std::time::Instant;

use kernwerk::{
    Device, Run,
    field::{Edges, Field, Options},
};

/// The median, in microseconds.
fn time(mut work: impl FnMut()) -> f64 {
    let once = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e6
    };
    support::median((0..15).map(once).collect())
}

fn main() {
    for device in support::devices().into_iter().filter(|_| support::selected("field")) {
        let (run, side) = (Run::new().device(device), if device == Device::Cpu { 4096 } else { 8192 });
        let mut values: Vec<_> = (0..side * side).map(|at| (at % 97) as f32).collect();
        let report = |name: &str, micros: f64| {
            println!(
                "field {side}^2 {name:<24} {:<7} {micros:>9.1} us a step  {:>7.1} G cells/s",
                device.to_string(),
                (side * side) as f64 / micros / 1e3
            );
        };
        for (name, edges, scale) in
            [("torus", Edges::Torus, 1.0), ("clamp", Edges::Clamp, 1.0), ("decayed", Edges::Torus, 1e-39)]
        {
            let mut field = Field::new(&Options::new(side, side).edges(edges), &run).unwrap();
            field
                .set_rates(0.5, 0.001)
                .and(field.write(&values.iter().map(|value| value * scale).collect::<Vec<_>>()))
                .unwrap();
            let queued = time(|| (0..8).try_for_each(|_| field.step(1, &run)).and(field.wait()).unwrap());
            report(&format!("{name}, one by one"), queued / 8.0);
            if device != Device::Cpu {
                report(
                    &format!("{name}, 64 in a call"),
                    time(|| field.step(64, &run).and(field.wait()).unwrap()) / 64.0,
                );
            }
        }
        if device == Device::Cpu {
            let (source, workers) = (values.clone(), run.workers().unwrap());
            let part = source.len().div_ceil(workers.count());
            report(
                "a copy",
                time(|| {
                    workers.for_each_chunk(&mut values, part, |start, part| {
                        part.copy_from_slice(&source[start..][..part.len()])
                    })
                }),
            );
        }
    }
}
