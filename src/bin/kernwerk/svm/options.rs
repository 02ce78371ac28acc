//! The flags of `svm-train` that describe the model and the solver.

use clap::{
    Args,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};
use kernwerk::svm::{Bias, KernelKind, Loss, Multiclass, Params, Pipeline, Task};

use super::values::{megabytes, number, numbered, switch, whole_from};
use crate::invocation::Failure;

#[derive(Args)]
pub struct Options {
    // [[[cog command.flags(SVM.only("task")) ]]]
    /// 0 C-SVC, 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR
    #[arg(short = 's', value_name = "TASK", default_value = "0")]
    #[arg(value_parser = numbered::<Task>)]
    task: Task,
    // [[[end]]]
    /// 0 linear, 1 polynomial, 2 RBF, 3 sigmoid, 4 precomputed, 5 Chi2, 6 NChi2, 7 ExpChi2
    #[arg(short = 't', value_name = "KERNEL", default_value = "2", value_parser = numbered::<KernelKind>)]
    kernel: KernelKind,
    /// Degree of the polynomial kernel
    #[arg(short, default_value_t = Params::default().degree, value_parser = whole_from::<0>)]
    degree: u32,
    /// Gamma of the polynomial, RBF, sigmoid and ExpChi2 kernels [default: 1 / features; for a table, also over their variance]
    #[arg(short, allow_hyphen_values = true, value_parser = number)]
    gamma: Option<f64>,
    /// Constant term of the polynomial and sigmoid kernels
    #[arg(short = 'r', default_value_t = Params::default().coef0, allow_hyphen_values = true, value_parser = number)]
    coef0: f64,
    // [[[cog command.flags(SVM.span("c")) ]]]
    /// Cost of an error, for C-SVC and regression; inf allows none
    #[arg(short = 'c', default_value = "1")]
    #[arg(value_parser = number, allow_hyphen_values = true)]
    c: f64,
    /// Nu of nu-SVC, one-class and nu-SVR. It must be above 0 and at most 1.
    #[arg(short = 'n', default_value = "0.5")]
    #[arg(value_parser = number, allow_hyphen_values = true)]
    nu: f64,
    /// Half the width of the tube in which epsilon-SVR counts no error. It must be finite and not negative.
    #[arg(short = 'p', default_value = "0.1")]
    #[arg(value_parser = number, allow_hyphen_values = true)]
    epsilon: f64,
    /// The violation of the optimality conditions at which training stops. It must be finite and above 0.
    #[arg(short = 'e', default_value = "0.001")]
    #[arg(value_parser = number, allow_hyphen_values = true)]
    tolerance: f64,
    /// Whether the CPU solver sets aside the multipliers that stay at a bound.
    #[arg(short = 'h', value_name = "0|1", default_value = "1")]
    #[arg(value_parser = switch, action = clap::ArgAction::Set)]
    shrinking: bool,
    /// Whether to fit probability estimates.
    #[arg(short = 'b', value_name = "0|1", default_value = "0")]
    #[arg(value_parser = switch, action = clap::ArgAction::Set)]
    probability: bool,
    /// Maximum size of the GPU's kernel cache. The CPU keeps no such cache. With none, the free memory decides.
    #[arg(short = 'm', value_name = "MEGABYTES")]
    #[arg(value_parser = megabytes)]
    cache_bytes: Option<u64>,
    /// Approximate limit on the iterations of each dual problem; the linear solver counts passes. Reaching it
    /// gives a warning. With none, a generous limit applies.
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_iterations: Option<u64>,
    /// Seed of the folds of cross-validation and of probability estimates. 1 gives LIBSVM's folds on Linux.
    #[arg(long, value_name = "S", default_value = "1")]
    seed: u64,
    /// How the cost of an error grows with its size. The squared hinge needs the linear kernel, and C-SVC or
    /// epsilon-SVR.
    #[arg(long, default_value = "hinge")]
    #[arg(value_parser = loss_by_name())]
    loss: Loss,
    /// How the constant term is fitted. All but a free one need the linear kernel, and C-SVC or epsilon-SVR.
    #[arg(long, default_value = "free")]
    #[arg(value_parser = bias_by_name())]
    bias: Bias,
    /// The value of the constant feature whose weight gives a regularised bias: LIBLINEAR's -B. It must be
    /// finite and above 0.
    #[arg(long, value_name = "B", default_value = "1")]
    #[arg(value_parser = number)]
    bias_scale: f64,
    /// Whether the model's classes are in the order of their labels, not of their first rows. The earlier class
    /// wins a tied vote.
    #[arg(long, value_name = "0|1", default_value = "0")]
    #[arg(value_parser = switch, action = clap::ArgAction::Set)]
    sort_classes: bool,
    // [[[end]]]
    /// Multiply C by WEIGHT for one class, as in -w1 5, -w-1 0.2 or, for a table, -w yes 5
    #[arg(short = 'w', num_args = 2, value_names = ["LABEL", "WEIGHT"], allow_hyphen_values = true)]
    class_weights: Vec<String>,
    /// Train each class against all others, in place of each pair of classes
    #[arg(long)]
    one_against_rest: bool,
}

