//! Models: their contents, and their files.

use std::ffi::c_char;

use once_cell::race::OnceBox;

use super::{
    given_rows::Rows,
    params::{kw_svm_kernel_params, read_kernel},
    rows::{kw_svm_rows, start_of, view_of},
};
use crate::{
    Error, Result,
    ffi::{
        arguments::{self, Growable},
        memory::copy_for_caller,
        run::{kw_run, with_run},
        status::{guard, kw_status},
    },
    runtime::memory,
    svm::{Model, SparseRows, Trained},
};

/// A trained or loaded model. It never changes.
pub struct kw_svm_model {
    pub(super) model: Model,
    objective: f64,
    /// Of each decision function.
    iterations: Vec<u64>,
    reached_limit: bool,
    weights: OnceBox<SparseRows>,
}

impl From<Model> for kw_svm_model {
    fn from(model: Model) -> Self {
        Self { model, objective: f64::NAN, iterations: Vec::new(), reached_limit: false, weights: OnceBox::new() }
    }
}

impl TryFrom<Trained> for kw_svm_model {
    type Error = Error;

    fn try_from(trained: Trained) -> Result<Self> {
        Ok(Self {
            objective: trained.objective(),
            iterations: memory::collect(trained.fits.iter().map(|fit| fit.iterations))?,
            reached_limit: trained.reached_limit(),
            model: trained.model,
            weights: OnceBox::new(),
        })
    }
}

/// A model's contents, in LIBSVM's layout. The arrays live as long as the model, and an empty one is NULL.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_svm_model_info {
    /// sizeof(kw_svm_model_info), set by the caller.
    pub size: usize,
    /// KW_SVM_C_SVC or another task.
    pub task: i32,
    /// KW_SVM_RBF or another kernel.
    pub kernel: i32,
    /// The polynomial kernel's degree.
    pub degree: i32,
    /// KW_SVM_ONE_AGAINST_ONE or KW_SVM_ONE_AGAINST_REST.
    pub multiclass: i32,
    /// The kernel's gamma.
    pub gamma: f64,
    /// The kernel's constant term.
    pub coef0: f64,
    /// The number of classes; 0 for one-class and regression.
    pub class_count: usize,
    /// Each class's label.
    pub labels: *const i32,
    /// Each class's number of support vectors. The vectors are grouped by class.
    pub class_sizes: *const usize,
    /// The number of decision values per row: one for each pair of classes (0 and 1, 0 and 2, ..., 1 and 2, ...), one
    /// for each class with one-against-the-rest, and otherwise one.
    pub decision_count: usize,
    /// What is subtracted from each decision value.
    pub rho: *const f64,
    /// The number of probabilities per row: one for each class, two for one-class (inlier, outlier), or 0 for none.
    pub probability_count: usize,
    /// The scale of the Laplace distribution of a regression's errors, or NaN without probability estimates.
    pub laplace_scale: f64,
    /// The number of support vectors.
    pub vector_count: usize,
    /// The length of `coefficients`.
    pub coefficient_count: usize,
    /// LIBSVM's sv_coef, row after row. Each row has a coefficient for each support vector.
    pub coefficients: *const f64,
    /// Each support vector's row in the input that made the model, from 0. NULL for a model that was loaded.
    pub training_rows: *const usize,
    /// The dual objective, summed over the decision functions. NaN unless the model came from kw_svm_train.
    pub objective: f64,
    /// The solver's iterations, summed likewise.
    pub iterations: u64,
    /// 1 if the solver stopped at the iteration limit, short of the tolerance; else 0.
    pub reached_limit: u64,
    /// The solver's iterations for each decision function. NULL for a model that was loaded.
    pub function_iterations: *const u64,
    /// LIBSVM's probA: the slope of each decision function's sigmoid, for a classifier with probability estimates.
    pub sigmoid_slopes: *const f64,
    /// LIBSVM's probB: their offsets.
    pub sigmoid_offsets: *const f64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and nullable pointers.
unsafe impl Growable for kw_svm_model_info {
    const FIRST_SIZE: usize = arguments::end_of!(reached_limit);
}

impl kw_svm_model {
    fn info(&self) -> kw_svm_model_info {
        let parts = self.model.parts();
        // LIBSVM stores a regression's scale as probA.
        let laplace_scale = match parts.prob_a.first() {
            Some(&scale) if parts.task.is_regression() => scale,
            _ => f64::NAN,
        };
        kw_svm_model_info {
            size: 0,
            task: parts.task as i32,
            kernel: parts.kernel.kind as i32,
            degree: parts.kernel.degree as i32,
            multiclass: parts.multiclass as i32,
            gamma: parts.kernel.gamma,
            coef0: parts.kernel.coef0,
            class_count: parts.labels.len(),
            labels: start_of(&parts.labels),
            class_sizes: start_of(&parts.class_sizes),
            decision_count: self.model.decision_count(),
            rho: start_of(&parts.rho),
            probability_count: self.model.probability_count(),
            laplace_scale,
            vector_count: parts.vectors.rows(),
            coefficient_count: parts.coefficients.len(),
            coefficients: start_of(&parts.coefficients),
            training_rows: start_of(&parts.training_rows),
            objective: self.objective,
            iterations: self.iterations.iter().sum(),
            reached_limit: self.reached_limit.into(),
            function_iterations: start_of(&self.iterations),
            sigmoid_slopes: start_of(if parts.task.is_classification() { &parts.prob_a } else { &[] }),
            sigmoid_offsets: start_of(&parts.prob_b),
        }
    }
}

