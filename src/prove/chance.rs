//! Whether a run may have depended on more than its code.

use crate::traces::trace::Run;

/// Code that mentions one of these may give another result each time.
const SOURCES_OF_CHANCE: &[&str] = &[
    "Random",
    "random",
    "shuffle(",
    "identityHashCode(",
    "currentTimeMillis(",
    "nanoTime(",
    "Instant.now(",
    "Time.now(",
    "new Date()",
    "sleep(",
    "parallel",
    // What one run leaves on disk, the next may find.
    "xists(",
    "createNewFile(",
    "Files.write",
    "Files.create",
    "new FileWriter(",
    "new FileOutputStream(",
];

pub fn may_vary(run: &Run) -> bool {
    let mentions_chance = |(id, site): (_, &crate::traces::trace::Site)| {
        let line = run.sources.of_site(id).map_or("", |file| file.line(site.line));
        SOURCES_OF_CHANCE.iter().any(|part| line.contains(part))
    };
    let mut ran = oxc_index::index_vec![false; run.trace.sites.len()];
    run.trace.steps.iter().for_each(|step| ran[step.site] = true);
    run.trace.threads.iter().filter(|it| !it.steps.is_empty()).count() > 1
        || run.trace.sites.iter_enumerated().filter(|&(id, _)| ran[id]).any(mentions_chance)
}
