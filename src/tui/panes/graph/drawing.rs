//! The picture of the graph: variables above, each indicator under its variable.

use std::ops::Range;

use itertools::Itertools;
use ratatui::layout::Rect;

use super::wiring::{Board, Emphasis, FIXED_ROWS, Grid, Place, Slot, Tier, Wire};
use crate::graph::{Edge, EdgeKind, Graph, NodeId, Role};
use crate::tui::paint::{Canvas, cells, theme};
use crate::tui::{Action, State};

/// How tightly the nodes are set.
#[derive(Clone, Copy)]
struct Spacing {
    gap: usize,
    brackets: bool,
    longest_name: usize,
}

const fn spacing(gap: usize, brackets: bool, longest_name: usize) -> Spacing {
    Spacing { gap, brackets, longest_name }
}

/// The first of these that fits is used. If none does, the drawing scrolls.
const SPACINGS: [Spacing; 8] = [
    spacing(6, true, 20),
    spacing(4, true, 20),
    spacing(3, true, 16),
    spacing(2, true, 14),
    spacing(2, false, 14),
    spacing(1, false, 14),
    spacing(1, false, 9),
    spacing(1, false, 7),
];
const SCROLLING: Spacing = spacing(1, false, 12);

/// With this many variables or fewer, their edges are always drawn.
const FEW_VARIABLES: usize = 3;
/// The most unjoined pairs that the note on the variables will list.
const FEW_UNJOINED: usize = 3;

/// The rows that the drawing would like, whatever its edges are.
pub(crate) fn wanted_rows(graph: &Graph) -> usize {
    let lanes =
        graph.variables().len().min(4) + graph.indicators().len() + graph.latents().len().min(2);
    1 + FIXED_ROWS + lanes
}

pub(crate) fn draw(state: &State, canvas: &mut Canvas, area: Rect) {
    let (graph, pane) = (state.graph(), &state.graph_pane);
    let Some((row, column)) = pane.cursor(graph) else { return };
    let heads: Vec<NodeId> = (graph.variables() | graph.latents()).iter().collect();
    let place = |node: NodeId| {
        let tier = if graph.role(node).is_indicator() { Tier::Indicators } else { Tier::Variables };
        let head = graph.variable_of(node).unwrap_or(node);
        Place { slot: heads.binary_search(&head).unwrap_or(0), tier }
    };
    let room = usize::from(area.width);
    let (spacing, slots) = set_slots(graph, &heads, room);

    let lit = state.lit_edges();
    let note = all_joined(graph);
    let in_note = |edge: &Edge| {
        let among_variables =
            graph.variables().contains(edge.from) && graph.variables().contains(edge.to);
        note.is_some() && edge.kind == EdgeKind::Directed && among_variables
    };
    let emphasis = |edge: &Edge| match edge {
        _ if lit.contains(edge) => Emphasis::Lit,
        _ if [Edge::directed(row, column), Edge::bidirected(row, column)].contains(edge) => {
            Emphasis::Cursor
        }
        _ => Emphasis::None,
    };
    let mut edges: Vec<Edge> =
        graph.edges().filter(|edge| !in_note(edge) || lit.contains(edge)).collect();
    let drawable = edges.len();

    let picture = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area };
    let board = Board { slots: &slots, height: picture.height.into() };
    let route = |edges: &[Edge]| -> Option<Grid> {
        let wire = |edge: &Edge| Wire {
            from: place(edge.from),
            to: place(edge.to),
            bidirected: edge.kind == EdgeKind::Bidirected,
            emphasis: emphasis(edge),
        };
        board.route(&edges.iter().map(wire).collect::<Vec<_>>())
    };
    let mut grid = if pane.focus_view { None } else { route(&edges) };
    if grid.is_none() {
        // What matters least comes last, and goes first when even these do not fit.
        let into_column = |edge: &Edge| {
            edge.to == column || edge.kind == EdgeKind::Bidirected && edge.from == column
        };
        edges.retain(|edge| {
            emphasis(edge) != Emphasis::None || into_column(edge) || edge.from == row
        });
        edges.sort_by_key(|edge| (std::cmp::Reverse(emphasis(edge)), !into_column(edge)));
        let counts: Vec<usize> = (1..=edges.len()).collect();
        edges.truncate(counts.partition_point(|&count| route(&edges[..count]).is_some()));
        grid = route(&edges);
    }

    let size = |slot: usize| slots[slot].width + spacing.gap;
    let follow =
        |node| pane.drawing.follow_sized(place(node).slot, room + spacing.gap, slots.len(), size);
    follow(row);
    let shown = follow(column);
    let used = slots[shown.end - 1].x + slots[shown.end - 1].width - slots[shown.start].x;
    let margin = room.saturating_sub(used) / 2;
    let screen_x = |x: usize| (x + margin).checked_sub(slots[shown.start].x);

    for (&(y, x), mark) in grid.iter().flatten() {
        let Some(x) = screen_x(x) else { continue };
        let style = match mark.emphasis {
            Emphasis::None => theme::PLAIN,
            Emphasis::Cursor => theme::HEADING,
            Emphasis::Lit => theme::ALARM,
        };
        canvas.put(picture, x, y, mark.glyph.encode_utf8(&mut [0; 4]), style);
        if let Some(edge) = mark.wire.map(|wire| edges[wire]) {
            let (from, to) = (edge.from.index(), edge.to.index());
            let bidirected = edge.kind == EdgeKind::Bidirected;
            canvas.on_click(picture, x, y, 1, Action::ClickEdge { from, to, bidirected });
        }
    }
    for node in graph.ids().filter(|&node| shown.contains(&place(node).slot)) {
        let (slot, y) = (slots[place(node).slot], board.row_of(place(node).tier));
        let x = screen_x(slot.x).unwrap_or(0);
        let style = match node {
            _ if lit.iter().any(|edge| edge.from == node || edge.to == node) => theme::ALARM,
            _ if node == row || node == column => theme::HEADING,
            _ => theme::STRONG,
        };
        canvas.put(picture, x, y, &label(graph, node, spacing, slot.width), style);
        let at = Some(node.index());
        let (row, column) = if graph.role(node).is_indicator() { (None, at) } else { (at, None) };
        canvas.on_click(picture, x, y, slot.width, Action::ClickNode { row, column });
    }

    let caption = match note {
        _ if edges.len() < drawable => format!("the cursor's edges: {} of {drawable}", edges.len()),
        _ if graph.is_icin() => "icin is a model, with no edges to draw".to_owned(),
        note => note.unwrap_or_default(),
    };
    draw_caption(canvas, area, &caption, shown, slots.len());
}

