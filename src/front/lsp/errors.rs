//! Failures as the protocol spells them.

use tower_lsp::jsonrpc::{Error, ErrorCode};

use super::convert::plain;
use crate::base::progress::Cancelled;

/// LSP's `RequestFailed`: the request was well formed, and the message says why it failed.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub fn failed(error: anyhow::Error) -> Error {
    if error.chain().any(|cause| cause.is::<Cancelled>()) {
        return Error::request_cancelled();
    }
    let message = plain(&format!("{error:#}"));
    Error { code: REQUEST_FAILED, message: message.into(), data: None }
}

pub fn panicked() -> Error {
    let message = "jglean hit a bug and dropped this request; its log has the details";
    Error { code: ErrorCode::InternalError, message: message.into(), data: None }
}
