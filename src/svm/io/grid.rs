//! The axes of a grid search, as LIBSVM's grid.py takes them.

use std::str::FromStr;

use crate::{
    Error, Result,
    error::{ensure, error},
    svm::{Params, Task},
};

/// Maximum number of steps along one axis.
const MAX_STEPS: f64 = 1000.0;

/// Powers of two, by their exponents. It is written `FROM,TO,STEP`.
#[derive(Clone, Copy)]
pub struct PowersOfTwo {
    from: f64,
    to: f64,
    step: f64,
}

impl PowersOfTwo {
    const DEFAULT_C: Self = Self { from: -5.0, to: 15.0, step: 2.0 };
    const DEFAULT_GAMMA: Self = Self { from: -15.0, to: 3.0, step: 2.0 };

    fn values(self) -> Vec<f64> {
        // A step such as 0.1 is inexact, and must still reach the end.
        const ROUNDING_SLACK: f64 = 1e-9;
        let steps = ((self.to - self.from) / self.step + ROUNDING_SLACK) as u32;
        (0..=steps).map(|step| (self.from + f64::from(step) * self.step).exp2()).collect()
    }
}

impl FromStr for PowersOfTwo {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        let Ok(&[from, to, step]) = numbers.as_deref() else {
            return Err(error!(InvalidArgument, "expected three numbers, such as -5,15,2"));
        };
        let steps = (to - from) / step;
        ensure!(
            step.is_finite() && (0.0..=MAX_STEPS).contains(&steps),
            InvalidArgument,
            "STEP must lead from FROM to TO in at most {MAX_STEPS} steps"
        );
        Ok(Self { from, to, step })
    }
}

/// What a search varies. A parameter without an axis keeps its value.
#[derive(Clone, Copy)]
pub struct Grid {
    pub c: Option<PowersOfTwo>,
    pub gamma: Option<PowersOfTwo>,
}

impl Grid {
    /// Adds grid.py's default axis for each parameter that has none and that the task and the kernel use. That of C suits
    /// labels of about 1, and moves with their `label_scale`.
    pub fn add_default_axes(&mut self, params: &Params, label_scale: f64) {
        let uses_c = !matches!(params.task, Task::NuSvc | Task::OneClass);
        if uses_c {
            let PowersOfTwo { from, to, step } = PowersOfTwo::DEFAULT_C;
            let shift = label_scale.log2().round();
            self.c.get_or_insert(PowersOfTwo { from: from + shift, to: to + shift, step });
        }
        if params.kernel.uses_gamma() {
            self.gamma.get_or_insert(PowersOfTwo::DEFAULT_GAMMA);
        }
    }

    pub fn c_values(&self) -> Vec<f64> {
        self.c.map(PowersOfTwo::values).unwrap_or_default()
    }

    pub fn gamma_values(&self) -> Vec<f64> {
        self.gamma.map(PowersOfTwo::values).unwrap_or_default()
    }
}
