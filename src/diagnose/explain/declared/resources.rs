//! The resources of a project that frameworks read.

use std::path::Path;
use std::sync::Arc;

use crate::base::place::{Place, TextFile};
use crate::traces::trace::Run;

/// Those with one of these extensions. One that cannot be read is no suspect.
pub fn resources(run: &Run, extensions: &[&str]) -> Vec<Arc<TextFile>> {
    let tree = run.sources.tree();
    let is_wanted = |path: &Path| {
        let relative = path.strip_prefix(tree.root()).unwrap_or(path);
        extensions.iter().any(|it| path.extension().is_some_and(|own| own == *it))
            && relative.iter().any(|it| it == "resources")
            && !relative.iter().any(|it| it == "target" || it == "build")
    };
    let paths = tree.all_files().into_iter().filter(|it| is_wanted(it));
    paths
        .filter_map(|path| Some(Arc::new(TextFile { text: tree.peek(&path).ok()?, path })))
        .collect()
}

/// Each with its number, from 1.
pub fn lines(file: &TextFile) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(file.text.lines())
}

/// With the name of a member, which a resource lacks.
pub fn at(file: &Arc<TextFile>, line: u32) -> (Place, &'static str) {
    (Place { class: String::new(), line, span: Some(file.line_span(line)) }, "")
}
