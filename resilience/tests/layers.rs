//! Holds the runtime's modules to the table of layers in `docs/contributing.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

const CORE_ROWS: usize = 6;
/// Parts of names that belong to a guard, or to a feature that is built on the core.
const NOT_IN_THE_CORE: &[&str] =
    &["breaker", "budget", "concurrency", "dependenc", "hedg", "permit", "probe", "ratelimit"];
/// A public `Reason` may tell of a guard.
const REASONS: &[&str] = &["BudgetEmpty", "budget_empty"];

/// A module, such as `call::steps`, as its segments.
type Module = Vec<String>;

struct Layers {
    core: BTreeSet<String>,
    may_import: BTreeMap<String, BTreeSet<String>>,
}

fn documented_layers() -> Layers {
    let page = include_str!("../../docs/contributing.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| In `resilience/src/`"));
    let rows: Vec<Vec<&str>> = table
        .skip(2)
        .take_while(|line| !line.is_empty())
        .map(|row| row.split('|').collect())
        .collect();
    let names =
        |cell: &str| BTreeSet::from_iter(cell.split('`').skip(1).step_by(2).map(String::from));
    let modules =
        |rows: &[Vec<&str>]| BTreeSet::from_iter(rows.iter().flat_map(|row| names(row[1])));
    let (core, mut may_import) = (modules(&rows[..CORE_ROWS]), BTreeMap::new());
    for row in &rows {
        let mut allowed = names(row[3]);
        if row[3].contains("the core") {
            allowed.extend(core.clone());
        } else if row[3].contains("anything") {
            allowed = modules(&rows);
        }
        may_import.extend(names(row[1]).into_iter().map(|module| (module, allowed.clone())));
    }
    Layers { core, may_import }
}

/// The code of every file but `lib.rs`, without its comments and its tests.
fn sources() -> BTreeMap<Module, String> {
    fn read(folder: &Path, parent: &Module, found: &mut BTreeMap<Module, String>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let module = [&parent[..], &[name.to_owned()]].concat();
            if path.is_dir() {
                read(&path, &module, found);
            } else if path.extension().unwrap() == "rs" && name != "lib" && name != "tests" {
                let text = fs::read_to_string(&path).unwrap();
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
                let code = code.map(|line| line.split("//").next().unwrap());
                found.insert(module, code.collect::<Vec<_>>().join("\n"));
            }
        }
    }
    let mut found = BTreeMap::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Vec::new(), &mut found);
    found
}

/// Every path in the code of `module` that starts with `crate` or `super`, from the crate's root.
fn imports(module: &Module, code: &str) -> Vec<Module> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut found, mut path, mut open_groups) = (Vec::new(), Module::new(), Vec::<Module>::new());
    for piece in code.replace("::", "/").split_inclusive(|letter| !is_word(letter)) {
        let word = piece.trim_end_matches(|letter| !is_word(letter));
        path.extend((!word.is_empty()).then(|| word.to_owned()));
        match piece.chars().last() {
            Some('/') => continue,
            Some('{') => open_groups.push(if word.is_empty() { path.clone() } else { Vec::new() }),
            Some('}') => _ = open_groups.pop(),
            _ => {}
        }
        let next = open_groups.last().cloned().unwrap_or_default();
        found.push(std::mem::replace(&mut path, next));
    }
    let own = module.strip_suffix(&["mod".to_owned()]).unwrap_or(module);
    let from_root = |path: Module| match path.iter().take_while(|name| *name == "super").count() {
        0 => Some(path.strip_prefix(&["crate".to_owned()])?.to_vec()),
        up => Some([&own[..own.len() - up], &path[up..]].concat()),
    };
    found.into_iter().filter_map(from_root).filter(|path| !path.is_empty()).collect()
}

/// What is left once everything that imports nothing has been taken away, again and again.
fn circles<T: Ord + Clone>(mut graph: BTreeMap<T, BTreeSet<T>>) -> Vec<T> {
    loop {
        let before = graph.clone();
        graph.retain(|own, used| {
            used.iter().any(|other| other != own && before.contains_key(other))
        });
        if graph.len() == before.len() {
            return graph.into_keys().collect();
        }
    }
}

#[test]
fn each_module_imports_only_what_its_row_allows() {
    let (layers, mut checked) = (documented_layers(), 0);
    for (module, code) in sources() {
        let allowed = layers.may_import.get(&module[0]);
        let allowed = allowed.unwrap_or_else(|| panic!("the table has no row for `{}`", module[0]));
        for path in imports(&module, &code) {
            // Exported macros reach the names in `private` from the user's crate.
            let is_fine =
                path[0] == module[0] || path[0].starts_with("__") || module[0] == "private";
            assert!(is_fine || allowed.contains(&path[0]), "{module:?} imports {path:?}");
            checked += 1;
        }
    }
    assert!(checked > 300, "only {checked} imports were found");
}

#[test]
fn no_two_modules_import_each_other() {
    let mut graph = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, code) in sources() {
        let used = imports(&module, &code).into_iter().map(|path| path[0].clone());
        graph.entry(module[0].clone()).or_default().extend(used);
    }
    assert_eq!(circles(graph), [""; 0]);
}

#[test]
fn the_files_of_a_folder_make_no_circle() {
    let sources = sources();
    let file_of = |path: Module| {
        (1..=path.len())
            .map(|length| path[..length].to_vec())
            .find(|file| sources.contains_key(file))
    };
    let used = |module, code| imports(module, code).into_iter().filter_map(file_of).collect();
    let graph = sources.iter().map(|(module, code)| (module.clone(), used(module, code)));
    assert_eq!(circles(graph.collect()), [[""; 0]; 0]);
}

#[test]
fn the_core_names_no_guard_and_nothing_is_found_through_any() {
    let core = documented_layers().core;
    for (module, code) in sources() {
        // A type's name is only text, and finds no value.
        let code = code.replace("any::type_name_of_val", "");
        assert!(!code.contains("dyn Any") && !code.contains("any::"), "{module:?} uses `Any`");
        if !core.contains(&module[0]) {
            continue;
        }
        // What is between quotes is a message, which may tell of a guard.
        let code = code.split('"').step_by(2).collect::<String>();
        let names = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        for name in names.filter(|name| !REASONS.contains(name)) {
            let plain = name.to_lowercase().replace('_', "");
            assert!(
                !NOT_IN_THE_CORE.iter().any(|part| plain.contains(part)),
                "{name} in {module:?}"
            );
        }
    }
}

#[test]
fn the_checks_see_every_form_of_import_and_a_circle() {
    let module = |path: &str| Module::from_iter(path.split("::").map(String::from));
    let code =
        "use crate::{a::B, c::{D, e}};\nuse {\n super::f::G,\n};\nfn f() { super::super::h::i(); }";
    let found = imports(&module("call::steps"), code);
    for wanted in ["a::B", "c::D", "c::e", "call::f::G", "h::i"] {
        assert!(found.contains(&module(wanted)), "{wanted} is not in {found:?}");
    }
    let graph = [(1, [2]), (2, [1]), (3, [4])].map(|(own, used)| (own, used.into()));
    assert_eq!(circles(graph.into()), [1, 2]);
}
