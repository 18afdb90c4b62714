//! A column made ready for models: centred, scaled, and with its levels or knots.

use std::sync::{Arc, OnceLock};

use super::thresholds::{LEAST_PER_VALUE, MOST_DISCRETE_VALUES};
use super::{DesignColumn, Feature, Levels, Masses};
use crate::data::{Column, MISSING_CODE, Values, drop_unused_levels};

/// The four knots at Harrell's quantiles, interleaved with the quartiles.
const QUANTILES: [f64; 6] = [0.05, 0.25, 0.35, 0.65, 0.75, 0.95];

#[derive(Debug)]
pub(crate) struct Input {
    pub column: Column,
    masses: Masses,
    levels: Option<Levels>,
    moments: OnceLock<(f64, f64)>,
    quantiles: OnceLock<[f64; 6]>,
    rising: OnceLock<Vec<u32>>,
}

impl Input {
    /// Levels that no row has are dropped, so that the reference level is one that occurs.
    pub(crate) fn new(mut column: Column, masses: &Masses) -> Self {
        let levels = match &column.values {
            // Once its parts are imputed it may take values that it has not had, so it is never coded.
            Values::Numeric(_)
                if column.formula().is_some_and(|it| !it.is_a_test()) && column.missing() > 0 =>
            {
                None
            }
            Values::Numeric(values) => discrete_levels(values),
            Values::Categorical { codes, levels } => {
                let used = occurring_levels(codes, levels);
                column.values =
                    Values::Categorical { codes: used.codes.clone(), levels: used.labels.clone() };
                Some(used)
            }
        };
        Self {
            column,
            masses: masses.clone(),
            levels,
            moments: OnceLock::new(),
            quantiles: OnceLock::new(),
            rising: OnceLock::new(),
        }
    }

    /// The same variable with its gaps filled by values that it has. It keeps its levels, centre and
    /// knots, so that a coefficient means the same in every completed copy.
    pub(crate) fn filled(&self, rows: &[u32], cells: &[f64]) -> Self {
        let gaps = || rows.iter().map(|&row| row as usize).zip(cells.iter().copied());
        let values = self.values();
        let code = |cell: f64| match self.categories() {
            Some(_) => cell as usize,
            None => values.partition_point(|&value| value < cell),
        };
        let levels = self.levels().map(|levels| {
            let mut codes = levels.codes.to_vec();
            gaps().for_each(|(row, cell)| codes[row] = code(cell) as u16);
            Levels { codes: Arc::new(codes), labels: levels.labels.clone() }
        });
        let column = match (self.numbers(), &levels) {
            (None, Some(levels)) => {
                Column::categorical(self.name(), levels.codes.to_vec(), levels.labels.to_vec())
            }
            (numbers, _) => {
                let mut numbers = numbers.map_or_else(Vec::new, |numbers| numbers.to_vec());
                gaps().for_each(|(row, cell)| {
                    numbers[row] = values.get(code(cell)).copied().unwrap_or(cell)
                });
                Column::numeric(self.name(), numbers)
            }
        };
        let is_number = self.categories().is_none();
        Self {
            column,
            masses: self.masses.clone(),
            levels,
            moments: self.mean_and_deviation().into(),
            quantiles: if is_number { self.quantiles().into() } else { OnceLock::new() },
            rising: OnceLock::new(),
        }
    }

    /// Whether this variable is missing, as a variable called `name`.
    pub(crate) fn absence(&self, name: &str) -> Self {
        let codes = (0..self.column.rows()).map(|row| u16::from(self.column.is_missing(row)));
        let levels = vec!["seen".to_owned(), "missing".to_owned()];
        Self::new(Column::categorical(name, codes.collect(), levels), &self.masses)
    }

    /// A row's value as a [`Feature`] takes it: a category's code, or the number. NaN if missing.
    pub(crate) fn cell(&self, row: usize) -> f64 {
        match (self.categories(), self.numbers()) {
            (Some(levels), _) if levels.codes[row] != MISSING_CODE => f64::from(levels.codes[row]),
            (None, Some(values)) => values[row],
            _ => f64::NAN,
        }
    }

    /// The different values of a number that has few, in rising order.
    pub(crate) fn values(&self) -> Vec<f64> {
        let labels = self.levels().filter(|_| self.numbers().is_some()).map(|it| it.labels.iter());
        labels.into_iter().flatten().filter_map(|label| label.parse().ok()).collect()
    }

    /// The two values of a number whose cells are the codes of those.
    pub(crate) fn coded_values(&self) -> Option<Vec<f64>> {
        self.categories().and(self.numbers()).map(|_| self.values())
    }

    /// One where a number has `value`.
    pub(crate) fn step(&self, value: f64) -> Option<DesignColumn> {
        let feature = Feature::Equal { values: self.numbers()?.clone(), value };
        Some(DesignColumn::of(self.name(), feature, format!("{}={value}", self.name())))
    }

