//! What a key or a click asks for.

use tui_input::InputRequest;

use super::panes::Pane;
use super::panes::graph::{Editor, Reach};
use super::panes::sizes::Divider;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    /// Runs a `:` command, so that a key and its command cannot differ.
    Command(&'static str),
    /// Opens the command line with this much typed.
    Type(&'static str),
    Move(Motion),
    Accept,
    Back,
    /// An entry of a list, by its place.
    Choose(usize),
    Copy,
    /// A key that edits the command line.
    Edit(InputRequest),
    Paste(String),

    /// In the picker's checklist.
    Tick,
    TickAll,
    PreviousStep,
    /// A click on one of the picker's steps.
    Step(usize),

    Focus(Pane),
    NextPane,
    PreviousPane,
    Zoom,
    FitPanes,

    /// The button went down on a border between panes.
    PressDivider(Divider),

    Toggle(Reach),
    StartHere,
    Carry,
    Fold,
    UseEditor(Editor),
    ToggleIndicator,
    RemoveNode,
    FocusView,
    /// A click on a cell, a tick or an arrowhead, by the places of its nodes.
    ClickEdge {
        from: usize,
        to: usize,
        bidirected: bool,
        /// There a node may stand for its box.
        in_drawing: bool,
    },
    /// The button went down on a node of the drawing, by its place.
    PressNode(usize),
    /// A click that moves the cursor to a row, a column or both.
    ClickNode {
        row: Option<usize>,
        column: Option<usize>,
    },

    Target,
    Group,
    ToggleColumn,
    ColumnSettings,
    NextDataView,
    ClickColumn(usize),

    Unpin,
    OtherParameter,
    NextArm,

    Interrupt,
    Suspend,
    Redraw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Motion {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    PageLeft,
    PageRight,
    Top,
    Bottom,
}

impl Motion {
    /// The rows to move down by, where a page has `page` of them.
    pub(crate) fn rows(self, page: usize) -> isize {
        match self {
            Self::Up => -1,
            Self::Down => 1,
            Self::PageUp => -(page as isize),
            Self::PageDown => page as isize,
            Self::Top => isize::MIN,
            Self::Bottom => isize::MAX,
            Self::Left | Self::Right | Self::PageLeft | Self::PageRight => 0,
        }
    }

    pub(crate) fn columns(self, page: usize) -> isize {
        match self {
            Self::Left => -1,
            Self::Right => 1,
            Self::PageLeft => -(page as isize),
            Self::PageRight => page as isize,
            _ => 0,
        }
    }

    /// For an arrow key, one step across and down.
    pub(crate) fn direction(self) -> Option<[f64; 2]> {
        let is_arrow = matches!(self, Self::Up | Self::Down | Self::Left | Self::Right);
        is_arrow.then(|| [self.columns(0) as f64, self.rows(0) as f64])
    }

    /// Where a cursor on `row` of `total` ends up.
    pub(crate) fn row_from(self, row: usize, page: usize, total: usize) -> usize {
        row.saturating_add_signed(self.rows(page)).min(total.saturating_sub(1))
    }

    pub(crate) fn column_from(self, column: usize, page: usize, total: usize) -> usize {
        column.saturating_add_signed(self.columns(page)).min(total.saturating_sub(1))
    }
}
