//! A scatter plot of a sample of clustered points and their centres, as SVG.

use super::projection::{GOLDEN_ANGLE, Projection};
use crate::{
    Result,
    cluster::{distance::Distance, points::Points, rows::Rows},
    io::svg::{escape, shorten},
    runtime::memory,
};

/// About this many points are drawn.
const SAMPLE_SIZE: u64 = 5000;
/// With more centres, their numbers would hide the points.
const MAX_NUMBERED_CENTRES: usize = 40;
const MAX_TITLE_CHARACTERS: usize = 60;

// Lengths in pixels.
const SIDE: f64 = 640.0;
const MARGIN: f64 = 56.0;
/// The points lie this far below the middle, to leave room for the headings.
const HEADING_SHIFT: f64 = 16.0;
const POINT_RADIUS: f64 = 2.2;
const NUMBERED_CENTRE_RADIUS: u32 = 10;
const PLAIN_CENTRE_RADIUS: u32 = 4;
/// From the middle of a digit to its baseline.
const BASELINE_SHIFT: f64 = 4.0;

/// Collects a sample of a stream's points and labels, and draws it.
pub struct ScatterPlot {
    dim: usize,
    total_rows: u64,
    distance: Distance,
    rows_seen: u64,
    points: Vec<f32>,
    labels: Vec<u32>,
}

impl ScatterPlot {
    /// For a stream of one or more rows. Under cosine it shows their directions.
    pub fn new(dim: usize, total_rows: u64, distance: Distance) -> Self {
        Self { dim, total_rows, distance, rows_seen: 0, points: Vec::new(), labels: Vec::new() }
    }

    /// Takes the next rows of the stream, each with the label of its centre.
    pub fn add(&mut self, rows: Rows<'_>, labels: &[u32]) -> Result<()> {
        // Fibonacci hashing picks the sample, since every n-th row may keep step with a period in the data.
        const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

        for (row, &label) in labels.iter().enumerate() {
            self.rows_seen += 1;
            let hash = self.rows_seen.wrapping_mul(HASH_MULTIPLIER);
            if hash / SAMPLE_SIZE <= u64::MAX / self.total_rows {
                let start = self.points.len();
                memory::resize(&mut self.points, start + self.dim)?;
                rows.under(self.distance).write(row, &mut self.points[start..])?;
                self.labels.push(label);
            }
        }
        Ok(())
    }

    /// The picture. `centres` has a row for each label.
    pub fn to_svg(&self, title: &str, centres: &[f32]) -> String {
        let points = Points::new(&self.points, self.dim);
        let centres = Points::new(centres, self.dim);
        let projection = Projection::fit(points);

        let mut positions: Vec<_> = points.rows().chain(centres.rows()).map(|row| projection.apply(row)).collect();
        scale_to_pixels(&mut positions);
        let (point_pixels, centre_pixels) = positions.split_at(points.len());

        let axes = match projection.explained_percent {
            Some(percent) => format!("on their first two principal axes, which hold {percent:.0}% of the variance"),
            None => "by their own coordinates".to_owned(),
        };
        let caption = format!("{} centres and {} points, {axes}", centres.len(), points.len());

        let mut svg = opening(title, &caption);
        draw_points(&mut svg, point_pixels, &self.labels);
        draw_centres(&mut svg, centre_pixels);
        svg + "</svg>\n"
    }
}

/// The least and the greatest of some coordinates.
struct Extent {
    min: f64,
    max: f64,
}

impl Extent {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let empty = Self { min: f64::MAX, max: f64::MIN };
        values.fold(empty, |extent, value| Self { min: extent.min.min(value), max: extent.max.max(value) })
    }

    fn length(&self) -> f64 {
        self.max - self.min
    }

    fn middle(&self) -> f64 {
        (self.min + self.max) / 2.0
    }
}

/// Moves and scales `positions` so that they fill the picture within its margins.
fn scale_to_pixels(positions: &mut [[f64; 2]]) {
    // Keeps the scale finite when all positions are equal.
    const MIN_LENGTH: f64 = 1e-30;

    let horizontal = Extent::of(positions.iter().map(|&[x, _]| x));
    let vertical = Extent::of(positions.iter().map(|&[_, y]| y));
    // One scale for both axes keeps distances true.
    let scale = (SIDE - 2.0 * MARGIN) / horizontal.length().max(vertical.length()).max(MIN_LENGTH);

    for [x, y] in positions {
        *x = SIDE / 2.0 + (*x - horizontal.middle()) * scale;
        // SVG's y grows downwards.
        *y = SIDE / 2.0 + HEADING_SHIFT - (*y - vertical.middle()) * scale;
    }
}

/// The root element's start tag, the background and the headings.
fn opening(title: &str, caption: &str) -> String {
    let title = escape(&shorten(title, MAX_TITLE_CHARACTERS));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{SIDE}\" height=\"{SIDE}\" viewBox=\"0 0 {SIDE} {SIDE}\" \
         font-family=\"sans-serif\" font-size=\"12\" text-anchor=\"middle\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
         <text x=\"50%\" y=\"24\" font-size=\"16\">{title}</text>\n\
         <text x=\"50%\" y=\"44\" fill=\"#555\">{caption}</text>\n"
    )
}

fn draw_points(svg: &mut String, pixels: &[[f64; 2]], labels: &[u32]) {
    for ([x, y], &label) in pixels.iter().zip(labels) {
        let fill = colour(label as usize);
        *svg += &format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{POINT_RADIUS}\" fill=\"{fill}\" fill-opacity=\"0.65\"/>\n"
        );
    }
}

fn draw_centres(svg: &mut String, pixels: &[[f64; 2]]) {
    let are_numbered = pixels.len() <= MAX_NUMBERED_CENTRES;
    let radius = if are_numbered { NUMBERED_CENTRE_RADIUS } else { PLAIN_CENTRE_RADIUS };
    for (label, [x, y]) in pixels.iter().enumerate() {
        let fill = colour(label);
        *svg += &format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{fill}\" stroke=\"black\" stroke-width=\"1.5\">\
             <title>centre {label}</title></circle>\n"
        );
        if are_numbered {
            let baseline = y + BASELINE_SHIFT;
            *svg += &format!("<text x=\"{x:.1}\" y=\"{baseline:.1}\" font-weight=\"bold\">{label}</text>\n");
        }
    }
}

/// Ten colours that are easy to tell apart, and then hues from around the colour wheel.
fn colour(label: usize) -> String {
    const PALETTE: [&str; 10] =
        ["4e79a7", "f28e2b", "e15759", "76b7b2", "59a14f", "edc948", "b07aa1", "ff9da7", "9c755f", "8a8a8a"];
    /// Red, green and blue peak a third of a turn apart. In radians.
    const CHANNEL_PHASES: [f64; 3] = [0.0, 2.1, 4.2];
    const MEAN_INTENSITY: f64 = 135.0;
    const AMPLITUDE: f64 = 85.0;

    if let Some(digits) = PALETTE.get(label) {
        return format!("#{digits}");
    }
    let hue = label as f64 * GOLDEN_ANGLE;
    let [red, green, blue] = CHANNEL_PHASES.map(|phase| (MEAN_INTENSITY + AMPLITUDE * (hue + phase).cos()) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
