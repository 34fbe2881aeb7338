//! Live tests in the server: one watch, and what the editor hears of it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tower_lsp::lsp_types::{MessageType, Url};

use super::commands::{keep_recorded, redraw};
use super::convert::plain;
use super::state::ServerState;
use crate::base::panics::contained;
use crate::base::progress::Progress;
use crate::ops::explain::{Detail, Explanation, Runs};
use crate::ops::select::TestRequest;
use crate::ops::watch::{Board, Listener, Saves, TestRow, WatchRequest};

/// Each keeps two traces in memory. The user can ask for the other failures.
const MOST_EXPLAINED: usize = 10;

#[derive(Default)]
pub struct LiveTests(Mutex<Option<LiveWatch>>);

struct LiveWatch {
    tests: TestRequest,
    saves: Arc<Saves>,
    board: Option<Arc<Board>>,
    /// What it is doing. `None` while it waits for a save.
    stage: Option<String>,
    /// Whether the editor has yet to get the list of tests.
    has_news: bool,
}

/// Stops a watch when the server's tasks are dropped.
struct StopOnDrop(Arc<Saves>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl LiveTests {
    fn lock(&self) -> MutexGuard<'_, Option<LiveWatch>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn board(&self) -> Option<Arc<Board>> {
        self.lock().as_ref()?.board.clone()
    }

    pub fn saves(&self) -> Option<Arc<Saves>> {
        Some(self.lock().as_ref()?.saves.clone())
    }
}

/// Takes the place of any earlier watch. The options of `tests` come from the settings.
pub fn start(state: &Arc<ServerState>, tests: TestRequest) -> Result<()> {
    let settings = state.session.settings();
    let request = WatchRequest {
        tests: TestRequest { options: settings.run_options(&tests.root)?, ..tests.clone() },
        confirmation: settings.confirmation(),
        detail: Detail::Full,
        most_explained: MOST_EXPLAINED,
        explains_again: true,
    };
    stop(state);
    let saves = Arc::new(Saves::default());
    let stage = Some("Starting".into());
    *state.live.lock() =
        Some(LiveWatch { tests, saves: saves.clone(), board: None, stage, has_news: true });
    let (guard, (ended, end)) = (StopOnDrop(saves.clone()), oneshot::channel::<Result<()>>());
    let shared = state.clone();
    tokio::spawn(async move {
        let _guard = guard;
        if let Ok(Err(error)) = end.await {
            shared
                .editor
                .tell(MessageType::ERROR, &format!("jglean: live tests have stopped: {error:#}"))
                .await;
        }
    });
    let relay = Relay { state: state.clone(), saves, outdated: BTreeSet::new() };
    tokio::task::spawn_blocking(move || {
        let Relay { state, saves, .. } = &relay;
        let outcome = contained(|| request.run((saves, &state.session), relay.clone(), &relay));
        if !saves.is_stopped() {
            stop(state);
            _ = ended.send(outcome);
        }
    });
    Ok(())
}

pub fn stop(state: &ServerState) {
    if let Some(watch) = state.live.lock().take() {
        watch.saves.stop();
    }
    state.stale.live.notify_one();
    state.stale.diagnostics.notify_one();
}

/// For settings that have changed.
pub fn restart(state: &Arc<ServerState>) -> Result<()> {
    let Some(tests) = state.live.lock().as_ref().map(|it| it.tests.clone()) else { return Ok(()) };
    stop(state);
    if state.session.is_trusted() { start(state, tests) } else { Ok(()) }
}

/// The parameters of `jglean/tests`. They have `tests` only if the editor does not have those yet.
pub fn news(state: &ServerState) -> Value {
    let (stage, board) = match &mut *state.live.lock() {
        None => return json!({"watching": false}),
        Some(it) => {
            (it.stage.clone(), it.board.clone().filter(|_| std::mem::take(&mut it.has_news)))
        }
    };
    let mut news = json!({"watching": true, "stage": stage});
    if let Some(board) = board {
        let shown = state.traces.shown();
        let with_trace = |test: &TestRow| {
            let mut row = describe(state, test);
            let analysis = shown.iter().find(|it| it.explanation.test.as_ref() == Some(&test.name));
            if let Some(analysis) = analysis.filter(|_| test.fails()) {
                let Explanation { output, cause, .. } = &analysis.explanation;
                (row["id"], row["output"], row["cause"]) =
                    (analysis.id.into(), json!(output), json!(cause));
            }
            row
        };
        news["tests"] = board.tests.iter().map(with_trace).collect();
        (news["tally"], news["complete"]) = (json!(board.tally()), board.is_complete.into());
        news["error"] = json!(board.errors.first().map(|it| plain(&it.message)));
    }
    news
}

pub fn uri_of(state: &ServerState, file: &Path) -> Option<Url> {
    Url::from_file_path(state.workspace.as_given(file)).ok()
}

pub fn describe(state: &ServerState, test: &TestRow) -> Value {
    json!({
        "test": test.name,
        "uri": uri_of(state, &test.file),
        "line": test.line,
        "verdict": test.standing,
        "message": test.message,
        "failedAt": test.failed_at,
        "milliseconds": test.duration.as_millis(),
        "outOfDate": test.is_out_of_date,
        "flaky": test.is_flaky,
        "leftOut": test.escape,
    })
}

/// Passes on what a watch says, for as long as that is the server's.
#[derive(Clone)]
struct Relay {
    state: Arc<ServerState>,
    saves: Arc<Saves>,
    /// The tests that have run again since they were explained.
    outdated: BTreeSet<String>,
}

impl Relay {
    fn update(&self, change: impl FnOnce(&mut LiveWatch)) {
        if let Some(watch) =
            self.state.live.lock().as_mut().filter(|it| Arc::ptr_eq(&it.saves, &self.saves))
        {
            change(watch);
        }
        self.state.stale.live.notify_one();
    }
}

impl Listener for Relay {
    fn show(&mut self, board: Board) -> Result<()> {
        let before = self.state.live.board();
        let had = |name: &str| before.iter().flat_map(|it| &it.tests).any(|it| it.name == name);
        self.state.traces.drop_failures(|name| {
            match board.tests.iter().find(|it| it.name == name) {
                Some(test) => !test.is_out_of_date && !test.fails(),
                None => had(name),
            }
        });
        self.outdated.extend(
            board.tests.iter().filter(|it| it.has_run && it.fails()).map(|it| it.name.clone()),
        );
        self.update(|it| (it.board, it.has_news) = (Some(board.into()), true));
        redraw(&self.state);
        Ok(())
    }

    fn explained(&mut self, runs: Runs, explanation: Explanation) -> Result<()> {
        self.outdated.retain(|it| Some(it) != explanation.test.as_ref());
        keep_recorded(&self.state, runs, explanation, true);
        self.update(|it| it.has_news = true);
        Ok(())
    }

    fn warn(&mut self, note: &str) -> Result<()> {
        tracing::warn!("{note}");
        Ok(())
    }

    fn rest(&mut self) {
        let outdated = std::mem::take(&mut self.outdated);
        let has_dropped = self.state.traces.drop_failures(|name| outdated.contains(name));
        self.update(|it| (it.stage, it.has_news) = (None, it.has_news || has_dropped));
        if has_dropped {
            redraw(&self.state);
        }
    }
}

impl Progress for Relay {
    fn stage(&self, title: &str, _: Option<u64>) {
        self.update(|it| it.stage = Some(plain(title)));
    }
}
