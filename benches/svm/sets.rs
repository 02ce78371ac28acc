//! The benchmark sets, as files in LIBSVM's format: `NAME` to train on and `NAME.t` to score.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

/// A folder in which each set is made when it is first asked for.
pub struct Sets {
    folder: PathBuf,
    _temporary: tempfile::TempDir,
}

impl Sets {
    /// `KERNWERK_SVM_SETS` names a folder that keeps the sets from one run to the next.
    pub fn new() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let folder = env::var_os("KERNWERK_SVM_SETS").map_or(temporary.path().to_owned(), PathBuf::from);
        fs::create_dir_all(&folder).unwrap();
        Self { folder, _temporary: temporary }
    }

    /// The training and test files of `name`, or `None` if it needs public data that is not there.
    pub fn files(&self, name: &str) -> Option<[PathBuf; 2]> {
        let paths = [name.to_owned(), format!("{name}.t")].map(|file| self.folder.join(file));
        if !paths.iter().all(|path| path.exists()) {
            let texts = match name {
                "mnist10" => [mnist("train", i32::from)?, mnist("t10k", i32::from)?],
                "mnistEO" => [mnist("train", parity)?, mnist("t10k", parity)?],
                "synth400k" => synthetic(),
                "heart_scale" => [public(name)?, public(name)?],
                _ => [public(name)?, public(&format!("{name}.t"))?],
            };
            paths.iter().zip(texts).for_each(|(path, text)| fs::write(path, text).unwrap());
        }
        Some(paths)
    }
}

fn public(name: &str) -> Option<Vec<u8>> {
    let path = Path::new(&env::var_os("KERNWERK_DATA")?).join("svm").join(format!("{name}.xz"));
    let output = Command::new("xz").arg("-dc").arg(path).output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// Rows of small whole numbers as text, each divided by `divisor` and written to six significant digits.
fn text<'a, T: Copy + Into<usize> + 'a>(rows: impl Iterator<Item = (i32, &'a [T])>, divisor: usize) -> Vec<u8> {
    let rounded = |level| format!("{:.5e}", level as f64 / divisor as f64).parse::<f64>().unwrap();
    let values: Vec<String> = (0..=divisor).map(|level| rounded(level).to_string()).collect();
    let (mut text, mut indices) = (String::new(), Vec::new());
    for (label, row) in rows {
        indices.extend((indices.len()..row.len()).map(|column| format!(" {}:", column + 1)));
        text += &label.to_string();
        for (index, &level) in indices.iter().zip(row).filter(|(_, level)| (**level).into() != 0) {
            text.extend([index.as_str(), &values[level.into()]]);
        }
        text.push('\n');
    }
    text.into_bytes()
}

fn parity(digit: u8) -> i32 {
    1 - 2 * i32::from(digit % 2)
}

fn mnist(part: &str, label: fn(u8) -> i32) -> Option<Vec<u8>> {
    let pixels = public(&format!("mnist-{part}-images-idx3-ubyte"))?;
    let digits = public(&format!("mnist-{part}-labels-idx1-ubyte"))?;
    Some(text(digits[8..].iter().map(|&digit| label(digit)).zip(pixels[16..].chunks(28 * 28)), 255))
}

/// 400,000 and 50,000 rows of 32 dense features, with a quadratic boundary and 2% of the labels flipped.
fn synthetic() -> [Vec<u8>; 2] {
    const COLUMNS: usize = 32;
    let mut random = Twister::new(42);
    let levels: Vec<u16> = (0..450_000 * COLUMNS).map(|_| 1 + random.below(999) as u16).collect();
    let mut rows = levels.chunks(COLUMNS).map(|row| {
        let x = |column: usize| i32::from(row[column]) - 500;
        let side: i32 = (0..8).map(|i| 250 * (x(2 * i) - x(2 * i + 1)) + 2 * x(16 + i) * x(24 + i)).sum();
        (if (side > 0) != (random.unit() < 0.02) { 1 } else { -1 }, row)
    });
    let test = text(rows.by_ref().take(50_000), 1000);
    [text(rows, 1000), test]
}

/// MT19937, drawn from as NumPy's `RandomState` does, so that a Python peer can make the same rows.
pub struct Twister {
    state: [u32; Self::WORDS],
    next: usize,
}

impl Twister {
    const WORDS: usize = 624;

    pub fn new(seed: u32) -> Self {
        let mut state = [seed; Self::WORDS];
        for at in 1..Self::WORDS {
            state[at] = (state[at - 1] ^ (state[at - 1] >> 30)).wrapping_mul(1_812_433_253).wrapping_add(at as u32);
        }
        Self { state, next: 0 }
    }

    fn bits(&mut self) -> u32 {
        let ahead = |steps: usize| self.state[(self.next + steps) % Self::WORDS];
        let joined = (ahead(0) & 0x8000_0000) | (ahead(1) & 0x7fff_ffff);
        let mut word = ahead(397) ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
        self.state[self.next] = word;
        self.next = (self.next + 1) % Self::WORDS;
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        word ^ (word >> 18)
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        let mask = bound.next_power_of_two() - 1;
        std::iter::repeat_with(|| self.bits() & mask).find(|&number| number < bound).unwrap()
    }

    /// Uniform in [0, 1).
    pub fn unit(&mut self) -> f64 {
        (f64::from(self.bits() >> 5) * f64::from(1 << 26) + f64::from(self.bits() >> 6)) / (1u64 << 53) as f64
    }
}
