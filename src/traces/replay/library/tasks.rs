//! Executors and futures. A future's result is its task's: the pool and the time-out play no part.

use super::{CallSummary, Elements, Model, PendingCall, ShadowState};
use crate::lang::frameworks::library::TASK_STARTERS;
use crate::traces::replay::value::{JvmValue, ShadowValue};

impl<'p> ShadowState<'p> {
    pub(super) fn task_call(&mut self, call: &PendingCall<'p>, result: JvmValue) -> CallSummary {
        let name = call.member.name;
        let receiver = call.receiver();
        if !call.member.owner.starts_with("java/util/concurrent/") && !self.calls_back(receiver.val)
        {
            return None;
        }
        match (name, call.parameters()) {
            ("execute" | "shutdown" | "fork", _) => {}
            ("<init>", &[task, ..]) if call.member.owner.ends_with("FutureTask") => {
                self.heap.set_model(receiver.val, Model::Future(vec![task]));
            }
            ("complete" | "completeExceptionally", &[value]) => {
                let value = self.stored(value, []);
                self.heap.parts_mut(receiver.object()?).outcome = Some(value);
            }
            ("completedFuture", &[value]) => {
                self.heap.parts_mut(result.object()?).outcome = Some(value)
            }
            ("invokeAll", &[tasks, ..]) => {
                let mut members = self.members(tasks);
                for task in &mut members.items {
                    task.val = self.heap.add_unseen(Model::Future(vec![*task]));
                }
                self.fill_collection(result, false, members);
            }
            ("invoke" | "invokeAny", &[tasks, ..]) if !call.member.owner.contains("reflect") => {
                let Elements { mut items, .. } = self.members(tasks);
                items.push(tasks);
                return Some(
                    items.into_iter().flat_map(|it| self.results(it)).map(|it| it.node).collect(),
                );
            }
            ("get" | "join" | "getNow" | "resultNow" | "invoke", _) => {
                let results = self.results(receiver);
                if let [only] = results[..] {
                    self.returned_element = only.node;
                }
                let nodes: Vec<_> =
                    results.iter().map(|result| result.node).chain([receiver.node]).collect();
                return Some(nodes).filter(|_| !results.is_empty());
            }
            (_, given) if TASK_STARTERS.matches(name) => {
                let is_task = |it: &&ShadowValue| {
                    matches!(self.heap.model(it.val), Model::Function(_)) || self.calls_back(it.val)
                };
                let mut tasks = vec![*given.iter().find(is_task)?];
                if name.starts_with("thenAccept") && !self.calls_back(tasks[0].val) {
                    self.accept_unseen(call, tasks[0]);
                }
                // Where the function does not run or is not traced, the earlier result goes on.
                if !self.calls_back(tasks[0].val) || !name.starts_with("then") {
                    tasks.extend(self.futures_in(call));
                }
                self.heap.set_model(result, Model::Future(tasks));
            }
            _ => return None,
        }
        Some(Vec::new())
    }

    /// Gives a library's method, such as `list::add`, the result that it will be passed.
    fn accept_unseen(&mut self, call: &PendingCall<'p>, function: ShadowValue) {
        let results = self.results(call.receiver());
        let value = self.derive(JvmValue::Unknown, results.iter().map(|it| it.node));
        if results.is_empty() {
            self.journal.came_from_outside(value.node, "a task that had yet to end");
        }
        self.apply_unseen(function, value);
    }

    /// Tells the function of `future.thenApply(function)` where its arguments will come from.
    pub(super) fn feed_continuation(&mut self, call: &PendingCall<'p>) {
        let feeds = self.futures_in(call);
        for argument in
            call.parameters().iter().filter(|_| !feeds.is_empty()).filter_map(|it| it.object())
        {
            if let Model::Function(function) = &mut self.heap.parts_mut(argument).model {
                function.feeds.clone_from(&feeds);
            }
        }
    }

    /// Gives a continuation's arguments their sources, and says whether it is one.
    pub(super) fn pass_outcomes(
        &mut self,
        function: Option<ShadowValue>,
        passed: &mut [ShadowValue],
    ) -> bool {
        let Model::Function(function) = self.heap.model(function.unwrap_or_default().val) else {
            return false;
        };
        let feeds = function.feeds.clone();
        for (position, argument) in passed.iter_mut().enumerate() {
            let Some(feed) = feeds.get(position).or(feeds.last()) else { return false };
            let sources: Vec<_> = self.results(*feed).iter().map(|result| result.node).collect();
            argument.node = self.journal.merge(sources);
        }
        !feeds.is_empty()
    }

    /// What a task gave, or the task itself while nothing is known of that.
    pub(super) fn outcome(&self, task: ShadowValue) -> ShadowValue {
        task.object().and_then(|id| self.heap.parts(id).outcome).unwrap_or(task)
    }

    /// The values behind a future, through any futures between.
    fn results(&mut self, future: ShadowValue) -> Vec<ShadowValue> {
        const MAX_VISITS: usize = 1024;
        let (mut results, mut pending) = (Vec::new(), vec![future]);
        for _ in 0..MAX_VISITS {
            let Some(next) = pending.pop() else { break };
            let outcome = next.object().and_then(|id| self.heap.parts(id).outcome);
            match (outcome, self.heap.model(next.val)) {
                (Some(outcome), _) => {
                    results.push(outcome);
                    pending.extend(Some(outcome).filter(|it| self.is_future(it.val)));
                }
                (None, Model::Future(tasks)) => pending.extend(tasks),
                (None, Model::Function(it)) if !it.is_traced => results.extend(&it.captured),
                _ => {}
            }
            self.journal.charge(1);
        }
        results
    }

    fn futures_in(&self, call: &PendingCall<'p>) -> Vec<ShadowValue> {
        let is_chained = call.member.owner.starts_with("java/util/concurrent/Complet");
        call.arguments.iter().copied().filter(|it| is_chained && self.is_future(it.val)).collect()
    }

    fn is_future(&self, val: JvmValue) -> bool {
        self.heap.class_name(val, &self.journal.symbols).ends_with("CompletableFuture")
    }
}
