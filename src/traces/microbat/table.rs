//! A thread's tables of locations and steps, in each layout.

use std::io::{Read, Seek};

use super::input::{ExecDamage, ExecInput, Result};
use super::serialization::MAGIC;
use crate::traces::trace::{Site, Symbols};

const ROWS_PER_LIST: usize = 4000;

/// The files carry no version, so each layout is tried. They differ in how a step ends.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum StepLayout {
    /// With its bytecode as text.
    E,
    /// Then the signatures that it invoked.
    F,
    /// Then a link between call and resume steps.
    G,
}

/// A step as stored. Other steps are named by their index in the thread.
pub struct StoredStep {
    pub location: u32,
    pub parent: Option<u32>,
    pub step_over: Option<u32>,
}

pub fn locations<R: Read + Seek>(
    input: &mut ExecInput<R>,
    symbols: &mut Symbols,
) -> Result<Vec<Site>> {
    input.var()?; // their total
    let mut sites = Vec::new();
    for _ in 0..input.count("the number of source files")? {
        let count = input.count("the number of locations")?;
        if count == 0 {
            continue;
        }
        let top_level = input.string()?;
        let simple_name = top_level.rsplit('.').next().unwrap_or_default();
        let file = Some(symbols.intern(&format!("{simple_name}.java")));
        for _ in 0..count {
            let class = symbols.intern(&input.string()?);
            let signature = input.string()?;
            let member = signature.split_once('#').map_or("", |(_, member)| member);
            let (method, descriptor) = member.split_at(member.find('(').unwrap_or(member.len()));
            let (method, descriptor) = (symbols.intern(method), symbols.intern(descriptor));
            let line = input.var()?.max(0).unsigned_abs();
            skip_scopes(input)?;
            sites.push(Site { class, method, descriptor, file, line });
        }
    }
    Ok(sites)
}

/// Microbat's control scopes are wrong for loops, so `infer` takes control from the source.
fn skip_scopes<R: Read + Seek>(input: &mut ExecInput<R>) -> Result<()> {
    for _flag in ["conditional", "branch", "return"] {
        input.bool()?;
    }
    let controlled = input.count("the number of controlled lines")?;
    if controlled > 0 {
        input.bool()?;
    }
    for _ in 0..controlled {
        input.skip_string()?;
        input.var()?;
    }
    if input.var()? > 0 {
        input.skip_string()?;
        input.var()?;
        input.var()?;
    }
    Ok(())
}

pub fn steps<R: Read + Seek>(
    input: &mut ExecInput<R>,
    locations: usize,
) -> Result<Vec<StoredStep>> {
    let count = input.count("the number of steps")?;
    let start = input.offset();
    let mut furthest = ExecDamage { offset: 0, cause: String::new() };
    for layout in [StepLayout::E, StepLayout::F, StepLayout::G] {
        input.jump_to(start)?;
        match steps_in(layout, input, count, locations) {
            Ok(steps) => return Ok(steps),
            Err(damage) if damage.offset > furthest.offset => furthest = damage,
            Err(_) => {}
        }
    }
    furthest.cause +=
        " (the steps fit none of the layouts that Microbat has written since June 2022)";
    Err(furthest)
}

fn steps_in<R: Read + Seek>(
    layout: StepLayout,
    input: &mut ExecInput<R>,
    count: usize,
    locations: usize,
) -> Result<Vec<StoredStep>> {
    let mut steps = Vec::new();
    for _ in 0..count {
        let location = input.var()? as u32;
        if location as usize >= locations {
            return Err(input.damage(format!("a step is at location {location} of {locations}")));
        }
        input.skip(8)?; // time
        let mut link = || step_link(input, count);
        let [_dominator, _next, step_over, parent, _loop] =
            [link()?, link()?, link()?, link()?, link()?];
        input.bool()?;
        input.skip_string()?;
        if layout >= StepLayout::F {
            input.skip_string()?;
        }
        if layout == StepLayout::G {
            step_link(input, count)?;
        }
        let parent = parent.filter(|&parent| (parent as usize) < steps.len());
        steps.push(StoredStep { location, parent, step_over });
    }
    if count > 0 {
        peek_at_values(input, count)?;
    }
    Ok(steps)
}

fn step_link<R: Read + Seek>(input: &mut ExecInput<R>, count: usize) -> Result<Option<u32>> {
    match input.var()? {
        ..=0 => Ok(None),
        order if order as usize <= count => Ok(Some(order as u32 - 1)),
        order => Err(input.damage(format!("a step refers to step {order} of {count}"))),
    }
}

fn peek_at_values<R: Read + Seek>(input: &mut ExecInput<R>, steps: usize) -> Result<()> {
    let start = input.offset();
    let rows = input.var()?;
    input.var()?;
    let magic = [input.byte()?, input.byte()?, input.byte()?, input.byte()?];
    if rows as usize != steps.min(ROWS_PER_LIST) || magic != MAGIC {
        return Err(input.damage("the steps are not followed by their values"));
    }
    input.jump_to(start)
}
