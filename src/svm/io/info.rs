//! The text of `svm-info`.

use super::{
    number::General,
    prediction_files::{class_name, function_names},
};
use crate::{
    Result, Run,
    io::text::on_one_line,
    svm::{Kernel, KernelKind, Model, Multiclass, Task},
    table::listed,
};

/// The weights of no more functions are shown, and no more of each.
const MAX_FUNCTIONS: usize = 10;
const MAX_WEIGHTS: usize = 10;

/// The task, the kernel and the size.
pub fn model_summary(model: &Model) -> String {
    let parts = model.parts();
    let task = match parts.task {
        Task::CSvc => "C-SVC",
        Task::NuSvc => "nu-SVC",
        Task::OneClass => "one-class",
        Task::EpsilonSvr => "epsilon-SVR",
        Task::NuSvr => "nu-SVR",
    };
    let against_rest =
        if parts.multiclass == Multiclass::OneAgainstRest { ", each class against the rest" } else { "" };
    let has_probabilities = model.probability_count() > 0 || !parts.prob_a.is_empty();
    let probabilities = if has_probabilities { ", with probabilities" } else { "" };
    let (kernel, vectors) = (describe_kernel(&parts.kernel), parts.vectors.rows());
    format!("task: {task}{against_rest}{probabilities}\nkernel: {kernel}\nsupport vectors: {vectors}\n")
}

fn describe_kernel(kernel: &Kernel) -> String {
    let (gamma, coef0) = (General::short(kernel.gamma), General::short(kernel.coef0));
    match kernel.kind {
        KernelKind::Linear => "linear".to_owned(),
        KernelKind::Polynomial => format!("polynomial, degree {}, gamma {gamma}, coef0 {coef0}", kernel.degree),
        KernelKind::Rbf => format!("RBF, gamma {gamma}"),
        KernelKind::Sigmoid => format!("sigmoid, gamma {gamma}, coef0 {coef0}"),
        KernelKind::Precomputed => "precomputed".to_owned(),
        KernelKind::Chi2 => "Chi2".to_owned(),
        KernelKind::NChi2 => "NChi2".to_owned(),
        KernelKind::ExpChi2 => format!("ExpChi2, gamma {gamma}"),
    }
}

/// The summary, the classes, the columns and a linear model's largest weights.
pub fn model_info(model: &Model, run: &Run<'_>) -> Result<String> {
    let parts = model.parts();
    let mut text = model_summary(model);
    if !parts.labels.is_empty() {
        text += &format!("classes: {}\n", parts.labels.len());
        let mut classes: Vec<_> = (0..parts.labels.len()).collect();
        classes.sort_unstable_by_key(|&class| parts.labels[class]);
        for class in classes {
            text += &format!(
                "  {}: {} support vectors\n",
                on_one_line(&class_name(model, class)),
                parts.class_sizes[class]
            );
        }
    }
    text += &describe_columns(model);
    if parts.kernel.kind == KernelKind::Linear {
        text += &describe_weights(model, run)?;
    }
    Ok(text)
}

fn describe_columns(model: &Model) -> String {
    let Some(preparation) = &model.preparation else {
        return format!("highest feature: {}\n", model.parts().vectors.indices.iter().max().unwrap_or(&0));
    };
    let schema = &preparation.schema;
    let mut text =
        schema.label.map_or(String::new(), |label| format!("label: {}\n", on_one_line(&schema.names[label])));
    text += &format!("columns: {}, which give {} features\n", schema.features.len(), preparation.feature_count());
    for (position, categories) in preparation.categories().enumerate() {
        let kind = categories.map_or("numbers".to_owned(), |names| {
            let shown = names.iter().map(|name| if name.is_empty() { "?" } else { name });
            format!("{} categories: {}", names.len(), listed(shown))
        });
        text += &format!("  {}: {kind}\n", on_one_line(schema.name(position)));
    }
    text
}

fn describe_weights(model: &Model, run: &Run<'_>) -> Result<String> {
    let weights = model.weights(run)?;
    let names = model.feature_names()?;
    let mut text = String::new();
    for (function, title) in function_names(model).enumerate().take(MAX_FUNCTIONS) {
        let (features, values) = weights.row(function);
        let mut entries: Vec<_> = features.iter().zip(values).collect();
        entries.sort_by(|left, right| right.1.abs().total_cmp(&left.1.abs()));
        text += &format!("largest weights for {}:\n", on_one_line(&title));
        for (&feature, &weight) in entries.into_iter().take(MAX_WEIGHTS) {
            let name = names
                .get((feature as usize).wrapping_sub(1))
                .map_or_else(|| format!("feature {feature}"), |name| on_one_line(name));
            text += &format!("  {:>10}  {name}\n", General::with_digits(weight, 4).to_string());
        }
    }
    if weights.rows() > MAX_FUNCTIONS {
        text += &format!("and {} more decision functions\n", weights.rows() - MAX_FUNCTIONS);
    }
    Ok(text)
}
