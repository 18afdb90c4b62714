//! What was on screen when a step began, which is what its text describes.

use anyhow::Result;

use crate::graph::Edge;
use crate::study::Study;
use crate::tui::document::Version;
use crate::tui::views::{self, View};
use crate::tui::{State, panes};

pub(super) struct Scene {
    version: Version,
    cursor: Option<Edge>,
    pub view: Option<View>,
}

impl Scene {
    pub(super) fn of(state: &State) -> Self {
        let cursor = state.graph_pane.cursor(state.graph());
        let cursor = cursor.map(|(from, to)| Edge::directed(from, to));
        Self { version: state.document.now.clone(), cursor, view: state.views.open }
    }

    pub(super) fn study(&self) -> &Study {
        &self.version.study
    }

    /// Puts the scene back as one more edit, so that undo returns to what the learner was trying.
    pub(super) fn restore(&self, state: &mut State, label: String) -> Result<()> {
        let Version { study, notes, home, .. } = self.version.clone();
        // The home holds the truth about the lesson's data.
        let home = (home != state.document.now.home).then(|| state.document.homes[home].clone());
        let is_other_study = home.is_some();
        state.commit(label, study, notes, home);
        if is_other_study {
            panes::arrange(state);
        }
        self.cursor.into_iter().for_each(|edge| state.graph_pane.go_to_edge(edge));
        views::close(state);
        self.view.map_or(Ok(()), |view| views::open(state, view))
    }
}
