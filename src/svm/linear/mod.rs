//! The solver for C-SVC and epsilon-SVR with the linear kernel. It keeps the weight vector, so a step costs a pass
//! over the non-zeros and no kernel values.
//!
//! 1. `problem.rs` states the dual problem, with one signed coefficient for each row.
//! 2. `trainer.rs` gives each problem to the host's threads or, if it is large, to the GPU.
//! 3. On the host, rows with many columns go through dual coordinate descent (`descent.rs`), which mostly ends the job.
//!    Where few coefficients are free, `smo.rs` tries to end it, on a copy of the rows (`own_rows.rs`).
//! 4. Other problems, and those that these are slow on, go to an augmented Lagrangian method (`newton.rs`). Its steps
//!    solve a linear system (`newton_system.rs`) by conjugate gradients or with `hessian.rs`. Its passes over the rows
//!    are a back end's (`lagrangian.rs`).
//! 5. `assessment.rs` checks the outcome of each method against the rows, and finds rho and the objective.
//!
//! `algebra.rs` has the host's products of rows and vectors. No result depends on the number of threads.

mod algebra;
mod assessment;
mod descent;
mod hessian;
mod lagrangian;
mod newton;
mod newton_system;
mod own_rows;
mod problem;
mod smo;
mod trainer;

pub(super) use algebra::{LinearAlgebra, Term};
pub(super) use lagrangian::{Lagrangian, Movement, Slope};
pub(super) use newton::Scales;
pub(super) use problem::{LinearProblem, LinearSolution, Point, soft_threshold};
pub(super) use trainer::{LinearRows, LinearTrainer};
