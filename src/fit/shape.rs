//! The curves and interactions that the data insist on.
//!
//! When a response model and an outcome model lack the same term, double robustness is no help.
//! So each candidate gets a score test, and those far beyond chance are added one at a time.

use std::collections::BTreeSet;
use std::ops::Range;

use ndarray::{Array2, Axis};

use super::odds::{OddsProblem, Weighted};
use super::thresholds::{
    GROUP_FALSE_ALARM, MOST_DOUBT, ROWS_PER_COEFFICIENT, ROWS_PER_COMPARED_SLOPE,
    ROWS_PER_CURVED_LEVEL, ROWS_PER_LEVEL, SHAPE_FALSE_ALARM, VALUES_PER_DOUBT,
};
use super::{
    Derivatives, Design, DesignColumn, Form, Gram, Input, Loss, Masses, Rows, add_scaled,
    additive_columns, chi_squared_p, expit,
};
use crate::job::{Cancelled, Job};
use crate::notice::AddedTerm;

/// A screen's cost grows with the square of its columns. Past this many, it leaves out products.
const MOST_COLUMNS: usize = 300;
/// Larger sets of rows are thinned to this many, or to one in so many if that is more.
const LEAST_SCREENED: usize = 4096;
const LONGEST_STRIDE: usize = 16;
/// A column with less than this share of its sum of squares left is rounding error.
const EXPLAINED: f64 = 1e-8;

/// A term beyond main effects, by places among a model's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Shape {
    /// The earlier input first.
    Product(usize, usize),
    Curve(usize),
    /// A number's curve differs between the levels of a category.
    CurveBy(usize, usize),
    /// A number has a level for each of its few values, as codes for regions need.
    Levels(usize),
}

impl Shape {
    fn product(a: usize, b: usize) -> Self {
        Self::Product(a.min(b), a.max(b))
    }

    /// Whether a model with this term needs `other` too.
    fn holds(self, other: Self) -> bool {
        self == other
            || matches!(self, Self::CurveBy(a, b) if [Self::Curve(a), Self::product(a, b)].contains(&other))
    }

    pub(crate) fn columns(self, inputs: &[&Input]) -> Vec<DesignColumn> {
        let times = |own: Vec<DesignColumn>, other: usize| {
            let other = inputs[other].linear_columns();
            own.iter().flat_map(|a| other.iter().map(|b| a.times(b))).collect()
        };
        match self {
            Self::Product(a, b) => times(inputs[a].linear_columns(), b),
            Self::Curve(input) => inputs[input].curve_columns(),
            Self::Levels(input) => inputs[input].step_columns(),
            Self::CurveBy(number, category) => times(inputs[number].curve_columns(), category),
        }
    }

    /// Whether this term leaves `column` nothing to explain: a curve, among levels for each value.
    pub(crate) fn replaces(self, column: &DesignColumn, inputs: &[&Input]) -> bool {
        let is_own_curve = |input: usize| {
            column.factors.len() == 1 && column.is_curve() && column.reads(inputs[input].name())
        };
        matches!(self, Self::Levels(input) if is_own_curve(input))
    }

    pub(crate) fn named(self, inputs: &[&Input]) -> AddedTerm {
        let name = |input: usize| inputs[input].name().to_owned();
        match self {
            Self::Curve(input) => AddedTerm::Curve(name(input)),
            Self::Levels(input) => AddedTerm::Levels(name(input)),
            Self::CurveBy(a, b) => AddedTerm::CurveBy(name(a), name(b)),
            Self::Product(a, b) => AddedTerm::Product(name(a), name(b)),
        }
    }
}

/// A model to find further terms for. Sampling weights play no part.
#[derive(Clone, Copy)]
pub(crate) struct Screen<'a> {
    pub inputs: &'a [&'a Input],
    pub masses: &'a Masses,
    /// The model has a spline in every number already.
    pub is_curved: bool,
    /// An input whose levels are each a few clusters. The screen would take the clusters' own differences
    /// for slopes by level, so it gets none unless the question compares its levels.
    pub strata: Option<&'a str>,
}

