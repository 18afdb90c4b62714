//! A document as one HTML page that runs no script and fetches nothing.

use itertools::Itertools;

use super::escape::html as escape;
use super::writer::{Document, printed, rows};
use super::{figure, html_formula};
use crate::report::blocks::{Block, ResultTable};

const STYLE: &str = include_str!("../../../assets/report.css");
const LONGEST_WORD: usize = 20;

pub(super) fn render(document: &Document) -> String {
    let (mut body, mut contents) = (String::new(), String::new());
    let (mut sections, mut tables, mut figures) = (0, 0, 0);
    for block in &document.blocks {
        body += &match block {
            Block::Heading(title) => {
                sections += 1;
                let title = escape(title);
                contents += &format!("<a href=\"#s{sections}\">{title}</a> ");
                format!("<h2 id=\"s{sections}\"><span>{sections}</span> {title}</h2>")
            }
            Block::Paragraph(_, words) => format!("<p>{}</p>", escape(words)),
            Block::Labelled(_, label, words) => {
                format!("<p><b>{}</b> {}</p>", escape(label), escape(words))
            }
            Block::List(_, items) => {
                let items = items.iter().map(|item| format!("<li>{}</li>\n", escape(item)));
                format!("<ul>\n{}</ul>", items.collect::<String>())
            }
            Block::Table(found) => {
                tables += 1;
                table(found, tables)
            }
            Block::Figure(found) => {
                figures += 1;
                format!(
                    "<figure>\n{}<figcaption><b>Figure {figures}.</b> {}</figcaption></figure>",
                    figure::svg(&found.drawing, &found.caption),
                    escape(&found.caption)
                )
            }
            Block::Formula(formula) => {
                let lines = formula.latex.iter().zip(&formula.text).map(|(latex, text)| {
                    let line = html_formula::typeset(latex).unwrap_or_else(|| escape(text));
                    format!("<p>{line}</p>\n")
                });
                format!("<div class=\"formula\">\n{}</div>", lines.collect::<String>())
            }
            Block::Code(code) => {
                format!("<pre>{}</pre>", code.lines().map(|l| escape(l) + "\n").collect::<String>())
            }
        };
        body.push('\n');
    }
    let (title, subtitle) = (escape(&document.title), escape(&document.subtitle));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <header><h1>{title}</h1>\n<p>{subtitle}</p>\n<nav>{contents}</nav></header>\n\
         <main>\n{body}</main>\n</body>\n</html>\n"
    )
}

fn table(table: &ResultTable, number: usize) -> String {
    let (caption, columns) = printed(table);
    let rows = rows(&columns, |line, column| {
        let tag = if line == 0 { "th" } else { "td" };
        let class = if column.is_numeric { " class=\"number\"" } else { "" };
        format!("<{tag}{class}>{}</{tag}>", breakable(&column.lines[line]))
    });
    let rows = Vec::from_iter(rows.iter().map(|cells| format!("<tr>{}</tr>\n", cells.concat())));
    let (caption, head, body) = (escape(&caption), &rows[0], rows[1..].concat());
    format!(
        "<div class=\"table\"><table>\n<caption><b>Table {number}.</b> {caption}</caption>\n\
         <thead>{head}</thead>\n<tbody>\n{body}</tbody></table></div>"
    )
}

/// Escaped, and free to wrap inside a long name, which would else push columns off a printed page.
fn breakable(text: &str) -> String {
    let word = |word: &str| {
        let chars: Vec<char> = word.chars().collect();
        chars.chunks(LONGEST_WORD).map(|piece| escape(&String::from_iter(piece))).join("<wbr>")
    };
    text.split(' ').map(word).join(" ")
}
