//! The steps of Lloyd's iteration on a GPU. The kernels of the update step are in `kernels/cluster/lloyd.cu`.
//!
//! Rows stay on the card if they fit. Otherwise each assignment step uploads them again, a part at a time.

use super::{
    Output,
    kernels::{
        FixedPoint, LLOYD_THREADS, MoveCentresArguments, Results, Selection, Shift, Sums, UpdateSumsArguments,
        lloyd::{MOVE_CENTRES, UPDATE_SUMS},
    },
    nearest::{Query, Search},
    parts::{Cut, Parts},
    rows::{DeviceRows, DeviceVectors},
    upload_weights,
};
use crate::{
    Result,
    cluster::{
        backend::{KmeansBackend, Nearest},
        distance::Distance,
        kmeans::word_count,
        points::Points,
        progress::Tracked,
        rows::{Dataset, Rows},
    },
    runtime::{
        Gpu, Polled,
        cuda::{DevicePointer, Launch, Scratch},
        memory,
    },
};

/// Sums are replicated up to this size, so that the rows of few clusters do not queue for the same words.
const MAX_REPLICATED_WORDS: usize = 1 << 17;
const MAX_REPLICAS: usize = 64;
/// A row's label, summed label, distance, weight, and place in a sample.
const STATE_BYTES_PER_ROW: usize = 3 * size_of::<u32>() + size_of::<f32>() + size_of::<f64>();

pub(crate) struct CudaKmeans {
    /// All the loaded rows, if `is_resident`.
    rows: DeviceRows,
    is_resident: bool,
    parts: Parts,
    cut: Cut,
    /// Whether the latest part is all of the selection.
    part_holds_selection: bool,
    means_as_rows: DeviceRows,
    state: State,
}

/// All but the rows.
struct State {
    gpu: Gpu,
    search: Search,
    distance: Distance,
    dim: usize,
    fixed_point: FixedPoint,

    // These have an entry for each selected row if the rows are resident, and otherwise for each row of a part.
    picked: Scratch<u32>,
    weights: Scratch<f64>,
    labels: Scratch<u32>,
    distances: Scratch<f32>,
    summed_labels: Scratch<u32>,

    centres: Scratch<f32>,
    means: Scratch<f32>,
    /// Whether an update step has followed the last centres that were set.
    has_means: bool,
    shifts: Output<Shift>,
    sum_words: Scratch<u64>,
    /// The number of centres that the sums and the summed labels are valid for.
    summed_centres: Option<usize>,
}

impl CudaKmeans {
    pub fn new(gpu: Gpu) -> Self {
        let state = State {
            gpu,
            search: Search::default(),
            distance: Distance::Euclidean,
            dim: 1,
            fixed_point: bytemuck::Zeroable::zeroed(),
            picked: Scratch::default(),
            weights: Scratch::default(),
            labels: Scratch::default(),
            distances: Scratch::default(),
            summed_labels: Scratch::default(),
            centres: Scratch::default(),
            means: Scratch::default(),
            has_means: false,
            shifts: Output::new(),
            sum_words: Scratch::default(),
            summed_centres: None,
        };
        Self {
            rows: DeviceRows::default(),
            is_resident: false,
            parts: Parts::default(),
            cut: Cut::default(),
            part_holds_selection: false,
            means_as_rows: DeviceRows::default(),
            state,
        }
    }
}

impl KmeansBackend for CudaKmeans {
    fn load(&mut self, rows: Rows<'_>, max_centres: usize, workers: Polled) -> Result<f32> {
        let dim = rows.dim();
        let state = &mut self.state;
        state.distance = rows.distance();
        state.dim = dim;
        state.reserve_centres(max_centres)?;

        // Breathing looks for the centres' own neighbours, which takes them as rows.
        let working_bytes = STATE_BYTES_PER_ROW + Search::bytes_per_row(dim, 1);
        let row_bytes = DeviceRows::bytes_per_row(dim) + working_bytes;
        let spare_bytes = spare_bytes(&state.gpu)?.saturating_sub(2 * max_centres * row_bytes);
        let held_bytes = if DeviceRows::in_place(&state.gpu, rows)?.is_some() { dim * size_of::<f32>() } else { 0 };
        self.is_resident = rows.len() <= self.rows.capacity(dim).max(spare_bytes / (row_bytes - held_bytes));
        if !self.is_resident {
            self.cut = self.parts.cut(spare_bytes, working_bytes, dim, 1);
            state.reserve_rows(self.cut.part_rows.min(rows.len()), max_centres)?;
            return rows.check(workers);
        }

        let magnitude = self.rows.upload(&state.gpu, rows, workers)?;
        self.rows.pack_for(&state.gpu, 1)?;
        state.reserve_rows(rows.len(), max_centres)?;
        Ok(magnitude)
    }

