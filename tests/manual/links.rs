//! Every link within the project leads somewhere, in the repository and in rustdoc.

use pulldown_cmark::{BrokenLink, Event, Options, Parser, Tag, TagEnd};
use regex_lite::Regex;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[test]
fn in_the_repository() {
    let files = run(Command::new("git").args(["ls-files", "*.md", ":!*/src/guide/*"]));
    let pages: Vec<_> = files.lines().map(|file| Path::new(ROOT).join(file)).collect();
    assert_all_alive(&pages, markdown_links, markdown_anchors);
}

/// Some links have other targets where a feature is off.
#[test]
fn in_rustdoc_with_the_default_features_and_with_all() {
    // This is the build that `.ci/run` has made already.
    let everything = "--workspace --all-features --lib --example quickstart";
    for selection in ["--package resilience", everything] {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
        let docs = target.join("doc/resilience");
        _ = fs::remove_dir_all(&docs);
        run(Command::new(env!("CARGO"))
            .args(["doc", "--no-deps"])
            .args(selection.split_whitespace())
            .env("RUSTDOCFLAGS", "-D warnings"));
        assert!(docs.join("guide/tutorial/index.html").exists());
        assert_all_alive(&html_files(&docs), html_links, html_anchors);
    }
}

type Finder = fn(&str) -> Vec<String>;

fn assert_all_alive(pages: &[PathBuf], links_in: Finder, anchors_in: Finder) {
    let read = |page: &Path| fs::read_to_string(page).unwrap();
    let (mut dead, mut count) = (Vec::new(), 0);
    for page in pages {
        for link in links_in(&read(page)).into_iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || anchors_in(&read(&target)).iter().any(|found| found == anchor);
            if !target.exists() || !(anchor.is_empty() || has_anchor()) {
                dead.push(format!("{link} in {}", page.display()));
            }
            count += 1;
        }
    }
    assert!(dead.is_empty(), "{dead:#?}");
    assert!(count > 100, "only {count} links were found");
}

fn run(command: &mut Command) -> String {
    let output = command.current_dir(ROOT).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A label that is not defined counts as a link to a file of that name.
fn markdown_links(text: &str) -> Vec<String> {
    let undefined = |link: BrokenLink<'_>| Some((link.reference.to_string().into(), "".into()));
    let target = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.to_string())
        }
        _ => None,
    };
    Parser::new_with_broken_link_callback(text, Options::ENABLE_TABLES, Some(undefined))
        .filter_map(target)
        .collect()
}

/// As GitHub makes them from the headings.
fn markdown_anchors(text: &str) -> Vec<String> {
    let (mut anchors, mut words) = (Vec::new(), String::new());
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(text) | Event::Code(text) => words.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                let is_dropped =
                    |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter);
                anchors.push(words.to_lowercase().replace(is_dropped, "").replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn html_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { html_files(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|extension| extension == "html"))
        .collect()
}

/// Only those in the docs that we wrote. The rest are rustdoc's own, or come with another crate's trait.
fn html_links(html: &str) -> Vec<String> {
    let ours = html.split(r#"id="synthetic-implementations""#).next().unwrap();
    let blocks = ours.split(r#"<div class="docblock">"#).skip(1);
    let blocks: String = blocks.filter_map(|block| block.split("</details>").next()).collect();
    // A link to the source names its lines, which is no anchor.
    let links = captured(r#"<a [^>]*href="([^"]+)""#, &blocks);
    links.into_iter().filter(|link| !link.contains(".rs.html")).collect()
}

fn html_anchors(html: &str) -> Vec<String> {
    captured(r#" id="([^"]+)""#, html)
}

fn captured(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}
