//! The graph pane: the drawing above, and below it the matrix in which edges are toggled.

mod drawing;
mod matrix;
mod wiring;

use anyhow::Result;
use ratatui::layout::{Constraint, Layout, Rect};

use crate::estimate::EdgeTest;
use crate::graph::{Edge, EdgeKind, Graph, NodeId};
use crate::identify::{Route, ToggleEffect};
use crate::text;
use crate::tui::paint::{Canvas, Scroll, Sheet, theme};
use crate::tui::{Action, Lane, State, edits, files};

const LEGEND_ROWS: usize = 2;
/// The drawing and the matrix stand side by side only if each gets this many columns.
const NARROWEST_HALF: usize = 37;
/// The caption, both tiers, their arrowheads and one lane.
const FEWEST_DRAWING_ROWS: usize = wiring::FIXED_ROWS + 2;

#[derive(Default)]
pub(crate) struct GraphPane {
    pub(super) row: usize,
    pub(super) column: usize,
    pub(super) focus_view: bool,
    /// The latents that absorbed the last toggle, or made it lose identification.
    pub latents_in_the_way: Vec<String>,
    rows: Scroll,
    columns: Scroll,
    drawing: Scroll,
}

impl GraphPane {
    /// The nodes of the cursor's row and column; none in an empty graph.
    pub(crate) fn cursor(&self, graph: &Graph) -> Option<(NodeId, NodeId)> {
        let last = graph.node_count().checked_sub(1)?;
        graph.id_at(self.row.min(last)).zip(graph.id_at(self.column.min(last)))
    }

    pub(crate) fn go_to(&mut self, row: Option<NodeId>, column: Option<NodeId>) {
        self.row = row.map_or(self.row, NodeId::index);
        self.column = column.map_or(self.column, NodeId::index);
    }

    /// Moves to an edge. A bidirected one has two cells, and either will do.
    pub(crate) fn go_to_edge(&mut self, edge: Edge) {
        if edge.kind == EdgeKind::Directed
            || (self.row, self.column) != (edge.to.index(), edge.from.index())
        {
            self.go_to(Some(edge.from), Some(edge.to));
        }
    }
}

impl State {
    /// The edges that are why the gravest of the failing verdicts fails.
    fn lit_edges(&self) -> Vec<Edge> {
        let verdicts = &self.verdicts;
        let obstacle = verdicts.estimand.as_ref().and_then(|answer| answer.obstacle.as_ref());
        let refuted =
            verdicts.target_law.refutation.as_ref().map(|refutation| &refutation.highlight);
        let path =
            obstacle.or(verdicts.full_law.colluding_paths.first()).map(|path| &path.highlight);
        refuted.or(path).map(|highlight| highlight.edges.clone()).unwrap_or_default()
    }

    /// Whether the data's being monotone is what the question, or the target law, rests on.
    pub(super) fn uses_dropout(&self) -> bool {
        let routes = self.verdicts.estimand.iter().flat_map(|answer| answer.routes.first());
        routes
            .chain(&self.verdicts.target_law.route)
            .any(|route| matches!(route, Route::Dropout(_)))
    }
}

/// Whether removing this one edge restores the full law, or makes the question answerable.
fn restores(state: &State, edge: Edge) -> bool {
    let mut edits = state.verdicts.estimand.iter().flat_map(|answer| &answer.edits);
    state.preview.effect(edge) == ToggleEffect::Restores || edits.any(|edit| edit.edges == [edge])
}

/// The test that rejects the absence of an edge. One between indicators has no direction.
fn contradiction(state: &State, from: NodeId, to: NodeId) -> Option<&EdgeTest> {
    let graph = state.graph();
    let is = |test: &EdgeTest, from, to| test.from == graph.name(from) && test.to == graph.name(to);
    let mut rejected = state.estimates.fresh()?.edge_tests.iter().filter(|test| test.rejects());
    rejected
        .find(|test| is(test, from, to) || graph.role(from).is_indicator() && is(test, to, from))
}

pub(crate) fn act(state: &mut State, action: Action) -> Result<()> {
    let nodes = state.graph().node_count();
    let Some((row, column)) = state.graph_pane.cursor(state.graph()) else { return Ok(()) };
    let pane = &mut state.graph_pane;
    match action {
        Action::Move(motion) => {
            pane.row = motion.row_from(row.index(), pane.rows.page(), nodes);
            pane.column = motion.column_from(column.index(), pane.columns.page(), nodes);
        }
        Action::ClickNode { row, column } => {
            (pane.row, pane.column) = (row.unwrap_or(pane.row), column.unwrap_or(pane.column));
        }
        Action::ClickEdge { from, to, bidirected } => {
            (pane.row, pane.column) = (from, to);
            let toggle = if bidirected { Action::ToggleBidirected } else { Action::ToggleArrow };
            return act(state, toggle);
        }
        Action::FocusView => {
            pane.focus_view = !pane.focus_view;
            let which =
                if pane.focus_view { "only the cursor's edges" } else { "every edge that fits" };
            state.say(format!("Drawing {which}."));
        }
        Action::ToggleArrow => return edits::graph::toggle(state, Edge::directed(row, column)),
        Action::ToggleBidirected => {
            return edits::graph::toggle(state, Edge::bidirected(row, column));
        }
        Action::ToggleIndicator => return edits::graph::toggle_indicator(state, row),
        Action::RemoveNode => return edits::graph::remove(state, row),
        _ => {}
    }
    Ok(())
}

