//! How to train. The marked regions are generated from `options.toml`.

use super::{
    kernel::{Kernel, KernelKind},
    numbered,
    training::Generator,
};
use crate::{
    Result,
    error::{ensure, ensure_within},
};

/// What a model predicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// Classes, with a cost C for errors.
    CSvc,
    /// Classes, where nu bounds the share of errors.
    NuSvc,
    /// +1 for rows like the training rows, and -1 for outliers.
    OneClass,
    /// Numbers, ignoring errors below epsilon.
    EpsilonSvr,
    /// Numbers, where nu bounds the share of support vectors.
    NuSvr,
}

numbered!(Task, "SVM type": CSvc, NuSvc, OneClass, EpsilonSvr, NuSvr);

impl Task {
    /// Whether labels are classes.
    pub fn is_classification(self) -> bool {
        matches!(self, Self::CSvc | Self::NuSvc)
    }

    /// Whether labels are numbers to approximate.
    pub fn is_regression(self) -> bool {
        matches!(self, Self::EpsilonSvr | Self::NuSvr)
    }

    pub(super) fn uses_c(self) -> bool {
        self == Self::CSvc || self.is_regression()
    }

    fn uses_nu(self) -> bool {
        matches!(self, Self::NuSvc | Self::OneClass | Self::NuSvr)
    }
}

/// How several classes are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Multiclass {
    /// A decision function for each pair, and a vote.
    OneAgainstOne,
    /// A decision function for each class, and the greatest value wins.
    OneAgainstRest,
}

numbered!(Multiclass, "multiclass method": OneAgainstOne, OneAgainstRest);

/// How the cost of an error grows with its distance from the margin or, in regression, from the tube.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// With the distance, as in LIBSVM.
    Hinge,
    /// With its square, as LIBLINEAR does by default.
    SquaredHinge,
}

numbered!(Loss, "loss": Hinge, SquaredHinge);

/// How the constant term of a decision function is fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bias {
    /// It costs nothing, as in LIBSVM.
    Free,
    /// It is the weight of a constant feature, as with LIBLINEAR's `-B`.
    Regularised,
    /// It is 0, as LIBLINEAR has it by default.
    Absent,
}

numbered!(Bias, "kind of bias": Free, Regularised, Absent);

/// How to train. The defaults are LIBSVM's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Params {
    // [[[cog rust.fields(SVM) ]]]
    /// What the model predicts. The default is `Task::CSvc`.
    pub task: Task,
    /// The cost of an error, for C-SVC and regression. Infinity allows no error, and suits all but nu-SVR. It
    /// must be above 0. The default is `1.0`.
    pub c: f64,
    /// Nu of nu-SVC, one-class and nu-SVR. It must be above 0 and at most 1. The default is `0.5`.
    pub nu: f64,
    /// Half the width of the tube in which epsilon-SVR counts no error. It must be finite and not negative. The
    /// default is `0.1`.
    pub epsilon: f64,
    /// The violation of the optimality conditions at which training stops. It must be finite and above 0. The
    /// default is `0.001`.
    pub tolerance: f64,
    /// Whether the CPU solver sets aside the multipliers that stay at a bound. The default is `true`.
    pub shrinking: bool,
    /// Whether to fit probability estimates. The default is `false`.
    pub probability: bool,
    /// Maximum size of the GPU's kernel cache. The CPU keeps no such cache. With `None`, the free memory
    /// decides. The default is `None`.
    pub cache_bytes: Option<u64>,
    /// Approximate limit on the iterations of each dual problem; the linear solver counts passes. Reaching it
    /// gives a warning. With `None`, a generous limit applies. The default is `None`.
    pub max_iterations: Option<u64>,
    /// Seed of the folds of cross-validation and of probability estimates. 1 gives LIBSVM's folds on Linux. The
    /// default is `1`.
    pub seed: u64,
    /// How the cost of an error grows with its size. The squared hinge needs the linear kernel, and C-SVC or
    /// epsilon-SVR. The default is `Loss::Hinge`.
    pub loss: Loss,
    /// How the constant term is fitted. All but a free one need the linear kernel, and C-SVC or epsilon-SVR. The
    /// default is `Bias::Free`.
    pub bias: Bias,
    /// The value of the constant feature whose weight gives a regularised bias: LIBLINEAR's -B. It must be
    /// finite and above 0. The default is `1.0`.
    pub bias_scale: f64,
    /// Whether the model's classes are in the order of their labels, not of their first rows. The earlier class
    /// wins a tied vote. The default is `false`.
    pub sort_classes: bool,
    // [[[end]]]
    /// The kernel's formula.
    pub kernel: KernelKind,
    /// The kernel's gamma, or `None` for 1 / the number of features.
    pub gamma: Option<f64>,
    /// The polynomial kernel's degree.
    pub degree: u32,
    /// The constant term of the polynomial and sigmoid kernels.
    pub coef0: f64,
    /// What multiplies C for a class, in C-SVC.
    pub class_weights: Vec<(i32, f64)>,
    /// How several classes are told apart.
    pub multiclass: Multiclass,
    /// Draws the folds from the caller's generator instead, for the stand-ins for LIBSVM.
    #[doc(hidden)]
    pub generator: Option<Generator>,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            // [[[cog rust.defaults(SVM) ]]]
            task: Task::CSvc,
            c: 1.0,
            nu: 0.5,
            epsilon: 0.1,
            tolerance: 0.001,
            shrinking: true,
            probability: false,
            cache_bytes: None,
            max_iterations: None,
            seed: 1,
            loss: Loss::Hinge,
            bias: Bias::Free,
            bias_scale: 1.0,
            sort_classes: false,
            // [[[end]]]
            kernel: KernelKind::Rbf,
            gamma: None,
            degree: 3,
            coef0: 0.0,
            class_weights: Vec::new(),
            multiclass: Multiclass::OneAgainstOne,
            generator: None,
        }
    }
}

