//! The rows with which a script filled the database.

use std::sync::Arc;

use super::resources::{at, lines, resources};
use super::{DeclaredLead, Scene, Strength, has_whole, lead, likeness};
use crate::base::place::TextFile;
use crate::lang::java::words;
use crate::traces::trace::Sight;

/// A value that stands in more rows does not say which is meant.
const MAX_ROWS: usize = 2;
/// Above this, two texts may be one that was mistyped.
const LEAST_LIKENESS: f32 = 0.8;

struct SeedRow<'f> {
    line: u32,
    /// Strings without their quotes, and numbers.
    cells: Vec<&'f str>,
}

pub fn leads(scene: &Scene) -> Vec<DeclaredLead> {
    let (mut queries, mut parameters) = (String::new(), Vec::new());
    for sighting in scene.sightings {
        if let Sight::Sql { text, parameters: own } = &sighting.sight {
            queries += &(text.to_lowercase() + " ");
            parameters.extend(own.iter().map(|it| it.trim_matches(['"', '%'])));
        }
    }
    if queries.is_empty() {
        return Vec::new();
    }
    let mut wanted =
        Vec::from_iter(scene.check.split('"').skip(1).step_by(2).chain(scene.expected));
    wanted.extend(&parameters);
    let scripts = scripts(scene);
    let rows: Vec<_> = scripts
        .iter()
        .flat_map(|file| rows(file, &queries).into_iter().map(move |row| (file, row)))
        .collect();
    let is_mistyped = |cell: &str, other: &str| {
        cell.starts_with(char::is_alphabetic)
            && !cell.starts_with(other)
            && likeness(cell, other) > LEAST_LIKENESS
    };
    let (mut reported, mut mistyped) = (Vec::new(), Vec::new());
    for (file, SeedRow { line, cells }) in &rows {
        let is_asked_for = cells.iter().any(|it| parameters.contains(it));
        let is_count = |cell: &str| cell.len() <= 2 && cell.parse::<u8>().is_ok();
        if let Some(cell) = cells.iter().find(|it| scene.reports(it) && !is_count(it)) {
            let reason =
                format!("the test read this table, and the failure shows this row's {cell}");
            reported.push((is_asked_for, lead(Strength::Named, at(file, *line), reason)));
        }
        let pairs = cells.iter().flat_map(|cell| wanted.iter().map(move |other| (cell, other)));
        if let Some((cell, other)) = pairs.into_iter().find(|it| is_mistyped(it.0, it.1)) {
            let reason = format!("the test looks for {other}, and this row has {cell}");
            mistyped.push((is_asked_for, lead(Strength::Involved, at(file, *line), reason)));
        }
    }
    let mut leads = Vec::new();
    for mut found in [reported, mistyped] {
        if found.iter().any(|it| it.0) {
            found.retain(|it| it.0);
        }
        if found.len() <= MAX_ROWS {
            leads.extend(found.into_iter().map(|it| it.1));
        }
    }
    leads
}

/// Those that ran, where the recording shows that. A project often has one for each database.
fn scripts(scene: &Scene) -> Vec<Arc<TextFile>> {
    let squeezed = |text: &str| text.replace(|it: char| it.is_whitespace() || it == ';', "");
    let seen = scene.run.trace.sightings.iter().filter_map(|it| match &it.sight {
        Sight::Sql { text, parameters } if parameters.is_empty() && starts_insert(text) => {
            Some(squeezed(text))
        }
        _ => None,
    });
    let mut seen: Vec<_> = seen.collect();
    let mut all = resources(scene.run, &["sql"]);
    if seen.is_empty() {
        return all;
    }
    let mut texts: Vec<_> = all.iter().map(|it| squeezed(it.text.as_str())).collect();
    let mut ran = Vec::new();
    loop {
        let count = |text: &String| seen.iter().filter(|it| text.contains(*it)).count();
        let counts = texts.iter().map(count).enumerate().rev();
        let Some((best, 1..)) = counts.max_by_key(|it| it.1) else { return ran };
        let text = texts.remove(best);
        seen.retain(|it| !text.contains(it));
        ran.push(all.remove(best));
    }
}

fn starts_insert(text: &str) -> bool {
    words(text)
        .next()
        .is_some_and(|it| ["insert", "merge"].iter().any(|verb| it.eq_ignore_ascii_case(verb)))
}

/// The lines that fill a table which the `queries`, in lower case, name.
fn rows<'f>(file: &'f TextFile, queries: &str) -> Vec<SeedRow<'f>> {
    let (mut rows, mut is_queried) = (Vec::new(), false);
    for (line, text) in lines(file).filter(|it| !it.1.trim_start().starts_with("--")) {
        if starts_insert(text) {
            let head = text.split('(').next().unwrap_or_default().to_lowercase();
            let mut names = words(&head).skip_while(|it| *it != "into").skip(1);
            is_queried = names.any(|it| it != "values" && has_whole(queries, it));
        }
        if is_queried {
            rows.push(SeedRow { line, cells: cells(text) });
        }
        is_queried &= !text.trim_end().ends_with(';');
    }
    rows
}

fn cells(line: &str) -> Vec<&str> {
    let mut cells = Vec::new();
    for (index, part) in line.split('\'').enumerate() {
        if index % 2 == 1 {
            cells.extend(Some(part).filter(|it| !it.is_empty()));
        } else {
            let bare = part.split([',', '(', ')']).map(str::trim);
            cells.extend(bare.filter(|it| it.parse::<f64>().is_ok()));
        }
    }
    cells
}
