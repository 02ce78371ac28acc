//! Each parser of ours, followed by a use of what it read. Checksums are put right first, so that they hide nothing.

use std::{io::Write, ops::ControlFlow, path::Path};

use kernwerk::{
    Device, ErrorKind, Result, Run,
    blocks::Manifest,
    cluster::{
        Clusterer,
        io::points::{PointOptions, PointReader},
    },
    io::{Source, npy},
    lac::{
        Classifier,
        io::lines::{self, Labels},
    },
    nqueens::Count,
    svm::{
        self, Data, Evaluator, Matrix, Model, Params,
        io::{Interval, Scaling},
    },
    table::{Table, TableOptions},
};
use sha2::{Digest, Sha512};

pub type Reader = fn(&[u8]) -> Result<()>;

/// Each reader, with the name of its folder of inputs.
pub const ALL: [(&str, Reader); 8] = [
    ("checkpoint", checkpoint),
    ("lac", lac),
    ("manifest", manifest),
    ("points", points),
    ("summary", summary),
    ("svm_data", svm_data),
    ("svm_model", svm_model),
    ("svm_ranges", svm_ranges),
];

fn run<'a>() -> Run<'a> {
    Run::new().device(Device::Cpu).threads(1)
}

fn in_file<T>(bytes: &[u8], read: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    // Windows may refuse to replace a file that is open.
    read(&file.into_temp_path())
}

fn checkpoint(body: &[u8]) -> Result<()> {
    let sealed = [body, format!("crc32 {:08x}\n", crc32fast::hash(body)).as_bytes()].concat();
    in_file(&sealed, |path| Count::new(8).checkpoint(path).run(&run()))?;
    Ok(())
}

/// A form feed separates the training rows from the test rows. Without one, the same rows serve as both.
fn lac(bytes: &[u8]) -> Result<()> {
    const FORM_FEED: u8 = 0x0c;
    let (training, tests) = match bytes.iter().position(|&byte| byte == FORM_FEED) {
        Some(position) => (&bytes[..position], &bytes[position + 1..]),
        None => (bytes, bytes),
    };
    let mut source = in_file(training, Source::open)?;
    if lines::is_format_of(&mut source)? {
        Classifier::from_labelled(lines::read(source, Labels::Required)?)?;
        lines::read(in_file(tests, Source::open)?, Labels::Optional)?;
        return Ok(());
    }

    let options = TableOptions::default();
    let (classifier, _) = Classifier::from_table(&Table::from_source(source, &options, &run())?, false, &run())?;
    let test_options = classifier.table_options(&options).expect("it was made from a table");
    let tests = Table::from_bytes(tests, &test_options, &run())?;
    let binned = classifier.bin(&tests, &run())?;
    assert_eq!(binned.rows.len(), binned.classes.len());
    Ok(())
}

fn manifest(body: &[u8]) -> Result<()> {
    let manifest = Manifest::load(&[body, &Sha512::digest(body)].concat())?;
    assert_eq!(Manifest::load(&manifest.save()?)?.files().len(), manifest.files().len());
    for file in manifest.files().iter().take(2) {
        file.search_bytes(body, &run())?;
    }
    Ok(())
}

fn points(bytes: &[u8]) -> Result<()> {
    const BATCH_ROWS: usize = 7;

    // Most inputs are no grid, so this need only return.
    let _ = npy::read_grid(&mut &*bytes);

    let source = in_file(bytes, Source::open)?;
    let mut reader = PointReader::open(source, &PointOptions::default())?;
    let mut values = Vec::new();
    while let rows @ 1.. = reader.read(&mut values, BATCH_ROWS)? {
        assert_eq!(values.len(), rows * reader.dim());
    }
    Ok(())
}

fn fnv_1a(bytes: &[u8]) -> u64 {
    const OFFSET_BASIS: u64 = 0xCBF2_9CE4_8422_2325;
    const PRIME: u64 = 0x100_0000_01B3;
    bytes.iter().fold(OFFSET_BASIS, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME))
}

fn summary(body: &[u8]) -> Result<()> {
    let sealed = [body, &fnv_1a(body).to_le_bytes()].concat();
    let mut clusterer = Clusterer::load(&sealed, &run())?;
    clusterer.merge(&sealed, &run())?;
    clusterer.push(&vec![1.0; clusterer.dim()], None, &run())?;
    assert!(clusterer.clustering(&run())?.cost().is_finite());
    Ok(())
}

fn svm_data(bytes: &[u8]) -> Result<()> {
    let data = in_file(bytes, |path| Data::read(path, &run()))?;
    Scaling::fit(&data, Interval { low: 0.0, high: 1.0 })?.unknown_features(&data)?;

    // Only the start of a training is of interest, so it is cancelled at its first report.
    let stop = |_| ControlFlow::Break(());
    match svm::train(&data.problem()?, &Params::default(), &run().progress(&stop)) {
        Err(error) if error.kind() != ErrorKind::Cancelled => Err(error),
        _ => Ok(()),
    }
}

fn svm_model(bytes: &[u8]) -> Result<()> {
    let model = Model::from_bytes(bytes, &run())?;
    Model::from_bytes(&model.to_bytes(&run())?, &run()).expect("what was read can be written and read");
    let row = Matrix::dense(&[0.5, 1.0, 0.0f32][..], 1, 3)?;
    Evaluator::new(&model, &run())?.predict(row, &run())?;
    Ok(())
}

fn svm_ranges(bytes: &[u8]) -> Result<()> {
    let scaling = in_file(bytes, Scaling::read)?;
    let data = in_file(b"1 1:2 3:4\n", |path| Data::read(path, &run()))?;
    scaling.apply(&data)?.write(&mut Vec::new(), run().workers()?).unwrap();
    Ok(())
}
