//! Counts branches and lines as JaCoCo does, so that our figures are those of the project's report.
//!
//! JaCoCo has probes only where a method ends, where jumps meet, and before a line with a call. An
//! instruction counts once the next such probe is reached. So one that throws does not.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::filters::MethodFilter;
use super::link::JvmMessage;
use super::sites::ProbeSite;
use crate::lang::java::{DeclarationKind, Source, TokenKind, Tokens, declarations};
use crate::lang::jvm::{ClassFile, Code, MethodInfo, Op};

#[derive(Default)]
pub struct CoverageTally {
    methods: Vec<TalliedMethod>,
    /// How many probes it has added to the sites.
    pub marks: usize,
}

struct TalliedMethod {
    class: String,
    name: String,
    is_counted: bool,
    is_private: bool,
    /// Whether a compiler or a tool such as Lombok wrote it.
    is_unwritten: bool,
    instructions: Vec<TalliedInstruction>,
}

struct TalliedInstruction {
    line: u32,
    /// `None` if it does not count.
    original: Option<usize>,
    ways_on: Vec<WayOn>,
}

/// What shows that a way from an instruction is covered.
#[derive(Clone, Copy)]
enum WayOn {
    /// Twice the number of a site, plus 1 if it jumps.
    Side(usize),
    Mark(usize),
    /// The instruction that it leads to, and that no other does.
    Next(usize),
}

/// The sides and the marks that some tests have passed.
#[derive(Default)]
pub struct Passed {
    sides: BTreeSet<usize>,
    marks: BTreeSet<usize>,
}

#[derive(Default)]
pub struct CoverageCounts {
    pub branches: usize,
    pub covered_branches: usize,
    pub lines: usize,
    pub covered_lines: usize,
    /// Those with a branch that is not covered.
    pub missed_lines: BTreeSet<u32>,
    /// The class, name and first line of each method that a person wrote and no test enters.
    pub unreached: Vec<(String, String, u32)>,
}

impl Passed {
    pub fn take_in(&mut self, message: &JvmMessage) -> Result<()> {
        let known = if message.kind == "taken" { &mut self.sides } else { &mut self.marks };
        for number in message.text().split_whitespace() {
            known.insert(number.parse()?);
        }
        Ok(())
    }

    pub fn extend(&mut self, other: Self) {
        self.sides.extend(other.sides);
        self.marks.extend(other.marks);
    }
}

impl CoverageTally {
    /// Gives the marks that a method needs beside its sites. One goes after its instruction, or
    /// before it if that never falls through.
    pub fn add(
        &mut self,
        (class, method, code): (&ClassFile, &MethodInfo, &Code),
        at: &[Option<usize>],
        sites: &[ProbeSite],
    ) -> Vec<Option<usize>> {
        let filter = MethodFilter { class, method, code };
        let (ignored, originals) = (filter.ignored(), filter.originals());
        let (is_join, starts_calls) = (joins(code), lines_with_calls(code));
        let (mut instructions, mut marks) = (Vec::new(), vec![None; at.len()]);
        for (index, op) in code.ops() {
            let is_probed =
                |target: usize, is_jump: bool| is_join[target] || !is_jump && starts_calls[target];
            let side = |target, is_jump, side| match is_probed(target, is_jump) {
                true => WayOn::Side(side),
                false => WayOn::Next(target),
            };
            let ways_on = match (op, at[index]) {
                (Op::If { target, .. }, Some(site)) => {
                    vec![side(index + 1, false, 2 * site), side(*target, true, 2 * site + 1)]
                }
                (Op::Switch { .. }, Some(first)) => {
                    let count = BTreeSet::from_iter(op.targets()).len();
                    let cases = (first..first + count)
                        .filter(|&it| !filter.is_impossible_case(sites[it].start));
                    cases.map(|it| side(sites[it].start, true, 2 * it)).collect()
                }
                (Op::Goto(target), _) if !is_probed(*target, true) => vec![WayOn::Next(*target)],
                _ if op.falls_through() && !is_probed(index + 1, false) => {
                    vec![WayOn::Next(index + 1)]
                }
                _ => {
                    marks[index] = Some(self.marks);
                    self.marks += 1;
                    vec![WayOn::Mark(self.marks - 1)]
                }
            };
            let original =
                Some(originals[index]).filter(|_| !ignored.iter().any(|it| it.contains(&index)));
            instructions.push(TalliedInstruction {
                line: code.line_of(index).into(),
                original,
                ways_on,
            });
        }
        let is_counted = !filter.ignores_all();
        self.methods.push(TalliedMethod {
            class: class.name.replace('/', "."),
            name: method.name.clone(),
            is_counted,
            is_private: method.is_private || method.is_synthetic,
            is_unwritten: !is_counted
                && !method.is_synthetic
                && !class.annotations.say_generated(&class.pool),
            instructions,
        });
        marks
    }

    /// Lombok marks what it writes only if it is told to. But the source lacks those names.
    pub fn note_unwritten(&mut self, source: Option<&Source>) {
        let Some(tokens) = source.map(Source::tokens) else { return };
        let declared = declared_methods(tokens);
        for method in &mut self.methods {
            if method.name == "<init>" {
                // Fields have their initializers there, and a record its checks.
                let has_logic = method.instructions.iter().any(|it| it.ways_on.len() > 1);
                let simple = method.class.rsplit(['.', '$']).next().unwrap_or_default();
                method.is_unwritten |= !has_logic && !declared.contains(simple);
            } else if !method.name.contains(['$', '<']) {
                method.is_unwritten = !declared.contains(method.name.as_str());
            }
        }
    }

