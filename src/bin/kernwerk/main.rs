//! The `kernwerk` command line.

mod cluster;
mod devices;
mod field;
mod files;
mod interrupt;
mod invocation;
mod lac;
mod nqueens;
mod progress_bar;
mod report;
mod stats;
mod streamcluster;
mod svm;
mod sync;
mod table;

use std::{fmt::Display, io::Write, path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};
use files::Files;
use interrupt::OnSignal;
use invocation::{Failure, Invocation};
use kernwerk::{Device, Run};

/// The exit code after bad input or a failed job.
const EXIT_FAILURE: u8 = 1;
/// The exit code after a wrong command line.
const EXIT_USAGE: u8 = 2;

/// Compute engines that use an NVIDIA GPU where there is one, and all CPU cores where there is not.
#[derive(Parser)]
#[command(name = "kernwerk", version)]
struct Arguments {
    /// auto, cpu, cuda or cuda:N [default: KERNWERK_DEVICE, or auto]
    #[arg(long, global = true, help_heading = "Run options", value_name = "D")]
    device: Option<Device>,
    /// CPU threads [default: one for each core, at most KERNWERK_THREADS]
    #[arg(long, global = true, help_heading = "Run options", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    threads: Option<u32>,
    /// Cap on GPU memory, and on caches and tables on the CPU, such as 512M or 2G
    #[arg(long, global = true, help_heading = "Run options", value_name = "BYTES", value_parser = parse_bytes)]
    memory_limit: Option<u64>,
    /// Write the device and the time of each phase to FILE, as JSON
    #[arg(long, global = true, help_heading = "Run options", value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

impl Arguments {
    fn run(&self) -> Run<'static> {
        // The library takes 0 for its own default.
        let threads = self.threads.unwrap_or(0) as usize;
        let memory_limit = self.memory_limit.unwrap_or(0);
        let run = Run::new().threads(threads).memory_limit(memory_limit);
        match self.device {
            Some(device) => run.device(device),
            None => run,
        }
    }
}

#[derive(Subcommand)]
enum Command {
    /// List the CPU and the GPUs, or say why there is no GPU
    Devices,
    /// Find k-means centres for the points of a file or a pipe
    Cluster(Box<cluster::fit::Arguments>),
    /// Give each point its nearest centres, from a file of centres
    ClusterAssign(Box<cluster::assign::Arguments>),
    /// Let a grid of values diffuse and evaporate
    Field(field::Arguments),
    /// Classify rows by the rules that their own values form in the training rows
    Lac(Box<lac::train::Arguments>),
    /// Classify rows by a classifier that `lac --save` has written
    LacPredict(Box<lac::predict::Arguments>),
    /// Sign a folder, compare files by their blocks, or fetch what has changed
    #[command(subcommand)]
    Sync(sync::Command),
    /// Count or list the ways to place N queens
    Nqueens(nqueens::Arguments),
    /// Run PARSEC's and Rodinia's streamcluster, with the same arguments and output
    Streamcluster(streamcluster::Arguments),
    /// Train, cross-validate or grid-search a support vector machine on a table or a data file, with LIBSVM's flags
    SvmTrain(Box<svm::train::Arguments>),
    /// Apply an SVM model to a table or a data file, with LIBSVM's flags
    SvmPredict(Box<svm::predict::Arguments>),
    /// Describe an SVM model: its task, kernel, classes, columns and largest weights
    SvmInfo(svm::info::Arguments),
    /// Scale the features of a data file, with LIBSVM's flags
    SvmScale(svm::scale::Arguments),
}

impl Command {
    fn files(&self) -> Files {
        match self {
            Self::Devices => Files::default(),
            Self::Cluster(arguments) => arguments.files(),
            Self::ClusterAssign(arguments) => arguments.files(),
            Self::Field(arguments) => arguments.files(),
            Self::Lac(arguments) => arguments.files(),
            Self::LacPredict(arguments) => arguments.files(),
            Self::Sync(command) => command.files(),
            Self::Nqueens(arguments) => arguments.files(),
            Self::Streamcluster(arguments) => arguments.files(),
            Self::SvmTrain(arguments) => arguments.files(),
            Self::SvmPredict(arguments) => arguments.files(),
            Self::SvmInfo(arguments) => arguments.files(),
            Self::SvmScale(arguments) => arguments.files(),
        }
    }

    fn on_signal(&self) -> OnSignal {
        match self {
            Self::Nqueens(arguments) if arguments.has_checkpoint() => OnSignal::Cancel,
            _ => OnSignal::Exit,
        }
    }

    fn execute(self, invocation: &Invocation<'_>) -> Result<(), Failure> {
        match self {
            Self::Devices => devices::execute(invocation),
            Self::Cluster(arguments) => cluster::fit::execute(&arguments, invocation),
            Self::ClusterAssign(arguments) => cluster::assign::execute(&arguments, invocation),
            Self::Field(arguments) => field::execute(&arguments, invocation),
            Self::Lac(arguments) => lac::train::execute(&arguments, invocation),
            Self::LacPredict(arguments) => lac::predict::execute(&arguments, invocation),
            Self::Sync(command) => sync::execute(&command, invocation),
            Self::Nqueens(arguments) => nqueens::execute(&arguments, invocation),
            Self::Streamcluster(arguments) => streamcluster::execute(&arguments, invocation),
            Self::SvmTrain(arguments) => svm::train::execute(&arguments, invocation),
            Self::SvmPredict(arguments) => svm::predict::execute(&arguments, invocation),
            Self::SvmInfo(arguments) => svm::info::execute(&arguments, invocation),
            Self::SvmScale(arguments) => svm::scale::execute(&arguments, invocation),
        }
    }
}

/// Reads a count of bytes with an optional binary unit: K, M, G or T, alone or followed by B or iB.
fn parse_bytes(text: &str) -> Result<u64, String> {
    let refusal = || "expected a whole number with an optional K, M, G or T".to_owned();
    let text = text.trim().to_ascii_uppercase();
    let digits_end = text.find(|character: char| !character.is_ascii_digit()).unwrap_or(text.len());
    let (digits, unit) = text.split_at(digits_end);

    let unit = unit.trim_start();
    let prefix = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let unit_bytes: u64 = match prefix {
        "" => 1,
        "K" => 1 << 10,
        "M" => 1 << 20,
        "G" => 1 << 30,
        "T" => 1 << 40,
        _ => return Err(refusal()),
    };
    let count: u64 = digits.parse().map_err(|_| refusal())?;
    count.checked_mul(unit_bytes).ok_or_else(refusal)
}

fn main() -> ExitCode {
    let words = svm::split_weight_flags(svm::command_from_program_name(std::env::args_os()));
    let arguments = Arguments::parse_from(words);
    interrupt::watch(arguments.command.on_signal());

    let run = arguments.run();
    let Arguments { command, stats, .. } = arguments;
    match invocation::perform(run, command.files(), stats.as_ref(), |invocation| command.execute(invocation)) {
        Ok(()) | Err(Failure::OutputClosed) => ExitCode::SUCCESS,
        Err(Failure::Job(error)) => fail(error, EXIT_FAILURE),
        Err(Failure::Usage(message)) => fail(message, EXIT_USAGE),
    }
}

fn fail(message: impl Display, code: u8) -> ExitCode {
    let _ = writeln!(std::io::stderr(), "kernwerk: {message}");
    ExitCode::from(code)
}
