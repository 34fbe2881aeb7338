//! Holds the modules to the order and the rules that `docs/architecture.md` gives.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The wings and then the modules of the architecture page's tables, lowest first.
fn documented_order() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `([\w/]+)/` ").unwrap();
    row.captures_iter(&page).map(|found| found[1].to_owned()).collect()
}

/// Each source file in a folder, relative to `src`, without its tests.
fn sources() -> Vec<(PathBuf, String)> {
    let src = Path::new(ROOT).join("src");
    let paths = walkdir::WalkDir::new(&src).min_depth(2).into_iter();
    let paths = paths.map(|entry| entry.unwrap().into_path());
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
        (path.strip_prefix(&src).unwrap().to_owned(), code)
    };
    let is_rust = |path: &PathBuf| path.extension().is_some_and(|it| it == "rs");
    paths.filter(|path| is_rust(path) && !path.ends_with("tests.rs")).map(read).collect()
}

/// The files of some wings whose code matches a pattern.
fn matching(is_in: impl Fn(&str) -> bool, pattern: &str) -> Vec<PathBuf> {
    let pattern = Regex::new(pattern).unwrap();
    let found = sources().into_iter().filter(|(path, code)| {
        is_in(path.iter().next().unwrap().to_str().unwrap()) && pattern.is_match(code)
    });
    found.map(|(path, _)| path).collect()
}

const NO_FILES: [PathBuf; 0] = [];

#[test]
fn a_module_uses_only_those_below_it() {
    let order = documented_order();
    let rank = |name: &str| order.iter().position(|it| it == name);
    let path_in_crate = Regex::new(r"\bcrate::(\w*)(?:::(\w+))?").unwrap();
    for (path, code) in sources() {
        let parts: Vec<_> = path.iter().map(|part| part.to_str().unwrap()).collect();
        let own_wing = rank(parts[0]).expect("docs/architecture.md lists each wing");
        let own_module = rank(&parts[..2].join("/"));
        for used in path_in_crate.captures_iter(&code) {
            let wing = rank(&used[1]).expect("an import names one wing");
            let module = used.get(2).and_then(|it| rank(&format!("{}/{}", &used[1], it.as_str())));
            let is_above = wing > own_wing
                || wing == own_wing && module.zip(own_module).is_some_and(|(it, own)| it > own);
            assert!(!is_above, "{} uses {}, which is above it", path.display(), &used[0]);
        }
    }
}

#[test]
fn only_run_starts_a_process() {
    assert_eq!(matching(|wing| wing != "run", r"\.spawn\(\)"), NO_FILES);
}

#[test]
fn making_tests_needs_no_trace() {
    assert_eq!(matching(|wing| wing == "testgen", r"crate::(traces|diagnose|prove)\b"), NO_FILES);
}

#[test]
fn only_prove_joins_running_and_diagnosing() {
    assert_eq!(matching(|wing| wing == "run", r"crate::diagnose\b"), NO_FILES);
}

#[test]
fn only_the_front_knows_editors() {
    assert_eq!(matching(|wing| wing != "front", r"\b(tower_lsp|rmcp|tokio)::"), NO_FILES);
}

#[test]
fn the_front_uses_only_ops_and_base() {
    let below_ops = r"crate::(lang|sources|traces|diagnose|run|prove|testgen)\b";
    assert_eq!(matching(|wing| wing == "front", below_ops), NO_FILES);
}

#[test]
fn ops_names_no_flag() {
    // Those that start with `--literals-` are Randoop's.
    let flag = Regex::new(r"--[a-z]+-?").unwrap();
    let mut files = sources();
    files.retain(|(path, code)| {
        path.starts_with("ops") && flag.find_iter(code).any(|it| it.as_str() != "--literals-")
    });
    assert_eq!(Vec::from_iter(files.into_iter().map(|(path, _)| path)), NO_FILES);
}

#[test]
fn diagnosing_takes_no_callback_that_can_fail() {
    // What runs something can fail, so its type gives it away.
    let callback = r"\bFn(Mut|Once)?\([^)]*\) -> (anyhow::)?Result<";
    assert_eq!(matching(|wing| wing == "diagnose", callback), NO_FILES);
}

#[test]
fn each_type_has_a_name_of_its_own() {
    let declaration = Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait) (\w+)").unwrap();
    let mut files = BTreeMap::<String, Vec<PathBuf>>::new();
    for (path, code) in sources() {
        for found in declaration.captures_iter(&code) {
            files.entry(found[1].to_owned()).or_default().push(path.clone());
        }
    }
    files.retain(|_, paths| paths.len() > 1);
    assert_eq!(files, BTreeMap::new());
}
