//! From a back end's kernel sums to decision values, probabilities and labels.

use std::ops::Range;

use crate::{
    Result,
    error::ensure,
    runtime::{Polled, memory},
    svm::{
        backend::NO_WINNER,
        model::{Model, ModelParts},
        multiclass::best_class,
        params::{Multiclass, Task},
        probability::{Sigmoid, class_probabilities, inlier_probability},
        rows::{in_row, take_front},
    },
};

const MAX_ROWS_PER_TASK: usize = 512;
const MAX_SUMS_PER_TASK: usize = 1 << 15;

/// Where predictions go. Each holds its values row after row.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outputs<'a> {
    /// A class or a number for each row. If probabilities are asked for, the class is the most probable one.
    pub labels: Option<&'a mut [f64]>,
    /// [`Model::decision_count`] values for each row.
    pub decisions: Option<&'a mut [f64]>,
    /// [`Model::probability_count`] values for each row.
    pub probabilities: Option<&'a mut [f64]>,
}

impl Outputs<'_> {
    /// Fails unless each output that is given has exactly the room that `model` needs for this many rows.
    pub(super) fn check_lengths(&self, model: &Model, rows: usize) -> Result<()> {
        ensure!(
            self.probabilities.is_none() || model.probability_count() > 0,
            InvalidArgument,
            "the model has no probability estimates for classes; train one that has"
        );
        let check = |name: &str, output: Option<&[f64]>, values_per_row: usize| -> Result<()> {
            let wanted = memory::area(rows, values_per_row)?;
            let room = output.map_or(wanted, <[f64]>::len);
            ensure!(room == wanted, InvalidArgument, "there is room for {room} {name}, but there are {wanted}");
            Ok(())
        };
        check("labels", self.labels.as_deref(), 1)?;
        check("decision values", self.decisions.as_deref(), model.decision_count())?;
        check("probabilities", self.probabilities.as_deref(), model.probability_count())
    }
}

/// The part of a batch that one task takes. The outputs that are not wanted are empty.
struct TaskPart<'a> {
    rows: Range<usize>,
    sums: &'a mut [f64],
    labels: &'a mut [f64],
    probabilities: &'a mut [f64],
}

/// An output from `start` on, or an empty slice if it is not wanted.
fn output_from<'a>(output: &'a mut Option<&mut [f64]>, start: usize) -> &'a mut [f64] {
    match output {
        Some(output) => &mut output[start..],
        None => &mut [],
    }
}

/// Turns the `sums` of `rows` into their part of the `outputs`.
pub(super) fn postprocess_batch(
    model: &Model,
    rows: Range<usize>,
    sums: &mut [f64],
    outputs: &mut Outputs,
    workers: Polled,
) -> Result<()> {
    let sums_per_row = model.decision_count();
    let probabilities_per_row = model.probability_count();
    let task_rows = (MAX_SUMS_PER_TASK / sums_per_row.max(1)).clamp(1, MAX_ROWS_PER_TASK);

    let mut sums_left = &mut *sums;
    let mut labels_left = output_from(&mut outputs.labels, rows.start);
    let mut probabilities_left = output_from(&mut outputs.probabilities, rows.start * probabilities_per_row);
    let parts = rows.clone().step_by(task_rows).map(|first| {
        let count = task_rows.min(rows.end - first);
        TaskPart {
            rows: first..first + count,
            sums: take_front(&mut sums_left, count * sums_per_row),
            labels: take_front(&mut labels_left, count),
            probabilities: take_front(&mut probabilities_left, count * probabilities_per_row),
        }
    });
    workers.try_for_each_item(parts, |_, mut part| {
        let mut scratch = Vec::new();
        for row in part.rows {
            let sums = take_front(&mut part.sums, sums_per_row);
            let probabilities = take_front(&mut part.probabilities, probabilities_per_row);
            let label = postprocess_row(model.parts(), sums, probabilities, &mut scratch).map_err(in_row(row))?;
            take_front(&mut part.labels, 1).fill(label);
        }
        Ok(())
    })?;

    if let Some(decisions) = &mut outputs.decisions {
        decisions[rows.start * sums_per_row..][..sums.len()].copy_from_slice(sums);
    }
    Ok(())
}

