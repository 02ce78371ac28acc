//! What every command is given: the run, the clock for `--stats`, and stdout and stderr.

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use kernwerk::{Error, Run, internal::catch};

use crate::{
    files::{self, Files},
    interrupt,
    progress_bar::ProgressBar,
    stats::Stats,
};

pub enum Failure {
    /// Bad input or a failed job: exit code 1.
    Job(Error),
    /// A wrong command line: exit code 2.
    Usage(String),
    /// The reader of stdout has all it wants, as `head` does.
    OutputClosed,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Job(error)
    }
}

pub struct Invocation<'a> {
    /// The global options, with a progress bar if stderr is a terminal.
    pub run: Run<'a>,
    pub stats: &'a Stats,
    bar: &'a ProgressBar,
    /// An output of the command is `-`.
    stdout_is_taken: bool,
}

impl Invocation<'_> {
    /// Writes results to stdout, timed as `write`.
    pub fn print(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        self.bar.clear();
        let mut stdout = BufWriter::new(io::stdout().lock());
        let written = self.stats.write(|| {
            write(&mut stdout)?;
            stdout.flush()
        });
        match written {
            Ok(()) => Ok(()),
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Err(Failure::OutputClosed),
            Err(cause) => Err(Error::io("write", Path::new("the standard output"), &cause).into()),
        }
    }

    /// Like [`print`](Self::print) for an account of the results. It goes to stderr if they have taken stdout.
    pub fn report(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        if !self.stdout_is_taken {
            return self.print(write);
        }
        self.bar.clear();
        let _ = write(&mut io::stderr());
        Ok(())
    }

    /// Like [`report`](Self::report) for a finished text.
    pub fn report_text(&self, text: &str) -> Result<(), Failure> {
        self.report(|out| out.write_all(text.as_bytes()))
    }

    /// Writes a line for the user to stderr.
    pub fn note(&self, message: impl Display) {
        self.bar.clear();
        let _ = writeln!(io::stderr(), "{message}");
    }

    pub fn notes(&self, messages: impl IntoIterator<Item = impl Display>) {
        messages.into_iter().for_each(|message| self.note(message));
    }

    pub fn warn(&self, warnings: impl IntoIterator<Item = impl Display>) {
        warnings.into_iter().for_each(|warning| self.note(format_args!("WARNING: {warning}")));
    }
}

/// Runs `command`, which names these `files`, and writes the statistics if it succeeds.
pub fn perform(
    run: Run<'_>,
    files: Files,
    stats_path: Option<&PathBuf>,
    command: impl FnOnce(&Invocation<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let stdout_is_taken = files.has_output_on_stdout();
    files.output("statistics", stats_path).check()?;
    let stats_file = stats_path.map(|path| files::create(path)).transpose()?;

    let stats = Stats::start();
    let bar = ProgressBar::new();
    let on_progress = |progress| {
        bar.draw(progress);
        if interrupt::was_requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let invocation = Invocation { run: run.progress(&on_progress), stats: &stats, bar: &bar, stdout_is_taken };
    let outcome = catch(|| command(&invocation));
    bar.clear();
    outcome?;

    if let Some(file) = stats_file {
        file.write_and_commit(|out| stats.write_json(out))?;
    }
    Ok(())
}