    fn select(&mut self, data: Dataset<'_>, fixed_point: FixedPoint) -> Result<()> {
        let state = &mut self.state;
        state.fixed_point = fixed_point;
        state.summed_centres = None;
        self.part_holds_selection = false;
        if self.is_resident {
            upload_weights(&state.gpu, &mut state.weights, data.weights)?;
            if let Some(picked) = data.rows.picked() {
                state.picked.upload(&state.gpu, picked)?;
            }
        }
        Ok(())
    }

    fn set_centres(&mut self, centres: Points<'_>) -> Result<()> {
        self.state.has_means = false;
        self.state.centres.upload(&self.state.gpu, centres.values).map(drop)
    }

    fn assign(&mut self, data: Dataset<'_>, mut found: Option<Nearest<'_>>, tracked: Tracked<'_>) -> Result<()> {
        let state = &mut self.state;
        if self.is_resident {
            if state.summed_centres != Some(state.centres().len) {
                state.clear_sums()?;
                state.forget_labels(data.len())?;
            }
            let list = if data.rows.picked().is_some() { state.picked.pointer() } else { DevicePointer::NULL };
            let weights = if data.weights.is_some() { state.weights.pointer() } else { DevicePointer::NULL };
            return state.assign(&self.rows, Selection::of(list, data.len()), weights, found, tracked);
        }

        // Beside an upload it costs little to sum every row again.
        state.clear_sums()?;
        let gpu = state.gpu.clone();
        let mut assign_part = |rows: &DeviceRows, first: usize| {
            let part = data.slice(first, self.cut.part_rows);
            state.forget_labels(part.len())?;
            let weights = upload_weights(&gpu, &mut state.weights, part.weights)?;
            let found = found.as_mut().map(|found| found.slice(first, part.len()));
            state.assign(rows, Selection::of(DevicePointer::NULL, part.len()), weights, found, tracked)
        };
        if self.part_holds_selection {
            return assign_part(self.parts.latest(), 0);
        }
        self.parts.for_each(&gpu, data.rows, self.cut, tracked.workers, assign_part)?;
        self.part_holds_selection = data.len() <= self.cut.part_rows;
        Ok(())
    }

    fn move_centres(&mut self, momentum: f32, _: Polled) -> Result<&[Shift]> {
        let state = &mut self.state;
        let centres = state.centres();
        let means = state.means.resize(&state.gpu, state.centres.len())?.pointer();
        let had_means = std::mem::replace(&mut state.has_means, true);
        let arguments = MoveCentresArguments {
            sums: state.sums(),
            dim: state.dim as u32,
            fixed: state.fixed_point,
            is_spherical: u32::from(state.distance == Distance::Cosine),
            momentum,
            centres: centres.values,
            means,
            resting_places: if had_means { means } else { centres.values },
            shifts: state.shifts.resize(&state.gpu, centres.len)?,
        };
        // SAFETY: the last assignment step sized the sums for these centres, and the other arrays have just been.
        unsafe { MOVE_CENTRES.launch(&state.gpu, Launch::new(centres.len, LLOYD_THREADS as usize), &arguments) }?;
        state.shifts.download(&state.gpu)
    }

    fn means(&mut self, workers: Polled) -> Result<Vec<f32>> {
        let mut means = workers.zeroed(self.state.means.len())?;
        self.state.means.read(&self.state.gpu, &mut means)?;
        Ok(means)
    }

    fn find_nearest(
        &mut self,
        rows: Rows<'_>,
        centres: Points<'_>,
        mut found: Nearest<'_>,
        tracked: Tracked<'_>,
    ) -> Result<()> {
        self.part_holds_selection = false;
        self.state.dim = centres.dim;
        self.set_centres(centres)?;

        let state = &mut self.state;
        let gpu = state.gpu.clone();
        let result_bytes = found.wanted * (size_of::<u32>() + size_of::<f32>());
        let working_bytes = result_bytes + Search::bytes_per_row(rows.dim(), found.wanted);
        let spare_bytes = spare_bytes(&gpu)?.saturating_sub(size_of_val(centres.values));
        let cut = self.parts.cut(spare_bytes, working_bytes, rows.dim(), found.wanted);
        self.parts.for_each(&gpu, rows, cut, tracked.workers, |part, first| {
            let len = part.vectors().len;
            state.search(part, Selection::of(DevicePointer::NULL, len), Some(found.slice(first, len)), tracked)
        })
    }