impl Screen<'_> {
    /// For linear models of `responses`, all of which are observed in `rows`.
    pub(crate) fn for_numbers(self, responses: &[DesignColumn], rows: &Rows) -> Vec<Shape> {
        let masses = self.masses.unweighted();
        let Some(plan) = self
            .plan(&[rows], Form::Spline.rows_per_coefficient(), None)
            .filter(|_| !responses.is_empty())
        else {
            return Vec::new();
        };
        let rows = thinned(rows);
        // Measuring from one of its values keeps a large mean from costing digits.
        let centred = responses.iter().map(|response| DesignColumn {
            shift: response.shift + response.in_row(rows[0] as usize),
            ..response.clone()
        });
        let design = Design::Columns(plan.columns.iter().cloned().chain(centred).collect());
        let gram = design.gram(&masses, &rows, None);
        let sums = Array2::from_shape_fn([design.width(); 2], |(i, j)| gram.at(i, j));
        plan.select(CrossProducts::new(sums, plan.columns.len(), Some(masses.count_of(&rows))))
    }

    /// For the log odds of `target` against `reference` rows. A question that compares the levels
    /// of the input `groups` is hurt most by their sharing slopes, so those part on less evidence.
    pub(crate) fn for_odds(
        self,
        [reference, target]: [&Rows; 2],
        groups: Option<usize>,
        job: &Job,
    ) -> Result<Vec<Shape>, Cancelled> {
        let masses = self.masses.unweighted();
        let Some(plan) = self.plan(&[reference, target], ROWS_PER_COEFFICIENT, groups) else {
            return Ok(Vec::new());
        };
        let sides = [reference, target].map(thinned);
        let [reference, target] = sides.each_ref().map(|rows| Weighted { rows, weights: None });
        let base = Design::Columns(plan.columns[..plan.base].to_vec());
        let null =
            OddsProblem { design: &base, masses: &masses, loss: Loss::Logistic, reference, target };
        let Some(null) = null.solve(job)?.map(|fit| fit.coefficients) else {
            return Ok(Vec::new());
        };
        let design = Design::Columns(plan.columns.clone());
        let mut sum = Derivatives::zero(&design);
        for (rows, outcome) in sides.iter().zip([0.0, 1.0]) {
            let chances = base.predict(&null, rows).into_iter().map(expit);
            let (residuals, variances): (Vec<f64>, Vec<f64>) =
                chances.map(|chance| (outcome - chance, chance * (1.0 - chance))).unzip();
            sum.curvature.add(&design.gram(&masses, rows, Some(&variances)));
            add_scaled(&mut sum.gradient, 1.0, &design.transposed(&masses, rows, Some(&residuals)));
        }
        Ok(plan.select(CrossProducts::of_score(&sum.gradient, &sum.curvature)))
    }

    /// Nothing when the rows leave no room for any term.
    fn plan(
        self,
        sides: &[&Rows],
        per_coefficient: f64,
        groups: Option<usize>,
    ) -> Option<Candidates> {
        let inputs = self.inputs;
        let people = sides.iter().map(|rows| self.masses.count_of(rows)).fold(f64::MAX, f64::min);
        let most = (people / per_coefficient) as usize;
        let columns = additive_columns(inputs, self.is_curved);
        let base = columns.len();
        // Without room for a curve, a product would be taken for one.
        let has_room = most >= base + if self.is_curved { 1 } else { 2 };
        if !has_room && groups.is_none() {
            return None;
        }
        let rarest = |(place, input): (usize, &&Input)| {
            let is_barred = self.strata == Some(input.name()) && groups != Some(place);
            if is_barred { 0.0 } else { self.rarest_level(input, sides) }
        };
        let rarest: Vec<f64> = inputs.iter().enumerate().map(rarest).collect();
        let with_rows = |least: f64| {
            let rarest = &rarest;
            (0..inputs.len()).filter(move |&input| rarest[input] >= least)
        };
        let mut plan = Candidates {
            columns,
            base,
            most,
            limit: MOST_COLUMNS,
            group_slopes: 0,
            by_group: 0,
            candidates: Vec::new(),
        };
        if let Some(groups) = groups {
            let levels = inputs[groups].linear_columns().len();
            plan.group_slopes = levels * (rarest[groups] / ROWS_PER_COMPARED_SLOPE) as usize;
            let partners =
                with_rows(ROWS_PER_LEVEL).filter(|&other| other != groups && plan.group_slopes > 0);
            let products: Vec<Shape> =
                partners.map(|other| Shape::product(groups, other)).collect();
            plan.offer(products.into_iter(), inputs);
            plan.by_group = plan.candidates.len();
        }
        if has_room {
            let pairs = |least: f64| {
                with_rows(least).flat_map(move |a| with_rows(least).map(move |b| (a, b)))
            };
            plan.offer((0..inputs.len()).filter(|_| !self.is_curved).map(Shape::Curve), inputs);
            plan.offer(
                pairs(ROWS_PER_LEVEL).filter(|(a, b)| a < b).map(|(a, b)| Shape::Product(a, b)),
                inputs,
            );
            // With room of their own, so that they neither crowd out products nor lose to them.
            let fits = |&input: &usize| {
                inputs[input].levels().is_some_and(|it| base + it.labels.len() <= most + 2)
            };
            let before = plan.columns.len();
            plan.limit = before + MOST_COLUMNS / 2;
            plan.offer((0..inputs.len()).filter(fits).map(Shape::Levels), inputs);
            plan.limit = MOST_COLUMNS + plan.columns.len() - before;
            let by_level =
                pairs(ROWS_PER_CURVED_LEVEL).filter(|&(_, b)| inputs[b].categories().is_some());
            plan.offer(by_level.map(|(number, category)| Shape::CurveBy(number, category)), inputs);
        }
        (!plan.candidates.is_empty()).then_some(plan)
    }

    /// People in a category's rarest level on any side; unlimited for a number.
    fn rarest_level(self, input: &Input, sides: &[&Rows]) -> f64 {
        let Some(levels) = input.categories() else { return f64::INFINITY };
        let cells = Design::Cells(vec![(input.name().to_owned(), levels.clone())]);
        let masses = self.masses.unweighted();
        sides.iter().flat_map(|rows| cells.transposed(&masses, rows, None)).fold(f64::MAX, f64::min)
    }
}