/// Writes the labels of the classes that have won the votes of the rows from `first_row` on.
pub(super) fn label_winners(model: &Model, first_row: usize, winners: &[u32], outputs: &mut Outputs) -> Result<()> {
    let mut labels = output_from(&mut outputs.labels, first_row);
    for (row, &winner) in (first_row..).zip(winners) {
        check_finite(winner != NO_WINNER).map_err(in_row(row))?;
        take_front(&mut labels, 1).fill(model.parts().labels[winner as usize].into());
    }
    Ok(())
}

fn check_finite(are_sums_finite: bool) -> Result<()> {
    ensure!(are_sums_finite, InvalidArgument, "its kernel values overflow; scale it like the training rows");
    Ok(())
}

/// Turns one row's `sums` into its decision values, fills `probabilities` unless it is empty, and returns the label.
pub(super) fn postprocess_row(
    parts: &ModelParts,
    sums: &mut [f64],
    probabilities: &mut [f64],
    scratch: &mut Vec<f64>,
) -> Result<f64> {
    // Without an early exit, the test vectorises.
    check_finite(sums.iter().fold(true, |so_far, sum| so_far & sum.is_finite()))?;
    for (sum, rho) in sums.iter_mut().zip(&parts.rho) {
        *sum -= rho;
    }
    let decisions = &*sums;

    match parts.task {
        Task::EpsilonSvr | Task::NuSvr => Ok(decisions[0]),
        Task::OneClass => {
            if let [inlier, outlier] = probabilities {
                *inlier = inlier_probability(&parts.density_marks, decisions[0]);
                *outlier = 1.0 - *inlier;
            }
            Ok(if decisions[0] > 0.0 { 1.0 } else { -1.0 })
        }
        Task::CSvc | Task::NuSvc => {
            let class = if probabilities.is_empty() {
                class_by_vote(parts, decisions, scratch)?
            } else {
                class_by_probability(parts, decisions, probabilities, scratch)?
            };
            Ok(parts.labels[class].into())
        }
    }
}

fn class_by_vote(parts: &ModelParts, decisions: &[f64], votes: &mut Vec<f64>) -> Result<usize> {
    if parts.multiclass == Multiclass::OneAgainstRest {
        return Ok(best_class(decisions));
    }
    votes.clear();
    memory::resize(votes, parts.labels.len())?;

    // A class meets all later ones in a row, and without a branch that loop vectorises.
    let mut decisions_left = decisions;
    let mut votes_left = &mut votes[..];
    while let Some((own_votes, later_votes)) = votes_left.split_first_mut() {
        let mut wins = 0u64;
        for (votes, &decision) in later_votes.iter_mut().zip(decisions_left) {
            wins += u64::from(decision > 0.0);
            *votes += if decision > 0.0 { 0.0 } else { 1.0 };
        }
        *own_votes += wins as f64;
        decisions_left = &decisions_left[later_votes.len()..];
        votes_left = later_votes;
    }
    Ok(best_class(votes))
}

fn class_by_probability(
    parts: &ModelParts,
    decisions: &[f64],
    probabilities: &mut [f64],
    scratch: &mut Vec<f64>,
) -> Result<usize> {
    let sigmoids = parts.prob_a.iter().zip(&parts.prob_b).map(|(&slope, &offset)| Sigmoid { slope, offset });
    let of_problems = sigmoids.zip(decisions).map(|(sigmoid, &decision)| sigmoid.probability(decision));
    class_probabilities(parts.multiclass, of_problems, probabilities, scratch)?;
    Ok(best_class(probabilities))
}
