//! The name of a test.

use std::fmt;
use std::str::FromStr;

/// A test method, written `demo.FenceTest#measuresPerimeter`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestName {
    pub class: String,
    pub method: String,
}

impl FromStr for TestName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Names reach build tools as arguments, so nothing but identifiers gets through.
        let is_identifier = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
        };
        match text.trim().split_once('#') {
            Some((class, method))
                if class.split('.').all(is_identifier) && is_identifier(method) =>
            {
                Ok(Self { class: class.into(), method: method.into() })
            }
            _ => {
                Err(format!("`{text}` is not CLASS#METHOD, as in demo.FenceTest#measuresPerimeter"))
            }
        }
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}#{}", self.class, self.method)
    }
}
