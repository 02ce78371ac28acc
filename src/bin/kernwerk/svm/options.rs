//! The flags of `svm-train` that describe the model and the solver.

use clap::{ArgAction, Args};
use kernwerk::svm::{KernelKind, Multiclass, Params, Task};

use super::values::{megabytes, number, numbered, switch, whole_from};
use crate::invocation::Failure;

#[derive(Args)]
pub struct Options {
    /// 0 C-SVC, 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR
    #[arg(short = 's', value_name = "TASK", default_value = "0", value_parser = numbered::<Task>)]
    task: Task,
    /// 0 linear, 1 polynomial, 2 RBF, 3 sigmoid, 4 precomputed, 5 Chi2, 6 NChi2, 7 ExpChi2
    #[arg(short = 't', value_name = "KERNEL", default_value = "2", value_parser = numbered::<KernelKind>)]
    kernel: KernelKind,
    /// Degree of the polynomial kernel
    #[arg(short, default_value_t = 3, value_parser = whole_from::<0>)]
    degree: u32,
    /// Gamma of the polynomial, RBF, sigmoid and ExpChi2 kernels [default: 1 / features]
    #[arg(short, allow_hyphen_values = true, value_parser = number)]
    gamma: Option<f64>,
    /// Constant term of the polynomial and sigmoid kernels
    #[arg(short = 'r', default_value_t = 0.0, allow_hyphen_values = true, value_parser = number)]
    coef0: f64,
    /// Cost of an error, for C-SVC and regression; inf allows none
    #[arg(short, default_value_t = 1.0, allow_hyphen_values = true, value_parser = number)]
    c: f64,
    /// Nu of nu-SVC, one-class and nu-SVR
    #[arg(short, default_value_t = 0.5, allow_hyphen_values = true, value_parser = number)]
    nu: f64,
    /// Half the width of the tube in which epsilon-SVR counts no error
    #[arg(short = 'p', default_value_t = 0.1, allow_hyphen_values = true, value_parser = number)]
    epsilon: f64,
    /// Cap on the cache of kernel rows [default: by the free memory]
    #[arg(short = 'm', value_name = "MEGABYTES", value_parser = megabytes)]
    cache_bytes: Option<u64>,
    /// Stop when no multiplier breaks the optimality conditions by more than this
    #[arg(short = 'e', default_value_t = 0.001, allow_hyphen_values = true, value_parser = number)]
    tolerance: f64,
    /// Set aside the multipliers that stay at a bound
    #[arg(short = 'h', value_name = "0|1", default_value = "1", value_parser = switch, action = ArgAction::Set)]
    shrinking: bool,
    /// Fit probability estimates
    #[arg(short = 'b', value_name = "0|1", default_value = "0", value_parser = switch, action = ArgAction::Set)]
    probability: bool,
    /// Multiply C by WEIGHT for one class, as in -w1 5 or -w-1 0.2
    #[arg(short = 'w', num_args = 2, value_names = ["LABEL", "WEIGHT"], allow_hyphen_values = true, value_parser = number)]
    class_weights: Vec<f64>,
    /// Train each class against all others, in place of each pair of classes
    #[arg(long)]
    one_against_rest: bool,
    /// Stop each problem after about N steps, with a warning
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_iterations: Option<u64>,
    /// Seed of the folds for -v and -b; 1 gives LIBSVM's folds
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

impl Options {
    pub fn params(&self) -> Result<Params, Failure> {
        let mut params = Params::default();
        params.task = self.task;
        params.kernel = self.kernel;
        params.degree = self.degree;
        params.gamma = self.gamma.filter(|&gamma| gamma != 0.0);
        params.coef0 = self.coef0;
        params.c = self.c;
        params.nu = self.nu;
        params.epsilon = self.epsilon;
        params.cache_bytes = self.cache_bytes;
        params.tolerance = self.tolerance;
        params.shrinking = self.shrinking;
        params.probability = self.probability;
        params.max_iterations = self.max_iterations;
        params.seed = self.seed;
        if self.one_against_rest {
            params.multiclass = Multiclass::OneAgainstRest;
        }
        for &[label, weight] in self.class_weights.as_chunks().0 {
            if f64::from(label as i32) != label {
                return Err(Failure::Usage(format!("-w{label}: a class label is a whole number of 32 bits")));
            }
            params.class_weights.push((label as i32, weight));
        }
        params.check()?;
        Ok(params)
    }
}
