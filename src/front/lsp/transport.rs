//! The message loop, in place of `tower_lsp::Server`.
//!
//! Each handler runs up to its first await before the next message is looked at, so edits apply
//! in order and a request sees exactly the edits sent before it. The rest of a handler is a task
//! of its own, so any number of slow ones leave the loop free for edits and cancellations.

use std::io::{self, BufWriter};
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use futures_util::{FutureExt, SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tower::Service;
use tower_lsp::jsonrpc::{Error, ErrorCode, Request, Response};
use tower_lsp::lsp_types::{
    ClientCapabilities, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, MessageType,
};
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::errors;
use super::frames::{self, Envelope, MAX_MESSAGE_MIB, Message};
use crate::front::lifetime::Departure;

/// How long requests under way, and then unsent answers, may delay the exit.
const GRACE: Duration = Duration::from_millis(500);

/// Serves stdin and stdout until `exit`, the end of the input, or `departure`.
pub async fn run<S: LanguageServer>(
    service: LspService<S>,
    socket: ClientSocket,
    departure: &Departure,
) -> ExitCode {
    let mut inbox = read_stdin();
    let (outbox, flushed) = write_stdout(departure.clone());
    let (mut calls, mut replies) = socket.split();
    let mut session = MessageLoop::new(service, outbox);
    let mut status = ExitCode::SUCCESS;
    loop {
        let frame = tokio::select! {
            biased;
            () = departure.wait() => None,
            // Before the answers, so that none overtakes what its handler said first.
            Some(call) = calls.next() => { session.outbox.send(call); continue }
            Some(done) = session.running.join_next() => { session.outbox.answer(done.ok().flatten()); continue }
            frame = inbox.recv() => frame,
        };
        match frame {
            None => break,
            Some(Message::Call(call)) if call.method() == "exit" => {
                status = if session.is_shut_down { status } else { ExitCode::FAILURE };
                break;
            }
            Some(Message::Call(call)) => session.dispatch(call),
            Some(Message::Reply(reply)) => _ = replies.send(reply).await,
            Some(Message::Malformed(answer)) => session.outbox.answer(Some(answer)),
            Some(Message::Oversized(envelope)) => session.refuse(envelope),
        }
    }
    // A handler that sends on a closed socket goes on at once, and one on an open socket would wait.
    drop(calls);
    _ = timeout(GRACE, session.finish()).await;
    _ = timeout(GRACE, flushed).await;
    status
}

struct MessageLoop<S> {
    service: LspService<S>,
    outbox: Outbox,
    running: JoinSet<Option<Response>>,
    is_shut_down: bool,
}

impl<S: LanguageServer> MessageLoop<S> {
    fn new(service: LspService<S>, outbox: Outbox) -> Self {
        Self { service, outbox, running: JoinSet::new(), is_shut_down: false }
    }

    fn dispatch(&mut self, mut call: Request) {
        let id = call.id().cloned();
        if let ("shutdown", Some(id)) = (call.method(), &id) {
            // Editors send `null` or `{}` as its parameters, and tower-lsp rejects both.
            call = Request::build("shutdown").id(id.clone()).finish();
            self.is_shut_down = true;
        }
        if let ("initialize", Some(id), Some(params)) = (call.method(), &id, call.params()) {
            call = Request::build("initialize")
                .id(id.clone())
                .params(with_known_capabilities(params.clone()))
                .finish();
        }
        if let Err(cause) = check_edit(&call) {
            return tracing::warn!("ignored a malformed {}: {cause}", call.method());
        }
        let handler = AssertUnwindSafe(self.service.call(call)).catch_unwind();
        let mut task = Box::pin(handler.map(|outcome| match outcome {
            Ok(answer) => answer.ok().flatten(),
            Err(_panic) => id.map(|id| Response::from_error(id, errors::panicked())),
        }));
        match (&mut task).now_or_never() {
            Some(answer) => self.outbox.answer(answer),
            None => _ = self.running.spawn(task),
        }
    }

    async fn finish(mut self) {
        while let Some(done) = self.running.join_next().await {
            self.outbox.answer(done.ok().flatten());
        }
    }

    fn refuse(&mut self, envelope: Envelope) {
        let message = format!("ignored a message over the limit of {MAX_MESSAGE_MIB} MiB");
        if let Some(id) = envelope.id {
            let (code, message) = (ErrorCode::InvalidRequest, message.into());
            let error = Error { code, message, data: None };
            return self.outbox.answer(Some(Response::from_error(id, error)));
        }
        let shown = json!({"type": MessageType::ERROR, "message": format!("jglean {message}")});
        self.outbox.send(Request::build("window/showMessage").params(shown).finish());
        if let Some(document) = envelope.params.and_then(|params| params.text_document) {
            // Our copy of the buffer missed a change, and later ones would garble it.
            let params = json!({"textDocument": document});
            self.dispatch(Request::build("textDocument/didClose").params(params).finish());
        }
    }
}

/// The protocol lets a client name kinds of its own, but lsp-types refuses some. Such a feature is left out.
fn with_known_capabilities(mut params: Value) -> Value {
    for (group, features) in
        params.get_mut("capabilities").and_then(Value::as_object_mut).into_iter().flatten()
    {
        if let Some(features) = features.as_object_mut() {
            features.retain(|name, feature| {
                ClientCapabilities::deserialize(json!({group: {name: feature}})).is_ok()
            });
        }
    }
    params
}

/// tower-lsp drops a malformed notification without a word, and a lost edit deserves one.
fn check_edit(call: &Request) -> serde_json::Result<()> {
    let params = call.params().unwrap_or(&Value::Null);
    match call.method() {
        "textDocument/didOpen" => DidOpenTextDocumentParams::deserialize(params).map(drop),
        "textDocument/didChange" => DidChangeTextDocumentParams::deserialize(params).map(drop),
        "textDocument/didClose" => DidCloseTextDocumentParams::deserialize(params).map(drop),
        _ => Ok(()),
    }
}

/// Messages on their way out. Sending never waits, so an editor that is busy writing to us
/// cannot deadlock with us.
struct Outbox(mpsc::UnboundedSender<String>);

impl Outbox {
    fn send(&self, call: Request) {
        let (method, id, params) = call.into_parts();
        let mut message = json!({"jsonrpc": "2.0", "method": method});
        if let Some(id) = id {
            message["id"] = json!(id);
        }
        // tower-lsp sends `null` for no parameters, which JSON-RPC forbids.
        if let Some(params) = params.filter(|params| !params.is_null()) {
            message["params"] = params;
        }
        _ = self.0.send(message.to_string());
    }

    /// A notification has no answer.
    fn answer(&self, answer: Option<Response>) {
        if let Some(answer) = answer {
            _ = self.0.send(serde_json::to_string(&answer).expect("an answer is made of JSON"));
        }
    }
}

fn read_stdin() -> mpsc::Receiver<Message> {
    let (sender, inbox) = mpsc::channel(4);
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(frame)) = frames::read(&mut stdin)
            && sender.blocking_send(frame).is_ok()
        {}
    });
    inbox
}

