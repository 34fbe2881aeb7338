//! The Java half of the search, as text for the user's JDK to compile.

use crate::agent::jars::{GATES, JavaSource};

macro_rules! source {
    ($folder:literal, $class:literal) => {
        ($class, include_str!(concat!("java/", $folder, "/", $class, ".java")))
    };
}

/// The probes and the agent, which the JDK's own classes must see.
pub const RUNTIME: &[JavaSource] = &[
    source!("runtime", "Startup"),
    GATES,
    source!("runtime", "Asker"),
    source!("runtime", "Coverage"),
    source!("runtime", "Faults"),
    source!("runtime", "Fixtures"),
    source!("runtime", "Guard"),
    source!("runtime", "Initializer"),
    source!("runtime", "LogContext"),
    source!("runtime", "Machine"),
    source!("runtime", "Outside"),
    source!("runtime", "Pipe"),
    source!("runtime", "Saved"),
    source!("runtime", "Shape"),
    source!("runtime", "Site"),
    source!("runtime", "Snapshot"),
    source!("runtime", "Statics"),
    source!("runtime", "Stubs"),
];

pub const SEARCH: &[JavaSource] = &[
    source!("search", "Main"),
    source!("search", "Builder"),
    source!("search", "Case"),
    source!("search", "Catalog"),
    source!("search", "Check"),
    source!("search", "Chosen"),
    source!("search", "Draft"),
    source!("search", "Framework"),
    source!("search", "Frontier"),
    source!("search", "Goals"),
    source!("search", "JavaType"),
    source!("search", "Javac"),
    source!("search", "JdkSamples"),
    source!("search", "Job"),
    source!("search", "Judge"),
    source!("search", "Literals"),
    source!("search", "Loader"),
    source!("search", "Members"),
    source!("search", "Mutator"),
    source!("search", "Node"),
    source!("search", "Observer"),
    source!("search", "Obstacles"),
    source!("search", "Operation"),
    source!("search", "Overloads"),
    source!("search", "RandoopInputs"),
    source!("search", "RandoopPins"),
    source!("search", "Refusal"),
    source!("search", "Release"),
    source!("search", "Rerun"),
    source!("search", "Runner"),
    source!("search", "Search"),
    source!("search", "Setting"),
    source!("search", "Spelling"),
    source!("search", "StandardStreams"),
    source!("search", "Statements"),
    source!("search", "Steering"),
    source!("search", "Suite"),
    source!("search", "Target"),
    source!("search", "TestClass"),
    source!("search", "TestName"),
    source!("search", "TestRun"),
    source!("search", "TestWriter"),
    source!("search", "Traits"),
    source!("search", "Verifier"),
];
