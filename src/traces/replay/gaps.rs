//! The loops and calls that an abridged recording leaves out.
//!
//! One node stands for all omitted turns of a loop. It depends on whatever the loop could read, and
//! whatever is found changed afterwards depends on it.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::Replay;
use super::frame::ShadowFrame;
use super::journal::Provenance;
use super::library::{EscapeLevel, ShadowState};
use super::value::{JvmValue, ShadowValue};
use crate::lang::jvm::Op;
use crate::traces::recording::loops::{CAUGHT_SLOT, Loops, stored_slots};
use crate::traces::trace::{Gap, Location, Omitted, OpenCall};

/// A loop whose turns are being left out.
pub struct OpenGap {
    /// Its place among the trace's gaps.
    index: usize,
    body: RangeInclusive<usize>,
    pub node: Provenance,
    /// Where the method goes on, and how many locals are yet to be reported.
    resuming: Option<(usize, usize)>,
    /// The local whose value comes next.
    slot: Option<usize>,
}

impl<'p> Replay<'p> {
    pub(super) fn begin_gap(&mut self, number: usize, head: usize) -> Option<()> {
        let frame = self.threads[self.current].frames.last_mut().filter(|it| !it.is_lost)?;
        let body = Loops::of(&frame.plan.code).at(head)?;
        self.shadow.journal.charge(frame.plan.sites.len());
        self.shadow.journal.step = frame.step;
        hand_over(frame, body.clone(), &mut self.shadow);
        let omitted = Omitted::Turns { number, count: None, is_abrupt: true };
        frame.gap = Some(Box::new(OpenGap {
            index: self.gaps.len(),
            body,
            node: None,
            resuming: None,
            slot: None,
        }));
        frame.is_lost = true;
        self.gaps.push(Gap { site: frame.plan.sites[head], step: None, omitted });
        Some(())
    }

    pub(super) fn end_gap(&mut self, turns: usize) -> Option<()> {
        let mut frame = self.thread().frames.pop_if(|it| it.gap.is_some())?;
        let mut gap = frame.gap.take()?;
        (frame.at, frame.site) = (*gap.body.start(), None);
        frame.focus(&mut self.shadow.journal);
        hand_over(&frame, gap.body.clone(), &mut self.shadow);
        gap.node = self.summarise_turns(&frame, gap.body.clone());
        self.latest_gap = gap.node;
        let entry = &mut self.gaps[gap.index];
        entry.step = Some(frame.step);
        if let Omitted::Turns { count, .. } = &mut entry.omitted {
            *count = Some(turns);
        }
        // A return or a throw that comes next is the loop's doing.
        frame.decide(gap.node, None);
        frame.gap = Some(gap);
        self.thread().frames.push(frame);
        Some(())
    }

    fn summarise_turns(
        &mut self,
        frame: &ShadowFrame<'p>,
        body: RangeInclusive<usize>,
    ) -> Provenance {
        let (mut read, mut writes_heap) = (Vec::new(), false);
        for instruction in &frame.plan.code.instructions[body] {
            match instruction.op {
                Op::Load(_, slot) | Op::Increment(slot, _) => {
                    read.extend(frame.locals.get(usize::from(slot)))
                }
                Op::GetStatic(field) => read
                    .extend(frame.plan.fields.get(&field).and_then(|it| self.statics.get(&it.id))),
                Op::Invoke(..) | Op::PutField(_) | Op::StoreElement => writes_heap = true,
                _ => {}
            }
        }
        self.shadow.stand_in_for_code(read, writes_heap)
    }

    pub(super) fn resume_after_gap(&mut self, instruction: usize, locals: usize) -> Option<()> {
        let frame =
            self.thread().frames.last_mut().filter(|it| instruction < it.plan.sites.len())?;
        frame.gap.as_mut()?.resuming = Some((instruction, locals));
        frame.stack.clear();
        self.go_on_if_ready()
    }

    pub(super) fn expect_local(&mut self, slot: usize) -> Option<()> {
        self.thread().frames.last_mut()?.gap.as_mut()?.slot = Some(slot);
        Some(())
    }

