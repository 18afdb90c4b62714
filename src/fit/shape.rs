//! The curves and interactions that the data insist on.
//!
//! When a response model and an outcome model lack the same term, double robustness is no help.
//! So each candidate gets a score test, and those far beyond chance are added one at a time.

use std::ops::Range;

use ndarray::{Array2, Axis};

use super::odds::{OddsProblem, Weighted};
use super::{
    Design, DesignColumn, FitError, Form, Gram, Input, Loss, Masses, Rows, additive_columns,
    chi_squared_p, expit,
};
use crate::job::{Cancelled, Job};

/// The chance that a model which is already right gains any term.
const FALSE_ALARM: f64 = 0.01;
/// A screen's cost grows with the square of its columns. Past this many, it leaves out products.
const MOST_COLUMNS: usize = 300;
/// Larger sets of rows are thinned to this many, or to one in so many if that is more.
const LEAST_SCREENED: usize = 4096;
const LONGEST_STRIDE: usize = 16;
/// Each level of a category needs this many rows, on each side, to have slopes of its own.
const ROWS_PER_LEVEL: f64 = 20.0;
const ROWS_PER_GROUP_SLOPE: f64 = 10.0;
/// A column with less than this share of its sum of squares left is rounding error.
const EXPLAINED: f64 = 1e-8;

/// A term beyond main effects, by places among a model's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Curve(usize),
    Product(usize, usize),
}

impl Shape {
    pub fn columns(self, inputs: &[&Input]) -> Vec<DesignColumn> {
        match self {
            Self::Curve(input) => inputs[input].curve_columns(),
            Self::Product(first, second) => {
                let [first, second] = [first, second].map(|input| inputs[input].linear_columns());
                first.iter().flat_map(|a| second.iter().map(|b| a.times(b))).collect()
            }
        }
    }

    pub fn label(self, inputs: &[&Input]) -> String {
        match self {
            Self::Curve(input) => format!("a curve in {}", inputs[input].name()),
            Self::Product(a, b) => format!("{}:{}", inputs[a].name(), inputs[b].name()),
        }
    }
}

/// A model to find further terms for. Sampling weights play no part.
#[derive(Clone, Copy)]
pub struct Screen<'a> {
    pub inputs: &'a [&'a Input],
    pub masses: &'a Masses,
    /// The model has a spline in every number already.
    pub is_curved: bool,
}

