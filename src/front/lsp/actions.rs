//! Code actions and lenses. Each carries a server command, so a client needs no code of its own.

use std::ops::Range;

use serde_json::{Value, json};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, CodeActionTriggerKind,
    CodeLens, Command, TextEdit, Url, WorkspaceEdit,
};

use super::diagnostics::Marker;
use super::drift::Drift;
use super::state::ServerState;
use super::{commands, convert, diagnostics};
use crate::base::display::abbreviate;
use crate::ops::check::check_buffer;
use crate::ops::diff::Difference;
use crate::ops::files::{OpenFile, TestMethod, is_java, tests_in, variable_path, word_at};
use crate::ops::literals::{self, ClassInFile};

const EXPORT: CodeActionKind = CodeActionKind::new("source.exportLiterals");
const CURATE: CodeActionKind = CodeActionKind::new("refactor.curateLiterals");
/// Not under `source`: editors can be set to run those on every save, and this one runs code.
const EXPLAIN: CodeActionKind = CodeActionKind::new("explainTest");
const GENERATE: CodeActionKind = CodeActionKind::new("source.generateTests");
const WHY: CodeActionKind = CodeActionKind::new("explainValue");
const REPLAY: &str = "jglean.replayTest";
pub const KINDS: [CodeActionKind; 6] =
    [EXPORT, GENERATE, CURATE, EXPLAIN, WHY, CodeActionKind::QUICKFIX];

pub fn lenses(state: &ServerState, file: &OpenFile, uri: &Url) -> Vec<CodeLens> {
    let lens = |bytes: &Range<usize>, command| CodeLens {
        range: convert::range(file.text(), bytes),
        command: Some(command),
        data: None,
    };
    let (traced, policy) = (state.traces.received(), state.session.settings().policy);
    let counts = literals::count(&state.workspace, file, traced, policy);
    let classes = literals::classes_in(file).into_iter().filter_map(|class| {
        let title = match counts.as_ref().map(|counts| counts.get(&class.name)) {
            Ok(None) if class.is_test => return None,
            Ok(Some(1)) => "Export 1 literal".into(),
            Ok(count) => format!("Export {} literals", count.unwrap_or(&0)),
            Err(_) => "Export literals (jglean.toml has a mistake)".into(),
        };
        Some(lens(&class.name_range, export_class(title, uri, &class)))
    });
    let tests = runnable_tests(state, file).into_iter().flat_map(|test| {
        let replay = state.editor.wants_lens("replay").then(|| replay(uri, &test));
        [explain(uri, &test)]
            .into_iter()
            .chain(replay)
            .map(move |command| lens(&test.name_range, command))
    });
    let testable =
        testable_classes(state, file).into_iter().filter(|_| state.editor.wants_lens("generate"));
    let testable = testable
        .map(|class| lens(&class.name_range, generate("Generate tests".into(), uri, &class)));
    classes.chain(testable).chain(tests).chain(replays_of_differences(state, file)).collect()
}

/// One on each line that has altered a call.
fn replays_of_differences(state: &ServerState, file: &OpenFile) -> Vec<CodeLens> {
    let diff = state.diff.borrow().clone().filter(|_| state.editor.wants_lens("replay"));
    let Some(diff) = diff else { return Vec::new() };
    let mut marker = Marker::new(&state.workspace);
    let lens = |difference: &Difference| {
        let place = &difference.cause.as_ref()?.place;
        let (_, range) = marker.locate(place).filter(|it| it.0 == file.path())?;
        let stop_at = json!({"path": place.span.as_ref()?.path(), "line": place.line});
        let argument = json!({"trace": difference.trace.as_ref()?, "root": diff.answer.root, "stopAt": stop_at});
        let replay = command("Replay the call that this alters".into(), REPLAY, argument);
        Some(CodeLens { range, command: Some(replay), data: None })
    };
    diff.answer.differences.iter().filter_map(lens).collect()
}

