//! Brings a pass's sums to the host, or only the winners of their votes.

use super::kernels::{CountVotesArguments, MAX_VOTE_THREADS, WARP, decision_values::COUNT_VOTES};
use crate::{
    Result,
    runtime::{
        Gpu,
        cuda::{Launch, Scratch},
    },
    svm::{backend::Answers, functions::Functions},
};

/// The sums of a pass on the device, with what it takes to count their votes.
#[derive(Default)]
pub(super) struct DeviceSums {
    /// Every function's value, query after query.
    pub sums: Scratch<f64>,
    /// The model, if its pairs of classes vote.
    voters: Option<Functions>,
    /// Is uploaded for the first vote.
    rho: Scratch<f64>,
    /// A winner for each query, and then the votes of each query and class.
    tally: Scratch<u32>,
}

impl DeviceSums {
    pub fn for_model(functions: &Functions) -> Self {
        Self { voters: functions.voting_classes().map(|_| functions.clone()), ..Self::default() }
    }

    /// Fills `answers`, which are for as many queries as there are sums, once the queued work has ended.
    pub fn read(&mut self, gpu: &Gpu, answers: Answers) -> Result<()> {
        let winners = match answers {
            Answers::Sums(sums) => return self.sums.read(gpu, sums),
            Answers::Winners(winners) => winners,
        };
        let parts = self.voters.as_ref().expect("a model whose pairs vote").parts();
        let classes = parts.labels.len();
        assert_eq!(self.sums.len(), winners.len() * parts.rho.len());
        if self.rho.len() == 0 {
            self.rho.upload(gpu, &parts.rho).map(drop).inspect_err(|_| self.rho = Scratch::default())?;
        }

        let tally = self.tally.zeroed(gpu, winners.len() * (1 + classes))?;
        let arguments = CountVotesArguments {
            sums: self.sums.pointer(),
            rho: self.rho.pointer(),
            classes: classes as u32,
            votes: tally.pointer_at(winners.len()),
            winners: tally.pointer(),
        };
        let threads = classes.next_multiple_of(WARP as usize).min(MAX_VOTE_THREADS as usize);
        // SAFETY: each query has a sum for each pair, a winner, and a count for each class.
        unsafe { COUNT_VOTES.launch(gpu, Launch::new(winners.len(), threads), &arguments) }?;
        self.tally.read(gpu, winners)
    }
}
