//! The edge matrix: a row for each cause, a column for each effect, and in each cell what is
//! there and what toggling it would do.

use std::ops::Range;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::key::Key;
use super::marks::{confounds, contradiction, lit_edges, restores};
use crate::graph::{Edge, Graph, NodeId};
use crate::identify::ToggleEffect;
use crate::layout::cut_apart;
use crate::tui::paint::{Canvas, cells, theme};
use crate::tui::panes::Pane;
use crate::tui::{Action, State};

const HEADER_ROWS: usize = 2;
const KEY_ROWS: usize = 2;
const LONGEST_ROW_NAME: usize = 20;
/// A cell and the gap after it, where the columns do not all fit.
const SCROLLING_COLUMN: usize = 6;

/// Each mark in a few words. Those that warn come first, in case room is short.
const LEGEND: [(char, &str, Style); 7] = [
    ('+', "removing it repairs", theme::GOOD),
    ('?', "data contradict its absence", theme::CAUTION),
    ('!', "would lose the full law", theme::BAD),
    ('^', "would confound", theme::BAD),
    ('>', "edge", theme::STRONG),
    ('~', "bidirected", theme::STRONG),
    ('#', "both", theme::STRONG),
];

/// The columns and rows that show it whole.
pub(super) fn wanted_size(graph: &Graph) -> [usize; 2] {
    let widest = cells::widest(graph.ids().map(|node| graph.name(node)));
    let nodes = graph.node_count();
    [widest.min(LONGEST_ROW_NAME) + 1 + SCROLLING_COLUMN * nodes, HEADER_ROWS + nodes + KEY_ROWS]
}

/// Draws the matrix at the top of `area` and, if rows are left, the key to the marks in sight.
pub(super) fn draw(state: &State, canvas: &mut Canvas, area: Rect) {
    let key_rows = if area.height >= 10 { KEY_ROWS } else { 0 };
    let (graph, pane) = (state.graph(), &state.graph_pane);
    let Some((row, column)) = pane.cursor(graph) else { return };
    let nodes: Vec<NodeId> = graph.ids().collect();
    let room = usize::from(area.width);
    let widest = cells::widest(nodes.iter().map(|&node| graph.name(node)));
    let labels =
        widest.min((room / 4 + 1).max(room.saturating_sub(5 * nodes.len()))).min(LONGEST_ROW_NAME)
            + 1;
    let width = match room.saturating_sub(labels) / nodes.len() {
        0..4 => SCROLLING_COLUMN.min(widest.max(3) + 1),
        fitting => fitting.min(widest.clamp(3, 12) + 1),
    };
    let columns =
        pane.columns.follow(column.index(), room.saturating_sub(labels) / width, nodes.len());
    let height = usize::from(area.height).saturating_sub(HEADER_ROWS + key_rows);
    let rows = pane.rows.follow(row.index(), height, nodes.len());
    let left = room.saturating_sub(labels + width * columns.len()) / 2;
    let x_of = |place: usize| left + labels + (place - columns.start) * width;
    let name_style = |is_cursor: bool| if is_cursor { theme::HEADING } else { theme::PLAIN };

    let corner = cells::right(&hidden(&columns, nodes.len(), "◂", "to", "▸"), labels - 1);
    canvas.put(area, left, 0, &corner, theme::FAINT);
    canvas.put(area, left, 1, &hidden(&rows, nodes.len(), "▴", "from", "▾"), theme::FAINT);
    // An indicator's column has its variable's name, under an R_.
    let named = (graph.variables() | graph.latents()).iter().collect_vec();
    let headers = cut_apart(&named.iter().map(|&node| graph.name(node)).collect_vec(), width - 1);
    let row_names =
        cut_apart(&nodes.iter().map(|&node| graph.name(node)).collect_vec(), labels - 1);
    for place in columns.clone() {
        let (node, style) = (nodes[place], name_style(nodes[place] == column));
        let variable = graph.variable_of(node);
        if variable.is_some() {
            canvas.put(area, x_of(place), 0, &cells::centre("R_", width), style);
        }
        let short = &headers[named.binary_search(&variable.unwrap_or(node)).unwrap_or(0)];
        canvas.put(area, x_of(place), 1, &cells::centre(short, width), style);
        let click = Action::ClickNode { row: None, column: Some(place) };
        (0..HEADER_ROWS).for_each(|y| canvas.on_click(area, x_of(place), y, width, click.clone()));
    }
    let (lit, mut seen) = (lit_edges(state), String::new());
    for (y, from) in (HEADER_ROWS..).zip(rows.clone()) {
        canvas.put(area, left, y, &row_names[from], name_style(nodes[from] == row));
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
            let click = Action::ClickEdge { from, to, bidirected: false, in_drawing: false };
            canvas.on_click(area, x_of(to), y, width, click);
        }
    }
    let mut key = Key::default();
    for (mark, words, style) in LEGEND.into_iter().filter(|(mark, ..)| seen.contains(*mark)) {
        key.add(mark, style, words);
    }
    let top = (HEADER_ROWS + rows.len()) as u16;
    let height = area.height.saturating_sub(top).min(key_rows as u16);
    key.draw(canvas, Rect { y: area.y + top, height, ..area });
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
    } else if confounds(state, arrow) {
        marks.push('^');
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

/// `word`, with an arrow towards each side on which nodes are out of sight.
fn hidden(shown: &Range<usize>, total: usize, before: &str, word: &str, after: &str) -> String {
    let before = if shown.start > 0 { before } else { "" };
    format!("{before}{word}{}", if shown.end < total { after } else { "" })
}