    /// `None` if the value is not that of a local after a gap.
    pub(super) fn take_local(&mut self, val: JvmValue) -> Option<()> {
        let frame = self.threads[self.current].frames.last_mut()?;
        let gap = frame.gap.as_mut()?;
        let (slot, (_, due)) = (u16::try_from(gap.slot.take()?).ok()?, gap.resuming.as_mut()?);
        *due = due.saturating_sub(1);
        let (plan, body, node) = (Rc::clone(&frame.plan), gap.body.clone(), gap.node);
        frame.focus(&mut self.shadow.journal);
        self.shadow.receive(val, EscapeLevel::Project);
        if slot == CAUGHT_SLOT {
            frame.stack.push(ShadowValue { val, node });
        } else if stored_slots(&plan.code, body.clone()).any(|it| it == slot) {
            let is_store = |&at: &usize| matches!(plan.op(at), Op::Store(it) | Op::Increment(it, _) if *it == slot);
            *frame.local(slot)? = match body.rev().find(is_store).and_then(|at| plan.locals[at]) {
                Some(label) => self.shadow.assign(Location::Local, label, val, [node]),
                None => self.shadow.derive(val, [node]),
            };
        }
        self.go_on_if_ready();
        Some(())
    }

    fn go_on_if_ready(&mut self) -> Option<()> {
        let is_ready = |it: &mut ShadowFrame<'p>| {
            it.gap.as_ref().is_some_and(|it| matches!(it.resuming, Some((_, 0))))
        };
        let mut frame = self.thread().frames.pop_if(is_ready)?;
        let gap = frame.gap.take()?;
        frame.decisions.retain(|it| !gap.body.contains(&it.made_at));
        if let Omitted::Turns { count, is_abrupt, .. } = &mut self.gaps[gap.index].omitted
            && frame.stack.is_empty()
        {
            // The last visit to the head only ended the loop, or is about to be recorded.
            (*count, *is_abrupt) = (count.map(|it| it.saturating_sub(1)), false);
        }
        (frame.at, frame.site, frame.is_lost) = (gap.resuming?.0, None, false);
        self.run(frame, Some(()));
        Some(())
    }

    pub(super) fn omit_calls(&mut self, method: usize) -> Option<()> {
        let site = *self.plan(method)?.sites.first()?;
        self.gaps.push(Gap { site, step: None, omitted: Omitted::Calls });
        self.shadow.omits_calls = true;
        self.shadow.give_up_all();
        Some(())
    }

    pub(super) fn omit_rest(&mut self) {
        let site = self.shadow.journal.latest_site();
        self.gaps.extend(site.map(|site| Gap { site, step: None, omitted: Omitted::Rest }));
    }

    /// The innermost call of each thread that has not returned.
    pub(super) fn open_calls(&mut self) -> Vec<OpenCall> {
        let mut open = Vec::new();
        for thread in 0..self.threads.len() {
            self.switch_to(thread);
            let Some(mut frame) = self.thread().frames.pop() else { continue };
            frame.focus(&mut self.shadow.journal);
            let awaited = frame.call.as_deref().and_then(|call| self.shadow.awaited(call));
            open.push(OpenCall { step: frame.step, awaited, is_recorded: !frame.is_lost });
        }
        open
    }
}

/// Lets all escape that the omitted turns of a loop can change.
fn hand_over(frame: &ShadowFrame<'_>, body: RangeInclusive<usize>, shadow: &mut ShadowState<'_>) {
    let (mut loaded, mut writes) = (Vec::new(), false);
    for instruction in &frame.plan.code.instructions[body] {
        match instruction.op {
            Op::Load(_, slot) => {
                loaded.extend(frame.locals.get(usize::from(slot)).map(|it| it.val))
            }
            Op::Invoke(..) | Op::PutField(_) | Op::PutStatic(_) | Op::StoreElement => writes = true,
            _ => {}
        }
    }
    if writes {
        shadow.ran_unrecorded(loaded);
    }
}
