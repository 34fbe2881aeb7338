//! Which encoding a source has. It is always declared somewhere, or else UTF-8, and never guessed.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use dashmap::DashMap;
use roxmltree::{Document, Node};

use super::CONFIG_FILE;
use crate::base::text::{self, Decoded, Encoding, Text};
use crate::lang::java::Source;

/// It reads each folder's settings once, so it should not outlive a request.
#[derive(Default)]
pub struct Encodings {
    /// The one that was named for all files.
    pub given: Option<Encoding>,
    by_folder: DashMap<PathBuf, FolderEncodings>,
}

#[derive(Clone, Copy, Default)]
struct FolderEncodings {
    by_config: Option<Encoding>,
    by_build: Option<Encoding>,
}

impl Encodings {
    pub fn new(given: Option<Encoding>) -> Self {
        Self { given, by_folder: DashMap::new() }
    }

    /// The given one, else that of `jglean.toml`, else that of the nearest build file, else UTF-8.
    pub fn of(&self, file: &Path) -> Encoding {
        if let Some(given) = self.given {
            return given;
        }
        let declared = self.above(file);
        declared.by_config.or(declared.by_build).unwrap_or_default()
    }

    /// Stray bytes are replaced. Call [`checked_source`] before you take a value from the text.
    pub fn read(&self, file: &Path) -> Result<Decoded> {
        text::read(file, Some(self.of(file)))
    }

    fn above(&self, path: &Path) -> FolderEncodings {
        let Some(folder) = path.parent() else { return FolderEncodings::default() };
        if let Some(known) = self.by_folder.get(folder) {
            return *known;
        }
        let mut declared = self.above(folder);
        let read = |name| Some(text::read(&folder.join(name), None).ok()?.text);
        if let Some(config) = read(CONFIG_FILE) {
            declared.by_config = in_config(&config);
        }
        let in_script = |name| in_gradle(&read(name)?);
        declared.by_build = (read("pom.xml").and_then(|pom| in_pom(&pom)))
            .or_else(|| in_script("build.gradle"))
            .or_else(|| in_script("build.gradle.kts"))
            .or(declared.by_build);
        self.by_folder.insert(folder.into(), declared);
        declared
    }
}

/// The text of a Java file. A stray byte is an error unless it stands in a comment.
pub fn checked_source(Decoded { text, encoding, strays }: Decoded, file: &Path) -> Result<Text> {
    let text = Text::new(text);
    if strays.is_empty() {
        return Ok(text);
    }
    let source = Source::new(text.clone(), file);
    for token in (0..source.tokens().count()).map(|index| source.range(index..index + 1)) {
        let next = strays.get(strays.partition_point(|&at| at < token.start));
        if let Some(&at) = next.filter(|&&at| at < token.end) {
            bail!(
                "{}:{}: a literal or a name is not valid {}; name the file's encoding with \
                 --encoding, or with `encoding` in jglean.toml",
                file.display(),
                text.line_of(at) + 1,
                encoding.name()
            );
        }
    }
    Ok(text)
}

fn in_config(config: &str) -> Option<Encoding> {
    toml_edit::Document::parse(config).ok()?.get("encoding")?.as_str()?.parse().ok()
}

/// The compiler plug-in's own setting wins. Only Maven knows whether a profile is active.
fn in_pom(pom: &str) -> Option<Encoding> {
    let pom = Document::parse(pom).ok()?;
    let within = |node: Node, tag| node.ancestors().any(|it| it.has_tag_name(tag));
    let nodes = || pom.descendants().filter(|&it| !within(it, "profile"));
    let property =
        |name: &str| nodes().find(|&it| it.has_tag_name(name) && within(it, "properties"))?.text();
    let named = |value: &str| match value.trim().strip_prefix("${") {
        Some(name) => property(name.trim_end_matches('}'))?.parse().ok(),
        None => value.parse().ok(),
    };
    let compilers = nodes().filter(|it| it.text() == Some("maven-compiler-plugin"));
    let settings = compilers.filter_map(|it| it.parent()).flat_map(|it| it.descendants());
    let own = settings.filter(|it| it.has_tag_name("encoding")).filter_map(|it| it.text());
    own.chain(property("project.build.sourceEncoding")).find_map(named)
}

fn in_gradle(script: &str) -> Option<Encoding> {
    script.lines().find_map(|line| {
        let (_, rest) = line.split("//").next()?.split_once("options.encoding")?;
        let value = rest.trim_start().strip_prefix('=')?.trim_start();
        value.strip_prefix(['"', '\''])?.split(['"', '\'']).next()?.parse().ok()
    })
}
