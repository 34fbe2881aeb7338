//! JSON-RPC messages as bytes.
//!
//! Written by hand because tower-lsp's codec has no size limit and ends the session at the first
//! bad byte. Here a fault costs one message, and reading goes on at the next header.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, ErrorCode, Id, Request, Response};
use tower_lsp::lsp_types::TextDocumentIdentifier;

use crate::base::framing::read_length;

pub const MAX_MESSAGE_MIB: u64 = 128;

#[derive(Debug)]
pub enum Message {
    /// A request or a notification.
    Call(Request),
    /// The editor's answer to a request of ours.
    Reply(Response),
    /// Not JSON-RPC. Holds the answer to send.
    Malformed(Response),
    Oversized(Envelope),
}

/// What is kept of a message that is too large to hold.
#[derive(Debug, Default, Deserialize)]
pub struct Envelope {
    pub id: Option<Id>,
    pub params: Option<Subject>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    pub text_document: Option<TextDocumentIdentifier>,
}

/// The next message, or `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let Some(length) = read_length(input)? else { return Ok(None) };
    if length > MAX_MESSAGE_MIB << 20 {
        tracing::warn!("skipping a message of {length} bytes; the limit is {MAX_MESSAGE_MIB} MiB");
        return Ok(Some(Message::Oversized(skim(input)?)));
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok((body.len() as u64 == length).then(|| decode(&body)))
}

/// Streams over one JSON object. It ends where the object does, as the stated length may be a lie.
fn skim(input: &mut impl BufRead) -> io::Result<Envelope> {
    if !input.fill_buf()?.starts_with(b"{") {
        return Ok(Envelope::default());
    }
    Ok(Envelope::deserialize(&mut serde_json::Deserializer::from_reader(input)).unwrap_or_default())
}

fn decode(body: &[u8]) -> Message {
    let parsed = serde_json::from_slice::<Value>(body)
        .or_else(|_| serde_json::from_str(&mend_surrogates(&String::from_utf8_lossy(body))));
    let message = match parsed {
        Ok(message) => message,
        Err(cause) => return malformed(Id::Null, ErrorCode::ParseError, &cause),
    };
    let id = Id::deserialize(&message["id"]).unwrap_or_default();
    let is_reply = message.get("result").or(message.get("error")).is_some();
    let frame = if is_reply {
        serde_json::from_value(message).map(Message::Reply)
    } else {
        serde_json::from_value(message).map(Message::Call)
    };
    // The id of a reply is one of ours, so an answer must not carry it.
    let id = if is_reply { Id::Null } else { id };
    frame.unwrap_or_else(|cause| malformed(id, ErrorCode::InvalidRequest, &cause))
}

fn malformed(id: Id, code: ErrorCode, cause: &serde_json::Error) -> Message {
    let message = format!("not a JSON-RPC message: {cause}");
    tracing::warn!("{message}");
    Message::Malformed(Response::from_error(
        id,
        Error { code, message: message.into(), data: None },
    ))
}

/// Replaces each escaped lone surrogate, which no Rust string can hold, with U+FFFD.
/// That is one UTF-16 unit too, so the editor's positions stay right.
fn mend_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.find('\\') {
        mended.push_str(&rest[..start]);
        rest = &rest[start..];
        let (text, length) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (&rest[..12], 12),
            (Some(0xD800..=0xDFFF), _) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        mended.push_str(text);
        rest = &rest[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        assert_eq!(
            mend_surrogates(r"\ud83d \ud83d\ude00 \ude00\ud83d\n \\ud83d \ué \"),
            r"\ufffd \ud83d\ude00 \ufffd\ufffd\n \\ud83d \ué \"
        );
    }
}
