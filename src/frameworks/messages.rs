//! What assertion libraries add to their messages that a reader of ours does not need.

/// A message goes on about the library's own settings after one of these.
const EPILOGUES: &[&str] = &[
    "The recursive comparison was performed with this configuration",
    "Please remove unnecessary stubbings",
    "This may happen if",
];

/// The lines of a message that say what went wrong, without stack frames and blank lines.
pub fn essential_lines(message: &str) -> impl Iterator<Item = String> {
    let lines = message.lines().take_while(|line| !EPILOGUES.iter().any(|it| line.starts_with(it)));
    lines.filter(|line| !line.trim().is_empty() && frame_in(line).is_none()).map(|line| match line
        .split_once("  : ")
    {
        // Truth lines its colons up.
        Some((key, value)) => format!("{}: {value}", key.trim()),
        None => line.trim().into(),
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
