//! A model's decision functions as sums over ranges of its support vectors.

use super::{
    model::{Model, ModelParts},
    multiclass::BinaryProblem,
    params::Multiclass,
};
use crate::{Result, runtime::memory};

/// Consecutive support vectors, and where their coefficients start.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct VectorRange {
    pub first_coefficient: u64,
    pub first_vector: u32,
    pub count: u32,
}

impl VectorRange {
    /// Its part of all `coefficients`.
    #[inline(always)]
    pub fn coefficients(self, coefficients: &[f64]) -> &[f64] {
        &coefficients[self.first_coefficient as usize..][..self.count as usize]
    }

    /// Its part of something that has an element for each support vector.
    #[inline(always)]
    pub fn select<T>(self, by_vector: &[T]) -> &[T] {
        &by_vector[self.first_vector as usize..][..self.count as usize]
    }
}

/// It shares the model's coefficients, which with many classes are most of its size.
#[derive(Clone)]
pub(super) struct Functions {
    model: Model,
    /// The first support vector of each class, and then their number.
    class_starts: Vec<u32>,
}

impl Functions {
    pub fn of(model: &Model) -> Result<Self> {
        let class_sizes = &model.parts().class_sizes;
        let mut class_starts = memory::zeroed::<u32>(class_sizes.len() + 1)?;
        for (class, &size) in class_sizes.iter().enumerate() {
            class_starts[class + 1] = class_starts[class].wrapping_add(size as u32);
        }
        Ok(Self { model: model.clone(), class_starts })
    }

    pub fn parts(&self) -> &ModelParts {
        self.model.parts()
    }

    pub fn count(&self) -> usize {
        self.model.decision_count()
    }

    /// The number of classes, if pairs of more than two vote on the label.
    pub fn voting_classes(&self) -> Option<usize> {
        let parts = self.parts();
        (self.count() > 1 && parts.multiclass == Multiclass::OneAgainstOne).then_some(parts.labels.len())
    }

    /// The binary problem of each function from `first` on. A model's only function counts as one against the rest.
    pub fn problems_from(&self, first: usize) -> impl Iterator<Item = BinaryProblem> + Clone + use<> {
        match self.voting_classes() {
            Some(classes) => Multiclass::OneAgainstOne.binary_problems_from(first, classes),
            None => Multiclass::OneAgainstRest.binary_problems_from(first, self.count()),
        }
    }

    /// The vectors that a function sums over: those of its two classes, or all of them and an empty range.
    #[inline(always)]
    pub fn ranges_of(&self, problem: BinaryProblem) -> [VectorRange; 2] {
        let vector_count = self.parts().vectors.rows();
        let range = |class: usize, first_vector: u32, end: u32| VectorRange {
            first_coefficient: (problem.coefficient_row(class) * vector_count) as u64 + u64::from(first_vector),
            first_vector,
            count: end - first_vector,
        };
        let of_class = |class: usize| range(class, self.class_starts[class], self.class_starts[class + 1]);
        match problem {
            BinaryProblem::Pair { positive, negative } => [of_class(positive), of_class(negative)],
            BinaryProblem::AgainstRest { positive } => {
                [range(positive, 0, vector_count as u32), VectorRange::default()]
            }
        }
    }

    /// Each vector that a function sums over, with its coefficient.
    pub fn terms(&self, problem: BinaryProblem) -> impl Iterator<Item = (usize, f64)> + Clone + Sync {
        let coefficients = &self.parts().coefficients;
        let ranges = self.ranges_of(problem).into_iter();
        ranges.flat_map(|range| (range.first_vector as usize..).zip(range.coefficients(coefficients).iter().copied()))
    }

    /// The class of a support vector. It is 0 in a model without classes.
    pub fn class_of(&self, vector: u32) -> usize {
        self.class_starts.partition_point(|&start| start <= vector) - 1
    }
}
