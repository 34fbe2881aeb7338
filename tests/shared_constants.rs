//! Holds the numbers, orders and names on which the Java and the Rust must agree. It reads both as
//! text, so it needs no JDK and sees private constants.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::Regex;

/// A Java class, the Rust file that has its constants by the same names, and those that it lacks.
const NUMBERS: &[(&str, &str, &[&str])] = &[
    ("Link", "run/recorder/server.rs", &["PROOF_MILLISECONDS", "ABANDONED"]),
    ("Reporter", "run/recorder/episodes.rs", &["SKIPPED"]),
    ("Mutants", "run/recorder/mutants", &[]),
    (
        "Sightings",
        "traces/recording/events.rs",
        &["MAX_TEXT", "MAX_VALUE", "MAX_VIOLATIONS", "MAX_STATEMENTS"],
    ),
    ("runtime/Coverage", "testgen/generate/sites.rs", &["OUTCOMES", "NONE", "MAX_LOG"]),
];

/// A Java class and its enum, and a Rust file and its enum.
const ENUMS: &[(&str, &str, &str, &str)] = &[
    ("runtime/Guard", "Reason", "testgen/generate/hazard.rs", "Hazard"),
    ("runtime/Site", "Kind", "testgen/generate/sites.rs", "SiteKind"),
    ("search/Difference", "Kind", "testgen/generate/differences.rs", "DifferenceKind"),
];

