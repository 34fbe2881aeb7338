//! Words a branch for the name of a test: `balance != 0` gives `BalanceIsNotZero`.

use heck::ToUpperCamelCase;

use crate::lang::jvm::{ClassFile, Code, Comparison, Constant, Member, MethodDescriptor, Op};

const MAX_LENGTH: usize = 44;

/// What an expression can be called.
enum Wording {
    /// A variable or a property, and the object that has it. Either is empty for `this`.
    Noun(String, String),
    Value(String),
    /// What holds if it is false, and if it is true.
    Claim([String; 2]),
    /// The two sides of `compareTo` or of a wide comparison.
    Order(Box<[Wording; 2]>),
}

/// Reads the operands of an instruction, from the last to the first.
struct OperandReader<'a> {
    class: &'a ClassFile,
    code: &'a Code,
    /// The instruction after the next one to read.
    end: usize,
}

/// What holds if an `If` does not jump, and if it does. `None` where words would not help.
pub fn of_branch(class: &ClassFile, code: &Code, index: usize) -> Option<[String; 2]> {
    let Op::If { comparison, operands, .. } = code.instructions[index].op else { return None };
    let mut reader = OperandReader { class, code, end: index };
    let sides = match reader.operand()? {
        right if operands == 2 => compared([reader.operand()?, right], comparison)?,
        Wording::Order(sides) => compared(*sides, comparison)?,
        Wording::Claim([no, yes]) if comparison == Comparison::Equal => [yes, no],
        Wording::Claim(sides) => sides,
        left => {
            let nothing = if code.compares_references(index) { "Null" } else { "Zero" };
            compared([left, Wording::Value(nothing.into())], comparison)?
        }
    };
    let is_fit = |it: &String| it.len() <= MAX_LENGTH && it.is_ascii();
    sides.iter().all(is_fit).then_some(sides)
}

fn compared(sides: [Wording; 2], comparison: Comparison) -> Option<[String; 2]> {
    use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let (left, right, is_swapped) = match sides {
        [Wording::Noun(left, one), Wording::Noun(right, other)] if left == right => {
            (one + &left, other + &right, false)
        }
        [Wording::Noun(left, _), Wording::Noun(right, _) | Wording::Value(right)] => {
            (left, right, false)
        }
        [Wording::Value(right), Wording::Noun(left, _)] => (left, right, true),
        _ => return None,
    };
    // A name of one letter is a loop's counter.
    if left.len() < 2 || right.is_empty() {
        return None;
    }
    let is_less = !matches!(comparison, Equal | NotEqual)
        && matches!(comparison, Less | GreaterOrEqual) != is_swapped;
    let collection = left.strip_suffix("Size").or(left.strip_suffix("Length"));
    if let Some(owner) = collection.filter(|it| !it.is_empty() && right == "Zero" && !is_less) {
        let [empty, filled] = [format!("{owner}IsEmpty"), format!("{owner}IsNotEmpty")];
        let jumps_if_empty = matches!(comparison, Equal | LessOrEqual | GreaterOrEqual);
        return Some(if jumps_if_empty { [filled, empty] } else { [empty, filled] });
    }
    let [no, yes] = match comparison {
        Equal | NotEqual => [format!("IsNot{right}"), format!("Is{right}")],
        _ if right == "Zero" && is_less => ["IsNotNegative".into(), "IsNegative".into()],
        _ if right == "Zero" => ["IsNotPositive".into(), "IsPositive".into()],
        _ if is_less => [format!("IsAtLeast{right}"), format!("IsBelow{right}")],
        _ => [format!("IsAtMost{right}"), format!("IsAbove{right}")],
    }
    .map(|it| format!("{left}{it}"));
    Some(match comparison {
        Equal | Less | Greater => [no, yes],
        NotEqual | GreaterOrEqual | LessOrEqual => [yes, no],
    })
}

fn after<'a>(verb: &str, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(verb).filter(|it| it.starts_with(char::is_uppercase))
}

fn noun(name: String) -> Wording {
    Wording::Noun(name, String::new())
}

fn named(name: &str, descriptor: &str, owner: &str) -> Wording {
    let name = if name == "this" { String::new() } else { name.to_upper_camel_case() };
    match descriptor {
        "Z" => Wording::Claim(match (after("Is", &name), after("Has", &name)) {
            (Some(fact), _) => [format!("Not{fact}"), fact.into()],
            (_, Some(thing)) => [format!("HasNo{thing}"), name.clone()],
            _ => [format!("{name}IsFalse"), format!("{name}IsTrue")],
        }),
        _ => Wording::Noun(name, owner.into()),
    }
}

fn number(value: f64) -> Option<Wording> {
    let sign = if value < 0.0 { "Minus" } else { "" };
    let words = if value == 0.0 { "Zero".into() } else { format!("{sign}{}", value.abs()) };
    (value.fract() == 0.0).then_some(Wording::Value(words))
}

impl Wording {
    fn words(&self) -> &str {
        match self {
            Self::Noun(words, _) | Self::Value(words) => words,
            _ => "",
        }
    }
}

