//! The first visible item of a list that is longer than its room.

use std::cell::Cell;
use std::ops::Range;

/// Only drawing knows how much room there is, so drawing settles the position. This is the one
/// thing that a view writes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scroll {
    first: Cell<usize>,
    room: Cell<usize>,
}

impl Scroll {
    /// The items to show, after pulling the position back inside the list.
    pub(crate) fn window(&self, room: usize, total: usize) -> Range<usize> {
        let first = self.first.get().min(total.saturating_sub(room));
        self.first.set(first);
        self.room.set(room);
        first..total.min(first + room)
    }

    /// The items to show, after moving as little as will show `cursor`.
    pub(crate) fn follow(&self, cursor: usize, room: usize, total: usize) -> Range<usize> {
        self.first.set(self.first.get().max((cursor + 1).saturating_sub(room)).min(cursor));
        self.window(room, total)
    }

    /// Like [`Scroll::follow`], for items of different sizes. Always includes `cursor`.
    pub(crate) fn follow_sized(
        &self,
        cursor: usize,
        room: usize,
        total: usize,
        size: impl Fn(usize) -> usize,
    ) -> Range<usize> {
        let fitting = |items: &mut dyn Iterator<Item = usize>| {
            let mut used = 0;
            let fits = |&item: &usize| {
                used += size(item);
                used <= room
            };
            items.take_while(fits).count().max(1)
        };
        if cursor >= total {
            return 0..0;
        }
        let earliest = cursor + 1 - fitting(&mut (0..=cursor).rev());
        let latest = (total - fitting(&mut (0..total).rev())).clamp(earliest, cursor);
        let first = self.first.get().clamp(earliest, latest);
        self.first.set(first);
        self.room.set(fitting(&mut (first..total)));
        first..first + self.room.get()
    }

    pub(crate) fn by(&mut self, items: isize) {
        self.first.set(self.first.get().saturating_add_signed(items).min(isize::MAX as usize));
    }

    pub(crate) fn is_at_start(&self) -> bool {
        self.first.get() == 0
    }

    /// How far a page key moves.
    pub(crate) fn page(&self) -> usize {
        self.room.get().saturating_sub(1).max(1)
    }
}
