//! The columns of a model, described rather than stored.

use std::mem::discriminant;
use std::sync::Arc;

use super::kernels::BLOCK_ROWS;
use super::picks::Picks;
use super::{Computed, Rows, kernels};

#[derive(Clone, Debug)]
pub(crate) struct Levels {
    pub codes: Arc<Vec<u16>>,
    pub labels: Arc<Vec<String>>,
}

/// One function of one variable. It is only ever evaluated where that variable is observed.
#[derive(Clone, Debug)]
pub(crate) enum Feature {
    /// (x − centre) / scale.
    Linear { values: Arc<Vec<f64>>, centre: f64, scale: f64 },
    /// The natural cubic spline column that starts to bend at `knots[0]` and is straight
    /// again past the last two (Harrell, Regression Modeling Strategies, section 2.4.5).
    Curve { values: Arc<Vec<f64>>, knots: [f64; 3], scale: f64 },
    /// One where the variable has this level.
    Level { codes: Arc<Vec<u16>>, level: u16 },
    /// One where a number has this value.
    Equal { values: Arc<Vec<f64>>, value: f64 },
    /// (f − centre) / scale, for any function f of this variable and of those of the factors that follow.
    Computed { of: Arc<Computed>, centre: f64, scale: f64 },
    /// One. It only says that an earlier factor reads this variable too.
    PartOf(Arc<Computed>),
}

impl Feature {
    /// The variable in its own units.
    pub(crate) fn raw(values: Arc<Vec<f64>>) -> Self {
        Self::Linear { values, centre: 0.0, scale: 1.0 }
    }

    /// The feature where its variable equals `x`: a number, or the code of a level.
    pub(crate) fn at(&self, x: f64) -> f64 {
        match self {
            Self::Linear { centre, scale, .. } => (x - centre) / scale,
            Self::Curve { knots, scale, .. } => kernels::bent(x, *knots, scale.recip()),
            Self::Level { level, .. } => f64::from(x == f64::from(*level)),
            Self::Equal { value, .. } => f64::from(x == *value),
            Self::Computed { .. } | Self::PartOf(_) => self.at_cells(&|_| x),
        }
    }

