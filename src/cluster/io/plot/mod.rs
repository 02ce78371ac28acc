//! A scatter plot of a sample of clustered points and their centres, as SVG.

mod axis;
mod projection;

use std::fmt::{self, Write};

use axis::Axis;
use projection::{GOLDEN_ANGLE, Projection};

use super::points::PointReader;
use crate::{
    Result,
    cluster::{Clustering, distance::Distance, points::Points, rows::Rows},
    io::svg::{escape, shorten},
    runtime::memory,
};

/// About this many points are drawn.
const SAMPLE_SIZE: u64 = 5000;
/// With more centres, their numbers would hide the points, and the legend would not fit.
const MAX_NUMBERED_CENTRES: usize = 30;
const MAX_TITLE_CHARACTERS: usize = 60;
const MAX_NAME_CHARACTERS: usize = 18;
/// Both axes get one scale, which keeps distances true, unless one is this many times as long.
const MAX_RATIO_FOR_ONE_SCALE: f64 = 4.0;

// Lengths in pixels.
const SIDE: f64 = 540.0;
const LEFT_MARGIN: f64 = 110.0;
const TOP_MARGIN: f64 = 62.0;
const RIGHT_MARGIN: f64 = 170.0;
const BOTTOM_MARGIN: f64 = 58.0;
const LEGEND_LINE: f64 = SIDE / MAX_NUMBERED_CENTRES as f64;
const POINT_RADIUS: f64 = 2.2;
const NUMBERED_CENTRE_RADIUS: u32 = 10;
const PLAIN_CENTRE_RADIUS: u32 = 4;

/// Collects a sample of a stream's points and labels, and draws it.
pub struct ScatterPlot {
    dim: usize,
    total_rows: u64,
    distance: Distance,
    rows_seen: u64,
    points: Vec<f32>,
    labels: Vec<u32>,
    row_numbers: Vec<u64>,
}

/// Where the points and the centres lie.
struct Plane {
    names: [String; 2],
    points: Vec<[f64; 2]>,
    centres: Vec<[f64; 2]>,
    /// The end of the caption.
    description: String,
}

impl ScatterPlot {
    /// For a stream of one or more rows. Under cosine it shows their directions.
    pub fn new(dim: usize, total_rows: u64, distance: Distance) -> Self {
        Self {
            dim,
            total_rows,
            distance,
            rows_seen: 0,
            points: Vec::new(),
            labels: Vec::new(),
            row_numbers: Vec::new(),
        }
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
                self.row_numbers.push(self.rows_seen - 1);
            }
        }
        Ok(())
    }

    /// The picture of the points that `reader` gave.
    pub fn to_svg(&self, title: &str, clustering: &Clustering, reader: &PointReader) -> String {
        let centres = Points::new(clustering.centres(), self.dim);
        let plane = if self.dim <= 2 { self.by_columns(centres, reader) } else { self.by_components(centres, reader) };
        let mut svg = String::new();
        self.draw(title, plane, clustering.weights(), &mut svg).expect("a String takes every write");
        svg
    }

    /// In the file's own units. A single column is drawn against the number of the row.
    fn by_columns(&self, centres: Points<'_>, reader: &PointReader) -> Plane {
        let position = |point: &[f32], row: f64| {
            let value = |column: usize| reader.units().value(column, point[column].into());
            [value(0), if self.dim == 2 { value(1) } else { row }]
        };
        let name = |column: usize| {
            reader.names.get(column).map_or("row".to_owned(), |name| shorten(name, MAX_TITLE_CHARACTERS))
        };
        let points = Points::new(&self.points, self.dim).rows().zip(&self.row_numbers);
        Plane {
            names: [name(0), name(1)],
            points: points.map(|(point, &row)| position(point, row as f64)).collect(),
            centres: centres.rows().map(|centre| position(centre, (self.total_rows - 1) as f64 / 2.0)).collect(),
            description: "by their own columns, which hold 100% of the variance".to_owned(),
        }
    }

    fn by_components(&self, centres: Points<'_>, reader: &PointReader) -> Plane {
        let points = Points::new(&self.points, self.dim);
        let projection = Projection::fit(points);
        let name = |axis: usize| {
            let signed_name = |(column, weight): (usize, f64)| {
                format!(
                    " {}{}",
                    if weight > 0.0 { '+' } else { '\u{2212}' },
                    shorten(&reader.names[column], MAX_NAME_CHARACTERS)
                )
            };
            let columns: String = projection.main_columns(axis).into_iter().map(signed_name).collect();
            format!("PC {} ({:.0}%){columns}", axis + 1, 100.0 * projection.shares[axis])
        };
        let percent = 100.0 * (projection.shares[0] + projection.shares[1]);
        Plane {
            names: [name(0), name(1)],
            points: points.rows().map(|point| projection.apply(point)).collect(),
            centres: centres.rows().map(|centre| projection.apply(centre)).collect(),
            description: format!("on two principal components, which hold {percent:.0}% of the variance"),
        }
    }

    fn draw(&self, title: &str, plane: Plane, sizes: &[f64], out: &mut dyn Write) -> fmt::Result {
        let Plane { names: [across, up], points, centres, description } = plane;
        let positions = points.iter().chain(&centres);
        let mut across = Axis::new(across, positions.clone().map(|&[x, _]| x));
        let mut up = Axis::new(up, positions.map(|&[_, y]| y));
        let longer = across.length().max(up.length());
        if self.dim > 1 && longer <= MAX_RATIO_FOR_ONE_SCALE * across.length().min(up.length()) {
            across.stretch_to(longer);
            up.stretch_to(longer);
        }
        // SVG's y grows downwards.
        let pixels = |positions: &[[f64; 2]]| -> Vec<_> {
            positions.iter().map(|&[x, y]| [SIDE * across.share(x), SIDE * (1.0 - up.share(y))]).collect()
        };

        let sample =
            if points.len() as u64 == self.total_rows { String::new() } else { format!(" of {}", self.total_rows) };
        write_opening(
            title,
            &format!("{} centres and {}{sample} points, {description}", centres.len(), points.len()),
            out,
        )?;
        writeln!(out, r#"<g transform="translate({LEFT_MARGIN} {TOP_MARGIN})">"#)?;
        across.draw_across(SIDE, out)?;
        up.draw_up(SIDE, LEFT_MARGIN - 20.0, out)?;
        writeln!(out, r##"<rect width="{SIDE}" height="{SIDE}" fill="none" stroke="#777"/>"##)?;
        draw_points(&pixels(&points), &self.labels, out)?;
        draw_centres(&pixels(&centres), out)?;
        draw_legend(sizes, out)?;
        writeln!(out, "</g>\n</svg>")
    }
}

/// The root element's start tag, the background and the headings.
fn write_opening(title: &str, caption: &str, out: &mut dyn Write) -> fmt::Result {
    let title = escape(&shorten(title, MAX_TITLE_CHARACTERS));
    let (width, height) = (LEFT_MARGIN + SIDE + RIGHT_MARGIN, TOP_MARGIN + SIDE + BOTTOM_MARGIN);
    let middle = LEFT_MARGIN + SIDE / 2.0;
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" text-anchor="middle">
<rect width="100%" height="100%" fill="white"/>
<text x="{middle}" y="26" font-size="16">{title}</text>
<text x="{middle}" y="46" fill="#555">{caption}</text>"##
    )
}

