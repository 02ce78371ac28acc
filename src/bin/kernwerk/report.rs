//! The flags for the report on a model's predictions, which the SVM and the lazy classifier share.

use std::path::PathBuf;

use kernwerk::{Result, io::AtomicFile, report::Report};

use crate::files;

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct ReportFlags {
    /// Print the whole report: precision, recall, F1, AUC and the confusion matrix, or RMSE, MAE and R2
    #[arg(long)]
    pub report: bool,
    /// Write the report as JSON
    #[arg(long, value_name = "OUT.json")]
    pub json: Option<PathBuf>,
}

impl ReportFlags {
    pub fn is_wanted(&self) -> bool {
        self.report || self.json.is_some()
    }

    /// Opens the output before the work, so that a bad path fails at once.
    pub fn create_json(&self) -> Result<Option<AtomicFile>> {
        self.json.as_deref().map(files::create).transpose()
    }
}

pub fn write_json(file: Option<AtomicFile>, report: &Report) -> Result<()> {
    let Some(mut file) = file else { return Ok(()) };
    file.put(report.to_json()?.as_bytes())?;
    file.commit()
}

/// Reads a share such as `0.2` or `20%`.
pub fn parse_share(text: &str) -> Result<f64, &'static str> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.parse::<f64>().ok().map(|number| number / scale);
    share.filter(|&share| share > 0.0 && share < 1.0).ok_or("expected a share between 0 and 1, such as 0.2 or 20%")
}
