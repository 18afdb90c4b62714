//! The words for facts about graphs and what they identify.

use super::{Voice, Worded};
use crate::notice::GraphReason;

impl Worded for GraphReason {
    fn words(&self, _voice: Voice) -> String {
        match *self {}
    }
}