fn thinned(rows: &Rows) -> Rows {
    let stride = (rows.len() / LEAST_SCREENED).clamp(1, LONGEST_STRIDE);
    rows.iter().copied().step_by(stride).collect()
}

struct Candidates {
    /// The model's own `base` columns, then those of each candidate.
    columns: Vec<DesignColumn>,
    base: usize,
    /// The coefficients that the rows can carry.
    most: usize,
    /// The columns that may be screened.
    limit: usize,
    /// The first `by_group` candidates part the groups' slopes, with so many coefficients at most.
    group_slopes: usize,
    by_group: usize,
    candidates: Vec<(Shape, Range<usize>)>,
}

impl Candidates {
    /// All of `shapes` or none, so that the order of the inputs never decides which are tried.
    fn offer(&mut self, shapes: impl Iterator<Item = Shape>, inputs: &[&Input]) {
        let before = (self.columns.len(), self.candidates.len());
        for shape in shapes {
            let start = self.columns.len();
            if self.candidates.iter().all(|(known, _)| *known != shape) {
                self.columns.extend(shape.columns(inputs));
            }
            if self.columns.len() > self.limit {
                self.columns.truncate(before.0);
                return self.candidates.truncate(before.1);
            }
            if self.columns.len() > start {
                self.candidates.push((shape, start..self.columns.len()));
            }
        }
    }

    fn select(&self, mut sums: CrossProducts) -> Vec<Shape> {
        sums.partial_out(0..self.base);
        let mut chosen = BTreeSet::new();
        let level = SHAPE_FALSE_ALARM / (self.candidates.len() * sums.responses().len()) as f64;
        self.extend(
            &mut chosen,
            &mut sums,
            &self.candidates,
            level,
            self.most.saturating_sub(self.base),
        );
        let general = self.columns_of(|shape| chosen.contains(&shape)).len();
        let by_group = &self.candidates[..self.by_group];
        self.extend(
            &mut chosen,
            &mut sums,
            by_group,
            GROUP_FALSE_ALARM,
            general + self.group_slopes,
        );
        let is_replaced = |shape: &Shape| matches!(*shape, Shape::Curve(input) if chosen.contains(&Shape::Levels(input)));
        chosen.iter().copied().filter(|shape| !is_replaced(shape)).collect()
    }

