//! `kernwerk cluster`

use std::{ops::RangeInclusive, path::PathBuf};

use kernwerk::{
    Error, ErrorKind, Result,
    cluster::{
        Clusterer, Clustering, Distance, FitOptions, Options, Rows,
        io::{
            centres::Centres,
            input::{KeptPoints, PointInput},
            jobs::{self, Found},
            points::Units,
            profile::profile,
            saved::{self, SavedSummary, StreamFlags},
        },
    },
};

use super::{
    PointFlags, open,
    outputs::{OutputPaths, Outputs, describe},
};
use crate::{
    files::Files,
    invocation::{Failure, Invocation},
};

const DEFAULT_PASSES: usize = 30;
/// The flags that need the points more than once.
pub const FIT_FLAGS: [&str; 3] = ["restarts", "tolerance", "start"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Points as CSV, ARFF, .npy, a LIBSVM file or raw 32-bit floats, or - for stdin
    #[arg(required_unless_present_any = ["resume", "merge"])]
    file: Option<PathBuf>,
    /// The number of centres, or the least and the most
    #[arg(long, value_name = "MIN[..MAX]", value_parser = parse_k)]
    #[arg(required_unless_present_any = ["start", "resume", "merge"])]
    k: Option<RangeInclusive<usize>>,
    /// Decides the random choices [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Maximum number of Lloyd's iterations; 0 reads once, into a summary [default: 30 for a file, 0 for a pipe]
    #[arg(long, value_name = "N")]
    passes: Option<usize>,
    /// Keep the best of N runs [default: from 8 for small files to 1 for large ones]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    restarts: Option<u32>,
    /// Stop when moving the centres would save no more than this share of the cost [default: 0.0004 or less]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Make plain Lloyd's iterations from these centres
    #[arg(long, value_name = "CENTRES.csv")]
    start: Option<PathBuf>,
    #[command(flatten)]
    outputs: OutputPaths,
    /// Go on with a saved summary, and its options
    #[arg(long, value_name = "SUMMARY", help_heading = "One pass", conflicts_with_all = FIT_FLAGS)]
    resume: Option<PathBuf>,
    /// Add a saved summary before the points; may be repeated
    #[arg(long, value_name = "SUMMARY", help_heading = "One pass", conflicts_with_all = FIT_FLAGS)]
    merge: Vec<PathBuf>,
    /// Forget: a row's weight halves with each ROWS rows after it
    #[arg(long, value_name = "ROWS", help_heading = "One pass", conflicts_with_all = FIT_FLAGS)]
    half_life: Option<u64>,
    #[command(flatten)]
    points: PointFlags,
}

impl Arguments {
    pub fn files(&self) -> Files {
        let files = Files::default().input("points", &self.file).input("centres", &self.start);
        let summaries = self.resume.iter().chain(&self.merge);
        self.outputs.add_to(summaries.fold(files, |files, path| files.input("summary", path)))
    }

    /// Whether the points are kept and fitted. Otherwise they go once into a summary.
    fn fits(&self, is_regular_file: bool) -> Result<bool, Failure> {
        let needs_summary =
            self.outputs.save.is_some() || self.resume.is_some() || !self.merge.is_empty() || self.half_life.is_some();
        if self.points.standardise && (self.outputs.save.is_some() || self.resume.is_some() || !self.merge.is_empty()) {
            return Err(usage("a summary does not record the scales of --standardise: scale the files alike first"));
        }
        let needs_fit = self.restarts.is_some() || self.tolerance.is_some() || self.start.is_some();
        match self.passes {
            Some(0) if needs_fit => Err(usage("--restarts, --tolerance and --start need at least one of --passes")),
            Some(1..) if needs_summary => {
                Err(usage("--save, --resume, --merge and --half-life allow no more --passes"))
            }
            Some(passes) => Ok(passes > 0),
            None => Ok(needs_fit || (is_regular_file && !needs_summary)),
        }
    }
}

fn usage(message: &str) -> Failure {
    Failure::Usage(message.to_owned())
}

fn parse_k(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (min, max) = text.split_once("..").unwrap_or((text, text));
    match (min.parse(), max.parse()) {
        (Ok(min), Ok(max)) if 0 < min && min <= max => Ok(min..=max),
        _ => Err("expected a number from 1 up, or a range such as 5..20"),
    }
}

/// What either way of clustering ends with.
struct Outcome {
    found: Found,
    /// The input's points, if they were kept.
    points: Option<KeptPoints>,
    rows: u64,
    k_min: usize,
}

