//! A grid search as an SVG picture: C across, gamma up, and each point's score in its cell.

use std::fmt::{self, Write};

use super::number::General;
use crate::{
    Result,
    io::svg::{escape, shorten},
    report::Metric,
    runtime::memory,
    svm::{GridPoint, GridResult, Task},
};

// Lengths are in pixels.
const CELL_WIDTH: usize = 64;
const CELL_HEIGHT: usize = 36;
const LEFT_MARGIN: usize = 108;
const TOP_MARGIN: usize = 68;
const BOTTOM_MARGIN: usize = 108;
/// To the right of the cells, and on both sides of the headings.
const PADDING: usize = 24;
const MIN_WIDTH: usize = 560;
const LEGEND_WIDTH: usize = 200;
/// Between a label and the thing beside it.
const LABEL_GAP: usize = 8;
/// From the middle of a line of text down to its baseline.
const BASELINE_OFFSET: usize = 4;
/// About how wide a character of the title is.
const TITLE_CHARACTER_WIDTH: usize = 10;
// Distances below the cells.
const C_TICKS_OFFSET: usize = 18;
const C_NAME_OFFSET: usize = 38;
const LEGEND_OFFSET: usize = 54;
const LEGEND_LABELS_OFFSET: usize = 65;
const CAPTION_OFFSET: usize = 87;

/// From the worst score to the best. Lightness falls steadily, so it also reads in grey.
const RAMP: [[f64; 3]; 3] = [[250.0, 248.0, 228.0], [96.0, 184.0, 182.0], [16.0, 52.0, 112.0]];
const INK: &str = "#1a1a1a";
/// A cell with a darker shade gets white text.
const MAX_SHADE_FOR_INK: f64 = 0.7;

/// Draws `grid`, which was searched for `task`. `title` may be any text, such as a file name.
pub fn heat_map(grid: &GridResult, task: Task, title: &str) -> String {
    let mut svg = String::new();
    draw(grid, task, title, &mut svg).expect("a String takes every write");
    svg
}

/// Fails unless there is memory for [`heat_map`], whose text doubles as it grows.
pub fn expect_heat_map(grid: &GridResult, title: &str) -> Result<()> {
    const BYTES_PER_POINT: usize = 1024;
    const BYTES_PER_TITLE_BYTE: usize = 32;
    memory::expect(BYTES_PER_POINT * grid.points.len() + BYTES_PER_TITLE_BYTE * title.len())
}

fn draw(grid: &GridResult, task: Task, title: &str, out: &mut dyn Write) -> fmt::Result {
    let map = HeatMap::new(grid, task);
    let width = (LEFT_MARGIN + map.cs.len() * CELL_WIDTH + PADDING).max(MIN_WIDTH);
    let height = map.bottom() + BOTTOM_MARGIN;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{INK}" role="img">"#
    )?;
    writeln!(out, "<title>{}</title>", escape(title))?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    let heading = escape(&shorten(title, (width - 2 * PADDING) / TITLE_CHARACTER_WIDTH));
    writeln!(out, r#"<text x="{PADDING}" y="28" font-size="16" font-weight="bold">{heading}</text>"#)?;

    map.write_cells(out)?;
    map.write_best(out)?;
    map.write_axes(out)?;
    map.write_legend(out)?;
    writeln!(out, "</svg>")
}

struct HeatMap<'a> {
    grid: &'a GridResult,
    task: Task,
    /// The values along each axis, in ascending order.
    cs: Vec<f64>,
    gammas: Vec<f64>,
    /// The distinct scores, from the worst to the best.
    ranking: Vec<f64>,
}

impl<'a> HeatMap<'a> {
    fn new(grid: &'a GridResult, task: Task) -> Self {
        let mut ranking = distinct(grid, |point| point.value);
        ranking.retain(|value| !value.is_nan());
        if grid.metric.map_or(task.is_regression(), Metric::is_error) {
            ranking.reverse();
        }
        let cs = distinct(grid, |point| point.c);
        let gammas = distinct(grid, |point| point.gamma);
        Self { grid, task, cs, gammas, ranking }
    }

    /// The y of the lower edge of the cells.
    fn bottom(&self) -> usize {
        TOP_MARGIN + self.gammas.len() * CELL_HEIGHT
    }

    /// The x and y of the upper left corner of a point's cell.
    fn corner(&self, point: &GridPoint) -> (usize, usize) {
        let column = self.cs.partition_point(|&c| c < point.c);
        let row = self.gammas.partition_point(|&gamma| gamma < point.gamma);
        (LEFT_MARGIN + column * CELL_WIDTH, self.bottom() - (row + 1) * CELL_HEIGHT)
    }