/// Makes a model whose decision value is the sum of coefficients[k] * K(vectors[k], x), less `bias`. A value above 0
/// gives the label +1, and any other -1. In KMLib's terms, coefficients[k] is Alpha[k] * Y[k].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_from_vectors(
    vectors: *const kw_svm_rows,
    coefficients: *const f64,
    bias: f64,
    params: *const kw_svm_kernel_params,
    model: *mut *mut kw_svm_model,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(model, "model", || {
            let vectors = Rows::read(vectors, "vectors")?;
            let coefficients = vectors.location.input(coefficients, vectors.count, "coefficients")?;
            let kernel = read_kernel(params)?;
            let model = Model::from_support_vectors(vectors.matrix()?, &coefficients, bias, kernel)?;
            Ok(model.into())
        })
    })
}

/// Reads a model file, ours or LIBSVM's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_load(
    path: *const c_char,
    run: *const kw_run,
    model: *mut *mut kw_svm_model,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(model, "model", || {
            let model = with_run(run, |run| Model::load(arguments::path(path, "path")?, run))?;
            Ok(model.into())
        })
    })
}

/// Writes a model file, whole or not at all. LIBSVM reads it, unless it has a chi-square kernel or is
/// one-against-the-rest; those LIBSVM refuses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_save(
    model: *const kw_svm_model,
    path: *const c_char,
    run: *const kw_run,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let model = &arguments::reference(model, "model")?.model;
        let path = arguments::path(path, "path")?;
        with_run(run, |run| model.save(path, run))
    })
}

/// Reads the `length` bytes of a model file from memory. They need no final NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_from_memory(
    text: *const c_char,
    length: usize,
    run: *const kw_run,
    model: *mut *mut kw_svm_model,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::create(model, "model", || {
            let model = with_run(run, |run| Model::from_bytes(arguments::slice(text.cast(), length, "text")?, run))?;
            Ok(model.into())
        })
    })
}

/// Gives the text of the model's file, for kw_free, and its length without the final NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_to_memory(
    model: *const kw_svm_model,
    run: *const kw_run,
    text: *mut *mut c_char,
    length: *mut usize,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let text = arguments::owned_output(text, "text")?;
        let length = arguments::output(length, "length")?;

        let bytes = with_run(run, |run| arguments::reference(model, "model")?.model.to_bytes(run))?;
        length.write(bytes.len());
        *text = copy_for_caller(&bytes)?;
        Ok(())
    })
}

/// Gives a warning about the file that a model was read from, or "". The text is static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_load_warning(
    model: *const kw_svm_model,
    warning: *mut *const c_char,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let text = arguments::reference(model, "model")?.model.load_warning_for_c();
        arguments::output(warning, "warning")?.write(text.as_ptr());
        Ok(())
    })
}

/// Describes a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_describe(model: *const kw_svm_model, info: *mut kw_svm_model_info) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let model = arguments::reference(model, "model")?;
        arguments::growable_output(info, "info")?.write(model.info());
        Ok(())
    })
}

/// Points `vectors`, whose size the caller has set, at the support vectors: sparse f64 rows that live as long as
/// `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_vectors(model: *const kw_svm_model, vectors: *mut kw_svm_rows) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let model = &arguments::reference(model, "model")?.model;
        let vectors = arguments::growable_output(vectors, "vectors")?;
        vectors.write(view_of(&model.parts().vectors, &[]));
        Ok(())
    })
}

/// Points `weights`, whose size the caller has set, at the weights of a model with the linear kernel: a sparse f64 row
/// for each decision function, whose value is the dot product with that row, less rho. The first call computes them, and
/// they live as long as `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_weights(
    model: *const kw_svm_model,
    run: *const kw_run,
    weights: *mut kw_svm_rows,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let model = arguments::reference(model, "model")?;
        let weights = arguments::growable_output(weights, "weights")?;
        let rows = with_run(run, |run| model.weights.get_or_try_init(|| model.model.weights(run).map(Box::new)))?;
        weights.write(view_of(rows, &[]));
        Ok(())
    })
}

/// Turns the `decisions` of `count` rows into a score for each class of each row: its votes, plus less than a third of
/// a vote for its margins. This is scikit-learn's shape "ovr". With one-against-the-rest they are the decision values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_class_scores(
    model: *const kw_svm_model,
    decisions: *const f64,
    count: usize,
    run: *const kw_run,
    scores: *mut f64,
) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        let model = &arguments::reference(model, "model")?.model;
        let decisions = arguments::slice(decisions, memory::area(count, model.decision_count())?, "decisions")?;
        let scores = arguments::slice_mut(scores, memory::area(count, model.parts().labels.len())?, "scores")?;
        with_run(run, |run| model.class_scores(decisions, scores, run))
    })
}

/// Releases a model. Its evaluators go on working.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_model_free(model: *mut kw_svm_model) {
    // SAFETY: the header's rules for handles hold.
    unsafe { arguments::free(model) }
}
