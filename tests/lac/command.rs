//! `kernwerk lac`

use std::fs;

use crate::support::{Backend, CPU, Random, Trial, both, data, once, stderr_of, with_data};

pub fn cases() -> Vec<Trial> {
    let own = once!(tables_are_binned_and_explained_in_their_own_words, faults_name_their_place);
    own.into_iter()
        .chain(with_data(both!(public_sets_give_the_reference_results)))
        .chain(with_data(once!(tuning_beats_the_defaults)))
        .collect()
}

/// Gives stdout, stderr and the file `out`.
fn lac(backend: Backend, files: [&[u8]; 2], flags: &str) -> [String; 3] {
    let folder = tempfile::tempdir().unwrap();
    ["train", "test"].iter().zip(files).for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let output = backend
        .command()
        .current_dir(&folder)
        .args(["lac", "train", "test"])
        .args(flags.split_whitespace())
        .output()
        .unwrap();
    let texts = [output.stdout, output.stderr, fs::read(folder.path().join("out")).unwrap_or_default()]
        .map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{}", texts[1]);
    texts
}

fn public(backend: Backend, set: &str, flags: &str) -> [String; 3] {
    lac(backend, [&data(&format!("lac/{set}.train.lac")), &data(&format!("lac/{set}.test.lac"))], flags)
}

fn public_sets_give_the_reference_results(backend: Backend) {
    for (set, most) in [("car", 4), ("tic-tac-toe", 4), ("mushroom", 3)]
        .into_iter()
        .flat_map(|(set, longest)| (1..=longest).map(move |most| (set, most)))
    {
        let details = &public(backend, set, &format!("--max-items {most} --details out"))[2];
        let expected = String::from_utf8(data(&format!("lac/{set}.k{most}.expected"))).unwrap();
        assert_eq!(details.lines().count(), expected.lines().count() + 1);
        for (found, expected) in details.lines().skip(1).zip(expected.lines()) {
            let found: Vec<f64> = found.split(',').map(|field| field.parse().unwrap()).collect();
            let reordered = found[..1].iter().chain(found[3..].iter().step_by(3)).chain(found[2..].iter().step_by(3));
            assert!(
                reordered
                    .zip(expected.split(' '))
                    .all(|(found, expected)| (found - expected.parse::<f64>().unwrap()).abs() < 1e-6),
                "{set} at {most}: {expected}"
            );
        }
    }
    for (set, flags, right) in [
        ("mushroom", "--score sum", "(1599/1624)"),
        ("mushroom", "--min-conf 0.9", "(1624/"),
        ("car", "--max-items 4 --score sum", "(247/"),
        ("car", "--max-items 5 --min-conf 1", "(310/"),
    ] {
        assert!(public(backend, set, flags)[1].contains(right), "{set} {flags}");
    }
    let table = String::from_utf8(data("lac/mushroom.csv")).unwrap();
    let [train, test] = [false, true].map(|held| {
        (1..)
            .zip(table.split_inclusive('\n'))
            .filter(|(at, _)| (at % 5 == 0) == held)
            .map(|line| line.1)
            .collect::<String>()
    });
    assert!(lac(backend, [train.as_bytes(), test.as_bytes()], "--class 1")[1].contains("(1530/1624)"));
}

fn tuning_beats_the_defaults() {
    let report = &public(CPU, "tic-tac-toe", "--tune")[1];
    assert!(
        report.split("accuracy: ").nth(1).unwrap()[..2].parse::<u32>().is_ok_and(|percent| percent >= 95)
            || report.contains("accuracy: 100"),
        "{report}"
    );
}

fn tables_are_binned_and_explained_in_their_own_words() {
    let mut random = Random(2);
    let row = |at: usize| {
        let (age, noise) = (at % 80, format!("{:.3}", random.unit()).replace('.', ","));
        format!(
            "{age};{};{};\"=a;b\"\r\n",
            if (18..65).contains(&age) { "@work" } else { "home" },
            if at.is_multiple_of(9) { "" } else { &noise }
        )
    };
    let train = "\u{feff}age;where;noise;constant\r\n".to_owned() + &(0..400).map(row).collect::<String>();
    let [_, notes, _] = lac(CPU, [train.replace("\n33;", "\n33 years;").as_bytes(), b"30;0,5;x"], "--class where");
    assert!(notes.contains("age is taken as words and not binned, since line 35 holds \"33 years\""), "{notes}");
    for test in ["noise,age,constant\n0.5,30,x\nNA,70,x\n", "30;0,5;x\n70;;x"] {
        let [classes, notes, rules] =
            lac(CPU, [train.as_bytes(), test.as_bytes()], "--class where --rules out --top 1");
        assert!(
            classes == "@work\nhome\n" && notes.contains("age (3), noise (1)") && !notes.contains("accuracy"),
            "{classes}{notes}"
        );
        assert_eq!(
            rules,
            "row,class,confidence,training rows,rule\n1,'@work,1.0000,235,17.5<age<=64.5\n2,home,1.0000,75,age>64.5\n"
        );
    }
    let [classes, notes, _] = lac(CPU, [b"sky,play\nsun,yes\nrain,no\nsun,yes\n", b"sky,play\nrain,no\nsun,no\n"], "");
    assert!(classes == "no\nyes\n" && notes.contains("a header") && notes.contains("(1/2)"));
}

fn faults_name_their_place() {
    let folder = tempfile::tempdir().unwrap();
    for (train, test, cause) in [
        ("", "", "train: a table needs"),
        ("1 CLASS=0 a\n\n2 b\n", "", "train: line 3 must have one CLASS"),
        ("a,x\nb,\na,y\n", "a\n", "train: line 2 has no class"),
        ("a,b,c,x\na,b,c,y\n", "a,b\n", "test has 2 columns"),
        ("0.5,x\n1.5,y\n", "1,x\nmany,y\n", "test: line 2"),
    ] {
        [("train", train), ("test", test)]
            .iter()
            .for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let message = stderr_of(CPU.command().current_dir(&folder).args(["lac", "train", "test"]), 1);
        assert!(message.contains(cause), "{message}");
    }
}
