//! People dealt at random into folds, so that each is predicted by a model that has not seen them.

use super::Sampling;
use super::random::{Purpose, Stream};
use super::thresholds::EVENLY_FOLDED;

pub(crate) struct Folds {
    /// For each row, the share of its people in each fold.
    shares: Vec<[f32; Self::COUNT]>,
    seed: u64,
}

impl Folds {
    pub(crate) const COUNT: usize = 5;

    /// A cluster stays together. Other people who share a row part, since to hold out the whole row
    /// would hold out everyone with its values, and a prediction would then tell of its own outcome.
    pub(crate) fn new(sampling: &Sampling, rows: usize, seed: u64) -> Self {
        let mut stream = Stream::new(seed, Purpose::Folds, 0);
        let mut dealt = |count: usize| {
            let mut folds = Vec::from_iter((0..count).map(|at| (at % Self::COUNT) as u8));
            stream.shuffle(&mut folds);
            folds
        };
        let shares = |folds: &[u8]| {
            let share = |fold: usize| folds.iter().filter(|&&it| usize::from(it) == fold).count();
            std::array::from_fn(|fold| share(fold) as f32 / folds.len() as f32)
        };
        if let Some(clusters) = sampling.clusters() {
            let folds = dealt(clusters.groups());
            let of_row = |&cluster: &u32| shares(&[folds[cluster as usize]]);
            return Self { shares: clusters.group_of_row().iter().map(of_row).collect(), seed };
        }
        let people = |row: usize| {
            let count = sampling.masses().count(row);
            if count.fract() == 0.0 && count < EVENLY_FOLDED { count as usize } else { 0 }
        };
        let folds = dealt((0..rows).map(people).sum());
        let mut rest = &folds[..];
        let of_row = |row: usize| match rest.split_off(..people(row)) {
            Some([]) | None => [1.0 / Self::COUNT as f32; Self::COUNT],
            Some(own) => shares(own),
        };
        Self { shares: (0..rows).map(of_row).collect(), seed }
    }

    pub(super) fn share(&self, row: usize, fold: usize) -> f64 {
        f64::from(self.shares[row][fold])
    }

    /// For whatever one fold's fit draws.
    pub(super) fn stream(&self, fold: usize) -> Stream {
        Stream::new(self.seed, Purpose::Folds, 1 + fold)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Masses, Units};
    use super::*;

    #[test]
    fn a_cluster_stays_together_and_the_people_of_a_row_part() {
        let clusters = Units::clusters((0..60).map(|row| row % 20).collect(), vec![0; 20]);
        let folds = Folds::new(&Sampling::new(None, None, Some(clusters), 60.0), 60, 1).shares;
        assert!((0..40).all(|row| folds[row] == folds[row + 20] && folds[row].contains(&1.0)));
        assert!((0..5).all(|fold| folds.iter().map(|it| it[fold]).sum::<f32>() == 12.0));

        let folds = Folds::new(&Masses::counted(vec![20.0, 0.3, 900.0]).into(), 3, 1).shares;
        assert_eq!(folds, [[0.2; 5]; 3]);
    }
}
