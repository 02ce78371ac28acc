//! streamcluster with no short cuts: every distance is computed when the method asks for it.

use std::fmt::Write;

#[derive(Clone)]
struct Point {
    row: usize,
    weight: f32,
    centre: usize,
    cost: f32,
}

struct Search<'a> {
    state: &'a mut u64,
    rows: &'a mut [Vec<f32>],
    points: &'a mut [Point],
    is_centre: Vec<bool>,
    k: usize,
}

fn effort(k: usize) -> f64 {
    3.0 * k as f64 * (k as f64).ln()
}

impl Search<'_> {
    fn draw(&mut self) -> usize {
        *self.state = self.state.wrapping_mul(0x5DEECE66D).wrapping_add(11) % (1 << 48);
        (*self.state >> 17) as usize
    }

    fn fraction(&mut self) -> f32 {
        self.draw() as f32 / 2f32.powi(31)
    }

    fn costs_at(&self, centre: usize) -> Vec<f32> {
        let centre = &self.rows[self.points[centre].row];
        let distance = |row: &[f32]| row.iter().zip(centre).fold(0.0, |sum, (a, b)| sum + (a - b) * (a - b));
        self.points.iter().map(|point| distance(&self.rows[point.row]) * point.weight).collect()
    }

    fn shuffle(&mut self) {
        for index in 0..self.points.len() - 1 {
            let other = index + self.draw() % (self.points.len() - index);
            self.points.swap(index, other);
        }
    }

    fn speedy(&mut self, z: f32) -> f32 {
        self.k = 0;
        for index in 0..self.points.len() {
            if index == 0 || self.fraction() < self.points[index].cost / z {
                self.k += 1;
                for (cost, point) in self.costs_at(index).into_iter().zip(&mut *self.points) {
                    if index == 0 || cost < point.cost {
                        (point.centre, point.cost) = (index, cost);
                    }
                }
            }
        }
        (f64::from(z * self.k as f32) + self.points.iter().map(|point| f64::from(point.cost)).sum::<f64>()) as f32
    }

    fn gain(&mut self, candidate: usize, z: f64) -> f64 {
        let costs = self.costs_at(candidate);
        let (mut savings, mut refunds) = (0.0, vec![z; costs.len()]);
        for (point, &cost) in self.points.iter().zip(&costs) {
            match cost < point.cost {
                true => savings += f64::from(cost - point.cost),
                false => refunds[point.centre] += f64::from(point.cost - cost),
            }
        }
        let closing: Vec<usize> = (0..costs.len()).filter(|&at| self.is_centre[at] && refunds[at] > 0.0).collect();
        let change = z + (savings - closing.iter().map(|&at| refunds[at]).sum::<f64>());
        if change >= 0.0 {
            return 0.0;
        }
        for (point, cost) in self.points.iter_mut().zip(costs) {
            if cost < point.cost || closing.contains(&point.centre) {
                (point.centre, point.cost) = (candidate, cost);
            }
        }
        closing.iter().for_each(|&at| self.is_centre[at] = false);
        self.is_centre[candidate] = true;
        self.k = self.k + 1 - closing.len();
        -change
    }

    fn improve(&mut self, candidates: &mut [usize], z: f64, mut cost: f64, k_max: usize, tolerance: f32) -> f64 {
        let mut change = cost;
        while change / cost > tolerance.into() {
            for index in 0..candidates.len() {
                let other = index + self.draw() % (candidates.len() - index);
                candidates.swap(index, other);
            }
            let tries = candidates.iter().cycle().take(effort(k_max) as usize);
            change = tries.map(|&candidate| self.gain(candidate, (z as f32).into())).sum();
            cost -= change;
        }
        (cost as f32).into()
    }

    fn candidates(&mut self, k_min: usize) -> Vec<usize> {
        let count = self.points.len();
        if count as f64 <= effort(k_min) {
            return (0..count).collect();
        }
        let mut sums: Vec<f32> = Vec::new();
        self.points.iter().for_each(|point| sums.push(sums.last().unwrap_or(&0.0) + point.weight));
        let mut draw = || {
            let target = self.fraction() * sums[count - 1];
            sums.iter().position(|&sum| sum > target).unwrap_or(count - 1)
        };
        (0..effort(k_min) as usize).map(|_| draw()).collect()
    }

    fn find_centres(&mut self, k_min: usize, k_max: usize) {
        if self.points.len() <= k_max {
            return self.points.iter_mut().enumerate().for_each(|(index, point)| point.centre = index);
        }
        let (mut low, mut high) = (0.0, self.costs_at(0).into_iter().map(f64::from).sum::<f64>());
        let mut z = high / 2.0;
        self.shuffle();
        let mut cost = f64::from(self.speedy(z as f32));
        if self.k < k_min {
            cost = self.speedy(z as f32).into();
        }
        while self.k < k_min {
            (high, z) = (z, z / 2.0);
            self.shuffle();
            cost = self.speedy(z as f32).into();
        }
        let mut candidates = self.candidates(k_min);
        self.points.iter().for_each(|point| self.is_centre[point.centre] = true);
        loop {
            cost = self.improve(&mut candidates, z, cost, k_max, 0.1);
            let is_near = (0.9 * k_min as f64..=1.1 * k_max as f64).contains(&(self.k as f64));
            if is_near || (k_min - 2..=k_max + 2).contains(&self.k) {
                cost = self.improve(&mut candidates, z, cost, k_max, 0.001);
            }
            if self.k > k_max {
                (low, z) = (z, (high + z) / 2.0);
                cost += (z - low) * self.k as f64;
            } else if self.k < k_min {
                (high, z) = (z, (low + z) / 2.0);
                cost += (z - high) * self.k as f64;
            }
            if (k_min..=k_max).contains(&self.k) || low >= 0.999 * high {
                return;
            }
        }
    }
}