impl Params {
    /// Refuses values that no data could be trained with.
    pub fn check(&self) -> Result<()> {
        self.kernel_with(1.0).check()?;
        self.check_limits()?;
        if self.task == Task::NuSvr {
            ensure_within("C", self.c, f64::is_finite, "finite for nu-SVR")?;
        }
        ensure!(
            self.uses_linear_solver() || (self.loss == Loss::Hinge && self.bias == Bias::Free),
            InvalidArgument,
            "the squared hinge, and a regularised or absent bias, need the linear kernel and C-SVC or epsilon-SVR"
        );
        for &(label, weight) in &self.class_weights {
            ensure!(weight >= 0.0, InvalidArgument, "class {label} has weight {weight}, but it must be 0 or more");
        }
        Ok(())
    }

    #[rustfmt::skip]
    fn check_limits(&self) -> Result<()> {
        // [[[cog rust.checks(SVM) ]]]
        if self.task.uses_c() {
            ensure_within("C", self.c, |x| x > 0.0, "above 0")?;
        }
        if self.task.uses_nu() {
            ensure_within("nu", self.nu, |x| x > 0.0 && x <= 1.0, "above 0 and at most 1")?;
        }
        if self.task == Task::EpsilonSvr {
            ensure_within("epsilon", self.epsilon, |x| x.is_finite() && x >= 0.0, "finite and not negative")?;
        }
        ensure_within("the tolerance", self.tolerance, |x| x.is_finite() && x > 0.0, "finite and above 0")?;
        if let Some(max_iterations) = self.max_iterations {
            ensure_within("the iteration limit", max_iterations, |x| x > 0, "above 0")?;
        }
        if self.bias == Bias::Regularised {
            ensure_within("the bias scale", self.bias_scale, |x| x.is_finite() && x > 0.0, "finite and above 0")?;
        }
        // [[[end]]]
        Ok(())
    }

    /// Whether training goes by the weight vector rather than by SMO.
    pub(super) fn uses_linear_solver(&self) -> bool {
        self.kernel == KernelKind::Linear && matches!(self.task, Task::CSvc | Task::EpsilonSvr)
    }

    pub(super) fn kernel_with(&self, default_gamma: f64) -> Kernel {
        Kernel { kind: self.kernel, gamma: self.gamma.unwrap_or(default_gamma), degree: self.degree, coef0: self.coef0 }
    }
}
