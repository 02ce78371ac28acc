//! What to train, and with which kernel.

use std::ptr;

use crate::{
    Result,
    error::error,
    ffi::{
        arguments::{self, Growable},
        status::{guard, kw_status},
    },
    runtime::memory,
    svm::{Kernel, Params},
};

/// Task: classification with a cost C for errors.
pub const KW_SVM_C_SVC: i32 = 0;
/// Task: classification in which nu bounds the share of errors.
pub const KW_SVM_NU_SVC: i32 = 1;
/// Task: +1 for rows like the training rows, -1 for outliers.
pub const KW_SVM_ONE_CLASS: i32 = 2;
/// Task: regression that ignores errors below epsilon.
pub const KW_SVM_EPSILON_SVR: i32 = 3;
/// Task: regression in which nu bounds the share of support vectors.
pub const KW_SVM_NU_SVR: i32 = 4;

/// Kernel: x.z
pub const KW_SVM_LINEAR: i32 = 0;
/// Kernel: (gamma x.z + coef0) ^ degree
pub const KW_SVM_POLYNOMIAL: i32 = 1;
/// Kernel: exp(-gamma |x - z|^2)
pub const KW_SVM_RBF: i32 = 2;
/// Kernel: tanh(gamma x.z + coef0)
pub const KW_SVM_SIGMOID: i32 = 3;
/// Kernel: feature j of a row is its kernel value with training row j, from 1.
pub const KW_SVM_PRECOMPUTED: i32 = 4;
/// Kernel: 1 - chi2 / 2, where chi2 is the sum of (x - z)^2 / (x + z). No value may be negative.
pub const KW_SVM_CHI2: i32 = 5;
/// Kernel: the sum of x z / (x + z). No value may be negative.
pub const KW_SVM_NCHI2: i32 = 6;
/// Kernel: exp(-gamma chi2). No value may be negative.
pub const KW_SVM_EXP_CHI2: i32 = 7;

/// Several classes: a decision function for each pair, and a vote.
pub const KW_SVM_ONE_AGAINST_ONE: i32 = 0;
/// Several classes: a decision function for each class, and the greatest value wins.
pub const KW_SVM_ONE_AGAINST_REST: i32 = 1;

/// Loss: an error costs its distance from the margin or the tube, as in LIBSVM.
pub const KW_SVM_HINGE: i32 = 0;
/// Loss: an error costs the square of that distance, as by default in LIBLINEAR.
pub const KW_SVM_SQUARED_HINGE: i32 = 1;

/// Bias: the constant term costs nothing, as in LIBSVM.
pub const KW_SVM_BIAS_FREE: i32 = 0;
/// Bias: it is the weight of a constant feature, as with LIBLINEAR's -B.
pub const KW_SVM_BIAS_REGULARISED: i32 = 1;
/// Bias: it is 0, as by default in LIBLINEAR.
pub const KW_SVM_BIAS_ABSENT: i32 = 2;

/// How to train. Set `size`, call kw_svm_params_init for LIBSVM's defaults, and then change fields.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kw_svm_params {
    /// sizeof(kw_svm_params).
    pub size: usize,
    // [[[cog rust.c_fields(SVM.only("task")) ]]]
    /// What the model predicts. It is KW_SVM_C_SVC, KW_SVM_NU_SVC, KW_SVM_ONE_CLASS, KW_SVM_EPSILON_SVR or
    /// KW_SVM_NU_SVR.
    pub task: i32,
    // [[[end]]]
    /// KW_SVM_RBF or another kernel.
    pub kernel: i32,
    /// The polynomial kernel's degree.
    pub degree: i32,
    /// KW_SVM_ONE_AGAINST_ONE or KW_SVM_ONE_AGAINST_REST.
    pub multiclass: i32,
    // [[[cog rust.c_fields(SVM.span("shrinking", "probability")) ]]]
    /// Whether the CPU solver sets aside the multipliers that stay at a bound. Any value but 0 is yes.
    pub shrinking: i32,
    /// Whether to fit probability estimates. Any value but 0 is yes.
    pub probability: i32,
    // [[[end]]]
    /// The kernel's gamma, or 0 for 1 / the number of features.
    pub gamma: f64,
    /// The constant term of the polynomial and sigmoid kernels.
    pub coef0: f64,
    // [[[cog rust.c_fields(SVM.span("c", "tolerance")) ]]]
    /// The cost of an error, for C-SVC and regression. Infinity allows no error, and suits all but nu-SVR. It
    /// must be above 0.
    pub c: f64,
    /// Nu of nu-SVC, one-class and nu-SVR. It must be above 0 and at most 1.
    pub nu: f64,
    /// Half the width of the tube in which epsilon-SVR counts no error. It must be finite and not negative.
    pub epsilon: f64,
    /// The violation of the optimality conditions at which training stops. It must be finite and above 0.
    pub tolerance: f64,
    // [[[end]]]
    /// The length of the next two arrays.
    pub class_weight_count: usize,
    /// The classes that have a weight.
    pub class_weight_labels: *const i32,
    /// What multiplies C for each of those classes.
    pub class_weights: *const f64,
    // [[[cog rust.c_fields(SVM.span("cache_bytes")) ]]]
    /// Maximum size of the GPU's kernel cache. The CPU keeps no such cache. With 0, the free memory decides.
    pub cache_bytes: u64,
    /// Approximate limit on the iterations of each dual problem; the linear solver counts passes. Reaching it
    /// gives a warning. With 0, a generous limit applies.
    pub max_iterations: u64,
    /// Seed of the folds of cross-validation and of probability estimates. 1 gives LIBSVM's folds on Linux.
    pub seed: u64,
    /// How the cost of an error grows with its size. The squared hinge needs the linear kernel, and C-SVC or
    /// epsilon-SVR. It is KW_SVM_HINGE or KW_SVM_SQUARED_HINGE.
    pub loss: i32,
    /// How the constant term is fitted. All but a free one need the linear kernel, and C-SVC or epsilon-SVR. It
    /// is KW_SVM_BIAS_FREE, KW_SVM_BIAS_REGULARISED or KW_SVM_BIAS_ABSENT.
    pub bias: i32,
    /// The value of the constant feature whose weight gives a regularised bias: LIBLINEAR's -B. It must be
    /// finite and above 0.
    pub bias_scale: f64,
    /// Whether the model's classes are in the order of their labels, not of their first rows. The earlier class
    /// wins a tied vote. Any value but 0 is yes.
    pub sort_classes: i64,
    // [[[end]]]
}