/// Searches, moves the centres to their means, and returns their positions.
fn centres_of(state: &mut u64, rows: &mut [Vec<f32>], points: &mut [Point], k_min: usize, k_max: usize) -> Vec<usize> {
    let mut search = Search { state, rows, is_centre: vec![false; points.len()], points, k: 0 };
    search.find_centres(k_min, k_max);
    for index in 0..points.len() {
        let Point { row, weight, centre, .. } = points[index];
        if centre != index {
            points[centre].weight += weight;
            let (share, joiner) = (weight / points[centre].weight, rows[row].clone());
            for (mean, value) in rows[points[centre].row].iter_mut().zip(joiner) {
                *mean = (f64::from(*mean) * (1.0 - f64::from(share))) as f32 + value * share;
            }
        }
    }
    (0..points.len()).filter(|&at| points.iter().any(|point| point.centre == at)).collect()
}

/// The output file for `values`, with the seed 1. `k_min` is at least 2.
pub fn output(values: &[f32], dim: usize, chunk_rows: usize, k_min: usize, k_max: usize) -> String {
    let mut state = 0x1330E;
    let mut points: Vec<Point> = (0..chunk_rows).map(|row| Point { row, weight: 1.0, centre: 0, cost: 0.0 }).collect();
    let (mut kept, mut kept_rows, mut ids) = (Vec::new(), Vec::new(), Vec::new());
    for (chunk, values) in values.chunks(chunk_rows * dim).enumerate() {
        let mut rows: Vec<Vec<f32>> = values.chunks(dim).map(<[f32]>::to_vec).collect();
        points.retain(|point| point.row < rows.len());
        points.iter_mut().for_each(|point| point.weight = 1.0);
        for at in centres_of(&mut state, &mut rows, &mut points, k_min, k_max) {
            kept.push(Point { row: kept.len(), ..points[at] });
            kept_rows.push(rows[points[at].row].clone());
            ids.push(chunk * chunk_rows + at);
        }
    }
    let mut text = String::new();
    for at in centres_of(&mut state, &mut kept_rows, &mut kept, k_min, k_max) {
        let coordinates =
            kept_rows[kept[at].row].iter().fold(String::new(), |line, value| line + &format!("{value:.6} "));
        write!(text, "{}\n{:.6}\n{coordinates}\n\n", ids[at], kept[at].weight).unwrap();
    }
    text
}
