//! Finds the direction of a Newton step: by conjugate gradients or by factorising the Hessian, whichever is quicker.
//!
//! The choice goes by estimates and counts, never by a clock, so that it is repeatable.

use super::{
    algebra::{LinearAlgebra, add_multiple, dot},
    hessian::Hessian,
    lagrangian::Lagrangian,
};
use crate::{Result, runtime::memory};

/// Conjugate gradients stop when the residual has fallen to this share.
const RESIDUAL_SHARE: f64 = 0.1;
/// After this many iterations their direction is taken as it is.
const MAX_ITERATIONS: usize = 1000;

pub(super) struct NewtonSystem<'a> {
    algebra: LinearAlgebra<'a>,
    /// How many iterations of conjugate gradients the next system is likely to take.
    expected_iterations: usize,
}

impl<'a> NewtonSystem<'a> {
    pub fn new(algebra: LinearAlgebra<'a>) -> Self {
        Self { algebra, expected_iterations: 8 }
    }

    /// About the direction d with `H d = -gradient`. H is the identity, but with `bias_curvature` as its last element,
    /// plus the part of the free points.
    pub fn solve(
        &mut self,
        lagrangian: &mut dyn Lagrangian,
        free_count: usize,
        bias_curvature: f64,
        gradient: &[f64],
    ) -> Result<Vec<f64>> {
        let factorising_seconds = Hessian::seconds(self.algebra.rows, free_count);
        let affordable_iterations = (factorising_seconds / lagrangian.product_seconds(free_count)) as usize;

        if affordable_iterations > self.expected_iterations || free_count == 0 {
            let max_iterations = affordable_iterations.clamp(1, MAX_ITERATIONS);
            let (direction, iterations) = self.iterate(lagrangian, bias_curvature, gradient, max_iterations)?;
            if iterations < max_iterations || factorising_seconds.is_infinite() || free_count == 0 {
                self.expected_iterations = self.expected_iterations.max(iterations);
                return Ok(direction);
            }
            self.expected_iterations = affordable_iterations.saturating_mul(2);
        }
        Hessian::new(self.algebra, lagrangian.free_terms()?, bias_curvature)?.direction(gradient, self.algebra.workers)
    }

    /// Preconditioned conjugate gradients. Returns the direction and the number of iterations.
    fn iterate(
        &self,
        lagrangian: &mut dyn Lagrangian,
        bias_curvature: f64,
        gradient: &[f64],
        max_iterations: usize,
    ) -> Result<(Vec<f64>, usize)> {
        let bias = self.algebra.rows.columns;

        // The diagonal itself would spread out the many eigenvalues of 1. Its root takes half as many iterations.
        let mut preconditioner = memory::filled(gradient.len(), 1.0)?;
        preconditioner[bias] = bias_curvature;
        lagrangian.add_hessian_diagonal(&mut preconditioner)?;
        for element in &mut preconditioner {
            *element = 1.0 / element.sqrt().max(f64::EPSILON);
        }

        let mut direction = self.algebra.zeros()?;
        let mut residual = memory::collect(gradient.iter().map(|element| -element))?;
        let mut search = self.algebra.zeros()?;
        let mut product = self.algebra.zeros()?;
        let mut first_size = 0.0;
        let mut last_size = f64::INFINITY;
        for iteration in 0..max_iterations {
            self.algebra.workers.poll()?;
            for ((scaled, residual), factor) in product.iter_mut().zip(&residual).zip(&preconditioner) {
                *scaled = residual * factor;
            }
            let size = dot(&residual, &product);
            if iteration == 0 {
                first_size = size;
            }
            if size <= RESIDUAL_SHARE.powi(2) * first_size {
                return Ok((direction, iteration));
            }

            let kept_share = size / std::mem::replace(&mut last_size, size);
            for (search, product) in search.iter_mut().zip(&mut product) {
                *search = *product + kept_share * *search;
                *product = *search;
            }
            product[bias] *= bias_curvature;
            lagrangian.add_hessian_product(&search, &mut product)?;

            let length = size / dot(&search, &product);
            if !length.is_normal() {
                return Ok((direction, iteration));
            }
            add_multiple(&search, length, &mut direction);
            add_multiple(&product, -length, &mut residual);
        }
        Ok((direction, max_iterations))
    }
}
