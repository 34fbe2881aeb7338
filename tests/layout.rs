//! Holds the modules to the order that `docs/architecture.md` gives.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The modules of the table in the architecture page, lowest first.
fn documented_order() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `(\w+)/` ").unwrap();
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

#[test]
fn a_module_uses_only_those_below_it() {
    let order = documented_order();
    let rank = |module: &str| {
        let rank = order.iter().position(|it| it == module);
        rank.unwrap_or_else(|| panic!("docs/architecture.md does not list {module}"))
    };
    let path_in_crate = Regex::new(r"\bcrate::(?:(\w+)|\{([^}]*)\})").unwrap();
    for (path, code) in sources() {
        let own = rank(path.iter().next().unwrap().to_str().unwrap());
        for found in path_in_crate.captures_iter(&code) {
            for used in found.get(1).or(found.get(2)).unwrap().as_str().split(',') {
                let used = used.trim().split("::").next().unwrap();
                assert!(rank(used) <= own, "{} uses {used}, which is above it", path.display());
            }
        }
    }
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