pub fn execute(arguments: &Arguments, invocation: &Invocation<'_>) -> Result<(), Failure> {
    let Invocation { run, stats, .. } = invocation;
    let mut outputs = Outputs::create(&arguments.outputs)?;
    let start = arguments.start.as_ref().map(|path| stats.read(|| Centres::read(path, run))).transpose()?;
    let summaries = arguments.resume.iter().chain(&arguments.merge).map(|path| SavedSummary::read(path));
    let summaries: Vec<_> = summaries.collect::<Result<_>>()?;

    let distance = arguments.points.distance().or(summaries.first().map(SavedSummary::distance)).unwrap_or_default();
    let options = arguments.points.options(distance, start.as_ref());
    let count_as_read = |time| stats.add_read(time);
    let mut input = arguments.file.as_ref().map(|path| open(path, &options, &count_as_read, invocation)).transpose()?;
    let units = match &input {
        Some(input) => input.reader.units().clone(),
        None => summaries[0].units()?,
    };

    let fits = arguments.fits(input.as_ref().is_some_and(PointInput::is_regular_file))?;
    let Outcome { found, points, rows, k_min } = match &mut input {
        Some(input) if fits => fit(arguments, input, start.as_ref(), invocation)?,
        input => summarise(arguments, input.as_mut(), &summaries, &units, &mut outputs, invocation)?,
    };
    invocation.notes(input.iter_mut().flat_map(|input| input.reader.take_notes()));

    if let (Some(input), Some(points)) = (&input, &points)
        && outputs.need_labels()
    {
        outputs.write_points(&found, points.rows()?, input, invocation)?;
    }
    let clustering = found.clustering();
    if clustering.k() < k_min {
        let which = if found.forgets() { " that are not forgotten" } else { "" };
        invocation.note(format_args!("there are only {} distinct points{which}", clustering.k()));
    }
    note_scores(clustering, invocation);
    stats.write(|| outputs.finish(clustering, &units, input.as_ref()))?;

    // The rows of a summary come before those of the file.
    let own_rows = input.as_ref().filter(|_| summaries.is_empty());
    let skipped_rows = own_rows.map_or(&[][..], |input| input.reader.skipped_rows());
    invocation.report(|out| describe(out, clustering, rows, skipped_rows))?;
    if let Some(input) = own_rows.filter(|_| distance == Distance::Euclidean && !found.forgets()) {
        invocation.notes(profile(clustering, input));
    }
    Ok(())
}

fn note_scores(clustering: &Clustering, invocation: &Invocation<'_>) {
    let scores = clustering.scores_by_k();
    let best = scores.iter().map(|&(_, score)| score).fold(0.0, f64::max);
    for &(k, score) in scores {
        invocation.note(format_args!("k {k}: score {score:.1}{}", if score == best { ", the best" } else { "" }));
    }
}

fn fit(
    arguments: &Arguments,
    input: &mut PointInput<'_>,
    start: Option<&Centres>,
    invocation: &Invocation<'_>,
) -> Result<Outcome> {
    let distance = arguments.points.distance().unwrap_or_default();
    let coordinates =
        start.map(|centres| centres.coordinates(input.reader.units(), distance, &invocation.run)).transpose()?;
    let start = start.zip(coordinates.as_ref()).map(|(centres, values)| Rows::new(values, centres.dim)).transpose()?;
    let start_count = start.as_ref().map_or(0, Rows::len);
    let k = arguments.k.clone().unwrap_or(start_count..=start_count);

    let mut options = FitOptions::new(*k.start())
        .up_to(*k.end())
        .seed(arguments.seed.unwrap_or(0))
        .distance(distance)
        .restarts(arguments.restarts.unwrap_or(0) as usize)
        .max_iterations(arguments.passes.unwrap_or(DEFAULT_PASSES));
    if let Some(tolerance) = arguments.tolerance {
        options = options.tolerance(tolerance);
    }
    if let Some(centres) = start {
        options = options.start(centres);
    }

    let (found, points) = jobs::fit_input(input, &options, &invocation.run)?;
    Ok(Outcome { found, rows: points.rows()?.len() as u64, points: Some(points), k_min: *k.start() })
}

fn summarise(
    arguments: &Arguments,
    input: Option<&mut PointInput<'_>>,
    mut summaries: &[SavedSummary],
    units: &Units,
    outputs: &mut Outputs,
    invocation: &Invocation<'_>,
) -> Result<Outcome> {
    let Invocation { run, stats, .. } = invocation;
    let Arguments { seed, half_life, .. } = *arguments;
    let flags = StreamFlags { k: arguments.k.clone(), seed, distance: arguments.points.distance(), half_life };
    let mut clusterer = match summaries {
        [resumed, others @ ..] if arguments.resume.is_some() => {
            summaries = others;
            flags.resume(resumed, units, run)?
        }
        [first, ..] => flags.start_like(first, run)?,
        [] => Clusterer::new(&flags.applied_to(Options::new(units.dim(), 0)), run)?,
    };
    for summary in summaries {
        summary.merge_into(&mut clusterer, units, run)?;
    }

    let mut points = None;
    if let Some(input) = input {
        let mut push = |rows: Rows<'_>| clusterer.push_rows(rows, None, run);
        if outputs.need_labels() {
            points = Some(input.stream_and_keep(&mut push)?);
        } else {
            input.stream(&mut push)?;
        }
        if clusterer.rows() == 0 {
            return Err(Error::new(ErrorKind::InvalidData, "there are no rows").at(input.name()));
        }
    }

    if let Some(file) = &mut outputs.summary {
        let bytes = saved::save(&mut clusterer, units, run)?;
        stats.write(|| file.put(&bytes))?;
    }
    let found = jobs::summarised(&mut clusterer, run)?;
    Ok(Outcome { found, points, rows: clusterer.rows(), k_min: jobs::k_min_of(&clusterer) })
}
