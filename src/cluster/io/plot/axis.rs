//! An axis of the plot: its range, its ticks and its name.

use std::fmt::{self, Write};

use crate::{cluster::io::profile::decimals_for, io::svg::escape};

/// The room beyond the outermost points, as a share of their range.
const PADDING: f64 = 0.05;
const MAX_TICKS: f64 = 6.0;
const STYLE_OF_GRID: &str = r##"stroke="#e4e4e4""##;

pub(super) struct Axis {
    pub name: String,
    min: f64,
    max: f64,
}

impl Axis {
    /// One that holds these `values`.
    pub fn new(name: String, values: impl Iterator<Item = f64> + Clone) -> Self {
        let min = values.clone().fold(f64::MAX, f64::min);
        let max = values.fold(f64::MIN, f64::max);
        let padding = if max > min { PADDING * (max - min) } else { max.abs().max(1.0) / 2.0 };
        Self { name, min: min - padding, max: max + padding }
    }

    pub fn length(&self) -> f64 {
        self.max - self.min
    }

    /// Widens it about its middle.
    pub fn stretch_to(&mut self, length: f64) {
        let growth = (length - self.length()) / 2.0;
        self.min -= growth;
        self.max += growth;
    }

    /// From 0 at its start to 1 at its end.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.min) / self.length()
    }

    /// The share and the text of each tick. They are 1, 2 or 5 times a power of ten apart.
    fn ticks(&self) -> Vec<(f64, String)> {
        let least_step = self.length() / MAX_TICKS;
        let power = 10f64.powf(least_step.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|factor| factor * power)
            .into_iter()
            .find(|&step| step >= least_step)
            .unwrap_or(10.0 * power);
        let first = (self.min / step).ceil();
        // Adding 0 turns -0 into 0.
        let values = (0..=MAX_TICKS as u32)
            .map(|tick| (first + f64::from(tick)) * step + 0.0)
            .filter(|&value| value <= self.max);
        values.map(|value| (self.share(value), format!("{value:.*}", decimals_for(step)))).collect()
    }

    /// Draws it below a square with this `side`, whose upper left corner is the origin.
    pub fn draw_across(&self, side: f64, out: &mut dyn Write) -> fmt::Result {
        for (share, text) in self.ticks() {
            let x = share * side;
            writeln!(
                out,
                r#"<path d="M{x:.1} 0V{side}" {STYLE_OF_GRID}/><text x="{x:.1}" y="{side}" dy="18">{text}</text>"#
            )?;
        }
        writeln!(out, r#"<text x="{}" y="{side}" dy="42" font-weight="bold">{}</text>"#, side / 2.0, escape(&self.name))
    }

    /// Draws it to the left of that square, with its name so far from there.
    pub fn draw_up(&self, side: f64, name_distance: f64, out: &mut dyn Write) -> fmt::Result {
        for (share, text) in self.ticks() {
            let y = (1.0 - share) * side;
            writeln!(
                out,
                r#"<path d="M0 {y:.1}H{side}" {STYLE_OF_GRID}/><text x="-6" y="{y:.1}" dy="4" text-anchor="end">{text}</text>"#
            )?;
        }
        let place = format!("translate(-{name_distance} {}) rotate(-90)", side / 2.0);
        writeln!(out, r#"<text transform="{place}" font-weight="bold">{}</text>"#, escape(&self.name))
    }
}
