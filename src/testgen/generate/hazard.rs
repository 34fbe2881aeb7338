//! Why the search stops a call.

use serde::Serialize;

/// The order is that of `Guard.Reason`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Hazard {
    File,
    Network,
    Process,
    Exit,
    Thread,
    Hook,
    Wait,
    Random,
    Global,
    Read,
    Environment,
    Machine,
    Steps,
    Memory,
    Hang,
}

impl Hazard {
    pub const ALL: [Self; 15] = [
        Self::File,
        Self::Network,
        Self::Process,
        Self::Exit,
        Self::Thread,
        Self::Hook,
        Self::Wait,
        Self::Random,
        Self::Global,
        Self::Read,
        Self::Environment,
        Self::Machine,
        Self::Steps,
        Self::Memory,
        Self::Hang,
    ];

    /// What the stopped calls would do.
    pub fn deed(self) -> &'static str {
        match self {
            Self::File => "write files",
            Self::Network => "use the network",
            Self::Process => "start processes",
            Self::Exit => "exit the JVM",
            Self::Thread => "leave work to another thread",
            Self::Hook => "leave work for the JVM's shutdown",
            Self::Wait => "sleep or wait",
            Self::Random => "draw random numbers",
            Self::Global => "change static state",
            Self::Read => "look at files that the test did not make",
            Self::Environment => "read the environment",
            Self::Machine => "depend on this machine",
            Self::Steps => "run too long",
            Self::Memory => "need too much memory",
            Self::Hang => "hang",
        }
    }

    /// Whether the call did nothing wrong, but cost too much.
    pub fn is_cost(self) -> bool {
        matches!(self, Self::Steps | Self::Memory | Self::Hang)
    }
}
