//! The command that makes a report again.
//!
//! It carries the whole study as a here-document, so it needs no file but the data, is right for
//! a study that was never saved, and leaves the shell nothing to expand.

use anyhow::Result;
use toml::{Table, Value};

use super::{Format, public_name};
use crate::study::{Origin, Study, file};
use crate::text;

/// The flag of `lacuna report` that reads the study from standard input.
pub const STUDY_FLAG: &str = "study-on-stdin";
/// The name that the command expects for data that came from no file.
pub(super) const STAND_IN: &str = "data.csv";

pub(super) fn command(study: &Study, format: Format) -> Result<String> {
    let mut study = study.clone();
    study.screen.clear();
    study.pinned.iter_mut().for_each(|pinned| pinned.name = public_name(&pinned.name));
    let data = study.require_data()?;
    let folder = data.path().and_then(|path| path.parent());
    let mut table: Table = file::to_text(&study, folder)?.parse()?;
    if let (Origin::Transient, Some(Value::Table(section))) = (data.origin(), table.get_mut("data"))
    {
        section.insert("path".to_owned(), STAND_IN.into());
    }
    // A PDF cannot be trusted to give back the characters that went into it.
    let body = Spelling { is_ascii: format == Format::Latex }.document(&table);
    let mut end = "STUDY".to_owned();
    while body.lines().any(|line| line == end) {
        end.push('_');
    }
    let output = format!("reproduced.{}", format.extension());
    Ok(format!("lacuna report --{STUDY_FLAG} -o {output} <<'{end}'\n{body}{end}\n"))
}

/// TOML in which every character that a page could not show as it is has been escaped.
struct Spelling {
    is_ascii: bool,
}

impl Spelling {
    fn document(&self, table: &Table) -> String {
        let (mut top, mut sections) = (String::new(), String::new());
        let lines = |table: &Table| self.pairs(table).map(|pair| pair + "\n").collect::<String>();
        for (key, value) in table {
            match value {
                Value::Table(section) => sections += &format!("[{key}]\n{}", lines(section)),
                Value::Array(items) if items.iter().all(Value::is_table) => {
                    let items = items.iter().filter_map(Value::as_table);
                    sections.extend(items.map(|item| format!("[[{key}]]\n{}", lines(item))));
                }
                value => top += &format!("{key} = {}\n", self.value(value)),
            }
        }
        top + &sections
    }

    fn pairs(&self, table: &Table) -> impl Iterator<Item = String> {
        let has_content = |(_, value): &(_, &Value)| !value.as_table().is_some_and(Table::is_empty);
        table.iter().filter(has_content).map(|(key, value)| {
            let is_bare = !key.is_empty()
                && key.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
            format!(
                "{} = {}",
                if is_bare { key.clone() } else { self.string(key, false) },
                self.value(value)
            )
        })
    }

    fn value(&self, value: &Value) -> String {
        match value {
            Value::String(text) => self.string(text, text.ends_with('\n')),
            Value::Array(items) => {
                format!(
                    "[{}]",
                    items.iter().map(|item| self.value(item)).collect::<Vec<_>>().join(", ")
                )
            }
            Value::Table(table) => {
                format!("{{ {} }}", self.pairs(table).collect::<Vec<_>>().join(", "))
            }
            other => other.to_string(),
        }
    }

    fn string(&self, text: &str, has_lines: bool) -> String {
        let (mut escaped, mut last) = (String::new(), '\n');
        for c in text.chars() {
            match c {
                '\n' if has_lines => escaped.push(c),
                '"' if has_lines && last != '"' => escaped.push(c),
                '"' | '\\' => escaped.extend(['\\', c]),
                _ if text::is_hidden(c) || (self.is_ascii && !c.is_ascii()) => {
                    let code = u32::from(c);
                    escaped += &if code > 0xFFFF {
                        format!("\\U{code:08X}")
                    } else {
                        format!("\\u{code:04X}")
                    };
                }
                _ => escaped.push(c),
            }
            last = c;
        }
        if has_lines { format!("\"\"\"\n{escaped}\"\"\"") } else { format!("\"{escaped}\"") }
    }
}
