//! Failures that say that a test ran out of time, stack or memory.

/// How JUnit's `assertTimeout` and TestNG word a time-out.
const TIME_OUT_WORDS: &[&str] = &["timed out after", "exceeded timeout of", "within the time-out"];

/// `exception` is a qualified class.
pub fn is_time_out(exception: &str, message: &str) -> bool {
    ["TimeoutException", "TimedOutException"].iter().any(|name| exception.ends_with(name))
        || TIME_OUT_WORDS.iter().any(|words| message.contains(words))
}

pub fn is_about_resources(exception: &str, message: &str) -> bool {
    ["java.lang.StackOverflowError", "java.lang.OutOfMemoryError"].contains(&exception)
        || is_time_out(exception, message)
}
