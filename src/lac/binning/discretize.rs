//! Supervised discretization by Fayyad and Irani (IJCAI 1993). A range of numbers is cut where the class entropy falls
//! most, and so are its parts, as long as the gain exceeds the cut's own description length.

/// 3 to this power is still finite.
const MAX_EXPONENT: usize = 600;
/// Enough to write any `f64` exactly.
const MAX_SIGNIFICANT_DIGITS: usize = 17;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub value: f64,
    pub class: u32,
}

/// The cuts, ascending. A bin includes its upper cut.
pub(super) fn cuts(mut samples: Vec<Sample>, class_count: usize) -> Vec<f64> {
    samples.sort_unstable_by(|left, right| left.value.total_cmp(&right.value).then(left.class.cmp(&right.class)));
    let mut cuts = Vec::new();
    let mut ranges = vec![&samples[..]];
    while let Some(range) = ranges.pop() {
        let Some(position) = accepted_split(range, class_count) else { continue };
        let (below, above) = range.split_at(position);
        cuts.push(readable_cut(range[position - 1].value, range[position].value));
        ranges.extend([below, above]);
    }
    cuts.sort_unstable_by(f64::total_cmp);
    cuts
}

/// The middle between two values, in as few digits as stay within 1% of their distance, since people read the rules.
fn readable_cut(low: f64, high: f64) -> f64 {
    let middle = low / 2.0 + high / 2.0;
    let tolerance = (high - low) / 100.0;
    let mut roundings =
        (0..MAX_SIGNIFICANT_DIGITS).filter_map(|decimals| format!("{middle:.decimals$e}").parse::<f64>().ok());
    roundings.find(|&cut| cut < high && (cut - middle).abs() <= tolerance).unwrap_or(low)
}

/// A place to cut a range, and the sums for its two parts.
struct Split {
    /// The samples below the cut.
    position: usize,
    information: f64,
    model_cost: f64,
}

/// The number of sorted `samples` below their best cut, if the minimum description length criterion accepts that cut.
fn accepted_split(samples: &[Sample], class_count: usize) -> Option<usize> {
    let mut whole = Histogram::new(class_count);
    for sample in samples {
        whole.add(sample.class);
    }
    let split = best_split(samples, &whole)?;

    let gain = whole.information() - split.information;
    let bits_for_classes = (3f64.powi(whole.classes_present.min(MAX_EXPONENT) as i32) - 2.0).log2();
    let bits_for_position = ((samples.len() - 1) as f64).log2();
    let cost = bits_for_classes + bits_for_position - whole.model_cost() + split.model_cost;
    (whole.classes_present > 1 && gain > cost).then_some(split.position)
}

/// The first of the splits between different values that leave the least information.
fn best_split(samples: &[Sample], whole: &Histogram) -> Option<Split> {
    let mut below = Histogram::new(whole.counts.len());
    let mut above = whole.clone();
    let mut best: Option<Split> = None;
    for position in 1..samples.len() {
        let last_below = samples[position - 1];
        below.add(last_below.class);
        above.remove(last_below.class);
        if last_below.value < samples[position].value {
            let information = below.information() + above.information();
            if best.as_ref().is_none_or(|best| information < best.information) {
                best = Some(Split { position, information, model_cost: below.model_cost() + above.model_cost() });
            }
        }
    }
    best
}

/// The classes of some samples. Their entropy is kept up to date in constant time.
#[derive(Clone)]
struct Histogram {
    counts: Vec<usize>,
    total: usize,
    classes_present: usize,
    /// The sum of [`n_log_n`] over the counts.
    sum_n_log_n: f64,
}

impl Histogram {
    fn new(class_count: usize) -> Self {
        Self { counts: vec![0; class_count], total: 0, classes_present: 0, sum_n_log_n: 0.0 }
    }

    fn add(&mut self, class: u32) {
        self.set_count(class, self.counts[class as usize] + 1);
    }

    fn remove(&mut self, class: u32) {
        self.set_count(class, self.counts[class as usize] - 1);
    }

    fn set_count(&mut self, class: u32, new: usize) {
        let old = std::mem::replace(&mut self.counts[class as usize], new);
        self.total = self.total + new - old;
        self.classes_present = self.classes_present + usize::from(new > 0) - usize::from(old > 0);
        self.sum_n_log_n += n_log_n(new) - n_log_n(old);
    }

    /// The entropy times the number of samples, in bits.
    fn information(&self) -> f64 {
        n_log_n(self.total) - self.sum_n_log_n
    }

    /// The entropy times the number of classes present: the paper's k Ent(S).
    fn model_cost(&self) -> f64 {
        self.classes_present as f64 * self.information() / self.total as f64
    }
}

fn n_log_n(n: usize) -> f64 {
    if n == 0 { 0.0 } else { n as f64 * (n as f64).log2() }
}
