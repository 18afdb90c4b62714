//! A network with a table for each node. What is seen, and each measure, are then polynomials in the
//! tables' entries, which are evaluated here with their slopes, exactly or in floating point.

use std::collections::HashMap;
use std::ops::{Add, Mul, Range, Sub};

use super::network::{Kind, Measure, Network};
use super::shapes::Shape;

pub(super) trait Number:
    Copy + From<u8> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    fn half() -> Self;
}

impl Number for f64 {
    fn half() -> Self {
        0.5
    }
}

/// Every list of chances starts with these constants.
const ZERO: usize = 0;
const ONE: usize = 1;
const HALF: usize = 2;

/// Entries of tables are places in one list of chances, so that rows can be fixed, or share their entries.
#[derive(Clone, Debug)]
pub(super) struct Model {
    pub network: Network,
    pub shape: Shape,
    /// For each node, row after row, with the last parent changing fastest.
    pub tables: Vec<Vec<usize>>,
    /// The runs of chances that are free but for adding up to 1, each with its node.
    pub rows: Vec<(usize, Range<usize>)>,
    /// For each cell that can occur, the level of every node, and the entry of its table that applies.
    states: Vec<u8>,
    factors: Vec<u32>,
    /// For each of those cells, what it is seen as.
    seen_as: Vec<usize>,
    pub seen_count: usize,
}

/// The observed law at one list of chances. Slopes are in each chance, as if none were tied to another.
pub(super) struct Observed<T> {
    pub cells: Vec<T>,
    pub slopes: Vec<Vec<T>>,
}

/// A measure is `total / mass`, and its slopes are `slopes / mass²`.
pub(super) struct Measured<T> {
    pub total: T,
    pub mass: T,
    pub slopes: Vec<T>,
}

/// Every combination of levels, with the last changing fastest.
pub(super) fn settings(levels: &[usize]) -> impl Iterator<Item = Vec<u8>> {
    let digits = move |mut number: usize| {
        let mut state = vec![0; levels.len()];
        for (digit, &count) in state.iter_mut().zip(levels).rev() {
            (*digit, number) = ((number % count) as u8, number / count);
        }
        state
    };
    (0..levels.iter().product()).map(digits)
}

impl Model {
    pub(super) fn new(network: Network, shape: Shape) -> Self {
        let (tables, rows, states, factors, seen_as) = Default::default();
        let mut model =
            Self { network, shape, tables, rows, states, factors, seen_as, seen_count: 0 };
        (0..model.network.nodes.len()).for_each(|place| model.add_table(place));
        model.list_cells();
        model
    }

    fn add_table(&mut self, place: usize) {
        let (node, Shape { levels, coins }) = (&self.network.nodes[place], &self.shape);
        let is_coin = Vec::from_iter(node.parents.iter().map(|parent| coins.contains(parent)));
        let (mut table, mut shared) = (Vec::new(), HashMap::new());
        for mut setting in settings(&Vec::from_iter(node.parents.iter().map(|&it| levels[it]))) {
            let follows = matches!(node.kind, Kind::Indicator { follows: true, .. });
            if follows && setting.last() == Some(&0) {
                table.extend([ONE, ZERO]);
            } else if node.parents.is_empty() && coins.contains(&place) {
                table.extend([HALF, HALF]);
            } else {
                let tossed = setting.iter_mut().zip(&is_coin).filter(|(_, is_coin)| **is_coin);
                let is_odd = tossed.fold(0, |sum, (level, _)| sum ^ std::mem::take(level)) == 1;
                let first = self.rows.last().map_or(HALF + 1, |(_, row)| row.end);
                let row = shared.entry(setting).or_insert_with(|| {
                    self.rows.push((place, first..first + levels[place]));
                    first..first + levels[place]
                });
                if is_odd { table.extend(row.clone().rev()) } else { table.extend(row.clone()) }
            }
        }
        self.tables.push(table);
    }

