//! The node-link drawing: a name for each node, and for each edge a line with an arrowhead of its own.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Modifier, Style};

use super::ink::{Ink, Pen, Weight};
use super::key::{self, Key};
use super::marks::{adjusted, called_for, lit_edges};
use super::picture::Picture;
use super::{Editor, selection};
use crate::graph::{Edge, Role};
use crate::layout::geometry::{Label, Size};
use crate::layout::{self, Layout, Link, Route};
use crate::report::wording::graph::drawing as words;
use crate::tui::paint::{Canvas, cells, theme};
use crate::tui::panes::Pane;
use crate::tui::{Action, State};

/// The absent edges that the data call for most strongly are drawn, up to so many.
const MOST_CALLED_FOR: usize = 3;

/// What a line stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    /// An absent edge that the cursor is on.
    Proposed,
    /// An absent edge that the data call for.
    CalledFor,
    Edge,
    /// On the path that loses identification.
    Blamed,
}

impl Meaning {
    pub(super) fn pen(self, is_bidirected: bool) -> Pen {
        let (weight, style) = match self {
            Self::Proposed => (Weight::Ghost, theme::HEADING),
            Self::CalledFor => (Weight::Ghost, theme::CAUTION),
            Self::Edge if is_bidirected => (Weight::Light, theme::CAUTION),
            Self::Edge => (Weight::Light, theme::PLAIN),
            Self::Blamed => (Weight::Heavy, theme::ALARM),
        };
        Pen { weight, is_dashed: is_bidirected, style }
    }
}

struct Line {
    link: Link,
    route: Route,
    meaning: Meaning,
    is_at_cursor: bool,
}

/// The part of the board that is in sight, and where it is on screen.
struct View {
    area: Rect,
    shown: [Range<usize>; 2],
}

impl View {
    fn spot(&self, [x, y]: [usize; 2]) -> Option<[usize; 2]> {
        let [columns, rows] = &self.shown;
        (columns.contains(&x) && rows.contains(&y)).then(|| [x - columns.start, y - rows.start])
    }
}

/// Draws the graph in `area` and the key to it in `below`.
pub(super) fn draw(
    state: &State,
    layout: &Arc<Layout>,
    canvas: &mut Canvas,
    area: Rect,
    below: Rect,
) {
    let (graph, pane) = (state.graph(), &state.graph_pane);
    let Some((from, to)) = pane.cursor(graph) else { return };
    let room = [area.width, area.height].map(usize::from);
    let lit = lit_edges(state).into_iter().map(|edge| layout.link_of(edge)).collect_vec();
    let all = layout.links(graph);
    let here = layout.spot_of(pane.here(graph).unwrap_or(to));
    let links = chosen(&all, &lit, here, pane.focus_view, room);
    let picture = pane.picture.of(graph, layout, links, room);
    let view = view(state, &picture, here, area);
    pane.corner
        .set([0, 1].map(|axis| i32::from([area.x, area.y][axis]) - view.shown[axis].start as i32));

    let lines = lines(state, layout, &picture, &lit);
    draw_lines(state, layout, &lines, canvas, &view);
    let adjusted = adjusted(state);
    for (place, (spot, &label)) in layout.spots.iter().zip(&picture.board.labels).enumerate() {
        let is_blamed = lit.iter().any(|link| link.ends().contains(&place));
        let is_adjusted = (spot.members - adjusted).is_empty();
        let own = if is_adjusted { theme::STRONG.patch(theme::GOOD) } else { theme::STRONG };
        let mut style = if is_blamed { theme::ALARM } else { own };
        if spot.members.contains(from) || spot.members.contains(to) {
            style = if is_blamed { style } else { theme::HEADING };
            let is_active =
                place == here && state.focus == Pane::Graph && pane.editor == Editor::Drawing;
            style = style.add_modifier(if is_active {
                Modifier::REVERSED
            } else {
                Modifier::UNDERLINED
            });
        }
        let (open, close) =
            if is_adjusted { walls(state) } else { brackets(graph.role(spot.leader)) };
        let text =
            format!("{open}{}{close}", cells::centre(&picture.names[place], label.width - 2));
        draw_name(canvas, &view, label, &text, style, Action::PressNode(spot.leader.index()));
    }

    let drawn = lines
        .iter()
        .filter(|line| all.contains(&line.link) && line.meaning >= Meaning::Edge)
        .count();
    let is_seen =
        |it: &&Label| [it.x, it.x + it.width - 1].iter().all(|&x| view.spot([x, it.y]).is_some());
    let unseen = picture.board.labels.iter().filter(|label| !is_seen(label)).count();
    let notes = [
        (picture.links.len() < all.len())
            .then(|| format!("the cursor's edges: {drawn} of {}", all.len())),
        (picture.links.len() >= all.len() && drawn < all.len())
            .then(|| format!("no room for {} of {} edges", all.len() - drawn, all.len())),
        (unseen > 0).then(|| format!("{unseen} out of sight")),
        graph.is_icin().then(|| "icin has no edges to draw".to_owned()),
        words::joined(graph),
    ];
    let mut key = Key::new(notes.into_iter().flatten());
    key::explain_drawing(
        &mut key,
        state,
        layout,
        lines.iter().map(|it| (it.meaning, it.link.is_bidirected)),
    );
    key.draw(canvas, below);
}

