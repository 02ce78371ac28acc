//! `kernwerk nqueens`

use std::{ops::ControlFlow, path::PathBuf, str::FromStr};

use kernwerk::{
    Device, Error, ErrorKind,
    nqueens::{self, Count},
};

use crate::{
    files::{Files, is_dash},
    invocation::{Failure, Invocation},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The number of queens, from 1 to 28
    #[arg(allow_negative_numbers = true)]
    n: i64,
    /// Count rotations and reflections of a solution as one
    #[arg(long, conflicts_with = "queen")]
    distinct: bool,
    /// A queen that every solution must have, with lines counted from 0; may be repeated
    #[arg(long, value_name = "ROW,COLUMN", value_parser = |text: &str| pair::<u32>(text, ','))]
    queen: Vec<(u32, u32)>,
    /// Count part I, from 0, of M parts of about equal work
    #[arg(long, value_name = "I/M", value_parser = shard)]
    shard: Option<(u64, u64)>,
    /// Save the progress to FILE, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Share the count between devices, such as cuda:0,cuda:1,cpu
    #[arg(long, value_name = "D,..", value_delimiter = ',')]
    devices: Vec<Device>,
    /// Print each solution, as the column in each row, instead of their count
    #[arg(long, conflicts_with_all = ["distinct", "shard", "checkpoint", "devices"])]
    list: bool,
}

impl Arguments {
    pub fn files(&self) -> Files {
        Files::default().output("checkpoint", &self.checkpoint)
    }

    pub fn has_checkpoint(&self) -> bool {
        self.checkpoint.is_some()
    }
}

fn pair<T: FromStr>(text: &str, separator: char) -> Result<(T, T), String> {
    let numbers = text
        .split_once(separator)
        .and_then(|(first, second)| first.trim().parse().ok().zip(second.trim().parse().ok()));
    numbers.ok_or_else(|| format!("expected two whole numbers from 0 up, with {separator} between them"))
}

fn shard(text: &str) -> Result<(u64, u64), String> {
    let (index, count) = pair(text, '/')?;
    (index < count).then_some((index, count)).ok_or_else(|| "shards count from 0, so I must be below M".to_owned())
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let n = arguments.n;
    let n = u32::try_from(n)
        .map_err(|_| Error::new(ErrorKind::InvalidArgument, format!("n is {n}, but must be 1 to 28")))?;
    if arguments.list {
        return list(n, &arguments.queen, invocation);
    }
    let (index, shards) = arguments.shard.unwrap_or((0, 1));
    let mut count = Count::new(n).given(&arguments.queen).shard(index, shards).devices(&arguments.devices);
    if arguments.distinct {
        count = count.distinct();
    }
    if let Some(path) = &arguments.checkpoint {
        if is_dash(path) {
            return Err(Failure::Usage(
                "a checkpoint is read again, so it cannot be stdout; write ./- for a file".into(),
            ));
        }
        count = count.checkpoint(path);
    }
    let total = count.run(&invocation.run).map_err(|error| match (error.kind(), &arguments.checkpoint) {
        (ErrorKind::Cancelled, Some(path)) => {
            Error::new(error.kind(), format!("stopped; the same command goes on from {}", path.display()))
        }
        _ => error,
    })?;
    invocation.print(|out| writeln!(out, "{total}"))
}

fn list(n: u32, given: &[(u32, u32)], invocation: &Invocation<'_>) -> Result<(), Failure> {
    let mut listed = Ok(0);
    invocation.print(|out| {
        let mut written = Ok(());
        listed = nqueens::list(n, given, &invocation.run, |columns| {
            written = columns
                .iter()
                .zip(1..)
                .try_for_each(|(column, row)| write!(out, "{column}{}", if row == n { '\n' } else { ' ' }));
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        written
    })?;
    Ok(listed.map(drop)?)
}
