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
use crate::sources::project::test_name::simple_types;
use crate::sources::project::{BuildTool, TestName};

/// A test that a report lists as failed.
pub struct Reported {
    /// The method may be a display name or a set-up method, or be empty.
    pub name: TestName,
    /// The class that its report is named after, which may have run a test that has no class.
    pub runner: String,
    /// The folder of its module.
    pub module: PathBuf,
}

/// What the last build's reports say.
pub struct LastBuild {
    pub tool: BuildTool,
    pub tests: usize,
    pub failures: Vec<Reported>,
    /// A sentence for each report that could not be read.
    pub passed_over: Vec<String>,
}

/// What one report says.
struct ReportContents {
    run: Option<String>,
    tests: usize,
    failures: Vec<TestName>,
}

struct ReportFile {
    path: PathBuf,
    tool: BuildTool,
    module: PathBuf,
    written: SystemTime,
}

/// `None` if there are no reports. Where both tools have left some, the later one counts.
pub fn last_build(root: &Path, tool: Option<BuildTool>) -> Result<Option<LastBuild>> {
    if let Some(turn) = BuildTurn::if_free(root) {
        report_guard::repair(root, &turn);
    }
    let mut reports = report_files(root);
    reports.retain(|report| tool.is_none_or(|tool| tool == report.tool));
    reports.sort_by_key(|report| std::cmp::Reverse(report.written));
    let (mut readable, mut passed_over) = (Vec::new(), Vec::new());
    for report in &reports {
        match read(&report.path) {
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
    for (report, ReportContents { run, tests, failures }) in readable {
        if report.tool != tool || tests == 0 && run.is_none() {
            continue;
        }
        // Surefire leaves the reports of earlier builds where they are.
        if *latest_runs.entry(report.path.parent()).or_insert_with(|| run.clone()) == run {
            let reported = |name| Reported {
                name,
                runner: class_of(&report.path),
                module: report.module.clone(),
            };
            build.tests += tests;
            build.failures.extend(failures.into_iter().map(reported));
        }
    }
    build.failures.sort_by_cached_key(|it| (it.module.clone(), it.name.to_string()));
    build.failures.dedup_by(|a, b| a.module == b.module && a.name == b.name);
    Ok(Some(build))
}

fn read(report: &Path) -> Result<ReportContents> {
    let bytes = fs::read(report)?;
    let text = String::from_utf8_lossy(&bytes);
    let document = Document::parse(&text)?;
    let cases = || document.descendants().filter(|it| it.has_tag_name("testcase"));
    let has_failed = |case: &Node| {
        case.children().any(|it| it.has_tag_name("failure") || it.has_tag_name("error"))
    };
    Ok(ReportContents {
        run: surefire_run(&document),
        tests: cases().count(),
        failures: cases().filter(has_failed).map(|case| name_of(case, report)).collect(),
    })
}

/// The time stamp that Surefire gives to all JVMs of one run.
fn surefire_run(report: &Document) -> Option<String> {
    let command =
        report.descendants().find(|it| it.attribute("name") == Some("sun.java.command"))?;
    Some(command.attribute("value")?.split_once("-jvmRun")?.0.rsplit(' ').next()?.into())
}

fn class_of(report: &Path) -> String {
    report.file_stem().unwrap_or_default().to_string_lossy().trim_start_matches("TEST-").into()
}

/// Reports spell a test as `adds`, `adds()`, `adds[2]`, `adds(int)[2]` or `adds{int}[2]`.
fn name_of(case: Node, report: &Path) -> TestName {
    let runner = class_of(report);
    let class =
        case.attribute("classname").filter(|it| it.chars().all(|c| is_name_part(c) || c == '.'));
    let class = class.unwrap_or(&runner);
    let name = case.attribute("name").unwrap_or_default();
    let (method, rest) = name.split_at(name.find(|c| !is_name_part(c)).unwrap_or(name.len()));
    let parameters = rest.strip_prefix(['(', '{']).and_then(|rest| rest.split_once([')', '}']));
    TestName {
        parameters: parameters.map(|(types, _)| simple_types(types)),
        ..TestName::new(class, if rest.starts_with(' ') { "" } else { method })
    }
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
        let build = last_build(root.path(), None).unwrap().unwrap();
        let names: Vec<_> = build.failures.iter().map(|it| it.name.to_string()).collect();
        assert_eq!(names, ["a.New", "a.New#adds(int)", "a.New#rows"]);
        assert_eq!(build.tests, 6);
    }

    #[test]
    fn a_bad_report_hides_no_other() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("target/surefire-reports");
        fs::create_dir_all(folder.join("TEST-a.Folder.xml")).unwrap();
        fs::write(folder.join("TEST-a.Empty.xml"), "").unwrap();
        fs::write(folder.join("TEST-a.Cut.xml"), "<testsuite><testca").unwrap();
        let error = last_build(root.path(), None).err().unwrap().to_string();
        assert_eq!(error.lines().count(), 3, "{error}");

        let whole = "<testsuite><property name='sun.java.command' value='boot.jar 1-jvmRun1'/>\
                     <testcase classname='a.Whole' name='adds'><error/></testcase></testsuite>";
        let mut file = File::create(folder.join("TEST-a.Whole.xml")).unwrap();
        std::io::Write::write_all(&mut file, whole.as_bytes()).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        fs::write(folder.join("TEST-a.Blank.xml"), "<testsuite/>").unwrap();
        let build = last_build(root.path(), None).unwrap().unwrap();
        assert_eq!(build.failures[0].name.to_string(), "a.Whole#adds");
        assert_eq!(build.passed_over.join("\n"), error);
    }
}