impl OperandReader<'_> {
    fn operand(&mut self) -> Option<Wording> {
        let (code, pool) = (self.code, &self.class.pool);
        // Where jumps meet, the value has more than one source.
        if code.ops().any(|(_, op)| op.targets().contains(&self.end)) {
            return None;
        }
        self.end = self.end.checked_sub(1)?;
        let index = self.end;
        Some(match code.instructions[index].op {
            Op::Load(_, slot) => {
                let variable = code
                    .variables
                    .iter()
                    .find(|it| it.slot == slot && it.scope.contains(&index))?;
                named(pool.utf8(variable.name)?, pool.utf8(variable.descriptor)?, "")
            }
            Op::Null => Wording::Value("Null".into()),
            Op::Push(_, value) => number(value.into())?,
            Op::Constant(constant) => match pool.constant(constant) {
                Constant::Int(value) => number(value.into())?,
                Constant::Long(value) => number(value as f64)?,
                Constant::Double(value) => number(value)?,
                Constant::String("") => Wording::Value("Empty".into()),
                Constant::String(text) => Wording::Value(text.to_upper_camel_case()),
                _ => Wording::Value(String::new()),
            },
            Op::GetStatic(field) => Wording::Value(pool.member(field)?.name.to_upper_camel_case()),
            Op::GetField(field) => {
                let (field, object) = (pool.member(field)?, self.operand()?);
                named(field.name, field.descriptor, object.words())
            }
            Op::Cast | Op::Convert(_) | Op::Narrow(_) => self.operand()?,
            Op::ArrayLength => noun(format!("{}Length", self.operand()?.words())),
            Op::Compare(_) => {
                let right = self.operand()?;
                Wording::Order(Box::new([self.operand()?, right]))
            }
            Op::InstanceOf => {
                let [_, high, low] = *code.encoded(index) else { return None };
                let class =
                    pool.class(u16::from_be_bytes([high, low]))?.rsplit(['/', '$']).next()?;
                let class = Wording::Value(class.replace('[', "ArrayOf").to_upper_camel_case());
                Wording::Claim(compared([self.operand()?, class], Comparison::Equal)?)
            }
            Op::Invoke(kind, callee) => self.call(&pool.member(callee)?, kind.has_receiver())?,
            _ => return None,
        })
    }

    fn call(&mut self, callee: &Member<'_>, has_receiver: bool) -> Option<Wording> {
        // The compiler's accessors have no name to speak of.
        let descriptor =
            MethodDescriptor::parse(callee.descriptor).filter(|_| !callee.name.contains('$'))?;
        let count = descriptor.parameters.len() + usize::from(has_receiver);
        let mut operands = (0..count).map(|_| self.operand()).collect::<Option<Vec<_>>>()?;
        let (subject, object) = (operands.pop(), operands.pop());
        let subject = subject.unwrap_or(noun(String::new()));
        if matches!(callee.name, "booleanValue" | "parseBoolean") {
            return Some(named(subject.words(), "Z", ""));
        }
        if callee.is_boxing() || matches!(callee.name, "signum" | "trim" | "toString" | "name") {
            return Some(subject);
        }
        let (own, name) = (subject.words().to_owned(), callee.name.to_upper_camel_case());
        Some(match (callee.name, object) {
            ("hasNext", _) => return None,
            ("compareTo" | "compare", Some(object)) => Wording::Order(Box::new([subject, object])),
            ("equals" | "equalsIgnoreCase", Some(object)) => {
                Wording::Claim(compared([subject, object], Comparison::Equal)?)
            }
            (_, object) if descriptor.result == "Z" => {
                let object = object.as_ref().map_or("", Wording::words);
                // `isKeyAlreadyTaken` needs no subject, and takes no `IsNot`.
                if after("Is", &name).is_some_and(|it| it.matches(char::is_uppercase).count() > 2) {
                    return Some(named(&name, "Z", ""));
                }
                Wording::Claim(claim(&name, object).map_or_else(
                    || [format!("{name}IsFalse"), format!("{name}IsTrue")],
                    |sides| sides.map(|it| format!("{own}{it}")),
                ))
            }
            ("size" | "length", _) => noun(own + &name),
            ("get", Some(Wording::Value(key))) if descriptor.parameters != ["I"] => noun(key),
            ("get", _) => noun(own + "Entry"),
            _ => Wording::Noun(name.strip_prefix("Get").unwrap_or(&name).into(), own),
        })
    }
}

/// What a predicate says of its subject if it is false, and if it is true.
fn claim(name: &str, object: &str) -> Option<[String; 2]> {
    let after = |verb| after(verb, name);
    if let Some(rest) = after("IsNot") {
        return Some([format!("Is{rest}"), name.into()]);
    }
    let no = match (after("Is"), after("Has"), name) {
        (Some(rest), ..) => format!("IsNot{rest}"),
        (_, Some(rest), _) => format!("HasNo{rest}"),
        (.., "Contains" | "ContainsKey") => "Lacks".into(),
        (.., "StartsWith" | "EndsWith") => format!("DoesNot{}", name.replace("sWith", "With")),
        _ => return None,
    };
    Some([format!("{no}{object}"), format!("{name}{object}")])
}
