//! Predictions and their rules as CSV. `class_names` has the name for each class number.

use crate::{
    Result,
    io::{AtomicFile, csv::text_field},
    lac::{Predictions, Rule},
};

/// Writes each row's class, and then its probability, points and number of rules for each class.
pub fn write_details(mut file: AtomicFile, predictions: &Predictions, class_names: &[String]) -> Result<()> {
    let mut table = String::from("class");
    for name in class_names {
        for figure in ["probability", "points", "rules"] {
            table.push(',');
            table += &text_field(&format!("{figure} {name}"));
        }
    }
    table.push('\n');

    let Predictions { classes, probabilities, points, rules } = predictions;
    for (row, &class) in classes.iter().enumerate() {
        table += &text_field(&class_names[class as usize]);
        for cell in row * class_names.len()..(row + 1) * class_names.len() {
            table += &format!(",{:.9},{:.9},{}", probabilities[cell], points[cell], rules[cell]);
        }
        table.push('\n');
    }
    file.put(table.as_bytes())?;
    file.commit()
}

/// Writes the rules of one row after another.
pub struct RuleWriter {
    file: AtomicFile,
    text: String,
    rows: usize,
}

impl RuleWriter {
    pub fn new(file: AtomicFile) -> Self {
        Self { file, text: "row,class,confidence,training rows,rule\n".to_owned(), rows: 0 }
    }

    /// Adds a line for each of the `rules` that the next row has for the class with this name.
    pub fn add(&mut self, class_name: &str, rules: Vec<Rule>) -> Result<()> {
        const BYTES_PER_WRITE: usize = 1 << 16;

        self.rows += 1;
        let class_name = text_field(class_name);
        for Rule { items, count, confidence } in rules {
            let items = text_field(&items.join(" and "));
            self.text += &format!("{},{class_name},{confidence:.4},{count},{items}\n", self.rows);
        }
        if self.text.len() >= BYTES_PER_WRITE {
            self.file.put(std::mem::take(&mut self.text).as_bytes())?;
        }
        Ok(())
    }

    pub fn commit(mut self) -> Result<()> {
        self.file.put(self.text.as_bytes())?;
        self.file.commit()
    }
}
