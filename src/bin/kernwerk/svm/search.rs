//! The grid search of `svm-train`.

use std::path::PathBuf;

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use kernwerk::{
    Result,
    io::AtomicFile,
    report::Metric,
    svm::{
        GridResult, Params, Task,
        io::{Grid, PowersOfTwo, expect_heat_map, heat_map},
    },
};

#[derive(Args)]
pub struct Search {
    /// Search C and gamma by cross-validation (5 folds, or -v, or --holdout), then train with the best
    #[arg(long)]
    grid: bool,
    /// Search C over these powers of two [default with --grid: -5,15,2]
    #[arg(long, value_name = "FROM,TO,STEP", allow_hyphen_values = true)]
    log2c: Option<PowersOfTwo>,
    /// Search gamma over these powers of two [default with --grid: -15,3,2]
    #[arg(long, value_name = "FROM,TO,STEP", allow_hyphen_values = true)]
    log2g: Option<PowersOfTwo>,
    /// What the search chooses by; alone, it implies --grid [default: accuracy, or rmse]
    #[arg(long, value_parser = metric_by_name())]
    pub(super) metric: Option<Metric>,
    /// Draw the search's scores; alone, it implies --grid
    #[arg(long, value_name = "OUT.svg")]
    pub(super) heat_map: Option<PathBuf>,
}

fn metric_by_name() -> impl TypedValueParser<Value = Metric> {
    const NAMES: [&str; 9] = ["accuracy", "balanced-accuracy", "precision", "recall", "f1", "auc", "rmse", "mae", "r2"];
    PossibleValuesParser::new(NAMES).map(|name| Metric::ALL[NAMES.iter().position(|known| *known == name).unwrap_or(0)])
}

impl Search {
    pub(super) fn is_wanted(&self) -> bool {
        self.grid || self.log2c.is_some() || self.log2g.is_some() || self.heat_map.is_some() || self.metric.is_some()
    }

    /// The values of C and of gamma: those that were given, and the default ones with `--grid` or if none were.
    pub(super) fn axes(&self, params: &Params, label_scale: f64) -> (Vec<f64>, Vec<f64>) {
        let mut grid = Grid { c: self.log2c, gamma: self.log2g };
        if self.grid || (self.is_wanted() && grid.c.is_none() && grid.gamma.is_none()) {
            grid.add_default_axes(params, label_scale);
        }
        (grid.c_values(), grid.gamma_values())
    }
}

pub(super) fn write_heat_map(mut file: AtomicFile, result: &GridResult, task: Task, title: &str) -> Result<()> {
    expect_heat_map(result, title)?;
    file.put(heat_map(result, task, title).as_bytes())?;
    file.commit()
}
