//! Stepping through a run in both directions.

pub use crate::diagnose::debugger::{
    Breakpoints, DataBreakpoint, Debugger, Direction, Evaluated, ExceptionFilter, FrameAt, Halt,
    HaltReason, HitCount, LineBreakpoint, Stride, UNKNOWN, Variable, Watch,
};
pub use crate::traces::trace::{ObjectId, ObjectKind, StepId, ThreadId};