    fn list_cells(&mut self) {
        let (nodes, levels) = (&self.network.nodes, &self.shape.levels);
        let mut known = vec![None; levels.iter().product()];
        for state in settings(levels) {
            let number = |sum, place: usize| sum * levels[place] + usize::from(state[place]);
            let entry = |place: usize| {
                let row = nodes[place].parents.iter().copied().fold(0, number);
                self.tables[place][number(row, place)]
            };
            if (0..nodes.len()).any(|place| entry(place) == ZERO) {
                continue;
            }
            let shown = (0..nodes.len()).fold(0, |sum, place| match self.is_seen(&state, place) {
                true => number(sum, place),
                false => sum * levels[place],
            });
            self.seen_as.push(*known[shown].get_or_insert(self.seen_count));
            self.seen_count += usize::from(known[shown] == Some(self.seen_count));
            self.factors.extend((0..nodes.len()).map(|place| entry(place) as u32));
            self.states.extend(state);
        }
    }

    pub(super) fn is_seen(&self, state: &[u8], place: usize) -> bool {
        match self.network.nodes[place].kind {
            Kind::Variable { indicator } => indicator.is_none_or(|it| state[it] == 1),
            Kind::Indicator { .. } => true,
            Kind::Latent => false,
        }
    }

    pub(super) fn chance_count(&self) -> usize {
        self.rows.last().map_or(HALF + 1, |(_, row)| row.end)
    }

    /// The multiplications in one call of [`Self::observed`], or for one measure.
    pub(super) fn cost(&self) -> usize {
        3 * self.factors.len()
    }

    /// A list of chances, for which `fill` writes each free row of the node that it is given.
    pub(super) fn chances<T: Number>(&self, mut fill: impl FnMut(usize, &mut [T])) -> Vec<T> {
        let mut chances = vec![T::from(0); self.chance_count()];
        (chances[ONE], chances[HALF]) = (T::from(1), T::half());
        self.rows.iter().for_each(|(node, row)| fill(*node, &mut chances[row.clone()]));
        chances
    }

    /// Each cell that can occur: the levels of the nodes, what it is seen as, and its chance.
    pub(super) fn cells<T: Number>(
        &self,
        chances: &[T],
    ) -> impl Iterator<Item = (&[u8], usize, T)> {
        let product =
            |all: &[u32]| all.iter().fold(T::from(1), |so, &it| so * chances[it as usize]);
        let width = self.tables.len();
        itertools::izip!(
            self.states.chunks(width),
            self.seen_as.iter().copied(),
            self.factors.chunks(width).map(product)
        )
    }

    /// Adds a cell's slopes, times `weight`, and returns its chance, times `weight`.
    fn add_cell<T: Number>(&self, cell: usize, weight: T, chances: &[T], slopes: &mut [T]) -> T {
        fn from<T: Number>(factors: &[u32], before: T, chances: &[T], slopes: &mut [T]) -> T {
            let Some((&first, rest)) = factors.split_first() else { return T::from(1) };
            let (first, chance) = (first as usize, chances[first as usize]);
            let after = from(rest, before * chance, chances, slopes);
            slopes[first] = slopes[first] + before * after;
            chance * after
        }
        let width = self.tables.len();
        weight * from(&self.factors[cell * width..][..width], weight, chances, slopes)
    }

    pub(super) fn observed<T: Number>(&self, chances: &[T]) -> Observed<T> {
        let mut cells = vec![T::from(0); self.seen_count];
        let mut slopes = vec![vec![T::from(0); chances.len()]; self.seen_count];
        for (cell, &seen) in self.seen_as.iter().enumerate() {
            cells[seen] = cells[seen] + self.add_cell(cell, T::from(1), chances, &mut slopes[seen]);
        }
        Observed { cells, slopes }
    }

    pub(super) fn measured<T: Number>(&self, measure: &Measure, chances: &[T]) -> Measured<T> {
        let (mut total, mut mass) = (T::from(0), T::from(0));
        let values = || self.states.chunks(self.tables.len()).map(|state| measure.value(state));
        for ((_, _, chance), value) in self.cells(chances).zip(values()) {
            if let Some(value) = value {
                (total, mass) = (total + T::from(value) * chance, mass + chance);
            }
        }
        let mut slopes = vec![T::from(0); chances.len()];
        for (cell, value) in values().enumerate().filter_map(|(cell, it)| Some((cell, it?))) {
            self.add_cell(cell, T::from(value) * mass - total, chances, &mut slopes);
        }
        Measured { total, mass, slopes }
    }
}