/// A Java class, a Rust file that has bytecode call it, and a pattern for the methods' names there.
const PROBES: &[(&str, &str, &str)] = &[
    ("Probes", "run/recorder/trace_probes.rs", r#"RUNTIME, "(\w+)""#),
    ("Mutants", "run/recorder/mutants/probes.rs", r#"RUNTIME, "(\w+)""#),
    (
        "Sightings",
        "run/recorder/sightings.rs",
        r#""(\w+)",\s*(?:FIRST|SETTER|&\[(?:This|Parameter))"#,
    ),
    ("Reach", "run/recorder/reach", r#"(?:REACH,|tell\(out,|Reach",) "(\w+)""#),
    ("Hooks", "lang/frameworks/testing.rs", r#", \d, "(\w+)", \d"#),
    ("Gates", "run/recorder/confinement/exits.rs", r#""(\w+)",\s*(?:[A-Z]|&\[)"#),
    ("runtime/Accidents", "testgen/generate/accidents.rs", r#"ACCIDENTS, "(\w+)""#),
    ("runtime/Coverage", "testgen/generate/probes.rs", r#"(?:COVERAGE|\]), "(\w+)""#),
    ("runtime/Faults", "testgen/generate/probes.rs", r#"(?:FAULTS|transform\(out), "(\w+)""#),
    ("runtime/Guard", "testgen/generate/gates.rs", r#"(?:GUARD,|add\()\s*"(\w+)""#),
    ("runtime/Guard", "testgen/generate/guards.rs", r#"GUARD, "(\w+)""#),
    ("runtime/Guard", "testgen/generate/probes.rs", r#"GUARD, "(\w+)""#),
    ("runtime/Identifiers", "testgen/generate/gates.rs", r#"IDENTIFIERS, "(\w+)""#),
    ("runtime/Identifiers", "testgen/generate/guards.rs", r#"IDENTIFIERS, "(\w+)""#),
    ("runtime/Initializer", "testgen/generate/statics.rs", r#"INITIALIZER, "(\w+)""#),
    ("runtime/Machine", "testgen/generate/gates.rs", r#"At::[^,]+,\s*"(\w+)""#),
    ("runtime/Machine", "testgen/generate/guards.rs", r#"(?:MACHINE,|=> \{?)\s*"(\w+)""#),
    ("runtime/Outside", "testgen/generate/gates.rs", r#"OUTSIDE, "(\w+)""#),
    ("runtime/Outside", "testgen/generate/guards.rs", r#"OUTSIDE, "(\w+)""#),
    ("runtime/Reads", "testgen/generate/probes.rs", r#"READS, "(\w+)""#),
    ("runtime/Statics", "testgen/generate/statics.rs", r#"(?:STATICS,|\{) "(\w+)""#),
];

/// A file under `src`, or all files in a folder there, without comments.
fn source(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(path);
    let paths = walkdir::WalkDir::new(path).into_iter().map(|it| it.unwrap().into_path());
    let text: String =
        paths.filter(|it| it.is_file()).map(|it| fs::read_to_string(it).unwrap()).collect();
    Regex::new(r"(?m)^ *(//.*|/\*(?s:.*?)\*/)").unwrap().replace_all(&text, "").into_owned()
}

fn java(class: &str) -> String {
    source(&format!("jvm-side/jglean/{class}.java"))
}

/// The first group of each match. Fails if there is none, as a check would then hold nothing.
#[track_caller]
fn all(pattern: &str, text: &str) -> Vec<String> {
    let regex = Regex::new(pattern).unwrap();
    let found = Vec::from_iter(regex.captures_iter(text).map(|it| it[1].to_owned()));
    assert!(!found.is_empty(), "nothing matches {pattern}");
    found
}

/// The value of each constant, as it is written.
fn constants(text: &str) -> BTreeMap<String, String> {
    let declaration = r"(?:static final (?:byte|int|long)|const) (\w+)(?:: [ui]\w+)? = ([^;]+);";
    let declaration = Regex::new(declaration).unwrap();
    let found = declaration.captures_iter(text);
    found.map(|it| (it[1].to_owned(), it[2].replace(['_', 'L'], ""))).collect()
}

/// `GapEnd` gives `GAP_END`.
fn in_capitals(name: &str) -> String {
    Regex::new("([a-z])([A-Z])").unwrap().replace_all(name, "${1}_$2").to_uppercase()
}

/// The variants of an enum of either language, in order, as Java would name them.
fn variants(text: &str, name: &str) -> Vec<String> {
    let body = &all(&format!(r"enum {name} \{{([^;}}]*)"), text)[0];
    let body = Regex::new(r"\([^)]*\)").unwrap().replace_all(body, "");
    all(r"(\w+)", &body).iter().map(|it| in_capitals(it)).collect()
}

#[test]
fn constants_of_the_same_name_have_the_same_value() {
    for (class, file, unshared) in NUMBERS {
        let (mut of_java, mut of_rust) = (constants(&java(class)), constants(&source(file)));
        of_java.retain(|name, _| !unshared.contains(&name.as_str()));
        of_rust.retain(|name, _| of_java.contains_key(name));
        assert!(!of_java.is_empty(), "{class} shares no constant");
        assert_eq!(of_java, of_rust, "{class}.java and {file}");
    }
}

#[test]
fn enums_that_travel_as_numbers_have_the_same_order() {
    for (class, of_java, file, of_rust) in ENUMS {
        assert_eq!(variants(&java(class), of_java), variants(&source(file), of_rust));
    }
    let hazards = source("testgen/generate/hazard.rs");
    let listed = all(r"(?m)^ +Self::(\w+),$", &hazards);
    let listed = Vec::from_iter(listed.iter().map(|it| in_capitals(it)));
    assert_eq!(listed, variants(&hazards, "Hazard"), "Hazard::ALL");
}

#[test]
fn enums_that_travel_as_text_have_the_same_names() {
    let acts = all(r#""([A-Z]+)" =>"#, &source("run/recorder/confinement/footprint.rs"));
    assert_eq!(variants(&java("Gates"), "Act"), acts);

    let origins = variants(&source("testgen/generate/classes.rs"), "ClassOrigin");
    assert_eq!(variants(&java("runtime/Asker"), "Asker")[..origins.len()], origins);

    let mut chosen = all(r#"\("org\.[\w.]+", "(\w+)"\)"#, &source("testgen/generate/mod.rs"));
    let mut known = variants(&java("search/Framework"), "Framework");
    chosen.sort();
    known.sort();
    assert_eq!(known, chosen);
}

#[test]
fn each_event_is_read_as_what_was_written() {
    let events = source("traces/recording/events.rs");
    let mut read = BTreeMap::new();
    let arm = r"(?m)^ +(\d+) => (?:\{[^}]*?)?(?:Event::Value\(Observed::|Event::|self\.new_)(\w+)";
    for arm in Regex::new(arm).unwrap().captures_iter(&events) {
        read.insert(in_capitals(&arm[2]), arm[1].to_owned());
    }
    // These two share an arm.
    read.insert("CAUGHT".into(), all(r"tag == (\d+)", &events).remove(0));
    read.insert("UNWOUND".into(), all(r"\| (\d+) => Event::Thrown", &events).remove(0));
    let mut written = constants(&java("Log"));
    written.retain(|name, _| !["FLUSH_MILLISECONDS", "CHARACTERS_PER_STEP"].contains(&&name[..]));
    assert_eq!(written, read);
}

#[test]
fn each_kind_of_object_has_the_same_number() {
    let list = &all(r"let kinds = \[([^\]]*)", &source("traces/recording/events.rs"))[0];
    let read = all(r"(\w+)", list).into_iter().enumerate();
    let read = BTreeMap::from_iter(read.map(|(at, name)| (in_capitals(&name), at.to_string())));
    let mut written = constants(&java("ObjectTable"));
    written.remove("MAX_TEXT");
    assert_eq!(written, read);
}

#[test]
fn the_settings_are_shared_among_all_machines() {
    let count = all(r"MACHINES: \[.*; (\d+)\] =", &source("testgen/generate/machines.rs"));
    assert_eq!(constants(&java("search/Setting"))["MACHINES"], count[0]);
}

#[test]
fn each_probe_and_gate_calls_a_method_that_exists() {
    for (class, file, pattern) in PROBES {
        let declared = all(r"public static [^=(]* (\w+)\(", &java(class));
        for called in all(pattern, &source(file)) {
            assert!(declared.contains(&called), "{file} calls {called}, which {class}.java lacks");
        }
    }
}

#[test]
fn the_search_sends_only_known_messages_and_reads_only_rows_that_it_is_sent() {
    let search = source("jvm-side/jglean/search") + &source("jvm-side/jglean/runtime");
    let rust = source("testgen/generate");
    for kind in all(r#"\b(?:ask|askText|tell|send)\(\s*"(\w+)""#, &search) {
        assert!(rust.contains(&format!("\"{kind}\"")), "the Rust knows no message {kind}");
    }
    let sent = all(r#"(?:"|\\n)(\w+)\\t"#, &rust);
    for row in all(r#"\b(?:rows|all|text|number|is)\("(\w+)"\)"#, &search) {
        assert!(sent.contains(&row), "the Rust sends no row {row}");
    }
}
