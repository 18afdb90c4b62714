//! A document as LaTeX that pdfLaTeX compiles with standard packages, whatever script its names are in.

use super::escape::{beyond_ascii, latex as escape};
use super::figure::{self, Ruler};
use super::writer::{Document, printed, rows};
use crate::identify::IdentifyingFormula;
use crate::report::blocks::{Block, ResultTable, Shown};

/// `\lacunachar` sets a character if the engine can, and else its code point in a box.
/// `\lacunafit` shrinks what is wider than its room.
pub(crate) const MACROS: &str = r##"\protected\def\lacunacode#1{{\fboxsep=0.6pt\fboxrule=0.2pt\fbox{\tiny#1}}}%
\ifdefined\Umathchar
  \protected\def\lacunachar#1#2{\iffontchar\font"#1 #2\else\lacunacode{#1}\fi}%
\else
  \protected\def\lacunachar#1#2{\ifcsname u8:\detokenize{#2}\endcsname#2\else\lacunacode{#1}\fi}%
\fi
\protected\def\lacunafit#1#2{{\sbox0{#2}\ifdim\wd0>#1\resizebox{#1}{!}{\usebox0}\else\usebox0\fi}}%
"##;

const PREAMBLE: &str = r"\documentclass[10pt,a4paper]{article}
\ifdefined\Umathchar\else
  \usepackage[T1]{fontenc}
  \usepackage[utf8]{inputenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\fi
\usepackage[margin=24mm]{geometry}
\usepackage{amsmath,array,booktabs,graphicx,longtable,textcomp,tikz}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt plus 2pt}
\setlength{\tabcolsep}{4pt}
\setlength{\LTcapwidth}{\textwidth}
\setlength{\emergencystretch}{4em}
\raggedbottom
% A heading stays with the table that follows it.
\newcommand{\keeproom}{\par\penalty0\ifdim\dimexpr\pagegoal-\pagetotal\relax<150pt\newpage\fi}
";

/// Of the text, in points.
const LINE_WIDTH: f64 = 455.0;
/// A fraction cannot wrap. A longer one would be shrunk past reading, so it is set as text.
const LONGEST_FRACTION: usize = 260;
pub(super) fn render(document: &Document) -> String {
    let mut tex = format!(
        "{PREAMBLE}{MACROS}\\begin{{document}}\n{{\\raggedright\\LARGE\\bfseries {}\\par}}\n{}\n\n",
        escape(&document.title),
        escape(&document.subtitle)
    );
    for block in &document.blocks {
        tex += &match block {
            Block::Heading(title) => format!("\\keeproom\\section{{{}}}", escape(title)),
            Block::Paragraph(_, words) => escape(words),
            Block::Labelled(_, label, words) => {
                format!("\\textbf{{{}}} {}", escape(label), escape(words))
            }
            Block::List(_, items) => {
                let items: String =
                    items.iter().map(|i| format!("\\item {}\n", escape(i))).collect();
                format!(
                    "\\begin{{itemize}}\\setlength{{\\itemsep}}{{0pt}}\n{items}\\end{{itemize}}"
                )
            }
            Block::Table(found) => table(found),
            Block::Figure(found) => format!(
                "\\begin{{center}}\\begin{{minipage}}{{\\linewidth}}\\centering\n\
                 \\lacunafit{{\\linewidth}}{{%\n{}}}\n\
                 \\expandafter\\def\\csname @captype\\endcsname{{figure}}\\small\\caption[]{{{}}}\n\
                 \\end{{minipage}}\\end{{center}}",
                figure::tikz(&found.drawing),
                escape(&found.caption)
            ),
            Block::Formula(found) => formula(found),
            Block::Code(code) => {
                let line = |line: &str| {
                    let indent = "~".repeat(line.len() - line.trim_start_matches(' ').len());
                    format!("\\mbox{{}}{indent}{}\\par\n", escape(line.trim_start_matches(' ')))
                };
                let lines: String = code.lines().map(line).collect();
                format!(
                    "\\medskip{{\\ttfamily\\footnotesize\\raggedright\\frenchspacing\\parskip=0pt\n{lines}}}"
                )
            }
        };
        tex += "\n\n";
    }
    tex + "\\end{document}\n"
}

fn formula(formula: &IdentifyingFormula) -> String {
    let line = |(latex, text): (&String, &String)| {
        let is_fraction = latex.contains(r"\frac{");
        if is_fraction && text.len() > LONGEST_FRACTION {
            return format!("{}\\par\\smallskip\n", escape(text));
        }
        let maths: String = latex
            .chars()
            .map(|c| if c.is_ascii() { c.to_string() } else { beyond_ascii(c) })
            .collect();
        if !is_fraction {
            let maths = maths.replace(r", \text{", ",\\allowbreak\n\\text{");
            return format!("${maths}$\\par\\medskip\n");
        }
        format!("\\lacunafit{{\\linewidth}}{{$\\displaystyle {maths}$}}\\par\\medskip\n")
    };
    let lines: String = formula.latex.iter().zip(&formula.text).map(line).collect();
    format!("{{\\small\\raggedright\n{lines}}}")
}

fn table(table: &ResultTable) -> String {
    let (caption, columns) = printed(table);
    let rows = rows(&columns, |line, column| escape(&column.lines[line]));
    let rows = Vec::from_iter(rows.iter().map(|cells| cells.join(" & ") + " \\tabularnewline\n"));
    let (head, body) = (format!("\\toprule\n{}\\midrule\n", rows[0]), rows[1..].concat());
    format!(
        "{{\\small\\begin{{longtable}}{{{}}}\n\\caption[]{{{}}}\\\\*\n{head}\\endfirsthead\n\
         {head}\\endhead\n{body}\\bottomrule\n\\end{{longtable}}}}",
        column_types(&columns),
        escape(&caption)
    )
}

/// Numbers keep their width. When the table is too wide, the widest columns of text wrap.
fn column_types(columns: &[Shown]) -> String {
    let natural =
        |it: &Shown| it.lines.iter().map(|cell| Ruler::Tex.width(cell, 9.0)).fold(0.0, f64::max);
    let columns = Vec::from_iter(columns.iter().map(|it| (it.is_numeric, natural(it))));
    let total = |cap: f64| -> f64 {
        columns.iter().map(|&(fixed, width)| 8.0 + if fixed { width } else { width.min(cap) }).sum()
    };
    let cap = (40..450).rev().map(f64::from).find(|&cap| total(cap) <= LINE_WIDTH).unwrap_or(40.0);
    let kind = |&(is_numeric, width): &(bool, f64)| match is_numeric {
        true => "r".to_owned(),
        false if width <= cap => "l".to_owned(),
        false => format!(">{{\\raggedright}}p{{{cap}pt}}"),
    };
    columns.iter().map(kind).collect()
}