fn loss_by_name() -> impl TypedValueParser<Value = Loss> {
    PossibleValuesParser::new(["hinge", "squared-hinge"])
        .map(|name| if name == "hinge" { Loss::Hinge } else { Loss::SquaredHinge })
}

fn bias_by_name() -> impl TypedValueParser<Value = Bias> {
    let regularised = PossibleValue::new("regularised").alias("regularized");
    PossibleValuesParser::new([PossibleValue::new("free"), regularised, PossibleValue::new("absent")]).map(|name| {
        match name.as_str() {
            "free" => Bias::Free,
            "absent" => Bias::Absent,
            _ => Bias::Regularised,
        }
    })
}

impl Options {
    /// All but the class weights, whose labels depend on the input.
    pub fn params(&self) -> Result<Params, Failure> {
        let mut params = Params::default();
        // [[[cog command.to_params(SVM) ]]]
        params.task = self.task;
        params.c = self.c;
        params.nu = self.nu;
        params.epsilon = self.epsilon;
        params.tolerance = self.tolerance;
        params.shrinking = self.shrinking;
        params.probability = self.probability;
        params.cache_bytes = self.cache_bytes;
        params.max_iterations = self.max_iterations;
        params.seed = self.seed;
        params.loss = self.loss;
        params.bias = self.bias;
        params.bias_scale = self.bias_scale;
        params.sort_classes = self.sort_classes;
        // [[[end]]]
        params.kernel = self.kernel;
        params.degree = self.degree;
        params.gamma = self.gamma.filter(|&gamma| gamma != 0.0);
        params.coef0 = self.coef0;
        if self.one_against_rest {
            params.multiclass = Multiclass::OneAgainstRest;
        }
        params.check()?;
        Ok(params)
    }

    pub fn class_weights_by_label(&self) -> Result<Vec<(i32, f64)>, Failure> {
        let label_of =
            |text: &str| number(text).ok().filter(|&label| f64::from(label as i32) == label).map(|label| label as i32);
        self.class_weights(label_of, "a class label is a whole number of 32 bits")
    }

    pub fn class_weights_by_name(&self, pipeline: &Pipeline<'_>) -> Result<Vec<(i32, f64)>, Failure> {
        self.class_weights(|name| pipeline.label_of(name), "the table has no such class")
    }

    fn class_weights(&self, label_of: impl Fn(&str) -> Option<i32>, refusal: &str) -> Result<Vec<(i32, f64)>, Failure> {
        let pair = |[label, weight]: &[String; 2]| {
            let fault = |cause: &str| Failure::Usage(format!("-w{label}: {cause}"));
            Ok((label_of(label).ok_or_else(|| fault(refusal))?, number(weight).map_err(fault)?))
        };
        self.class_weights.as_chunks().0.iter().map(pair).collect()
    }
}
