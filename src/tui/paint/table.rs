//! A table fitted to a sheet. As room runs short it shortens its titles, drops the columns that
//! can be spared, splits in two, and wraps its words. Labels can differ in their last letters
//! alone, so none is ever cut.

use super::{Sheet, bars, cells, theme};
use crate::report::blocks::{Cell, Digits, Priority, Purpose, ResultTable, Shown};
use crate::text;

/// Words are not wrapped into fewer cells than this.
const NARROWEST: usize = 6;
/// A table splits rather than leave its labels fewer cells than this.
const LABEL_ROOM: usize = 12;

pub(super) fn write(table: &ResultTable, sheet: &mut Sheet) {
    sheet.gap();
    if !table.title.is_empty() {
        sheet.heading(&table.title);
    }
    let (mut columns, mut footnotes) = (Vec::<Shown>::new(), Vec::new());
    for mut shown in table.shown::<Sheet>(Priority::WideScreen, usize::MAX) {
        match (shown.column.purpose, &mut columns[..]) {
            (Purpose::UpperEnds, [.., lower]) if lower.column.purpose == Purpose::LowerEnds => {
                join(lower, &shown)
            }
            (Purpose::Remarks, [labels, ..]) => footnotes = marked(labels, &shown.lines[1..]),
            _ => {
                add_bars(&mut shown, (sheet.width / 7).min(14));
                columns.push(shown);
            }
        }
    }
    if let (Some(_), [labels, ..]) = (&table.subject, &mut columns[..]) {
        labels.lines[1..].iter_mut().for_each(|label| label.insert_str(0, "  "));
    }
    if needed(&columns, 2) > sheet.width {
        for it in columns.iter_mut().filter(|it| it.lines[0] == it.column.title) {
            it.lines[0] = it.column.short.to_owned();
        }
    }
    let is_roomy = needed(&columns, 1) <= sheet.width;
    columns.retain(|shown| is_roomy || shown.column.priority == Priority::Always);
    match &columns[..] {
        [labels, rest @ ..]
            if rest.len() >= 4
                && rest.iter().all(|it| it.is_numeric)
                && needed(rest, 1) + LABEL_ROOM > sheet.width =>
        {
            for half in rest.chunks(rest.len().div_ceil(2)) {
                grid(table, &[std::slice::from_ref(labels), half].concat(), sheet);
                sheet.gap();
            }
        }
        all => grid(table, all, sheet),
    }
    for (mark, words) in footnotes {
        sheet.item(&format!(" {mark} "), theme::FAINT, &words, theme::FAINT);
    }
}

fn needed(columns: &[Shown], gap: usize) -> usize {
    columns.iter().map(|it| cells::widest(&it.lines) + gap).sum::<usize>().saturating_sub(gap)
}

/// Makes one column of an interval's two.
fn join(lower: &mut Shown, upper: &Shown) {
    lower.lines[0] = "95% CI".to_owned();
    for ((low, high), cell) in
        lower.lines.iter_mut().zip(&upper.lines).skip(1).zip(&upper.column.cells)
    {
        match cell {
            Cell::Number(_, Digits::Ratio { .. }) => low.extend(["–", high]),
            Cell::Number(..) => low.extend([" to ", high]),
            _ => low.clear(),
        }
    }
}

/// Each different remark with its mark, which the labels get too. One that is true of every row has none.
fn marked(labels: &mut Shown, remarks: &[String]) -> Vec<(String, String)> {
    if remarks.iter().all(|remark| *remark == remarks[0]) {
        return vec![(String::new(), remarks[0].clone())];
    }
    let mut notes: Vec<(String, String)> = Vec::new();
    for (label, remark) in labels.lines[1..].iter_mut().zip(remarks).filter(|it| !it.1.is_empty()) {
        let place = notes.iter().position(|(_, known)| known == remark).unwrap_or(notes.len());
        let mark = format!(" [{}]", place + 1);
        *label += &mark;
        notes.extend((place == notes.len()).then(|| (mark, remark.clone())));
    }
    notes
}

fn add_bars(shown: &mut Shown, cells: usize) {
    if shown.column.bars.iter().any(|&share| share > 0.0) {
        for (line, &share) in shown.lines.iter_mut().zip([0.0].iter().chain(&shown.column.bars)) {
            line.extend([" ", &bars::bar(share, cells)]);
        }
    }
}

fn grid(table: &ResultTable, columns: &[Shown], sheet: &mut Sheet) {
    let gap = if needed(columns, 2) <= sheet.width { 2 } else { 1 };
    let mut widths = Vec::from_iter(columns.iter().map(|it| cells::widest(&it.lines)));
    for _ in sheet.width..needed(columns, gap) {
        let words =
            widths.iter_mut().zip(columns).filter(|it| !it.1.is_numeric && *it.0 > NARROWEST);
        let Some(widest) = words.map(|(width, _)| width).max() else { break };
        *widest -= 1;
    }
    let styles = [theme::ACCENT].into_iter().chain(table.tones.iter().copied().map(theme::of));
    let is_of_figures = columns.iter().skip(1).all(|it| it.is_numeric);
    for (row, style) in styles.enumerate() {
        let mut wrapped =
            Vec::from_iter(columns.iter().zip(&widths).map(|(it, &width)| match &it.lines[row] {
                cell if cells::width(cell) > width => indented(cell, width),
                cell => vec![cell.clone()],
            }));
        // A label too long for its column reads best whole, on a line above its figures.
        if let Some(label) = wrapped.first_mut().filter(|label| is_of_figures && label.len() > 1) {
            *label = vec![String::new()];
            for line in indented(&columns[0].lines[row], sheet.width) {
                sheet.row([(line, style)]);
            }
        }
        // The rest of a row starts beside the last line of its label.
        let drop = |column: usize| if column == 0 { 0 } else { wrapped[0].len() - 1 };
        for line in 0..(0..columns.len()).map(|j| drop(j) + wrapped[j].len()).max().unwrap_or(0) {
            let set = |j: usize| {
                let part = line.checked_sub(drop(j)).and_then(|line| wrapped[j].get(line));
                let align = if columns[j].is_numeric { cells::right } else { cells::left };
                align(part.map_or("", String::as_str), widths[j])
            };
            let parts = Vec::from_iter((0..columns.len()).map(set));
            sheet.row([(parts.join(&" ".repeat(gap)), style)]);
        }
    }
}

/// Wrapped, with every line indented as the first is.
fn indented(cell: &str, width: usize) -> Vec<String> {
    let (indent, words) = cell.split_at(cell.len() - cell.trim_start_matches(' ').len());
    let lines = text::wrap(words, width.saturating_sub(indent.len()));
    lines.into_iter().map(|line| format!("{indent}{line}")).collect()
}
