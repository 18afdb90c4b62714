//! The edge matrix: a row for each cause, a column for each effect, and in each cell what is
//! there and what toggling it would do.

use std::ops::Range;

use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{contradiction, restores};
use crate::graph::{Edge, Graph, NodeId};
use crate::identify::ToggleEffect;
use crate::tui::paint::{Canvas, cells, theme};
use crate::tui::panes::Pane;
use crate::tui::{Action, State};

pub(crate) const HEADER_ROWS: usize = 2;

/// Each mark in a few words. Those that warn come first, in case room is short.
const LEGEND: [(char, &str, Style); 6] = [
    ('+', "removing it repairs", theme::GOOD),
    ('?', "data contradict its absence", theme::CAUTION),
    ('!', "would lose the full law", theme::BAD),
    ('>', "edge", theme::STRONG),
    ('~', "bidirected", theme::STRONG),
    ('#', "both", theme::STRONG),
];

/// Draws the matrix at the top of `area` and, if rows are left, the legend of the marks in sight.
pub(crate) fn draw(state: &State, canvas: &mut Canvas, area: Rect, legend_rows: usize) {
    let (graph, pane) = (state.graph(), &state.graph_pane);
    let Some((row, column)) = pane.cursor(graph) else { return };
    let nodes: Vec<NodeId> = graph.ids().collect();
    let room = usize::from(area.width);
    let widest = cells::widest(nodes.iter().map(|&node| graph.name(node)));
    let labels = widest.min((room / 4 + 1).max(room.saturating_sub(5 * nodes.len()))).min(20) + 1;
    let width = match room.saturating_sub(labels) / nodes.len() {
        0..3 => 4,
        fitting => fitting.min(widest.clamp(3, 7) + 1),
    };
    let columns =
        pane.columns.follow(column.index(), room.saturating_sub(labels) / width, nodes.len());
    let height = usize::from(area.height).saturating_sub(HEADER_ROWS + legend_rows);
    let rows = pane.rows.follow(row.index(), height, nodes.len());
    let left = room.saturating_sub(labels + width * columns.len()) / 2;
    let x_of = |place: usize| left + labels + (place - columns.start) * width;
    let name_style = |is_cursor: bool| if is_cursor { theme::HEADING } else { theme::PLAIN };

    let corner = cells::right(&hidden(&columns, nodes.len(), "◂", "to", "▸"), labels - 1);
    canvas.put(area, left, 0, &corner, theme::FAINT);
    canvas.put(area, left, 1, &hidden(&rows, nodes.len(), "▴", "from", "▾"), theme::FAINT);
    for place in columns.clone() {
        let (node, style) = (nodes[place], name_style(nodes[place] == column));
        let variable = graph.variable_of(node);
        if variable.is_some() {
            canvas.put(area, x_of(place), 0, &cells::centre("R_", width), style);
        }
        let short = abbreviated(graph, variable.unwrap_or(node), width - 1);
        canvas.put(area, x_of(place), 1, &cells::centre(&short, width), style);
        let click = Action::ClickNode { row: None, column: Some(place) };
        (0..HEADER_ROWS).for_each(|y| canvas.on_click(area, x_of(place), y, width, click.clone()));
    }
    let (lit, mut seen) = (state.lit_edges(), String::new());
    for (y, from) in (HEADER_ROWS..).zip(rows.clone()) {
        let name = row_name(graph.name(nodes[from]), labels - 1);
        canvas.put(area, left, y, &name, name_style(nodes[from] == row));
        canvas.on_click(area, left, y, labels, Action::ClickNode { row: Some(from), column: None });
        for to in columns.clone() {
            let (mut marks, mut style) = cell(state, &lit, nodes[from], nodes[to]);
            seen += &marks;
            if (nodes[from], nodes[to]) == (row, column) {
                marks =
                    if marks.chars().count() + 2 <= width { format!("[{marks}]") } else { marks };
                style = if state.focus == Pane::Graph { theme::CURSOR } else { style };
            }
            let x = x_of(to) + (width - cells::width(&marks)) / 2;
            canvas.put(area, x, y, &marks, style);
            let click = Action::ClickEdge { from, to, bidirected: false };
            canvas.on_click(area, x_of(to), y, width, click);
        }
    }
    let top =
        (HEADER_ROWS + rows.len() + 1).min(usize::from(area.height).saturating_sub(legend_rows));
    legend(canvas, area, top, &seen);
}

