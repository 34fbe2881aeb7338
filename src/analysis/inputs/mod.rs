//! The inputs in a slice.
use super::*;
pub fn find(
    _: &Run,
    _: Option<&Alignment>,
    _: &[Slice],
    _: &outputs::Focus,
    _: Option<CallId>,
) -> Vec<Input> {
    Vec::new()
}
