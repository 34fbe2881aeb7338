//! Reads the XML reports that Maven and Gradle write about tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use roxmltree::{Document, Node};
use walkdir::WalkDir;

use super::report_guard;
use super::turn::BuildTurn;
use crate::lang::java::is_name_part;
use crate::sources::project::test_name::{same_parameters, simple_types};
use crate::sources::project::{BuildTool, TestName, TestTarget};
use crate::traces::trace::Failure;

/// A test that a report lists as run.
#[derive(Clone)]
pub struct Reported {
    /// The method may be a display name or a set-up method, or be empty.
    pub name: TestName,
    /// The class that its report is named after, which may have run a test that has no class.
    pub runner: String,
    /// The folder of its module.
    pub module: PathBuf,
    /// The first, if it has rows or was tried again.
    pub failure: Option<Failure>,
    /// In the end, so perhaps on a retry.
    pub has_passed: bool,
    report: PathBuf,
    pub written: SystemTime,
}

/// What the last build's reports say.
pub struct LastBuild {
    pub tool: BuildTool,
    pub tests: usize,
    pub failures: Vec<Reported>,
    /// A sentence for each report that could not be read.
    pub passed_over: Vec<String>,
}

/// The reports that a project had at one moment, the latest first.
pub struct Reports(Vec<ReportFile>);

struct ReportFile {
    path: PathBuf,
    tool: BuildTool,
    module: PathBuf,
    written: SystemTime,
}

/// What one report says.
struct ReportContents {
    /// The command line of its JVM, which only Surefire gives.
    jvm: Option<String>,
    /// When its class began, as ISO text. Gradle writes all reports at the end, and gives this.
    started: Option<String>,
    cases: usize,
    /// In the order they ran.
    tests: Vec<Reported>,
}

impl Reports {
    pub fn find(root: &Path, tool: Option<BuildTool>) -> Self {
        if let Some(turn) = BuildTurn::if_free(root) {
            report_guard::repair(root, &turn);
        }
        let mut reports = report_files(root);
        reports.retain(|report| tool.is_none_or(|tool| tool == report.tool));
        reports.sort_by_key(|report| std::cmp::Reverse((report.written, report.path.clone())));
        Self(reports)
    }

    /// `None` if there are no reports. Where both tools have left some, the later one counts.
    pub fn last_build(&self) -> Result<Option<LastBuild>> {
        let (mut readable, mut passed_over) = (Vec::new(), Vec::new());
        for report in &self.0 {
            match report.read() {
                Ok(contents) => readable.push((report, contents)),
                Err(error) => passed_over.push(format!(
                    "the report {} cannot be read, and was passed over: {error}",
                    report.path.display()
                )),
            }
        }
        passed_over.sort();
        let Some(tool) = readable.first().map(|(report, _)| report.tool) else {
            ensure!(passed_over.is_empty(), passed_over.join("\n"));
            return Ok(None);
        };
        let mut build = LastBuild { tool, tests: 0, failures: Vec::new(), passed_over };
        let mut latest_runs = rustc_hash::FxHashMap::default();
        for (report, ReportContents { jvm, cases, tests, .. }) in readable {
            let run = jvm.as_deref().and_then(surefire_run);
            if report.tool != tool || cases == 0 && run.is_none() {
                continue;
            }
            // Surefire leaves the reports of earlier builds where they are.
            if *latest_runs.entry(report.path.parent()).or_insert_with(|| run.clone()) == run {
                build.tests += cases;
                build.failures.extend(tests.into_iter().filter(|it| it.failure.is_some()));
            }
        }
        build.failures.sort_by_cached_key(|it| (it.module.clone(), it.name.to_string()));
        build.failures.dedup_by(|a, b| a.module == b.module && a.name == b.name);
        Ok(Some(build))
    }

