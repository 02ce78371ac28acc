//! The header of a model file: which keys a model has, and what their values mean.

use std::{
    fmt::Display,
    io::{self, Write},
};

use super::fields::{EXTENSION_KEY, FIRST_VERSION, Fields, Rho, TABLE_KEY, TABLE_VERSION};
use crate::{
    io::json,
    runtime::memory,
    svm::{
        Kernel, KernelKind, Model, ModelParts, Multiclass, Task,
        io::{number::General, source::BadLine},
        pipeline::Preparation,
        probability::DENSITY_MARKS,
    },
};

/// What LIBSVM gives as `nr_class` for regression and one-class models.
const CLASSES_WITHOUT_LABELS: usize = 2;

const TASKS: [(&str, Task); 5] = [
    ("c_svc", Task::CSvc),
    ("nu_svc", Task::NuSvc),
    ("one_class", Task::OneClass),
    ("epsilon_svr", Task::EpsilonSvr),
    ("nu_svr", Task::NuSvr),
];
const KERNELS: [(&str, KernelKind); 8] = [
    ("linear", KernelKind::Linear),
    ("polynomial", KernelKind::Polynomial),
    ("rbf", KernelKind::Rbf),
    ("sigmoid", KernelKind::Sigmoid),
    ("precomputed", KernelKind::Precomputed),
    ("chi2", KernelKind::Chi2),
    ("nchi2", KernelKind::NChi2),
    ("exp_chi2", KernelKind::ExpChi2),
];
const STRATEGIES: [(&str, Multiclass); 2] =
    [("one_against_one", Multiclass::OneAgainstOne), ("one_against_rest", Multiclass::OneAgainstRest)];

/// A model without its support vectors, and what to expect of them.
pub(super) struct Header {
    pub parts: ModelParts,
    pub preparation: Option<Preparation>,
    pub total_vectors: usize,
    /// The bytes and lines up to the end of the `SV` line.
    pub bytes: usize,
    pub lines: usize,
}

fn uses_coef0(kind: KernelKind) -> bool {
    matches!(kind, KernelKind::Polynomial | KernelKind::Sigmoid)
}

/// Whether `text` starts like a header, but lacks its end.
pub(super) fn is_unfinished(text: &[u8]) -> bool {
    let has = |word: &[u8]| memchr::memmem::find(text, word).is_some();
    !has(b"\nSV") && (has(b"svm_type") || text.starts_with(EXTENSION_KEY.as_bytes()))
}

/// Parsing takes ordinary allocations, which cannot report failure. So the outer error is for a lack of memory.
pub(super) fn parse_within_memory(text: &[u8]) -> crate::Result<Result<Header, BadLine>> {
    // A word may be as short as two bytes, and is held as a slice and then as a value.
    const BYTES_PER_HEADER_BYTE: usize = 24;
    // A large text with no `SV` line is most likely a data file, which is refused at its first line.
    const MAX_UNENDED_HEADER_BYTES: usize = 1 << 20;

    let header_bytes = memchr::memmem::find(text, b"\nSV").unwrap_or(text.len().min(MAX_UNENDED_HEADER_BYTES));
    memory::expect(BYTES_PER_HEADER_BYTE * header_bytes)?;
    Ok(parse(text))
}

fn parse(text: &[u8]) -> Result<Header, BadLine> {
    let fields = Fields::split(text)?;
    let task = fields.choice("svm_type", &TASKS)?;
    let mut parts = ModelParts::new(task, parse_kernel(&fields)?);
    if fields.has("multiclass") {
        parts.multiclass = fields.choice("multiclass", &STRATEGIES)?;
    }

    let classes: usize = fields.value("nr_class")?;
    let total_vectors: usize = fields.value("total_sv")?;
    if task.is_classification() {
        // Each class needs a word in these lists, so a huge `nr_class` is refused before anything is allocated for it.
        parts.labels = fields.list("label", classes)?;
        parts.class_sizes = fields.list("nr_sv", classes)?;
        let sum = parts.class_sizes.iter().try_fold(0_usize, |sum, &size| sum.checked_add(size));
        if sum != Some(total_vectors) {
            return Err(fields.bad("nr_sv", format!("nr_sv does not add up to total_sv, {total_vectors}")));
        }
    } else if classes != CLASSES_WITHOUT_LABELS {
        return Err(fields.bad("nr_class", format!("nr_class must be {CLASSES_WITHOUT_LABELS} for this svm_type")));
    }

    let functions = parts.functions();
    parts.rho = fields.list("rho", functions)?.into_iter().map(|Rho(value)| value).collect();
    parts.prob_a = fields.optional_list("probA", functions)?;
    parts.prob_b = fields.optional_list("probB", functions)?;
    parts.density_marks = fields.optional_list("prob_density_marks", DENSITY_MARKS)?;
    let preparation = parse_preparation(&fields, &parts)?;
    Ok(Header { parts, preparation, total_vectors, bytes: fields.bytes, lines: fields.lines })
}

