//! Field and method descriptors.

/// The kinds of value that the JVM's stack tells apart, in the order of its opcode families.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Sort {
    pub const ALL: [Self; 5] = [Self::Int, Self::Long, Self::Float, Self::Double, Self::Reference];

    /// `None` for `void`.
    pub fn of(descriptor: &str) -> Option<Self> {
        Some(match descriptor.bytes().next()? {
            b'V' => return None,
            b'J' => Self::Long,
            b'F' => Self::Float,
            b'D' => Self::Double,
            b'L' | b'[' => Self::Reference,
            _ => Self::Int,
        })
    }

    /// The widest type of this sort.
    pub fn descriptor(self) -> &'static str {
        ["I", "J", "F", "D", "Ljava/lang/Object;"][self as usize]
    }

    /// How many local variables a value takes.
    pub fn width(self) -> u16 {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}

/// A method descriptor taken apart.
#[derive(Clone, Debug, Default)]
pub struct MethodDescriptor<'a> {
    pub parameters: Vec<&'a str>,
    pub result: &'a str,
}

impl<'a> MethodDescriptor<'a> {
    pub fn parse(descriptor: &'a str) -> Option<Self> {
        let mut rest = descriptor.strip_prefix('(')?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') {
            let element = rest.trim_start_matches('[');
            let length = if element.starts_with('L') { element.find(';')? + 1 } else { 1 };
            let (parameter, after) = rest.split_at_checked(rest.len() - element.len() + length)?;
            Sort::of(parameter)?;
            parameters.push(parameter);
            rest = after;
        }
        Some(Self { parameters, result: &rest[1..] })
    }

    pub fn sorts(&self) -> impl Iterator<Item = Sort> {
        self.parameters.iter().filter_map(|parameter| Sort::of(parameter))
    }
}

/// A type as Java source spells it, with `String` unqualified.
pub fn type_name(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let name = match element {
        "Z" => "boolean",
        "B" => "byte",
        "C" => "char",
        "S" => "short",
        "I" => "int",
        "J" => "long",
        "F" => "float",
        "D" => "double",
        "Ljava/lang/String;" => "String",
        _ => element.strip_prefix('L').unwrap_or(element).trim_end_matches(';'),
    };
    name.replace('/', ".") + &"[]".repeat(descriptor.len() - element.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_a_method_descriptor() {
        let signature = MethodDescriptor::parse("(I[[JLjava/lang/String;[La/B;)V").unwrap();
        let names: Vec<_> = signature.parameters.iter().map(|each| type_name(each)).collect();
        assert_eq!(names, ["int", "long[][]", "String", "a.B[]"]);
        assert_eq!(Sort::of(signature.result), None);
        assert!(MethodDescriptor::parse("(La/B").is_none());
    }
}
