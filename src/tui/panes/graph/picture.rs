//! The names and routes of the drawing at one size. Routing takes a millisecond or more, so they are
//! kept from frame to frame.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use crate::graph::Graph;
use crate::layout::geometry::Size;
use crate::layout::{Board, Layout, Link, Route, label_width};

/// A layout is squeezed into a pane down to this share of the room that it was planned for. Below
/// that the pane shows a part of it.
const TIGHTEST: f64 = 0.6;

pub(super) struct Picture {
    layout: Arc<Layout>,
    room: Size,
    pub links: Vec<Link>,
    pub names: Vec<String>,
    pub board: Board,
    /// One for each link.
    pub routes: Vec<Option<Route>>,
}

#[derive(Default)]
pub(super) struct LastPicture(RefCell<Option<Rc<Picture>>>);

impl LastPicture {
    pub(super) fn get(&self) -> Option<Rc<Picture>> {
        self.0.borrow().clone()
    }

    pub(super) fn of(
        &self,
        graph: &Graph,
        layout: &Arc<Layout>,
        links: Vec<Link>,
        room: Size,
    ) -> Rc<Picture> {
        let is_current =
            |it: &Rc<Picture>| (&it.layout, it.room, &it.links) == (layout, room, &links);
        if let Some(picture) = self.get().filter(is_current) {
            return picture;
        }
        let size =
            [0, 1].map(|axis| room[axis].max((TIGHTEST * layout.room[axis] as f64) as usize));
        let names = layout.names(graph, size);
        let mut board =
            layout.board(&names.iter().map(|name| label_width(name)).collect_vec(), size);
        let routes = board.route_all(&links);
        let picture =
            Rc::new(Picture { layout: layout.clone(), room, links, names, board, routes });
        self.0.replace(Some(picture.clone()));
        picture
    }
}
