//! Results as text, JSON and documents. Each has a file that writes it as `blocks`, for any medium.

pub(crate) mod assumed;
pub(crate) mod blocks;
pub(crate) mod comparison;
pub(crate) mod describe;
pub(crate) mod design;
pub(crate) mod diagnostics;
pub(crate) mod differences;
pub mod document;
pub(crate) mod edge_tests;
mod effect;
pub(crate) mod estimate;
pub(crate) mod export;
pub(crate) mod follow_up;
pub(crate) mod grid;
pub(crate) mod headline;
pub(crate) mod likelihood;
pub(crate) mod odds_ratios;
pub(crate) mod ratio;
pub(crate) mod sensitivity;
pub(crate) mod simulation;
pub(crate) mod ticks;
pub(crate) mod trial;
pub(crate) mod verdicts;
pub(crate) mod wording;
pub(crate) mod worlds;

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::study::Study;
use crate::{files, text};

/// One line of JSON, in which characters that would drive a terminal are escaped.
pub(crate) fn json_line(value: &Value) -> String {
    let escape = |c: char| {
        if text::is_hidden(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }
    };
    value.to_string().chars().map(escape).collect()
}

/// One object with the fields of all, where a later value replaces an earlier one.
fn merged<const N: usize>(objects: [Value; N]) -> Value {
    let fields = |value| if let Value::Object(fields) = value { Some(fields) } else { None };
    objects.into_iter().filter_map(fields).flatten().collect()
}

/// A whole count as an integer.
fn count_json(count: f64) -> Value {
    let is_whole = count.fract() == 0.0 && count < 1e15;
    if is_whole { Value::from(count as u64) } else { Value::from(count) }
}

/// Each key with its values, in the order in which the keys first come.
pub(crate) fn grouped<K: PartialEq, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

fn ensure_not_data(study: &Study, output: &Path) -> Result<()> {
    files::ensure_not_input(output, study.data.iter().filter_map(|data| data.path()))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
