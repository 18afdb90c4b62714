//! The command that makes a report again.
//!
//! It carries the whole study as a here-document, so it needs no file but the data, is right for
//! a study that was never saved, and leaves the shell nothing to expand.

use anyhow::Result;
use toml::Value;
use toml_parser::lexer::{Token, TokenKind};
use toml_writer::{ToTomlValue, TomlStringBuilder};

use super::{Format, public_name};
use crate::study::{Origin, Study, file};
use crate::text;

/// The flag of `lacuna report` that reads the study from standard input.
pub(crate) const STUDY_FLAG: &str = "study-on-stdin";
/// The name that the command expects for data that came from no file.
pub(super) const STAND_IN: &str = "data.csv";

pub(super) fn command(study: &Study, format: Format) -> Result<String> {
    let mut study = study.clone();
    study.screen.clear();
    study.pinned.iter_mut().for_each(|pinned| pinned.name = public_name(&pinned.name));
    let data = study.require_data()?;
    let folder = data.path().and_then(|path| path.parent());
    let mut table = file::to_table(&study, folder)?;
    if let (Origin::Transient, Some(Value::Table(section))) = (data.origin(), table.get_mut("data"))
    {
        section.insert("path".to_owned(), STAND_IN.into());
    }
    // A PDF cannot be trusted to give back the characters that went into it.
    let body = escaped(&table.to_string(), format == Format::Latex);
    let mut end = "STUDY".to_owned();
    while body.lines().any(|line| line == end) {
        end.push('_');
    }
    let output = format!("reproduced.{}", format.extension());
    Ok(format!("lacuna report --{STUDY_FLAG} -o {output} <<'{end}'\n{body}{end}\n"))
}

/// The same TOML, in which every character that a page could not show as it is has been escaped. The
/// `toml` crate escapes only what TOML requires, and prefers literal strings, which can hold no escape.
fn escaped(toml: &str, is_ascii: bool) -> String {
    let basic = |token: Token| {
        let raw = &toml[token.span().start()..token.span().end()];
        match token.kind() {
            TokenKind::LiteralString => {
                TomlStringBuilder::new(&raw[1..raw.len() - 1]).as_basic().to_toml_value()
            }
            TokenKind::MlLiteralString => {
                let lines = &raw[3..raw.len() - 3];
                let lines = lines.strip_prefix('\n').unwrap_or(lines);
                TomlStringBuilder::new(lines).as_ml_basic().to_toml_value()
            }
            _ => raw.to_owned(),
        }
    };
    let escape = |c: char| match u32::from(c) {
        _ if c == '\n' || !text::is_hidden(c) && (c.is_ascii() || !is_ascii) => c.to_string(),
        code @ ..=0xFFFF => format!("\\u{code:04X}"),
        code => format!("\\U{code:08X}"),
    };
    let plain: String = toml_parser::Source::new(toml).lex().map(basic).collect();
    plain.chars().map(escape).collect()
}
