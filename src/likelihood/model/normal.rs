//! The fast path: an ignorable mechanism, and missing numbers that are jointly normal given
//! the fully observed columns.
//!
//! The likelihood then reads each pattern's rows only through their cross-products. A pattern
//! is replaced by the few rows of a Cholesky factor, and no later step depends on the row count.

use ndarray::Array2;

use super::{CodedSample, Records, TermColumns, Terms};
use crate::fit::kernels::BLOCK_ROWS;
use crate::fit::{Cholesky, OuterSum, add_outer, add_scaled, dot};
use crate::job::{Halt, Job};
use crate::likelihood::matrix::{cells, row_of, square, zeros};

/// The rows of one pattern, or fewer rows with the same cross-products.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// Places among the outcomes.
    pub seen: Vec<usize>,
    pub unseen: Vec<usize>,
    /// Each holds the predictors, then the outcomes with zero for the unseen.
    pub rows: Vec<Vec<f64>>,
    pub mass: f64,
}

/// outcomes = coefficients · predictors + noise. Theta holds each outcome's coefficients, and
/// then the whole covariance matrix of the noise.
pub(crate) struct NormalModel<'a> {
    pub sample: &'a CodedSample<'a>,
    pub outcomes: Vec<usize>,
    pub terms: Terms,
    /// One for each of the sample's patterns.
    pub groups: Vec<Group>,
    /// Of the predictors' cross-products over all rows.
    pub gram: Cholesky,
    pub mass: f64,
}

/// For each outcome, minus the derivative of the log density by it, as a linear function of a row. The last
/// columns are the precision of the noise.
pub(crate) struct Pulls(Array2<f64>);

/// The law of some outcomes given all the others.
pub(crate) struct Conditional {
    unseen: Vec<usize>,
    precision: Cholesky,
}

impl Pulls {
    pub(crate) fn conditional(&self, unseen: &[usize]) -> Conditional {
        let first = self.0.ncols() - self.0.nrows();
        let precision = square(unseen.len(), |a, b| self.0[(unseen[a], first + unseen[b])]);
        Conditional { unseen: unseen.to_vec(), precision: Cholesky::new(precision) }
    }
}

impl Conditional {
    /// Turns standard normal `noise` into the unseen outcomes of `row`, which holds zeros for them. The last of
    /// them depend on the last of the noise alone.
    pub(crate) fn place(&self, pulls: &Pulls, row: &[f64], noise: &mut [f64]) {
        // A graph has no more partly missing variables.
        let mut pull = [0.0; 64];
        let pull = &mut pull[..self.unseen.len()];
        pull.iter_mut()
            .zip(&self.unseen)
            .for_each(|(out, &it)| *out = dot(row_of(&pulls.0, it), row));
        self.precision.solve_lower(pull);
        add_scaled(noise, -1.0, pull);
        self.precision.solve_upper(noise);
    }
}

impl<'a> NormalModel<'a> {
    pub(crate) fn new(
        sample: &'a CodedSample<'a>,
        outcomes: Vec<usize>,
        terms: Terms,
        job: &Job,
    ) -> Result<Self, Halt> {
        let length = terms.width() + outcomes.len();
        let (groups, gram) = Default::default();
        let mut model = Self { sample, outcomes, terms, groups, gram, mass: 0.0 };
        for pattern in &sample.patterns {
            let is_seen = |&place: &usize| !pattern.missing.contains(&model.outcomes[place]);
            let (seen, unseen) = (0..model.outcomes.len()).partition(is_seen);
            let mut group = Group { seen, unseen, rows: Vec::new(), mass: 0.0 };
            let mut products = (pattern.rows.len() > length).then(|| OuterSum::new(length));
            for rows in pattern.rows.chunks(4 * BLOCK_ROWS) {
                job.check()?;
                for (&row, values) in
                    rows.iter().zip(model.laid_out(&sample.records(rows)).chunks(length))
                {
                    let mass = sample.masses.mass(row);
                    group.mass += mass;
                    match &mut products {
                        Some(products) => products.add(mass, values),
                        None => group.rows.push(values.iter().map(|it| it * mass.sqrt()).collect()),
                    }
                }
            }
            if let Some(root) = products.map(|it| Cholesky::new(it.into_lower())) {
                let column = |column| (0..length).map(|row| root.at(row, column)).collect();
                group.rows =
                    (0..length).filter(|&column| root.is_kept(column)).map(column).collect();
            }

            model.mass += group.mass;
            model.groups.push(group);
        }
        model.gram = Cholesky::new(model.products_of(&model.groups));
        Ok(model)
    }