impl Screen<'_> {
    /// For linear models of `responses`, all of which are observed in `rows`.
    pub fn for_numbers(self, responses: &[DesignColumn], rows: &Rows) -> Vec<Shape> {
        let masses = self.masses.unweighted();
        let Some(plan) = self.plan(&[rows], None).filter(|_| !responses.is_empty()) else {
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
        plan.select(Sums::new(sums, plan.columns.len(), Some(masses.count_of(&rows))))
    }

    /// For the log odds of `target` against `reference` rows. A question that compares the levels
    /// of the input `groups` is hurt most by their sharing slopes, so those part on less evidence.
    pub fn for_odds(
        self,
        [reference, target]: [&Rows; 2],
        groups: Option<usize>,
        job: &Job,
    ) -> Result<Vec<Shape>, Cancelled> {
        let masses = self.masses.unweighted();
        let Some(plan) = self.plan(&[reference, target], groups) else { return Ok(Vec::new()) };
        let sides = [reference, target].map(thinned);
        let [reference, target] = sides.each_ref().map(|rows| Weighted { rows, weights: None });
        let base = Design::Columns(plan.columns[..plan.base].to_vec());
        let null =
            OddsProblem { design: &base, masses: &masses, loss: Loss::Logistic, reference, target };
        let null = match null.solve(job) {
            Ok(fit) => fit.coefficients,
            Err(FitError::NoSolution) => return Ok(Vec::new()),
            Err(FitError::Cancelled) => return Err(Cancelled),
        };
        let (design, width) = (Design::Columns(plan.columns.clone()), plan.columns.len());
        let mut sums = Array2::zeros([width + 1; 2]);
        for (rows, outcome) in sides.iter().zip([0.0, 1.0]) {
            let chances = base.predict(&null, rows).into_iter().map(expit);
            let (residuals, variances): (Vec<f64>, Vec<f64>) =
                chances.map(|chance| (outcome - chance, chance * (1.0 - chance))).unzip();
            let gram = design.gram(&masses, rows, Some(&variances));
            let score = design.transposed(&masses, rows, Some(&residuals));
            for ((i, j), sum) in sums.indexed_iter_mut() {
                *sum += match i.max(j) < width {
                    true => gram.at(i, j),
                    false => score.get(i.min(j)).copied().unwrap_or(0.0),
                };
            }
        }
        Ok(plan.select(Sums::new(sums, width, None)))
    }

    /// Nothing when the rows leave no room for any term.
    fn plan(self, sides: &[&Rows], groups: Option<usize>) -> Option<Plan> {
        let inputs = self.inputs;
        let people = sides.iter().map(|rows| self.masses.count_of(rows)).fold(f64::MAX, f64::min);
        let most = (people / Form::Spline.rows_per_coefficient()) as usize;
        let columns = additive_columns(inputs, self.is_curved);
        let base = columns.len();
        // Without room for a curve, a product would be taken for one.
        let has_room = most >= base + if self.is_curved { 1 } else { 2 };
        if !has_room && groups.is_none() {
            return None;
        }
        let rarest: Vec<f64> = inputs.iter().map(|input| self.rarest_level(input, sides)).collect();
        let can_interact = |&input: &usize| rarest[input] >= ROWS_PER_LEVEL;
        let pairs = (0..inputs.len())
            .filter(can_interact)
            .flat_map(|b| (0..b).filter(can_interact).map(move |a| (a, b)));
        let slopes = additive_columns(inputs, false).len() as f64 - 1.0;
        let groups = groups.filter(|&groups| rarest[groups] >= ROWS_PER_GROUP_SLOPE * slopes);
        let (by_group, others): (Vec<_>, Vec<_>) =
            pairs.partition(|&(a, b)| groups == Some(a) || groups == Some(b));
        let product = |(a, b)| Shape::Product(a, b);
        let mut plan = Plan { columns, base, most, by_group: 0, candidates: Vec::new() };
        plan.offer(by_group.into_iter().map(product), inputs);
        plan.by_group = plan.candidates.len();
        if has_room {
            plan.offer((0..inputs.len()).filter(|_| !self.is_curved).map(Shape::Curve), inputs);
            plan.offer(others.into_iter().map(product), inputs);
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

struct Plan {
    /// The model's own `base` columns, then those of each candidate.
    columns: Vec<DesignColumn>,
    base: usize,
    /// The coefficients that the rows can carry.
    most: usize,
    /// The first so many candidates give each group its own slopes.
    by_group: usize,
    candidates: Vec<(Shape, Range<usize>)>,
}

impl Plan {
    /// All of `shapes` or none, so that the order of the inputs never decides which are tried.
    fn offer(&mut self, shapes: impl Iterator<Item = Shape>, inputs: &[&Input]) {
        let before = (self.columns.len(), self.candidates.len());
        for shape in shapes {
            let start = self.columns.len();
            self.columns.extend(shape.columns(inputs));
            if self.columns.len() > MOST_COLUMNS {
                self.columns.truncate(before.0);
                return self.candidates.truncate(before.1);
            }
            if self.columns.len() > start {
                self.candidates.push((shape, start..self.columns.len()));
            }
        }
    }

    fn select(&self, mut sums: Sums) -> Vec<Shape> {
        sums.partial_out(0..self.base);
        let (mut chosen, mut width) = (Vec::new(), self.base);
        if let Some((_, last)) = self.candidates[..self.by_group].last() {
            let (statistic, degrees) = sums.test(self.base..last.end);
            // Akaike's criterion.
            if statistic > 2.0 * degrees {
                sums.partial_out(self.base..last.end);
                chosen.extend(self.candidates[..self.by_group].iter().map(|(shape, _)| *shape));
                width = last.end;
            }
        }
        let level = FALSE_ALARM / (self.candidates.len() * sums.responses().len()) as f64;
        loop {
            let fits = self.candidates.iter().filter(|(_, own)| width + own.len() <= self.most);
            let tested = fits.map(|candidate| (sums.test(candidate.1.clone()), candidate));
            // On large data the p-values of the best are all zero, so the statistics rank them.
            let best = tested
                .filter(|&((statistic, degrees), _)| chi_squared_p(statistic, degrees) < level)
                .max_by(|((a, a_df), _), ((b, b_df), _)| (a - a_df).total_cmp(&(b - b_df)));
            let Some((_, (shape, own))) = best else { break };
            sums.partial_out(own.clone());
            chosen.push(*shape);
            width += own.len();
        }
        chosen.sort_unstable();
        chosen
    }
}

/// Cross-products of the columns and then the responses, less what the chosen columns explain.
struct Sums {
    left: Array2<f64>,
    squares: Vec<f64>,
    columns: usize,
    /// Divides a response's sum of squares to give its variance. A logistic score needs none.
    people: Option<f64>,
}

impl Sums {
    fn new(sums: Array2<f64>, columns: usize, people: Option<f64>) -> Self {
        Self { squares: sums.diag().to_vec(), left: sums, columns, people }
    }

    fn responses(&self) -> Range<usize> {
        self.columns..self.squares.len()
    }

    fn is_unexplained(&self, column: usize) -> bool {
        self.left[[column, column]] > EXPLAINED * self.squares[column]
    }

    fn partial_out(&mut self, columns: Range<usize>) {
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
    fn test(&self, columns: Range<usize>) -> (f64, f64) {
        let new: Vec<usize> = columns.filter(|&column| self.is_unexplained(column)).collect();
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
