//! A field by the book, a cell at a time, with flushing spelled out.

use kernwerk::field::{Direction, Edges, Field, Options};

use crate::support::{Backend, Random};

const AROUND: [(isize, isize); 8] = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];

#[derive(Clone)]
pub struct Model {
    width: isize,
    height: isize,
    edges: Edges,
    neighbours: u32,
    walls: bool,
    pub cells: Vec<f32>,
}

/// Rounds to 24 bits, and makes what is then below the least normal number zero.
fn round(exact: f64) -> f32 {
    let scaled = (exact * 1024.0) as f32;
    if scaled.abs() < 1024.0 * f32::MIN_POSITIVE { 0.0 } else { scaled / 1024.0 }
}

impl Model {
    pub fn random(
        width: usize,
        height: usize,
        edges: Edges,
        neighbours: u32,
        walls: bool,
        scale: f64,
        random: &mut Random,
    ) -> Self {
        let cell = |_| {
            if scale > 0.0 && random.below(9) == 0 && (walls || scale > 1.0) {
                -1.0
            } else {
                (scale * random.unit()) as f32
            }
        };
        Self {
            width: width as isize,
            height: height as isize,
            edges,
            neighbours,
            walls,
            cells: (0..width * height).map(cell).collect(),
        }
    }

    pub fn options(&self) -> Options {
        Options::new(self.width as usize, self.height as usize)
            .edges(self.edges)
            .neighbours(self.neighbours)
            .walls(self.walls)
    }

    pub fn field(&self, backend: Backend) -> Field {
        let mut field = Field::new(&self.options(), &backend.run().threads(3)).unwrap();
        field.write(&self.cells).unwrap();
        field
    }

    fn inside(&self, cell: usize, (dx, dy): (isize, isize)) -> Option<f32> {
        let (x, y) = (cell as isize % self.width + dx, cell as isize / self.width + dy);
        let is_there = self.edges == Edges::Torus || ((0..self.width).contains(&x) && (0..self.height).contains(&y));
        is_there.then(|| self.cells[(y.rem_euclid(self.height) * self.width + x.rem_euclid(self.width)) as usize])
    }

    /// By the edge rule, with 0 for a wall.
    fn neighbour(&self, cell: usize, (dx, dy): (isize, isize)) -> f64 {
        let value = self.inside(cell, (dx, dy)).unwrap_or_else(|| match self.edges {
            Edges::Clamp => self
                .inside(cell, (dx, 0))
                .filter(|_| dx != 0)
                .or(self.inside(cell, (0, dy)))
                .unwrap_or(self.cells[cell]),
            Edges::Keep => self.cells[cell],
            _ => 0.0,
        });
        if self.walls && value == -1.0 { 0.0 } else { value.into() }
    }

    pub fn step(&mut self, [diffusion, evaporation]: [f32; 2]) {
        let given = |value: f64| f64::from(round(f64::from(round(value)) * f64::from(diffusion)));
        let next = |(cell, &value): (usize, &f32)| {
            let steps = AROUND.into_iter().step_by(8 / self.neighbours as usize);
            let shares = steps.map(|step| round(given(self.neighbour(cell, step)) / f64::from(self.neighbours)));
            let received = shares.fold(0.0, |sum, share| round((sum + share).into()));
            let total = round((round(f64::from(round(value.into())) - given(value.into())) + received).into());
            let left = round(f64::from((-1024.0 * total).mul_add(evaporation, 1024.0 * total)) / 1024.0);
            if self.walls && value == -1.0 { value } else { left }
        };
        self.cells = self.cells.iter().enumerate().map(next).collect();
    }

    pub fn direction(&self, kind: Direction, cell: usize) -> i32 {
        if kind == Direction::Sobel {
            let slope = |along: fn((isize, isize)) -> isize| -> f64 {
                let side = |sign| {
                    AROUND
                        .into_iter()
                        .filter(|&step| along(step) == sign)
                        .map(|step| (3 - step.0.abs() - step.1.abs()) as f64 * self.neighbour(cell, step))
                        .sum::<f64>()
                };
                side(1) - side(-1)
            };
            return slope(|step| step.1).atan2(slope(|step| step.0)).to_degrees() as i32;
        }
        let sign = if kind == Direction::Maximum { -1.0 } else { 1.0 };
        let open = (0..8)
            .filter_map(|k| Some((sign * self.inside(cell, AROUND[k]).filter(|&value| value != -1.0)?, 45 * k as i32)));
        open.min_by(|left, right| left.partial_cmp(right).unwrap()).map_or(0, |best| best.1)
    }

    pub fn window(&self, cell: usize, radius: isize) -> Vec<f64> {
        let steps = (-radius..=radius).flat_map(|dy| (-radius..=radius).map(move |dx| (dx, dy)));
        steps.filter_map(|step| self.inside(cell, step)).filter(|&value| value != -1.0).map(f64::from).collect()
    }
}
