//! The checklist: every possible cause of one node, ticked if the graph has its arrow. It suits wide data.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::Editor;
use super::marks::{confounds, contradiction, fate_of_question, lit_edges, restores};
use crate::estimate::OddsRatio;
use crate::graph::{Edge, Graph, NodeId, Role};
use crate::identify::{ToggleEffect, Verdict};
use crate::layout::cut_apart;
use crate::report::odds_ratios;
use crate::report::wording::Worded;
use crate::tui::paint::{Canvas, Sheet, VOICE, cells, theme};
use crate::tui::panes::Pane;
use crate::tui::{Action, State};

pub(super) const HEADER_ROWS: usize = 1;
const BOX: usize = "[x] ".len();
/// The columns that the ratios, or a remark in their place, want at least.
const BESIDE: usize = 22;

/// The nodes that have or could have an edge into `effect`: variables, then indicators, then latents.
pub(super) fn causes(state: &State, effect: NodeId) -> Vec<NodeId> {
    let is_possible = |&cause: &NodeId| {
        state.preview.effect(Edge::directed(cause, effect)) != ToggleEffect::Illegal
            || state.graph().has_edge(Edge::bidirected(cause, effect))
    };
    state.graph().ids().filter(is_possible).collect()
}

/// The nodes whose causes Left and Right go through: the indicators, and then the rest.
pub(super) fn effects(graph: &Graph) -> Vec<NodeId> {
    graph.ids().sorted_by_key(|&node| !graph.role(node).is_indicator()).collect()
}

pub(super) fn draw(state: &State, canvas: &mut Canvas, area: Rect) {
    let (graph, pane) = (state.graph(), &state.graph_pane);
    let Some((cursor, effect)) = pane.cursor(graph) else { return };
    let (causes, room) = (causes(state, effect), usize::from(area.width).min(84));
    let most = room.saturating_sub(BOX + 1 + BESIDE).max(room * 2 / 5);
    let labelled =
        |is_brief| causes.iter().map(|&it| label(graph, it, effect, is_brief)).collect_vec();
    let labels = Some(labelled(false))
        .filter(|it| cells::widest(it) <= most)
        .unwrap_or_else(|| labelled(true));
    let width = cells::widest(&labels).min(most);
    let beside = room.saturating_sub(BOX + width + 1);
    let labels = cut_apart(&labels, width);

    let place = causes.iter().position(|&cause| cause == cursor);
    let height = usize::from(area.height).saturating_sub(HEADER_ROWS);
    let shown = pane.rows.follow(place.unwrap_or(0), height, causes.len());
    let (lit, mut has_ratios) = (lit_edges(state), false);
    for (y, row) in (HEADER_ROWS..).zip(shown.clone()) {
        let (cause, arrow) = (causes[row], Edge::directed(causes[row], effect));
        let both_ways = Edge::bidirected(cause, effect);
        let tick = match [arrow, both_ways].map(|edge| graph.has_edge(edge)) {
            [true, true] => "[#]",
            [true, false] => "[x]",
            [false, true] => "[~]",
            [false, false] => "[ ]",
        };
        let is_active = pane.editor == Editor::Checklist && state.focus == Pane::Graph;
        let style = if cause == cursor && is_active {
            theme::CURSOR
        } else if lit.contains(&arrow) || lit.contains(&both_ways) {
            theme::ALARM
        } else if cause == cursor {
            theme::HEADING
        } else {
            theme::PLAIN
        };
        canvas.put(area, 0, y, &format!("{tick} {}", labels[row]), style);
        let ratio = || ratio(state, arrow, beside).inspect(|_| has_ratios = true);
        if let Some((words, style)) = remark(state, arrow, both_ways).or_else(ratio) {
            canvas.put(area, BOX + width + 1, y, &cells::right(&words, beside), style);
        }
        let (from, to) = (cause.index(), effect.index());
        canvas.on_click(
            area,
            0,
            y,
            room,
            Action::ClickEdge { from, to, bidirected: false, in_drawing: false },
        );
    }
    if causes.is_empty() {
        canvas.put(area, 0, HEADER_ROWS, "No arrow can be drawn into it.", theme::FAINT);
    }
    let title = heading(state, effect);
    let end = canvas.put(area, 0, 0, &cells::clip(&title, room), theme::HEADING);
    let columns =
        ["odds ratio (95% CI)", "OR (95% CI)"].into_iter().find(|it| end + 1 + it.len() <= room);
    if let Some(columns) = columns.filter(|_| has_ratios) {
        canvas.put(area, room - columns.len(), 0, columns, theme::ACCENT);
    }
    canvas.more(area, shown.start, causes.len() - shown.end);
}