/// Also gives a signal that fires once the `Outbox` is gone and its messages are written.
fn write_stdout(departure: Departure) -> (Outbox, oneshot::Receiver<()>) {
    let (sender, mut bodies) = mpsc::unbounded_channel::<String>();
    let (done, flushed) = oneshot::channel();
    thread::spawn(move || {
        let mut stdout = BufWriter::new(io::stdout());
        while let Some(body) = bodies.blocking_recv()
            && crate::base::framing::write(&mut stdout, &body).is_ok()
        {}
        departure.announce();
        _ = done.send(());
    });
    (Outbox(sender), flushed)
}

#[cfg(test)]
mod tests {
    use tower_lsp::jsonrpc::Result;
    use tower_lsp::lsp_types::{InitializeParams, InitializeResult};

    use super::*;

    struct Faulty;

    #[tower_lsp::async_trait]
    impl LanguageServer for Faulty {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }
    }

    #[tokio::test]
    async fn a_panic_costs_one_request() {
        async fn panics(_: &Faulty) -> Result<()> {
            panic!("on purpose")
        }
        let (service, _socket) =
            LspService::build(|_| Faulty).custom_method("panic", panics).finish();
        let (sender, mut answers) = mpsc::unbounded_channel();
        let mut session = MessageLoop::new(service, Outbox(sender));
        let mut ask = |call| {
            session.dispatch(call);
            answers.try_recv().unwrap().parse::<Value>().unwrap()
        };
        ask(Request::build("initialize").id(1).params(json!({"capabilities": {}})).finish());
        assert_eq!(ask(Request::build("panic").id(2).finish())["error"]["code"], -32603);
        assert_eq!(
            ask(Request::build("shutdown").id(3).finish()),
            json!({"jsonrpc": "2.0", "id": 3, "result": null})
        );
    }
}
