//! Decodes the events that `agent/java/Log.java` writes. `docs/trace-format.md` lists them.

use crate::base::bytes::{ByteReader, Parsed};
use crate::lang::jvm::Sort;
use crate::traces::trace::{Activity, ObjectKind, Sight, StackFrame, ThreadStop, Violation};

const SQL: usize = 0;
const REQUEST: usize = 1;
const HANDLER: usize = 2;
const HANDLED: usize = 3;
const VALIDATED: usize = 4;
const VIOLATION: usize = 5;

/// Objects are numbered from 1 in the order of their [`Event::Object`]. Null is 0.
pub type ObjectNumber = usize;

#[derive(Debug)]
pub enum Event {
    /// The events that follow belong to a new thread of this name.
    NewThread(String),
    Thread(usize),
    Enter(usize),
    Exit(usize),
    /// An exception reached this handler of the method. With no handler, it left the method.
    Thrown {
        method: usize,
        exception: ObjectNumber,
        handler: Option<usize>,
    },
    Done,
    Value(Observed),
    Type(String, ObjectKind),
    Object {
        type_number: usize,
        content: Content,
    },
    Message(ObjectNumber, String),
    /// The text of an argument of the next assertion.
    Operand(usize, String),
    /// The text of an argument of the latest assertion.
    Printed(usize, String),
    /// Where a test began or ended, by the number of the agent's notice. Trace files hold none.
    Mark(usize),
    /// The waiting call was a soft assertion that failed, with this message.
    Collected(String),
    /// The loop that starts at this instruction goes on unrecorded. Gaps are numbered from 1.
    Gap {
        number: usize,
        head: usize,
    },
    /// The gap ends. Holds how many turns of the loop it left out.
    GapEnd(usize),
    /// Recording resumes at this instruction, after `locals` reports of local variables.
    Resumed {
        instruction: usize,
        locals: usize,
    },
    /// The next value is that of the local in this slot.
    Local(usize),
    /// From now on, calls of this method may go unrecorded.
    Omitted(usize),
    /// The steps are used up.
    Full,
    Stopped(Box<ThreadStop>),
    Sighted(Box<Sight>),
    /// The object that was just introduced is a collection of this size.
    Size(ObjectNumber, usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Observed {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Reference(ObjectNumber),
}

/// What the runtime could say of an object without running project code.
#[derive(Debug)]
pub enum Content {
    None,
    Text(String),
    /// A box's value or bits, an array's length, or the number of an entry's key.
    Number(i64),
}

impl Observed {
    pub fn sort(self) -> Sort {
        match self {
            Self::Int(_) => Sort::Int,
            Self::Long(_) => Sort::Long,
            Self::Float(_) => Sort::Float,
            Self::Double(_) => Sort::Double,
            Self::Reference(_) => Sort::Reference,
        }
    }
}

pub struct Events<'a> {
    reader: ByteReader<'a>,
    kinds: Vec<ObjectKind>,
    threads: usize,
    objects: usize,
}

impl<'a> Events<'a> {
    pub fn new(reader: ByteReader<'a>) -> Self {
        Self { reader, kinds: Vec::new(), threads: 0, objects: 0 }
    }

    pub fn offset(&self) -> usize {
        self.reader.offset()
    }

