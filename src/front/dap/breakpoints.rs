//! The requests that set breakpoints.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::ops::debug::{
    Breakpoints, DataBreakpoint, Debugger, ExceptionFilter, HitCount, LineBreakpoint, StepId,
    Variable, Watch,
};

#[derive(Default)]
pub struct BreakpointTable {
    pub all: Breakpoints,
    last_id: u32,
    /// A `dataId` is the `id` of one of these.
    offered: Vec<DataBreakpoint>,
}

#[derive(Deserialize)]
pub struct LineRequest {
    source: SourceArgument,
    #[serde(default)]
    breakpoints: Vec<AskedLine>,
}

#[derive(Deserialize)]
struct SourceArgument {
    path: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AskedLine {
    line: u32,
    column: Option<u32>,
    condition: Option<String>,
    hit_condition: Option<String>,
}

#[derive(Deserialize)]
pub struct ExceptionRequest {
    filters: Vec<String>,
}

#[derive(Deserialize)]
pub struct DataRequest {
    breakpoints: Vec<AskedData>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AskedData {
    data_id: String,
}

impl BreakpointTable {
    pub fn set_lines(
        &mut self,
        request: LineRequest,
        [first_line, first_column]: [u32; 2],
        debugger: Option<&Debugger>,
    ) -> Result<Value> {
        let path = dunce::canonicalize(&request.source.path).unwrap_or(request.source.path);
        let (mut set, mut answers) = (Vec::new(), Vec::new());
        for asked in request.breakpoints {
            self.last_id += 1;
            answers.push(match asked.parse(self.last_id, [first_line, first_column]) {
                Ok(breakpoint) => verify(&path, set.push_mut(breakpoint), first_line, debugger),
                Err(error) => {
                    json!({"id": self.last_id, "verified": false, "message": format!("{error:#}")})
                }
            });
        }
        self.all.lines.insert(path, set);
        Ok(json!({"breakpoints": answers}))
    }

    /// Answers again for those that came before the recording.
    pub fn verify(&mut self, first_line: u32, debugger: &Debugger) -> Vec<Value> {
        let all = self
            .all
            .lines
            .iter_mut()
            .flat_map(|(path, set)| set.iter_mut().map(move |it| (path, it)));
        all.map(|(path, breakpoint)| verify(path, breakpoint, first_line, Some(debugger))).collect()
    }

    pub fn set_exceptions(&mut self, request: ExceptionRequest) -> Result<()> {
        if let Some(unknown) =
            request.filters.iter().find(|it| !["caught", "uncaught"].contains(&it.as_str()))
        {
            bail!("there is no filter `{unknown}`; there are `caught` and `uncaught`");
        }
        let wants_all = request.filters.iter().any(|it| it == "caught");
        self.all.thrown = request
            .filters
            .first()
            .map(|_| if wants_all { ExceptionFilter::All } else { ExceptionFilter::Uncaught });
        Ok(())
    }

    pub fn offer(&mut self, found: Result<(Variable, StepId)>) -> Value {
        let (variable, seen_at) = match found {
            Ok(found) => found,
            Err(error) => return json!({"dataId": null, "description": format!("{error:#}")}),
        };
        self.last_id += 1;
        let offer = json!({"dataId": self.last_id.to_string(), "description": variable.name, "accessTypes": ["write"]});
        self.offered.push(DataBreakpoint { id: self.last_id, variable, seen_at });
        offer
    }

    pub fn set_data(&mut self, request: DataRequest) -> Value {
        let offered =
            |asked: &AskedData| self.offered.iter().find(|it| it.id.to_string() == asked.data_id);
        self.all.data = request.breakpoints.iter().filter_map(offered).cloned().collect();
        let answer = |asked| match offered(asked) {
            Some(known) => json!({"id": known.id, "verified": true}),
            None => json!({"verified": false, "message": "it belongs to another session"}),
        };
        json!({"breakpoints": request.breakpoints.iter().map(answer).collect::<Vec<_>>()})
    }
}

impl AskedLine {
    fn parse(self, id: u32, [first_line, first_column]: [u32; 2]) -> Result<LineBreakpoint> {
        let [condition, hits] =
            [self.condition, self.hit_condition].map(|it| it.filter(|it| !it.trim().is_empty()));
        Ok(LineBreakpoint {
            id,
            line: self.line.saturating_add(1 - first_line),
            condition: condition.as_deref().map(Watch::parse).transpose()?,
            column: self.column.map(|it| it.saturating_sub(first_column)),
            hits: hits.as_deref().map(str::parse::<HitCount>).transpose()?,
        })
    }
}

/// Moves a breakpoint to the line of its statement that ran.
fn verify(
    path: &Path,
    breakpoint: &mut LineBreakpoint,
    first_line: u32,
    debugger: Option<&Debugger>,
) -> Value {
    match debugger.map(|it| it.line_that_ran(path, breakpoint.line)) {
        Some(Some(line)) => {
            breakpoint.column = breakpoint.column.filter(|_| line == breakpoint.line);
            breakpoint.line = line;
            json!({"id": breakpoint.id, "verified": true, "line": (line + first_line).saturating_sub(1)})
        }
        Some(None) => {
            json!({"id": breakpoint.id, "verified": false, "reason": "failed", "message": "This line did not run in the recording"})
        }
        None => json!({"id": breakpoint.id, "verified": false, "reason": "pending"}),
    }
}