    /// How a test ended when a build last ran it.
    pub fn of(&self, target: &TestTarget) -> Option<Reported> {
        let TestName { class, method, parameters, .. } = &target.name;
        let may_have_it = |report: &&ReportFile| {
            [class, &target.runner].contains(&&class_of(&report.path))
                && target.file.starts_with(&report.module)
        };
        let is_it = |test: &Reported| {
            let both = parameters.as_ref().zip(test.name.parameters.as_ref());
            (&test.name.class, &test.name.method) == (class, method)
                && both.is_none_or(|(written, reported)| same_parameters(written, reported))
        };
        let mut tests = self
            .0
            .iter()
            .filter(may_have_it)
            .filter_map(|it| it.read().ok())
            .flat_map(|it| it.tests);
        tests.find(is_it).filter(|_| target.name.row.is_none())
    }

    /// The tests that ran before one in its JVM, in their order. Where that is in doubt, a test counts as earlier.
    pub fn before(&self, test: &Reported) -> Vec<Reported> {
        let beside = self.0.iter().rev().filter(|it| it.path.parent() == test.report.parent());
        let mut all: Vec<_> = beside.filter_map(|it| Some((it, it.read().ok()?))).collect();
        let Some(own) = all.iter().position(|(report, _)| report.path == test.report) else {
            return Vec::new();
        };
        let own = all.remove(own);
        let time = |(report, contents): &(&ReportFile, ReportContents)| match report.tool {
            BuildTool::Maven => (Some(report.written), None),
            BuildTool::Gradle => (None, contents.started.clone()),
        };
        all.retain(|it| it.1.jvm == own.1.jvm && time(it) <= time(&own));
        all.sort_by_cached_key(time);
        let siblings = own.1.tests.into_iter().take_while(|it| it.name != test.name);
        all.into_iter().flat_map(|it| it.1.tests).chain(siblings).collect()
    }
}

impl ReportFile {
    fn read(&self) -> Result<ReportContents> {
        let bytes = fs::read(&self.path)?;
        let text = String::from_utf8_lossy(&bytes);
        let document = Document::parse(&text)?;
        let cases: Vec<_> =
            document.descendants().filter(|it| it.has_tag_name("testcase")).collect();
        let mut tests: Vec<Reported> = Vec::new();
        for (index, &case) in
            cases.iter().enumerate().filter(|it| child(*it.1, &["skipped"]).is_none())
        {
            let is_retry = |later: &Node| {
                ["classname", "name"].iter().all(|&it| later.attribute(it) == case.attribute(it))
            };
            let has_passed = |case: &Node| child(*case, &["failure", "error"]).is_none();
            // Gradle lists each attempt, and Surefire only the last.
            let has_passed = has_passed(&case)
                || cases[index..].iter().rfind(|it| is_retry(it)).is_some_and(has_passed);
            let failure = child(case, &["failure", "error", "flakyFailure", "flakyError"]);
            let name = name_of(case, failure, &self.path);
            match tests.iter_mut().rfind(|it| it.name == name) {
                Some(known) => {
                    known.failure = known.failure.take().or(failure.map(failure_in));
                    known.has_passed &= has_passed;
                }
                None => tests.push(Reported {
                    name,
                    runner: class_of(&self.path),
                    module: self.module.clone(),
                    failure: failure.map(failure_in),
                    has_passed,
                    report: self.path.clone(),
                    written: self.written,
                }),
            }
        }
        let command =
            document.descendants().find(|it| it.attribute("name") == Some("sun.java.command"));
        Ok(ReportContents {
            jvm: command.and_then(|it| it.attribute("value")).map(String::from),
            started: document.root_element().attribute("timestamp").map(String::from),
            cases: cases.len(),
            tests,
        })
    }
}

fn child<'a, 'i>(parent: Node<'a, 'i>, tags: &[&str]) -> Option<Node<'a, 'i>> {
    parent.children().find(|it| tags.contains(&it.tag_name().name()))
}

/// Gradle begins the message with the class.
fn failure_in(element: Node) -> Failure {
    let [exception, message] =
        ["type", "message"].map(|it| element.attribute(it).unwrap_or_default());
    let message = message.strip_prefix(exception).map_or(message, |it| it.trim_start_matches(": "));
    Failure { exception: exception.into(), ..Failure::with_message(message) }
}

/// The time stamp that Surefire gives to all JVMs of one run.
fn surefire_run(command: &str) -> Option<String> {
    Some(command.split_once("-jvmRun")?.0.rsplit(' ').next()?.into())
}