    /// The further columns that free a number with few values from its line, as codes need: one for
    /// each common value but the first two.
    pub(crate) fn step_columns(&self) -> Vec<DesignColumn> {
        let Some(levels) = self.levels().filter(|_| self.categories().is_none()) else {
            return Vec::new();
        };
        let mut people = vec![0.0; levels.labels.len()];
        for (row, &code) in
            levels.codes.iter().enumerate().filter(|(_, code)| **code != MISSING_CODE)
        {
            people[usize::from(code)] += self.masses.count(row);
        }
        let common =
            self.values().into_iter().zip(people).filter(|&(_, people)| people >= LEAST_PER_VALUE);
        common.skip(2).filter_map(|(value, _)| self.step(value)).collect()
    }

    pub(crate) fn name(&self) -> &str {
        &self.column.name
    }

    pub(crate) fn numbers(&self) -> Option<&Arc<Vec<f64>>> {
        match &self.column.values {
            Values::Numeric(values) => Some(values),
            Values::Categorical { .. } => None,
        }
    }

    /// The levels of a categorical column, or the values of a numeric one that has few.
    pub(crate) fn levels(&self) -> Option<&Levels> {
        self.levels.as_ref()
    }

    /// The levels, when models treat the column as categories: a two-valued number counts.
    pub(crate) fn categories(&self) -> Option<&Levels> {
        self.levels().filter(|levels| self.numbers().is_none() || levels.labels.len() <= 2)
    }

    /// The value at which models hold this variable while they vary another: the mean, or
    /// the code of the reference level.
    pub(crate) fn baseline(&self) -> f64 {
        if self.categories().is_some() { 0.0 } else { self.mean_and_deviation().0 }
    }

    /// The rows that have a number, from its lowest value to its highest.
    pub(crate) fn rising(&self) -> &[u32] {
        self.rising.get_or_init(|| {
            let values = self.numbers().into_iter().flat_map(|values| values.iter().copied());
            let mut rows: Vec<(f64, u32)> =
                values.zip(0..).filter(|(value, _)| !value.is_nan()).collect();
            radsort::sort_by_key(&mut rows, |it| it.0);
            rows.into_iter().map(|(_, row)| row).collect()
        })
    }

    pub(crate) fn quartiles(&self) -> (f64, f64) {
        let [_, lower, _, _, upper, _] = self.quantiles();
        (lower, upper)
    }

    /// Lower and upper ends of the middle 90% of a numeric variable.
    pub(crate) fn bulk(&self) -> (f64, f64) {
        let [lowest, .., highest] = self.quantiles();
        (lowest, highest)
    }

    /// A number in its own units.
    pub(crate) fn raw_column(&self) -> Option<DesignColumn> {
        let feature = Feature::raw(self.numbers()?.clone());
        Some(DesignColumn::of(self.name(), feature, self.name().to_owned()))
    }

    /// An indicator column for each level, the reference included.
    pub(crate) fn dummies(&self) -> Vec<DesignColumn> {
        let Some(levels) = self.levels() else { return Vec::new() };
        let dummy = |(level, label): (usize, &String)| {
            let feature = Feature::Level { codes: levels.codes.clone(), level: level as u16 };
            DesignColumn::of(self.name(), feature, format!("{}={label}", self.name()))
        };
        levels.labels.iter().enumerate().map(dummy).collect()
    }

    /// The main effect: one standardised column, or a dummy for each level but the reference.
    pub(crate) fn linear_columns(&self) -> Vec<DesignColumn> {
        match self.numbers().filter(|_| self.categories().is_none()) {
            None => self.dummies().into_iter().skip(1).collect(),
            Some(values) => {
                let (centre, scale) = self.mean_and_deviation();
                let feature = Feature::Linear { values: values.clone(), centre, scale };
                vec![DesignColumn::of(self.name(), feature, self.name().to_owned())]
            }
        }
    }

    /// The two further columns of a natural spline; none when ties leave no room for the knots.
    pub(crate) fn curve_columns(&self) -> Vec<DesignColumn> {
        let Some(values) = self.numbers().filter(|_| self.categories().is_none()) else {
            return Vec::new();
        };
        let [first, _, second, third, _, last] = self.quantiles();
        if !(first < second && second < third && third < last) {
            return Vec::new();
        }
        let column = |start: f64, mark: &str| {
            let feature = Feature::Curve {
                values: values.clone(),
                knots: [start, third, last],
                scale: last - first,
            };
            DesignColumn::of(self.name(), feature, format!("{}{mark}", self.name()))
        };
        vec![column(first, "'"), column(second, "''")]
    }