    /// The same at many values.
    pub(crate) fn at_each(&self, xs: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; xs.len()];
        match self {
            Self::Curve { knots, scale, .. } => kernels::bend(xs, *knots, scale.recip(), &mut out),
            Self::Level { level, .. } => kernels::mark(xs, f64::from(*level), &mut out),
            Self::Linear { centre, scale, .. } => {
                out.iter_mut().zip(xs).for_each(|(out, x)| *out = (x - centre) / scale)
            }
            _ => out.iter_mut().zip(xs).for_each(|(out, &x)| *out = self.at(x)),
        }
        out
    }

    /// The same for a feature that may read several variables, whose cells are given by their places in it.
    pub(crate) fn at_cells(&self, cell: &dyn Fn(usize) -> f64) -> f64 {
        match self {
            Self::Computed { of, centre, scale } => (of.at(cell) - centre) / scale,
            Self::PartOf(_) => 1.0,
            _ => self.at(cell(0)),
        }
    }

    pub(crate) fn computed(&self) -> Option<&Arc<Computed>> {
        if let Self::Computed { of, .. } | Self::PartOf(of) = self { Some(of) } else { None }
    }

    /// A computed one with a mean of zero and a deviation of one. Any other stays as it is.
    pub(crate) fn standardised(&self) -> Self {
        let Self::Computed { of, .. } = self else { return self.clone() };
        let (centre, scale) = of.moments();
        Self::Computed { of: of.clone(), centre, scale }
    }

    /// Whether it marks one level or value of its variable.
    pub(crate) fn is_a_level(&self) -> bool {
        matches!(self, Self::Level { .. } | Self::Equal { .. })
    }

    pub(crate) fn in_row(&self, row: usize) -> f64 {
        self.at(match self {
            Self::Linear { values, .. }
            | Self::Curve { values, .. }
            | Self::Equal { values, .. } => values[row],
            Self::Level { codes, .. } => f64::from(codes[row]),
            Self::Computed { of, centre, scale } => return (of.values[row] - centre) / scale,
            Self::PartOf(_) => return 1.0,
        })
    }

    /// Whether it is the same function of the same stored values.
    pub(super) fn is(&self, other: &Self) -> bool {
        let identity = |feature: &Self| match feature {
            Self::Linear { values, centre, scale } => {
                (Arc::as_ptr(values).addr(), [*centre, *scale, 0.0, 0.0])
            }
            Self::Curve { values, knots: [a, b, c], scale } => {
                (Arc::as_ptr(values).addr(), [*a, *b, *c, *scale])
            }
            Self::Level { codes, level } => (Arc::as_ptr(codes).addr(), [f64::from(*level); 4]),
            Self::Equal { values, value } => (Arc::as_ptr(values).addr(), [*value; 4]),
            Self::Computed { of, centre, scale } => {
                (Arc::as_ptr(of).addr(), [*centre, *scale, 0.0, 0.0])
            }
            Self::PartOf(_) => (0, [0.0; 4]),
        };
        discriminant(self) == discriminant(other) && identity(self) == identity(other)
    }

    fn write(&self, picks: &Picks, out: &mut [f64]) {
        match self {
            Self::Linear { values, centre, scale } => {
                picks.standardise(values, [*centre, scale.recip()], out)
            }
            Self::Computed { of, centre, scale } => {
                picks.standardise(&of.values, [*centre, scale.recip()], out)
            }
            Self::PartOf(_) => out.fill(1.0),
            Self::Curve { values, knots, scale } => {
                let mut plain = [0.0; BLOCK_ROWS];
                picks.standardise(values, [0.0, 1.0], &mut plain);
                kernels::bend(&plain, *knots, scale.recip(), out);
            }
            Self::Equal { values, value } => picks.mark(values, *value, out),
            Self::Level { codes, level } => picks.mark(codes, *level, out),
        }
    }
}

/// A product of features, less a constant. With no features it is the intercept.
#[derive(Clone, Debug)]
pub(crate) struct DesignColumn {
    /// Each feature with the name of its variable.
    pub factors: Vec<(String, Feature)>,
    pub label: String,
    pub shift: f64,
}

impl DesignColumn {
    pub(crate) fn intercept() -> Self {
        Self { factors: Vec::new(), label: "(Intercept)".to_owned(), shift: 0.0 }
    }

    pub(crate) fn of(variable: &str, feature: Feature, label: String) -> Self {
        Self { factors: vec![(variable.to_owned(), feature)], label, shift: 0.0 }
    }

    /// The product of two columns without their shifts.
    pub(crate) fn times(&self, other: &Self) -> Self {
        let label = match (self.factors.is_empty(), other.factors.is_empty()) {
            (true, _) => other.label.clone(),
            (_, true) => self.label.clone(),
            _ => format!("{}:{}", self.label, other.label),
        };
        Self { factors: [&self.factors[..], &other.factors[..]].concat(), label, shift: 0.0 }
    }

    pub(crate) fn is_curve(&self) -> bool {
        self.factors.iter().any(|(_, feature)| matches!(feature, Feature::Curve { .. }))
    }

    /// It is a curve, or anything that a formula computes.
    pub(crate) fn is_bent(&self) -> bool {
        self.is_curve() || self.factors.iter().any(|(_, feature)| feature.computed().is_some())
    }

    /// It is one value of a number, taken as a level.
    pub(crate) fn is_step(&self) -> bool {
        self.factors.iter().any(|(_, feature)| matches!(feature, Feature::Equal { .. }))
    }

