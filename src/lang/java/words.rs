//! Names in a text that need not be whole or valid Java, such as one line or a compiler's message.

pub fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// The names, keywords and numbers, also those inside strings and comments.
pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c| !is_name_part(c)).filter(|word| !word.is_empty())
}