pub fn code_actions(
    state: &ServerState,
    file: &OpenFile,
    params: &CodeActionParams,
) -> CodeActionResponse {
    let uri = &params.text_document.uri;
    let offset = convert::offset(file.text(), params.range.start);
    let actions = if is_java(file.path()) {
        let tests = runnable_tests(state, file);
        let test = tests.iter().find(|test| touches(&test.range, offset));
        let test = test.map(|test| action(EXPLAIN, explain(uri, test)));
        expectation(state, file, params)
            .into_iter()
            .chain(exports(state, file, uri, offset))
            .chain(generation(state, file, params, offset))
            .chain(curation(state, file, uri, offset))
            .chain(test)
            .chain(why(state, file, uri, offset))
            .collect()
    } else {
        fixes(file, params)
    };
    let only = params.context.only.as_deref();
    let is_wanted = |action: &CodeAction| {
        only.is_none_or(|bases| bases.iter().any(|base| is_under(base, action)))
    };
    let offer = |action: CodeAction| match state.editor.takes_action_literals() {
        true => Some(action.into()),
        false => action.command.map(Into::into),
    };
    actions.into_iter().filter(is_wanted).filter_map(offer).collect()
}

/// Kinds are dotted paths, and the empty one holds all.
fn is_under(base: &CodeActionKind, action: &CodeAction) -> bool {
    let below = action.kind.as_ref().and_then(|kind| kind.as_str().strip_prefix(base.as_str()));
    base.as_str().is_empty() || below.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn exports(
    state: &ServerState,
    file: &OpenFile,
    uri: &Url,
    offset: usize,
) -> impl Iterator<Item = CodeAction> {
    let classes = literals::classes_in(file);
    // Among the imports, the file's first class is meant.
    let class = classes.iter().find(|class| touches(&class.range, offset)).or(classes.first());
    let class = class
        .filter(|class| !class.is_test)
        .map(|class| export_class(format!("Export literals of {}", class.name), uri, class));
    let output = commands::output_path(state, Some(file.path()), None);
    let argument = json!({"output": output.to_string_lossy()});
    let all = command("Export literals of the workspace".into(), commands::EXPORT, argument);
    class.into_iter().chain([all]).map(|command| action(EXPORT, command))
}

fn generation(
    state: &ServerState,
    file: &OpenFile,
    params: &CodeActionParams,
    offset: usize,
) -> Option<CodeAction> {
    // That is how editors ask for the actions to run on saving, and this one runs code.
    if params.context.only.is_some()
        && params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC)
    {
        return None;
    }
    let classes = testable_classes(state, file);
    let class = classes.iter().find(|class| touches(&class.range, offset)).or(classes.first())?;
    let title = format!("Generate tests for {}", class.name);
    Some(action(GENERATE, generate(title, &params.text_document.uri, class)))
}

fn testable_classes(state: &ServerState, file: &OpenFile) -> Vec<ClassInFile> {
    let mut classes = literals::classes_in(file);
    classes.retain(|class| !class.is_test && state.session.is_trusted());
    classes
}

fn generate(title: String, uri: &Url, class: &ClassInFile) -> Command {
    command(title, commands::GENERATE, json!({"uri": uri, "classes": [class.name]}))
}

fn curation(state: &ServerState, file: &OpenFile, uri: &Url, offset: usize) -> Option<CodeAction> {
    // A test's values are in the records of other classes, where its own rules do not reach.
    if literals::classes_in(file).iter().any(|class| class.is_test) {
        return None;
    }
    let literal =
        literals::describe(&state.workspace, file, offset, state.session.settings().policy)
            .ok()??;
    let value = abbreviate(&literal.value.to_source());
    let (title, name) = match literal.is_dropped {
        true => (format!("Restore {value} to the export"), commands::RESTORE),
        false if literal.derived.is_empty() => return None,
        false => (format!("Drop {value} from the export"), commands::DROP),
    };
    let argument = json!({"uri": uri, "class": literal.class, "literal": literal.as_line()});
    Some(action(CURATE, command(title, name, argument)))
}