fn class_of(report: &Path) -> String {
    report.file_stem().unwrap_or_default().to_string_lossy().trim_start_matches("TEST-").into()
}

/// Reports spell a test as `adds`, `adds()`, `adds[2]`, `adds(int)[2]` or `adds{int}[2]`.
fn name_of(case: Node, failure: Option<Node>, report: &Path) -> TestName {
    let runner = class_of(report);
    let class =
        case.attribute("classname").filter(|it| it.chars().all(|c| is_name_part(c) || c == '.'));
    let class = class.unwrap_or(&runner);
    let name = case.attribute("name").unwrap_or_default();
    let (method, rest) = name.split_at(name.find(|c| !is_name_part(c)).unwrap_or(name.len()));
    let parameters = rest.strip_prefix(['(', '{']).and_then(|rest| rest.split_once([')', '}']));
    if !method.is_empty() && !rest.starts_with(' ') {
        return TestName {
            parameters: parameters.map(|(types, _)| simple_types(types)),
            ..TestName::new(class, method)
        };
    }
    // That is a display name, but the stack of a failure has the method.
    let stack =
        failure.iter().flat_map(Node::descendants).filter_map(|it| it.text()).flat_map(str::lines);
    let frame = format!("{class}.");
    let own = stack.filter_map(|line| line.split_once(&frame)?.1.split_once('(')).map(|it| it.0);
    let mut own = own.filter(|it| it.chars().all(is_name_part) && !it.contains('$'));
    TestName::new(class, own.next_back().unwrap_or_default())
}

fn report_files(root: &Path) -> Vec<ReportFile> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_skipped = name.starts_with('.')
            || matches!(&*name, "src" | "node_modules" | "classes" | "test-classes");
        entry.depth() == 0 || !is_skipped
    };
    let entries = WalkDir::new(root).into_iter().filter_entry(is_searched).flatten();
    let reports = entries.filter(|entry| is_report(entry.path())).filter_map(|entry| {
        // As a rule `target/surefire-reports/FILE` or `build/test-results/TASK/FILE`.
        let usual = entry.path().ancestors().take(4).find_map(|folder| {
            match folder.file_name()?.to_str()? {
                "target" => Some((BuildTool::Maven, folder.parent()?)),
                "build" => Some((BuildTool::Gradle, folder.parent()?)),
                _ => None,
            }
        });
        let nearest = || entry.path().ancestors().find_map(|it| Some((BuildTool::of(it)?, it)));
        let (tool, module) = usual.or_else(nearest)?;
        let (module, written) = (module.to_owned(), entry.metadata().ok()?.modified().ok()?);
        // TestNG repeats Surefire's reports in a folder of its own.
        let is_copy = entry.path().parent()?.ends_with("junitreports");
        (!is_copy).then(|| ReportFile { path: entry.into_path(), tool, module, written })
    });
    reports.collect()
}

