//! Follows the tutorial in a new crate: writes each listing, runs each command, and compares its output.

use pulldown_cmark::{Event, Parser, Tag};
use regex_lite::Regex;
use std::fs;
use std::path::Path;
use std::process::Command;

const TUTORIAL: &str = include_str!("../../resilience/docs/tutorial.md");
const CLONE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[test]
fn each_step_prints_what_the_tutorial_shows() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shop");
    fs::create_dir_all(folder.join("src")).unwrap();
    let manifest = "[workspace]\n[package]\nname = 'shop'\nedition = '2024'\n[dependencies]\n";
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(Path::new(CLONE).join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();

    let mut commands = 0;
    for block in code_blocks() {
        let (first_line, rest) = block.split_once('\n').unwrap();
        if let Some(arguments) = first_line.strip_prefix("$ cargo ") {
            assert_eq!(steady(&cargo(&folder, arguments)), steady(rest), "{first_line}");
            commands += 1;
        } else {
            write_listing(&folder, first_line, &rest.replace("path/to/clone", CLONE));
        }
    }
    assert_eq!(commands, TUTORIAL.matches("$ cargo").count());
}

fn code_blocks() -> Vec<String> {
    let events: Vec<_> = pulldown_cmark::TextMergeStream::new(Parser::new(TUTORIAL)).collect();
    let block = |pair: &[Event<'_>]| match pair {
        [Event::Start(Tag::CodeBlock(_)), Event::Text(text)] => Some(text.to_string()),
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

fn write_listing(folder: &Path, comment: &str, listing: &str) {
    let (_, instruction) = comment.split_once(' ').unwrap();
    let (file, place) = instruction.split_once(", ").unwrap_or((instruction, "whole"));
    let old = fs::read_to_string(folder.join(file)).unwrap_or_default();
    let replacing = |pattern| {
        let found = Regex::new(pattern).unwrap().find(&old).expect(comment);
        [&old[..found.start()], listing, &old[found.end()..]].concat()
    };
    let new = match place {
        "whole" => listing.to_owned(),
        "at the end" => format!("{old}\n{listing}"),
        "in place of its empty [dependencies]" => replacing(r"\[dependencies\]\n"),
        "in place of the function `price`" => {
            replacing(r"(    #\[[^\]]*\]\n)?    pub async fn price(?s:.*?)\n    \}\n")
        }
        _ => panic!("cannot follow `{comment}`"),
    };
    fs::write(folder.join(file), new).unwrap();
}

fn cargo(folder: &Path, arguments: &str) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.env("CARGO_TARGET_DIR", folder.with_file_name("outside"));
    let output = cargo.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let [printed, log] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success() && !log.contains("warning"), "{printed}{log}");
    println!("$ cargo {arguments}\n{printed}");
    if arguments != "test" {
        return printed;
    }
    let mut results: Vec<_> = printed.lines().filter(|line| line.contains(" ... ")).collect();
    results.sort_unstable();
    results.join("\n")
}

/// Without the port, and without the counts that depend on the machine's speed.
fn steady(output: &str) -> String {
    Regex::new(r"(127\.0\.0\.1:|served )\d+").unwrap().replace_all(output.trim_end(), "$1").into()
}
