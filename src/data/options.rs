//! What the user has said about how to read a file. Whatever is unset is worked out from the file.

use crate::choice::choices;
use std::collections::BTreeMap;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::derive::Definition;
use crate::notice::ColumnSetting;
use crate::text::unquoted;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ReadOptions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delimiter: Option<char>,
    /// `.` or `,`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<char>,
    /// A label such as `windows-1252`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// The line that holds the column names, from 1; 0 when there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_row: Option<usize>,
    /// A worksheet's name, or its number from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub empty_rows: Option<EmptyRows>,
    /// The two columns of a long file: whose row each is, and of which visit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visit: Option<String>,
    /// Computed columns, such as `bmi = wt / ht^2`, each of which may read those before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub derive: Vec<String>,
    /// Whether 5.397605e-79 is a zero that was misread from a SAS transport file.
    #[serde(rename = "sas-zeros", skip_serializing_if = "Option::is_none")]
    pub sas_zeros: Option<bool>,
    /// More codes for a missing value, in every column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// Codes that look missing but are real values, in every column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub columns: BTreeMap<String, ColumnOptions>,
    #[serde(skip)]
    pub remembered: Remembered,
}

/// The column settings that were made for earlier data. One that no longer applies gives a warning,
/// where one just typed is an error. It changes no value that is read, so all are equal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Remembered(BTreeMap<String, ColumnOptions>);

impl PartialEq for Remembered {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Remembered {}

impl Remembered {
    pub(super) fn column(&self, name: &str) -> Option<&ColumnOptions> {
        self.0.get(name)
    }
}

/// Options for one column. They win over those for every column.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ColumnOptions {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<String>,
    /// The level that the others are compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
}

impl ColumnOptions {
    pub(crate) fn settings(&self) -> Vec<ColumnSetting> {
        let kind = self.kind.map(|kind| match kind {
            Kind::Numeric => ColumnSetting::Numeric,
            Kind::Categorical => ColumnSetting::Categorical,
        });
        let some = |codes: &[String]| (!codes.is_empty()).then(|| codes.to_vec());
        let missing = some(&self.missing).map(ColumnSetting::Missing);
        let keep = some(&self.keep).map(ColumnSetting::Keep);
        let reference = self.reference.clone().map(ColumnSetting::Reference);
        [kind, missing, keep, reference].into_iter().flatten().collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Numeric,
    Categorical,
}

choices! {
    /// Whether a row of empty cells is a subject with every value missing, or only spacing.
    EmptyRows, "a way to treat empty rows":
    Keep = "keep",
    Skip = "skip",
}

impl ReadOptions {
    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// The same options, for data that may have changed since they were set.
    pub(crate) fn remember(self) -> Self {
        Self { remembered: Remembered(self.columns.clone()), ..self }
    }

    /// What is said of the values, without what is said of one file's layout.
    pub(crate) fn without_layout(self) -> Self {
        let Self { missing, keep, columns, remembered, .. } = self;
        Self { missing, keep, columns, remembered, ..Self::default() }
    }

    pub(crate) fn column_mut(&mut self, name: &str) -> &mut ColumnOptions {
        self.columns.entry(name.to_owned()).or_default()
    }

    /// Takes `-99,999` or `income=-99`. Double quotes protect a comma or an equals sign.
    pub(crate) fn add_missing(&mut self, argument: &str) -> Result<()> {
        let (column, codes) = split_codes(argument)?;
        let (missing, keep) = self.code_lists(column.as_deref());
        move_codes(&codes, keep, missing);
        Ok(())
    }

    /// Declares codes real, in the forms of [`ReadOptions::add_missing`].
    pub(crate) fn add_keep(&mut self, argument: &str) -> Result<()> {
        let (column, codes) = split_codes(argument)?;
        let (missing, keep) = self.code_lists(column.as_deref());
        move_codes(&codes, missing, keep);
        Ok(())
    }

    /// Takes `bmi = wt / ht^2`, in place of any earlier definition of that name.
    pub(crate) fn add_derived(&mut self, argument: &str) -> Result<()> {
        let name = Definition::parse(argument)?.name;
        self.derive.retain(|known| !Definition::parse(known).is_ok_and(|it| it.name == name));
        self.derive.push(argument.to_owned());
        Ok(())
    }

