//! One mistake to a file, beside the error that it gets. `TRYBUILD=overwrite` renews the snapshots.

use std::fs;

#[test]
fn errors_in_our_words() {
    trybuild::TestCases::new().compile_fail("ours/*.rs");
}

#[rustversion::attr(not(stable(1.95)), ignore = "quotes the wording of Rust 1.95")]
#[test]
fn errors_in_the_words_of_rustc() {
    trybuild::TestCases::new().compile_fail("rustc/*.rs");
}

#[test]
fn each_mistake_gets_one_error() {
    let folders = ["ours", "rustc"].map(|folder| fs::read_dir(folder).unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    for snapshot in files.filter(|path| path.extension().is_some_and(|end| end == "stderr")) {
        let text = fs::read_to_string(&snapshot).unwrap();
        let starts = |line: &&str| line.starts_with("error") || line.starts_with("warning");
        assert_eq!(text.lines().filter(starts).count(), 1, "{}", snapshot.display());
    }
}
