//! The centres that may be among the nearest to one row, by their scores so far.

use super::distances::Match;
use crate::cluster::cuda::ScoreBounds;

/// Scores are looked at in runs of this many.
pub(super) const LANES: usize = 16;

/// What all rows of a search share.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub bounds: ScoreBounds,
    pub wanted: usize,
    /// A row that wants one centre and has more candidates is better compared with every centre.
    pub max_candidates: usize,
}

#[derive(Default)]
pub(super) struct Shortlist {
    /// Until their distances are known, they hold their scores instead.
    pub candidates: Vec<Match>,
    /// Whether it had too many candidates, and has dropped them.
    pub is_crowded: bool,
    /// The greatest score of a candidate.
    threshold: f32,
    row_norm: f32,
}

impl Shortlist {
    /// Starts on a row with this squared norm.
    #[inline(always)]
    pub fn reset(&mut self, row_norm: f32) {
        self.candidates.clear();
        self.is_crowded = false;
        self.threshold = f32::MAX;
        self.row_norm = row_norm;
    }

    /// Takes the scores of the centres from `first_label` on. `lane_minima` has the least in each lane.
    #[inline(always)]
    pub fn offer(&mut self, scores: &[[f32; LANES]], lane_minima: [f32; LANES], first_label: usize, rules: Rules) {
        let least = minimum(lane_minima);
        if least > self.threshold {
            return;
        }
        if rules.wanted == 1 {
            self.threshold = self.threshold.min(rules.bounds.threshold_of_any(least, self.row_norm));
        }

        for lane in indices_up_to(self.threshold, lane_minima.into_iter()) {
            for run in indices_up_to(self.threshold, scores.iter().map(|run| run[lane])) {
                let label = (first_label + run * LANES + lane) as u32;
                self.candidates.push(Match { label, distance: scores[run][lane] });
            }
        }

        if rules.wanted > 1 {
            self.keep_near_wanted(rules);
        } else if self.candidates.len() > rules.max_candidates {
            self.drop_if_crowded(rules);
        }
    }

    /// After the last scores, drops what the norm of the best centre rules out.
    #[inline(always)]
    pub fn finish(&mut self, centre_norms: &[f32], rules: Rules) {
        if rules.wanted == 1
            && self.candidates.len() > 1
            && let Some(best) = self.candidates.iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
        {
            self.keep_up_to(rules.bounds.threshold(best.distance, self.row_norm, centre_norms[best.label as usize]));
        }
    }

    fn keep_near_wanted(&mut self, rules: Rules) {
        if self.candidates.len() >= rules.wanted {
            let by_score = |a: &Match, b: &Match| a.distance.total_cmp(&b.distance);
            let last_wanted = self.candidates.select_nth_unstable_by(rules.wanted - 1, by_score).1.distance;
            self.keep_up_to(rules.bounds.threshold_of_any(last_wanted, self.row_norm));
        }
    }

    fn drop_if_crowded(&mut self, rules: Rules) {
        self.keep_up_to(self.threshold);
        if self.candidates.len() > rules.max_candidates {
            self.is_crowded = true;
            self.keep_up_to(f32::NEG_INFINITY);
        }
    }

    fn keep_up_to(&mut self, threshold: f32) {
        self.threshold = threshold;
        self.candidates.retain(|candidate| candidate.distance <= threshold);
    }
}

/// As `f32::min`, which is slower because it allows for NaN.
#[inline(always)]
pub(super) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn minimum(mut lanes: [f32; LANES]) -> f32 {
    let mut width = LANES / 2;
    while width > 0 {
        for lane in 0..width {
            lanes[lane] = lesser(lanes[lane], lanes[lane + width]);
        }
        width /= 2;
    }
    lanes[0]
}

/// The indices of those of up to 32 `scores` that do not exceed `threshold`. A branch for each would be mispredicted.
#[inline(always)]
fn indices_up_to(threshold: f32, scores: impl DoubleEndedIterator<Item = f32>) -> impl Iterator<Item = usize> {
    let mut mask = scores.rev().fold(0_u32, |mask, score| 2 * mask + u32::from(score <= threshold));
    std::iter::from_fn(move || {
        let index = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        index
    })
}
