//! The tools, as a client sees them.

mod recordings;
mod schemas;
mod searches;
mod verdicts;

use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::read;
use super::pages::Pages;
use super::reply::ToolReply;
use crate::base::progress::Progress;
use crate::ops::assistant::{Assistant, WarmTests};

/// What all calls share.
pub struct Desk {
    pub assistant: Assistant,
    pub pages: Pages,
}

pub struct ToolEntry {
    pub name: &'static str,
    title: &'static str,
    description: &'static str,
    input: fn() -> JsonObject,
    output: fn() -> Value,
    pub work: ToolWork,
}

#[derive(Clone, Copy)]
pub enum ToolWork {
    Reads(fn(&Desk, JsonObject, &dyn Progress) -> Result<ToolReply>),
    /// It runs the build and the tests, which may do anything that the user can.
    RunsTests(RunningWork),
    /// It runs the build, calls the project's code, and may replace files of tests.
    WritesTests(RunningWork),
}

type RunningWork = fn(&Desk, &mut WarmTests, JsonObject, &dyn Progress) -> Result<ToolReply>;

pub static TOOLS: [ToolEntry; 7] = [
    ToolEntry {
        name: "run_tests",
        title: "Run tests",
        description: "Runs the tests that the edits since the last call affect, or those that you name, \
            and says which fail. Much faster than Maven or Gradle once it is warm. \
            The first call without `tests` runs the whole suite.",
        input: schemas::input::<verdicts::RunTestsCall>,
        output: schemas::verdicts,
        work: ToolWork::RunsTests(|desk, warm, arguments, progress| {
            verdicts::run_tests(desk, warm, read(&arguments)?, progress)
        }),
    },
    ToolEntry {
        name: "explain",
        title: "Explain a test",
        description: "Runs and records one test, and tells why it fails. If it passed on an earlier version, \
            it finds the edit that broke it, and proves that by undoing the edit in a copy. \
            Otherwise it gives the lines to look at. `why` and `steps` then read this recording.",
        input: schemas::input::<verdicts::ExplainCall>,
        output: schemas::explanation,
        work: ToolWork::RunsTests(|desk, warm, arguments, progress| {
            verdicts::explain(desk, warm, read(&arguments)?, progress)
        }),
    },
    ToolEntry {
        name: "why",
        title: "Ask why a variable has its value",
        description: "Gives the value of a variable after a line, and the lines that made it, with their values. \
            It reads the recording that `explain` last made of the test, and runs nothing.",
        input: schemas::input::<recordings::WhyCall>,
        output: schemas::why,
        work: ToolWork::Reads(|desk, arguments, _| recordings::why(desk, read(&arguments)?)),
    },
    ToolEntry {
        name: "steps",
        title: "List the steps of a test",
        description: "Lists one page of the lines that a test ran, with the values that each read and wrote. \
            Use it instead of adding print statements. \
            It reads the recording that `explain` last made of the test, and runs nothing.",
        input: schemas::input::<recordings::StepsCall>,
        output: schemas::steps,
        work: ToolWork::Reads(|desk, arguments, progress| {
            recordings::steps(desk, read(&arguments)?, progress)
        }),
    },
    ToolEntry {
        name: "diff",
        title: "Find what a change has altered",
        description: "Finds calls that answer differently than on an older version in Git, and the edit to blame \
            for each. It needs no tests: it builds both versions, and calls the changed classes with arguments \
            of its own. Finding none is no proof that there is none. It writes tests only if given `output`.",
        input: schemas::input::<searches::DiffCall>,
        output: schemas::differences,
        work: ToolWork::WritesTests(|desk, _, arguments, progress| {
            searches::diff(desk, read(&arguments)?, progress)
        }),
    },
    ToolEntry {
        name: "generate",
        title: "Write tests",
        description: "Calls classes with arguments of its own, and writes a file CLASSGeneratedTest.java for each. \
            The tests pin today's behaviour, right or wrong. It also reports crashes on valid input.",
        input: schemas::input::<searches::GenerateCall>,
        output: schemas::generated,
        work: ToolWork::WritesTests(|desk, _, arguments, progress| {
            searches::generate(desk, read(&arguments)?, progress)
        }),
    },
    ToolEntry {
        name: "more",
        title: "Read on in a list",
        description: "Gives the next page of a list that an answer has cut short. It runs nothing.",
        input: schemas::input::<MoreCall>,
        output: schemas::page,
        work: ToolWork::Reads(|desk, arguments, _| more(desk, read(&arguments)?)),
    },
];

impl Desk {
    pub fn new(assistant: Assistant) -> Self {
        Self { assistant, pages: Pages::default() }
    }
}

impl ToolEntry {
    pub fn describe(&self) -> Tool {
        let only_reads = matches!(self.work, ToolWork::Reads(_));
        let annotations = ToolAnnotations::new()
            .read_only(only_reads)
            .destructive(matches!(self.work, ToolWork::WritesTests(_)))
            .open_world(!only_reads);
        Tool::new(self.name, self.description, (self.input)())
            .with_title(self.title)
            .with_raw_output_schema(Arc::new(schemas::output((self.output)())))
            .with_annotations(annotations)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MoreCall {
    /// From `omitted` in an earlier answer.
    cursor: String,
}

fn more(desk: &Desk, call: MoreCall) -> Result<ToolReply> {
    Ok(ToolReply::of_json(json!({"items": *desk.pages.rest(&call.cursor)?})))
}
