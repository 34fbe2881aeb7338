//! The requests that look at one stop: threads, frames, variables and expressions.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::display::printable;
use crate::ops::debug::{
    Debugger, Evaluated, FrameAt, ObjectId, ObjectKind, StepId, ThreadId, UNKNOWN, Variable, Watch,
};
use crate::ops::record::Verdict;

/// For a client that asks for all elements at once.
const MAX_PAGE: usize = 10_000;

pub struct Inspection {
    pub debugger: Debugger,
    pub now: StepId,
    /// The numbers of the client's first line and column.
    first: [u32; 2],
    exception: Option<String>,
    /// A `variablesReference` is a place in this, from 1. It holds until the next move.
    containers: Vec<Container>,
}

#[derive(Clone)]
enum Container {
    Locals(FrameAt),
    Statics(FrameAt),
    ReadByLine(FrameAt),
    /// With the expression that gives it, if there is one.
    Object(ObjectId, StepId, Option<String>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackQuery {
    thread_id: u32,
    #[serde(default)]
    start_frame: usize,
    #[serde(default)]
    levels: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameQuery {
    frame_id: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageQuery {
    variables_reference: usize,
    filter: Option<String>,
    #[serde(default)]
    start: usize,
    #[serde(default)]
    count: usize,
}

/// A child of a container by its name, or else an expression in a frame.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VariableQuery {
    #[serde(alias = "expression")]
    pub name: String,
    variables_reference: Option<usize>,
    frame_id: Option<usize>,
    context: Option<String>,
}

impl VariableQuery {
    /// A watch is evaluated at every stop, so it must not cause one.
    pub fn may_move(&self) -> bool {
        self.context.as_deref().is_none_or(|it| it == "repl")
    }
}

impl Inspection {
    pub fn new(debugger: Debugger, now: StepId, first: [u32; 2]) -> Self {
        Self { debugger, now, first, exception: None, containers: Vec::new() }
    }

    pub fn move_to(&mut self, stop: StepId, exception: Option<String>) {
        (self.now, self.exception) = (stop, exception);
        self.containers.clear();
    }

    pub fn position(&self, thread: u32) -> Result<StepId> {
        let is_known = |&index: &usize| index < self.debugger.run.trace.threads.len();
        let id = (thread as usize).checked_sub(1).filter(is_known).map(ThreadId::new);
        id.and_then(|it| self.debugger.position(it, self.now))
            .with_context(|| format!("no thread {thread} runs at this stop"))
    }

    pub fn threads(&self) -> Value {
        let all = self.debugger.run.trace.threads.iter_enumerated();
        let running = all.filter(|(id, _)| self.debugger.position(*id, self.now).is_some());
        let threads = running
            .map(|(id, thread)| json!({"id": id.index() + 1, "name": printable(&thread.name)}));
        json!({"threads": threads.collect::<Vec<_>>()})
    }

    /// A frame's id is its step's number.
    pub fn stack(
        &self,
        StackQuery { thread_id, start_frame, levels }: StackQuery,
    ) -> Result<Value> {
        let (run, top) = (&self.debugger.run, self.position(thread_id)?);
        let page =
            run.stack(top).skip(start_frame).take(if levels == 0 { usize::MAX } else { levels });
        let frames = page.map(|step| {
            let class = run.class_of(step).rsplit('.').next().unwrap_or_default();
            let (name, line) = (format!("{class}.{}", run.method_of(step)), run.trace.site_of(step).line);
            let mut frame = json!({"id": step.index() + 1, "name": printable(&name), "line": (line + self.first[0]).saturating_sub(1), "column": self.first[1]});
            match run.file_of(step).map(|file| file.path()) {
                Some(path) => frame["source"] = json!({"name": path.file_name().map(|it| it.to_string_lossy()), "path": path.to_string_lossy()}),
                None => frame["presentationHint"] = "subtle".into(),
            }
            frame
        });
        Ok(
            json!({"stackFrames": frames.collect::<Vec<_>>(), "totalFrames": run.stack(top).count()}),
        )
    }

    fn frame(&self, id: Option<usize>) -> Result<FrameAt> {
        let (run, Some(id)) = (&self.debugger.run, id) else { return Ok(FrameAt::top(self.now)) };
        let step = id.checked_sub(1).filter(|&it| it < run.trace.steps.len()).map(StepId::new);
        let frame = step.and_then(|step| {
            Some(FrameAt {
                step,
                now: self.debugger.position(run.trace.thread_of(step), self.now)?,
            })
        });
        frame
            .filter(|it| run.stack(it.now).any(|step| step == it.step))
            .with_context(|| format!("there is no frame {id} at this stop"))
    }

    pub fn first_stop(&self, query: FrameQuery) -> Result<StepId> {
        let step = self.frame(Some(query.frame_id))?.step;
        Ok(self.debugger.run.around(step).0.first().copied().unwrap_or(step))
    }

    pub fn scopes(&mut self, query: FrameQuery) -> Result<Value> {
        let frame = self.frame(Some(query.frame_id))?;
        let mut scopes = vec![
            json!({"name": "Locals", "presentationHint": "locals", "variablesReference": self.refer(Container::Locals(frame)), "expensive": false}),
        ];
        for (name, container) in [
            ("Read on this line", Container::ReadByLine(frame)),
            ("Statics", Container::Statics(frame)),
        ] {
            if !self.named(&container).is_empty() {
                scopes.push(json!({"name": name, "variablesReference": self.refer(container), "expensive": false}));
            }
        }
        Ok(json!({"scopes": scopes}))
    }

    fn refer(&mut self, container: Container) -> usize {
        self.containers.push(container);
        self.containers.len()
    }

    fn container(&self, reference: usize) -> Result<Container> {
        let found = reference.checked_sub(1).and_then(|it| self.containers.get(it));
        found.cloned().with_context(|| format!("there is no variable {reference} at this stop"))
    }

    /// The children of a container that are no elements.
    fn named(&self, container: &Container) -> Vec<Variable> {
        let debugger = &self.debugger;
        match *container {
            Container::Locals(frame) => debugger.locals(frame),
            Container::Statics(frame) => {
                debugger.statics(debugger.run.trace.site_of(frame.step).class, frame.now)
            }
            Container::ReadByLine(frame) => debugger.read_by_line(frame),
            Container::Object(id, now, _) => {
                let (object, mut fields) =
                    (debugger.run.trace.objects[id], debugger.fields(id, now));
                let is_collection = matches!(
                    object.kind,
                    ObjectKind::List | ObjectKind::Set | ObjectKind::Map | ObjectKind::Collection
                );
                if is_collection
                    && fields.is_empty()
                    && debugger.length(object.value, now).is_none()
                {
                    fields.push(Variable { name: "contents".into(), ..Variable::default() });
                }
                fields
            }
        }
    }

    pub fn variables(
        &mut self,
        PageQuery { variables_reference, filter, start, count }: PageQuery,
    ) -> Result<Value> {
        let container = self.container(variables_reference)?;
        let page =
            start..start.saturating_add(if count == 0 { MAX_PAGE } else { count.min(MAX_PAGE) });
        let wants = |kind: &str| filter.as_deref().is_none_or(|it| it == kind);
        let mut children: Vec<_> = self
            .named(&container)
            .into_iter()
            .filter(|_| wants("named"))
            .skip(start)
            .take(page.len())
            .collect();
        let (now, path) = match container {
            Container::Object(id, now, path) => {
                children.extend(
                    self.debugger.elements(id, page, now).into_iter().filter(|_| wants("indexed")),
                );
                (now, path.map(|it| (it, self.debugger.run.trace.objects[id].kind)))
            }
            Container::Locals(frame) | Container::Statics(frame) | Container::ReadByLine(frame) => {
                (frame.now, Some((String::new(), ObjectKind::Plain)))
            }
        };
        let describe = |child: Variable| {
            let path = path.as_ref().map(|(parent, kind)| match kind {
                _ if parent.is_empty() => child.name.clone(),
                ObjectKind::Map => format!("{parent}.get({})", child.name),
                _ if child.name.starts_with('[') => format!("{parent}{}", child.name),
                _ => format!("{parent}.{}", child.name),
            });
            let mut described = self.describe(&child, now, path.clone(), "value");
            described["name"] = printable(&child.name).into();
            path.inspect(|it| described["evaluateName"] = it.as_str().into());
            described
        };
        Ok(json!({"variables": children.into_iter().map(describe).collect::<Vec<_>>()}))
    }

    /// What a variable and the result of an expression share. Only the key of the text differs.
    fn describe(
        &mut self,
        variable: &Variable,
        now: StepId,
        path: Option<String>,
        text_key: &str,
    ) -> Value {
        let mut described = json!({text_key: self.debugger.text(variable, now), "variablesReference": 0, "presentationHint": {"attributes": ["readOnly"]}});
        let class =
            variable.value.object().and_then(|it| self.debugger.run.trace.objects[it].class);
        let type_name =
            class.map_or(&*variable.type_name, |it| &self.debugger.run.trace.symbols[it]);
        if !type_name.is_empty() {
            described["type"] = printable(type_name).into();
        }
        if let Some(id) = variable.value.object() {
            let (container, length) =
                (Container::Object(id, now, path), self.debugger.length(variable.value, now));
            length.inspect(|&it| described["indexedVariables"] = it.into());
            if length > Some(0) || !self.named(&container).is_empty() {
                described["variablesReference"] = self.refer(container).into();
            }
        }
        described
    }

    pub fn evaluate(&mut self, query: &VariableQuery) -> Result<Value> {
        let frame = self.frame(query.frame_id)?;
        Ok(match self.debugger.evaluate(&Watch::parse(&query.name)?, frame)? {
            Evaluated::Held(variable) => {
                self.describe(&variable, frame.now, Some(query.name.clone()), "result")
            }
            Evaluated::Computed(value) => {
                json!({"result": self.debugger.computed_text(&value, frame.now), "variablesReference": 0})
            }
        })
    }

    /// The variable, and the stop at which it has its value.
    pub fn variable(&self, query: VariableQuery) -> Result<(Variable, StepId)> {
        let Some(container) = query
            .variables_reference
            .filter(|&it| it > 0)
            .map(|it| self.container(it))
            .transpose()?
        else {
            let frame = self.frame(query.frame_id)?;
            return match self.debugger.evaluate(&Watch::parse(&query.name)?, frame)? {
                Evaluated::Held(variable) => Ok((variable, frame.now)),
                Evaluated::Computed(_) => {
                    bail!("{} is no variable; name a local, a field or an element", query.name)
                }
            };
        };
        let mut children = self.named(&container);
        let now = match container {
            Container::Object(id, now, _) => {
                let index = query
                    .name
                    .strip_prefix('[')
                    .and_then(|it| it.strip_suffix(']')?.parse::<u32>().ok());
                let range = index.map_or(0..MAX_PAGE, |it| it as usize..it as usize + 1);
                children.extend(self.debugger.elements(id, range, now));
                now
            }
            Container::Locals(frame) | Container::Statics(frame) | Container::ReadByLine(frame) => {
                frame.now
            }
        };
        let child = children.into_iter().rfind(|it| it.name == query.name);
        Ok((child.with_context(|| format!("there is no {} here", query.name))?, now))
    }

    /// The stop that made a variable's value, and a sentence that says so.
    pub fn origin(&self, query: VariableQuery) -> Result<(StepId, String)> {
        let name = query.name.clone();
        let (variable, now) = self.variable(query)?;
        let text = self.debugger.text(&variable, now);
        let stop = self.debugger.origin(&variable, now).with_context(|| match text == UNKNOWN {
            true => format!("{name} was not recorded"),
            false => format!("no recorded line made {name} = {text}"),
        })?;
        let run = &self.debugger.run;
        let class = run.class_of(stop).rsplit('.').next().unwrap_or_default();
        Ok((
            stop,
            printable(&format!(
                "{name} = {text} was made at {class}:{}",
                run.trace.site_of(stop).line
            ))
            .into_owned(),
        ))
    }

    pub fn exception(&self) -> Result<Value> {
        let message = self.exception.as_deref().context("no exception is thrown at this stop")?;
        let failure = match &self.debugger.run.trace.verdict {
            Verdict::Failed(failure) if !failure.exception.is_empty() => &failure.exception,
            _ => "the test failed",
        };
        let is_class = |it: &(&str, &str)| it.0.contains('.') && !it.0.contains(' ');
        let (class, rest) = message.split_once(": ").filter(is_class).unwrap_or((failure, message));
        Ok(json!({"exceptionId": class, "description": rest, "breakMode": "always"}))
    }
}
