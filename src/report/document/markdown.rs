//! A document as GitHub-flavoured Markdown. It is one plain file, so tables stand in for figures.

use unicode_width::UnicodeWidthStr;

use super::model::{Block, Document, Table};
use crate::text::visible;

pub(super) fn render(document: &Document) -> String {
    let mut parts = vec![format!("# {}", escape(&document.title)), escape(&document.subtitle)];
    parts.extend(document.blocks.iter().filter_map(|block| {
        Some(match block {
            Block::Section(title) => format!("## {title}"),
            Block::Paragraph(words) => escape(words),
            Block::Labelled(label, words) => format!("**{}** {}", escape(label), escape(words)),
            Block::List(items) => items
                .iter()
                .map(|item| format!("- {}", escape(item)))
                .collect::<Vec<_>>()
                .join("\n"),
            Block::Table(found) => table(found),
            Block::Figure(figure) => table(figure.table.as_ref()?),
            Block::Formula(formula) => fenced("text", formula.text.iter().map(String::as_str)),
            Block::Code(code) => fenced("sh", code.lines()),
        })
    }));
    parts.join("\n\n") + "\n"
}

fn fenced<'a>(language: &str, lines: impl Iterator<Item = &'a str>) -> String {
    let body: String = lines.map(|line| format!("{}\n", visible(line))).collect();
    let longest_run = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{body}{fence}")
}

fn table(table: &Table) -> String {
    let shown = table.shown();
    let header: Vec<String> = shown.columns.iter().map(|column| escape(column.title)).collect();
    let rows: Vec<Vec<String>> =
        shown.rows.iter().map(|row| row.iter().map(|cell| escape(cell)).collect()).collect();
    let widest = |j: usize| rows.iter().chain([&header]).map(|row| row[j].width()).max();
    let widths: Vec<usize> =
        (0..header.len()).map(|j| widest(j).unwrap_or(0).clamp(3, 40)).collect();
    let line = |cells: &Vec<String>| {
        let cells = cells.iter().zip(&widths).zip(&shown.columns).map(|((cell, width), column)| {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if column.is_numeric {
                format!("| {padding}{cell} ")
            } else {
                format!("| {cell}{padding} ")
            }
        });
        format!("\n{}|", cells.collect::<String>())
    };
    let rule = widths
        .iter()
        .zip(&shown.columns)
        .map(|(width, column)| "-".repeat(width - 1) + if column.is_numeric { ":" } else { "-" });
    let body: String = [&header, &rule.collect()].into_iter().chain(&rows).map(line).collect();
    format!("{}\n{body}", escape(&shown.caption))
}

/// Covers CommonMark, GitHub's extensions and Pandoc's.
fn escape(text: &str) -> String {
    let chars: Vec<char> = visible(text.trim_matches(' ')).chars().collect();
    let digits = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let is_letter = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '#' | '~' | '^' | '$' | '@' | '{' | '}' => true,
            '_' => !(at > 0 && is_letter(at - 1) && is_letter(at + 1)),
            '-' | '+' | '=' => at == 0,
            ':' => at == 0 || chars.get(at + 1) == Some(&'/'),
            '.' | ')' => at == digits && !is_letter(at + 1),
            _ => false,
        };
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            _ if is_markup => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
