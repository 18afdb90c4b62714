//! The words for facts about models of all the variables: the likelihood and the imputer.

use super::{Voice, Worded};
use crate::notice::{ModelNotice, ModelReason};

impl ModelNotice {
    pub(super) fn code(&self) -> &'static str {
        match *self {}
    }
}

impl Worded for ModelNotice {
    fn words(&self, _voice: Voice) -> String {
        match *self {}
    }
}

impl Worded for ModelReason {
    fn words(&self, _voice: Voice) -> String {
        match *self {}
    }
}