    /// Adds the best of `candidates`, with the terms inside it, while it passes `level` and all that
    /// is chosen has at most `room` columns.
    fn extend(
        &self,
        chosen: &mut BTreeSet<Shape>,
        sums: &mut CrossProducts,
        candidates: &[(Shape, Range<usize>)],
        level: f64,
        room: usize,
    ) {
        loop {
            let left = room.saturating_sub(self.columns_of(|shape| chosen.contains(&shape)).len());
            let tested = candidates.iter().filter_map(|&(shape, _)| {
                let columns = self.columns_of(|part| shape.holds(part) && !chosen.contains(&part));
                let (statistic, degrees) = sums.test(&columns);
                let is_clear = !matches!(shape, Shape::Levels(_))
                    || statistic > degrees * (degrees / VALUES_PER_DOUBT).min(MOST_DOUBT);
                let passes =
                    is_clear && columns.len() <= left && chi_squared_p(statistic, degrees) < level;
                // On large data the best p-values are all zero, so Akaike's criterion ranks them.
                passes.then_some((statistic - 2.0 * degrees, shape, columns))
            });
            let Some((_, best, columns)) = tested.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                return;
            };
            sums.partial_out(columns);
            chosen.extend(
                self.candidates.iter().map(|&(part, _)| part).filter(|&part| best.holds(part)),
            );
        }
    }

    fn columns_of(&self, is_wanted: impl Fn(Shape) -> bool) -> Vec<usize> {
        let wanted = self.candidates.iter().filter(|(shape, _)| is_wanted(*shape));
        wanted.flat_map(|(_, columns)| columns.clone()).collect()
    }
}

/// Cross-products of the columns and then the responses, less what the chosen columns explain.
pub(super) struct CrossProducts {
    left: Array2<f64>,
    squares: Vec<f64>,
    columns: usize,
    /// Divides a response's sum of squares to give its variance. A logistic score needs none.
    people: Option<f64>,
}

impl CrossProducts {
    fn new(sums: Array2<f64>, columns: usize, people: Option<f64>) -> Self {
        Self { squares: sums.diag().to_vec(), left: sums, columns, people }
    }

    /// Of a logistic model, whose one response is its score.
    pub(crate) fn of_score(score: &[f64], information: &Gram) -> Self {
        let entry = |(i, j): (usize, usize)| match i.max(j) < score.len() {
            true => information.at(i, j),
            false => score.get(i.min(j)).copied().unwrap_or(0.0),
        };
        Self::new(Array2::from_shape_fn([score.len() + 1; 2], entry), score.len(), None)
    }

    fn responses(&self) -> Range<usize> {
        self.columns..self.squares.len()
    }

    fn is_unexplained(&self, column: usize) -> bool {
        self.left[[column, column]] > EXPLAINED * self.squares[column]
    }

    pub(crate) fn partial_out(&mut self, columns: impl IntoIterator<Item = usize>) {
        for column in columns {
            if self.is_unexplained(column) {
                let pivot = self.left.row(column).to_owned();
                for (mut row, share) in self.left.axis_iter_mut(Axis(0)).zip(&pivot) {
                    row.scaled_add(-share / pivot[column], &pivot);
                }
            }
        }
    }

    /// The largest score statistic of any response for adding `columns`, and its degrees of freedom.
    pub(crate) fn test(&self, columns: &[usize]) -> (f64, f64) {
        let new: Vec<usize> =
            columns.iter().copied().filter(|&column| self.is_unexplained(column)).collect();
        let among = Array2::from_shape_fn([new.len(); 2], |(i, j)| self.left[[new[i], new[j]]]);
        let variance = Gram::Dense(among).factor();
        let statistic = |response: usize| {
            let score: Vec<f64> = new.iter().map(|&column| self.left[[column, response]]).collect();
            match self.people {
                None => variance.quadratic(&score),
                Some(_) if !self.is_unexplained(response) => 0.0,
                Some(people) => {
                    people * variance.quadratic(&score) / self.left[[response, response]]
                }
            }
        };
        (self.responses().map(statistic).fold(0.0, f64::max), variance.rank() as f64)
    }
}
