//! Works out a test's verdict from its events, and from how its process ended.

use anyhow::{Result, anyhow};
use rustc_hash::FxHashMap;

use super::Options;
use super::session::{Capture, Ending, RunResult};
use crate::base::bytes::{ByteReader, Parsed};
use crate::project::{CompileError, TestJob};
use crate::recording::Recording;
use crate::recording::events::{Event, Events, ObjectNumber};
use crate::trace::{Failure, Verdict};

const MAX_QUOTED_LINES: usize = 25;

/// What the events say of the test as a whole.
#[derive(Default)]
struct Course {
    test_started: bool,
    test_unfinished: bool,
    any_unfinished: bool,
    /// The first exception that left the test method.
    test_threw: Option<String>,
    /// The first exception that left any other traced code, such as a set-up method.
    other_threw: Option<String>,
}

pub fn judge(job: &TestJob<'_>, options: &Options, run: RunResult) -> Result<Recording> {
    let RunResult { ending, output, capture } = run;
    let course = follow(&capture)?;
    let verdict = match ending {
        Ending::Capped => Verdict::CutShort(format!(
            "the cap of {} steps was reached; raise it with --max-steps",
            options.max_steps
        )),
        Ending::TimedOut => Verdict::CutShort(format!(
            "the test timed out after {} s; if it does not hang, raise --timeout",
            options.timeout.as_secs()
        )),
        Ending::Exited(status)
            if course.test_unfinished || (course.any_unfinished && !course.test_started) =>
        {
            Verdict::CutShort(format!(
                "the JVM ended during the test, as by System.exit ({status})"
            ))
        }
        // Maven can be told to exit with 0 all the same.
        Ending::Exited(status)
            if status.success() && !output.contains("There are test failures") =>
        {
            if !course.test_started {
                return Err(never_ran(job, &output));
            }
            Verdict::Passed
        }
        Ending::Exited(_) => match course.test_threw.or(course.other_threw) {
            Some(exception) => Verdict::Failed(Failure::from_printed(&exception)),
            None if course.test_started => Verdict::Failed(Failure::with_message(&quote(&output))),
            None => return Err(never_ran(job, &output)),
        },
    };
    let notes = caveats(&capture);
    let Capture { classes, events, .. } = capture;
    Ok(Recording {
        test: job.test.clone(),
        verdict,
        earlier_rows: 0,
        notes,
        sources: Vec::new(),
        classes,
        events,
    })
}

fn follow(capture: &Capture) -> Parsed<Course> {
    let mut course = Course::default();
    let (mut types, mut objects, mut messages) = (Vec::new(), Vec::new(), FxHashMap::default());
    let (mut stacks, mut thread) = (vec![Vec::new()], 0);
    let is_test = |method: &usize| capture.test_methods.contains(method);
    let mut events = Events::new(ByteReader::new(&capture.events));
    while let Some(event) = events.next()? {
        let (method, exception, stays): (usize, ObjectNumber, bool) = match event {
            Event::Exit(method) => (method, 0, false),
            Event::Thrown { method, exception, handler } => (method, exception, handler.is_some()),
            other => {
                match other {
                    Event::NewThread(_) => {
                        thread = stacks.len();
                        stacks.push(Vec::new());
                    }
                    Event::Thread(number) => thread = number + 1,
                    Event::Enter(method) => {
                        course.test_started |= is_test(&method);
                        stacks[thread].push(method);
                    }
                    Event::Type(name, _) => types.push(name),
                    Event::Object { type_number, .. } => objects.push(type_number),
                    Event::Message(exception, text) => drop(messages.insert(exception, text)),
                    _ => {}
                }
                continue;
            }
        };
        let stack = &mut stacks[thread];
        let depth = stack.iter().rposition(|open| *open == method);
        stack.truncate(depth.map_or(stack.len(), |depth| depth + usize::from(stays)));
        if exception != 0 && stack.is_empty() {
            let first =
                if is_test(&method) { &mut course.test_threw } else { &mut course.other_threw };
            let class = &types[objects[exception - 1]];
            first.get_or_insert_with(|| match messages.get(&exception) {
                Some(message) => format!("{class}: {message}"),
                None => class.clone(),
            });
        }
    }
    course.any_unfinished = stacks.iter().any(|stack| !stack.is_empty());
    course.test_unfinished = stacks.iter().any(|stack| stack.first().is_some_and(is_test));
    Ok(course)
}

fn never_ran(job: &TestJob<'_>, output: &str) -> anyhow::Error {
    let says = |words: &[&str]| words.iter().any(|word| output.contains(word));
    let (test, quoted) = (job.test, quote(output));
    if says(&["COMPILATION ERROR", "Compilation failure", "Compilation failed"]) {
        CompileError(quoted).into()
    } else if says(&["UnsupportedClassVersionError"]) {
        let java = job.jdk.java.display();
        anyhow!("a class is too new for {java}; set JAVA_HOME to a later JDK:\n{quoted}")
    } else if says(&["BUILD FAIL", "[ERROR]"]) && !says(&["No tests"]) {
        anyhow!("the build failed before {test} ran:\n{quoted}")
    } else {
        let advice = "there is no such test, or it is disabled or skipped";
        anyhow!("{}", format!("{test} did not run: {advice}\n{quoted}").trim_end())
    }
}

/// The lines of a tool's output that say what went wrong.
fn quote(output: &str) -> String {
    let is_noise = |line: &str| {
        let starts =
            ["at ", "Picked up ", "[INFO]", "[WARNING]", "[ERROR] Re-run", "[ERROR] To see"];
        line.is_empty() || starts.iter().any(|start| line.starts_with(start))
    };
    let lines = output.lines().take_while(|line| !line.starts_with("* Try:"));
    let lines: Vec<&str> = lines.filter(|line| !is_noise(line.trim())).collect();
    let is_error =
        |line: &&str| ["[ERROR]", "error:", "FAILURE:"].iter().any(|it| line.contains(it));
    let first_error = lines.iter().position(is_error);
    let start = first_error.unwrap_or(lines.len().saturating_sub(MAX_QUOTED_LINES));
    lines[start..lines.len().min(start + MAX_QUOTED_LINES)].join("\n")
}

fn caveats(capture: &Capture) -> Vec<String> {
    let about = |names: &[String], caveat: &str| {
        let others = match names.len() {
            0 => return None,
            1 => String::new(),
            count => format!(" and {} more", count - 1),
        };
        Some(format!("{}{others}: {caveat}", names[0]))
    };
    let no_lines = "no debug information, so steps have no line numbers; compile with javac -g";
    let no_names = "no debug information on local variables, so they have no names; compile with \
                    javac -g";
    let debug = about(&capture.without_lines, no_lines);
    let debug = debug.or_else(|| about(&capture.without_names, no_names));
    let untraced =
        about(&capture.untraced, "too large or too old to trace, so summarised as a library");
    debug.into_iter().chain(untraced).collect()
}