    /// Checks that the threads, types and objects that an event names have been introduced.
    pub fn next(&mut self) -> Parsed<Option<Event>> {
        if self.reader.is_empty() {
            return Ok(None);
        }
        let tag = self.reader.u8()?;
        Ok(Some(match tag {
            1 => {
                self.threads += 1;
                Event::NewThread(self.reader.text()?)
            }
            2 => Event::Thread(self.number_below(self.threads, "thread")?),
            3 => Event::Enter(self.reader.count()?),
            4 => Event::Exit(self.reader.count()?),
            5 | 6 => Event::Thrown {
                method: self.reader.count()?,
                exception: self.object_number()?,
                handler: Some(self.reader.count()?).filter(|_| tag == 5),
            },
            7 => Event::Done,
            8 => Event::Value(Observed::Int(self.reader.signed()? as i32)),
            9 => Event::Value(Observed::Long(self.reader.signed()?)),
            10 => Event::Value(Observed::Float(f32::from_bits(self.reader.unsigned()? as u32))),
            11 => Event::Value(Observed::Double(f64::from_bits(self.reader.unsigned()?))),
            12 => Event::Value(Observed::Reference(self.object_number()?)),
            13 => self.new_type()?,
            14 => self.new_object()?,
            15 => Event::Message(self.object_number()?, self.reader.text()?),
            16 => Event::Operand(self.reader.count()?, self.reader.text()?),
            17 => Event::Printed(self.reader.count()?, self.reader.text()?),
            18 => Event::Collected(self.reader.text()?),
            19 => Event::Gap { number: self.reader.count()?, head: self.reader.count()? },
            20 => Event::GapEnd(self.reader.unsigned()? as usize),
            21 => {
                Event::Resumed { instruction: self.reader.count()?, locals: self.reader.count()? }
            }
            22 => Event::Local(self.reader.count()?),
            23 => Event::Omitted(self.reader.count()?),
            24 => Event::Full,
            25 => Event::Stopped(Box::new(self.stop()?)),
            26 => Event::Sighted(Box::new(self.sight()?)),
            27 => Event::Size(self.objects, self.reader.unsigned()? as usize),
            127 => Event::Mark(self.reader.count()?),
            _ => return Err(self.reader.damage(format!("unknown event {tag}"))),
        }))
    }

    fn stop(&mut self) -> Parsed<ThreadStop> {
        let activities = [Activity::Running, Activity::Sleeping, Activity::Waiting];
        let frame = |reader: &mut ByteReader<'_>| {
            Ok(StackFrame {
                class: reader.text()?,
                method: reader.text()?,
                line: reader.count()? as u32,
            })
        };
        Ok(ThreadStop {
            name: self.reader.text()?,
            activity: activities[self.number_below(activities.len(), "state of a thread")?],
            lock_owner: Some(self.reader.text()?).filter(|it| !it.is_empty()),
            stack: self.reader.list(frame)?,
        })
    }

    fn sight(&mut self) -> Parsed<Sight> {
        let kind = self.reader.count()?;
        let mut texts = self.reader.list(ByteReader::text)?.into_iter();
        let mut next = || texts.next().unwrap_or_default();
        Ok(match kind {
            SQL => Sight::Sql { text: next(), parameters: texts.collect() },
            REQUEST => Sight::Request { method: next(), path: next() },
            HANDLER => Sight::Handler { class: next(), method: next() },
            HANDLED => Sight::Handled { class: next(), message: next() },
            VALIDATED => Sight::Validated { class: next() },
            VIOLATION => Sight::Violation(Violation {
                class: next(),
                path: next(),
                constraint: next(),
                value: next(),
                message: next(),
            }),
            _ => return Err(self.reader.damage("unknown kind of sighting")),
        })
    }

    fn new_type(&mut self) -> Parsed<Event> {
        use ObjectKind::*;
        let kinds = [
            Plain,
            Text,
            Enum,
            Whole,
            Character,
            Boolean,
            Float,
            Double,
            Array,
            List,
            Set,
            Collection,
            Map,
            Entry,
            AssertionError,
        ];
        let kind = kinds[self.number_below(kinds.len(), "kind of type")?];
        self.kinds.push(kind);
        Ok(Event::Type(self.reader.text()?, kind))
    }

    fn new_object(&mut self) -> Parsed<Event> {
        let type_number = self.number_below(self.kinds.len(), "type")?;
        let content = match self.kinds[type_number] {
            ObjectKind::Text | ObjectKind::Enum => Content::Text(self.reader.text()?),
            ObjectKind::Whole => Content::Number(self.reader.signed()?),
            ObjectKind::Character
            | ObjectKind::Boolean
            | ObjectKind::Float
            | ObjectKind::Double
            | ObjectKind::Array => Content::Number(self.reader.unsigned()? as i64),
            ObjectKind::Entry => Content::Number(self.object_number()? as i64),
            _ => Content::None,
        };
        self.objects += 1;
        Ok(Event::Object { type_number, content })
    }

    fn object_number(&mut self) -> Parsed<ObjectNumber> {
        self.number_below(self.objects + 1, "object")
    }

    fn number_below(&mut self, limit: usize, what: &str) -> Parsed<usize> {
        let number = self.reader.count()?;
        if number < limit { Ok(number) } else { Err(self.reader.damage(format!("unknown {what}"))) }
    }
}