    /// Of the observed values. The deviation is one for a column that does not vary.
    pub(crate) fn mean_and_deviation(&self) -> (f64, f64) {
        *self.moments.get_or_init(|| {
            let origin = self.observed().next().map_or(0.0, |(value, _)| value);
            let (count, sum, squares) =
                self.observed().fold((0.0, 0.0, 0.0), |(n, sum, squares), (value, count)| {
                    let offset = value - origin;
                    (n + count, sum + count * offset, squares + count * offset * offset)
                });
            let deviation = (squares / count - (sum / count).powi(2)).sqrt();
            (origin + sum / count, if deviation > 0.0 { deviation } else { 1.0 })
        })
    }

    fn observed(&self) -> impl Iterator<Item = (f64, f64)> + '_ {
        let values = self.numbers().map_or(&[][..], |values| values.as_slice());
        let present = values.iter().enumerate().filter(|(_, value)| !value.is_nan());
        present.map(|(row, &value)| (value, self.masses.count(row)))
    }

    /// Exact quantiles, so that neither the order of the rows nor collapsing them moves a knot.
    /// A histogram finds the bin of each, and only those bins are sorted.
    fn quantiles(&self) -> [f64; 6] {
        const BINS: usize = 1024;
        *self.quantiles.get_or_init(|| {
            let (mean, deviation) = self.mean_and_deviation();
            let (start, per_unit) = (mean - 4.0 * deviation, BINS as f64 / (8.0 * deviation));
            let bin = |value: f64| (((value - start) * per_unit) as usize).min(BINS - 1);
            let mut below = vec![0.0; BINS + 1];
            self.observed().for_each(|(value, count)| below[bin(value) + 1] += count);
            (0..BINS).for_each(|index| below[index + 1] += below[index]);
            let ranks = QUANTILES.map(|share| share * below[BINS]);
            let bins =
                ranks.map(|rank| below.partition_point(|&count| count < rank).saturating_sub(1));
            let mut wanted = [false; BINS];
            bins.iter().for_each(|&bin| wanted[bin] = true);
            let mut members: Vec<(f64, f64)> =
                self.observed().filter(|&(value, _)| wanted[bin(value)]).collect();
            members.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            std::array::from_fn(|index| {
                let (mut reached, mut found) = (below[bins[index]], mean);
                for &(value, count) in
                    members.iter().filter(|&&(value, _)| bin(value) == bins[index])
                {
                    (reached, found) = (reached + count, value);
                    if reached >= ranks[index] {
                        break;
                    }
                }
                found
            })
        })
    }
}

/// The distinct values in order, if they are few enough to form groups.
pub(crate) fn few_values(values: &[f64]) -> Option<Vec<f64>> {
    let mut distinct: Vec<f64> = Vec::new();
    for &value in values.iter().filter(|value| !value.is_nan()) {
        let place = distinct.partition_point(|&known| known < value);
        if distinct.get(place) != Some(&value) {
            if distinct.len() == MOST_DISCRETE_VALUES {
                return None;
            }
            distinct.insert(place, value);
        }
    }
    Some(distinct)
}

fn discrete_levels(values: &[f64]) -> Option<Levels> {
    let distinct = few_values(values)?;
    let code = |&value: &f64| {
        if value.is_nan() {
            MISSING_CODE
        } else {
            distinct.partition_point(|&known| known < value) as u16
        }
    };
    Some(Levels {
        codes: Arc::new(values.iter().map(code).collect()),
        labels: Arc::new(distinct.iter().map(f64::to_string).collect()),
    })
}

fn occurring_levels(codes: &Arc<Vec<u16>>, labels: &Arc<Vec<String>>) -> Levels {
    let mut occurs = vec![false; labels.len()];
    codes
        .iter()
        .filter(|&&code| code != MISSING_CODE)
        .for_each(|&code| occurs[usize::from(code)] = true);
    if !occurs.contains(&false) {
        return Levels { codes: codes.clone(), labels: labels.clone() };
    }
    let mut codes = codes.to_vec();
    let labels = Arc::new(drop_unused_levels(&mut codes, labels));
    Levels { codes: Arc::new(codes), labels }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_exact_despite_an_outlier() {
        let mut values: Vec<f64> = (1..200).rev().map(f64::from).collect();
        values.extend([1e12, f64::NAN]);
        let input = Input::new(Column::numeric("x", values), &Masses::default());
        assert_eq!(input.quantiles(), [10.0, 50.0, 70.0, 130.0, 150.0, 190.0]);
    }

    #[test]
    fn a_spline_is_straight_past_its_last_knot() {
        let input = Input::new(
            Column::numeric("x", (1..=100).map(f64::from).collect()),
            &Masses::default(),
        );
        let columns = input.curve_columns();
        assert_eq!(columns.len(), 2);
        for (_, feature) in columns.iter().flat_map(|column| &column.factors) {
            assert!(
                (feature.at(100.0) - 2.0 * feature.at(150.0) + feature.at(200.0)).abs() < 1e-12
            );
            assert!((feature.at(40.0) - 2.0 * feature.at(55.0) + feature.at(70.0)).abs() > 1e-3);
        }
    }
}