/// The top row: the caption, between counts of the variables scrolled out of sight.
fn draw_caption(canvas: &mut Canvas, area: Rect, caption: &str, shown: Range<usize>, total: usize) {
    let before = if shown.start > 0 { format!("◂{} ", shown.start) } else { String::new() };
    let after =
        if shown.end < total { format!(" {}▸", total - shown.end) } else { String::new() };
    let room = usize::from(area.width).saturating_sub(cells::width(&before) + cells::width(&after));
    let caption = before + &cells::centre(caption, room) + &after;
    canvas.put(area, 0, 0, &caption, theme::FAINT);
}

fn set_slots(graph: &Graph, heads: &[NodeId], room: usize) -> (Spacing, Vec<Slot>) {
    let set = |spacing: Spacing| {
        let mut x = 0;
        let slot = |&head: &NodeId| {
            let indicator = graph.indicator_of(head);
            let names =
                cells::widest([head].into_iter().chain(indicator).map(|node| graph.name(node)));
            let brackets = if spacing.brackets || graph.role(head) == Role::Latent { 2 } else { 0 };
            let least = if indicator.is_some() { 5 } else { 3 };
            let width = (names.min(spacing.longest_name) + brackets).max(least);
            x += width + spacing.gap;
            Slot { x: x - width - spacing.gap, width, has_indicator: indicator.is_some() }
        };
        (spacing, heads.iter().map(slot).collect::<Vec<_>>())
    };
    let fits = |(_, slots): &(Spacing, Vec<Slot>)| {
        slots.last().is_none_or(|last| last.x + last.width <= room)
    };
    SPACINGS.into_iter().map(set).find(fits).unwrap_or_else(|| set(SCROLLING))
}

/// `[variable]`, `(indicator)` or `{latent}`. A latent keeps its braces however tight the room is.
fn label(graph: &Graph, node: NodeId, spacing: Spacing, width: usize) -> String {
    let (open, close) = match graph.role(node) {
        Role::Latent => ("{", "}"),
        _ if !spacing.brackets => ("", ""),
        Role::Indicator { .. } => ("(", ")"),
        Role::Observed | Role::Partial { .. } => ("[", "]"),
    };
    format!("{open}{}{close}", cells::centre(graph.name(node), width - 2 * open.len()))
}

/// Presets join every pair of variables, which says "nothing is assumed" and would only clutter.
fn all_joined(graph: &Graph) -> Option<String> {
    let variables = graph.variables();
    let pairs = variables.iter().collect_vec().into_iter().tuple_combinations();
    let is_apart =
        |&(a, b): &_| !(graph.drawn().parents(a) | graph.drawn().children(a)).contains(b);
    let named = |(a, b)| format!("{}–{}", graph.name(a), graph.name(b));
    let unjoined = pairs.filter(is_apart).map(named).take(FEW_UNJOINED + 1).collect_vec();
    let allowed = FEW_UNJOINED.min(variables.len().checked_sub(FEW_VARIABLES + 1)? + 1);
    match unjoined.len() {
        0 => Some("every pair of variables is joined".to_owned()),
        few if few <= allowed => Some(format!("all joined but {}", unjoined.join(", "))),
        _ => None,
    }
}
