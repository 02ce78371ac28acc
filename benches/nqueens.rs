//! N-Queens. `cargo bench --bench nqueens -- n=22` also runs a size that is left out otherwise.

mod support;

use kernwerk::Device;

fn main() {
    for device in support::devices() {
        let usual: &[u32] = if device == Device::Cpu { &[16, 18, 19] } else { &[16, 18, 19, 20, 21] };
        for n in 16..=24 {
            let name = format!("nqueens n={n}");
            if support::selected(&name) && (usual.contains(&n) || std::env::args().any(|word| word == format!("n={n}")))
            {
                let timing = support::time(
                    device,
                    if n < 19 {
                        5
                    } else if n < 22 {
                        3
                    } else {
                        1
                    },
                    &["nqueens", &n.to_string()],
                );
                support::report(&name, device, &timing, timing.stdout.trim());
            }
        }
    }
}
