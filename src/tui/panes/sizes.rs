//! The room of the three panes: what their contents need, unless the user has moved a border.

use anyhow::{Context, Result, ensure};
use ratatui::layout::{Constraint, Layout, Position, Rect};

use super::{Pane, graph, results};
use crate::tui::paint::{Hit, Sheet};
use crate::tui::{Action, State};

const BORDERS: u16 = 2;
/// With their borders. The results need this many columns for an estimate beside its interval.
const NARROWEST_RESULTS: u16 = 36;
const NARROWEST: u16 = 20;
const LOWEST: u16 = 4;
/// With fewer rows than this, as under a lesson, the data show only while they have the focus.
const FEWEST_ROWS_FOR_THREE: u16 = 21;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Divider {
    /// Between the graph and the other two.
    Upright,
    /// Between the results and the data.
    Level,
}

/// Where the user has put each divider, in per cent of the screen, so that it holds at any size.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sizes(pub [Option<u16>; 2]);

impl Divider {
    pub(crate) const ALL: [Self; 2] = [Self::Upright, Self::Level];

    /// As `:` commands and study files call it.
    pub(crate) fn name(self) -> &'static str {
        ["graph-width", "results-height"][self as usize]
    }

    /// The panes' whole extent across this divider, and where it stands now.
    fn span(self, state: &State) -> Option<(u16, u16, u16)> {
        let area =
            |wanted| state.pane_areas.iter().find(|(pane, _)| *pane == wanted).map(|it| it.1);
        let (graph, results) = (area(Pane::Graph)?, area(Pane::Results)?);
        Some(match self {
            Self::Upright => (graph.x, graph.width + results.width, graph.width),
            Self::Level => (graph.y, graph.height, results.height),
        })
    }

    pub(crate) fn drag(self, state: &mut State, to: Position) {
        if let Some((start, whole, _)) = self.span(state) {
            self.set(state, ([to.x, to.y][self as usize] + 1).saturating_sub(start), whole);
        }
    }

    fn set(self, state: &mut State, cells: u16, whole: u16) {
        let share = (100 * u32::from(cells)).div_ceil(whole.max(1).into());
        state.sizes.0[self as usize] = Some(share.clamp(10, 90) as u16);
    }

    /// To so many per cent, or with a sign by so many cells. With nothing, back to what the contents need.
    pub(crate) fn command(self, state: &mut State, typed: &str) -> Result<()> {
        if typed.is_empty() {
            state.sizes.0[self as usize] = None;
            return Ok(());
        }
        let number: i16 = typed
            .trim_end_matches('%')
            .parse()
            .ok()
            .context("give a percentage such as 60, or a step such as +4")?;
        if typed.starts_with(['+', '-']) {
            let (_, whole, now) = self.span(state).context("only one pane is showing")?;
            self.set(state, now.saturating_add_signed(number), whole);
        } else {
            ensure!((10..=90).contains(&number), "a pane takes from 10 to 90 per cent");
            self.set(state, number as u16, 100);
        }
        Ok(())
    }

    fn chosen(self, state: &State, whole: u16, least: u16) -> Option<u16> {
        let cells = u32::from(state.sizes.0[self as usize]?) * u32::from(whole) / 100;
        Some((cells.min(whole.saturating_sub(least).into()) as u16).max(least))
    }
}

pub(crate) fn three_panes(state: &State, area: Rect) -> Vec<(Pane, Rect)> {
    let spared = area.width.saturating_sub(NARROWEST_RESULTS.max(area.width / 5 * 2 - 2));
    let wanted = graph::wanted_width(state).min(spared.into()) as u16 + 2 * BORDERS;
    let width = Divider::Upright.chosen(state, area.width, NARROWEST);
    let width = width.unwrap_or(wanted.max(area.width / 2).min(spared));
    let [graph, right] =
        Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]).areas(area);
    let chosen = Divider::Level.chosen(state, area.height, LOWEST);
    if area.height < FEWEST_ROWS_FOR_THREE && state.focus != Pane::Data && chosen.is_none() {
        return vec![(Pane::Graph, graph), (Pane::Results, right)];
    }
    let unshared = state.table().is_none().then(|| area.height.saturating_sub(LOWEST));
    let height = chosen.or(unshared).unwrap_or_else(|| {
        let mut sheet =
            Sheet::new(right.width.saturating_sub(2 * BORDERS)).with_measure(results::MEASURE);
        results::write(state, &mut sheet, false);
        let data = if state.focus == Pane::Data {
            (area.height * 2 / 5).max(9)
        } else {
            (area.height / 5).max(6)
        };
        let most = area.height.saturating_sub(data);
        // In steps, so that a line more or less in the results does not shift the data.
        let wanted = (sheet.lines.len().min(most.into()) as u16 + BORDERS).next_multiple_of(8);
        wanted.max(area.height / 2).min(most)
    });
    let [results, data] =
        Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(right);
    vec![(Pane::Graph, graph), (Pane::Data, data), (Pane::Results, results)]
}

/// The two borders on each side of a divider, by which it is dragged.
pub(crate) fn dividers(panes: &[(Pane, Rect)]) -> Vec<Hit> {
    let hit = |divider, area| Hit { area, action: Action::PressDivider(divider) };
    let beside = |&(pane, area): &(Pane, Rect)| match pane {
        Pane::Graph => Some(hit(
            Divider::Upright,
            Rect { x: area.right().saturating_sub(1), width: 2, ..area },
        )),
        Pane::Data => {
            Some(hit(Divider::Level, Rect { y: area.y.saturating_sub(1), height: 2, ..area }))
        }
        Pane::Results => None,
    };
    panes.iter().filter(|_| panes.len() > 1).filter_map(beside).collect()
}
