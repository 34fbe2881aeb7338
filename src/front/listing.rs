//! What a search has done for each class, as text.

use std::path::Path;

use crate::base::display::{counted, printable};
use crate::ops::generate::{Accident, ClassOutcome, Generated, SearchFindings};

/// For `generate`. `shown` words a path.
pub fn of_tests(generated: &Generated, shown: &dyn Fn(&Path) -> String) -> String {
    of_classes(generated, shown, &|path, findings| {
        let tests = counted(findings.methods, "test", "tests");
        format!("{tests}, {}\n  {}", SearchFindings::coverage([findings]), shown(path))
    })
}

/// `describe` words what was written for a class.
pub fn of_classes(
    generated: &Generated,
    shown: &dyn Fn(&Path) -> String,
    describe: &dyn Fn(&Path, &SearchFindings) -> String,
) -> String {
    let mut text = String::new();
    for class in &generated.classes {
        let headline = match &class.outcome {
            ClassOutcome::Written { path, findings } => describe(path, findings),
            ClassOutcome::Empty { findings } if findings.has_no_gap() => {
                format!("nothing to add to its tests, {}", SearchFindings::coverage([findings]))
            }
            ClassOutcome::Empty { findings } if !findings.is_callable => {
                "nothing that a test can call".into()
            }
            ClassOutcome::Empty { .. } => "no tests".into(),
            _ => continue,
        };
        let mut details: String = class.obstacles().iter().map(|it| format!("\n  {it}")).collect();
        for Accident { place, call, exception, message } in class.crashes() {
            let file = place.span.as_ref().map_or(place.class.clone(), |it| shown(it.path()));
            let what = Some(message).filter(|it| !it.is_empty()).map(|it| format!(": {it}"));
            details += &format!(
                "\n  crash at {file}:{}: {exception}{}",
                place.line,
                what.unwrap_or_default()
            );
            details.extend(call.lines().map(|line| format!("\n      {line}")));
        }
        text += &printable(&format!("{}: {headline}{details}\n", class.class));
    }
    text
}