/// Every link while they are few enough to follow, and otherwise the blamed ones and those of one node.
fn chosen(
    all: &[Link],
    lit: &[Link],
    here: usize,
    only_here: bool,
    [columns, rows]: Size,
) -> Vec<Link> {
    let most = (12 + columns * rows / 62).min(100);
    let is_whole = all.len() <= most && !only_here;
    let own = all.iter().filter(|link| is_whole || link.ends().contains(&here));
    let own = own.sorted_by_key(|link| !is_whole && link.to != here);
    // Sorted, so that a change of blame does not route the same links in another order.
    lit.iter().chain(own.take(most)).copied().sorted().dedup().collect()
}

fn view(state: &State, picture: &Picture, here: usize, area: Rect) -> View {
    let (Label { x, y, width }, [columns, rows]) = (picture.board.labels[here], picture.board.size);
    let [across, down] = &state.graph_pane.panned;
    // Beyond both ends of the name, so that its arrowheads show too.
    across.follow((x + width + 2).min(columns - 1), area.width.into(), columns);
    down.follow((y + 2).min(rows - 1), area.height.into(), rows);
    let shown = [
        across.follow(x.saturating_sub(2), area.width.into(), columns),
        down.follow(y.saturating_sub(2), area.height.into(), rows),
    ];
    View { area, shown }
}

/// The picture's lines, and then those that come and go with the cursor and the tests, which are
/// routed round the others and so disturb none. The ones that matter most are last.
fn lines(state: &State, layout: &Layout, picture: &Picture, lit: &[Link]) -> Vec<Line> {
    let graph = state.graph();
    let cursor = selection::previewed(state);
    let at_cursor = cursor.first().map(|&edge| layout.link_of(edge)).filter(|it| it.from != it.to);
    let line = |link: Link, route, meaning| Line {
        link,
        route,
        meaning,
        is_at_cursor: Some(link) == at_cursor,
    };
    let mut lines = Vec::new();
    for (&link, route) in picture.links.iter().zip(&picture.routes) {
        let meaning = if lit.contains(&link) { Meaning::Blamed } else { Meaning::Edge };
        lines.extend(route.clone().map(|route| line(link, route, meaning)));
    }
    let is_legal = |edge: &Edge| graph.refusal(*edge).is_none();
    let called = called_for(state).map(|edge| layout.link_of(edge));
    let called = called.dedup().take(MOST_CALLED_FOR).map(|link| (link, Meaning::CalledFor));
    let own = match cursor.iter().any(|&edge| graph.has_edge(edge)) {
        true => at_cursor.map(|link| (link, Meaning::Edge)),
        false => {
            at_cursor.filter(|_| cursor.iter().any(is_legal)).map(|link| (link, Meaning::Proposed))
        }
    };
    // The note on variables that are all joined covers pairs that run both ways between two boxes.
    let is_true_of_all = |link: &Link| {
        let ends = link.ends().map(|end| layout.spots[end]);
        let is_noted = ends.iter().all(|it| graph.role(it.leader).is_variable())
            && layout::unjoined(graph).is_some();
        link.is_bidirected || !is_noted || !ends.iter().any(|it| it.is_box())
    };
    let own = own.filter(|(link, _)| is_true_of_all(link));
    let mut board = picture.board.clone();
    for (link, meaning) in called.chain(own).filter(|(link, _)| link.from != link.to) {
        if let Some(route) =
            lines.iter().all(|it| it.link != link).then(|| board.route(link)).flatten()
        {
            board.lay(&route, 1);
            lines.push(line(link, route, meaning));
        }
    }
    lines.sort_by_key(|line| (line.meaning == Meaning::Blamed, line.is_at_cursor, line.meaning));
    lines
}

