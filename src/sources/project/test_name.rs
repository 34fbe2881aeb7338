//! The name of a test, and the ways in which a user can ask for one.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::lang::java::is_name_part;

/// One test, written `demo.CartTest#adds`, `demo.CartTest#adds(int)` or `demo.CartTest#adds[3]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct TestName {
    /// The binary name of the class that it runs in, which may inherit the method.
    pub class: String,
    pub method: String,
    /// The simple names of its parameters' types. Given only to tell overloads apart.
    pub parameters: Option<Vec<String>>,
    /// One run of a parameterised test, as its framework counts them.
    pub row: Option<usize>,
}

/// What a user typed. Only the sources can tell whether `a.b` is a class or a method.
#[derive(Clone, Debug, PartialEq)]
pub enum TestQuery {
    /// The class may lack its package, and the method is empty if there was no `#`.
    Name(TestName),
    Line {
        file: PathBuf,
        line: u32,
    },
}

impl TestName {
    pub fn new(class: &str, method: &str) -> Self {
        Self { class: class.into(), method: method.into(), ..Self::default() }
    }

    /// Takes `a.b` as the method `b` of the class `a`, unless a method is named already.
    pub fn with_last_part_as_method(&self) -> Option<Self> {
        if !self.method.is_empty() {
            return Some(self.clone());
        }
        let (class, method) = self.class.rsplit_once('.')?;
        Some(Self { class: class.into(), method: method.into(), ..self.clone() })
    }

    /// Whether this is one of the tests that a shorter name can mean.
    pub fn answers_to(&self, name: &Self) -> bool {
        name.with_last_part_as_method().is_some_and(|name| {
            name.method == self.method && is_class_named(&self.class, &name.class)
        }) || name.method.is_empty() && is_class_named(&self.class, &name.class)
    }

    /// A test that is no Java method is named as its framework shows it, so any text may follow `#`.
    fn parse(text: &str) -> Option<Self> {
        let numbered = text.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
        let row = numbered
            .filter(|(rest, _)| !rest.ends_with(' '))
            .and_then(|(rest, row)| Some((rest, row.parse().ok()?)));
        let (text, row) = row.map_or((text, None), |(rest, row)| (rest, Some(row)));
        Self::parse_method(text, row).or_else(|| {
            let (class, shown) = text.split_once('#').filter(|(_, shown)| !shown.is_empty())?;
            // A class reaches build tools as an argument, so nothing but identifiers gets through.
            let is_valid = class.split('.').all(is_identifier);
            is_valid.then(|| Self { row, ..Self::new(class, shown) })
        })
    }

    fn parse_method(text: &str, row: Option<usize>) -> Option<Self> {
        let (text, parameters) = match text.strip_suffix(')').and_then(|rest| rest.split_once('('))
        {
            Some((rest, types)) => (rest, Some(simple_types(types))),
            None => (text, None),
        };
        let (class, method) = text.split_once('#').map_or((text, None), |(a, b)| (a, Some(b)));
        let types = parameters.iter().flatten().map(|name| name.trim_end_matches(['[', ']']));
        let is_valid = class.split('.').chain(method).chain(types).all(is_identifier);
        is_valid.then(|| Self { parameters, row, ..Self::new(class, method.unwrap_or_default()) })
    }
}

fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_name_part)
}

/// Whether `written` is a binary name or its end, with dots or dollars before nested classes.
pub fn is_class_named(binary: &str, written: &str) -> bool {
    let (binary, written) = (binary.replace('$', "."), written.replace('$', "."));
    binary.strip_suffix(&written).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// `["List", "int[]"]` for `java.util.List<A>, int...`, and for `java.util.List, [I`.
pub fn simple_types(list: &str) -> Vec<String> {
    let mut depth = 0;
    let erased = list.replace("...", "[]").replace(
        |c: char| {
            depth += i32::from(c == '<');
            let is_dropped = depth > 0 || c.is_whitespace();
            depth -= i32::from(c == '>');
            is_dropped
        },
        "",
    );
    erased.split(',').filter(|name| !name.is_empty()).map(simple_type).collect()
}

fn simple_type(name: &str) -> String {
    let element = name.trim_start_matches('[');
    let dimensions = name.len() - element.len();
    let primitives = ["Zboolean", "Bbyte", "Cchar", "Sshort", "Iint", "Jlong", "Ffloat", "Ddouble"];
    let element = match dimensions {
        0 => element,
        _ => (primitives.iter().find_map(|it| it.strip_prefix(element)))
            .unwrap_or(element.trim_start_matches('L').trim_end_matches(';')),
    };
    element.rsplit(['.', '$']).next().unwrap_or_default().to_owned() + &"[]".repeat(dimensions)
}

/// A type variable in the source stands for whatever it was erased to.
pub fn same_parameters(written: &[String], other: &[String]) -> bool {
    let is_variable = |name: &str| name.trim_end_matches(['[', ']']).len() == 1;
    written.len() == other.len() && written.iter().zip(other).all(|(a, b)| a == b || is_variable(a))
}

impl FromStr for TestName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = Self::parse(text.trim()).filter(|name| !name.method.is_empty());
        name.ok_or_else(|| format!("`{text}` is not CLASS#METHOD, as in demo.CartTest#adds"))
    }
}

impl FromStr for TestQuery {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let place = text.trim().rsplit_once(':').filter(|(file, _)| file.ends_with(".java"));
        let query = match place {
            Some((file, line)) => {
                line.parse().ok().map(|line| Self::Line { file: file.into(), line })
            }
            None => TestName::parse(text.trim()).map(Self::Name),
        };
        query.ok_or_else(|| {
            format!(
                "`{text}` is not CLASS#METHOD, CLASS or FILE.java:LINE, as in demo.CartTest#adds"
            )
        })
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.method.is_empty() { "" } else { "#" };
        write!(out, "{}{separator}{}", self.class, self.method)?;
        if let Some(parameters) = &self.parameters {
            write!(out, "({})", parameters.join(", "))?;
        }
        self.row.map_or(Ok(()), |row| write!(out, "[{row}]"))
    }
}

impl fmt::Display for TestQuery {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(out),
            Self::Line { file, line } => write!(out, "{}:{line}", file.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_prints_as_it_was_read() {
        for text in [
            "a.B#c",
            "B$C#d()",
            "a.B#c(int[], List)[3]",
            "B#c[0]",
            "B",
            "a/B.java:7",
            "B#pays 5 (net) #2 [x]",
            "B#a b[2]",
        ] {
            assert_eq!(text.parse::<TestQuery>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn nothing_that_a_build_tool_could_misread_is_a_name() {
        for text in ["", "B#", "-Dx#y", "B,D#e", "B.java:x", "B*#c"] {
            assert!(text.parse::<TestQuery>().is_err(), "{text}");
        }
    }

    #[test]
    fn types_read_alike_from_source_and_from_reflection() {
        let written = simple_types("Map<A, List<B>>, int..., Outer.Inner[][]");
        assert_eq!(written, ["Map", "int[]", "Inner[][]"]);
        assert_eq!(simple_types("java.util.Map, [I, [[Ldemo.Outer$Inner;"), written);
    }
}
