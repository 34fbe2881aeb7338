//! Keeps an answer small: long lists are cut, and their rest waits for the tool `more`.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;

use crate::base::display::shorten;

/// What the JSON of an answer should fit into.
pub const MAX_BYTES: usize = 5000;
/// The longest that a list and a string may be. The first pair that fits is taken.
const LIMITS: [(usize, usize); 6] =
    [(50, 1000), (20, 1000), (10, 500), (5, 500), (3, 300), (1, 200)];
const MAX_KEPT_LISTS: usize = 200;

#[derive(Default)]
pub struct Pages(Mutex<KeptLists>);

#[derive(Default)]
struct KeptLists {
    /// The number of the first in `lists`.
    first: usize,
    lists: VecDeque<Arc<[Value]>>,
}

/// The end of a list, which an answer leaves out.
#[derive(Serialize)]
pub struct ListRest {
    /// Such as `cause.changes`.
    pub list: String,
    pub count: usize,
    pub cursor: String,
}

impl Pages {
    pub fn fit(&self, answer: Value) -> (Value, Vec<ListRest>) {
        let mut smallest = Default::default();
        for limits in LIMITS {
            let (mut short, mut rests) = (answer.clone(), Vec::new());
            cut(&mut short, "", limits, &mut rests);
            smallest = (short, rests);
            if smallest.0.to_string().len() <= MAX_BYTES {
                break;
            }
        }
        let (short, rests) = smallest;
        let omitted = |(list, rest): (String, Vec<Value>)| ListRest {
            list,
            count: rest.len(),
            cursor: self.keep(rest),
        };
        (short, rests.into_iter().map(omitted).collect())
    }

    pub fn rest(&self, cursor: &str) -> Result<Arc<[Value]>> {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = cursor.parse().ok().and_then(|it: usize| it.checked_sub(kept.first));
        let list = index.and_then(|it| kept.lists.get(it)).cloned();
        list.with_context(|| format!("`cursor`: no recent answer has given `{cursor}`"))
    }

    fn keep(&self, list: Vec<Value>) -> String {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.lists.len() == MAX_KEPT_LISTS {
            kept.lists.pop_front();
            kept.first += 1;
        }
        kept.lists.push_back(list.into());
        (kept.first + kept.lists.len() - 1).to_string()
    }
}

/// It recurses only as deep as our own answers are nested.
fn cut(
    value: &mut Value,
    name: &str,
    limits @ (max_items, max_chars): (usize, usize),
    rests: &mut Vec<(String, Vec<Value>)>,
) {
    match value {
        Value::String(text) => *text = shorten(text, max_chars),
        Value::Array(items) => {
            if items.len() > max_items {
                rests.push((name.into(), items.split_off(max_items)));
            }
            for (index, item) in items.iter_mut().enumerate() {
                cut(item, &format!("{name}[{index}]"), limits, rests);
            }
        }
        Value::Object(keys) => {
            let dot = if name.is_empty() { "" } else { "." };
            for (key, value) in keys {
                cut(value, &format!("{name}{dot}{key}"), limits, rests);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_pages_of_a_list_are_small_and_make_it_whole() {
        let all: Vec<Value> = (0..300).map(|it| json!(format!("{it:0>190}"))).collect();
        let (pages, mut seen) = (Pages::default(), Vec::new());
        let mut left = all.clone();
        loop {
            let (page, omitted) = pages.fit(json!({"cause": {"changes": left}}));
            assert!(page.to_string().len() <= MAX_BYTES);
            seen.extend(page["cause"]["changes"].as_array().unwrap().clone());
            let [ListRest { list, count, cursor }] = &omitted[..] else { break };
            assert_eq!((list.as_str(), *count), ("cause.changes", all.len() - seen.len()));
            left = pages.rest(cursor).unwrap().to_vec();
        }
        assert_eq!(seen, all);
    }

    #[test]
    fn an_old_cursor_never_names_a_newer_list() {
        let pages = Pages::default();
        let cursors = Vec::from_iter((0..=MAX_KEPT_LISTS).map(|it| pages.keep(vec![it.into()])));
        assert!(pages.rest(&cursors[0]).is_err());
        assert_eq!(pages.rest(&cursors[1]).unwrap()[0], 1);
    }
}