    /// The predictors' cross-products in some groups, as a lower triangle.
    pub(crate) fn products_of<'g>(
        &self,
        groups: impl IntoIterator<Item = &'g Group>,
    ) -> Array2<f64> {
        let mut products = zeros(self.terms.width());
        for row in groups.into_iter().flat_map(|group| &group.rows) {
            add_outer(&mut products, 1.0, &row[..self.terms.width()]);
        }
        products
    }

    /// Records as the rows of a group, end to end.
    pub(crate) fn laid_out(&self, records: &Records) -> Vec<f64> {
        let (mut rows, mut columns) =
            (Vec::with_capacity(records.len() * self.row_length()), TermColumns::default());
        for window in records.windows() {
            columns.read(&self.terms, &window);
            for (at, record) in window.span.enumerate() {
                rows.extend(columns.strips().map(|strip| strip[at]));
                rows.extend(self.outcomes.iter().map(|&outcome| records.nodes[outcome][record]));
            }
        }
        rows
    }

    pub(crate) fn row_length(&self) -> usize {
        self.terms.width() + self.outcomes.len()
    }

    /// The number of free parameters: the coefficients, then the covariances as a lower triangle.
    pub(crate) fn width(&self) -> usize {
        let size = self.outcomes.len();
        self.terms.width() * size + size * (size + 1) / 2
    }

    pub(crate) fn coefficients<'t>(&self, theta: &'t [f64], outcome: usize) -> &'t [f64] {
        &theta[outcome * self.terms.width()..][..self.terms.width()]
    }

    pub(crate) fn covariance(&self, theta: &[f64], among: &[usize]) -> Array2<f64> {
        let size = self.outcomes.len();
        let covariance = &theta[self.terms.width() * size..];
        square(among.len(), |a, b| covariance[among[a] * size + among[b]])
    }

    /// Independent standard normal outcomes.
    pub(crate) fn origin(&self) -> Vec<f64> {
        let size = self.outcomes.len();

        [&vec![0.0; self.terms.width() * size], cells(&Array2::eye(size))].concat()
    }

    pub(crate) fn pulls(&self, theta: &[f64]) -> Pulls {
        let (width, size) = (self.terms.width(), self.outcomes.len());
        let (precision, _) = self.precision(theta, &Vec::from_iter(0..size));
        let pull = |(a, column): (usize, usize)| match column.checked_sub(width) {
            Some(b) => precision[(a, b)],
            None => -(0..size).map(|b| precision[(a, b)] * theta[b * width + column]).sum::<f64>(),
        };
        Pulls(Array2::from_shape_fn([size, width + size], pull))
    }

    /// The inverse covariance of the outcomes in `among`, with zeros for the others.
    pub(crate) fn precision(&self, theta: &[f64], among: &[usize]) -> (Array2<f64>, f64) {
        let root = Cholesky::new(self.covariance(theta, among));
        let (inverse, mut padded) = (root.inverse(), zeros(self.outcomes.len()));
        for (a, &row) in among.iter().enumerate() {
            for (b, &column) in among.iter().enumerate() {
                padded[(row, column)] = inverse[(a, b)];
            }
        }
        (padded, root.log_root())
    }

    pub(crate) fn residuals(&self, theta: &[f64], row: &[f64]) -> Vec<f64> {
        let outcomes = row[self.terms.width()..].iter().enumerate();
        outcomes
            .map(|(outcome, value)| value - dot(self.coefficients(theta, outcome), row))
            .collect()
    }
}