    /// Each with its class. A name counts only if none of its overloads was written by hand.
    pub fn unwritten(&self) -> impl Iterator<Item = String> {
        let mut by_name = BTreeMap::new();
        for TalliedMethod { class, name, is_unwritten, .. } in &self.methods {
            *by_name.entry(format!("{class}.{name}")).or_insert(true) &= is_unwritten;
        }
        by_name.into_iter().filter(|(_, is_unwritten)| *is_unwritten).map(|it| it.0)
    }

    pub fn count(&self, passed: &Passed) -> CoverageCounts {
        let (mut counts, mut lines) = (CoverageCounts::default(), BTreeMap::new());
        for method in self.methods.iter().filter(|it| it.is_counted) {
            let ways = method.covered_ways(passed);
            for (instruction, ways) in method.instructions.iter().zip(&ways) {
                if ways.len() > 1 {
                    counts.branches += ways.len();
                    counts.covered_branches += ways.iter().filter(|it| **it).count();
                    counts.missed_lines.extend(ways.contains(&false).then_some(instruction.line));
                }
                if !ways.is_empty() {
                    *lines.entry(instruction.line).or_insert(false) |= ways.contains(&true);
                }
            }
            let is_meant =
                !method.is_private && !method.is_unwritten && !method.name.starts_with('<');
            if is_meant && !ways.iter().any(|it| it.contains(&true)) {
                let line = method.instructions[0].line;
                counts.unreached.push((method.class.clone(), method.name.clone(), line));
            }
        }
        // A class that was compiled without line numbers has only line 0.
        lines.remove(&0);
        counts.missed_lines.remove(&0);
        (counts.lines, counts.covered_lines) =
            (lines.len(), lines.values().filter(|it| **it).count());
        counts
    }
}

impl TalliedMethod {
    /// For each instruction, whether each of its ways on is covered. Empty if it does not count.
    fn covered_ways(&self, passed: &Passed) -> Vec<Vec<bool>> {
        let is_covered = |way: &WayOn, reached: &[bool]| match way {
            WayOn::Side(side) => passed.sides.contains(side),
            WayOn::Mark(mark) => passed.marks.contains(mark),
            WayOn::Next(next) => reached[*next],
        };
        let (mut reached, mut has_grown) = (vec![false; self.instructions.len()], true);
        while std::mem::take(&mut has_grown) {
            for (index, instruction) in self.instructions.iter().enumerate().rev() {
                if !reached[index] && instruction.ways_on.iter().any(|it| is_covered(it, &reached))
                {
                    (reached[index], has_grown) = (true, true);
                }
            }
        }
        let mut ways = vec![Vec::new(); reached.len()];
        for instruction in &self.instructions {
            let Some(shared) = instruction.original.map(|it| &mut ways[it]) else { continue };
            shared.resize(instruction.ways_on.len(), false);
            for (shared, way) in shared.iter_mut().zip(&instruction.ways_on) {
                *shared |= is_covered(way, &reached);
            }
        }
        ways
    }
}

/// For each instruction, whether there is more than one way to it. To JaCoCo a `try` is one.
fn joins(code: &Code) -> Vec<bool> {
    let mut ways = vec![0; code.instructions.len() + 1];
    ways[0] = 1;
    for (index, op) in code.ops() {
        BTreeSet::from_iter(op.targets()).into_iter().for_each(|target| ways[target] += 1);
        ways[index + 1] += usize::from(op.falls_through());
    }
    for handler in &code.handlers {
        ways[handler.covers.start] += 1;
        ways[handler.start] += 1;
    }
    ways.into_iter().map(|count| count > 1).collect()
}

/// For each instruction, whether it starts a line that makes a call.
fn lines_with_calls(code: &Code) -> Vec<bool> {
    let starts = BTreeSet::from_iter(code.lines.iter().map(|it| it.0));
    let mut calls = vec![false; code.instructions.len() + 1];
    for (index, _) in code.ops().filter(|(_, op)| matches!(op, Op::Invoke(..))) {
        if let Some(&start) = starts.range(..=index).next_back() {
            calls[start] = true;
        }
    }
    calls
}

/// The names of the methods in all classes of a file, the anonymous ones too.
fn declared_methods(tokens: &Tokens) -> BTreeSet<&str> {
    let braces = (0..tokens.count()).filter(|&it| tokens.is(it, b'{'));
    let members = braces.flat_map(|it| declarations(tokens, it + 1..tokens.closer(it)));
    // Among statements, a call looks like a declaration. But no type comes before its name.
    let follows_type = |name: usize| match tokens.kind(name - 1) {
        TokenKind::Word => !matches!(tokens.text(name - 1), "return" | "else" | "new" | "throw"),
        _ if tokens.text(name).starts_with(char::is_uppercase) => !tokens.is(name - 1, b'.'),
        _ => tokens.text(name - 1).ends_with(['>', ']']) && tokens.text(name - 1) != "->",
    };
    let names = members.filter_map(|it| match it.kind {
        DeclarationKind::Method { name } if follows_type(name) => Some(tokens.text(name)),
        _ => None,
    });
    names.collect()
}
