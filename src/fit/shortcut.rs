//! Columns of a design that follow from earlier ones, which a block has read already.

use super::kernels::{self, Strip};
use super::{DesignColumn, Feature};

pub(super) enum Shortcut {
    /// A spline's column, restated on its variable's linear one.
    Curve {
        linear: usize,
        knots: [f64; 3],
        inverse: f64,
    },
    Product([usize; 2]),
}

impl Shortcut {
    pub(super) fn of_each(columns: &[DesignColumn]) -> Vec<Option<Self>> {
        let mut lone: Vec<(usize, &Feature)> = Vec::new();
        let mut shortcuts = Vec::with_capacity(columns.len());
        for (place, column) in columns.iter().enumerate() {
            let find = |wanted: &Feature| Some(lone.iter().find(|it| it.1.is(wanted))?.0);
            let factors = if column.shift == 0.0 { &column.factors[..] } else { &[] };
            shortcuts.push(match factors {
                [(_, only)] => lone.iter().find_map(|&(at, linear)| Self::curve(only, linear, at)),
                [(_, a), (_, b)] => find(a).zip(find(b)).map(|both| Self::Product(both.into())),
                _ => None,
            });
            if let [(_, only)] = factors {
                lone.push((place, only));
            }
        }
        shortcuts
    }

    fn curve(curve: &Feature, earlier: &Feature, linear: usize) -> Option<Self> {
        match (curve, earlier) {
            (
                Feature::Curve { values, knots, scale: span },
                Feature::Linear { values: same, centre, scale },
            ) if std::sync::Arc::ptr_eq(values, same) => {
                let knots = knots.map(|knot| (knot - centre) / scale);
                Some(Self::Curve { linear, knots, inverse: scale / span })
            }
            _ => None,
        }
    }

    pub(super) fn write(&self, earlier: &[Strip], out: &mut [f64]) {
        match *self {
            Self::Curve { linear, knots, inverse } => {
                kernels::bend(&*earlier[linear], knots, inverse, out)
            }
            Self::Product([a, b]) => kernels::multiply(&*earlier[a], &*earlier[b], out),
        }
    }
}
