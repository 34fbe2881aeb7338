//! Reads `jglean.toml`, and finds every mistake in it rather than the first.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use toml_edit::{Document, Item, TableLike};

use super::{ClassGlob, Config, Rule};
use crate::base::text::{Encoding, Fault, Text};
use crate::lang::java::LiteralValue;
use crate::sources::literals::line;
use crate::sources::literals::{Policy, SourceLine};
use crate::sources::project::{BuildOptions, BuildTool};

pub fn parse(text: &Text, path: Arc<Path>) -> (Config, Vec<Fault>) {
    let mut reader = ConfigReader { text, path, faults: Vec::new() };
    let config = match Document::parse(text.as_str()) {
        Ok(document) => reader.config(document.as_table()),
        Err(error) => reader.fault(error.span(), error.message()).unwrap_or_default(),
    };
    reader.faults.sort_by_key(|fault| fault.range.start);
    (config, reader.faults)
}

struct ConfigReader<'a> {
    text: &'a Text,
    path: Arc<Path>,
    faults: Vec<Fault>,
}

impl ConfigReader<'_> {
    fn fault<T>(&mut self, span: Option<Range<usize>>, message: impl Into<String>) -> Option<T> {
        self.faults.push(Fault::error(message).at(span.unwrap_or_default()));
        None
    }

    fn config(&mut self, table: &dyn TableLike) -> Config {
        self.allow_keys(
            table,
            &[
                "policy",
                "exclude",
                "max-per-type",
                "classes",
                "build",
                "build-args",
                "javac-args",
                "encoding",
            ],
        );
        Config {
            policy: table.get("policy").and_then(|item| self.policy(item)).unwrap_or_default(),
            exclude: self.exclude(table.get("exclude")),
            max_per_type: table.get("max-per-type").and_then(|item| self.cap(item)),
            rules: table.get("classes").and_then(|item| self.rules(item)).unwrap_or_default(),
            build: self.build(table),
        }
    }

    fn build(&mut self, table: &dyn TableLike) -> BuildOptions {
        let tool = table.get("build").and_then(|item| {
            let tool = item.as_str().and_then(|name| BuildTool::from_str(name, false).ok());
            tool.or_else(|| self.fault(item.span(), r#"build is "maven" or "gradle""#))
        });
        let [build_args, javac_args] = ["build-args", "javac-args"].map(|key| {
            self.strings(table.get(key)).into_iter().map(|(text, _)| text.into()).collect()
        });
        let encoding = table.get("encoding").and_then(|item| {
            let named = item.as_str().unwrap_or_default().parse::<Encoding>();
            named.map_or_else(|error| self.fault(item.span(), error.to_string()), Some)
        });
        BuildOptions { tool, build_args, javac_args, encoding }
    }

    fn allow_keys(&mut self, table: &dyn TableLike, known: &[&str]) {
        for (key, item) in table.iter().filter(|(key, _)| !known.contains(key)) {
            let mut message = format!("unknown key `{key}`; expected one of {}", known.join(", "));
            if item.is_table_like() && known.contains(&"add") {
                message += ", and a class name in quotes, as in [classes.\"demo.Gate\"]";
            }
            self.fault::<()>(key_span(table, key), message);
        }
    }

    fn policy(&mut self, item: &Item) -> Option<Policy> {
        let policy = item.as_str().and_then(|name| Policy::from_str(name, false).ok());
        policy.or_else(|| self.fault(item.span(), r#"policy is "written", "classic" or "rich""#))
    }

    fn cap(&mut self, item: &Item) -> Option<usize> {
        let cap = item.as_integer().and_then(|cap| cap.try_into().ok()).filter(|&cap| cap > 0);
        cap.or_else(|| self.fault(item.span(), "max-per-type is a whole number above 0"))
    }

    fn exclude(&mut self, item: Option<&Item>) -> Option<Gitignore> {
        let mut rules = GitignoreBuilder::new(self.path.parent()?);
        for (pattern, span) in self.strings(Some(item?)) {
            if let Err(error) = rules.add_line(None, pattern.trim_start_matches("./")) {
                self.fault::<()>(Some(span), error.to_string());
            }
        }
        rules.build().map_or_else(|error| self.fault(item?.span(), error.to_string()), Some)
    }

    fn rules(&mut self, item: &Item) -> Option<Vec<Rule>> {
        let classes = self.table(item)?;
        let rule = |(pattern, item)| {
            let table = self.table(item)?;
            self.allow_keys(table, &["add", "drop"]);
            let add = self.values(table.get("add"));
            let drop = self.values(table.get("drop")).into_iter().map(|(value, _)| value).collect();
            match ClassGlob::new(pattern) {
                Ok(classes) => Some(Rule { classes, add, drop }),
                Err(error) => self.fault(key_span(classes, pattern), error.to_string()),
            }
        };
        Some(classes.iter().filter_map(rule).collect())
    }

    fn table<'i>(&mut self, item: &'i Item) -> Option<&'i dyn TableLike> {
        let message = r#"expected a table such as [classes."demo.Gate"]"#;
        item.as_table_like().or_else(|| self.fault(item.span(), message))
    }

    fn values(&mut self, item: Option<&Item>) -> Vec<(LiteralValue, SourceLine)> {
        let lines = self.strings(item);
        let read = |(line, span): (&str, Range<usize>)| match line::read_line(line.trim()) {
            Ok(Some(value)) => {
                let line = self.text.line_of(span.start) + 1;
                Some((value, SourceLine { file: self.path.clone(), line }))
            }
            Ok(None) => self.fault(Some(span), "Randoop tries booleans and null by itself"),
            Err(fault) => {
                let as_text =
                    (!line.contains(':')).then(|| line::spell(&LiteralValue::string(line)));
                let fix = fault.fix.or(as_text).map(|fix| toml_edit::Value::from(fix).to_string());
                self.faults.push(Fault::error(fault.message).at(span).with_fix(fix));
                None
            }
        };
        lines.into_iter().filter_map(read).collect()
    }

    fn strings<'i>(&mut self, item: Option<&'i Item>) -> Vec<(&'i str, Range<usize>)> {
        let message = "expected a list of strings";
        let list =
            item.and_then(|item| item.as_array().or_else(|| self.fault(item.span(), message)));
        let string = |value: &'i toml_edit::Value| {
            if self.text.as_str()[value.span()?].contains(char::REPLACEMENT_CHARACTER) {
                return self.fault(value.span(), "this is not valid UTF-8; save the file as UTF-8");
            }
            value.as_str().zip(value.span()).or_else(|| self.fault(value.span(), message))
        };
        list.into_iter().flatten().filter_map(string).collect()
    }
}

fn key_span(table: &dyn TableLike, key: &str) -> Option<Range<usize>> {
    table.key(key)?.span()
}