    /// Whether the two give tables with the same rows and columns.
    pub(crate) fn has_shape_of(&self, other: &Self) -> bool {
        (&self.subject, &self.visit, &self.derive) == (&other.subject, &other.visit, &other.derive)
    }

    pub(crate) fn set_kind(&mut self, column: &str, kind: Kind) {
        self.column_mut(column).kind = Some(kind);
    }

    /// Takes `arm=placebo`.
    pub(crate) fn set_reference(&mut self, argument: &str) -> Result<()> {
        let (column, level) = split_column(argument);
        let column = column.ok_or_else(|| {
            anyhow!("write the reference level as column=level, not `{argument}`")
        })?;
        self.column_mut(&column).reference = Some(unquoted(level).to_owned());
        Ok(())
    }

    /// Takes one character, or `tab`, `\t`, `comma`, `semicolon` or `space`.
    pub(crate) fn set_delimiter(&mut self, argument: &str) -> Result<()> {
        self.delimiter = Some(match argument {
            "tab" | "\\t" => '\t',
            "comma" => ',',
            "semicolon" => ';',
            "space" => ' ',
            _ => argument.parse().map_err(|_| {
                anyhow!("the delimiter must be one character or `tab`, not `{argument}`")
            })?,
        });
        Ok(())
    }

    /// One column's options, with the codes for every column merged in.
    pub(super) fn for_column(&self, name: &str) -> ColumnOptions {
        let own = self.columns.get(name).cloned().unwrap_or_default();
        let (mut missing, mut keep) = (self.missing.clone(), self.keep.clone());
        move_codes(&own.missing, &mut keep, &mut missing);
        move_codes(&own.keep, &mut missing, &mut keep);
        ColumnOptions { missing, keep, ..own }
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Some(mark) = self.decimal {
            ensure!(matches!(mark, '.' | ','), "the decimal mark must be . or , and not {mark}");
        }
        if let Some(delimiter) = self.delimiter {
            ensure!(
                delimiter == '\t'
                    || delimiter == ' '
                    || (delimiter.is_ascii_punctuation() && !"\".-+".contains(delimiter)),
                "{delimiter:?} cannot be the delimiter; use a comma, semicolon, tab, space or bar"
            );
        }
        Ok(())
    }

    fn code_lists(&mut self, column: Option<&str>) -> (&mut Vec<String>, &mut Vec<String>) {
        match column {
            None => (&mut self.missing, &mut self.keep),
            Some(name) => {
                let column = self.column_mut(name);
                (&mut column.missing, &mut column.keep)
            }
        }
    }
}

/// These codes of one column, as [`ReadOptions::add_missing`] reads them.
pub(crate) fn code_argument(column: &str, codes: &[String]) -> String {
    let protect = |word: &str| match word.contains([',', '=']) {
        true => format!("\"{word}\""),
        false => word.to_owned(),
    };
    let codes: Vec<String> = codes.iter().map(|code| protect(code)).collect();
    format!("{}={}", protect(column), codes.join(","))
}

fn move_codes(codes: &[String], from: &mut Vec<String>, to: &mut Vec<String>) {
    from.retain(|code| !codes.contains(code));
    for code in codes {
        if !to.contains(code) {
            to.push(code.clone());
        }
    }
}

fn split_codes(argument: &str) -> Result<(Option<String>, Vec<String>)> {
    let (column, list) = split_column(argument);
    let codes: Vec<String> = list
        .split(outside_quotes(','))
        .map(|code| unquoted(code).to_owned())
        .filter(|code| !code.is_empty())
        .collect();
    ensure!(!codes.is_empty(), "`{argument}` names no code; write -99,999 or income=-99");
    Ok((column, codes))
}

fn split_column(argument: &str) -> (Option<String>, &str) {
    match argument.split_once(outside_quotes('=')) {
        Some((column, rest)) => (Some(unquoted(column).to_owned()), rest),
        None => (None, argument),
    }
}

fn outside_quotes(separator: char) -> impl FnMut(char) -> bool {
    let mut quoted = false;
    move |c| {
        quoted ^= c == '"' || c == '`';
        c == separator && !quoted
    }
}
