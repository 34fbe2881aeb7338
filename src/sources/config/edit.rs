//! Changes the text of a `jglean.toml`, and keeps its comments and layout.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table};

use super::{Config, FILE_NAME};
use crate::base::text::Text;
use crate::lang::java::LiteralValue;
use crate::sources::literals::line;

/// The text with `value` dropped for `class`. An empty text stands for no file yet.
pub fn drop_value(toml: &str, class: &str, value: &LiteralValue) -> Result<String> {
    set_dropped(toml, class, value, true)
}

/// The text with `value` no longer dropped for `class`. Other classes stay as they are.
pub fn restore_value(toml: &str, class: &str, value: &LiteralValue) -> Result<String> {
    set_dropped(toml, class, value, false)
}

fn set_dropped(toml: &str, class: &str, value: &LiteralValue, dropped: bool) -> Result<String> {
    let is_done = |toml: String| -> Result<bool> {
        let config = Config::parse(&Text::new(toml), Path::new(FILE_NAME))?;
        Ok(config.curation(class, None).drop.contains(value) == dropped)
    };
    if is_done(toml.to_owned())? {
        return Ok(toml.to_owned());
    }
    let (undo, list) = if dropped { ("add", "drop") } else { ("drop", "add") };
    let mut document: DocumentMut = toml.parse()?;
    remove(&mut document, class, undo, value);
    if !is_done(document.to_string())? {
        let list = list_of(&mut document, class, list).context("expected a list of strings")?;
        append(list, line::spell(value));
    }
    let edited = document.to_string().replace("\r\n", "\n");
    Ok(if toml.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
}

fn remove(document: &mut DocumentMut, class: &str, list: &str, value: &LiteralValue) -> Option<()> {
    let table = document.as_table_mut().get_mut("classes")?.as_table_like_mut()?.get_mut(class)?;
    let list = table.as_table_like_mut()?.get_mut(list)?.as_array_mut()?;
    let read = |item: &toml_edit::Value| line::read_line(item.as_str()?.trim()).ok()?;
    loop {
        let index = list.iter().position(|item| read(item).as_ref() == Some(value))?;
        // The comment at the end of a line is stored before the next item, so hand it on.
        let before = prefix(&list.remove(index)).to_owned();
        let kept = before.rfind('\n').map_or("", |end| &before[..end]);
        let join = |after: &str| match after.find('\n') {
            Some(_) if after.trim_start_matches(' ').starts_with('#') && kept.contains('#') => {
                format!("{before}{}", after.trim_start())
            }
            Some(_) => format!("{kept}{after}"),
            None => before.clone(),
        };
        if let Some(next) = list.get_mut(index) {
            let joined = join(prefix(next));
            next.decor_mut().set_prefix(joined);
        } else if before.contains('\n') {
            list.set_trailing(join(list.trailing().as_str().unwrap_or_default()));
        }
    }
}

/// In a list with one item on each line, the new one gets a line too.
fn append(list: &mut Array, line: String) {
    let trailing = list.trailing().as_str().unwrap_or_default().to_owned();
    let Some((comments, margin)) = trailing.rsplit_once('\n') else { return list.push(line) };
    let indent = list.iter().last().and_then(|last| Some(prefix(last).rsplit_once('\n')?.1));
    let before = format!("{comments}\n{}", indent.unwrap_or("    "));
    list.push_formatted(toml_edit::Value::from(line).decorated(before, ""));
    list.set_trailing(format!("\n{margin}"));
    list.set_trailing_comma(true);
}

fn prefix(item: &toml_edit::Value) -> &str {
    item.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default()
}

fn list_of<'a>(document: &'a mut DocumentMut, class: &str, list: &str) -> Option<&'a mut Array> {
    let table = || {
        let mut table = Table::new();
        table.set_implicit(true);
        Item::Table(table)
    };
    let classes = document.entry("classes").or_insert_with(table).as_table_like_mut()?;
    if !classes.contains_key(class) {
        classes.insert(class, table());
    }
    let mut empty = Array::new();
    empty.set_trailing("\n");
    let rule = classes.get_mut(class)?.as_table_like_mut()?;
    rule.entry(list).or_insert(toml_edit::value(empty)).as_array_mut()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn dropping_starts_a_file_and_restoring_undoes_it() {
        let first = drop_value("", "demo.Gate", &LiteralValue::string("it's")).unwrap();
        let second = drop_value(&first, "demo.Gate", &LiteralValue::Int(7)).unwrap();
        expect![[r#"
            [classes."demo.Gate"]
            drop = [
                """String:"it's"""",
                "int:7",
            ]
        "#]]
        .assert_eq(&second);
        assert_eq!(restore_value(&second, "demo.Gate", &LiteralValue::Int(7)).unwrap(), first);
    }

    #[test]
    fn comments_and_line_ends_survive() {
        let toml = "# ours\n[classes.\"demo.Gate\"] # the gate\ndrop = [\n  'int:7', # dull\n  \
                    'int:8', # slow\n  'int:9', # last\n]\n";
        let restored =
            restore_value(&toml.replace('\n', "\r\n"), "demo.Gate", &LiteralValue::Int(8));
        let edited = drop_value(&restored.unwrap(), "demo.Gate", &LiteralValue::Char(65)).unwrap();
        assert_eq!(edited.matches('\n').count(), edited.matches("\r\n").count());
        expect![[r##"
            # ours
            [classes."demo.Gate"] # the gate
            drop = [
              'int:7', # dull
              # slow
              'int:9', # last
              "char:0041",
            ]
        "##]]
        .assert_eq(&edited.replace('\r', ""));
    }

    #[test]
    fn one_class_takes_back_what_a_glob_drops() {
        let toml = "[classes.\"demo.*\"]\ndrop = ['int:7']\n";
        let restored = restore_value(toml, "demo.Gate", &LiteralValue::Int(7)).unwrap();
        let config = Config::parse(&Text::new(restored), Path::new(FILE_NAME)).unwrap();
        assert!(config.curation("demo.Gate", None).drop.is_empty());
        assert!(config.curation("demo.Door", None).drop.contains(&LiteralValue::Int(7)));
    }
}