    fn score_name(&self) -> &'static str {
        let without_metric = if self.task.is_regression() { "mean squared error" } else { "accuracy" };
        self.grid.metric.map_or(without_metric, Metric::name)
    }

    fn score_text(&self, score: f64) -> String {
        if self.task.is_regression() {
            General::with_digits(score, 3).to_string()
        } else {
            format!("{:.2}%", 100.0 * score)
        }
    }

    /// From 0 for the worst score to 1 for the best.
    ///
    /// Colours follow the rank: on a linear scale a few hopeless points would flatten the rest.
    fn shade(&self, score: f64) -> f64 {
        let rank = self.ranking.iter().position(|&ranked| ranked == score).unwrap_or(0);
        if self.ranking.len() > 1 { rank as f64 / (self.ranking.len() - 1) as f64 } else { 1.0 }
    }

    fn write_cells(&self, out: &mut dyn Write) -> fmt::Result {
        for point in &self.grid.points {
            let (x, y) = self.corner(point);
            let score = point.value;
            let shade = self.shade(score);
            writeln!(
                out,
                r#"<rect x="{x}" y="{y}" width="{CELL_WIDTH}" height="{CELL_HEIGHT}" fill="{}" stroke="white"><title>C = {}, gamma = {}: {} {}</title></rect>"#,
                colour(shade),
                General::short(point.c),
                General::short(point.gamma),
                self.score_name(),
                General::short(score)
            )?;
            writeln!(
                out,
                r#"<text x="{}" y="{}" text-anchor="middle" fill="{}" pointer-events="none">{}{}</text>"#,
                x + CELL_WIDTH / 2,
                y + CELL_HEIGHT / 2 + BASELINE_OFFSET,
                if shade > MAX_SHADE_FOR_INK { "white" } else { INK },
                self.score_text(score),
                if point.reached_limit { "*" } else { "" }
            )?;
        }
        Ok(())
    }

    fn write_best(&self, out: &mut dyn Write) -> fmt::Result {
        let Some(best) = self.grid.points.get(self.grid.best) else { return Ok(()) };
        let (x, y) = self.corner(best);
        writeln!(
            out,
            r##"<rect x="{x}" y="{y}" width="{CELL_WIDTH}" height="{CELL_HEIGHT}" fill="none" stroke="#f06a00" stroke-width="3"/>"##
        )?;
        writeln!(
            out,
            r#"<text x="{PADDING}" y="50">Best (framed): {} {} at C = {}, gamma = {}</text>"#,
            self.score_name(),
            self.score_text(best.value),
            General::short(best.c),
            General::short(best.gamma)
        )
    }

    fn write_axes(&self, out: &mut dyn Write) -> fmt::Result {
        let tick = |value| General::with_digits(value, if value < 1.0 { 3 } else { 6 });
        let bottom = self.bottom();
        for (column, &c) in self.cs.iter().enumerate() {
            let (x, y) = (LEFT_MARGIN + column * CELL_WIDTH + CELL_WIDTH / 2, bottom + C_TICKS_OFFSET);
            writeln!(out, r#"<text x="{x}" y="{y}" text-anchor="middle">{}</text>"#, tick(c))?;
        }
        for (row, &gamma) in self.gammas.iter().enumerate() {
            let (x, y) = (LEFT_MARGIN - LABEL_GAP, bottom - row * CELL_HEIGHT - CELL_HEIGHT / 2 + BASELINE_OFFSET);
            writeln!(out, r#"<text x="{x}" y="{y}" text-anchor="end">{}</text>"#, tick(gamma))?;
        }

        let style = r#"text-anchor="middle" font-weight="bold""#;
        let middle_x = LEFT_MARGIN + self.cs.len() * CELL_WIDTH / 2;
        writeln!(out, r#"<text x="{middle_x}" y="{}" {style}>C</text>"#, bottom + C_NAME_OFFSET)?;
        let middle_y = (TOP_MARGIN + bottom) / 2;
        writeln!(out, r#"<text transform="translate(32 {middle_y}) rotate(-90)" {style}>gamma</text>"#)
    }

    fn write_legend(&self, out: &mut dyn Write) -> fmt::Result {
        let (Some(&worst), Some(&best)) = (self.ranking.first(), self.ranking.last()) else { return Ok(()) };
        write!(out, r#"<linearGradient id="ramp">"#)?;
        for shade in [0.0, 0.5, 1.0] {
            write!(out, r#"<stop offset="{shade}" stop-color="{}"/>"#, colour(shade))?;
        }
        writeln!(out, "</linearGradient>")?;

        let top = self.bottom() + LEGEND_OFFSET;
        let right = LEFT_MARGIN + LEGEND_WIDTH;
        let y = self.bottom() + LEGEND_LABELS_OFFSET;
        writeln!(
            out,
            r##"<rect x="{LEFT_MARGIN}" y="{top}" width="{LEGEND_WIDTH}" height="14" fill="url(#ramp)" stroke="#999"/>"##
        )?;
        writeln!(
            out,
            r#"<text x="{}" y="{y}" text-anchor="end">{}</text>"#,
            LEFT_MARGIN - LABEL_GAP,
            self.score_text(worst)
        )?;
        writeln!(out, r#"<text x="{}" y="{y}">{}</text>"#, right + LABEL_GAP, self.score_text(best))?;

        let any_reached_limit = self.grid.points.iter().any(|point| point.reached_limit);
        let note = if any_reached_limit { " * Iteration limit reached." } else { "" };
        writeln!(
            out,
            r#"<text x="{LEFT_MARGIN}" y="{}" font-size="11">Cross-validated {}, shaded by rank.{note}</text>"#,
            self.bottom() + CAPTION_OFFSET,
            self.score_name()
        )
    }
}

fn distinct(grid: &GridResult, value: impl Fn(&GridPoint) -> f64) -> Vec<f64> {
    let mut values: Vec<f64> = grid.points.iter().map(value).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

/// The colour at `shade`, from 0 to 1, along the ramp.
fn colour(shade: f64) -> String {
    let position = shade * (RAMP.len() - 1) as f64;
    let below = (position as usize).min(RAMP.len() - 2);
    let weight = position - below as f64;
    let from = RAMP[below];
    let to = RAMP[below + 1];
    let mix = |channel: usize| (from[channel] + (to[channel] - from[channel]) * weight).round() as u8;
    let [red, green, blue] = std::array::from_fn(mix);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
