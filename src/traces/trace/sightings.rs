//! What frameworks were seen to do for the program.

use super::{NodeId, StepId};

pub struct Sighting {
    /// The step whose library call was running on that thread.
    pub caller: Option<StepId>,
    /// How many steps had begun, on all threads.
    pub time: usize,
    pub sight: Sight,
}

/// Classes are named with dots. Among values, a string has quotes.
#[derive(Clone, Debug, PartialEq)]
pub enum Sight {
    Sql {
        text: String,
        parameters: Vec<String>,
    },
    Request {
        method: String,
        path: String,
    },
    /// A web framework is about to call this method, for a request or for its exception.
    Handler {
        class: String,
        method: String,
    },
    /// A web framework is turning this exception into a response.
    Handled {
        class: String,
        message: String,
    },
    Validated {
        class: String,
    },
    Violation(Violation),
    /// A call of an interface's method that a proxy answered. Its node is what it gave or threw.
    Proxied {
        class: String,
        method: String,
        node: Option<NodeId>,
    },
}

/// A constraint of Bean Validation that did not hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub class: String,
    /// Such as `pets[0].name`.
    pub path: String,
    /// The simple name of the annotation.
    pub constraint: String,
    pub value: String,
    pub message: String,
}