fn is_report(path: &Path) -> bool {
    path.file_name()
        .and_then(|it| it.to_str())
        .is_some_and(|it| it.starts_with("TEST-") && it.ends_with(".xml"))
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    #[test]
    fn only_the_failures_of_the_last_run_are_read() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("target/surefire-reports");
        fs::create_dir_all(&folder).unwrap();
        let write = |class: &str, run: u64, names: &[&str]| {
            let cases = names
                .iter()
                .map(|it| format!("<testcase classname='{class}' name='{it}'><error/></testcase>"));
            let report = format!(
                "<testsuite><property name='sun.java.command' value='boot.jar {run}-jvmRun1 x'/>\
                 <testcase classname='{class}' name='passes'/>{}</testsuite>",
                cases.collect::<String>()
            );
            let path = folder.join(format!("TEST-{class}.xml"));
            fs::write(&path, report).unwrap();
            let written = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(run);
            File::options().write(true).open(path).unwrap().set_modified(written).unwrap();
        };
        write("a.Old", 1, &["stale"]);
        write(
            "a.New",
            2,
            &["adds(int)[1]", "adds(int)[2]", "rows[0]", "[1] 2, 3", "it reads well"],
        );
        let build = Reports::find(root.path(), None).last_build().unwrap().unwrap();
        let names: Vec<_> = build.failures.iter().map(|it| it.name.to_string()).collect();
        assert_eq!(names, ["a.New", "a.New#adds(int)", "a.New#rows"]);
        assert_eq!(build.tests, 6);
    }

    #[test]
    fn the_tests_before_one_are_those_of_its_jvm() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("target/surefire-reports");
        fs::create_dir_all(&folder).unwrap();
        let flaky = "<testcase name='first'/><testcase name='off'><skipped/></testcase>\
                     <testcase name='flips'><flakyFailure type='a.Odd' message='not 2'/></testcase><testcase name='last'/>";
        let plain = "<testcase name='runs'/>";
        let reports = [
            ("Z", 1, plain),
            ("OtherFork", 2, plain),
            ("B", 1, plain),
            ("Own", 1, flaky),
            ("A", 1, plain),
        ];
        for (second, (class, fork, cases)) in (1..).zip(reports) {
            let path = folder.join(format!("TEST-{class}.xml"));
            let jvm =
                format!("<property name='sun.java.command' value='boot.jar 7-jvmRun{fork}'/>");
            fs::write(&path, format!("<testsuite>{jvm}{cases}</testsuite>")).unwrap();
            let written = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(second);
            File::options().write(true).open(path).unwrap().set_modified(written).unwrap();
        }
        let reports = Reports::find(root.path(), None);
        let [flips] = &reports.last_build().unwrap().unwrap().failures[..] else { panic!() };
        assert!(flips.has_passed);
        assert_eq!(flips.failure.as_ref().unwrap().message, "not 2");
        let names: Vec<_> = reports.before(flips).iter().map(|it| it.name.to_string()).collect();
        assert_eq!(names, ["Z#runs", "B#runs", "Own#first"]);
    }

    #[test]
    fn gradle_gives_times_display_names_and_each_attempt() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("build/test-results/test");
        fs::create_dir_all(&folder).unwrap();
        let flaky = "<testcase name='it reads well'><failure type='a.Odd' message='a.Odd: not 2'>a.Odd: not 2\n\
                     \tat app//Own.check(Own.java:9)\n\tat app//Own.reads(Own.java:5)</failure></testcase>\
                     <testcase name='it reads well'/>";
        let plain = "<testcase name='runs()'/>";
        for (class, second, cases) in [("A", 3, plain), ("Own", 2, flaky), ("Z", 1, plain)] {
            let report =
                format!("<testsuite timestamp='2026-01-01T00:00:0{second}'>{cases}</testsuite>");
            fs::write(folder.join(format!("TEST-{class}.xml")), report).unwrap();
        }
        let reports = Reports::find(root.path(), None);
        let [flips] = &reports.last_build().unwrap().unwrap().failures[..] else { panic!() };
        assert_eq!((&*flips.name.method, flips.has_passed), ("reads", true));
        assert_eq!(flips.failure.as_ref().unwrap().message, "not 2");
        let names: Vec<_> = reports.before(flips).iter().map(|it| it.name.to_string()).collect();
        assert_eq!(names, ["Z#runs()"]);
    }

    #[test]
    fn a_bad_report_hides_no_other() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("target/surefire-reports");
        fs::create_dir_all(folder.join("TEST-a.Folder.xml")).unwrap();
        fs::write(folder.join("TEST-a.Empty.xml"), "").unwrap();
        fs::write(folder.join("TEST-a.Cut.xml"), "<testsuite><testca").unwrap();
        let error = Reports::find(root.path(), None).last_build().err().unwrap().to_string();
        assert_eq!(error.lines().count(), 3, "{error}");

        let whole = "<testsuite><property name='sun.java.command' value='boot.jar 1-jvmRun1'/>\
                     <testcase classname='a.Whole' name='adds'><error/></testcase></testsuite>";
        let mut file = File::create(folder.join("TEST-a.Whole.xml")).unwrap();
        std::io::Write::write_all(&mut file, whole.as_bytes()).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        fs::write(folder.join("TEST-a.Blank.xml"), "<testsuite/>").unwrap();
        let build = Reports::find(root.path(), None).last_build().unwrap().unwrap();
        assert_eq!(build.failures[0].name.to_string(), "a.Whole#adds");
        assert_eq!(build.passed_over.join("\n"), error);
    }
}