/// A mark for what is there, then one for what to know about it.
fn cell(state: &State, lit: &[Edge], from: NodeId, to: NodeId) -> (String, Style) {
    let (arrow, both_ways) = (Edge::directed(from, to), Edge::bidirected(from, to));
    let present: Vec<Edge> =
        [arrow, both_ways].into_iter().filter(|&edge| state.graph().has_edge(edge)).collect();
    let effect = state.preview.effect(arrow);
    let mut marks = String::from(match present[..] {
        [_, _] => "#",
        [only] if only == arrow => ">",
        [_] => "~",
        _ => "",
    });
    let mut style =
        if present.iter().any(|edge| lit.contains(edge)) { theme::ALARM } else { theme::STRONG };
    if present.iter().any(|&edge| restores(state, edge)) {
        marks.push('+');
    } else if effect == ToggleEffect::Loses {
        marks.push('!');
        style = if present.is_empty() { theme::BAD } else { style };
    }
    if present.is_empty()
        && effect != ToggleEffect::Illegal
        && contradiction(state, from, to).is_some()
    {
        marks.push('?');
        style = theme::CAUTION.patch(theme::STRONG);
    }
    match effect {
        _ if !marks.is_empty() => (marks, style),
        ToggleEffect::Illegal => (" ".to_owned(), theme::FAINT),
        _ => ("·".to_owned(), theme::FAINT),
    }
}

fn legend(canvas: &mut Canvas, area: Rect, top: usize, seen: &str) {
    let room = usize::from(area.width);
    let mut lines: Vec<Line> = Vec::new();
    for (mark, words, style) in LEGEND.into_iter().filter(|(mark, ..)| seen.contains(*mark)) {
        let entry = [Span::styled(format!("{mark} "), style), Span::styled(words, theme::FAINT)];
        match lines.last_mut().filter(|line| line.width() + words.len() + 4 <= room) {
            Some(line) => line.spans.extend([Span::raw("  ")].into_iter().chain(entry)),
            None => lines.push(Line::from_iter(entry)),
        }
    }
    for (y, line) in (top..).zip(&lines) {
        let margin = (room.saturating_sub(line.width()) / 2) as u16;
        canvas.line(area.inner(Margin::new(margin, 0)), y, line);
    }
}

/// `word`, with an arrow towards each side on which nodes are out of sight.
fn hidden(shown: &Range<usize>, total: usize, before: &str, word: &str, after: &str) -> String {
    let before = if shown.start > 0 { before } else { "" };
    format!("{before}{word}{}", if shown.end < total { after } else { "" })
}

/// Long names often differ only in their ends, so it is the middle that goes.
fn row_name(name: &str, width: usize) -> String {
    if cells::width(name) <= width || width < 6 {
        return cells::clip(name, width);
    }
    let end: String = name.chars().skip(name.chars().count().saturating_sub(2)).collect();
    let end = cells::start(&end, 4);
    cells::clip(name, width - cells::width(&end)) + &end
}

/// The start of a name, or where others share that, its first letter and what sets it apart.
fn abbreviated(graph: &Graph, node: NodeId, width: usize) -> String {
    let name = graph.name(node);
    let others = (graph.variables() | graph.latents()).iter().filter(|&other| other != node);
    let shared =
        |other| name.chars().zip(graph.name(other).chars()).take_while(|(a, b)| a == b).count();
    let shared = others.map(shared).max().unwrap_or(0);
    let length = name.chars().count();
    if shared < width || length <= width {
        return cells::start(name, width);
    }
    let distinct = name.chars().take(1).chain(name.chars().skip(shared.min(length + 1 - width)));
    cells::start(&distinct.collect::<String>(), width)
}
