//! Cuts the events of one test out of those of a JVM that ran several.
//!
//! Whole calls are kept or dropped, so what is left replays as if the other tests had not run.

use std::ops::Range;

use super::capture::Capture;
use crate::base::bytes::{ByteReader, Parsed, Put};
use crate::traces::recording::events::{Event, Events};

const NEW_THREAD: u8 = 1;
const THREAD: u8 = 2;

/// Whom a call served.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    /// It introduces a type or an object, to which later events refer by number.
    Numbering,
    /// It initialises a class, which happens once for all tests.
    Everyone,
    /// It ran outside any test, before the episode of this index began.
    Before(usize),
    Episode(usize),
}

/// Events in a row, of one thread and one owner.
struct Piece {
    bytes: Range<usize>,
    thread: usize,
    owner: Owner,
}

#[derive(Default)]
pub struct Pieces {
    pieces: Vec<Piece>,
    thread_names: Vec<String>,
    /// For each episode that closed, the offset at which it did.
    ends: rustc_hash::FxHashMap<usize, usize>,
}

impl Pieces {
    pub fn of(capture: &Capture) -> Parsed<Self> {
        let mut all = Self::default();
        let mut stacks: Vec<Vec<(usize, Owner)>> = Vec::new();
        let (mut thread, mut begun) = (0, 0);
        // Each episode that is open, with its thread.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut events = Events::new(ByteReader::new(&capture.events));
        let mut start = 0;
        while let Some(event) = events.next()? {
            let bytes = std::mem::replace(&mut start, events.offset())..events.offset();
            if let Event::NewThread(name) = event {
                thread = stacks.len();
                stacks.push(Vec::new());
                all.thread_names.push(name);
                continue;
            }
            let Some(stack) = stacks.get_mut(thread) else { continue };
            let outside =
                open.last().map_or(Owner::Before(begun), |&(episode, _)| Owner::Episode(episode));
            let current = stack.last().map_or(outside, |frame| frame.1);
            let mut leave = |method, stays: bool| {
                let depth = stack.iter().rposition(|frame| frame.0 == method);
                let owner = depth.map_or(current, |depth| stack[depth].1);
                stack.truncate(depth.map_or(stack.len(), |depth| depth + usize::from(stays)));
                owner
            };
            let owner = match event {
                Event::Thread(number) => {
                    thread = number;
                    continue;
                }
                Event::Mark(number) => {
                    let Some(Some(notice)) = capture.episodes.notices.get(number) else { continue };
                    if notice.opens {
                        begun = notice.episode + 1;
                        open.push((notice.episode, thread));
                    }
                    if notice.closes {
                        open.retain(|&(episode, _)| episode != notice.episode);
                        all.ends.insert(notice.episode, bytes.end);
                        // A constructor that fails in `super(...)` never says that it has ended.
                        stack.retain(|frame| frame.1 != Owner::Episode(notice.episode));
                    }
                    continue;
                }
                Event::Type(..) | Event::Object { .. } | Event::Size(..) | Event::Stopped(_) => {
                    Owner::Numbering
                }
                Event::Enter(method) => {
                    let here =
                        open.iter().rfind(|it| it.1 == thread).map(|it| Owner::Episode(it.0));
                    let initialises = current == Owner::Everyone
                        || capture.initialisers.get(method) == Some(&true);
                    let owner = if initialises { Owner::Everyone } else { here.unwrap_or(current) };
                    stack.push((method, owner));
                    owner
                }
                Event::Exit(method) => leave(method, false),
                Event::Thrown { method, handler, .. } => leave(method, handler.is_some()),
                _ => current,
            };
            match all.pieces.last_mut() {
                Some(last) if last.bytes.end == bytes.start && last.owner == owner => {
                    last.bytes.end = bytes.end
                }
                _ => all.pieces.push(Piece { bytes, thread, owner }),
            }
        }
        Ok(all)
    }

    /// The events of the owners that `keep` accepts, up to the end of the episode `last`.
    pub fn cut(&self, events: &[u8], last: Option<usize>, keep: impl Fn(Owner) -> bool) -> Vec<u8> {
        let end = last.and_then(|last| self.ends.get(&last).copied()).unwrap_or(events.len());
        let is_kept = |piece: &&Piece| {
            matches!(piece.owner, Owner::Numbering | Owner::Everyone) || keep(piece.owner)
        };
        let (mut out, mut threads, mut current) = (Vec::new(), Vec::new(), None);
        for piece in self.pieces.iter().take_while(|piece| piece.bytes.start < end).filter(is_kept)
        {
            if current.is_none() || current != Some(piece.thread) && piece.owner != Owner::Numbering
            {
                current = Some(piece.thread);
                match threads.iter().position(|&thread| thread == piece.thread) {
                    Some(number) => {
                        out.push(THREAD);
                        out.unsigned(number);
                    }
                    None => {
                        threads.push(piece.thread);
                        out.push(NEW_THREAD);
                        out.text(&self.thread_names[piece.thread]);
                    }
                }
            }
            out.extend(&events[piece.bytes.clone()]);
        }
        out
    }
}
