//! An analysis as text, JSON and documents.

pub mod comparison;
pub mod describe;
pub mod document;
pub mod estimate;
pub mod export;
pub mod headline;
pub mod likelihood;
mod plain;
pub mod sensitivity;
pub mod simulation;
pub mod verdicts;
pub mod wording;

use serde_json::Value;

use crate::text;

/// One line of JSON, in which characters that would drive a terminal are escaped.
pub fn json_line(value: &Value) -> String {
    let escape = |c: char| {
        if text::is_hidden(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }
    };
    value.to_string().chars().map(escape).collect()
}

/// Adds the fields of one JSON object to another.
fn merge(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}

/// A whole count as an integer.
fn count_json(count: f64) -> Value {
    if count.fract() == 0.0 && count < 1e15 {
        Value::from(count as u64)
    } else {
        Value::from(count)
    }
}
