//! What assertion libraries add to their messages that a reader of ours does not need.

/// A message goes on about the library's own settings after one of these.
const EPILOGUES: &[&str] = &[
    "The recursive comparison was performed with this configuration",
    "Please remove unnecessary stubbings",
    "This may happen if",
    "Typically, stubbing argument mismatch",
    "For your reference, here is the list of all invocations",
];

/// The lines of a message that say what went wrong, without stack frames and blank lines.
pub fn essential_lines(message: &str) -> impl Iterator<Item = String> {
    // Spring follows the name of a context with all of its settings.
    let context =
        message.split_once("MergedContextConfiguration@").and_then(|it| it.0.rfind(" for ["));
    let message = &message[..context.unwrap_or(message.len())];
    let lines = message.lines().take_while(|line| !EPILOGUES.iter().any(|it| line.starts_with(it)));
    let mut awaits_place = false;
    let says_something = |line: &&str| {
        !matches!(line.trim(), "" | "***") && !line.contains("remaining lines not displayed")
    };
    lines.filter(says_something).filter_map(move |line| {
        let is_awaited = std::mem::replace(&mut awaits_place, line.ends_with(':'));
        match (frame_in(line), line.split_once("  : ")) {
            // Mockito's "But found this interaction:" says nothing without the place that follows.
            (Some((class, number)), _) => {
                (is_awaited && line.starts_with("-> ")).then(|| format!("at {class}:{number}."))
            }
            // Truth lines its colons up.
            (None, Some((key, value))) => Some(format!("{}: {value}", key.trim())),
            (None, None) => Some(line.trim().into()),
        }
    })
}

/// The class and the line that a line of a message points at, as Mockito's
/// `1. -> at demo.CartTest.adds(CartTest.java:19)` does.
pub fn frame_in(line: &str) -> Option<(&str, u32)> {
    let line = line.trim();
    let frame = line.strip_prefix("at ").or_else(|| Some(line.split_once("-> at ")?.1))?;
    let (method, place) = frame.strip_suffix(')')?.split_once('(')?;
    let class = method.rsplit_once('.')?.0.rsplit('/').next()?;
    Some((class, place.rsplit_once(':').and_then(|(_, line)| line.parse().ok()).unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_the_places_that_a_sentence_leads_up_to() {
        let message = "mailer.send(1);\n-> at demo.ATest.t(ATest.java:9)\nBut found this:\n\
            -> at demo.A.pay(A.java:30)\n***\nFor your reference, here is the list of all invocations";
        let lines: Vec<_> = essential_lines(message).collect();
        assert_eq!(lines, ["mailer.send(1);", "But found this:", "at demo.A:30."]);
    }

    #[test]
    fn keeps_a_line_that_the_user_began_with_stars() {
        assert_eq!(essential_lines("*** wrong total").collect::<String>(), "*** wrong total");
    }

    #[test]
    fn leaves_out_the_settings_of_a_spring_context() {
        let later = "threshold exceeded: skipping repeated attempt to load context for \
            [WebMergedContextConfiguration@1f testClass = demo.BTest]";
        let first = crate::lang::frameworks::testing::first_report_of(later).unwrap();
        assert_eq!(
            first,
            "Failed to load ApplicationContext for [WebMergedContextConfiguration@1f"
        );
        assert_eq!(
            essential_lines(&first).collect::<String>(),
            "Failed to load ApplicationContext"
        );
    }
}
