//! Settings as the keys of a study file.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::{Group, SETTINGS, Setting, Takes};
use crate::study::Study;

/// The file's table that holds a setting.
fn home(setting: &Setting) -> &'static [&'static str] {
    match setting.group {
        Group::Question | Group::Design => &["question"],
        Group::Graph | Group::Estimation => &["options"],
        Group::Search => &["options", "search"],
        Group::Sensitivity => &["options", "sensitivity"],
        Group::Reading => &["data", "read"],
    }
}

/// One table of the file. Estimation's defaults are written too, since they decide numbers.
pub(crate) fn write(study: &Study, name: &str) -> Table {
    let (mut table, usual) = (Table::new(), Study::default());
    for setting in SETTINGS.iter().filter(|setting| home(setting)[0] == name) {
        let is_news =
            setting.group == Group::Estimation || setting.get(study) != setting.get(&usual);
        let Some(value) = setting.get(study).filter(|_| is_news) else { continue };
        let own = match home(setting) {
            [_, inner] => table.entry(*inner).or_insert_with(|| Table::new().into()).as_table_mut(),
            _ => Some(&mut table),
        };
        own.into_iter()
            .for_each(|own| _ = own.insert(setting.name().to_owned(), Value::clone(&value)));
    }
    table
}

/// A setting, where its key is, and a value as it would be typed.
type Key = (&'static Setting, Range<usize>, String);

/// The settings under `question` and `options`, in the order in which they apply.
pub(crate) fn read(text: &str, place: impl Fn(Range<usize>) -> String) -> Result<Vec<Key>> {
    let (document, mut keys) = (DeTable::parse(text)?, Vec::new());
    let section = |name| Some((vec![name], document.get_ref().get(name)?.get_ref().as_table()?));
    let mut tables: Vec<_> = ["question", "options"].into_iter().filter_map(section).collect();
    while let Some((path, table)) = tables.pop() {
        for (key, value) in table {
            let inner = [&path[..], &[key.get_ref().as_ref()]].concat();
            match value.get_ref().as_table().filter(|_| SETTINGS.iter().any(|it| home(it) == inner))
            {
                Some(table) => tables.push((inner, table)),
                None => {
                    let (setting, values) = entry(&path, key.get_ref(), value.get_ref())
                        .with_context(|| place(key.span()))?;
                    keys.extend(values.into_iter().map(|value| (setting, key.span(), value)));
                }
            }
        }
    }
    keys.sort_by_key(|key| SETTINGS.iter().position(|setting| std::ptr::eq(setting, key.0)));
    if let Some((second, span, _)) =
        keys.iter().filter(|it| matches!(it.0.takes, Takes::Question)).nth(1)
    {
        bail!("{}: {} would be a second question", place(span.clone()), second.name());
    }
    Ok(keys)
}

fn entry(path: &[&str], key: &str, value: &DeValue) -> Result<(&'static Setting, Vec<String>)> {
    let setting = Setting::find(key)?;
    ensure!(home(setting) == path, "{key} belongs under [{}]", home(setting).join("."));
    let typed = |value: &DeValue| match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => {
            Ok(i64::from_str_radix(number.as_str(), number.radix())?.to_string())
        }
        DeValue::Float(number) => Ok(number.as_str().to_owned()),
        DeValue::Boolean(is_on) => Ok(is_on.to_string()),
        other => bail!("{key} cannot hold this {}", other.type_str()),
    };
    let Some(items) = value.as_array() else { return Ok((setting, vec![typed(value)?])) };
    let items = items.iter().map(|item| typed(item.get_ref())).collect::<Result<Vec<_>>>()?;
    ensure!(setting.takes.adds() || !items.is_empty(), "{key} is empty");
    Ok((setting, if setting.takes.adds() { items } else { vec![items.join(",")] }))
}
