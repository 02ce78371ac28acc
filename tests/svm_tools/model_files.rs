//! Model files: LIBSVM's format, our extension, and damaged files.

use kernwerk::{
    ErrorKind, Result, Run,
    svm::{self, Data, Evaluator, KernelKind, Model, Multiclass, Params, Row, Task},
};

use crate::{
    folder::{Folder, assert_contains, clouds},
    support::{Backend, CPU, Random, Trial, both, once},
};

/// The first version of our extension. Every later release must read it.
const VERSION_1: &str = include_str!("fixtures/version_1.model");

const LIBSVM: &str = "svm_type c_svc\nkernel_type polynomial\ndegree 2\ngamma 0.10000000000000001\ncoef0 1\n\
    nr_class 2\ntotal_sv 3\nrho -0.5\nlabel 1 -1\nnr_sv 2 1\nSV\n0.25 1:1e-05 7:-3.5 \n0.5 \n-0.75 2:100000.125 \n";

pub fn cases() -> Vec<Trial> {
    let plain = once![
        known_files_are_written_back_byte_for_byte,
        every_kind_of_model_survives_its_file,
        a_model_cut_anywhere_is_refused_or_warned_of,
        a_damaged_header_is_named_with_its_line,
        spoiled_bytes_never_panic,
    ];
    plain.into_iter().chain(both![version_1_predicts_by_its_formula]).collect()
}

fn parse(text: impl AsRef<[u8]>) -> Result<Model> {
    Model::from_bytes(text.as_ref(), &Run::new())
}

fn text_of(model: &Model) -> String {
    String::from_utf8(model.to_bytes(&Run::new()).unwrap()).unwrap()
}

fn known_files_are_written_back_byte_for_byte() {
    for text in [VERSION_1, LIBSVM] {
        assert_eq!(text_of(&parse(text).unwrap()), text);
        let from_windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        assert_eq!(text_of(&parse(from_windows).unwrap()), text);
    }
}

fn version_1_predicts_by_its_formula(on: Backend) {
    let evaluator = Evaluator::new(&parse(VERSION_1).unwrap(), &on.run()).unwrap();
    let mut decisions = [0.0; 3];
    let label = evaluator.predict_row(Row::dense(&[1.0_f64, 0.0][..]), Some(&mut decisions), None).unwrap();
    on.assert_ran();
    // The chi-square distances to the three vectors are 0, 2 and 2.
    let far = (-1.0_f64).exp();
    let expected = [2.0 - 2.0 * far - 0.25, -1.0 + far - 0.5, -0.5 + 0.5 * far + 0.125];
    assert!(decisions.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5), "{decisions:?}");
    assert_eq!(label, 7.0);
}

fn every_kind_of_model_survives_its_file() {
    use KernelKind::{Chi2, ExpChi2, Linear, NChi2, Polynomial, Rbf, Sigmoid};

    let folder = Folder::new(CPU);
    let data = Data::read(&folder.put("rows", clouds(60, &[5, -3, 0])), &Run::new()).unwrap();
    for task in [Task::CSvc, Task::NuSvc, Task::OneClass, Task::EpsilonSvr, Task::NuSvr] {
        for kernel in [Linear, Polynomial, Rbf, Sigmoid, Chi2, NChi2, ExpChi2] {
            let against_rest = task == Task::CSvc && matches!(kernel, Linear | Polynomial);
            let mut params = Params::default();
            params.task = task;
            params.kernel = kernel;
            params.probability = matches!(kernel, Linear | Rbf | NChi2);
            params.multiclass = if against_rest { Multiclass::OneAgainstRest } else { Multiclass::OneAgainstOne };
            let model = svm::train(&data.problem().unwrap(), &params, &CPU.run()).unwrap().model;

            let text = text_of(&model);
            let needs_extension = against_rest || matches!(kernel, Chi2 | NChi2 | ExpChi2);
            assert_eq!(text.starts_with("kernwerk_model 1\n"), needs_extension, "{text}");
            assert_same_model(&parse(&text).unwrap(), &model, &data);
        }
    }
}

fn assert_same_model(loaded: &Model, trained: &Model, data: &Data) {
    // A file holds neither the training rows nor the settings that its kernel ignores.
    let mut expected = trained.parts().clone();
    expected.training_rows.clear();
    expected.kernel = loaded.parts().kernel;
    assert_eq!(loaded.parts(), &expected);

    let predict = |model| Evaluator::new(model, &CPU.run())?.predict(data.rows.matrix()?, &CPU.run());
    assert_eq!(predict(loaded).unwrap(), predict(trained).unwrap());
}

fn a_model_cut_anywhere_is_refused_or_warned_of() {
    for text in [VERSION_1, LIBSVM] {
        assert_eq!(parse(text).unwrap().load_warning(), None);
        for length in 0..text.len() {
            let is_cut_in_last_line = !text[length..text.len() - 1].contains('\n');
            match parse(&text[..length]) {
                Ok(model) => assert!(is_cut_in_last_line && model.load_warning().is_some(), "cut at {length}"),
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::InvalidData);
                    assert_contains(&error.to_string(), ", line ");
                }
            }
        }
    }
}

fn a_damaged_header_is_named_with_its_line() {
    for (sound, damaged, message) in [
        (
            "svm_type c_svc",
            "kernwerk_model 3",
            "line 1: this release reads versions 1 and 2 of the model format, not '3'",
        ),
        ("svm_type c_svc", "+1 1:0.5", "line 1: '+1' does not belong in the header"),
        ("polynomial", "cubic", "line 2: unknown kernel_type 'cubic'"),
        ("degree 2", "degree -2", "line 3: the degree is negative"),
        ("coef0 1", "gamma 1", "line 5: gamma appears twice"),
        ("coef0 1\n", "", "the header has no coef0 line"),
        ("rho -0.5", "rho nan", "line 8: rho 'nan' is not a finite number"),
        ("nr_class 2", "nr_class 4000000000000", "line 9: label has 2 values and needs 4000000000000"),
        ("total_sv 3", "total_sv 4000000000000", "line 10: nr_sv does not add up"),
        ("0.5 \n", "1:1 \n", "line 13: a coefficient is missing"),
        ("0.5 \n", "0.5 \n1 \n", "4 support vectors, but total_sv is 3"),
    ] {
        assert_contains(&parse(LIBSVM.replacen(sound, damaged, 1)).unwrap_err().to_string(), message);
    }
}

fn spoiled_bytes_never_panic() {
    const REPLACEMENTS: &[u8] = b" \n:#-0129\xff";

    let mut random = Random(3);
    let mut accepted = 0;
    for text in [VERSION_1, LIBSVM].repeat(2000) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..=random.below(3) {
            bytes[random.below(text.len())] = REPLACEMENTS[random.below(REPLACEMENTS.len())];
        }
        if let Ok(model) = parse(bytes) {
            assert_eq!(parse(text_of(&model)).unwrap(), model);
            accepted += 1;
        }
    }
    assert!(accepted > 50, "{accepted}");
}