    fn find_neighbours(&mut self, means: Points<'_>, found: Nearest<'_>, tracked: Tracked<'_>) -> Result<()> {
        // Rows that come in parts have taken the spare memory.
        if !self.is_resident {
            return self.find_nearest(Rows::of(means), means, found, tracked);
        }
        let state = &mut self.state;
        assert!(state.has_means && state.means.len() == means.values.len());
        std::mem::swap(&mut state.centres, &mut state.means);
        state.has_means = false;
        self.means_as_rows.point_at(state.centres());
        self.means_as_rows.pack_for(&state.gpu, found.wanted)?;
        state.search(&self.means_as_rows, Selection::of(DevicePointer::NULL, means.len()), Some(found), tracked)
    }
}

/// The memory that may be planned for. The rest is for small arrays, and for what the driver rounds up.
fn spare_bytes(gpu: &Gpu) -> Result<usize> {
    Ok(gpu.available_bytes()? / 8 * 7)
}

fn replicas(centre_count: usize, dim: usize) -> usize {
    (MAX_REPLICATED_WORDS / word_count(centre_count, dim)).clamp(1, MAX_REPLICAS)
}

impl State {
    fn reserve_centres(&mut self, count: usize) -> Result<()> {
        let values = memory::area(count, self.dim)?;
        self.centres.resize(&self.gpu, values)?;
        self.means.resize(&self.gpu, values)?;
        self.shifts.resize(&self.gpu, count)?;
        let words = word_count(count, self.dim);
        self.sum_words.resize(&self.gpu, words.max(MAX_REPLICATED_WORDS.min(MAX_REPLICAS * words))).map(drop)
    }

    fn reserve_rows(&mut self, rows: usize, centre_count: usize) -> Result<()> {
        self.picked.resize(&self.gpu, rows)?;
        self.labels.resize(&self.gpu, rows)?;
        self.distances.resize(&self.gpu, rows)?;
        self.summed_labels.resize(&self.gpu, rows)?;
        self.search.reserve(&self.gpu, rows, centre_count, self.dim)
    }

    fn centres(&self) -> DeviceVectors {
        DeviceVectors { values: self.centres.pointer(), len: self.centres.len() / self.dim, dim: self.dim }
    }

    fn sums(&self) -> Sums {
        let count = self.centres().len;
        Sums { words: self.sum_words.pointer(), replicas: replicas(count, self.dim) as u32, centre_count: count as u32 }
    }

    fn clear_sums(&mut self) -> Result<()> {
        let count = self.centres().len;
        self.sum_words.zeroed(&self.gpu, replicas(count, self.dim) * word_count(count, self.dim))?;
        self.summed_centres = Some(count);
        Ok(())
    }

    /// Marks `rows` rows as being in no cluster's sums.
    fn forget_labels(&mut self, rows: usize) -> Result<()> {
        self.gpu.fill_bytes(self.summed_labels.resize(&self.gpu, rows)?, 0, rows, u8::MAX)
    }

    /// Finds the labels, and downloads them with their distances if they are asked for.
    fn search(
        &mut self,
        rows: &DeviceRows,
        selection: Selection,
        found: Option<Nearest<'_>>,
        tracked: Tracked<'_>,
    ) -> Result<()> {
        let wanted = found.as_ref().map_or(1, |found| found.wanted);
        let len = selection.count as usize * wanted;
        let labels = self.labels.resize(&self.gpu, len)?.pointer();
        let distances =
            if found.is_some() { self.distances.resize(&self.gpu, len)?.pointer() } else { DevicePointer::NULL };
        let query = Query { rows, selection, centres: self.centres(), wanted, results: Results { labels, distances } };
        self.search.run(&self.gpu, query, tracked)?;

        if let Some(found) = found {
            self.labels.read(&self.gpu, found.labels)?;
            self.distances.read(&self.gpu, found.distances)?;
        }
        Ok(())
    }

    fn assign(
        &mut self,
        rows: &DeviceRows,
        selection: Selection,
        weights: DevicePointer<f64>,
        found: Option<Nearest<'_>>,
        tracked: Tracked<'_>,
    ) -> Result<()> {
        self.search(rows, selection, found, tracked)?;
        let arguments = UpdateSumsArguments {
            points: rows.vectors().values,
            dim: self.dim as u32,
            selection,
            weights,
            labels: self.labels.pointer(),
            summed_labels: self.summed_labels.pointer(),
            fixed: self.fixed_point,
            sums: self.sums(),
        };
        let shape = Launch::covering(selection.count as usize, LLOYD_THREADS as usize);
        // SAFETY: each selected row has a label, a summed label and a weight, and the sums have room for each label.
        unsafe { UPDATE_SUMS.launch(&self.gpu, shape, &arguments) }
    }
}
