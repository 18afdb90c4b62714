//! A document as GitHub-flavoured Markdown. It is one plain file, so tables stand in for figures.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::writer::{Document, printed, rows};
use crate::report::blocks::{Block, ResultTable};
use crate::text::visible;

pub(super) fn render(document: &Document) -> String {
    let mut parts = vec![format!("# {}", escape(&document.title)), escape(&document.subtitle)];
    parts.extend(document.blocks.iter().filter_map(|block| {
        Some(match block {
            Block::Heading(title) => format!("## {}", escape(title)),
            Block::Paragraph(_, words) => escape(words),
            Block::Labelled(_, label, words) => format!("**{}** {}", escape(label), escape(words)),
            Block::List(_, items) => {
                items.iter().map(|item| format!("- {}", escape(item))).join("\n")
            }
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

fn table(table: &ResultTable) -> String {
    let (caption, mut columns) = printed(table);
    for column in &mut columns {
        let cells = Vec::from_iter(column.lines.iter().map(|cell| escape(cell)));
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0).clamp(3, 40);
        let padded = |cell: String| {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if column.is_numeric { padding + &cell } else { cell + &padding }
        };
        column.lines = cells.into_iter().map(padded).collect();
        column.lines.insert(1, "-".repeat(width - 1) + if column.is_numeric { ":" } else { "-" });
    }
    let rows = rows(&columns, |line, column| column.lines[line].clone());
    let body: String = rows.iter().map(|cells| format!("\n| {} |", cells.join(" | "))).collect();
    format!("{}\n{body}", escape(&caption))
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