fn heading(state: &State, effect: NodeId) -> String {
    let graph = state.graph();
    let Some(variable) = graph.variable_of(effect).map(|it| graph.name(it)) else {
        return format!("What may cause {}?", graph.name(effect));
    };
    // Where rows stand for several people, or only some are asked about, this would be another share.
    let table = state.table().filter(|_| state.study().population == Default::default());
    let share = table.and_then(|it| Some(it.find(variable)?.missing() as f64 / it.rows() as f64));
    let share = share.map(|share| format!(" ({}%)", crate::text::significant(100.0 * share, 2)));
    format!("Why is {variable} missing?{}", share.unwrap_or_default())
}

fn label(graph: &Graph, cause: NodeId, effect: NodeId, is_brief: bool) -> String {
    let name = graph.name(cause);
    match graph.role(cause) {
        Role::Partial { indicator } if indicator == effect => format!("{name} itself"),
        _ if is_brief => name.to_owned(),
        Role::Partial { .. } if graph.is_recorded() && graph.role(effect).is_indicator() => {
            format!("{name}, if recorded")
        }
        Role::Indicator { of } => format!("a gap in {}", graph.name(of)),
        Role::Latent => format!("{name}, hidden"),
        Role::Observed | Role::Partial { .. } => name.to_owned(),
    }
}

/// What a toggle would do, if that is worth a warning, or what the data say of an absent arrow.
fn remark(state: &State, arrow: Edge, both_ways: Edge) -> Option<(String, Style)> {
    let graph = state.graph();
    let is_called_for =
        !graph.has_edge(arrow) && contradiction(state, arrow.from, arrow.to).is_some();
    let (words, style) = match state.preview.effect(arrow) {
        _ if [arrow, both_ways].into_iter().any(|it| graph.has_edge(it) && restores(state, it)) => {
            ("removing it repairs", theme::GOOD)
        }
        _ if confounds(state, arrow) => ("confounds the effect", theme::BAD),
        ToggleEffect::Loses => {
            let mut after = graph.clone();
            after.add_edge(arrow).ok()?;
            let words = match fate_of_question(state, after) {
                Some(Verdict::NotIdentified | Verdict::Undetermined) => "loses the answer",
                _ => "loses the full law",
            };
            (words, theme::BAD)
        }
        _ if is_called_for => return Some(("data call for it".to_owned(), theme::CAUTION)),
        _ => return None,
    };
    Some((format!("{}{words}", if is_called_for { "? " } else { "" }), style))
}

/// The odds of being missing that go with an arrow. Where they have no room, or are several, it
/// says where they are.
fn ratio(state: &State, arrow: Edge, room: usize) -> Option<(String, Style)> {
    let (graph, analysis) = (state.graph(), state.estimates.fresh()?);
    let [cause, effect] = [arrow.from, arrow.to].map(|node| graph.name(node));
    let is_own = |it: &&OddsRatio| {
        it.indicators == [effect] && it.variables.iter().any(|name| name == cause)
    };
    let own =
        analysis.odds_ratios.iter().filter(is_own).filter(|_| graph.has_edge(arrow)).collect_vec();
    let elsewhere = || ("T lists it".to_owned(), theme::FAINT);
    let only = match own[..] {
        [] => return None,
        [only] if only.variables.len() == 1 => only,
        _ => return Some(elsewhere()),
    };
    let [label, value, interval] = odds_ratios::written::<Sheet>(only);
    // Its step, its level or what it compares, without which the number would mean something else.
    let unit = label.strip_prefix(cause).unwrap_or(&label).trim_start().to_owned();
    let unit = [unit].into_iter().chain(only.note.as_ref().map(|note| note.words(VOICE)));
    let unit = unit.filter(|part| !part.is_empty()).join(", ");
    let whole = format!("{value} ({interval})");
    let forms = match only.odds_ratio {
        None => vec![unit],
        Some(_) if interval.is_empty() => vec![format!("{unit}  {value}")],
        Some(_) => vec![
            format!("{unit}  {whole:>19}"),
            format!("{unit}  {whole}"),
            format!("{unit}  {value}"),
        ],
    };
    let fitting = forms
        .into_iter()
        .map(|form| form.trim_start().to_owned())
        .find(|form| cells::width(form) <= room);
    Some(fitting.map_or_else(elsewhere, |words| (words, theme::PLAIN)))
}
