//! What a key or a click asks for.

use tui_input::InputRequest;

use super::panes::Pane;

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

    ToggleArrow,
    ToggleBidirected,
    ToggleIndicator,
    RemoveNode,
    FocusView,
    /// A click on the matrix or on an edge of the drawing, by the places of its nodes.
    ClickEdge {
        from: usize,
        to: usize,
        bidirected: bool,
    },
    /// A click on a node's name moves the matrix's cursor to its row or its column.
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

    /// Where a cursor on `row` of `total` ends up.
    pub(crate) fn row_from(self, row: usize, page: usize, total: usize) -> usize {
        row.saturating_add_signed(self.rows(page)).min(total.saturating_sub(1))
    }

    pub(crate) fn column_from(self, column: usize, page: usize, total: usize) -> usize {
        column.saturating_add_signed(self.columns(page)).min(total.saturating_sub(1))
    }
}
