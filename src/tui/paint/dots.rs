//! Braille characters as a grid of dots, for lines that are finer than the cells.

/// The dots across and down a cell.
pub(crate) const IN_A_CELL: [usize; 2] = [2, 4];

/// The dots of one cell.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dots(u8);

impl Dots {
    /// With the dot in this column and row of the whole grid, counted from the top.
    pub(crate) fn with(self, [x, y]: [usize; 2]) -> Self {
        const BITS: [[u8; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];
        Self(self.0 | BITS[x % IN_A_CELL[0]][y % IN_A_CELL[1]])
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn glyph(self) -> char {
        char::from_u32(0x2800 + u32::from(self.0)).unwrap_or(' ')
    }
}

/// The cell that holds a dot.
pub(crate) fn cell_of(dot: [usize; 2]) -> [usize; 2] {
    [0, 1].map(|axis| dot[axis] / IN_A_CELL[axis])
}
