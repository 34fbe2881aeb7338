//! What libraries keep for a whole JVM, and the calls that set and read it.

use super::Verbs;
use crate::lang::jvm::Member;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Global {
    /// The first argument of a call says which.
    Property,
    Locale,
    Zone,
    /// Whatever the static methods of one class keep, as those of a logger's context do.
    OfClass,
}

const SETTERS: Verbs = Verbs(&[
    "add",
    "clear",
    "disable",
    "enable",
    "install",
    "mockStatic",
    "put",
    "register",
    "set",
]);
const GETTERS: Verbs = Verbs(&["get", "current"]);

/// For a call of a static method.
pub fn set_by(Member { owner, name, descriptor }: Member) -> Option<Global> {
    match (owner, name) {
        ("java/lang/System", "setProperty" | "clearProperty") => Some(Global::Property),
        ("java/util/Locale", "setDefault") => Some(Global::Locale),
        ("java/util/TimeZone", "setDefault") => Some(Global::Zone),
        // These change what they are given.
        ("java/util/Arrays" | "java/util/Collections" | "java/lang/reflect/Array", _) => None,
        _ if owner.contains("Util") => None,
        (_, "mockStatic" | "addProvider") => Some(Global::OfClass),
        _ => (SETTERS.matches(name) && descriptor.ends_with(")V")).then_some(Global::OfClass),
    }
}

/// Whether a call's result may depend on a global. For `Property` and `OfClass` the key must fit too.
pub fn reads(Member { owner, name, descriptor }: Member, global: Global) -> bool {
    let makes = name == "<init>" || name.starts_with("get") && name.ends_with("Instance");
    let is_calendar = matches!(owner, "java/util/Calendar" | "java/util/GregorianCalendar");
    match global {
        Global::Property => matches!(
            (owner, name),
            ("java/lang/System", "getProperty")
                | ("java/lang/Boolean", "getBoolean")
                | ("java/lang/Integer", "getInteger")
                | ("java/lang/Long", "getLong")
        ),
        Global::Locale
            if descriptor.split(')').next().is_some_and(|it| it.contains("/Locale;")) =>
        {
            false
        }
        Global::Locale => match owner {
            "java/util/Locale" => name == "getDefault" || name.starts_with("getDisplay"),
            "java/lang/String" => {
                matches!(name, "toUpperCase" | "toLowerCase" | "format" | "formatted")
            }
            "java/io/PrintStream" | "java/io/PrintWriter" => matches!(name, "printf" | "format"),
            "java/util/Scanner" | "java/util/Formatter" => makes,
            "java/util/ResourceBundle" => name == "getBundle",
            "java/text/MessageFormat" => makes || name == "format",
            "java/time/format/DateTimeFormatter" => name.starts_with("of"),
            _ => makes && (is_calendar || owner.starts_with("java/text/")),
        },
        Global::Zone => match owner {
            "java/util/TimeZone" => name == "getDefault",
            "java/time/ZoneId" | "java/time/Clock" => name.starts_with("systemDefault"),
            "java/text/SimpleDateFormat" | "java/text/DateFormat" => makes,
            "java/util/Date" | "java/sql/Date" | "java/sql/Time" | "java/sql/Timestamp" => {
                matches!(name, "toString" | "valueOf") || name.starts_with("toLocal")
            }
            "java/time/Instant" => false,
            _ if owner.starts_with("java/time/") => name == "now" && descriptor.starts_with("()"),
            _ => makes && is_calendar,
        },
        Global::OfClass => GETTERS.matches(name) && owner != "java/lang/System",
    }
}
