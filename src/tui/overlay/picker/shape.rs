//! What a column holds, as far as that decides which questions can be asked of it.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::data::{Column, Values, shortest};
use crate::fit::few_values;
use crate::study::Data;

#[derive(Clone)]
pub(super) struct Shape {
    pub name: String,
    pub is_numeric: bool,
    pub has_negatives: bool,
    /// In the estimators' order. None for a number with too many values to form groups.
    pub levels: Option<Vec<String>>,
}

impl Shape {
    fn of(column: &Column) -> Self {
        let (is_numeric, levels) = match &column.values {
            Values::Numeric(values) => {
                (true, few_values(values).map(|few| few.into_iter().map(shortest).collect()))
            }
            Values::Categorical { levels, .. } => (false, Some(levels.to_vec())),
        };
        let has_negatives =
            matches!(&column.values, Values::Numeric(all) if all.iter().any(|&it| it < 0.0));
        Self { name: column.name.clone(), is_numeric, has_negatives, levels }
    }

    /// A number with more than two values.
    pub(super) fn is_amount(&self) -> bool {
        self.is_numeric && self.two_levels().is_none()
    }

    /// The reference level and the other, if there are just two.
    pub(super) fn two_levels(&self) -> Option<&[String; 2]> {
        self.levels.as_deref()?.try_into().ok()
    }

    pub(super) fn type_words(&self) -> String {
        match &self.levels {
            None => "numeric".to_owned(),
            Some(values) if self.is_numeric => format!("numeric, {} values", values.len()),
            Some(levels) => format!("{} categories", levels.len()),
        }
    }
}

/// A shape can take a pass over the rows, so each is found once, when its column first shows.
#[derive(Default)]
pub(super) struct Shapes(RefCell<(Option<Data>, HashMap<String, Shape>)>);

impl Shapes {
    pub(super) fn of(&self, data: &Data, column: &Column) -> Shape {
        let (known_data, known) = &mut *self.0.borrow_mut();
        if known_data.as_ref() != Some(data) {
            (*known_data, *known) = (Some(data.clone()), HashMap::new());
        }
        known.entry(column.name.clone()).or_insert_with(|| Shape::of(column)).clone()
    }
}
