//! Messages to and from the client. They are read on a thread, so that a recording can be cancelled.

use std::io::{self, BufRead, Read};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::base::display::printable;
use crate::base::framing;
use crate::base::progress::Progress;
use crate::ops::record::CompileErrors;

const MAX_REQUEST_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
pub struct DapRequest {
    seq: u32,
    #[serde(default)]
    pub command: String,
    #[serde(default)]
    arguments: Value,
}

#[derive(Default)]
pub struct Wire {
    last_seq: Mutex<u32>,
    is_leaving: AtomicBool,
}

impl DapRequest {
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        // Lua sends an empty table as an array.
        let is_empty = self.arguments.is_null() || self.arguments == json!([]);
        let parsed =
            if is_empty { T::deserialize(json!({})) } else { T::deserialize(&self.arguments) };
        parsed.with_context(|| format!("wrong arguments for {}", self.command))
    }
}

impl Wire {
    /// The requests, and `None` at the end of the input or on a signal.
    pub fn listen(self: &Arc<Self>) -> Result<mpsc::Receiver<Option<DapRequest>>> {
        let (sender, requests) = mpsc::channel();
        let (wire, own) = (self.clone(), sender.clone());
        let leave = move || {
            wire.is_leaving.store(true, Relaxed);
            _ = own.send(None);
        };
        ctrlc::set_handler(leave.clone()).context("cannot handle signals")?;
        let wire = self.clone();
        thread::spawn(move || {
            while let Ok(Some(read)) = read_request(&mut io::stdin().lock()) {
                match read {
                    Ok(request) => {
                        wire.is_leaving.fetch_or(
                            matches!(&*request.command, "disconnect" | "terminate"),
                            Relaxed,
                        );
                        _ = sender.send(Some(request));
                    }
                    Err(error) => {
                        wire.print("important", &format!("jglean ignored a message: {error:#}"))
                    }
                }
            }
            leave();
        });
        Ok(requests)
    }

    pub fn respond(&self, request: &DapRequest, outcome: Result<Value>) {
        let mut response = json!({"type": "response", "request_seq": request.seq, "command": request.command, "success": outcome.is_ok()});
        match outcome {
            Ok(body) => response["body"] = body,
            Err(error) => {
                // An editor would offer to change the launch configuration, which is not at fault.
                let is_in_code = error.is::<CompileErrors>();
                let message = if is_in_code { error.to_string() } else { format!("{error:#}") };
                let message = printable(&message).into_owned();
                // As a variable, the text is not searched for further `{names}`.
                let details = json!({"id": 1, "format": "{_text}", "variables": {"_text": message}, "showUser": request.command == "launch" && !is_in_code});
                (response["message"], response["body"]) =
                    (message.into(), json!({"error": details}));
            }
        }
        self.send(response);
    }

    pub fn event(&self, name: &str, body: Value) {
        self.send(json!({"type": "event", "event": name, "body": body}));
    }

    /// Writes a line to the debug console.
    pub fn print(&self, category: &str, text: &str) {
        self.event(
            "output",
            json!({"category": category, "output": format!("{}\n", printable(text))}),
        );
    }

    fn send(&self, mut message: Value) {
        let mut seq = self.last_seq.lock().unwrap_or_else(PoisonError::into_inner);
        *seq += 1;
        message["seq"] = (*seq).into();
        if framing::write(&mut io::stdout().lock(), &message.to_string()).is_err() {
            self.is_leaving.store(true, Relaxed);
        }
    }
}

impl Progress for Wire {
    fn stage(&self, title: &str, _: Option<u64>) {
        self.print("console", title);
    }

    fn is_cancelled(&self) -> bool {
        self.is_leaving.load(Relaxed)
    }
}

/// `None` at the end of the input.
fn read_request(input: &mut impl BufRead) -> io::Result<Option<Result<DapRequest>>> {
    let Some(length) = framing::read_length(input)? else { return Ok(None) };
    if length > MAX_REQUEST_BYTES {
        return Ok(Some(Err(anyhow::anyhow!(
            "it is over the limit of {} MiB",
            MAX_REQUEST_BYTES >> 20
        ))));
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok(Some(serde_json::from_str(&String::from_utf8_lossy(&body)).context("it is no request")))
}