/// For a variable that an analysed run read or wrote on this line.
fn why(state: &ServerState, buffer: &OpenFile, uri: &Url, offset: usize) -> Option<CodeAction> {
    let (analysis, file) = state.traces.chosen_about(buffer.path())?;
    let (text, word) = (buffer.text(), word_at(buffer.text().as_str(), offset));
    let line = Drift::between(file.text(), text).before(text.line_of(offset))? + 1;
    let variable = &text.as_str()[word.clone()];
    let statement = file.layout.statement_at(line)?.lines;
    analysis
        .values_in(&file)
        .find(|it| it.name == variable && it.name != "return" && statement.contains(it.line))?;
    let name = variable_path(text.as_str(), word);
    let argument = json!({"id": analysis.id, "uri": uri, "line": line, "name": name, "show": true});
    Some(action(WHY, command(format!("Why does {name} have this value?"), commands::WHY, argument)))
}

/// On a failed assertion or its expected value, for a change that was meant.
fn expectation(
    state: &ServerState,
    file: &OpenFile,
    params: &CodeActionParams,
) -> Option<CodeAction> {
    state.traces.shown().iter().find_map(|analysis| {
        let (output, edit) =
            (analysis.explanation.output.as_ref()?, analysis.explanation.expected_edit.as_ref()?);
        let mut marker = Marker::new(&state.workspace);
        let mut in_file =
            |place| marker.locate(place).filter(|it| it.0 == file.path()).map(|it| it.1);
        let (literal, assertion) = (in_file(&edit.place)?, in_file(&output.place)?);
        let is_selected = [literal, assertion].iter().any(|it| {
            it.start.line <= params.range.end.line && params.range.start.line <= it.end.line
        });
        let edits = [(
            params.text_document.uri.clone(),
            vec![TextEdit::new(literal, edit.new_text.clone())],
        )];
        is_selected.then(|| CodeAction {
            title: format!("The change was meant: expect {}", abbreviate(&edit.new_text)),
            kind: Some(CodeActionKind::QUICKFIX),
            edit: Some(WorkspaceEdit::new(edits.into())),
            ..Default::default()
        })
    })
}

/// The right spellings for the faults on the selected lines of a hand-written file.
fn fixes(file: &OpenFile, params: &CodeActionParams) -> Vec<CodeAction> {
    let faults = check_buffer(file.path(), file.text()).unwrap_or_default();
    let fixes = faults.iter().filter_map(|fault| {
        let (fix, diagnostic) = (fault.fix.clone()?, diagnostics::of_fault(file.text(), fault));
        if !(params.range.start.line..=params.range.end.line).contains(&diagnostic.range.start.line)
        {
            return None;
        }
        let title = if fix.is_empty() {
            "Remove this".into()
        } else {
            format!("Write {}", abbreviate(&fix))
        };
        let edits =
            [(params.text_document.uri.clone(), vec![TextEdit::new(diagnostic.range, fix)])];
        Some(CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostic]),
            edit: Some(WorkspaceEdit::new(edits.into())),
            ..Default::default()
        })
    });
    fixes.collect()
}

fn runnable_tests(state: &ServerState, file: &OpenFile) -> Vec<TestMethod> {
    if state.session.is_trusted() { tests_in(file) } else { Vec::new() }
}

fn export_class(title: String, uri: &Url, class: &ClassInFile) -> Command {
    command(title, commands::EXPORT, json!({"uri": uri, "classes": [class.name]}))
}

fn explain(uri: &Url, test: &TestMethod) -> Command {
    let argument = json!({"test": test.name.to_string(), "uri": uri, "explain": true});
    command("Explain this test".into(), commands::RECORD, argument)
}

/// The client carries this out, by starting `jglean debug`.
fn replay(uri: &Url, test: &TestMethod) -> Command {
    command("Replay this test".into(), REPLAY, json!({"test": test.name.to_string(), "uri": uri}))
}

fn command(title: String, name: &str, argument: Value) -> Command {
    Command::new(title, name.into(), Some(vec![argument]))
}

fn action(kind: CodeActionKind, command: Command) -> CodeAction {
    CodeAction {
        title: command.title.clone(),
        kind: Some(kind),
        command: Some(command),
        ..Default::default()
    }
}

fn touches(bytes: &Range<usize>, offset: usize) -> bool {
    (bytes.start..=bytes.end).contains(&offset)
}