fn parse_preparation(fields: &Fields<'_>, parts: &ModelParts) -> Result<Option<Preparation>, BadLine> {
    let is_for_tables = fields.text(EXTENSION_KEY).is_some_and(|version| version.parse() == Ok(TABLE_VERSION));
    if is_for_tables != fields.has(TABLE_KEY) {
        return Err(
            fields.bad(TABLE_KEY, format!("a {TABLE_KEY} line goes with version {TABLE_VERSION}, and only with that"))
        );
    }
    let parse = |text: &str| {
        let preparation: Preparation = json::parse(text.as_bytes(), "the preparation")?;
        preparation.check(&parts.labels).map(|()| preparation)
    };
    fields.text(TABLE_KEY).map(parse).transpose().map_err(|error| fields.bad(TABLE_KEY, error.to_string()))
}

fn parse_kernel(fields: &Fields<'_>) -> Result<Kernel, BadLine> {
    let kind = fields.choice("kernel_type", &KERNELS)?;
    let mut kernel = Kernel { kind, gamma: 0.0, degree: 0, coef0: 0.0 };
    if kind == KernelKind::Polynomial {
        let degree: i32 = fields.value("degree")?;
        kernel.degree = u32::try_from(degree).map_err(|_| fields.bad("degree", "the degree is negative".into()))?;
    }
    if kind.uses_gamma() {
        kernel.gamma = fields.value("gamma")?;
    }
    if uses_coef0(kind) {
        kernel.coef0 = fields.value("coef0")?;
    }
    Ok(kernel)
}

pub(super) fn write(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let parts = model.parts();
    let is_classifier = parts.task.is_classification();
    let is_one_against_rest = is_classifier && parts.multiclass == Multiclass::OneAgainstRest;
    if let Some(preparation) = &model.preparation {
        write!(out, "{EXTENSION_KEY} {TABLE_VERSION}\n{TABLE_KEY} ")?;
        serde_json::to_writer(&mut *out, &**preparation)?;
        writeln!(out)?;
    } else if is_one_against_rest || parts.kernel.kind.is_chi_square() {
        writeln!(out, "{EXTENSION_KEY} {FIRST_VERSION}")?;
    }
    writeln!(out, "svm_type {}", name_of(&TASKS, parts.task))?;
    if is_one_against_rest {
        writeln!(out, "multiclass {}", name_of(&STRATEGIES, parts.multiclass))?;
    }
    write_kernel(parts.kernel, out)?;

    let classes = if is_classifier { parts.labels.len() } else { CLASSES_WITHOUT_LABELS };
    writeln!(out, "nr_class {classes}")?;
    writeln!(out, "total_sv {}", parts.vectors.rows())?;
    write_list(out, "rho", parts.rho.iter().copied().map(General::full))?;
    if is_classifier {
        write_list(out, "label", &parts.labels)?;
    }
    write_optional_list(out, "probA", &parts.prob_a)?;
    write_optional_list(out, "probB", &parts.prob_b)?;
    write_optional_list(out, "prob_density_marks", &parts.density_marks)?;
    if is_classifier {
        write_list(out, "nr_sv", &parts.class_sizes)?;
    }
    writeln!(out, "SV")
}

fn write_kernel(kernel: Kernel, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "kernel_type {}", name_of(&KERNELS, kernel.kind))?;
    if kernel.kind == KernelKind::Polynomial {
        writeln!(out, "degree {}", kernel.degree)?;
    }
    if kernel.kind.uses_gamma() {
        writeln!(out, "gamma {}", General::full(kernel.gamma))?;
    }
    if uses_coef0(kernel.kind) {
        writeln!(out, "coef0 {}", General::full(kernel.coef0))?;
    }
    Ok(())
}

fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    let (name, _) = names.iter().find(|(_, known)| *known == value).expect("every variant has a name");
    name
}

fn write_list<T: Display>(out: &mut dyn Write, key: &str, values: impl IntoIterator<Item = T>) -> io::Result<()> {
    write!(out, "{key}")?;
    for value in values {
        write!(out, " {value}")?;
    }
    writeln!(out)
}

fn write_optional_list(out: &mut dyn Write, key: &str, values: &[f64]) -> io::Result<()> {
    if values.is_empty() {
        return Ok(());
    }
    write_list(out, key, values.iter().copied().map(General::full))
}
