//! From votes to scores, probabilities and classes.

use super::{
    Score,
    backend::{FIXED_POINT_ONE, Vote},
};
use crate::{Result, runtime::memory};

/// How far a confidence may be off in fixed point: half a unit from rounding, and a little from its division.
const MAX_ERROR_PER_RULE: f64 = 0.51;

/// What was predicted for some rows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    /// The class of each row.
    pub classes: Vec<u32>,
    /// For each row, a probability for each class. With no rule they are 0, or for [`Score::Sum`] the classes' shares.
    pub probabilities: Vec<f64>,
    /// For each row and class, the sum of its rules' confidences.
    pub points: Vec<f64>,
    /// For each row and class, the number of its rules.
    pub rules: Vec<u64>,
}

impl Predictions {
    /// `votes` has one for each test row and class.
    pub(super) fn from_votes(votes: &[Vote], score: Score, class_sizes: &[u32]) -> Result<Self> {
        let mut predictions = Self {
            probabilities: memory::with_capacity(votes.len())?,
            points: memory::with_capacity(votes.len())?,
            rules: memory::with_capacity(votes.len())?,
            classes: memory::with_capacity(votes.len() / class_sizes.len())?,
        };
        for row_votes in votes.chunks(class_sizes.len()) {
            predictions.push_row(row_votes, score, class_sizes);
        }
        Ok(predictions)
    }

    fn push_row(&mut self, votes: &[Vote], score: Score, class_sizes: &[u32]) {
        self.classes.push(predicted_class(votes, score, class_sizes));
        self.probabilities.extend(probabilities(votes, score, class_sizes));
        self.points.extend(votes.iter().map(|vote| vote.points as f64 / FIXED_POINT_ONE));
        self.rules.extend(votes.iter().map(|vote| vote.rules));
    }
}

/// That of each class, for the `votes` of one row.
pub(super) fn probabilities(votes: &[Vote], score: Score, class_sizes: &[u32]) -> impl Iterator<Item = f64> {
    let uses_priors = score == Score::Sum && !has_rules(votes);
    let weight = move |class: usize| {
        if uses_priors { f64::from(class_sizes[class]) } else { ClassScore::new(votes[class], score).value }
    };
    let weights = (0..votes.len()).map(weight);
    // Weights that are all 0 give probabilities of 0.
    let total = weights.clone().sum::<f64>().max(f64::MIN_POSITIVE);
    weights.map(move |weight| weight / total)
}

/// The class with the highest score, and of equals the lowest. With no rule it is the commonest class, and of equals
/// the highest.
pub(super) fn predicted_class(votes: &[Vote], score: Score, class_sizes: &[u32]) -> u32 {
    if !has_rules(votes) {
        return (0..votes.len()).max_by_key(|&class| class_sizes[class]).unwrap_or(0) as u32;
    }
    let mut best = 0;
    for class in 1..votes.len() {
        if ClassScore::new(votes[class], score).surely_exceeds(ClassScore::new(votes[best], score)) {
            best = class;
        }
    }
    best as u32
}

fn has_rules(votes: &[Vote]) -> bool {
    votes.iter().any(|vote| vote.rules > 0)
}

struct ClassScore {
    value: f64,
    /// How far rounding may have moved it.
    max_error: f64,
}

impl ClassScore {
    fn new(vote: Vote, score: Score) -> Self {
        let divisor = match score {
            Score::Average => FIXED_POINT_ONE * (vote.rules as f64 + 1.0),
            Score::Sum => FIXED_POINT_ONE,
        };
        Self { value: vote.points as f64 / divisor, max_error: MAX_ERROR_PER_RULE * vote.rules as f64 / divisor }
    }

    /// Scores that may be equal in exact arithmetic count as a tie.
    fn surely_exceeds(self, other: Self) -> bool {
        self.value - self.max_error > other.value + other.max_error
    }
}