pub(crate) fn title(state: &State) -> String {
    let home = state.document.home();
    let file = home.study.as_ref().or(home.graph.as_ref());
    let name = file.map(|file| format!(": {}", files::short_name(&file.path))).unwrap_or_default();
    let reading = if state.graph().is_recorded() { ", as recorded" } else { "" };
    format!("Graph{name}{reading}{}", if state.document.is_modified() { " *" } else { "" })
}

pub(crate) fn draw(state: &State, canvas: &mut Canvas, area: Rect) {
    let graph = state.graph();
    if graph.node_count() == 0 {
        let mut sheet = Sheet::new(area.width);
        let text = match state.table() {
            _ if state.tasks.busy(Lane::Load) => "Opening…",
            Some(_) => {
                "The graph is empty. Pick its columns with Space in the data pane, or with :columns a,b,c."
            }
            None => {
                "The graph is empty. Press a to add variables: `add age, R_bmi` adds age, and bmi with an \
                 indicator of whether it was recorded. Or press o to open a file."
            }
        };
        sheet.text(text, theme::FAINT);
        return canvas.lines(area, &sheet.lines);
    }
    let legend = if area.height >= 14 { LEGEND_ROWS } else { 0 };
    let (drawing, matrix) = split(graph, area, legend, state.zoomed);
    if !drawing.is_empty() {
        drawing::draw(state, canvas, drawing);
    }
    matrix::draw(state, canvas, matrix, legend);
}

/// The drawing's room and the matrix's. They depend on the nodes alone, so a toggle moves nothing.
fn split(graph: &Graph, area: Rect, legend: usize, zoomed: bool) -> (Rect, Rect) {
    let rows = usize::from(area.height);
    let matrix = matrix::HEADER_ROWS + graph.node_count() + legend;
    // Zooming is how to see every edge, so it leaves lanes to spare.
    let wanted = drawing::wanted_rows(graph) + if zoomed { graph.variables().len() + 2 } else { 0 };
    let half = usize::from(area.width / 2);
    if wanted + matrix > rows && half >= NARROWEST_HALF.max(12 + 3 * graph.node_count()) {
        let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).spacing(1).areas(area);
        return (Rect { height: wanted.min(rows) as u16, ..left }, right);
    }
    let drawing = wanted.min(rows.saturating_sub(matrix).max(rows * 2 / 5));
    let drawing = if drawing < FEWEST_DRAWING_ROWS { 0 } else { drawing };
    let gap = rows.saturating_sub(drawing + matrix).min(2).min(drawing);
    let lengths =
        [Constraint::Length(drawing as u16), Constraint::Length(gap as u16), Constraint::Fill(1)];
    let [above, _, below] = Layout::vertical(lengths).areas(area);
    (above, below)
}

/// What Space would do, before it is pressed.
pub(crate) fn hint(state: &State, sheet: &mut Sheet) {
    let graph = state.graph();
    let Some((row, column)) = state.graph_pane.cursor(graph) else { return };
    let (arrow, both_ways) = (Edge::directed(row, column), Edge::bidirected(row, column));
    let edge = if graph.has_edge(both_ways) && !graph.has_edge(arrow) { both_ways } else { arrow };
    let effect = state.preview.effect(edge);
    let mut sentences = vec![state.preview.sentence(graph, edge)];
    if edge == both_ways {
        sentences.push("Press b for that.".to_owned());
    }
    if effect == ToggleEffect::Loses
        || effect == ToggleEffect::Keeps && !state.verdicts.full_law.verdict.is_identified()
    {
        sentences.extend(fate_of_question(state, edge));
    }
    if let Some(test) = contradiction(state, row, column) {
        let p = text::significant(test.p_adjusted, 2);
        sentences.push(format!("The data contradict its absence (adjusted p = {p})."));
    }
    sentences.extend(
        state.preview.latent_effect(graph, edge).map(|latent| latent.sentence(graph, edge)),
    );
    let style = match effect {
        ToggleEffect::Illegal => theme::FAINT,
        ToggleEffect::Loses => theme::BAD,
        ToggleEffect::Restores => theme::GOOD,
        ToggleEffect::Keeps => theme::PLAIN,
    };
    sheet.text(&sentences.join(" "), style);
}

/// A question can outlive the full law, so it gets its own sentence when that is at stake.
fn fate_of_question(state: &State, edge: Edge) -> Option<String> {
    let (estimand, now) = (state.estimand()?, state.verdicts.estimand.as_ref()?.verdict);
    let mut graph = state.graph().clone();
    graph.toggle(edge).ok()?;
    let after = state.study().with_graph(graph).identify().estimand?.verdict;
    let verb = if after == now { "stay" } else { "become" };
    Some(format!("The {estimand} would {verb} {}.", after.words()))
}