impl Default for kw_svm_params {
    fn default() -> Self {
        let params = Params::default();
        Self {
            size: size_of::<Self>(),
            // [[[cog rust.to_c(SVM) ]]]
            task: params.task as i32,
            c: params.c,
            nu: params.nu,
            epsilon: params.epsilon,
            tolerance: params.tolerance,
            shrinking: params.shrinking.into(),
            probability: params.probability.into(),
            cache_bytes: params.cache_bytes.unwrap_or(0),
            max_iterations: params.max_iterations.unwrap_or(0),
            seed: params.seed,
            loss: params.loss as i32,
            bias: params.bias as i32,
            bias_scale: params.bias_scale,
            sort_classes: params.sort_classes.into(),
            // [[[end]]]
            kernel: params.kernel as i32,
            degree: params.degree as i32,
            gamma: 0.0,
            coef0: params.coef0,
            multiclass: params.multiclass as i32,
            class_weight_count: 0,
            class_weight_labels: ptr::null(),
            class_weights: ptr::null(),
        }
    }
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and nullable pointers.
unsafe impl Growable for kw_svm_params {
    const FIRST_SIZE: usize = arguments::end_of!(seed);
}

/// A kernel function. It ignores the fields that its formula lacks.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kw_svm_kernel_params {
    /// sizeof(kw_svm_kernel_params).
    pub size: usize,
    /// KW_SVM_RBF or another kernel.
    pub kernel: i32,
    /// The polynomial's degree.
    pub degree: i32,
    /// The factor of the dot product or distance. It has no default here, so 0 is an error.
    pub gamma: f64,
    /// The constant term.
    pub coef0: f64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Growable for kw_svm_kernel_params {
    const FIRST_SIZE: usize = arguments::end_of!(coef0);
}

fn degree(degree: i32) -> Result<u32> {
    degree.try_into().map_err(|_| error!(InvalidArgument, "degree is {degree}, but may not be negative"))
}

/// # Safety
/// `params` is null or a `kw_svm_params` whose arrays have the stated length.
pub(super) unsafe fn read_params(params: *const kw_svm_params) -> Result<Params> {
    // SAFETY: the caller's promise.
    let given = unsafe { arguments::options(params, "params") }?;
    let count = given.class_weight_count;
    // SAFETY: the caller's promise.
    let labels = unsafe { arguments::slice(given.class_weight_labels, count, "class_weight_labels") }?;
    // SAFETY: the caller's promise.
    let weights = unsafe { arguments::slice(given.class_weights, count, "class_weights") }?;

    Ok(Params {
        // [[[cog rust.from_c(SVM) ]]]
        task: given.task.try_into()?,
        c: given.c,
        nu: given.nu,
        epsilon: given.epsilon,
        tolerance: given.tolerance,
        shrinking: given.shrinking != 0,
        probability: given.probability != 0,
        cache_bytes: (given.cache_bytes != 0).then_some(given.cache_bytes),
        max_iterations: (given.max_iterations != 0).then_some(given.max_iterations),
        seed: given.seed,
        loss: given.loss.try_into()?,
        bias: given.bias.try_into()?,
        bias_scale: given.bias_scale,
        sort_classes: given.sort_classes != 0,
        // [[[end]]]
        kernel: given.kernel.try_into()?,
        gamma: (given.gamma != 0.0).then_some(given.gamma),
        degree: degree(given.degree)?,
        coef0: given.coef0,
        class_weights: memory::collect(labels.iter().copied().zip(weights.iter().copied()))?,
        multiclass: given.multiclass.try_into()?,
        generator: None,
    })
}

/// # Safety
/// `params` is null or a `kw_svm_kernel_params`.
pub(super) unsafe fn read_kernel(params: *const kw_svm_kernel_params) -> Result<Kernel> {
    // SAFETY: the caller's promise is the one that `required` needs.
    let given = unsafe { arguments::required(params, "params") }?;
    Ok(Kernel { kind: given.kernel.try_into()?, gamma: given.gamma, degree: degree(given.degree)?, coef0: given.coef0 })
}

/// Fills `params`, whose size the caller has set, with LIBSVM's defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kw_svm_params_init(params: *mut kw_svm_params) -> kw_status {
    // SAFETY: the header's rules for pointers hold.
    guard(|| unsafe {
        arguments::growable_output(params, "params")?.write(kw_svm_params::default());
        Ok(())
    })
}