    /// The product of those factors whose variables `is_known` all accepts, with no shift.
    pub(crate) fn known_part(&self, is_known: impl Fn(&String) -> bool) -> Self {
        let is_whole = |(name, feature): &&(String, Feature)| match feature.computed() {
            Some(of) => of.parts.iter().all(|part| is_known(&part.name)),
            None => is_known(name),
        };
        let factors = self.factors.iter().filter(is_whole).cloned().collect();
        Self { factors, label: self.label.clone(), shift: 0.0 }
    }

    pub(crate) fn reads(&self, variable: &str) -> bool {
        self.factors.iter().any(|(name, _)| name == variable)
    }

    pub(crate) fn in_row(&self, row: usize) -> f64 {
        self.factors.iter().map(|(_, feature)| feature.in_row(row)).product::<f64>() - self.shift
    }

    /// Those of `rows` in which a column of zeros and ones is one.
    pub(crate) fn among(&self, rows: &Rows) -> Rows {
        if self.factors.is_empty() {
            rows.clone()
        } else {
            rows.filter(|row| self.in_row(row) > 0.0)
        }
    }

    /// Writes the column's value in each of `rows` to the matching cell of `out`.
    pub(crate) fn fill(&self, rows: &[u32], out: &mut [f64]) {
        for (rows, out) in rows.chunks(BLOCK_ROWS).zip(out.chunks_mut(BLOCK_ROWS)) {
            self.write(&Picks::listed(rows), out);
        }
    }

    /// The same for the cells of one block.
    pub(super) fn write(&self, picks: &Picks, out: &mut [f64]) {
        match self.factors.first() {
            None => out.fill(1.0),
            Some((_, first)) => first.write(picks, out),
        }
        for (_, feature) in self.factors.iter().skip(1) {
            let mut factor = [0.0; BLOCK_ROWS];
            feature.write(picks, &mut factor[..out.len()]);
            out.iter_mut().zip(&factor).for_each(|(out, factor)| *out *= factor);
        }
        if self.shift != 0.0 {
            out.iter_mut().for_each(|value| *value -= self.shift);
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Design {
    Columns(Vec<DesignColumn>),
    /// One coefficient for each combination of the named variables' levels; the first varies slowest.
    Cells(Vec<(String, Levels)>),
}

impl Design {
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Columns(columns) => columns.len(),
            Self::Cells(variables) => {
                variables.iter().map(|(_, levels)| levels.labels.len()).product()
            }
        }
    }

    /// None for a saturated design.
    pub(crate) fn columns(&self) -> &[DesignColumn] {
        match self {
            Self::Columns(columns) => columns,
            Self::Cells(_) => &[],
        }
    }

    /// A column's name, or a cell's levels such as "arm=b, sex=f".
    pub(crate) fn label(&self, index: usize) -> String {
        match self {
            Self::Columns(columns) => columns[index].label.clone(),
            Self::Cells(variables) => {
                let (mut rest, mut parts) = (index, Vec::new());
                for (name, levels) in variables.iter().rev() {
                    parts
                        .insert(0, format!("{name}={}", levels.labels[rest % levels.labels.len()]));
                    rest /= levels.labels.len();
                }
                parts.join(", ")
            }
        }
    }

    /// The row of the design for someone whose variables have the values that `value_of` gives.
    /// Cells take level codes.
    pub(crate) fn point(&self, value_of: impl Fn(&str) -> f64) -> Vec<f64> {
        match self {
            Self::Columns(columns) => columns
                .iter()
                .map(|column| {
                    let factors = column.factors.iter().zip(0..).map(|((_, feature), first)| {
                        feature.at_cells(&|part| value_of(&column.factors[first + part].0))
                    });
                    factors.product::<f64>() - column.shift
                })
                .collect(),
            Self::Cells(variables) => {
                let cell = variables.iter().fold(0, |cell, (name, levels)| {
                    cell * levels.labels.len() + value_of(name) as usize
                });
                (0..self.width()).map(|index| f64::from(index == cell)).collect()
            }
        }
    }
}
