//! Cross-product matrices and their Cholesky factors.
//!
//! The factorisation is written here because it must name the columns that repeat earlier
//! ones and go on without them, where a library's stops or hides them in a pseudo-inverse.

use ndarray::{Array1, Array2, s};

use super::kernels;

/// A column is aliased when earlier columns explain all but this share of its sum of squares.
const ALIASED: f64 = 1e-10;

#[derive(Clone, Debug)]
pub enum Gram {
    /// Only the lower triangle is kept up.
    Dense(Array2<f64>),
    /// Of a saturated design, whose columns never overlap.
    Diagonal(Vec<f64>),
}

impl Gram {
    pub fn add(&mut self, other: &Self) {
        match (self, other) {
            (Self::Dense(sum), Self::Dense(other)) => *sum += other,
            (Self::Diagonal(sum), Self::Diagonal(other)) => add_to(sum, other),
            _ => unreachable!("the parts of a sum come from one design"),
        }
    }

    pub fn at(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::Dense(matrix) => matrix[[row.max(column), row.min(column)]],
            Self::Diagonal(diagonal) if row == column => diagonal[row],
            Self::Diagonal(_) => 0.0,
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.nrows(),
            Self::Diagonal(diagonal) => diagonal.len(),
        }
    }

    /// Factors the matrix, dropping each column that earlier ones explain.
    pub fn factor(&self) -> Factor {
        self.factor_among(&vec![true; self.size()], ALIASED)
    }

    pub(super) fn factor_among(&self, allowed: &[bool], tolerance: f64) -> Factor {
        match self {
            Self::Diagonal(diagonal) => Factor {
                kept: diagonal.iter().zip(allowed).map(|(&value, &ok)| ok && value > 0.0).collect(),
                lower: Self::Diagonal(diagonal.iter().map(|value| value.sqrt()).collect()),
            },
            Self::Dense(matrix) => cholesky(matrix, allowed, tolerance),
        }
    }
}

fn cholesky(matrix: &Array2<f64>, allowed: &[bool], tolerance: f64) -> Factor {
    let size = matrix.nrows();
    let mut lower = vec![0.0; size * size];
    let mut kept = vec![false; size];
    for j in (0..size).filter(|&j| allowed[j]) {
        let (earlier, rest) = lower.split_at_mut(j * size);
        let row = &mut rest[..=j];
        for k in (0..j).filter(|&k| kept[k]) {
            let other = &earlier[k * size..];
            row[k] = (matrix[[j, k]] - dot(&row[..k], &other[..k])) / other[k];
        }
        let pivot = matrix[[j, j]] - dot(row, row);
        kept[j] = pivot > tolerance * matrix[[j, j]].abs() && pivot.is_finite();
        if kept[j] { row[j] = pivot.sqrt() } else { row.fill(0.0) }
    }
    let lower = Array2::from_shape_vec((size, size), lower).expect("the factor is square");
    Factor { kept, lower: Gram::Dense(lower) }
}

/// The Cholesky factor of the columns that were kept.
#[derive(Clone, Debug)]
pub struct Factor {
    kept: Vec<bool>,
    lower: Gram,
}

impl Factor {
    pub fn kept(&self) -> &[bool] {
        &self.kept
    }

    pub fn rank(&self) -> usize {
        self.kept.iter().filter(|&&kept| kept).count()
    }

    /// Solves the system in the kept columns; the others get zero.
    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        self.backward(self.forward(right))
    }

    /// L⁻¹ v, for A = L Lᵀ.
    pub fn forward(&self, right: &[f64]) -> Vec<f64> {
        let mut x = vec![0.0; right.len()];
        for j in (0..right.len()).filter(|&j| self.kept[j]) {
            let known: f64 = match &self.lower {
                Gram::Diagonal(_) => 0.0,
                Gram::Dense(lower) => lower.row(j).iter().zip(&x[..j]).map(|(a, b)| a * b).sum(),
            };
            x[j] = (right[j] - known) / self.lower.at(j, j);
        }
        x
    }

    /// L⁻ᵀ v. Of standard normal values, that is a draw with the covariance A⁻¹.
    pub fn backward(&self, mut x: Vec<f64>) -> Vec<f64> {
        for j in (0..x.len()).rev() {
            let solved = if self.kept[j] { x[j] / self.lower.at(j, j) } else { 0.0 };
            x[j] = solved;
            if let Gram::Dense(lower) = &self.lower {
                x[..j].iter_mut().zip(lower.row(j)).for_each(|(x, entry)| *x -= entry * solved);
            }
        }
        x
    }

    pub fn inverse(&self) -> Array2<f64> {
        let size = self.kept.len();
        let mut inverse = Array2::zeros((size, size));
        for (j, mut row) in inverse.rows_mut().into_iter().enumerate() {
            let mut unit = vec![0.0; size];
            unit[j] = 1.0;
            row.assign(&Array1::from(self.solve(&unit)));
        }
        inverse
    }

    /// vᵀ A⁻¹ v.
    pub fn quadratic(&self, v: &[f64]) -> f64 {
        dot(v, &self.solve(v))
    }

    /// The same for many vectors: a block's `columns`, or its `cells` if the design is saturated.
    pub(super) fn quadratics(&self, columns: &[f64], cells: &[usize], out: &mut [f64]) {
        out.fill(0.0);
        match &self.lower {
            Gram::Diagonal(roots) => {
                let kept = out.iter_mut().zip(cells).filter(|(_, cell)| self.kept[**cell]);
                kept.for_each(|(out, &cell)| *out = roots[cell].powi(-2));
            }
            Gram::Dense(lower) => {
                let mut solved = vec![0.0; columns.len()];
                for j in (0..self.kept.len()).filter(|&j| self.kept[j]) {
                    let (earlier, rest) = solved.split_at_mut(j * out.len());
                    let (own, pivot) = (&mut rest[..out.len()], lower[[j, j]]);
                    kernels::add_combination(earlier, &lower.slice(s![j, ..j]).to_vec(), own);
                    let column = &columns[j * out.len()..];
                    for ((own, value), out) in own.iter_mut().zip(column).zip(&mut *out) {
                        *own = (value - *own) / pivot;
                        *out += *own * *own;
                    }
                }
            }
        }
    }
}

/// Of two slices of one length.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}

pub(super) fn add_to(sum: &mut [f64], other: &[f64]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other);
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::array;

    #[test]
    fn a_repeated_column_is_dropped_and_the_rest_solved() {
        let x = array![
            [1.0, 2.0, 4.0, 1.0],
            [1.0, 3.0, 6.0, 0.0],
            [1.0, 5.0, 10.0, 7.0],
            [1.0, 1.0, 2.0, 2.0]
        ];
        let factor = Gram::Dense(x.t().dot(&x)).factor();
        assert_eq!(factor.kept(), [true, true, false, true]);
        let truth = array![0.5, -1.0, 0.0, 2.0];
        let solved = factor.solve(&x.t().dot(&x.dot(&truth)).to_vec());
        assert!(solved.iter().zip(&truth).all(|(a, b)| (a - b).abs() < 1e-10));
    }
}
