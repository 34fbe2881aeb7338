//! The state of a session, and the requests that start it and move through it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::breakpoints::BreakpointTable;
use super::inspection::{Inspection, VariableQuery};
use super::launch::{Launched, launch};
use super::wire::{DapRequest, Wire};
use crate::base::display::printable;
use crate::ops::debug::{Direction, Halt, HaltReason, StepId, Stride};
use crate::ops::record::CompileErrors;

pub struct Adapter {
    wire: Arc<Wire>,
    /// What the client adds to a line or a column that counts from 0.
    first_line: u32,
    first_column: u32,
    is_configured: bool,
    breakpoints: BreakpointTable,
    inspection: Option<Inspection>,
    /// The first stop, until both `launch` and `configurationDone` have come.
    opening: Option<Value>,
    /// To send after the response.
    events: Vec<(&'static str, Value)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClientTraits {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    path_format: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Movement {
    thread_id: Option<u32>,
    granularity: Option<String>,
}

impl Adapter {
    pub fn new(wire: Arc<Wire>) -> Self {
        let (breakpoints, inspection, opening, events) = Default::default();
        Self {
            wire,
            first_line: 1,
            first_column: 1,
            is_configured: false,
            breakpoints,
            inspection,
            opening,
            events,
        }
    }

    pub fn serve(&mut self, request: &DapRequest) {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.handle(request)));
        self.wire.respond(
            request,
            outcome.unwrap_or_else(|_| Err(anyhow!("jglean hit a bug and dropped this request"))),
        );
        let opening = self.opening.take_if(|_| self.is_configured).map(|it| ("stopped", it));
        self.events.drain(..).chain(opening).for_each(|(name, body)| self.wire.event(name, body));
    }

    fn handle(&mut self, request: &DapRequest) -> Result<Value> {
        let debugger = self.inspection.as_ref().map(|it| &it.debugger);
        match request.command.as_str() {
            "initialize" => return self.initialize(request.arguments()?),
            "launch" => self.launch(request)?,
            "attach" => bail!("jglean replays a recording, so use `launch`"),
            "configurationDone" => self.is_configured = true,
            "terminate" => self.events.push(("terminated", json!({}))),
            "disconnect" | "pause" => {}
            "setBreakpoints" => {
                return self.breakpoints.set_lines(
                    request.arguments()?,
                    [self.first_line, self.first_column],
                    debugger,
                );
            }
            "setExceptionBreakpoints" => self.breakpoints.set_exceptions(request.arguments()?)?,
            "setDataBreakpoints" => return Ok(self.breakpoints.set_data(request.arguments()?)),
            "dataBreakpointInfo" => {
                let found = self.inspection()?.variable(request.arguments()?);
                return Ok(self.breakpoints.offer(found));
            }
            "threads" => {
                return Ok(self
                    .inspection
                    .as_ref()
                    .map_or(json!({"threads": []}), Inspection::threads));
            }
            "stackTrace" => return self.inspection()?.stack(request.arguments()?),
            "scopes" => return self.inspection()?.scopes(request.arguments()?),
            "variables" => return self.inspection()?.variables(request.arguments()?),
            "exceptionInfo" => return self.inspection()?.exception(),
            "evaluate" => return self.evaluate(request),
            "why" => _ = self.go_to_origin(request.arguments()?)?,
            "restartFrame" => {
                let first = self.inspection()?.first_stop(request.arguments()?)?;
                self.stop(first, "restart", None, None)?;
            }
            "next" => self.go(request, Some(Stride::Over), Direction::Forward)?,
            "stepIn" => self.go(request, Some(Stride::Into), Direction::Forward)?,
            "stepOut" => self.go(request, Some(Stride::Out), Direction::Forward)?,
            "stepBack" => self.go(request, Some(Stride::Over), Direction::Backward)?,
            "reverseContinue" => self.go(request, None, Direction::Backward)?,
            "continue" => {
                return self
                    .go(request, None, Direction::Forward)
                    .map(|()| json!({"allThreadsContinued": true}));
            }
            "source" => bail!(
                "this class's source was not found under `root`, or has changed since the recording"
            ),
            "setVariable" | "setExpression" => bail!("a recording cannot be changed"),
            unknown => bail!("there is no request `{unknown}`"),
        }
        Ok(json!({}))
    }

    fn inspection(&mut self) -> Result<&mut Inspection> {
        self.inspection.as_mut().context("nothing has been launched")
    }

    fn initialize(&mut self, client: ClientTraits) -> Result<Value> {
        ensure!(
            client.path_format.is_none_or(|it| it == "path"),
            "only the `pathFormat` \"path\" is supported"
        );
        [self.first_line, self.first_column] =
            [client.lines_start_at1, client.columns_start_at1].map(|it| it.unwrap_or(true).into());
        self.events.push(("initialized", json!({})));
        Ok(json!({
            "supportsConfigurationDoneRequest": true,
            "supportsStepBack": true,
            "supportsSteppingGranularity": true,
            "supportsRestartFrame": true,
            "supportsConditionalBreakpoints": true,
            "supportsHitConditionalBreakpoints": true,
            "supportsDataBreakpoints": true,
            "supportsEvaluateForHovers": true,
            "supportsExceptionInfoRequest": true,
            "supportsDelayedStackTraceLoading": true,
            "exceptionBreakpointFilters": [
                {"filter": "caught", "label": "All exceptions"},
                {"filter": "uncaught", "label": "The failure of the test", "default": true},
            ],
        }))
    }

    fn launch(&mut self, request: &DapRequest) -> Result<()> {
        ensure!(self.inspection.is_none(), "this session has its recording already");
        let Launched { debugger, start, reason, message } =
            launch(request.arguments()?, &self.wire)
                .map_err(|error| self.about_compiling(error))?;
        let verified = self.breakpoints.verify(self.first_line, &debugger);
        self.events.extend(
            verified
                .into_iter()
                .map(|it| ("breakpoint", json!({"reason": "changed", "breakpoint": it}))),
        );
        self.inspection =
            Some(Inspection::new(debugger, start, [self.first_line, self.first_column]));
        self.stop(start, reason, message, None)?;
        self.opening = self.events.pop().map(|it| it.1);
        Ok(())
    }

    /// All errors of the compiler go to the console, and the first is the answer.
    fn about_compiling(&self, error: anyhow::Error) -> anyhow::Error {
        let Some(errors) = error.downcast_ref::<CompileErrors>() else { return error };
        self.wire.print("stderr", &errors.to_string());
        match (errors.summary(), errors.all.first()) {
            (Some(summary), Some(first)) => {
                let place =
                    json!({"path": first.path, "line": first.line, "message": printable(&summary)});
                self.wire.event("compileError", place);
                error.context(summary)
            }
            _ => error,
        }
    }

    /// Without a stride it runs to a breakpoint. At either end it stays, so that one can turn round.
    fn go(
        &mut self,
        request: &DapRequest,
        stride: Option<Stride>,
        direction: Direction,
    ) -> Result<()> {
        let Movement { thread_id, granularity } = request.arguments()?;
        let inspection = self.inspection.as_ref().context("nothing has been launched")?;
        let (debugger, thread) =
            (&inspection.debugger, thread_id.map(|it| inspection.position(it)).transpose()?);
        let from = thread.filter(|_| stride.is_some()).unwrap_or(inspection.now);
        let is_fine =
            granularity.is_some_and(|it| it == "instruction") && stride == Some(Stride::Over);
        let goal = stride
            .map(|it| debugger.step(from, if is_fine { Stride::Into } else { it }, direction));
        let halt = debugger.halt(
            &self.breakpoints.all,
            from,
            direction,
            goal.map(|it| it.unwrap_or(from)),
        );
        // A step shows the same exception again only when asked to run to it.
        let halt = halt.filter(|it| stride.is_none() || it.reason == HaltReason::Line);
        match (halt, goal) {
            (Some(Halt { stop, reason, breakpoint, message }), _) => {
                let reason = match reason {
                    HaltReason::Line => "breakpoint",
                    HaltReason::Exception => "exception",
                    HaltReason::Data => "data breakpoint",
                };
                if let Some(message) = message.as_ref().filter(|_| reason != "exception") {
                    self.wire.print("console", message);
                }
                self.stop(stop, reason, message, breakpoint)
            }
            (None, Some(Some(stop))) => self.stop(stop, "step", None, None),
            (None, goal) => {
                let end = debugger.end(direction).filter(|_| goal.is_none()).unwrap_or(from);
                let which = if direction == Direction::Forward { "end" } else { "start" };
                let message = format!("This is the {which} of the recording");
                self.wire.print("console", &message);
                self.stop(end, "step", Some(message), None)
            }
        }
    }

    fn evaluate(&mut self, request: &DapRequest) -> Result<Value> {
        let mut question: VariableQuery = request.arguments()?;
        match question.name.trim().strip_prefix("why ").filter(|_| question.may_move()) {
            Some(name) => {
                question.name = name.trim().into();
                Ok(json!({"result": self.go_to_origin(question)?, "variablesReference": 0}))
            }
            None => self.inspection()?.evaluate(&question),
        }
    }

    fn go_to_origin(&mut self, question: VariableQuery) -> Result<String> {
        let (stop, message) = self.inspection()?.origin(question)?;
        // Without this a client would take the new stop for that of another thread.
        let now = self.inspection()?.now;
        let thread = self.thread_number(now)?;
        self.events.push(("continued", json!({"threadId": thread, "allThreadsContinued": true})));
        self.stop(stop, "goto", Some(message.clone()), None)?;
        Ok(message)
    }

    fn thread_number(&mut self, step: StepId) -> Result<usize> {
        Ok(self.inspection()?.debugger.run.trace.thread_of(step).index() + 1)
    }

    fn stop(
        &mut self,
        stop: StepId,
        reason: &str,
        message: Option<String>,
        breakpoint: Option<u32>,
    ) -> Result<()> {
        let mut event = json!({"reason": reason, "threadId": self.thread_number(stop)?, "allThreadsStopped": true});
        let message = message.map(|it| printable(&it).into_owned());
        if let Some(message) = &message {
            event[if reason == "exception" { "text" } else { "description" }] =
                message.as_str().into();
        }
        if let Some(id) = breakpoint {
            event["hitBreakpointIds"] = json!([id]);
        }
        self.inspection()?.move_to(stop, message.filter(|_| reason == "exception"));
        self.events.push(("stopped", event));
        Ok(())
    }
}
