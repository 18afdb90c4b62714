//! The words for facts about a study as a whole.

use super::{Voice, Worded};
use crate::notice::{StudyNotice, StudyReason};

impl StudyNotice {
    pub(super) fn code(&self) -> &'static str {
        match *self {}
    }
}

impl Worded for StudyNotice {
    fn words(&self, _voice: Voice) -> String {
        match *self {}
    }
}

impl Worded for StudyReason {
    fn words(&self, _voice: Voice) -> String {
        match *self {}
    }
}