fn draw_points(pixels: &[[f64; 2]], labels: &[u32], out: &mut dyn Write) -> fmt::Result {
    for ([x, y], &label) in pixels.iter().zip(labels) {
        let fill = colour(label as usize);
        writeln!(out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{POINT_RADIUS}" fill="{fill}" fill-opacity="0.65"/>"#)?;
    }
    Ok(())
}

fn draw_centres(pixels: &[[f64; 2]], out: &mut dyn Write) -> fmt::Result {
    let are_numbered = pixels.len() <= MAX_NUMBERED_CENTRES;
    let radius = if are_numbered { NUMBERED_CENTRE_RADIUS } else { PLAIN_CENTRE_RADIUS };
    for (label, [x, y]) in pixels.iter().enumerate() {
        let style = format!(r#"fill="{}" stroke="black" stroke-width="1.5""#, colour(label));
        writeln!(
            out,
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" {style}><title>centre {label}</title></circle>"#
        )?;
        if are_numbered {
            writeln!(out, r#"<text x="{x:.1}" y="{y:.1}" dy="4" font-weight="bold">{label}</text>"#)?;
        }
    }
    Ok(())
}

/// The colour and the rows of each centre. Where they do not all fit, the last line counts the others.
fn draw_legend(sizes: &[f64], out: &mut dyn Write) -> fmt::Result {
    let listed = if sizes.len() <= MAX_NUMBERED_CENTRES { sizes.len() } else { MAX_NUMBERED_CENTRES - 1 };
    writeln!(out, r#"<g transform="translate({} 0)" text-anchor="start">"#, SIDE + LEGEND_LINE)?;
    for (label, size) in sizes.iter().enumerate().take(listed) {
        let y = label as f64 * LEGEND_LINE;
        write!(out, r#"<rect y="{y}" width="12" height="12" fill="{}"/>"#, colour(label))?;
        writeln!(out, r#"<text x="18" y="{y}" dy="10">{label}: {size:.0} rows</text>"#)?;
    }
    if listed < sizes.len() {
        writeln!(out, r#"<text y="{}" dy="10">and {} more</text>"#, listed as f64 * LEGEND_LINE, sizes.len() - listed)?;
    }
    writeln!(out, "</g>")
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
