//! Carrying the comments of a study file over to the text that replaces it.

use std::collections::HashSet;

use anyhow::Result;
use toml_edit::{ArrayOfTables, Decor, DocumentMut, Item, Key, RawString, Table, TableLike, Value};
use toml_parser::lexer::TokenKind;

use crate::study::settings::Setting;
use crate::text;

/// Comments whose key or table the new text lacks. They go to its end.
pub(super) struct Stranded {
    pub was_beside: String,
    pub lines: Vec<String>,
}

/// `new`, with each comment of `old` at the key or table that it had.
pub(super) fn carried(old: &str, new: &str, mut stranded: Vec<Stranded>) -> Result<String> {
    let (old, mut new): (DocumentMut, DocumentMut) = (old.parse()?, new.parse()?);
    carry(old.as_table(), Some(new.as_table_mut()), "", &mut stranded);
    let mut closing = paragraphs(Some(old.trailing()));
    // They may be settings that are switched off, which must not come to stand in another table.
    let added = new.iter_mut().collect::<Vec<_>>().into_iter().rev();
    let added = added.take_while(|(key, item)| !old.contains_key(key) && !item.is_value());
    let first = added.last().and_then(|(_, item)| match item {
        Item::ArrayOfTables(tables) => tables.get_mut(0),
        item => item.as_table_mut(),
    });
    if let Some(table) = first {
        Around { above: std::mem::take(&mut closing), ..Around::default() }.head(table);
    }
    let mut written = new.to_string();
    let mut close = |heading: Option<String>, lines: Vec<String>| {
        if !lines.is_empty() {
            written.push('\n');
            written.extend(heading.iter().chain(&lines).map(|line| line_of(line)));
        }
    };
    close(None, closing);
    for Stranded { was_beside, lines } in stranded {
        close(Some(format!("# Was beside {was_beside}:")), lines);
    }
    // TOML has more places for a comment than are worth following, and none may lose one.
    let kept: HashSet<String> = comments_in(&written).into_iter().collect();
    let all = comments_in(&old.to_string());
    written.extend(all.iter().filter(|line| !kept.contains(*line)).map(|line| line_of(line)));
    Ok(written)
}

fn carry(
    old: &dyn TableLike,
    mut new: Option<&mut Table>,
    path: &str,
    stranded: &mut Vec<Stranded>,
) {
    for (name, item) in old.iter() {
        // A setting is saved under its first name.
        let saved_name =
            Setting::find(name).ok().filter(|_| path == "options").map_or(name, |it| it.name());
        let path = if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let mut around = Around::of(old.key(name), item);
        let entry = new.as_deref_mut().and_then(|table| table.get_key_value_mut(saved_name));
        match (entry, item.as_table_like()) {
            (Some((mut key, Item::Value(value))), None) => {
                match item.as_value().filter(|old| is_same(old, value)) {
                    Some(old) if !around.inside.is_empty() => *value = old.clone(),
                    _ => around.above.append(&mut around.inside),
                }
                key.leaf_decor_mut().set_prefix(around.prefix(""));
                value.decor_mut().set_suffix(around.suffix());
            }
            (Some((_, Item::Table(table))), Some(old)) => {
                around.head(table);
                carry(old, Some(table), &path, stranded);
            }
            (entry, Some(old)) if entry.is_none() => {
                stranded.push(around.stranded(format!("[{path}]")));
                carry(old, None, &path, stranded);
            }
            (entry, _) => match item.as_array_of_tables() {
                Some(tables) => {
                    let others = entry.and_then(|(_, item)| item.as_array_of_tables_mut());
                    carry_by_name(tables, others, &path, stranded);
                }
                None => {
                    let value = item.as_value().and_then(plain);
                    let value = value.map(|it| format!(" = {}", text::excerpt(&it.to_string())));
                    stranded.push(around.stranded(path + &value.unwrap_or_default()));
                }
            },
        }
    }
}

/// For pinned graphs, whose order may change.
fn carry_by_name(
    old: &ArrayOfTables,
    mut new: Option<&mut ArrayOfTables>,
    path: &str,
    stranded: &mut Vec<Stranded>,
) {
    fn name(table: &Table) -> &str {
        table.get("name").and_then(Item::as_str).unwrap_or_default()
    }
    for old in old {
        let mut table =
            new.as_mut().and_then(|all| all.iter_mut().find(|it| name(it) == name(old)));
        let around = Around::of_decor(old.decor());
        match &mut table {
            Some(table) => around.head(table),
            None => stranded.push(around.stranded(format!("[[{path}]] {}", name(old)))),
        }
        carry(old, table, path, stranded);
    }
}

/// The comments of one key and its value, or of one table's header.
#[derive(Default)]
struct Around {
    above: Vec<String>,
    /// Among the items of an array.
    inside: Vec<String>,
    beside: Option<String>,
}

impl Around {
    fn of(key: Option<&Key>, item: &Item) -> Self {
        match item {
            Item::Table(table) => Self::of_decor(table.decor()),
            Item::Value(value) => Self {
                above: paragraphs(key.and_then(|key| key.leaf_decor().prefix())),
                inside: match value {
                    Value::Array(_) => comments_in(&value.clone().decorated("", "").to_string()),
                    _ => Vec::new(),
                },
                beside: comments_in(raw(value.decor().suffix())).pop(),
            },
            Item::ArrayOfTables(_) | Item::None => Self::default(),
        }
    }

    fn of_decor(decor: &Decor) -> Self {
        let beside = comments_in(raw(decor.suffix())).pop();
        Self { above: paragraphs(decor.prefix()), inside: Vec::new(), beside }
    }

    fn prefix(&self, gap: &str) -> String {
        gap.to_owned() + &String::from_iter(self.above.iter().map(|line| line_of(line)))
    }

    fn suffix(&self) -> String {
        self.beside.as_ref().map(|comment| format!("  {comment}")).unwrap_or_default()
    }

    /// Puts them at the table's header, which it is given if it had none.
    fn head(&self, table: &mut Table) {
        if !self.above.is_empty() || self.beside.is_some() {
            table.set_implicit(false);
            *table.decor_mut() = Decor::new(self.prefix("\n"), self.suffix());
        }
    }

    fn stranded(self, was_beside: String) -> Stranded {
        Stranded {
            was_beside,
            lines: [self.above, self.inside, Vec::from_iter(self.beside)].concat(),
        }
    }
}

fn is_same(old: &Value, new: &Value) -> bool {
    plain(old) == plain(new)
}

/// The value apart from how it is written.
fn plain(value: &Value) -> Option<toml::Value> {
    value.clone().decorated("", "").to_string().parse().ok()
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

/// The lines between two items from the first comment on, blank ones included.
fn paragraphs(between: Option<&RawString>) -> Vec<String> {
    let lines = raw(between).trim_start().trim_end_matches([' ', '\t']).lines();
    lines.map(|line| line.trim().to_owned()).collect()
}

fn comments_in(toml: &str) -> Vec<String> {
    let tokens = toml_parser::Source::new(toml).lex().filter(|it| it.kind() == TokenKind::Comment);
    tokens.map(|it| toml[it.span().start()..it.span().end()].trim_end().to_owned()).collect()
}

/// A name, or a graph's comment, may hold control characters, which a TOML comment may not.
fn line_of(comment: &str) -> String {
    let is_barred = |c: char| c.is_ascii_control() && c != '\t';
    if comment.contains(is_barred) {
        format!("{}\n", text::visible(comment))
    } else {
        format!("{comment}\n")
    }
}
