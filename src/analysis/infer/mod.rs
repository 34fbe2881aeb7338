//! Infers dependences from steps and source.
use crate::trace::{Flow, Trace};
pub fn flow(
    _: &mut Trace,
    _: &super::groups::CallTree,
    _: &mut super::source::Sources,
    _: &dyn crate::progress::Progress,
) -> anyhow::Result<Flow> {
    Ok(Flow::default())
}