fn draw_lines(state: &State, layout: &Layout, lines: &[Line], canvas: &mut Canvas, view: &View) {
    let pen = |line: &Line| {
        let pen = line.meaning.pen(line.link.is_bidirected);
        let is_marked = line.is_at_cursor && line.meaning != Meaning::Blamed;
        if is_marked { Pen { style: theme::HEADING, ..pen } } else { pen }
    };
    let mut ink = Ink::new(state.theme.ascii);
    lines.iter().enumerate().for_each(|(place, line)| ink.stroke(&line.route, pen(line), place));
    let mut put = |cell, glyph: char, style, action| {
        let Some([x, y]) = view.spot(cell) else { return };
        canvas.put(view.area, x, y, glyph.encode_utf8(&mut [0; 4]), style);
        canvas.on_click(view.area, x, y, 1, action);
    };
    let ends = |line: &Line| line.link.ends().map(|end| layout.spots[end].leader.index());
    for (cell, glyph, style, place) in ink.cells() {
        let [row, column] = ends(&lines[place]).map(Some);
        put(cell, glyph, style, Action::ClickNode { row, column });
    }
    for line in lines {
        let ([from, to], pen) = (ends(line), pen(line));
        for port in line.route.ports.iter().filter(|port| port.has_arrowhead) {
            let glyph =
                if line.meaning == Meaning::CalledFor { '?' } else { pen.arrowhead(port.side) };
            let click = Action::ClickEdge {
                from,
                to,
                bidirected: line.link.is_bidirected,
                in_drawing: true,
            };
            put(port.cell, glyph, pen.style.add_modifier(Modifier::BOLD), click);
        }
    }
}

/// `[variable]`, `(indicator)` or `{latent}`.
fn brackets(role: Role) -> (char, char) {
    match role {
        Role::Latent => ('{', '}'),
        Role::Indicator { .. } => ('(', ')'),
        Role::Observed | Role::Partial { .. } => ('[', ']'),
    }
}

/// Round a variable that an effect is adjusted for.
pub(super) fn walls(state: &State) -> (char, char) {
    if state.theme.ascii { ('=', '=') } else { ('║', '║') }
}

fn draw_name(
    canvas: &mut Canvas,
    view: &View,
    label: Label,
    text: &str,
    style: Style,
    action: Action,
) {
    let hidden = view.shown[0].start.saturating_sub(label.x);
    let gone = cells::start(text, hidden);
    if let Some([x, y]) = view.spot([label.x + hidden, label.y]).filter(|_| hidden < label.width) {
        canvas.put(view.area, x, y, text.get(gone.len()..).unwrap_or(""), style);
        canvas.on_click(view.area, x, y, label.width - hidden, action);
    }
}

/// Where on the board the pointer is, as shares of its width and height.
pub(crate) fn share_at(state: &State, at: Position) -> Option<[f64; 2]> {
    let (size, corner) =
        (state.graph_pane.picture.get()?.board.size, state.graph_pane.corner.get());
    Some([0, 1].map(|axis| {
        (f64::from(i32::from([at.x, at.y][axis]) - corner[axis]) + 0.5) / size[axis] as f64
    }))
}
