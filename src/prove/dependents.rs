//! The sources that must be compiled again when some declarations change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::base::text::Text;
use crate::lang::java::Tokens;
use crate::lang::java::syntax::is_constant_name;
use crate::lang::java::words;
use crate::sources::project::SourceTree;

/// Those of the `loaded` files that mention one of the names, and the files whose constants are
/// computed from one. All paths are relative.
pub fn dependents(
    tree: &SourceTree,
    loaded: &BTreeSet<PathBuf>,
    names: &[String],
) -> BTreeMap<PathBuf, Text> {
    let mut names: BTreeSet<String> = names.iter().cloned().collect();
    let mut found = BTreeMap::new();
    let read = |path: &Path| {
        Some((path.strip_prefix(tree.root()).ok()?.to_owned(), tree.peek(path).ok()?))
    };
    let mut fresh: Vec<String> = names.iter().filter(|it| is_constant_name(it)).cloned().collect();
    while !fresh.is_empty() {
        let constants = std::mem::take(&mut fresh);
        for (path, text) in tree.java_files().iter().filter_map(|it| read(it)) {
            for name in constants_from(text.as_str(), &constants) {
                found.insert(path.clone(), text.clone());
                fresh.extend(names.insert(name.clone()).then_some(name));
            }
        }
    }
    let mentions = |text: &Text| words(text.as_str()).any(|word| names.contains(word));
    let users =
        loaded.iter().filter(|_| !names.is_empty()).filter_map(|it| read(&tree.root().join(it)));
    found.extend(users.filter(|(_, text)| mentions(text)));
    found
}

/// The constants whose values mention one of these.
fn constants_from(code: &str, constants: &[String]) -> Vec<String> {
    if !constants.iter().any(|name| code.contains(name)) {
        return Vec::new();
    }
    let tokens = Tokens::new(code.into());
    let uses =
        (0..tokens.count()).filter(|&at| constants.iter().any(|name| name == tokens.text(at)));
    let assigned = uses.filter_map(|at| {
        let start = (1..at).rfind(|&it| matches!(tokens.text(it), ";" | "{" | "}" | "="))?;
        Some(tokens.text(start - 1)).filter(|name| tokens.is(start, b'=') && is_constant_name(name))
    });
    assigned.map(String::from).collect()
}
